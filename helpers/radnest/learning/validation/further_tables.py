"""The tables that only some protocols give: a grid, a stack's scores, each fold's figures, and reruns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from radnest.learning.candidate_models import NamedModel
from radnest.learning.dataset import Dataset
from radnest.learning.validation.reruns import permutation_table, split_table
from radnest.learning.validation.results import NestedResults
from radnest.outcomes.kind import HeldOutPredictions
from radnest.protocol.models import Grid, Stack


def further_tables(
    nested: NestedResults, test: Dataset | None, held_out: Mapping[tuple[str, str], HeldOutPredictions]
) -> dict[str, pd.DataFrame]:
    """Give the tables by file name. `held_out` has the nested predictions, by feature set and classifier."""
    protocol = nested.protocol
    tables = {}
    grids = [model for model in nested.models.named.values() if isinstance(model.design, Grid)]
    if grids:
        tables["grid"] = _grid_table(nested, grids)
    final = nested.models.final_parts[0]
    if isinstance(final, NamedModel) and isinstance(final.design, Stack):
        tables["scores"] = _stack_scores(nested, final, test)
    if "fold_means" in protocol.report.analyses:
        tables["fold_metrics"] = _fold_metrics(held_out)
    if protocol.validation.random_splits:
        tables["splits"] = split_table(nested)
    if protocol.validation.permutations:
        tables["permutations"] = permutation_table(nested)
    return tables


def _grid_table(nested: NestedResults, grids: list[NamedModel]) -> pd.DataFrame:
    """Give each cell's figures in the inner folds of the final fit."""
    rows = []
    for grid in grids:
        for cell in nested.learned(nested.final_fit, grid)["grid"]:
            rows.append({"model": grid.name, **cell})
    return pd.DataFrame(rows)


def _stack_scores(nested: NestedResults, stack: NamedModel, test: Dataset | None) -> pd.DataFrame:
    """Give the scores that the final regression was fitted to, and those that it got for the test set."""
    development = pd.DataFrame({"id": nested.data.features.index, "split": "nested"})
    for source in stack.sources:
        out_of_fold = nested.learned(nested.final_fit, source)["inner"].reshape(-1, len(nested.y))
        development[source.name] = out_of_fold.mean(axis=0)
    sides = [development]
    if test is not None:
        tested = pd.DataFrame({"id": test.features.index, "split": "test"})
        *source_pipelines, _ = nested.model(nested.final_fit, [[stack]]).pipelines()
        for source, pipeline in zip(stack.sources, source_pipelines, strict=True):
            tested[source.name] = pipeline.score(test.with_sites())
        sides.append(tested)
    return pd.concat([side.sort_values("id") for side in sides], ignore_index=True)


def _fold_metrics(held_out: Mapping[tuple[str, str], HeldOutPredictions]) -> pd.DataFrame:
    """Give each model's measures in each outer fold."""
    rows = []
    for (feature_set, classifier), predictions in held_out.items():
        model = {"feature_set": feature_set, "classifier": classifier}
        for repeat, fold_numbers in enumerate(predictions.folds):
            for number in np.unique(fold_numbers).tolist():
                metrics = predictions.fold_metrics(repeat, fold_numbers == number)
                rows.append({**model, "repeat": repeat + 1, "fold": number, **metrics})
    return pd.DataFrame(rows)
