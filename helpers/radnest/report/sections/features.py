"""What the models rest on: Table 3, stability, and SHAP values with their directions in words."""

import pandas as pd

from radnest.columns import DOSE_CAVEAT, is_dose, readable_name
from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.sections.performance import saved_picture
from radnest.report.tables.characteristics import as_categories
from radnest.report.tables.main_paper import table_3
from radnest.report.verdict import direction_in_words, drivers
from radnest.report.words import capital, rounded

_DRIVERS = 15
_STABLE = 20
_STABILITY = {
    True: "Stability is the number of outer folds that selected the feature times its mean votes there, "
    "averaged over repeats. Importance is stability times mean |SHAP| in the logistic model on all feature "
    "families.",
    False: "Stability is the number of outer folds in which the delivered procedure selected the feature, "
    "averaged over repeats. Importance is stability times mean |SHAP| in the delivered model.",
}
"""By whether the selectors voted."""


def features(evidence: Evidence) -> Section:
    delivered, importance = evidence.table("delivered_importance"), evidence.table("importance")
    used = delivered[delivered["mean_abs_shap"] > 0].head(_DRIVERS)
    voted = "mean_votes" in importance
    steadiest = importance.nlargest(_STABLE, "stability")
    whose = "the test set" if evidence.has_test_set else "the first repeat's out-of-fold predictions"
    blocks: list[Block] = [
        Paragraph(" ".join(drivers(delivered, importance, evidence.model.card))),
        ReportTable(
            "table3_delivered",
            "What the delivered model leans on",
            _directions(evidence, used),
            f"Mean |SHAP| is a feature's usual push on the log-odds, in {whose}. Correlated features share "
            f"the credit, and a direction describes the model, not a cause.{_caveat(used)}",
            "3",
            unshown=("Column",),
        ),
        *saved_picture(
            evidence,
            "beeswarm",
            "SHAP values of the delivered model",
            f"Each dot is one {evidence.unit}. Orange dots on the right mean that high values point to "
            f"“{evidence.event}”, blue ones that low values do. Black marks a missing value.{_caveat(used)}",
        ),
        ReportTable(
            "table3",
            "Stability and importance of the selected features",
            table_3(importance, _STABLE),
            f"{_STABILITY[voted]} AUC is the feature's own, in {whose}: above 0.5, higher values go with "
            f"“{evidence.event}”, and below it lower ones.{_caveat(importance.head(_STABLE))}",
            "3",
            unshown=("Column",),
        ),
        *saved_picture(
            evidence,
            "stability",
            "How steadily features were selected",
            f"A long bar means that {'most selectors' if voted else 'the selection'} chose the feature in "
            "most folds. It is no proof of a real effect: the folds share their patients, and with them any "
            f"chance association.{_caveat(steadiest)}",
        ),
    ]
    return Section("Features", blocks)


def _directions(evidence: Evidence, rows: pd.DataFrame) -> pd.DataFrame:
    def in_words(name: str, direction: float) -> str:
        column = evidence.data.features[name]
        is_scale = pd.api.types.is_numeric_dtype(column) and not set(column.dropna()) <= {0, 1}
        categories = None if is_scale else as_categories(column, evidence.patients)
        levels = () if categories is None else tuple(categories.dropna().unique())
        return capital(direction_in_words(direction, evidence.event, levels))

    return pd.DataFrame(
        {
            "Feature": list(map(readable_name, rows["feature"])),
            "Column": list(rows["feature"]),
            "Family": list(rows["family"]),
            "Mean |SHAP|": [rounded(value, 3) for value in rows["mean_abs_shap"]],
            "Direction": list(map(in_words, rows["feature"], rows["direction"])),
        }
    )


def _caveat(rows: pd.DataFrame) -> str:
    return f" {DOSE_CAVEAT}" if any(map(is_dose, rows["feature"])) else ""
