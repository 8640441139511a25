"""Stratified folds that keep a patient's rows together."""

import numpy as np


def draw_folds(
    strata: np.ndarray, patients: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Give each row's fold, from 0. For a yes/no outcome, `strata` is the outcome itself.

    Patients are dealt out one by one, in random order but those with most rows first. The aim is that
    each fold gets the same fraction of each stratum, so the sum over folds and strata of (rows in the fold /
    rows in the stratum)² is kept small. A patient goes to the fold where they add least to that sum, which is
    the fold with the lowest `crowding`; of equal folds, to the smallest.
    """
    _, patients = np.unique(patients, return_inverse=True)
    rows_in_stratum = [np.bincount(patients, strata == stratum) for stratum in np.unique(strata)]
    rows_of_patient = np.column_stack(rows_in_stratum)  # Patients by strata.
    weights_of_patient = rows_of_patient / rows_of_patient.sum(axis=0) ** 2

    order = random.permutation(len(rows_of_patient))
    order = order[np.argsort(-rows_of_patient[order].sum(axis=1), kind="stable")]

    rows_of_fold = np.zeros((count, len(rows_in_stratum)))
    fold_of_patient = np.empty(len(rows_of_patient), int)
    for patient in order:
        crowding = (rows_of_fold * weights_of_patient[patient]).sum(axis=1)
        sizes = rows_of_fold.sum(axis=1)
        fold = np.lexsort((sizes, crowding))[0]  # The last key comes first.
        fold_of_patient[patient] = fold
        rows_of_fold[fold] += rows_of_patient[patient]
    return fold_of_patient[patients]
