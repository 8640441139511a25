"""Lesson 3: why volume change is divided by log time, shown by three rules for who is a responder."""

from functools import cached_property
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pydantic import Field
from scipy.special import boxcox

from radnest.cohort.endpoints.rules import limit
from radnest.lessons.experiments.experiment import Experiment, seed_slider, slider
from radnest.protocol.cohort import EndpointSettings
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled

PLAIN = "Plain change"
PER_MONTH = "Change per month"
PER_LOG_MONTH = "Change per log month"
RULES = (PLAIN, PER_MONTH, PER_LOG_MONTH)

Shrinking = Literal["fast at first, then ever more slowly", "at a steady pace", "in the first year only"]
_BOX_COX_POWERS: dict[Shrinking, int] = {
    "fast at first, then ever more slowly": 0,
    "at a steady pace": 1,
    "in the first year only": -2,
}
"""The change follows (months^power − 1) / power, which for a power of 0 is the logarithm of the months."""

_PATIENTS = 1000
_SHORTEST_MONTHS = 12
_LONGEST_MONTHS = 96
_REFERENCE_MONTHS = 48
"""At this follow-up, all three rules ask for the same shrinkage."""
_MONTHS_COMPARED = 24
"""The patients with short and with long follow-up lie within so many months of either end."""
_GREATEST_SHRINKAGE = -0.99


class LogTimeExperiment(Experiment, frozen=True):
    """The definition of a response can reward long or short follow-up. Log time is an assumption too."""

    course: Shrinking = Field(default="fast at first, then ever more slowly", title="These tumours shrink")
    percent: int = slider(f"% smaller needed at {_REFERENCE_MONTHS} months", start=40, low=10, high=60)
    seed: int = seed_slider()

    @cached_property
    def last_scans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each tumour's months of follow-up, and its relative change in volume by then.

        How well a tumour does is drawn independently of how long it is followed.
        """
        random = np.random.default_rng(self.seed)
        months = random.uniform(_SHORTEST_MONTHS, _LONGEST_MONTHS, _PATIENTS)
        change_at_reference = random.normal(loc=-0.32, scale=0.2, size=_PATIENTS)
        power = _BOX_COX_POWERS[self.course]
        change = change_at_reference * boxcox(months, power) / boxcox(_REFERENCE_MONTHS, power)
        return months, np.maximum(change, _GREATEST_SHRINKAGE)

    def change_needed(self, rule: str, months: np.ndarray) -> np.ndarray:
        """Give the relative change that a rule asks for after each of these months of follow-up."""
        if rule == PER_MONTH:
            # No study can use this rule, so it has no settings.
            return -self.percent / 100 * months / _REFERENCE_MONTHS
        if rule == PLAIN:
            settings = EndpointSettings(kind="change", percent_smaller=self.percent)
        else:
            settings = EndpointSettings(percent_smaller=self.percent, at_months=_REFERENCE_MONTHS)
        return np.array([limit(month, settings) for month in months])

    @cached_property
    def responds(self) -> dict[str, np.ndarray]:
        """For each rule, whether each tumour counts as a responder."""
        months, change = self.last_scans
        return {rule: change <= self.change_needed(rule, months) for rule in RULES}

    def fractions_responding(self, rule: str) -> tuple[float, float]:
        """Give the fraction of responders among those followed briefly, and among those followed long."""
        months, _ = self.last_scans
        followed_briefly = months < _SHORTEST_MONTHS + _MONTHS_COMPARED
        followed_long = months > _LONGEST_MONTHS - _MONTHS_COMPARED
        responds = self.responds[rule]
        return responds[followed_briefly].mean(), responds[followed_long].mean()

    @property
    def fairest(self) -> str:
        """The rule under which short and long follow-up differ least in their fraction of responders."""
        return min(RULES, key=lambda rule: np.ptp(self.fractions_responding(rule)))

    def sentences(self) -> list[str]:
        """Say what would be fair, and which rule comes closest."""
        return [
            f"These {_PATIENTS:,} tumours shrink {self.course}, and those followed briefly are no better or "
            "worse than the rest. A fair rule finds as many responders on the left as on the right.",
            f"The fairest here: {self.fairest.lower()}.",
        ]

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the same tumours three times, once under each rule."""
        figure = Figure(figsize=(7.8, 3.5))
        panels = figure.subplots(1, len(RULES), sharey=True)
        for axes, rule in zip(panels, RULES, strict=True):
            self._draw_rule(axes, rule)
        panels[0].set(ylabel="Change in volume (%)", ylim=(-102, 45))
        handles, labels = panels[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper center", ncols=3, markerscale=2)
        return {"Who counts as a responder under each of three rules": figure}

    def _draw_rule(self, axes: Axes, rule: str) -> None:
        months, change = self.last_scans
        percent = 100 * change
        responds = self.responds[rule]
        axes.scatter(months[responds], percent[responds], s=3, c=ORANGE, marker="o", label="Responder")
        axes.scatter(months[~responds], percent[~responds], s=3, c=BLUE, marker="s", label="Non-responder")

        along = np.linspace(_SHORTEST_MONTHS, _LONGEST_MONTHS)
        axes.plot(along, 100 * self.change_needed(rule, along), color="black", label="The rule")
        axes.axhline(0, color=GREY, linewidth=0.5)

        early, late = self.fractions_responding(rule)
        responders = f"Responders at 1 to 3 years: {early:.0%}\nat 6 to 8 years: {late:.0%}"
        axes.set(title=rule, xlabel=f"Follow-up (months)\n\n{responders}")
        axes.set_xticks(range(_SHORTEST_MONTHS, _LONGEST_MONTHS + 1, 12))
