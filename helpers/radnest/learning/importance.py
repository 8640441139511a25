"""Which features matter: the main paper's Table 3, and the final model's SHAP values."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from radnest.learning.dataset import Dataset
from radnest.learning.validation.nested import OuterFold
from radnest.learning.validation.results import NestedResults
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.models import Learner

if TYPE_CHECKING:
    import shap

_MOST_ROWS = 500
"""Beyond this many rows, a seeded sample is explained."""


@dataclass(frozen=True, eq=False)
class Importance:
    """What the models rest on, worked out on rows that they never saw."""

    table_3: pd.DataFrame
    """Every feature that was ever selected, the most important first.

    Where no selectors vote, it has no `consensus_folds` or `mean_votes`, and describes the final model.
    """
    final_table: pd.DataFrame
    """The final model's features. `direction` is the rank correlation of a feature with its SHAP values."""
    logistic_shap: "shap.Explanation | None"
    """The SHAP values of Table 3's logistic model. It is None unless the selectors vote."""
    final_shap: "shap.Explanation"
    """Rows are named by `instance_names`. In `data`, a category is its place in alphabetical order."""
    split: str
    """Whose SHAP values these are: "test", or "nested" for the first repeat's held-out rows."""


def explain(
    results: Mapping[str, State], development: Dataset, test: Dataset | None, protocol: Protocol
) -> Importance:
    """Explain the test set by the final fit; without a test set, each row by the fold that held it out."""
    nested = NestedResults(results, development, protocol)
    if test is not None and len(test):
        split = "test"
        data = test.shuffled(protocol.seed)
        rows_of_fold = {nested.final_fit: np.ones(len(data), bool)}
    else:
        split = "nested"
        data = nested.data
        rows_of_fold = {fold: fold.held_out for fold in nested.first_repeat}
    values = _as_numbers(data.features)

    def final_shap_values(fold: OuterFold, frame: pd.DataFrame) -> pd.DataFrame:
        return nested.model(fold, nested.models.final_options).predictor().shap_values(frame)

    final = _gather(final_shap_values, data, rows_of_fold)
    final_table = pd.DataFrame({"mean_abs_shap": final.abs().mean(), "direction": _directions(final, values)})

    logistic_model = nested.models.table_3_model
    if logistic_model is None:
        logistic_shap = None
        table_3 = _with_importance(_selection_frequencies(nested, final.columns), final)
    else:

        def logistic_shap_values(fold: OuterFold, frame: pd.DataFrame) -> pd.DataFrame:
            (pipeline,) = nested.model(fold, [[logistic_model]]).pipelines()
            training_mean = np.zeros((1, len(pipeline.encoder.terms)))
            return pipeline.shap_values(frame, background=training_mean)

        logistic = _gather(logistic_shap_values, data, rows_of_fold)
        logistic_shap = _as_explanation(logistic, values)
        table_3 = _with_importance(_consensus_stability(nested, logistic_model, logistic.columns), logistic)

    return Importance(
        table_3=_finish(table_3, ["importance", "stability"], data, values),
        final_table=_finish(final_table, ["mean_abs_shap"], data, values),
        logistic_shap=logistic_shap,
        final_shap=_as_explanation(final, values),
        split=split,
    )


def shap_frame(explanation: "shap.Explanation") -> pd.DataFrame:
    """Give SHAP values as a table of row IDs by features."""
    return pd.DataFrame(explanation.values, list(explanation.instance_names), explanation.feature_names)


def _gather(
    shap_values: Callable[[OuterFold, pd.DataFrame], pd.DataFrame],
    data: Dataset,
    rows_of_fold: Mapping[OuterFold, np.ndarray],
) -> pd.DataFrame:
    """Join the folds' SHAP values. A feature that a fold's model does not use has a value of 0 there."""
    inputs = data.with_sites()
    is_sampled = np.arange(len(data)) < _MOST_ROWS  # The rows are already shuffled.
    by_fold = [shap_values(fold, inputs[rows & is_sampled]) for fold, rows in rows_of_fold.items()]
    joined = pd.concat(by_fold).loc[data.features.index[is_sampled]]
    return joined.fillna(0.0).sort_index(axis=1)


def _as_explanation(shap_values: pd.DataFrame, values: pd.DataFrame) -> "shap.Explanation":
    from shap import Explanation  # It is slow to import, and only this step needs it.

    return Explanation(
        values=shap_values.to_numpy(),
        data=values.loc[shap_values.index, shap_values.columns].to_numpy(),
        instance_names=list(shap_values.index),
        feature_names=list(shap_values.columns),
    )


def _selection_frequencies(nested: NestedResults, also: pd.Index) -> pd.DataFrame:
    """Give as `stability` the outer folds whose model selected the feature, as a mean over the repeats."""
    counts = Counter[str]()
    for fold in nested.outer_folds:
        selected = set()
        for part in nested.model(fold, nested.models.final_options).learned:
            selected.update(part["selected"])
        counts.update(selected)
    folds = pd.Series(counts, dtype=float).reindex(sorted({*counts, *also}), fill_value=0.0)
    return pd.DataFrame({"stability": folds / nested.protocol.validation.repeats})


def _consensus_stability(nested: NestedResults, model: Learner, also: pd.Index) -> pd.DataFrame:
    """Give the outer folds in consensus, the mean votes in those folds, and their product, the `stability`.

    Folds and stability are means over the repeats.
    """
    votes_by_fold = [nested.task(fold, model)["consensus"] for fold in nested.outer_folds]
    votes = pd.DataFrame(votes_by_fold, dtype=float)
    votes = votes.reindex(columns=sorted({*votes, *also}))
    repeats = nested.protocol.validation.repeats
    return pd.DataFrame(
        {
            "consensus_folds": votes.count() / repeats,
            "mean_votes": votes.mean().fillna(0.0),
            "stability": votes.sum() / repeats,
        }
    )


def _with_importance(stability: pd.DataFrame, shap_values: pd.DataFrame) -> pd.DataFrame:
    """Add the paper's importance, which is stability × mean |SHAP|."""
    mean_abs_shap = shap_values.abs().mean().reindex(stability.index, fill_value=0.0)
    return stability.assign(mean_abs_shap=mean_abs_shap, importance=stability["stability"] * mean_abs_shap)


def _as_numbers(features: pd.DataFrame) -> pd.DataFrame:
    """Give the features with each category as its place in alphabetical order, from 0."""
    categorical = features.select_dtypes(exclude=["number", "bool"])
    codes = {name: column.astype(object).rank(method="dense") - 1 for name, column in categorical.items()}
    return features.assign(**codes).astype(float).replace([np.inf, -np.inf], np.nan)


@np.errstate(invalid="ignore", divide="ignore")
def _directions(shap_values: pd.DataFrame, values: pd.DataFrame) -> pd.Series:
    """Give Spearman's correlation of each feature with its SHAP values, in the rows where it is known."""
    values = values.loc[shap_values.index, shap_values.columns]
    value_ranks = values.rank()
    shap_ranks = shap_values.where(values.notna()).rank()
    value_ranks -= value_ranks.mean()
    shap_ranks -= shap_ranks.mean()
    return (value_ranks * shap_ranks).sum() / np.sqrt((value_ranks**2).sum() * (shap_ranks**2).sum())


def _finish(table: pd.DataFrame, order: list[str], data: Dataset, values: pd.DataFrame) -> pd.DataFrame:
    """Add how well each feature discriminates on its own, and its family; then sort the table."""
    kind = data.outcome_kind
    y = data.y
    on_its_own = []
    for column in values[table.index].to_numpy().T:
        is_known = ~np.isnan(column)
        on_its_own.append(kind.discrimination(y[is_known], column[is_known]))
    table[kind.measure] = on_its_own
    table["family"] = [data.records[name].family for name in table.index]

    # Three or more categories have no order, so they have neither that measure nor a direction.
    category_counts = data.features.select_dtypes(exclude=["number", "bool"]).nunique()
    is_unordered = table.index.isin(category_counts.index[category_counts > 2])
    table.loc[is_unordered, table.columns.isin([kind.measure, "direction"])] = np.nan
    return table.sort_values(order, ascending=False, kind="stable").rename_axis("feature").reset_index()
