"""The facts that a study's manuscript is written from, gathered for its templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from radnest.columns import FINAL_MODEL
from radnest.errors import listing
from radnest.model.validation import Validation
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Section, labels_of
from radnest.report.evidence import Evidence
from radnest.report.manuscript.displays import Displays
from radnest.report.methods.images import name_modalities
from radnest.report.sections.kind import ReportParts, calibration_faults, is_calibration_unknown
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.verdict_card import VerdictCard, deciding_row


@dataclass(frozen=True, eq=False)
class Draft:
    """All that the manuscript's text is written from. Its templates read nothing else."""

    evidence: Evidence
    results: Sequence[Section]
    numbers: dict[str, pd.DataFrame]
    """The unrounded numbers of all the results, by the name of their file."""
    card: VerdictCard
    displays: Displays

    @property
    def kind(self) -> OutcomeKind:
        """The kind of outcome."""
        return self.evidence.outcome_kind

    @property
    def parts(self) -> ReportParts:
        """The report's words for that kind."""
        return REPORT_PARTS[self.kind.name]

    @property
    def validation(self) -> Validation:
        """The final model's figures, and the doubts about them."""
        return self.evidence.model.card.validation

    @cached_property
    def measures(self) -> dict[str, pd.Series]:
        """The final model's rows of performance.csv, by split."""
        performance = self.evidence.table("performance")
        own = performance[performance["classifier"] == FINAL_MODEL]
        return {row["split"]: row for _, row in own.iterrows()}

    @cached_property
    def small(self) -> pd.Series | None:
        """The row of small_model.csv for the patients on whom the verdict rests, if there is such a model."""
        if self.evidence.small_model is None:
            return None
        return deciding_row(self.evidence.table("small_model"), self.validation)

    @cached_property
    def baselines(self) -> list[pd.Series]:
        """The rows of comparisons.csv for the same patients."""
        comparisons = self.evidence.table("comparisons")
        return [row for _, row in comparisons.iterrows() if row["split"] == self.validation.deciding.split]

    @property
    def confounding(self) -> list[str]:
        """The cautions about factors that may explain the model."""
        return next((section.cautions for section in self.results if "confounding" in section.numbers), [])

    @cached_property
    def pooled(self) -> float:
        """The main measure in the development set with each repeat's folds pooled, as a mean over repeats."""
        held_out = self.evidence.held_out(self.evidence.ids_in("development"))
        return float(np.mean([self.kind.main_measure(held_out.y, repeat) for repeat in held_out.prediction]))

    @property
    def calibration_faults(self) -> list[str]:
        """What is wrong with the predictions' calibration, in the patients on whom the verdict rests."""
        return calibration_faults(self.measures[self.validation.deciding.split])

    @property
    def is_calibration_unknown(self) -> bool:
        """Whether those patients are too few to vouch for it."""
        return is_calibration_unknown(self.measures[self.validation.deciding.split])

    def summary_of(self, name: str) -> str:
        """Give the summary of the section that made this table or figure, or nothing if none did."""
        for section in self.results:
            if name in labels_of(section.blocks):
                return section.summary
        return ""

    def cited_summary_of(self, name: str, *further_names: str) -> str:
        """Give the same, ending in a citation of that table or figure and of any further ones."""
        return self.displays.citing(self.summary_of(name), name, *further_names)

    @property
    def source(self) -> str:
        """Words for what the predictors come from, such as "MRI and clinical data"."""
        return describe_source(self.evidence)


def describe_source(evidence: Evidence) -> str:
    """Say what the predictors come from, such as "MRI and clinical data"."""
    sources = []
    if evidence.model.card.from_scans:
        sources.append(name_modalities(evidence.protocol))
    elif evidence.has_image_features:
        sources.append("image features")
    if evidence.clinical:
        sources.append("clinical data")
    return listing(sources)
