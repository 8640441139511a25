"""The further tables that some protocols give: a grid, a stack's scores, fold by fold figures, reruns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from radnest.learning.dataset import Dataset
from radnest.learning.named_models import NamedModel
from radnest.learning.validation.reruns import permutation_table, split_table
from radnest.learning.validation.results import NestedResults
from radnest.learning.validation.scores import HeldOutPredictions
from radnest.protocol.models import Grid, Stack
from radnest.stats.auc import auc
from radnest.stats.classification import from_cells

_BY_FOLD = ("accuracy", "sensitivity", "ppv", "f1")


def records(
    done: NestedResults, test: Dataset | None, nested: Mapping[tuple[str, str], HeldOutPredictions]
) -> dict[str, pd.DataFrame]:
    """By file name. `nested` holds each model's nested predictions, by feature set and classifier."""
    protocol, (first, *_) = done.protocol, done.lineup.deliverable
    tables = {}
    if grids := [model for model in done.lineup.named.values() if isinstance(model.design, Grid)]:
        rows = [
            {"model": grid.name} | row for grid in grids for row in done.learned(done.final, grid)["grid"]
        ]
        tables["grid"] = pd.DataFrame(rows)
    if isinstance(first, NamedModel) and isinstance(first.design, Stack):
        tables["scores"] = _scores(done, first, test)
    if "fold_means" in protocol.report.analyses:
        tables["fold_metrics"] = pd.DataFrame(
            {"feature_set": features, "classifier": classifier} | row
            for (features, classifier), scored in nested.items()
            for row in _by_fold(scored)
        )
    if protocol.validation.random_splits:
        tables["splits"] = split_table(done)
    if protocol.validation.permutations:
        tables["permutations"] = permutation_table(done)
    return tables


def _scores(done: NestedResults, stack: NamedModel, test: Dataset | None) -> pd.DataFrame:
    """What the delivered regression was fitted on, and what it was given for the test set."""
    pipelines = done.model(done.final, [[stack]]).pipelines()
    out_of_fold = {
        source.name: done.learned(done.final, source)["inner"].reshape(-1, len(done.y)).mean(axis=0)
        for source in stack.sources
    }
    sides = [pd.DataFrame({"id": done.data.features.index, "split": "nested", **out_of_fold})]
    if test is not None:
        scores = {
            name: one.score(test.with_sites()) for name, one in zip(out_of_fold, pipelines, strict=False)
        }
        sides.append(pd.DataFrame({"id": test.features.index, "split": "test", **scores}))
    return pd.concat([side.sort_values("id") for side in sides], ignore_index=True)


def _by_fold(scored: HeldOutPredictions) -> list[dict[str, float]]:
    rows = []
    for repeat, folds in enumerate(scored.folds):
        probability, called = (
            scored.probability[repeat],
            scored.probability[repeat] >= scored.threshold[repeat],
        )
        for number in np.unique(folds).tolist():
            own = folds == number
            metrics = from_cells(np.bincount(2 * scored.y[own] + called[own], minlength=4) * 1.0)
            place = {"repeat": repeat + 1, "fold": number, "auc": auc(scored.y[own], probability[own])}
            rows.append(place | {name: float(metrics[name]) for name in _BY_FOLD})
    return rows
