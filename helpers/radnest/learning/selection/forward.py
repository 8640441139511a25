"""Sequential forward selection around a class-balanced ridge classifier."""

import numpy as np

from radnest.learning.selection.filters import DIGITS, balanced_weights, best_first
from radnest.learning.selection.table import SelectionTable, has_both_classes, join_columns
from radnest.protocol.selection import ForwardStep
from radnest.stats.auc import auc_by_column


def select_forward(table: SelectionTable, step: ForwardStep) -> np.ndarray:
    """Add predictors one by one, each time the one that gives the best mean AUC over the folds.

    Of all the sets on the way, give the columns of the shortest that scored best.
    """
    folds = []
    for is_held_out in table.held_out(step.folds):
        if has_both_classes(table.y[is_held_out]):  # Otherwise the fold has no AUC.
            folds.append(_RidgeFold(table, ~is_held_out, is_held_out))
    if folds:
        patients = len(set(table.patients))
        most_predictors = max(int(patients / step.patients_per_predictor), 1)
    else:
        # Too few patients for any fold: take the one predictor that fits all rows best.
        everyone = np.ones(len(table.y), dtype=bool)
        folds = [_RidgeFold(table, everyone, everyone)]
        most_predictors = 1

    candidates = table.predictors()
    chosen: list[np.ndarray] = []
    auc_after_each = []
    while candidates and len(chosen) < most_predictors:
        chosen_columns = join_columns(chosen)
        fold_aucs = [fold.auc_with_each(chosen_columns, candidates) for fold in folds]
        mean_auc = np.mean(fold_aucs, axis=0)
        best = best_first(mean_auc)[0]
        chosen.append(candidates.pop(best))
        auc_after_each.append(mean_auc[best])
    best_size = best_first(np.array(auc_after_each))[0] + 1
    return join_columns(chosen[:best_size])


class _RidgeFold:
    """One fold's weighted least squares on the outcome, with a ridge penalty of one."""

    def __init__(self, table: SelectionTable, is_training: np.ndarray, is_held_out: np.ndarray) -> None:
        # Centring stands in for the intercept. With balanced weights, the outcome's mean is ½.
        weights = balanced_weights(table.y[is_training])
        centred = table.x - weights @ table.x[is_training]
        # Rows times the roots of their weights turn weighted least squares into ordinary least squares.
        root_weights = np.sqrt(weights * is_training.sum())
        self._x = centred[is_training] * root_weights[:, None]
        self._y = (table.y[is_training] - 0.5) * root_weights
        self._held_out_x = centred[is_held_out]
        self._held_out_y = table.y[is_held_out]

    def auc_with_each(self, chosen: np.ndarray, candidates: list[np.ndarray]) -> np.ndarray:
        """Give, for each candidate, the held-out AUC of a model of the `chosen` columns and the candidate's.

        No model is refitted. The chosen columns are fitted once, and each candidate then adds a fit to the
        part of it that they leave unexplained. That gives the same scores (the Frisch-Waugh-Lovell theorem).
        """
        chosen_x = self._x[:, chosen]
        held_out_chosen_x = self._held_out_x[:, chosen]
        # This matrix turns any response into its ridge coefficients on the chosen columns.
        regress = np.linalg.solve(chosen_x.T @ chosen_x + np.eye(len(chosen)), chosen_x.T)
        scores_of_chosen = held_out_chosen_x @ (regress @ self._y)

        column_coefficients = regress @ self._x
        residuals = self._x - chosen_x @ column_coefficients
        held_out_residuals = self._held_out_x - held_out_chosen_x @ column_coefficients
        products_with_outcome = self._y @ residuals

        # What each column alone would add to the held-out scores, as rows by columns.
        penalised_squares = (self._x * residuals).sum(axis=0) + 1
        added_by_column = held_out_residuals * products_with_outcome / penalised_squares
        first_columns = [columns[0] for columns in candidates]
        added = added_by_column[:, first_columns]
        for position, columns in enumerate(candidates):
            if len(columns) > 1:  # A categorical predictor's columns are fitted together.
                penalised_products = self._x[:, columns].T @ residuals[:, columns] + np.eye(len(columns))
                coefficients = np.linalg.solve(penalised_products, products_with_outcome[columns])
                added[:, position] = held_out_residuals[:, columns] @ coefficients

        scores = scores_of_chosen[:, None] + added
        return auc_by_column(self._held_out_y, np.round(scores, DIGITS))
