"""Selection as a chain of steps, each of which sees what the step before it kept."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from radnest.learning.selection.filters import two_valued
from radnest.learning.selection.forward import select_forward
from radnest.learning.selection.ranking import keep_best
from radnest.learning.selection.screening import prune, screen
from radnest.learning.selection.stepwise import select_stepwise
from radnest.learning.selection.table import SelectionTable
from radnest.learning.transforms.smote import smote
from radnest.protocol.selection import (
    ForwardStep,
    PruningStep,
    RankingStep,
    ScreeningStep,
    SelectionStep,
    SmoteStep,
    StepwiseStep,
)

_LEAST_RANGE = 1e-9
"""A z-scored column with no larger range than this is constant but for rounding."""

_SELECTORS: dict[type, Callable[[SelectionTable, Any], np.ndarray]] = {
    ScreeningStep: screen,
    PruningStep: prune,
    RankingStep: keep_best,
    ForwardStep: select_forward,
    StepwiseStep: select_stepwise,
}
"""For each kind of step, the function that gives the indices of the columns that it keeps."""


def select(
    x: np.ndarray,
    y: np.ndarray,
    steps: Sequence[SelectionStep],
    seed: int,
    groups: np.ndarray | None = None,
    blocks: np.ndarray | None = None,
) -> np.ndarray:
    """Give the indices of the columns that pass all steps, best first by the last step that ranks them.

    The result is empty only if no column varies, or if a step with ``at_least: 0`` finds nothing.

    Args:
        x: Training rows, imputed and z-scored. Constant predictors are dropped before the first step.
        y: Their outcomes, 0 or 1.
        steps: What to do, in order.
        seed: Fixes folds and forests.
        groups: Each row's patient, whose rows stay in one fold.
        blocks: Each column's predictor. Columns with one label are kept or dropped together.
    """
    table = SelectionTable.checked(x, y, seed, groups, blocks)
    return Chains(table).kept(steps)


class _Remainder(NamedTuple):
    """What is left after some steps."""

    columns: np.ndarray
    """The columns' indices in the table with which the chain began."""
    table: SelectionTable
    """The table of just those columns, with any synthetic rows that a step has added."""


class Chains:
    """Runs chains of steps on one table. Chains that begin with the same steps share that work."""

    def __init__(self, table: SelectionTable) -> None:
        varies = np.ptp(table.x, axis=0) > _LEAST_RANGE
        columns = table.whole_predictors(np.flatnonzero(varies))
        self._start = _Remainder(columns, table.only(columns))
        self._after: dict[tuple[SelectionStep, ...], _Remainder] = {}

    def kept(self, steps: Sequence[SelectionStep]) -> np.ndarray:
        """Give the indices of the columns that pass all these steps."""
        remainder = self._start
        steps_so_far: tuple[SelectionStep, ...] = ()
        for step in steps:
            steps_so_far += (step,)
            if steps_so_far not in self._after:
                self._after[steps_so_far] = _run_step(step, remainder)
            remainder = self._after[steps_so_far]
        return remainder.columns


def _run_step(step: SelectionStep, before: _Remainder) -> _Remainder:
    if len(before.columns) == 0:
        return before
    table = before.table
    if isinstance(step, SmoteStep):
        filled = smote(table.x, table.y, table.seed, categorical=two_valued(table.x))
        larger_table = replace(table, x=filled.x, y=filled.y, patients=table.patients[filled.source])
        return _Remainder(before.columns, larger_table)
    chosen = _SELECTORS[type(step)](table, step)
    return _Remainder(before.columns[chosen], table.only(chosen))
