"""What an external validation found, in which a frozen model met a new cohort, and the verdict on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from radnest.columns import readable_name
from radnest.errors import counted
from radnest.learning.dataset import number_patients
from radnest.model.frozen import FrozenModel
from radnest.outcomes.kind import OutcomeKind
from radnest.report.plain_words import plain_sentences
from radnest.report.prose import Prose
from radnest.report.sections.kind import ReportParts, calibration_faults
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.verdict_card import CardCheck, VerdictCard

BY_THE_INVESTIGATOR = "left out by the investigator"
"""This is the stage of a row that the user chose not to have scored."""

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
    left_out: pd.DataFrame
    """By ID, the `stage` and the `reason` of each row that is not scored. A report gives only counts."""
    own_patients: int
    """How many patients were left out because they took part in the model's own study."""
    absent_columns: list[str]
    """The model's columns that the new cohort does not have."""
    synthetic: bool
    chosen_after_a_test: bool = False
    """Whether the investigator had seen a result when they chose whom to leave out."""
    outcome_cautions: Sequence[str] = ()
    """What is doubtful in how the new cohort's outcome is defined."""
    predictors: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By ID, the values that the model was given for the rows of `predictions`."""
    with_scans: bool = False
    """Whether radnest measured the new cohort's scans itself."""

    @property
    def outcome_kind(self) -> OutcomeKind:
        """The kind of outcome, in the words of the model's own study."""
        return self.model.card.outcome_kind

    @property
    def kind_in_the_new_words(self) -> OutcomeKind:
        """The kind of outcome, with the new sheet's words for it."""
        return replace(self.outcome_kind, labels=self.labels)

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
        y = self.outcome_kind.y_of(self.predictions)
        patients = number_patients(self.predictions.index, self.predictions["group"])
        return self.outcome_kind.scarcest(y, patients)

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


def external_card(validation: ExternalValidation) -> VerdictCard:
    """Give the verdict at a glance. Its checks are in the order of their weight."""
    checks = [_against_chance(validation)]
    if validation.chosen_after_a_test:
        caution = _PROSE.write("chosen_after_a_test")
        checks.append(CardCheck("Patients chosen before any result", "doubt", "no", caution))
    if validation.outcome_cautions:
        caution = " ".join(plain_sentences(validation.outcome_cautions))
        checks.append(CardCheck("Follow-up is counted soundly", "doubt", "no", caution))
    if calibration_faults(validation.measures):
        caution = validation.parts.describe_calibration(validation.measures)
        checks.append(CardCheck("Predictions match what happened", "doubt", "no", caution))
    checks.append(_fit_of_the_inputs(validation))
    caveats = validation.model.card.validation.caveats
    if caveats:
        checks.append(CardCheck("Free of suspect predictors", "doubt", "no", " ".join(caveats)))
    if validation.fewest_in_a_stratum < validation.outcome_kind.enough_for_a_verdict:
        caution = _PROSE.write("too_few", kind=validation.outcome_kind)
        checks.append(CardCheck("Enough patients", "doubt", "no", caution))
    return VerdictCard(_PROSE.write("finding", validation=validation) + ".", checks)


def _against_chance(validation: ExternalValidation) -> CardCheck:
    title = "Better than chance"
    if validation.beats_chance:
        return CardCheck(title, "good")
    if validation.is_below_chance:
        return CardCheck(title, "problem", "no")
    return CardCheck(title, "doubt", "not proven")


def _fit_of_the_inputs(validation: ExternalValidation) -> CardCheck:
    title = "Inputs like those of the model's study"
    doubtful = validation.predictions["doubtful"]
    cautions = []
    if validation.absent_columns:
        names = list(map(readable_name, validation.absent_columns))
        cautions.append(_PROSE.write("absent_columns", names=names))
    if doubtful.any():
        cautions.append(_PROSE.write("doubtful_inputs", count=int(doubtful.sum()), unit=validation.unit))
    if not cautions:
        return CardCheck(title, "good")
    if validation.absent_columns or doubtful.mean() > _FEW_DOUBTFUL:
        return CardCheck(title, "doubt", "no", " ".join(cautions))
    return CardCheck(title, "good", "mostly", " ".join(cautions))


def external_verdict(validation: ExternalValidation) -> list[str]:
    """Say how the model did in the new cohort, and what to bear in mind. The headline comes first."""
    sentences = [
        _PROSE.write("headline", validation=validation),
        f"In its own study it had {validation.model.card.validation.deciding}.",
        validation.parts.prose.write("external_outcomes", validation=validation),
        validation.parts.describe_calibration(validation.measures),
    ]
    for check in external_card(validation).checks:
        if check.caution and check.caution not in sentences:
            sentences.append(check.caution)
    if len(validation.left_out):
        sentences.append(describe_left_out(validation))
    if validation.own_patients:
        sentences.append(_PROSE.write("own_patients", count=validation.own_patients))
    if validation.synthetic:
        sentences.append("These results rest on SYNTHETIC data.")
    return sentences


def describe_left_out(validation: ExternalValidation) -> str:
    """Count those who were not scored, by the reason, in a sentence that names nobody."""
    left_out = validation.left_out
    counts = []
    for stage, count in left_out["stage"].value_counts().items():
        if stage == BY_THE_INVESTIGATOR:
            reasons = left_out.loc[left_out["stage"] == stage, "reason"].value_counts()
            each = "; ".join(f"“{reason}”: {times}" for reason, times in reasons.items())
            counts.append(f"{count} by the investigator ({each})")
        else:
            counts.append(f"{count} with {stage}")
    return _PROSE.write("left_out", counts=counts)
