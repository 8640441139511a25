"""The short report of an external validation, in which a frozen model met a new cohort."""

from dataclasses import dataclass

import pandas as pd

from radnest.columns import readable_name
from radnest.errors import counted
from radnest.learning.dataset import number_patients
from radnest.model.frozen import FrozenModel
from radnest.model.prediction import RESEARCH_ONLY
from radnest.model.validation import ENOUGH_FOR_A_VERDICT
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import (
    Block,
    Document,
    Paragraph,
    ReportTable,
    Section,
    Tone,
    for_the_author,
)
from radnest.report.methods.outcome import outcome_methods
from radnest.report.prose import Prose
from radnest.report.sections.kind import ReportParts
from radnest.report.sections.references import references
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.tables.main_paper import measures_table

_PROSE = Prose(__name__)
_FEW_DOUBTFUL = 0.25
"""A verdict is not shown as good if more than this fraction of the rows had doubtful inputs."""


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    """What a frozen model did in a new cohort."""

    model: FrozenModel
    """The model, with the protocol under which the new sheet was read."""
    labels: tuple[str, ...]
    """The new sheet's words for each stratum."""
    predictions: pd.DataFrame
    """A row for everyone who has both an outcome and a prediction."""
    performance: pd.DataFrame
    """The one row of performance.csv."""
    excluded: dict[str, int]
    """How many were left out, by reason."""
    own_patients: int
    """How many patients were left out because they took part in the model's own study."""
    absent_columns: list[str]
    """The model's columns that the new cohort does not have."""
    synthetic: bool

    @property
    def outcome_kind(self) -> OutcomeKind:
        """The kind of outcome, in the words of the model's own study."""
        return self.model.card.outcome_kind

    @property
    def parts(self) -> ReportParts:
        """What a report holds for this kind of outcome."""
        return REPORT_PARTS[self.outcome_kind.name]

    @property
    def measures(self) -> pd.Series:
        """The measures of performance, with their intervals."""
        return self.performance.iloc[0]

    @property
    def beats_chance(self) -> bool:
        """Whether the whole interval of the main measure lies above chance."""
        return self.measures[f"{self.outcome_kind.measure}_low"] > self.outcome_kind.chance

    @property
    def is_below_chance(self) -> bool:
        """Whether the whole interval of the main measure lies below chance."""
        return self.measures[f"{self.outcome_kind.measure}_high"] < self.outcome_kind.chance

    @property
    def fewest_in_a_stratum(self) -> int:
        """For a yes/no outcome, the number of patients with the rarer outcome."""
        y = self.outcome_kind.encode(self.predictions["outcome"])
        patients = number_patients(self.predictions.index, self.predictions["group"])
        return min(self.outcome_kind.patients_by_stratum(y, patients))

    @property
    def has_repeated_patients(self) -> bool:
        """Whether some patient has several rows."""
        return self.measures["patients"] < self.measures["n"]

    @property
    def unit(self) -> str:
        """The word for a row."""
        if self.has_repeated_patients:
            return "case"
        return "patient"

    @property
    def size(self) -> str:
        """The cohort's size in words: ``99 patients``, or ``120 cases from 99 patients``."""
        patients = counted(self.measures["patients"], "patient")
        if self.has_repeated_patients:
            return f"{self.measures['n']} cases from {patients}"
        return patients


def external_verdict(validation: ExternalValidation) -> list[str]:
    """Say how the model did in the new cohort, and what to bear in mind. The headline comes first."""
    sentences = [
        _PROSE.write("headline", validation=validation),
        f"In its own study it had {validation.model.card.validation.deciding}.",
        validation.parts.describe_calibration(validation.measures),
    ]
    if validation.absent_columns:
        sentences.append(
            _PROSE.write("absent_columns", names=list(map(readable_name, validation.absent_columns)))
        )
    sentences += validation.model.card.validation.caveats
    if validation.own_patients:
        sentences.append(_PROSE.write("own_patients", count=validation.own_patients))
    if validation.fewest_in_a_stratum < ENOUGH_FOR_A_VERDICT:
        sentences.append(
            f"With fewer than {ENOUGH_FOR_A_VERDICT} patients of an outcome, all figures are rough."
        )
    doubtful = int(validation.predictions["doubtful"].sum())
    if doubtful:
        sentences.append(_PROSE.write("doubtful_inputs", count=doubtful, unit=validation.unit))
    if validation.synthetic:
        sentences.append("These results rest on SYNTHETIC data.")
    return sentences


def external_report(validation: ExternalValidation) -> Document:
    """Write the whole report: the verdict, the results, the Methods and the references."""
    sections = [_verdict(validation), _results(validation), _methods(validation)]
    return Document(
        title=f"External validation of a model for “{validation.outcome_kind.target}”",
        subtitle=f"A frozen model, applied unchanged to {validation.size}",
        sections=[*sections, references(sections)],
        synthetic=validation.synthetic,
    )


def _verdict(validation: ExternalValidation) -> Section:
    headline, *details = external_verdict(validation)
    tone: Tone = "doubt"
    inputs_fit = not validation.absent_columns and validation.predictions["doubtful"].mean() <= _FEW_DOUBTFUL
    if validation.beats_chance and inputs_fit and not validation.model.card.validation.caveats:
        tone = "good"
    how_to_read = validation.parts.prose.write("how_to_read_the_measure")
    blocks: list[Block] = [
        Paragraph(" ".join(details), tone, lead=headline),
        Paragraph(f"{how_to_read} {RESEARCH_ONLY}", "quiet"),
    ]
    return Section("Verdict", blocks)


def _results(validation: ExternalValidation) -> Section:
    left_out = [f"{count} with {reason}" for reason, count in validation.excluded.items()]
    table = ReportTable(
        "table_performance",
        "Performance in the new cohort",
        measures_table(validation.performance, validation.outcome_kind),
        _PROSE.write("performance_note", threshold=validation.measures["threshold"]),
    )
    figures = validation.parts.external_figures(
        validation.predictions, validation.performance, validation.labels, validation.synthetic
    )
    overview = Paragraph(_PROSE.write("overview", validation=validation, left_out=left_out))
    return Section("Results", [overview, table, *figures.pictures], figures.numbers)


def _methods(validation: ExternalValidation) -> Section:
    model = validation.model
    statistics = validation.parts.prose.write(
        "external_statistics", has_repeated_patients=validation.has_repeated_patients
    )
    blocks: list[Block] = [
        for_the_author(_PROSE.write("to_add")),
        Paragraph(outcome_methods(model.protocol, validation.labels), lead="Outcome."),
        Paragraph(_PROSE.write("model", card=model.card), lead="Model."),
        Paragraph(statistics, lead="Statistics."),
    ]
    return Section("Methods", blocks)
