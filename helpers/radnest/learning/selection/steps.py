"""Selection as a chain of steps, each of which sees what the one before it kept."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from radnest.learning.selection.forward import select_forward
from radnest.learning.selection.ranking import keep_best
from radnest.learning.selection.screening import keep_reproducible, prune, screen
from radnest.learning.selection.stepwise import select_stepwise
from radnest.learning.selection.table import Table
from radnest.protocol import selection as settings

_ROUNDING = 1e-9
_STEPS: dict[type, Callable[[Table, Any], np.ndarray]] = {
    settings.AgreementStep: keep_reproducible,
    settings.ScreeningStep: screen,
    settings.PruningStep: prune,
    settings.RankingStep: keep_best,
    settings.ForwardStep: select_forward,
    settings.StepwiseStep: select_stepwise,
}


def select(
    x: np.ndarray,
    y: np.ndarray,
    steps: Sequence[settings.SelectionStep],
    seed: int,
    groups: np.ndarray | None = None,
    blocks: np.ndarray | None = None,
    repeats: np.ndarray | None = None,
) -> np.ndarray:
    """The columns that pass all steps, best first by the last step that ranks.

    Args:
        x: Training rows, imputed and z-scored. Constant predictors are dropped before the first step.
        y: Their outcomes, 0 or 1.
        steps: What to do, in order.
        seed: Fixes folds and forests.
        groups: Each row's patient, whose rows stay in one fold.
        blocks: Each column's predictor. Columns with one label are kept or dropped together.
        repeats: For the ICC step, readers by rows by columns: every reader's values, the first reader's
            too, before scaling. NaN where a row or column was not measured again.

    The result is empty only if no column varies, or a step with ``at_least: 0`` finds nothing.
    """
    table = Table.checked(x, y, seed, groups, blocks, repeats)
    kept = table.whole(np.flatnonzero(np.ptp(table.x, axis=0) > _ROUNDING))
    for step in steps:
        if len(kept):
            kept = kept[_STEPS[type(step)](table.only(kept), step)]
    return kept
