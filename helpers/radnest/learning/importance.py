"""Table 3, and what drives the delivered model."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from radnest.columns import family
from radnest.learning.dataset import Dataset
from radnest.learning.validation.nested import Fold
from radnest.learning.validation.results import NestedResults
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.models import Learner
from radnest.stats.auc import auc

_MOST_ROWS = 500
"""Beyond this, a seeded sample is explained."""


@dataclass(frozen=True, eq=False)
class Shap:
    shap: pd.DataFrame
    """Rows by features."""
    values: pd.DataFrame
    """The features themselves. A category is its place in alphabetical order, from 0."""
    unit: str = "log-odds"


@dataclass(frozen=True, eq=False)
class Importance:
    importance: pd.DataFrame
    """Table 3: every feature that was ever selected, the most important first.

    Without a vote it has no `consensus_folds` or `mean_votes`, and describes the delivered model.
    """
    delivered_importance: pd.DataFrame
    """feature, mean_abs_shap, direction (the rank correlation of value and SHAP value), auc, family."""
    logistic: Shap | None
    """None unless the selectors vote."""
    delivered: Shap
    split: str
    """Whose SHAP values these are: "test", or "nested" for the first repeat's out-of-fold ones."""


def explain(
    results: Mapping[str, State], development: Dataset, test: Dataset | None, protocol: Protocol
) -> Importance:
    done = NestedResults(results, development, protocol)
    if test is not None and len(test):
        split, data = "test", test.shuffled(protocol.seed)
        parts = [(done.final, np.ones(len(data), bool))]
    else:
        split, data = "nested", done.data
        parts = [(fold, fold.held_out) for fold in done.outer if fold.repeat == 1]
    values, inputs = _as_numbers(data.features), data.with_sites()

    def gathered(shares: Callable[[Fold, pd.DataFrame], pd.DataFrame]) -> Shap:
        sampled = np.arange(len(data)) < _MOST_ROWS
        shap = pd.concat([shares(fold, inputs[rows & sampled]) for fold, rows in parts])
        shap = shap.loc[data.features.index[sampled]].fillna(0.0).sort_index(axis=1)
        return Shap(shap, values.loc[shap.index, shap.columns])

    explained = done.lineup.explained
    logistic = gathered(partial(_logistic_shares, done, explained)) if explained else None
    delivered = gathered(
        lambda fold, frame: done.model(fold, done.lineup.options).predictor().contributions(frame)
    )
    shap = (logistic or delivered).shap
    table = _stability(done, explained, shap.columns) if explained else _frequencies(done, shap.columns)
    table["mean_abs_shap"] = shap.abs().mean().reindex(table.index, fill_value=0.0)
    table["importance"] = table.stability * table.mean_abs_shap
    own = pd.DataFrame({"mean_abs_shap": delivered.shap.abs().mean(), "direction": _directions(delivered)})
    return Importance(
        _finished(table, ["importance", "stability"], data, values),
        _finished(own, ["mean_abs_shap"], data, values),
        logistic,
        delivered,
        split,
    )


def _logistic_shares(
    done: NestedResults, explained: Learner, fold: Fold, frame: pd.DataFrame
) -> pd.DataFrame:
    """Against the training mean."""
    (pipeline,) = done.model(fold, [[explained]]).pipelines()
    return pipeline.shares(frame, background=np.zeros((1, len(pipeline.encoder.terms))))


def _frequencies(done: NestedResults, also: pd.Index) -> pd.DataFrame:
    """The outer folds whose delivered model selected the feature, as a mean over repeats."""
    models = [done.model(fold, done.lineup.options) for fold in done.outer]
    counts = Counter(name for one in models for name in {*chain(*(part["selected"] for part in one.learned))})
    folds = pd.Series(counts, dtype=float).reindex(sorted({*counts, *also}), fill_value=0.0)
    return pd.DataFrame({"stability": folds / done.outer[-1].repeat})


def _stability(done: NestedResults, explained: Learner, also: pd.Index) -> pd.DataFrame:
    """Outer folds in consensus, and that times the mean votes in those folds; both are means over repeats."""
    votes = pd.DataFrame([done.task(fold, explained)["consensus"] for fold in done.outer], dtype=float)
    votes, repeats = votes.reindex(columns=sorted({*votes, *also})), done.outer[-1].repeat
    return pd.DataFrame(
        {
            "consensus_folds": votes.count() / repeats,
            "mean_votes": votes.mean().fillna(0.0),
            "stability": votes.sum() / repeats,
        }
    )


def _as_numbers(features: pd.DataFrame) -> pd.DataFrame:
    text = features.select_dtypes(exclude=["number", "bool"])
    codes = {column: text[column].astype(object).rank(method="dense") - 1 for column in text}
    return features.assign(**codes).astype(float).replace([np.inf, -np.inf], np.nan)


@np.errstate(invalid="ignore", divide="ignore")
def _directions(explained: Shap) -> pd.Series:
    values, shap = explained.values.rank(), explained.shap.where(explained.values.notna()).rank()
    values, shap = values - values.mean(), shap - shap.mean()
    return (values * shap).sum() / np.sqrt((values**2).sum() * (shap**2).sum())


def _finished(table: pd.DataFrame, order: list[str], data: Dataset, values: pd.DataFrame) -> pd.DataFrame:
    """Add each feature's own AUC (none for three or more categories, which have no order) and its family."""
    y, text = data.y, data.features.select_dtypes(exclude=["number", "bool"])
    unordered = [column for column in text if text[column].nunique() > 2]
    columns = values[table.index].to_numpy().T
    table = table.assign(
        auc=[auc(y[~np.isnan(column)], column[~np.isnan(column)]) for column in columns],
        family=[family(column, data.kinds[column]) for column in table.index],
    )
    table.loc[table.index.isin(unordered), table.columns.isin(["auc", "direction"])] = np.nan
    return table.sort_values(order, ascending=False, kind="stable").rename_axis("feature").reset_index()
