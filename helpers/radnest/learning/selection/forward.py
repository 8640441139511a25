"""Sequential forward selection around a class-balanced ridge classifier."""

import numpy as np

from radnest.learning.selection.filters import DIGITS, balanced_weights, best_first, column_auc
from radnest.learning.selection.table import SelectionTable, has_both_classes, joined
from radnest.protocol.selection import ForwardStep


def select_forward(table: SelectionTable, step: ForwardStep) -> np.ndarray:
    """Grow a set by the best mean AUC over folds, and keep the shortest set that scored best on the way."""
    everyone = np.ones(len(table.y), dtype=bool)
    masks = [mask for mask in table.held_out(step.folds) if has_both_classes(table.y[mask])]
    folds = [_Ridge(table, ~mask, mask) for mask in masks] or [_Ridge(table, everyone, everyone)]
    most = max(int(len(set(table.patients)) / step.patients_per_predictor), 1) if masks else 1
    waiting = table.predictors()
    chosen: list[np.ndarray] = []
    scores = []
    while waiting and len(chosen) < most:
        auc = np.mean([fold.auc_with_each(joined(chosen), waiting) for fold in folds], axis=0)
        best = best_first(auc)[0]
        chosen.append(waiting.pop(best))
        scores.append(auc[best])
    return joined(chosen[: best_first(np.array(scores))[0] + 1])


class _Ridge:
    """One fold's least squares with a penalty of one. All candidates share the fit of the chosen columns."""

    def __init__(self, table: SelectionTable, training: np.ndarray, held_out: np.ndarray) -> None:
        weights = balanced_weights(table.y[training])
        centred = table.x - weights @ table.x[training]
        root = np.sqrt(weights * training.sum())
        self._x, self._y = centred[training] * root[:, None], (table.y[training] - 0.5) * root
        self._new_x, self._new_y = centred[held_out], table.y[held_out]

    def auc_with_each(self, chosen: np.ndarray, candidates: list[np.ndarray]) -> np.ndarray:
        """The held-out AUC of the `chosen` columns together with each candidate's."""
        inside = self._x[:, chosen]
        fit = np.linalg.solve(inside.T @ inside + np.eye(len(chosen)), inside.T)
        explained = fit @ self._x
        rest, new_rest = self._x - inside @ explained, self._new_x - self._new_x[:, chosen] @ explained
        pull = self._y @ rest
        added = (new_rest * pull / ((self._x * rest).sum(axis=0) + 1))[
            :, [columns[0] for columns in candidates]
        ]
        for position, columns in enumerate(candidates):
            if len(columns) > 1:
                curvature = self._x[:, columns].T @ rest[:, columns] + np.eye(len(columns))
                added[:, position] = new_rest[:, columns] @ np.linalg.solve(curvature, pull[columns])
        scores = (self._new_x[:, chosen] @ (fit @ self._y))[:, None] + added
        return column_auc(np.round(scores, DIGITS), self._new_y)
