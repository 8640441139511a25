"""Table 2, the delivered model and its predictions, from the tasks' results."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.errors import InputError
from radnest.fitted.predictor import Predictor
from radnest.learning.candidate_models import Options
from radnest.learning.dataset import Dataset
from radnest.learning.descriptions import describe, not_run, training_notes, why_no_predictor
from radnest.learning.validation.further_tables import records
from radnest.learning.validation.results import FoldModel, NestedResults
from radnest.learning.validation.scores import HeldOutPredictions
from radnest.packing import State
from radnest.protocol import Protocol

Model = tuple[str, str]
"""A row's feature set and classifier."""

_COMPARISON = [
    "against",
    "split",
    "auc_delivered",
    "auc_other",
    "difference",
    "difference_low",
    "difference_high",
    "p",
]


@dataclass(frozen=True, eq=False)
class Evaluation:
    performance: pd.DataFrame
    """A row for each model and split. The delivered model comes first."""
    predictions: pd.DataFrame
    """The delivered model's, a row for each ID. A nested probability is the mean over repeats."""
    fold_predictions: pd.DataFrame
    """Of the delivered, named and baseline models in every repeat and fold, for curves that match tables."""
    comparisons: pd.DataFrame
    """The delivered model's AUC against each baseline's, paired. `p` is two-sided."""
    delivered: Predictor
    description: str
    notes: list[str]
    records: dict[str, pd.DataFrame]
    """Further tables by file name, such as `model_comparisons`: `comparisons` for the named models."""


def evaluate(
    results: Mapping[str, State], development: Dataset, test: Dataset | None, protocol: Protocol
) -> Evaluation:
    done = NestedResults(results, development, protocol)
    lineup, final = done.lineup, done.model(done.final, done.lineup.options)
    delivered = final.predictor()
    if not delivered.columns:
        raise InputError(why_no_predictor(done))
    tested = None if test is None or not len(test) else test.shuffled(protocol.seed)
    sets = [done.data] if tested is None else [done.data, tested]

    def scored(options: Options) -> list[HeldOutPredictions]:
        return [
            _nested(done, options),
            *(_tested(done.model(done.final, options), rows) for rows in sets[1:]),
        ]

    own = scored(lineup.options)
    others = {name: scored([[model]]) for name, model in lineup.others.items()}
    baselines = {name: scored(options) for name, options in lineup.baselines.items()}
    obstacles: dict[Model, str] = {(one.features, one.classifier): done.obstacle(one) for one in lineup.table}
    models: dict[Model, list[HeldOutPredictions]] = {
        (max((part.features for part in final.parts), key=len), "delivered"): own
    }
    models.update(((lineup.named[name].features, name), splits) for name, splits in others.items())
    models.update(
        ((one.features, one.classifier), scored([[one]])) for one in lineup.table if not done.obstacle(one)
    )
    models.update(((name, "baseline"), splits) for name, splits in baselines.items())
    folds = pd.concat(
        [
            _by_fold(name, data, split)
            for name, splits in {"delivered": own, **others, **baselines}.items()
            for data, split in zip(sets, splits, strict=True)
        ],
        ignore_index=True,
    )
    further = records(done, tested, {model: splits[0] for model, splits in models.items()})
    ids = [*development.features.index, *([] if test is None else test.features.index)]
    return Evaluation(
        _performance(models, obstacles),
        _by_row(folds[folds.model == "delivered"], ids),
        folds,
        _comparisons(own, baselines),
        delivered,
        describe(final, done),
        [
            *training_notes(done),
            *dict.fromkeys(not_run(name, why) for (_, name), why in obstacles.items() if why),
        ],
        further | ({"model_comparisons": _comparisons(own, others)} if others else {}),
    )


def _nested(done: NestedResults, options: Options) -> HeldOutPredictions:
    probability, threshold, numbers = np.empty((3, done.outer[-1].repeat, len(done.y)))
    for fold in done.outer:
        model, place = done.model(fold, options), (fold.repeat - 1, fold.held_out)
        probability[place], threshold[place] = model.held_out_probability(), model.threshold
        numbers[place] = fold.number
    return HeldOutPredictions("nested", done.y, done.patients, probability, threshold, numbers.astype(int))


def _tested(model: FoldModel, test: Dataset) -> HeldOutPredictions:
    frame = test.columns("volume") if model.parts[0].features == "volume" else test.with_sites()
    probability = model.predictor().probability(frame)[None]
    threshold, fold = np.full(probability.shape, model.threshold), np.ones(probability.shape, int)
    return HeldOutPredictions("test", test.y, test.patients, probability, threshold, fold)


def _performance(
    models: Mapping[Model, list[HeldOutPredictions]], obstacles: Mapping[Model, str]
) -> pd.DataFrame:
    """A model that could not be run has a row without figures, and a `note`."""
    rows = [
        {"feature_set": feature_set, "classifier": classifier, **scored.as_row()}
        for (feature_set, classifier), splits in models.items()
        for scored in splits
    ]
    counts = {name: rows[0][name] for name in ("split", "n", "events", "patients")}
    absent = [
        {"feature_set": feature_set, "classifier": classifier, **counts, "note": not_run(classifier, why)}
        for (feature_set, classifier), why in obstacles.items()
        if why
    ]
    return pd.DataFrame(rows + absent)


def _by_fold(model: str, data: Dataset, scored: HeldOutPredictions) -> pd.DataFrame:
    repeats = len(scored.probability)
    return pd.DataFrame(
        {
            "model": model,
            "id": np.tile(data.features.index, repeats),
            "split": scored.split,
            "repeat": np.repeat(np.arange(1, repeats + 1), len(data)),
            "fold": scored.folds.ravel(),
            "outcome": np.tile(scored.y, repeats),
            "probability": scored.probability.ravel(),
            "threshold": scored.threshold.ravel(),
        }
    )


def _by_row(folds: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    how = {"split": "first", "outcome": "first", "probability": "mean", "threshold": "mean"}
    rows = folds.groupby("id").agg(how).loc[ids].reset_index()
    return rows.assign(predicted=(rows.probability >= rows.threshold).astype(int)).drop(columns="threshold")


def _comparisons(
    own: list[HeldOutPredictions], baselines: Mapping[str, list[HeldOutPredictions]]
) -> pd.DataFrame:
    rows = []
    for name, splits in baselines.items():
        for ours, theirs in zip(own, splits, strict=True):
            difference, p = ours.auc.minus(theirs.auc, ours.inflation)
            rows.append([name, ours.split, ours.auc.value, theirs.auc.value, *difference, p])
    return pd.DataFrame(rows, columns=_COMPARISON)
