"""Why volume change is divided by log time: three rules for calling a tumour a responder."""

from functools import cached_property
from typing import Literal

import numpy as np
from matplotlib.figure import Figure
from pydantic import Field
from scipy.special import boxcox

from radnest.cohort.endpoints import limit
from radnest.lessons.experiments.experiment import Experiment, another_draw, dial
from radnest.protocol.cohort import EndpointSettings
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled

RULES = PLAIN, PER_MONTH, PER_LOG_MONTH = "Plain change", "Change per month", "Change per log month"
_POWERS = {"fast at first, then ever more slowly": 0, "at a steady pace": 1, "in the first year only": -2}
_PATIENTS, _FIRST, _MEETING, _LAST = 1000, 12, 48, 96


class LogTime(Experiment, frozen=True):
    course: Literal["fast at first, then ever more slowly", "at a steady pace", "in the first year only"] = (
        Field(default="fast at first, then ever more slowly", title="These tumours shrink")
    )
    percent: int = dial(f"% smaller needed at {_MEETING} months", 40, 10, 60)
    seed: int = another_draw()

    @cached_property
    def patients(self) -> tuple[np.ndarray, np.ndarray]:
        """Months of follow-up, and the change in volume by then. How well a tumour does is drawn apart."""
        random, power = np.random.default_rng(self.seed), _POWERS[self.course]
        months = random.uniform(_FIRST, _LAST, _PATIENTS)
        at_meeting = random.normal(-0.32, 0.2, _PATIENTS)
        return months, np.maximum(at_meeting * boxcox(months, power) / boxcox(_MEETING, power), -0.99)

    def limits(self, months: np.ndarray) -> dict[str, np.ndarray]:
        """The change that each rule asks for. At `_MEETING` months all ask for the same."""
        plain = EndpointSettings(kind="change", percent_smaller=self.percent)
        log_rate = EndpointSettings(percent_smaller=self.percent, at_months=_MEETING)
        return {
            PLAIN: np.array([limit(month, plain) for month in months]),
            PER_MONTH: -self.percent / 100 * months / _MEETING,
            PER_LOG_MONTH: np.array([limit(month, log_rate) for month in months]),
        }

    @cached_property
    def shares(self) -> dict[str, tuple[float, float]]:
        """For each rule, the share of responders in the first and in the last two years of follow-up."""
        months, change = self.patients
        groups = months < _FIRST + 24, months > _LAST - 24
        responds = {rule: change <= line for rule, line in self.limits(months).items()}
        return {rule: (yes[groups[0]].mean(), yes[groups[1]].mean()) for rule, yes in responds.items()}

    @property
    def fairest(self) -> str:
        return min(RULES, key=lambda rule: np.ptp(self.shares[rule]))

    def sentences(self) -> list[str]:
        return [
            f"These {_PATIENTS:,} tumours shrink {self.course}, and those followed briefly are no better or "
            "worse than the rest. A fair rule finds as many responders on the left as on the right.",
            f"The fairest here: {self.fairest.lower()}.",
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        figure = Figure(figsize=(7.8, 3.5))
        row = figure.subplots(1, 3, sharey=True)
        (months, change), along = self.patients, np.linspace(_FIRST, _LAST, 50)
        for axes, (rule, line) in zip(row, self.limits(months).items(), strict=True):
            kinds = [(change <= line, "Responder", ORANGE, "o"), (change > line, "Non-responder", BLUE, "s")]
            for rows, name, colour, marker in kinds:
                axes.scatter(months[rows], 100 * change[rows], 3, colour, marker=marker, label=name)
            axes.plot(along, 100 * self.limits(along)[rule], color="black", label="The rule")
            axes.axhline(0, color=GREY, linewidth=0.5)
            early, late = self.shares[rule]
            counts = f"Responders at 1 to 3 years: {early:.0%}\nat 6 to 8 years: {late:.0%}"
            axes.set(
                title=rule, xlabel=f"Follow-up (months)\n\n{counts}", xticks=range(_FIRST, _LAST + 1, 12)
            )
        row[0].set(ylabel="Change in volume (%)", ylim=(-102, 45))
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, markerscale=2)
        return {"Who counts as a responder under each of three rules": figure}
