"""The final model's performance in parts of the cohort."""

import pandas as pd

from radnest.columns import readable_name
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Answer, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.common import ids_by_level, interval_columns
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import SPLIT_NAMES, estimate
from radnest.stats.intervals import UNKNOWN

_PROSE = Prose(__name__)
_CLINICAL_FACTORS = ("sex", "age", "hypofractionated")


def subgroups(evidence: Evidence) -> Section | None:
    """Judge the final model within each level of a fixed list of factors, if the study knows any of them."""
    groups = _find_subgroups(evidence)
    if not groups:
        return None
    rows = []
    for split, side in evidence.ids_by_validation.items():
        for name, ids in ({"All": side} | groups).items():
            members = side[side.isin(ids)]
            if len(members):
                rows.append({"split": split, **_judge_subgroup(evidence, name, members)})
    numbers = pd.DataFrame(rows)

    kind = evidence.outcome_kind
    note = _PROSE.write("note", evidence=evidence)
    title = "The final model by subgroup"
    table = ReportTable("table_subgroups", title, _lay_out(numbers, kind), note, grouped_by=("Validation",))
    in_development = numbers[(numbers["split"] == "nested") & (numbers["subgroup"] != "All")][kind.measure]
    factors = list(dict.fromkeys(name.rpartition(": ")[0] for name in groups))
    return Section(
        "Subgroups",
        [table],
        numbers={"subgroups": numbers},
        summary=_PROSE.write(
            "summary",
            kind=kind,
            values=in_development.dropna(),
            factors=factors,
            too_small=in_development.isna().any(),
        ),
        methods=[Paragraph(_PROSE.write("methods", factors=factors), lead="Subgroups.")],
        answers={
            "TRIPOD+AI 14": Answer("Draft", "Supplement: Subgroups. Add any social or demographic group."),
            "TRIPOD+AI 23a": Answer("Yes", "Results: Performance. Supplement: Subgroups"),
        },
    )


def _find_subgroups(evidence: Evidence) -> dict[str, pd.Index]:
    """Give the IDs of each subgroup, by a name such as "Sex: female". A factor needs two levels."""
    factors: dict[str, pd.Series | None] = {}
    for name in _CLINICAL_FACTORS:
        if name in evidence.data.features:
            factors[readable_name(name)] = evidence.data.features[name]
    factors[evidence.volume_name] = evidence.data.volume
    factors["Site"] = evidence.fact("site")
    factors["Scanner"] = evidence.fact("scanner")

    groups = {}
    for factor, column in factors.items():
        if column is None:
            continue
        levels = ids_by_level(column, evidence.patients, cut_among=evidence.ids_in("development"))
        if len(levels) > 1:
            for level, ids in levels.items():
                groups[f"{factor}: {level}"] = ids
    return groups


def _judge_subgroup(evidence: Evidence, name: str, ids: pd.Index) -> dict[str, object]:
    """Give a row of numbers/subgroups.csv. Its measures are NaN if some stratum has too few patients."""
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    held_out = evidence.held_out(ids)
    row: dict[str, object] = {"subgroup": name, "n": len(ids)}
    row.update(parts.count_outcomes(held_out.y))
    row.update(parts.observed_and_predicted(held_out))

    metrics = {}
    if kind.scarcest(held_out.y, held_out.patients) >= FEWEST_PATIENTS:
        metrics = held_out.metrics()
    for measure in (kind.measure, *kind.further_measures):
        row.update(interval_columns(measure, metrics.get(measure, UNKNOWN)))
    return row


def _lay_out(numbers: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    lines = []
    for _, row in numbers.iterrows():
        line = {"Validation": SPLIT_NAMES[row["split"]], "Subgroup": row["subgroup"], "n": str(row["n"])}
        line.update(REPORT_PARTS[kind.name].show_observed_and_predicted(row))
        line[kind.measure_name] = estimate(row, kind.measure)
        for measure in kind.further_measures:
            line[kind.measure_titles[measure]] = estimate(row, measure)
        lines.append(line)
    return pd.DataFrame(lines)
