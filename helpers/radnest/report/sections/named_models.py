"""The models under `model.named`, side by side with the final model."""

import pandas as pd

from radnest.columns import BASELINE, FINAL_MODEL
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import DASH, SPLIT_NAMES, estimate, model_name, p_value

_PROSE = Prose(__name__)
_TITLE = "The models side by side"


def named_models(evidence: Evidence) -> Section | None:
    """Compare the final, the named and the clinical-only models, if the protocol names any."""
    named_comparisons = evidence.read("model_comparisons")
    if named_comparisons is None:
        return None
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]

    models = [FINAL_MODEL, *evidence.models.other_named]
    if "clinical" in evidence.baselines:
        models.append("clinical")
    comparisons = pd.concat([named_comparisons, evidence.table("comparisons")])
    performance = _performance_with_tests(models, evidence.table("performance"), comparisons)

    note = _PROSE.write("note", kind=kind, parts=parts)
    table = ReportTable("table_models", _TITLE, _lay_out(performance, kind), note, grouped_by=("Validation",))
    blocks: list[Block] = [table, *parts.comparison_figures(evidence, models, performance)]
    methods = Paragraph(_PROSE.write("methods", kind=kind, parts=parts), lead="Comparisons.")
    return Section(_TITLE, blocks, methods=[methods])


def _performance_with_tests(
    models: list[str], performance: pd.DataFrame, comparisons: pd.DataFrame
) -> pd.DataFrame:
    """Give these models' rows of performance.csv, with their name as `model` and `p` against the final."""
    # A baseline is known by its feature set, and any other model by its classifier.
    is_baseline = performance["classifier"] == BASELINE
    performance = performance.assign(
        model=performance["classifier"].mask(is_baseline, performance["feature_set"])
    )
    tests = comparisons.rename(columns={"against": "model"})[["model", "split", "p"]]
    rows = pd.DataFrame({"model": models}).merge(performance, on="model")
    rows = rows.merge(tests, how="left", on=["model", "split"])
    return rows.sort_values("split", kind="stable")


def _lay_out(performance: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    lines = []
    for _, row in performance.iterrows():
        line = {
            "Validation": f"{SPLIT_NAMES[row['split']]} (n = {row['n']})",
            "Model": model_name(row["model"]),
            kind.measure_name: estimate(row, kind.measure),
            "p": DASH,
        }
        if pd.notna(row["p"]):
            line["p"] = p_value(row["p"])
        for measure, heading in REPORT_PARTS[kind.name].measures_side_by_side.items():
            line[heading] = estimate(row, measure)
        lines.append(line)
    return pd.DataFrame(lines)
