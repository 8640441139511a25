"""Who took part: the flow of patients, Table 1, and how they were scanned."""

from functools import partial

import numpy as np
import pandas as pd

from radnest.columns import readable_name
from radnest.errors import counted
from radnest.measuring.sequences import labelled_remark, sequence_prefixes
from radnest.report.document.parts import Block, Picture, ReportTable, Section, for_the_author
from radnest.report.evidence import Evidence
from radnest.report.figures.diagrams import SUB_ITEM, flow_figure
from radnest.report.pages.gallery import ACQUISITION
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.tables.characteristics import characteristics
from radnest.report.words import ANOTHER_REASON, capital

_PROSE = Prose(__name__)
_MOST_PREDICTORS = 30
"""Table 1 describes no more clinical predictors than this."""
_SET_NAMES = {"development": "Development set", "test": "Test set"}
_SET_USES = {"development": "Nested cross-validation, then the final fit", "test": "No part in any fitting"}
_MOST_REASONS_DRAWN = 10
_SIZE_CLASSES = {1: "1 (under 4 cm³)", 2: "2 (4 to 10 cm³)", 3: "3 (over 10 cm³)"}


def patients(evidence: Evidence) -> Section:
    """Write the section that describes the cohort."""
    blocks: list[Block] = [_flow_diagram(evidence)]
    has_unusable_scans = evidence.exclusions["stage"].str.contains("unusable").any()
    if has_unusable_scans or ANOTHER_REASON in set(evidence.exclusions["reason"]):
        blocks.append(for_the_author(_PROSE.write("reasons_to_add")))
    table_1 = _table_1(evidence)
    blocks += table_1
    blocks += _table_of_scans(evidence)
    flags = evidence.rows.get("flags", pd.Series(dtype=str)).fillna("").astype(str)
    remarks = _PROSE.write(
        "remarks",
        evidence=evidence,
        differing=_differences_between_sets(table_1),
        flagged=int((flags != "").sum()),
        cut_off=int(flags.str.contains("reaches the edge").sum()),
    )
    summary = f"{_overview(evidence)} {remarks}".strip()
    return Section("Patients", blocks, numbers={"flow": _flow_counts(evidence)}, summary=summary)


def _differences_between_sets(table_1: list[Block]) -> list[str]:
    """Name the characteristics whose p, as the table of the two sets prints it, is under 0.05."""
    for table in table_1:
        if isinstance(table, ReportTable) and table.name == "table1_by_split" and "p" in table.frame:
            p = pd.to_numeric(table.frame["p"].str.removeprefix("<"), errors="coerce")
            return [name.rpartition(": ")[0] or name for name in table.frame.loc[p < 0.05, "Characteristic"]]
    return []


def _overview(evidence: Evidence) -> str:
    parts = REPORT_PARTS[evidence.outcome_kind.name]
    sizes = {}
    for split, ids in evidence.ids_by_validation.items():
        outcomes = parts.describe_outcomes(evidence.outcomes_of(ids), evidence.outcome_kind)
        sizes[split] = f"{evidence.describe_size(ids)}, {outcomes}"
    return _PROSE.write("overview", evidence=evidence, assessed=_count_assessed(evidence), sizes=sizes)


def _ids_by_set(evidence: Evidence) -> dict[str, pd.Index]:
    """Give the development set and the test set by their headings, or neither if nobody was held out."""
    if not evidence.has_test_set:
        return {}
    return {name: evidence.ids_in(split) for split, name in _SET_NAMES.items()}


def _count_assessed(evidence: Evidence) -> int:
    return len(evidence.rows) + int(evidence.exclusions["n"].sum())


def _flow_counts(evidence: Evidence) -> pd.DataFrame:
    """Give the numbers of the flow diagram: those assessed, each exclusion, and those who stayed."""
    parts = REPORT_PARTS[evidence.outcome_kind.name]
    stayed = {"included": evidence.rows.index}
    for split, rows in evidence.rows.groupby("split"):
        stayed[str(split)] = rows.index

    stages: list[dict] = [{"stage": "assessed", "reason": None, "n": _count_assessed(evidence)}]
    stages += evidence.exclusions.to_dict("records")
    for stage, ids in stayed.items():
        stages.append({"stage": stage, "n": len(ids), **parts.count_outcomes(evidence.outcomes_of(ids))})

    flow = pd.DataFrame(stages)
    outcome_counts = flow.columns.drop(["stage", "reason", "n"])
    return flow.astype(dict.fromkeys(outcome_counts, "Int64"))  # The excluded have no such counts.


def _flow_diagram(evidence: Evidence) -> Picture:
    """Draw the flow of patients. Each of its boxes is a list of lines."""
    assessed = [f"Assessed: {counted(_count_assessed(evidence), evidence.unit)}"]

    excluded = exclusion_lines(evidence.exclusions)
    included = _flow_box(evidence, "Included", evidence.rows.index)
    sets = []
    if evidence.has_test_set:
        for split, name in _SET_NAMES.items():
            box = _flow_box(evidence, name, evidence.ids_in(split))
            sets.append([*box, _SET_USES[split]])

    figure = flow_figure(assessed, excluded, included, sets)
    caption = _PROSE.write("flow_caption", has_exclusions=bool(excluded))
    return Picture.of("flow", "Flow of patients", caption, figure, evidence.synthetic)


def exclusion_lines(exclusions: pd.DataFrame) -> list[str]:
    """Give the lines of the box of those excluded: the total, each stage, and under a stage its reasons."""
    if exclusions.empty:
        return []
    lines = [f"Excluded: {exclusions['n'].sum()}"]
    for stage, rows in exclusions.groupby("stage", sort=False):
        lines.append(f"{capital(str(stage))}: {rows['n'].sum()}")
        if any(rows["reason"]):
            lines += _reason_lines(rows.set_index("reason")["n"])
    return lines


def _reason_lines(counts: pd.Series) -> list[str]:
    """List a stage's reasons, the commonest first. Those that are too many or unnamed are counted last."""
    named = counts.drop(ANOTHER_REASON, errors="ignore").rename({"": "not recorded"})
    shown = named.sort_values(ascending=False, kind="stable").head(_MOST_REASONS_DRAWN)
    lines = [f"{SUB_ITEM}{capital(str(reason))}: {count}" for reason, count in shown.items()]
    others = counts.sum() - shown.sum()
    if others:
        lines.append(f"{SUB_ITEM}{ANOTHER_REASON}: {others}")
    return lines


def _flow_box(evidence: Evidence, title: str, ids: pd.Index) -> list[str]:
    counts = REPORT_PARTS[evidence.outcome_kind.name].counts_in_the_flow(evidence, ids)
    return [f"{title}: {evidence.describe_size(ids)}", *counts]


def _table_1(evidence: Evidence) -> list[Block]:
    """Give the patients' characteristics by outcome in the development set, and by split if there are two."""
    parts = REPORT_PARTS[evidence.outcome_kind.name]
    columns = _characteristics(evidence)
    with_tests = not evidence.has_repeated_patients
    not_shown = [readable_name(name) for name in evidence.clinical[_MOST_PREDICTORS:]]
    write_note = partial(_PROSE.write, "table_1_note", are_patients=with_tests, not_shown=not_shown)
    rows_are = f"{capital(evidence.unit)}s"

    blocks: list[Block] = []
    if columns:
        groups = {"All": evidence.ids_in("development")} | parts.groups_by_outcome(evidence)
        is_tested = with_tests and parts.groups_can_be_tested
        by_outcome = characteristics(columns, groups, evidence.patients, is_tested)
        note = write_note(with_tests=is_tested)
        title = f"{rows_are} by outcome"
        if evidence.has_test_set:
            title = f"{rows_are} of the development set, by outcome"
        blocks.append(ReportTable("table1_by_outcome", title, by_outcome, note))

    if evidence.has_test_set:
        outcome = parts.outcome_characteristics(evidence)
        by_split = characteristics(outcome | columns, _ids_by_set(evidence), evidence.patients, with_tests)
        title = f"{rows_are} of the development set and of the test set"
        blocks.append(ReportTable("table1_by_split", title, by_split, write_note(with_tests=with_tests)))
    return blocks


def _characteristics(evidence: Evidence) -> dict[str, pd.Series]:
    """Give the columns that Table 1 describes, by their headings."""
    features = evidence.data.features
    columns: dict[str, pd.Series] = {}
    for name in evidence.clinical[:_MOST_PREDICTORS]:
        columns[readable_name(name)] = features[name]
    # The limits of the size classes are known only if radnest derived the classes itself.
    if "size_class" in features and "size_class" not in evidence.model.recipe.given:
        columns[readable_name("size_class")] = features["size_class"].map(_SIZE_CLASSES)

    volume_change = evidence.fact("volume_change")
    if volume_change is not None:
        volume_change = 100 * volume_change
    facts = {
        evidence.volume_name: evidence.data.volume,
        "Site": evidence.fact("site"),
        "Follow-up (months)": evidence.fact("follow_up_months"),
        "Volume change (%)": volume_change,
    }
    for heading, fact in facts.items():
        if fact is None or any(_is_the_same(fact, column) for column in columns.values()):
            continue
        if heading in columns:  # A predictor has this header too, as "Site" for where a tumour lies.
            heading += " (not the predictor)"
        columns[heading] = fact
    return columns


def _is_the_same(one: pd.Series, other: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(one) and pd.api.types.is_numeric_dtype(other):
        return np.allclose(one, other.loc[one.index], equal_nan=True)
    return False


def _table_of_scans(evidence: Evidence) -> list[Block]:
    """Give the table of how each sequence was acquired, unless the files say nothing about that."""
    columns = {}
    for label, prefix in sequence_prefixes(evidence.protocol).items():
        for name, heading in ACQUISITION.items():
            column = evidence.fact(prefix + name)
            if column is not None:
                columns[labelled_remark(label, heading)] = column
    if not columns:
        return []
    groups = _ids_by_set(evidence) or {"All": evidence.rows.index}
    table = characteristics(columns, groups, evidence.patients)
    return [ReportTable("table1_scans", "The scans", table, _PROSE.write("scans_note"))]
