"""The main paper's Tables 2 and 3, laid out for a reader."""

import pandas as pd

from radnest.names import readable
from radnest.report.words import SPLIT_NAMES, classifier_name, feature_set_name

_METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "MCC",
    "youden": "Youden",
    "f1": "F1",
}


def with_interval(value: float, low: float, high: float) -> str:
    if pd.isna(value):
        return "–"
    text = f"{value:.2f}" if pd.isna(low) else f"{value:.2f} ({low:.2f} to {high:.2f})"
    return text.replace("-0.00", "0.00").replace("-", "−")


def table_2(performance: pd.DataFrame) -> pd.DataFrame:
    """Every model's performance, with 95% intervals."""
    is_baseline = performance["feature_set"].isin(["clinical", "volume"])
    order = performance.assign(later=performance["classifier"] != "delivered", baseline=is_baseline)
    rows = order.sort_values(["split", "later", "baseline", "classifier"], kind="stable")
    table = {
        "Validation": rows["split"].map(SPLIT_NAMES),
        "Model": rows["classifier"].map(classifier_name),
        "Features": rows["feature_set"].map(feature_set_name),
    }
    for name, heading in _METRICS.items():
        table[heading] = list(map(with_interval, rows[name], rows[f"{name}_low"], rows[f"{name}_high"]))
    return pd.DataFrame(table).reset_index(drop=True)


def table_3(importance: pd.DataFrame, most: int = 20) -> pd.DataFrame:
    """The most important features of the logistic model."""
    rows = importance.head(most)

    def rounded(column: str, digits: int) -> list[str]:
        return ["–" if pd.isna(value) else f"{value:.{digits}f}" for value in rows[column]]

    return pd.DataFrame(
        {
            "Feature": list(rows["feature"].map(readable)),
            "Column": list(rows["feature"]),
            "Consensus folds": rounded("consensus_folds", 1),
            "Mean votes": rounded("mean_votes", 1),
            "Stability": rounded("stability", 1),
            "Mean |SHAP|": rounded("mean_abs_shap", 3),
            "Importance": rounded("importance", 2),
            "AUC": rounded("auc", 2),
            "Family": list(rows["family"]),
        }
    )
