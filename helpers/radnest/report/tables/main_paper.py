"""The main paper's Tables 2 and 3, and every measure of one model. The kind of outcome names the measures."""

import pandas as pd

from radnest.columns import BASELINE, FINAL_MODEL, readable_name
from radnest.outcomes.kind import OutcomeKind
from radnest.report.words import (
    SPLIT_NAMES,
    classifier_name,
    estimate,
    feature_set_name,
    rounded,
)


def measures_table(performance: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    """Give every measure of one model, with a column for each of its rows of performance.csv."""
    table = {"Measure": list(kind.measure_titles.values())}
    for _, row in performance.iterrows():
        heading = f"{SPLIT_NAMES[row['split']]} (n = {row['n']})"
        table[heading] = [estimate(row, measure) for measure in kind.measure_titles]
    return pd.DataFrame(table)


def table_2(performance: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    """Give every model's performance with 95% intervals, from performance.csv.

    Within each split the final model comes first, and the baselines last.
    """
    in_order = performance.assign(
        is_not_final=performance["classifier"] != FINAL_MODEL,
        is_baseline=performance["classifier"] == BASELINE,
    ).sort_values(["split", "is_not_final", "is_baseline", "classifier"], kind="stable")
    rows = in_order.reset_index(drop=True)

    table = pd.DataFrame(
        {
            "Validation": rows["split"].map(SPLIT_NAMES),
            "Model": rows["classifier"].map(classifier_name),
            "Features": rows["feature_set"].map(feature_set_name),
        }
    )
    for measure, heading in kind.table_2_headings.items():
        table[heading] = [estimate(row, measure) for _, row in rows.iterrows()]
    if "note" in rows:  # A note says why a model could not be run.
        has_note = rows["note"].fillna("") != ""
        table.loc[has_note, kind.table_2_headings[kind.measure]] = "not run"
    return table


def table_3(importance: pd.DataFrame, kind: OutcomeKind, most: int = 20) -> pd.DataFrame:
    """Give the `most` important features, from importance.csv.

    They are the logistic model's. Where no selectors vote they are the final model's, and have no votes.
    """
    rows = importance.head(most).reset_index(drop=True)
    table = pd.DataFrame({"Feature": rows["feature"].map(readable_name), "Column": rows["feature"]})
    if "mean_votes" in rows:
        table["Consensus folds"] = rows["consensus_folds"].apply(rounded, digits=1)
        table["Mean votes"] = rows["mean_votes"].apply(rounded, digits=1)
    table["Stability"] = rows["stability"].apply(rounded, digits=1)
    table["Mean |SHAP|"] = rows["mean_abs_shap"].apply(rounded, digits=3)
    table["Importance"] = rows["importance"].apply(rounded, digits=2)
    table[kind.measure_name] = rows[kind.measure].apply(rounded, digits=2)
    table["Family"] = rows["family"]
    return table
