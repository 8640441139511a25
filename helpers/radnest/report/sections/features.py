"""Which features matter. The account is the final model's, with the main paper's Table 3 beside it."""

import pandas as pd

from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.common import saved_picture
from radnest.report.tables.main_paper import table_3
from radnest.report.verdict import categories_of, describe_direction
from radnest.report.words import capital, rounded

_PROSE = Prose(__name__)
_LEADING_NAMED = 3
_LEADING_SHOWN = 15
_STABLE_SHOWN = 20


def features(evidence: Evidence) -> Section:
    """Write which features the final model leans on, and how steadily features were selected."""
    final_importance = evidence.table("delivered_importance")
    importance = evidence.table("importance")
    used = final_importance[final_importance["mean_abs_shap"] > 0]
    leading = _lay_out(evidence, used.head(_LEADING_SHOWN), importance)
    selectors_voted = "mean_votes" in importance

    table = ReportTable(
        "table3_delivered",
        "The leading predictors of the final model",
        leading,
        _PROSE.write("shap_note", evidence=evidence, voted=selectors_voted, columns=list(leading)),
        unshown=("Column", "Family") if used["family"].isin(["Other", "Clinical"]).all() else ("Column",),
    )
    caption = _PROSE.write("beeswarm_caption", evidence=evidence)
    blocks: list[Block] = [
        table,
        *saved_picture(evidence, "beeswarm", "SHAP values of the final model", caption),
    ]

    ranking = _PROSE.write(
        "other_ranking",
        voted=selectors_voted,
        shown=len(leading),
        shared=int(leading["Column"].isin(importance.head(_STABLE_SHOWN)["feature"]).sum()),
    )
    blocks += [Paragraph(ranking), *_stability(evidence, importance)]
    summary = _PROSE.write(
        "summary", evidence=evidence, named=leading.head(_LEADING_NAMED).to_dict("records")
    )
    return Section("Stability of the selection", blocks, summary=summary)


def _stability(evidence: Evidence, importance: pd.DataFrame) -> list[Block]:
    """Give the table of the most important features, and the figure of the most steadily selected."""
    selectors_voted = "mean_votes" in importance
    table = ReportTable(
        "table3",
        "Stability and importance of the selected features",
        table_3(importance, evidence.outcome_kind, _STABLE_SHOWN),
        _PROSE.write("stability_note", evidence=evidence, voted=selectors_voted),
        unshown=("Column",),
    )
    caption = _PROSE.write("stability_caption", evidence=evidence, voted=selectors_voted)
    return [table, *saved_picture(evidence, "stability", "How steadily features were selected", caption)]


def _lay_out(evidence: Evidence, leading: pd.DataFrame, importance: pd.DataFrame) -> pd.DataFrame:
    """Give each feature's weight and direction, how often it was selected, and its ICC between outlines."""
    by_feature = importance.set_index("feature")
    folds_selected = by_feature.get("consensus_folds", by_feature["stability"])
    agreement = evidence.read("robustness")
    lines = []
    for row in leading.to_dict("records"):
        name = row["feature"]
        categories = categories_of(evidence.data, name)
        line = {
            "Feature": evidence.name_of(name),
            "Column": name,
            "Family": row["family"],
            "Mean |SHAP|": rounded(row["mean_abs_shap"], 3),
            "Direction": capital(
                describe_direction(row["direction"], evidence.outcome_kind.pointing_to, categories)
            ),
            "Selected": f"{folds_selected.get(name, 0) / evidence.protocol.validation.outer_folds:.0%}",
        }
        if agreement is not None:
            line["ICC"] = rounded(agreement.set_index("feature")["icc"].get(name, float("nan")))
        lines.append(line)
    return pd.DataFrame(lines or None, columns=None if lines else ["Feature", "Column"])
