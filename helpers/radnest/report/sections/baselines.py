"""The final model against simpler ones: the small model, the clinical predictors alone, the volume alone."""

import pandas as pd

from radnest.columns import BASELINE, FINAL_MODEL, SMALL_MODEL
from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import DASH, SPLIT_NAMES, estimate, model_name, p_value

_PROSE = Prose(__name__)
_TITLE = "Comparison with simpler models"
_DIFFERENCES = ["difference", "difference_low", "difference_high", "p"]


def baselines(evidence: Evidence) -> Section:
    """Write the paired comparisons with the simpler models, and say why any of them is absent."""
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    models = _models_side_by_side(evidence)
    simpler = models[models["model"] != FINAL_MODEL]

    one_failed = (simpler[kind.measure] <= kind.chance).any()
    note = _PROSE.write("note", evidence=evidence, parts=parts, simpler=simpler, one_failed=one_failed)
    title = "Performance of the final model"
    if len(simpler):
        title += " and of the simpler models"
    table = ReportTable(
        "table_baselines", title, _lay_out(evidence, models), note, grouped_by=("Validation",)
    )
    blocks: list[Block] = [table, *map(Paragraph, _explain_absences(evidence))]
    if simpler.empty:
        return Section(_TITLE, blocks, cautions=["The model was not compared with a simpler one."])

    deciding = evidence.model.card.validation.deciding
    summary = _PROSE.write(
        "summary",
        kind=kind,
        source=deciding.name,
        simpler=[row for _, row in simpler[simpler["split"] == deciding.split].iterrows()],
    )
    settings = evidence.protocol.model
    methods = _PROSE.write(
        "methods",
        baselines=evidence.baselines,
        final_model_is_named=settings.delivered in settings.named,
        parts=parts,
    )

    items_met = ["CLEAR 41"]
    if "volume" in evidence.baselines:
        items_met.append("METRICS 25")
    if "clinical" in evidence.baselines:
        items_met += ["METRICS 24", "CLEAR 42", "CLEAR 48"]
    return Section(
        _TITLE,
        blocks,
        summary=summary,
        main_methods=[Paragraph(methods, lead="Comparisons.")],
        answers=dict.fromkeys(items_met, Answer("Yes", f"Results: {_TITLE}")),
    )


def _models_side_by_side(evidence: Evidence) -> pd.DataFrame:
    """Give each `model`'s rows of performance.csv, with the final model's lead over it."""
    performance = evidence.table("performance")
    tables = [performance[performance["classifier"] == FINAL_MODEL].assign(model=FINAL_MODEL)]
    if evidence.small_model:
        tables.append(evidence.table("small_model").assign(model=SMALL_MODEL))
    if evidence.baselines:
        own = performance[performance["classifier"] == BASELINE]
        leads = evidence.table("comparisons").rename(columns={"against": "model"})
        tables.append(own.assign(model=own["feature_set"]).merge(leads, on=["model", "split"]))
    models = pd.concat(tables, ignore_index=True)
    return models.reindex(columns=models.columns.union(_DIFFERENCES)).sort_values("split", kind="stable")


def _explain_absences(evidence: Evidence) -> list[str]:
    if not evidence.protocol.model.baselines:
        return ["The protocol asked for no clinical-only or volume-only model (model.baselines)."]
    reasons = []
    if "clinical" not in evidence.baselines:
        if evidence.has_image_features:
            reasons.append("There is no clinical-only model, since the study has no clinical predictors.")
        else:
            reasons.append("There is no clinical-only model, since every predictor is clinical.")
    if "volume" not in evidence.baselines:
        reasons.append("There is no volume-only model, since no column was marked as the tumours' volume.")
    return reasons


def _lay_out(evidence: Evidence, models: pd.DataFrame) -> pd.DataFrame:
    kind = evidence.outcome_kind
    ids = evidence.ids_by_validation
    lines = []
    for _, row in models.iterrows():
        line = {
            "Validation": f"{SPLIT_NAMES[row['split']]} ({evidence.describe_size(ids[row['split']])})",
            "Model": model_name(row["model"]),
            kind.measure_name: estimate(row, kind.measure),
        }
        if len(models) > len(ids):
            line["Difference"] = estimate(row, "difference")
            line["p"] = p_value(row["p"]) if pd.notna(row["p"]) else DASH
        for measure in kind.further_measures:
            line[kind.measure_titles[measure]] = estimate(row, measure)
        line["Calibration slope"] = estimate(row, "calibration_slope")
        lines.append(line)
    return pd.DataFrame(lines)
