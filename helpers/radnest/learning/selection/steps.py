"""Selection as a chain of steps, each of which sees what the one before it kept."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from radnest.learning.selection.filters import two_valued
from radnest.learning.selection.forward import select_forward
from radnest.learning.selection.ranking import keep_best
from radnest.learning.selection.screening import prune, screen
from radnest.learning.selection.stepwise import select_stepwise
from radnest.learning.selection.table import SelectionTable
from radnest.learning.transforms.smote import smote
from radnest.protocol import selection as settings

_ROUNDING = 1e-9
_STEPS: dict[type, Callable[[SelectionTable, Any], np.ndarray]] = {
    settings.ScreeningStep: screen,
    settings.PruningStep: prune,
    settings.RankingStep: keep_best,
    settings.ForwardStep: select_forward,
    settings.StepwiseStep: select_stepwise,
}


class Chains:
    """Runs chains on one table. Chains that begin with the same steps share that work."""

    def __init__(self, table: SelectionTable) -> None:
        varying = table.whole(np.flatnonzero(np.ptp(table.x, axis=0) > _ROUNDING))
        self._after: dict[tuple, tuple[np.ndarray, SelectionTable]] = {(): (varying, table.only(varying))}

    def kept(self, steps: Sequence[settings.SelectionStep]) -> np.ndarray:
        return self._run(tuple(steps))[0]

    def _run(self, steps: tuple) -> tuple[np.ndarray, SelectionTable]:
        if steps not in self._after:
            (kept, table), step = self._run(steps[:-1]), steps[-1]
            if len(kept) and isinstance(step, settings.SmoteStep):
                x, y, source = smote(table.x, table.y, table.seed, categorical=two_valued(table.x))
                table = replace(table, x=x, y=y, patients=table.patients[source])
            elif len(kept):
                chosen = _STEPS[type(step)](table, step)
                kept, table = kept[chosen], table.only(chosen)
            self._after[steps] = kept, table
        return self._after[steps]


def select(
    x: np.ndarray,
    y: np.ndarray,
    steps: Sequence[settings.SelectionStep],
    seed: int,
    groups: np.ndarray | None = None,
    blocks: np.ndarray | None = None,
) -> np.ndarray:
    """The columns that pass all steps, best first by the last step that ranks.

    Args:
        x: Training rows, imputed and z-scored. Constant predictors are dropped before the first step.
        y: Their outcomes, 0 or 1.
        steps: What to do, in order.
        seed: Fixes folds and forests.
        groups: Each row's patient, whose rows stay in one fold.
        blocks: Each column's predictor. Columns with one label are kept or dropped together.

    The result is empty only if no column varies, or a step with ``at_least: 0`` finds nothing.
    """
    return Chains(SelectionTable.checked(x, y, seed, groups, blocks)).kept(steps)
