"""The main paper's Tables 2 and 3, laid out for a reader."""

import pandas as pd

from radnest.columns import readable_name
from radnest.report.words import (
    SPLIT_NAMES,
    classifier_name,
    estimate,
    feature_set_name,
    rounded,
    with_interval,
)

_METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "MCC",
    "youden": "Youden",
    "f1": "F1",
}
_VOTES = {"consensus_folds": "Consensus folds", "mean_votes": "Mean votes"}
_OWN_METRICS = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "Matthews correlation (MCC)",
    "youden": "Youden index",
    "f1": "F1 score",
    "brier": "Brier score (0 is ideal)",
    "calibration_slope": "Calibration slope (1 is ideal)",
    "calibration_intercept": "Calibration intercept (0 is ideal)",
}


def one_model(performance: pd.DataFrame) -> pd.DataFrame:
    """Every measure of one model: a column for each of its rows in the performance table."""
    columns = {
        f"{SPLIT_NAMES[row['split']]} (n = {row['n']})": [estimate(row, name) for name in _OWN_METRICS]
        for _, row in performance.iterrows()
    }
    return pd.DataFrame({"Measure": list(_OWN_METRICS.values()), **columns})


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
    shown = pd.DataFrame(table)
    if "note" in rows:
        shown["AUC"] = shown["AUC"].mask(rows["note"].fillna("") != "", "not run")
    return shown.reset_index(drop=True)


def table_3(importance: pd.DataFrame, most: int = 20) -> pd.DataFrame:
    """The most important features of the logistic model; without a vote, of the delivered one."""
    rows = importance.head(most)

    def shown(column: str, digits: int) -> list[str]:
        return [rounded(value, digits) for value in rows[column]]

    return pd.DataFrame(
        {
            "Feature": list(rows["feature"].map(readable_name)),
            "Column": list(rows["feature"]),
            **{heading: shown(name, 1) for name, heading in _VOTES.items() if name in rows},
            "Stability": shown("stability", 1),
            "Mean |SHAP|": shown("mean_abs_shap", 3),
            "Importance": shown("importance", 2),
            "AUC": shown("auc", 2),
            "Family": list(rows["family"]),
        }
    )
