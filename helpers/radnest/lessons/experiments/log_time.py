"""Lesson 3: why volume change is divided by log time, shown by three rules for who is a responder."""

from functools import cached_property
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pydantic import Field

from radnest.cohort.endpoints.rules import limit
from radnest.errors import counted, listing
from radnest.lessons.experiments.experiment import Experiment, seed_slider, slider
from radnest.protocol.cohort import EndpointSettings
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled

PLAIN = "Plain change"
PER_MONTH = "Change per month"
PER_LOG_MONTH = "Change per log month"
RULES = (PLAIN, PER_MONTH, PER_LOG_MONTH)

Shrinking = Literal["fast at first, then ever more slowly", "at a steady pace", "in the first year only"]

_TUMOURS_A_YEAR = 200
_MONTHS_A_YEAR = 12
_SHORTEST_MONTHS = 12
_LONGEST_MONTHS = 96
_REFERENCE_MONTHS = 48
"""At this follow-up, all three rules ask for the same shrinkage."""
_MONTHS_COMPARED = 24
"""The patients with short and with long follow-up lie within so many months of either end."""
_VANISHED = -1
_MOST_PERCENT = 50
"""Beyond this, the rule per month would ask a tumour to lose more than its whole volume."""


class LogTimeExperiment(Experiment, frozen=True):
    """The definition of a response can reward long or short follow-up. Log time is an assumption too."""

    course: Shrinking = Field(default="fast at first, then ever more slowly", title="These tumours shrink")
    percent: int = slider(
        f"% smaller needed at {_REFERENCE_MONTHS} months", start=40, low=10, high=_MOST_PERCENT
    )
    seed: int = seed_slider()

    @cached_property
    def last_scans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each tumour's months of follow-up, and its relative change in volume by then.

        Every year of follow-up gets the very same mix of good and poor tumours. So any difference between
        short and long follow-up comes from the rule, and none from the luck of the draw.
        """
        random = np.random.default_rng(self.seed)
        starts_of_years = np.arange(_SHORTEST_MONTHS, _LONGEST_MONTHS, _MONTHS_A_YEAR)
        start_of_year = np.repeat(starts_of_years, _TUMOURS_A_YEAR)
        months = start_of_year + random.uniform(0, _MONTHS_A_YEAR, len(start_of_year))
        mix = random.normal(loc=-0.32, scale=0.2, size=_TUMOURS_A_YEAR)
        change_at_reference = np.tile(mix, len(starts_of_years))
        change = change_at_reference * self._progress(months)
        return months, np.maximum(change, _VANISHED)

    def _progress(self, months: np.ndarray) -> np.ndarray:
        """Give how far a tumour has changed after so many months, if its change at the reference is 1."""
        if self.course == "at a steady pace":
            return months / _REFERENCE_MONTHS
        if self.course == "in the first year only":
            return np.minimum(months / _MONTHS_A_YEAR, 1)
        return np.log(months) / np.log(_REFERENCE_MONTHS)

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

    def percent_responding(self, rule: str) -> tuple[int, int]:
        """Give those two fractions as the whole percentages that the picture shows."""
        early, late = self.fractions_responding(rule)
        return round(100 * early), round(100 * late)

    @property
    def fairest(self) -> list[str]:
        """The rules under which short and long follow-up differ least in their percentage of responders."""
        gaps = {rule: np.ptp(self.percent_responding(rule)) for rule in RULES}
        return [rule for rule in RULES if gaps[rule] == min(gaps.values())]

    def sentences(self) -> list[str]:
        """Say what would be fair, whom each rule favours, and which comes closest."""
        months, _ = self.last_scans
        verdicts = [self._describe_rule(rule) for rule in RULES]
        return [
            f"Most of these {len(months):,} tumours shrink, and do so {self.course}. Those followed briefly "
            "are no better or worse than the rest, so a fair rule finds the same percentage of responders on "
            "the left as on the right.",
            " ".join(verdicts),
            f"The fairest here: {listing(self.fairest).lower()}.",
        ]

    def _describe_rule(self, rule: str) -> str:
        early, late = self.percent_responding(rule)
        if early == late:
            return f"{rule} favours neither."
        favoured = "long"
        if early > late:
            favoured = "short"
        return f"{rule} favours {favoured} follow-up, by {counted(abs(early - late), 'percentage point')}."

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the same tumours three times, once under each rule."""
        figure = Figure(figsize=(7.8, 3.5))
        panels = figure.subplots(1, len(RULES), sharey=True)
        for axes, rule in zip(panels, RULES, strict=True):
            self._draw_rule(axes, rule)
        _, change = self.last_scans
        panels[0].set(ylabel="Change in volume (%)", ylim=(-103, 100 * change.max() + 5))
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

        early, late = self.percent_responding(rule)
        responders = f"Responders at 1 to 3 years: {early}%\nat 6 to 8 years: {late}%"
        axes.set(title=rule, xlabel=f"Follow-up (months)\n\n{responders}")
        axes.set_xticks(range(_SHORTEST_MONTHS, _LONGEST_MONTHS + 1, _MONTHS_A_YEAR))
