"""Nested validation of one quick model, made from radnest's own parts, with every fold kept open to view."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.fitted.pipeline import Pipeline
from radnest.learning.dataset import Dataset
from radnest.learning.selection.filters import best_first, f_statistic
from radnest.learning.transforms.encoding import fit_encoder
from radnest.learning.transforms.smote import smote
from radnest.learning.validation.folds import draw_folds
from radnest.stats.auc import auc

FOLDS = 5
HELD_OUT = -1
"""In place of an inner fold, this marks a row that the outer fold holds out."""


@dataclass(frozen=True)
class QuickModel:
    """The settings of a quick model: SMOTE if asked for, then the best features, then logistic regression."""

    keep: int
    """The number of features to keep."""
    oversample: bool = False
    c: float = 1
    """The inverse of the strength of the regression's penalty."""


@dataclass(frozen=True, eq=False)
class QuickFold:
    """What happened in one outer fold."""

    inner_fold: np.ndarray
    """Each row's inner fold from 0, or `HELD_OUT`."""
    inner_aucs: dict[QuickModel, float]
    """Each candidate's mean AUC over the inner folds."""
    chosen: QuickModel
    score: np.ndarray
    """The chosen model's score for every row, whether held out or not."""
    training_auc: float
    held_out_auc: float


def best_features(x: np.ndarray, y: np.ndarray, keep: int) -> np.ndarray:
    """Give the indices of the `keep` columns with the highest F statistic."""
    return best_first(f_statistic(x, y))[:keep]


def validate_nested(
    data: Dataset, candidates: Sequence[QuickModel], seed: int, inner_folds: int = FOLDS
) -> list[QuickFold]:
    """Run nested cross-validation, and give the result of each outer fold.

    The inner folds choose the candidate with the best mean AUC, or of equals the first. It is then fitted to
    all training rows of the outer fold, and scores the rows that were held out.
    """
    y = data.y
    patients = data.patients
    random = np.random.default_rng(seed)
    outer_fold = draw_folds(data.strata, patients, FOLDS, random)

    def scores_after_training_on(rows: np.ndarray, models: Sequence[QuickModel]) -> list[np.ndarray]:
        pipelines = _fit_models(data.features[rows], y[rows], patients[rows], models, seed)
        return [pipeline.score(data.features) for pipeline in pipelines]

    results = []
    for outer_number in range(FOLDS):
        held_out = outer_fold == outer_number
        training = ~held_out
        inner_fold = np.full(len(y), HELD_OUT)
        inner_fold[training] = draw_folds(data.strata[training], patients[training], inner_folds, random)

        aucs_by_inner_fold = []
        for inner_number in range(inner_folds):
            validation = inner_fold == inner_number
            scores = scores_after_training_on(training & ~validation, candidates)
            aucs_by_inner_fold.append([auc(y[validation], score[validation]) for score in scores])
        mean_aucs = np.nanmean(aucs_by_inner_fold, axis=0).tolist()
        inner_aucs = dict(zip(candidates, mean_aucs, strict=True))
        chosen = candidates[mean_aucs.index(max(mean_aucs))]

        score = scores_after_training_on(training, [chosen])[0]
        training_auc = auc(y[training], score[training])
        held_out_auc = auc(y[held_out], score[held_out])
        results.append(QuickFold(inner_fold, inner_aucs, chosen, score, training_auc, held_out_auc))
    return results


def nested_auc(folds: Sequence[QuickFold]) -> float:
    """Give the mean AUC on the held-out rows. A fold that held out only one class is left out."""
    return float(np.nanmean([fold.held_out_auc for fold in folds]))


def _fit_models(
    features: pd.DataFrame, y: np.ndarray, patients: np.ndarray, models: Sequence[QuickModel], seed: int
) -> list[Pipeline]:
    """Fit each model to these rows. The scaling and SMOTE are the same for all, and so are done once."""
    encoder, expanded = fit_encoder(features, patients)
    as_given = Sample(encoder.scaled(expanded), y, patients, seed)
    oversampled = as_given
    if any(model.oversample for model in models):
        filled = smote(as_given.x, y, seed)
        oversampled = Sample(filled.x, filled.y, patients[filled.source], seed)

    pipelines = []
    for model in models:
        sample = as_given
        if model.oversample:
            sample = oversampled
        kept = best_features(sample.x, sample.y, model.keep)
        scorer = fit("logistic", {"c": model.c}, Sample(sample.x[:, kept], sample.y, sample.patients, seed))
        pipelines.append(Pipeline(encoder.take(kept), scorer))
    return pipelines
