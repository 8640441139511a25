"""How well the models did: Table 2, and the figures that a reviewer asks for."""

import pandas as pd

from radnest.columns import FINAL_MODEL
from radnest.report.document.parts import Block, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.common import saved_picture
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.tables.main_paper import measures_table, table_2

_PROSE = Prose(__name__)


def performance(evidence: Evidence) -> Section:
    """Write the final model's measures and figures, and then the measures of all other models."""
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    of_every_model = evidence.table("performance")
    of_final_model = of_every_model[of_every_model["classifier"] == FINAL_MODEL]
    threshold = evidence.link.threshold

    final_table = ReportTable(
        "table2_delivered",
        "Every measure of the final model",
        measures_table(of_final_model, kind),
        "Estimates with 95% intervals. "
        + parts.prose.write("threshold_note", kind=kind, threshold=threshold),
    )
    figures = parts.performance_figures(evidence)
    blocks: list[Block] = [final_table, *figures.pictures]

    if len(of_every_model) > len(of_final_model):
        whole_table = ReportTable(
            "table2",
            "Performance of every model",
            table_2(of_every_model, kind),
            _PROSE.write("every_model_note", evidence=evidence, parts=parts),
            grouped_by=("Validation", "Model"),
        )
        blocks.append(whole_table)
        title = f"{kind.measure_name} of every model"
        blocks += saved_picture(evidence, "models", title, _PROSE.write("every_model_caption"))

    numbers = figures.numbers | {"threshold": pd.DataFrame({"threshold": [threshold]})}
    return Section("Performance", blocks, numbers, saved_only=figures.panels)
