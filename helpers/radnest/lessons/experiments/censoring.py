"""Lesson 10: censoring, shown by three ways to treat the patients whose follow-up is short."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pydantic import Field

from radnest.errors import counted
from radnest.lessons.experiments.experiment import Experiment, seed_slider, slider
from radnest.report.figures.style import BLUE, ORANGE, PURPLE, REFERENCE_LINE, styled
from radnest.stats.auc import auc
from radnest.stats.censoring import CENSORED, EVENT, at_horizon, cumulative_incidence
from radnest.stats.harrell import harrell_c

TRUTH = "The truth"
CURED = "Counting them as cured"
LEFT_OUT = "Leaving them out"
KAPLAN_MEIER = "Kaplan-Meier"
WAYS = (CURED, LEFT_OUT, KAPLAN_MEIER)

Ending = Literal["when the study closes", "also just before progression"]

_PATIENTS = 2000
_MONTHS_A_YEAR = 12
_HORIZON_MONTHS = 60
_RISK_BY_THE_HORIZON = 0.4
_SHORTEST_MONTHS = 3
_LONGEST_MONTHS = 120
_FRACTION_GOING_ELSEWHERE = 0.5
_MONTHS_BEFORE_PROGRESSION = 1
"""A patient who goes elsewhere is last seen so long before the progression."""
_FEATURE_NOISE_MONTHS = 10
_CHANCE = 0.5
_LOOKS: dict[str, dict[str, Any]] = {
    TRUTH: {"color": "black", "linewidth": 1.2, "zorder": 3},
    CURED: {"color": ORANGE, "linestyle": "--"},
    LEFT_OUT: {"color": PURPLE, "linestyle": "-."},
    KAPLAN_MEIER: {"color": BLUE, "linewidth": 3, "alpha": 0.7},
}


@dataclass(frozen=True, eq=False)
class FollowedPatients:
    """These are invented patients: when each would progress, and what a study sees of that."""

    true_months: np.ndarray
    months: np.ndarray
    """The time to the progression if it was seen, and otherwise to the last contact."""
    status: np.ndarray
    feature: np.ndarray
    """It tells roughly how long ago a patient was treated, and nothing about the tumour."""


class CensoringExperiment(Experiment, frozen=True):
    """A censored patient is neither cured nor useless. Kaplan-Meier rests on an assumption too."""

    years: int = slider("Median years since treatment", start=3, low=1, high=8)
    ending: Ending = Field(default="when the study closes", title="Follow-up ends")
    seed: int = seed_slider()

    @cached_property
    def patients(self) -> FollowedPatients:
        """The patients. All have the same risk, and the draw alone decides when each progresses."""
        random = np.random.default_rng(self.seed)
        hazard = -np.log(1 - _RISK_BY_THE_HORIZON) / _HORIZON_MONTHS
        true_months = random.exponential(1 / hazard, _PATIENTS)
        since_treatment = self._months_since_treatment(random.random(_PATIENTS))
        feature = since_treatment + random.normal(0, _FEATURE_NOISE_MONTHS, _PATIENTS)

        last_contact = since_treatment
        if self.ending == "also just before progression":
            goes_elsewhere = random.random(_PATIENTS) < _FRACTION_GOING_ELSEWHERE
            leaves_at = np.maximum(true_months - _MONTHS_BEFORE_PROGRESSION, 0)
            last_contact = np.where(goes_elsewhere, np.minimum(since_treatment, leaves_at), since_treatment)
        status = np.where(true_months <= last_contact, EVENT, CENSORED)
        return FollowedPatients(true_months, np.minimum(true_months, last_contact), status, feature)

    def _months_since_treatment(self, uniform: np.ndarray) -> np.ndarray:
        """Spread uniform numbers over the years of enrolment, by the power that gives the chosen median."""
        span = _LONGEST_MONTHS - _SHORTEST_MONTHS
        median_within_span = (self.years * _MONTHS_A_YEAR - _SHORTEST_MONTHS) / span
        power = np.log(median_within_span) / np.log(0.5)
        return _SHORTEST_MONTHS + span * uniform**power

    def risks_by(self, months: float) -> dict[str, float]:
        """Give the fraction that has progressed by this time: in truth, and by each of the three ways."""
        patients = self.patients
        seen_to_progress, weights = at_horizon(patients.months, patients.status, months)
        is_known = weights > 0
        return {
            TRUTH: np.mean(patients.true_months <= months),
            CURED: seen_to_progress.mean(),
            LEFT_OUT: seen_to_progress[is_known].mean(),
            KAPLAN_MEIER: cumulative_incidence(patients.months, patients.status, np.array([months]))[0],
        }

    @cached_property
    def percent(self) -> dict[str, int]:
        """The risks by five years, as the whole percentages that the picture shows."""
        return {way: round(100 * risk) for way, risk in self.risks_by(_HORIZON_MONTHS).items()}

    @cached_property
    def feature_auc(self) -> float:
        """The feature's AUC for a yes/no column that says whether a progression was ever seen."""
        return auc(self.patients.status, self.patients.feature)

    @cached_property
    def feature_c(self) -> float:
        """The feature's C for the time to progression."""
        return harrell_c(self.patients.months, self.patients.status, self.patients.feature)

    def sentences(self) -> list[str]:
        """Say how many are censored, how far each way lies from the truth, and what the feature scores."""
        is_censored_early = (self.patients.status == CENSORED) & (self.patients.months < _HORIZON_MONTHS)
        sentences = [
            f"Of these {_PATIENTS:,} patients, {self.percent[TRUTH]}% truly progress within five years. "
            f"The study last saw {is_censored_early.sum():,} before then, without a progression so far.",
            " ".join(self._describe_way(way) for way in WAYS),
        ]
        if self.ending == "also just before progression":
            sentences.append(
                "Half of those who are about to progress now go to another hospital, unknown to the study. "
                "Kaplan-Meier takes them to fare like those who stay, which is why it is too low. "
                "Leaving them out now makes two opposite errors, which can cancel by accident."
            )
        sentences.append(
            "A feature that tells only how long ago a patient was treated has an AUC of "
            f"{self.feature_auc:.2f} for “progression seen: yes or no”. Its C is {self.feature_c:.2f}."
        )
        return sentences

    def _describe_way(self, way: str) -> str:
        error = self.percent[way] - self.percent[TRUTH]
        if error == 0:
            return f"{way} gives {self.percent[way]}%, which is right."
        direction = "low"
        if error > 0:
            direction = "high"
        return f"{way} gives {self.percent[way]}%, {counted(abs(error), 'point')} too {direction}."

    @styled()
    def figures(self) -> dict[str, Figure]:
        """Draw the risk over time by each way, and the feature's two scores beside it."""
        figure = Figure(figsize=(7.8, 3.8))
        left, right = figure.subplots(1, 2, width_ratios=(5, 3))
        self._draw_risks(left)
        self._draw_scores(right)
        return {"The risk of progression in truth and by three ways, and a feature's AUC and C": figure}

    def _draw_risks(self, axes: Axes) -> None:
        months = np.arange(_HORIZON_MONTHS + 1)
        risks = [self.risks_by(float(month)) for month in months]
        for way, look in _LOOKS.items():
            percent = [100 * risk[way] for risk in risks]
            axes.plot(months / _MONTHS_A_YEAR, percent, label=f"{way}: {self.percent[way]}%", **look)
        axes.set(title="What to do with the censored?", xlabel="Years after treatment")
        axes.set(
            ylabel="Patients who have progressed (%)", xlim=(0, months[-1] / _MONTHS_A_YEAR), ylim=(0, 80)
        )
        axes.legend(title="By five years", loc="upper left", alignment="left")

    def _draw_scores(self, axes: Axes) -> None:
        names = ["AUC, for\nyes or no", "C, for the time\nto progression"]
        bars = axes.bar(names, [self.feature_auc, self.feature_c], width=0.6, color=[ORANGE, BLUE])
        axes.bar_label(bars, fmt="%.2f", padding=6)
        axes.axhline(_CHANCE, label="Chance", **REFERENCE_LINE)
        axes.set(title="A feature that tells\nonly the length of follow-up", ylabel="AUC or C", ylim=(0, 1))
        axes.legend(loc="upper right")
