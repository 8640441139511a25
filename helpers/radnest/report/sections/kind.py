"""What a report needs from a kind of outcome, beyond what `OutcomeKind` itself can say."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from radnest.errors import listing
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.report.document.parts import Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.words import capital, estimate
from radnest.stats.intervals import Estimate

_WIDE_SLOPE_INTERVAL = 1
"""A calibration slope whose interval is wider than this cannot vouch for the predictions."""
_LOWEST_HARMLESS_SLOPE = 0.5

SectionWriter = Callable[[Evidence], Section | None]
"""A function that writes one section. It gives None if it has nothing to say about this study."""


class FiguresWithNumbers(NamedTuple):
    """Some figures, and the numbers that they show, by the name of their file in results/numbers/."""

    pictures: list[Picture]
    numbers: dict[str, pd.DataFrame]
    panels: list[Picture]
    """The parts of the first picture, each as a figure of its own."""


class ReportParts(ABC):
    """The sections, figures and words that make sense for only one kind of outcome."""

    regression_sections: ClassVar[Sequence[SectionWriter]]
    """The sections that follow the models' performance, such as the odds ratios."""
    opening_sections: ClassVar[Sequence[SectionWriter]] = ()
    """The sections that describe the outcomes before any model is shown."""

    prose: ClassVar[Prose]
    """The passages that the common sections quote. `yes_no/templates/parts.txt` shows which are needed."""
    predictions_noun: ClassVar[str]
    """The word for its predictions, such as "probabilities"."""
    effect_name: ClassVar[str]
    """What a regression of the outcome on a predictor gives, such as "odds ratio"."""
    effect_is_a_ratio: ClassVar[bool] = True
    """Whether that is the exponential of a coefficient, or the coefficient itself."""
    is_confounded_by_follow_up: ClassVar[bool] = True
    """Whether the length of follow-up could explain the outcome without being a part of it."""
    measure_to_detect: ClassVar[float]
    measure_expected: ClassVar[float]
    """With `measure_to_detect`, the modest and the good result that sample sizes assume."""
    riley_citation: ClassVar[str] = "Riley 2019"
    predictions_are_percentages: ClassVar[bool] = True
    paired_test_name: ClassVar[str]
    """The test behind `HeldOutPredictions.compare`, as a reader knows it."""
    paired_test_citation: ClassVar[str]
    """That test's entry in references.yaml."""
    groups_can_be_tested: ClassVar[bool] = True
    """Whether a plain test between the `groups_by_outcome` is valid. It is not if follow-up is censored."""
    measures_side_by_side: ClassVar[Mapping[str, str]] = {}
    """Headings for the columns of performance.csv, besides the main one, on which models are compared."""
    measures_by_fold: ClassVar[Mapping[str, str]] = {}
    """Headings for the columns of fold_metrics.csv."""

    # Describing patients

    @abstractmethod
    def count_outcomes(self, y: np.ndarray) -> dict[str, int]:
        """Give the counts that follow a group's size in results/numbers/, such as its `events`."""

    @abstractmethod
    def describe_outcomes(self, y: np.ndarray, kind: OutcomeKind) -> str:
        """Give the words that follow a group's size in the text, such as "12 (30%) with the event"."""

    @abstractmethod
    def describe_one_outcome(self, y: np.ndarray, kind: OutcomeKind) -> str:
        """Give one row's outcome in a few words, to stand under a picture."""

    @abstractmethod
    def observed_and_predicted(self, held_out: HeldOutPredictions) -> dict[str, float]:
        """Give the numbers that set a subgroup's outcomes beside its predictions."""

    @abstractmethod
    def show_observed_and_predicted(self, subgroup: pd.Series) -> dict[str, str]:
        """Give those numbers, and those of `count_outcomes`, as cells of a table by their headings."""

    def groups_by_outcome(self, evidence: Evidence) -> dict[str, pd.Index]:
        """Give the IDs of the two groups of the development set that a table compares, by their headings."""
        return {capital(label): ids for label, ids in evidence.by_stratum(evidence.ids_in("development"))}

    def counts_in_the_flow(self, evidence: Evidence, ids: pd.Index) -> list[str]:
        """Give the lines that count these rows' outcomes, in a box of the flow diagram."""
        return [", ".join(f"{len(members)} “{label}”" for label, members in evidence.by_stratum(ids))]

    @abstractmethod
    def outcome_characteristics(self, evidence: Evidence) -> dict[str, pd.Series]:
        """Give the outcome as rows of Table 1, by their headings."""

    # Confounding and the sample's size

    @abstractmethod
    def measure_of_a_factor(self, y: np.ndarray, values: np.ndarray, patients: np.ndarray) -> Estimate:
        """Give the main measure that some values reach by themselves."""

    @abstractmethod
    def linear_predictor(self, prediction: np.ndarray) -> np.ndarray:
        """Give predictions on the scale of the kind's regression, such as log-odds."""

    @abstractmethod
    def last_coefficient(self, design: np.ndarray, y: np.ndarray, patients: np.ndarray) -> Estimate:
        """Regress the outcome on a design that spans an intercept, and give the last column's coefficient."""

    @abstractmethod
    def patients_against_chance(self, y: np.ndarray) -> tuple[int, int]:
        """Give the patients needed to tell `measure_to_detect` from chance: at the least, and at the most."""

    @abstractmethod
    def patients_for_a_stable_model(self, parameters: int, y: np.ndarray) -> int:
        """Give the patients that Riley's criteria ask for, if the model reaches `measure_expected`."""

    def assumptions_of_sizes(self, y: np.ndarray) -> dict[str, float]:
        """Give what those two take from the outcomes, as columns of numbers/sample_size.csv."""
        return {}

    # Judging predictions

    def describe_calibration(self, measures: pd.Series) -> str:
        """Say whether the predictions can be taken at their word, from a row of performance.csv."""
        if pd.isna(measures["calibration_slope"]):
            return "Calibration could not be estimated from these patients."
        faults = calibration_faults(measures)
        slope = estimate(measures, "calibration_slope")
        intercept = estimate(measures, "calibration_intercept")
        figures = f"slope {slope}, intercept {intercept}"
        if faults:
            return f"Its {self.predictions_noun} were {listing(faults)}: calibration {figures}."
        if is_calibration_unknown(measures):
            return f"There were too few patients to judge its {self.predictions_noun}: calibration {figures}."
        return f"Its {self.predictions_noun} showed no clear miscalibration: {figures}."

    @abstractmethod
    def performance_figures(self, evidence: Evidence) -> FiguresWithNumbers:
        """Draw the figures that show how the final model did. The first, "performance", has the main ones."""

    def comparison_figures(
        self, evidence: Evidence, models: Sequence[str], performance: pd.DataFrame
    ) -> list[Picture]:
        """Draw several models side by side. `performance` has their rows, named in a column `model`."""
        return []

    @abstractmethod
    def external_figures(
        self, predictions: pd.DataFrame, performance: pd.DataFrame, kind: OutcomeKind, synthetic: bool
    ) -> FiguresWithNumbers:
        """Draw the figures that show how a frozen model did in a new cohort."""


def calibration_faults(measures: pd.Series) -> list[str]:
    """Name a fault if the slope's interval leaves out 1, and one if the intercept's leaves out 0."""
    faults = []
    if measures["calibration_slope_high"] < 1:
        faults.append("too extreme")
    if measures["calibration_slope_low"] > 1:
        faults.append("too cautious")
    if measures["calibration_intercept_high"] < 0:
        faults.append("too high on average")
    if measures["calibration_intercept_low"] > 0:
        faults.append("too low on average")
    return faults


def is_calibration_unknown(measures: pd.Series) -> bool:
    """Tell whether the slope's interval is missing, too wide, or reaches down to a serious fault."""
    low, high = measures["calibration_slope_low"], measures["calibration_slope_high"]
    return not (high - low <= _WIDE_SLOPE_INTERVAL and low >= _LOWEST_HARMLESS_SLOPE)
