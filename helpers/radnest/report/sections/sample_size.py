"""Whether the study was large enough, by two standards. Neither ever stops a study.

The first is the power to tell a modest result from chance. The second is the size that a stable regression
needs (Riley et al. 2019). The kind of outcome has the formulas.
"""

from typing import NamedTuple

import pandas as pd

from radnest.errors import with_article
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.kind import ReportParts
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import rounded

_PROSE = Prose(__name__)
_TITLE = "Sample size"
_PARAMETERS_OF_A_SMALL_MODEL = 10


class _SizeNeeded(NamedTuple):
    """What one standard asks for. It is a row of numbers/sample_size.csv."""

    standard: str
    assumed: float
    """The value of the main measure that it assumes. The file names this column after the measure."""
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
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    against_chance = _size_against_chance(evidence, parts)
    by_riley = _sizes_by_riley(evidence, parts)
    sizes = [against_chance, *by_riley]

    shortfalls = []
    if against_chance.falls_short:
        shortfalls.append("to be sure of detecting a modest effect")
    if by_riley[-1].falls_short:
        shortfalls.append("for a stable model by Riley's criteria")
    cautions = []
    if shortfalls:
        cautions.append(_PROSE.write("caution", shortfalls=shortfalls))

    assumptions = parts.assumptions_of_sizes(evidence.development.y)
    note = f"{parts.prose.write('sample_size_note', **assumptions)} {_PROSE.write('note')}"
    table = ReportTable("table_sample_size", "Patients needed", _lay_out(sizes, kind), note)
    blocks: list[Block] = [table]
    numbers = pd.DataFrame(sizes).astype({"parameters": "Int64"}).rename(columns={"assumed": kind.measure})
    numbers = numbers.assign(**assumptions)
    methods = _PROSE.write("methods", kind=kind, parts=parts)
    return Section(
        _TITLE,
        blocks,
        numbers={"sample_size": numbers},
        cautions=cautions,
        main_methods=[Paragraph(methods, lead="Sample size.")],
        answers=_checklist_answers(evidence),
    )


def _size_against_chance(evidence: Evidence, parts: ReportParts) -> _SizeNeeded:
    """Give the size needed for the estimate on which the verdict rests."""
    fewest, most = parts.patients_against_chance(evidence.development.y)
    judged_on = evidence.model.card.validation.deciding.patients
    return _SizeNeeded("against chance", parts.measure_to_detect, None, fewest, most, judged_on)


def _sizes_by_riley(evidence: Evidence, parts: ReportParts) -> list[_SizeNeeded]:
    """Give the development set needed for a small model, and last for one with every candidate predictor."""
    candidates = _count_parameters(evidence.data.features)
    model_sizes = [candidates]
    if candidates > _PARAMETERS_OF_A_SMALL_MODEL:
        model_sizes = [_PARAMETERS_OF_A_SMALL_MODEL, candidates]

    developed_on = evidence.count_patients(evidence.ids_in("development"))
    sizes = []
    for parameters in model_sizes:
        needed = parts.patients_for_a_stable_model(parameters, evidence.development.y)
        sizes.append(_SizeNeeded("Riley", parts.measure_expected, parameters, needed, needed, developed_on))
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


def _lay_out(sizes: list[_SizeNeeded], kind: OutcomeKind) -> pd.DataFrame:
    lines = []
    for size in sizes:
        assumed = f"{kind.measure_name} {rounded(size.assumed)}"
        if size.standard == "Riley":
            aim = f"A stable model with {size.parameters:,} parameters and {assumed} (Riley)"
        else:
            modest = f"{with_article(kind.measure_name)} of {rounded(size.assumed)}"
            aim = f"Telling {modest} from chance, with 90% power at a two-sided 5%"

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
    dimensions = f"Supplement: {_TITLE}. The final model has {predictors} predictors, for {patients}."
    return {
        "METRICS 16": Answer("Draft", dimensions),
    }
