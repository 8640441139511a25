"""What a report needs from a kind of outcome, beyond what `OutcomeKind` itself can say."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from radnest.outcomes.kind import HeldOutPredictions
from radnest.report.document.parts import Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose

SectionWriter = Callable[[Evidence], Section | None]
"""A function that writes one section. It gives None if it has nothing to say about this study."""


class FiguresWithNumbers(NamedTuple):
    """Some figures, and the numbers that they show, by the name of their file in results/numbers/."""

    pictures: list[Picture]
    numbers: dict[str, pd.DataFrame]


class ReportParts(ABC):
    """The sections, figures and words that make sense for only one kind of outcome."""

    regression_sections: ClassVar[Sequence[SectionWriter]]
    """The sections that follow the models' performance, such as the odds ratios."""
    appraisal_sections: ClassVar[Sequence[SectionWriter]]
    """The sections that close the results by asking how far they can be trusted, such as the sample size."""

    prose: ClassVar[Prose]
    """The passages that the common sections quote. `yes_no/templates/parts.txt` shows which are needed."""
    target_noun: ClassVar[str]
    """The word for what is predicted, such as "event"."""
    paired_test_name: ClassVar[str]
    """The test behind `HeldOutPredictions.compare`, as a reader knows it."""
    paired_test_citation: ClassVar[str]
    """That test's entry in references.yaml."""
    change_unit: ClassVar[str]
    """The unit in which a reader is told how far a prediction moved, such as "percentage points"."""
    change_factor: ClassVar[float]
    """How many of that unit make a change of 1."""
    measures_side_by_side: ClassVar[Mapping[str, str]]
    """Headings for the columns of performance.csv, besides the main one, on which models are compared."""
    measures_by_fold: ClassVar[Mapping[str, str]]
    """Headings for the columns of fold_metrics.csv."""

    # Describing patients

    @abstractmethod
    def count_outcomes(self, y: np.ndarray) -> dict[str, int]:
        """Give the counts that follow a group's size in results/numbers/, such as its `events`."""

    @abstractmethod
    def describe_outcomes(self, y: np.ndarray) -> str:
        """Give the words that follow a group's size in the text, such as "12 (30%) with the event"."""

    @abstractmethod
    def observed_and_predicted(self, held_out: HeldOutPredictions) -> dict[str, float]:
        """Give the numbers that set a subgroup's outcomes beside its predictions."""

    @abstractmethod
    def show_observed_and_predicted(self, subgroup: pd.Series) -> dict[str, str]:
        """Give those numbers, and those of `count_outcomes`, as cells of a table by their headings."""

    # Judging predictions

    @abstractmethod
    def describe_calibration(self, measures: pd.Series) -> str:
        """Say whether the predictions can be taken at their word, from a row of performance.csv."""

    @abstractmethod
    def performance_figures(self, evidence: Evidence) -> FiguresWithNumbers:
        """Draw the figures that show how the final model did."""

    @abstractmethod
    def comparison_figures(
        self, evidence: Evidence, models: Sequence[str], performance: pd.DataFrame
    ) -> list[Picture]:
        """Draw several models side by side. `performance` has their rows, named in a column `model`."""

    @abstractmethod
    def external_figures(
        self, predictions: pd.DataFrame, performance: pd.DataFrame, labels: tuple[str, ...], synthetic: bool
    ) -> FiguresWithNumbers:
        """Draw the figures that show how a frozen model did in a new cohort."""
