"""Stratified folds that keep a patient's rows together."""

import numpy as np


def draw_folds(y: np.ndarray, patients: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Each row's fold. Patients, those with most rows first, go to the fold that most lacks their class."""
    patients = np.unique(patients, return_inverse=True)[1]
    rows = np.column_stack([np.bincount(patients, y == label) for label in (0, 1)])
    order = random.permutation(len(rows))
    order = order[np.argsort(-rows[order].sum(axis=1), kind="stable")]
    need = rows / np.maximum(rows.sum(axis=0), 1) ** 2
    held, fold_of = np.zeros((count, 2)), np.empty(len(rows), int)
    for patient in order:
        fold_of[patient] = np.lexsort((held.sum(axis=1), (held * need[patient]).sum(axis=1)))[0]
        held[fold_of[patient]] += rows[patient]
    return fold_of[patients]


def class_counts(y: np.ndarray, patients: np.ndarray) -> tuple[int, int]:
    """How many patients have a row without the event, and how many one with it."""
    return len(np.unique(patients[y == 0])), len(np.unique(patients[y == 1]))
