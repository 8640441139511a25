"""What the models rest on: Table 3, stability, and SHAP values with their directions in words."""

import pandas as pd

from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.common import includes_a_dose, saved_picture
from radnest.report.tables.main_paper import table_3
from radnest.report.verdict import categories_of, describe_direction, describe_leading_features
from radnest.report.words import capital, rounded

_PROSE = Prose(__name__)
_LEADING_SHOWN = 15
_STABLE_SHOWN = 20


def features(evidence: Evidence) -> Section:
    """Write which features the final model leans on, and how steadily features were selected."""
    final_importance = evidence.table("delivered_importance")
    importance = evidence.table("importance")
    sentences = describe_leading_features(final_importance, importance, evidence.model, evidence.data)
    blocks: list[Block] = [Paragraph(" ".join(sentences))]
    blocks += _shap_values(evidence, final_importance)
    blocks += _stability(evidence, importance)
    return Section("Features", blocks)


def _shap_values(evidence: Evidence, final_importance: pd.DataFrame) -> list[Block]:
    """Give the table and the beeswarm plot of the final model's leading features."""
    leading = final_importance[final_importance["mean_abs_shap"] > 0].head(_LEADING_SHOWN)
    has_dose = includes_a_dose(leading["feature"])
    table = ReportTable(
        "table3_delivered",
        "What the final model leans on",
        _lay_out(evidence, leading),
        _PROSE.write("shap_note", evidence=evidence, has_dose=has_dose),
        number="3",
        unshown=("Column",),
    )
    caption = _PROSE.write("beeswarm_caption", evidence=evidence, has_dose=has_dose)
    return [table, *saved_picture(evidence, "beeswarm", "SHAP values of the final model", caption)]


def _stability(evidence: Evidence, importance: pd.DataFrame) -> list[Block]:
    """Give the table of the most important features, and the figure of the most steadily selected."""
    selectors_voted = "mean_votes" in importance
    in_table = importance.head(_STABLE_SHOWN)["feature"]
    in_figure = importance.nlargest(_STABLE_SHOWN, "stability")["feature"]
    note = _PROSE.write(
        "stability_note", evidence=evidence, voted=selectors_voted, has_dose=includes_a_dose(in_table)
    )
    table = ReportTable(
        "table3",
        "Stability and importance of the selected features",
        table_3(importance, evidence.outcome_kind, _STABLE_SHOWN),
        note,
        number="3",
        unshown=("Column",),
    )
    caption = _PROSE.write("stability_caption", voted=selectors_voted, has_dose=includes_a_dose(in_figure))
    return [table, *saved_picture(evidence, "stability", "How steadily features were selected", caption)]


def _lay_out(evidence: Evidence, leading: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for row in leading.to_dict("records"):
        name = row["feature"]
        categories = categories_of(evidence.data, name)
        direction = describe_direction(row["direction"], evidence.outcome_kind.pointing_to, categories)
        mean_shap = rounded(row["mean_abs_shap"], 3)
        lines.append((evidence.name_of(name), name, row["family"], mean_shap, capital(direction)))
    return pd.DataFrame(lines, columns=["Feature", "Column", "Family", "Mean |SHAP|", "Direction"])
