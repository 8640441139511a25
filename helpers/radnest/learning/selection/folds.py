"""The folds in which a selector tunes itself."""

import numpy as np


def held_out_masks(
    y: np.ndarray, folds: int, seed: int, groups: np.ndarray | None = None
) -> list[np.ndarray]:
    """Each fold's held-out rows: stratified, with a patient's rows together.

    A fold that would leave one class to train on is left out, so tiny samples get fewer folds or none.
    """
    patient = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    rows = np.bincount(patient)
    luck = np.random.default_rng(seed).random(len(rows))
    dealt = np.lexsort((luck, rows, np.bincount(patient, y) / rows))
    fold = (np.argsort(dealt) % folds)[patient]
    masks = [fold == number for number in range(min(folds, len(rows)))]
    return [mask for mask in masks if 0 < y[~mask].sum() < (~mask).sum()]
