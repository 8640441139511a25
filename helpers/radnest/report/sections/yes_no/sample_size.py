"""Whether the study was large enough, by two standards. Neither ever stops a study.

The first is the power to tell a modest AUC from chance (Hanley and McNeil 1982). The second is the size that
a stable regression needs (Riley et al. 2019).
"""

from typing import NamedTuple

import pandas as pd

from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.words import rounded
from radnest.stats.sample_size import cox_snell_r_squared, patients_against_chance, riley_sizes

_PROSE = Prose(__name__)
_TITLE = "Sample size"
_AUC_TO_DETECT = 0.7
_AUC_EXPECTED = 0.8
_PARAMETERS_OF_A_SMALL_MODEL = 10


class _SizeNeeded(NamedTuple):
    """What one standard asks for. It is a row of numbers/sample_size.csv."""

    standard: str
    auc: float
    parameters: int | None
    needed: int
    needed_at_most: int
    patients: int
    """The patients of this study that count towards it."""

    @property
    def falls_short(self) -> bool:
        """Whether the study is too small, even on the kindest assumption."""
        return self.patients < self.needed


def sample_size(evidence: Evidence) -> Section:
    """Set the study's size against both standards, with a caution if it falls short of either."""
    prevalence = float(evidence.data.y.mean())
    against_chance = _size_against_chance(evidence, prevalence)
    by_riley = _sizes_by_riley(evidence, prevalence)
    sizes = [against_chance, *by_riley]

    shortfalls = []
    if against_chance.falls_short:
        shortfalls.append("to be sure of detecting a modest effect")
    if by_riley[-1].falls_short:
        shortfalls.append("for a stable model by Riley's criteria")
    finding = _PROSE.write("finding", shortfalls=shortfalls)
    cautions = []
    if shortfalls:
        cautions.append(_PROSE.write("caution", shortfalls=shortfalls))

    note = _PROSE.write("note", prevalence=prevalence)
    table = ReportTable("table_sample_size", "Patients needed", _lay_out(sizes), note)
    blocks: list[Block] = [Paragraph(finding), table]
    numbers = pd.DataFrame(sizes).astype({"parameters": "Int64"}).assign(prevalence=prevalence)
    methods = _PROSE.write("methods", auc_to_detect=_AUC_TO_DETECT, auc_expected=_AUC_EXPECTED)
    return Section(
        _TITLE,
        blocks,
        numbers={"sample_size": numbers},
        cautions=cautions,
        methods=[Paragraph(methods, lead="Sample size.")],
        answers=_checklist_answers(evidence),
    )


def _size_against_chance(evidence: Evidence, prevalence: float) -> _SizeNeeded:
    """Give the size needed for the estimate on which the verdict rests."""
    fewest, most = patients_against_chance(_AUC_TO_DETECT, prevalence)
    judged_on = evidence.model.card.validation.deciding.patients
    return _SizeNeeded("against chance", _AUC_TO_DETECT, None, fewest, most, judged_on)


def _sizes_by_riley(evidence: Evidence, prevalence: float) -> list[_SizeNeeded]:
    """Give the development set needed for a small model, and last for one with every candidate predictor."""
    candidates = _count_parameters(evidence.data.features)
    model_sizes = [candidates]
    if candidates > _PARAMETERS_OF_A_SMALL_MODEL:
        model_sizes = [_PARAMETERS_OF_A_SMALL_MODEL, candidates]

    developed_on = evidence.count_patients(evidence.ids_in("development"))
    r_squared = cox_snell_r_squared(_AUC_EXPECTED, prevalence)
    sizes = []
    for parameters in model_sizes:
        needed = max(riley_sizes(parameters, prevalence, r_squared))
        sizes.append(_SizeNeeded("Riley", _AUC_EXPECTED, parameters, needed, needed, developed_on))
    return sizes


def _count_parameters(predictors: pd.DataFrame) -> int:
    """Count one parameter for a number, and one for each category but the reference."""
    count = 0
    for _, column in predictors.items():
        if pd.api.types.is_numeric_dtype(column):
            count += 1
        else:
            count += max(column.nunique() - 1, 1)
    return count


def _lay_out(sizes: list[_SizeNeeded]) -> pd.DataFrame:
    lines = []
    for size in sizes:
        if size.standard == "Riley":
            aim = f"A stable model with {size.parameters:,} parameters and AUC {rounded(size.auc)} (Riley)"
        else:
            aim = f"Telling an AUC of {rounded(size.auc)} from chance, with 90% power at a two-sided 5%"

        limits = sorted({size.needed, size.needed_at_most})
        needed = " to ".join(f"{limit:,}" for limit in limits)

        if size.falls_short:
            enough = "no"
        elif size.patients < size.needed_at_most:
            enough = "just"
        else:
            enough = "yes"
        lines.append({"Aim": aim, "Needed": needed, "This study": f"{size.patients:,}", "Enough": enough})
    return pd.DataFrame(lines)


def _checklist_answers(evidence: Evidence) -> dict[str, Answer]:
    predictors = len(evidence.model.predictor.columns)
    patients = evidence.describe_size(evidence.ids_in("development"))
    dimensions = f"{predictors} predictors in the final model, for {patients}; see {_TITLE}."
    return {
        "CLEAR 9": Answer("Draft", f"{_TITLE}. Add any calculation made beforehand."),
        "METRICS 16": Answer("Draft", dimensions),
    }
