"""Nested validation of one quick model, from radnest's own parts, with every fold kept open to view."""

from collections.abc import Iterator, Sequence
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


@dataclass(frozen=True)
class MiniaturePipeline:
    """SMOTE if asked for, then the best features, then logistic regression."""

    keep: int
    oversample: bool = False
    c: float = 1


@dataclass(frozen=True, eq=False)
class Round:
    """One outer fold."""

    inner: np.ndarray
    """Each row's inner fold; −1 for those held out."""
    inner_aucs: dict[MiniaturePipeline, float]
    chosen: MiniaturePipeline
    score: np.ndarray
    """Of the chosen recipe's model, for every row."""
    training_auc: float
    held_out_auc: float


def best_features(x: np.ndarray, y: np.ndarray, keep: int) -> np.ndarray:
    return best_first(f_statistic(x, y))[:keep]


def nested(
    data: Dataset, recipes: Sequence[MiniaturePipeline], seed: int, inner_folds: int = FOLDS
) -> list[Round]:
    frame, y, patients, random = data.features, data.y, data.patients, np.random.default_rng(seed)
    outer, rounds = draw_folds(y, patients, FOLDS, random), []

    def scores(rows: np.ndarray, tried: Sequence[MiniaturePipeline]) -> list[np.ndarray]:
        return [model.score(frame) for model in _models(frame[rows], y[rows], patients[rows], tried, seed)]

    for held in (outer == number for number in range(FOLDS)):
        inner = np.full(len(y), -1)
        inner[~held] = draw_folds(y[~held], patients[~held], inner_folds, random)
        aucs = [
            [auc(y[judge], score[judge]) for score in scores(~held & ~judge, recipes)]
            for judge in (inner == number for number in range(inner_folds))
        ]
        means = dict(zip(recipes, np.nanmean(aucs, axis=0).tolist(), strict=True))
        chosen = max(means, key=means.__getitem__)
        (score,) = scores(~held, [chosen])
        rounds.append(
            Round(inner, means, chosen, score, auc(y[~held], score[~held]), auc(y[held], score[held]))
        )
    return rounds


def nested_auc(rounds: Sequence[Round]) -> float:
    return float(np.nanmean([one.held_out_auc for one in rounds]))


def _models(
    frame: pd.DataFrame, y: np.ndarray, patients: np.ndarray, recipes: Sequence[MiniaturePipeline], seed: int
) -> Iterator[Pipeline]:
    encoder, expanded = fit_encoder(frame, patients)
    given = encoder.scaled(expanded), y, np.arange(len(y))
    filled = smote(given[0], y, seed) if any(recipe.oversample for recipe in recipes) else given
    for recipe in recipes:
        x, outcome, source = filled if recipe.oversample else given
        kept = best_features(x, outcome, recipe.keep)
        sample = Sample(x[:, kept], outcome, patients[source], seed)
        yield Pipeline(encoder.take(kept), fit("logistic", {"c": recipe.c}, sample))
