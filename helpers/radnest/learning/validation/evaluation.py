"""Table 2, the final model and its predictions, from the tasks' results. The test set is scored here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from radnest.columns import BASELINE, FINAL_MODEL, SMALL_MODEL
from radnest.errors import InputError
from radnest.fitted.predictor import Predictor
from radnest.learning.candidate_models import Options
from radnest.learning.dataset import Dataset
from radnest.learning.descriptions import (
    describe_final_model,
    describe_small_model,
    not_run,
    training_notes,
    why_no_predictor,
)
from radnest.learning.validation.further_tables import further_tables
from radnest.learning.validation.results import NestedResults
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.models import Learner


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All that training found."""

    performance: pd.DataFrame
    """A row for each model and split. The final model comes first."""
    predictions: pd.DataFrame
    """The final model's prediction for each ID. A nested prediction is the mean over the repeats."""
    fold_predictions: pd.DataFrame
    """The final, named and baseline models' predictions in every repeat, so that curves match the tables."""
    comparisons: pd.DataFrame
    """The final model against each baseline, paired."""
    final_model: Predictor
    description: str
    notes: list[str]
    further_tables: dict[str, pd.DataFrame]
    """By file name, the tables that only some protocols give."""
    nested: NestedResults
    """The folds that all this was worked out from."""
    small: "Evaluation | None" = None
    """The same of the small model, as if it were the final one. The others' `comparisons` leave it out."""


class _ScoredModel(NamedTuple):
    """A model with its predictions in nested validation and then, if there is one, in the test set."""

    feature_set: str
    classifier: str
    splits: list[HeldOutPredictions]


def evaluate(
    results: Mapping[str, State], development: Dataset, test: Dataset | None, protocol: Protocol
) -> Evaluation:
    """Score every model on the rows that it never saw, and gather the tables."""
    nested = NestedResults(results, development, protocol)
    models = nested.models
    kind = development.outcome_kind
    final = nested.model(nested.final_fit, models.final_options)
    predictor = final.predictor()
    if not predictor.columns:
        raise InputError(why_no_predictor(nested))

    ids = list(development.features.index)
    datasets = [nested.data]
    shuffled_test = None
    if test is not None and len(test):
        ids += list(test.features.index)
        shuffled_test = test.shuffled(protocol.seed)
        datasets.append(shuffled_test)

    def score(feature_set: str, classifier: str, options: Options) -> _ScoredModel:
        splits = [_score_outer_folds(nested, options)]
        if shuffled_test is not None:
            splits.append(_score_test_set(nested, options, shuffled_test))
        return _ScoredModel(feature_set, classifier, splits)

    widest_set = max((part.features for part in final.parts), key=len)
    scored_final = score(widest_set, FINAL_MODEL, models.final_options)
    named = {name: score(model.features, name, [[model]]) for name, model in models.other_named.items()}
    baselines = {name: score(name, BASELINE, options) for name, options in models.baselines.items()}
    table_2 = []
    unrun = []
    for learner in models.table_2:
        obstacle = nested.obstacle(learner)
        if obstacle:
            note = not_run(learner.classifier, obstacle)
            unrun.append({"feature_set": learner.features, "classifier": learner.classifier, "note": note})
        else:
            table_2.append(score(learner.features, learner.classifier, [[learner]]))
    scored = {}
    for model in [scored_final, *named.values(), *table_2, *baselines.values()]:
        scored[model.feature_set, model.classifier] = model.splits

    fold_predictions = _fold_predictions({FINAL_MODEL: scored_final} | named | baselines, datasets)
    tables = further_tables(nested, shuffled_test, {name: splits[0] for name, splits in scored.items()})
    if named:
        tables["model_comparisons"] = _comparisons(scored_final, named, kind)

    small = None
    if models.small and nested.learned(nested.final_fit, models.small)["columns"]:
        scored_small = score(models.small.features, FINAL_MODEL, [[models.small]])
        small = _evaluate_small_model(nested, models.small, scored_small, baselines, datasets, ids)
        tables["small_model"] = _small_model_table(
            small, _comparisons(scored_final, {SMALL_MODEL: scored_small}, kind)
        )
        of_small_model = small.fold_predictions.assign(model=SMALL_MODEL)
        fold_predictions = pd.concat([fold_predictions, of_small_model], ignore_index=True)
    return Evaluation(
        performance=_performance(scored, unrun),
        predictions=_one_prediction_a_row(fold_predictions, ids, kind),
        fold_predictions=fold_predictions,
        comparisons=_comparisons(scored_final, baselines, kind),
        final_model=predictor,
        description=describe_final_model(final, nested),
        notes=training_notes(nested) + list(dict.fromkeys(row["note"] for row in unrun)),
        further_tables=tables,
        nested=nested,
        small=small,
    )


def _evaluate_small_model(
    nested: NestedResults,
    learner: Learner,
    scored: _ScoredModel,
    baselines: Mapping[str, _ScoredModel],
    datasets: list[Dataset],
    ids: list[str],
) -> Evaluation:
    """Gather all that the small model needs to stand in a file of its own."""
    kind = nested.data.outcome_kind
    fitted = nested.model(nested.final_fit, [[learner]])
    fold_predictions = _fold_predictions({FINAL_MODEL: scored}, datasets)
    return Evaluation(
        performance=_performance({(scored.feature_set, FINAL_MODEL): scored.splits}, unrun=[]),
        predictions=_one_prediction_a_row(fold_predictions, ids, kind),
        fold_predictions=fold_predictions,
        comparisons=_comparisons(scored, baselines, kind),
        final_model=fitted.predictor(),
        description=describe_small_model(fitted),
        notes=[],
        further_tables={},
        nested=nested,
    )


def _small_model_table(small: Evaluation, comparisons: pd.DataFrame) -> pd.DataFrame:
    """Give small_model.csv: for each split, its measures and the final model's difference from it."""
    table = small.performance.merge(comparisons.drop(columns="against"), on="split")
    return table.assign(classifier=SMALL_MODEL, predictors=len(small.final_model.columns))


def _score_outer_folds(nested: NestedResults, options: Options) -> HeldOutPredictions:
    """Let each outer fold's own model, with its own link and threshold, predict the rows that it held out."""
    shape = (nested.protocol.validation.repeats, len(nested.y))
    prediction = np.empty(shape)
    threshold = np.empty(shape)
    fold_numbers = np.empty(shape, int)
    bounds: dict[str, np.ndarray] = {}
    for fold in nested.outer_folds:
        model = nested.model(fold, options)
        place = (fold.repeat - 1, fold.held_out)
        prediction[place] = model.held_out_predictions()
        threshold[place] = model.link.threshold
        fold_numbers[place] = fold.number
        for name, ends in model.link.bounds(prediction[place]).items():
            bounds.setdefault(name, np.empty(shape))[place] = ends
    kind = nested.data.outcome_kind
    return kind.held_out("nested", nested.y, nested.patients, prediction, threshold, fold_numbers, bounds)


def _score_test_set(nested: NestedResults, options: Options, test: Dataset) -> HeldOutPredictions:
    """Let the model that was fitted to the whole development set predict the test set."""
    model = nested.model(nested.final_fit, options)
    is_volume_alone = model.parts[0].features == "volume"
    frame = test.columns("volume") if is_volume_alone else test.with_sites()
    prediction = model.predictor().predict(frame)
    return test.outcome_kind.held_out_once("test", test.y, test.patients, prediction, model.link)


def _performance(
    scored: Mapping[tuple[str, str], list[HeldOutPredictions]], unrun: list[dict[str, str]]
) -> pd.DataFrame:
    """Give performance.csv. A model that could not be run has a row without figures, and a `note`."""
    rows: list[dict] = []
    for (feature_set, classifier), splits in scored.items():
        for held_out in splits:
            rows.append({"feature_set": feature_set, "classifier": classifier, **held_out.as_row()})
    nested = next(iter(scored.values()))[0]
    for row in unrun:
        rows.append({"split": nested.split, "n": len(nested.y), **nested.counts(), **row})
    return pd.DataFrame(rows)


def _fold_predictions(models: Mapping[str, _ScoredModel], datasets: list[Dataset]) -> pd.DataFrame:
    """Give fold_predictions.csv, with a row for each model, repeat and ID."""
    tables = []
    for name, model in models.items():
        for data, held_out in zip(datasets, model.splits, strict=True):
            for repeat, prediction in enumerate(held_out.prediction):
                columns = {
                    "model": name,
                    "id": data.features.index.to_numpy(),
                    "split": held_out.split,
                    "repeat": repeat + 1,
                    "fold": held_out.folds[repeat],
                    **data.outcome_kind.as_columns(held_out.y),
                    data.outcome_kind.prediction_name: prediction,
                    "threshold": held_out.threshold[repeat],
                }
                columns.update({name: ends[repeat] for name, ends in held_out.bounds.items()})
                tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _one_prediction_a_row(fold_predictions: pd.DataFrame, ids: list[str], kind: OutcomeKind) -> pd.DataFrame:
    """Give predictions.csv. Over the repeats, a row's mean prediction is set against its mean threshold.

    The thresholds themselves are in fold_predictions.csv.
    """
    final = fold_predictions[fold_predictions["model"] == FINAL_MODEL]
    by_id = final.groupby("id")
    facts = by_id[["split", *kind.columns]].first()
    means = by_id[list(final.loc[:, kind.prediction_name :])].mean()
    bounds = {
        name: means[name].to_numpy() for name in means.columns.drop([kind.prediction_name, "threshold"])
    }
    prediction = means[kind.prediction_name]
    beside = kind.beside_predictions(prediction.to_numpy(), means["threshold"].to_numpy(), bounds)
    return facts.join(prediction).assign(**beside).loc[ids].reset_index()


def _comparisons(final: _ScoredModel, others: Mapping[str, _ScoredModel], kind: OutcomeKind) -> pd.DataFrame:
    """Compare the final model with each of the others, on the same rows and folds."""
    rows = []
    for name, other in others.items():
        for ours, theirs in zip(final.splits, other.splits, strict=True):
            rows.append({"against": name, "split": ours.split, **ours.compare(theirs)})
    measures = [f"{kind.measure}_{FINAL_MODEL}", f"{kind.measure}_other"]
    columns = ["against", "split", *measures, "difference", "difference_low", "difference_high", "p"]
    return pd.DataFrame(rows, columns=columns)
