"""The final model against two simpler ones: the clinical predictors alone, and the tumour's volume alone."""

import pandas as pd

from radnest.columns import FINAL_MODEL
from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import BASELINE_NAMES, SPLIT_NAMES, estimate, p_value, rounded

_PROSE = Prose(__name__)
_TITLE = "Comparison with simpler models"


def baselines(evidence: Evidence) -> Section:
    """Write the paired comparisons with the simpler models, and say why any of them is absent."""
    blocks: list[Block] = [Paragraph(reason) for reason in _explain_absences(evidence)]
    if not evidence.baselines:
        return Section(_TITLE, blocks, cautions=["The model was not compared with a simpler one."])

    kind = evidence.outcome_kind
    comparisons = evidence.table("comparisons")
    one_failed = (comparisons[f"{kind.measure}_other"] <= kind.chance).any()
    note = _PROSE.write("note", kind=kind, one_failed=one_failed)
    title = f"Paired comparisons of {kind.measure_name}"
    blocks.append(ReportTable("table_baselines", title, _lay_out(comparisons, kind), note))

    settings = evidence.protocol.model
    methods = _PROSE.write(
        "methods",
        baselines=evidence.baselines,
        final_model_is_named=settings.delivered in settings.named,
        citation=REPORT_PARTS[kind.name].paired_test_citation,
        volume_model=REPORT_PARTS[kind.name].prose.write("volume_model"),
    )

    items_met = ["CLEAR 41"]
    if "volume" in evidence.baselines:
        items_met.append("METRICS 25")
    if "clinical" in evidence.baselines:
        items_met += ["METRICS 24", "CLEAR 42", "CLEAR 48"]
    answers = dict.fromkeys(items_met, Answer("Yes", _TITLE))
    return Section(_TITLE, blocks, methods=[Paragraph(methods, lead="Simpler models.")], answers=answers)


def _explain_absences(evidence: Evidence) -> list[str]:
    if not evidence.protocol.model.baselines:
        return ["This protocol fits no clinical-only or volume-only model. Set model.baselines to get them."]
    reasons = []
    if "clinical" not in evidence.baselines:
        if evidence.has_image_features:
            reasons.append("There is no clinical-only model, since the study has no clinical predictors.")
        else:
            reasons.append("There is no clinical-only model, since every predictor is clinical.")
    if "volume" not in evidence.baselines:
        reasons.append("There is no volume-only model, since the tumours' volumes are not known.")
    return reasons


def _lay_out(comparisons: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    lines = []
    for _, row in comparisons.sort_values("split", kind="stable").iterrows():
        line = {
            "Validation": SPLIT_NAMES[row["split"]],
            "Compared with": BASELINE_NAMES.get(row["against"], row["against"]),
            f"Its {kind.measure_name}": rounded(row[f"{kind.measure}_other"]),
            f"Final model's {kind.measure_name}": rounded(row[f"{kind.measure}_{FINAL_MODEL}"]),
            "Difference": estimate(row, "difference"),
            "p": p_value(row["p"]),
        }
        lines.append(line)
    return pd.DataFrame(lines)
