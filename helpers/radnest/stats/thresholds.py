"""Where to cut a score into yes and no."""

import numpy as np


def youden_threshold(
    y: np.ndarray, score: np.ndarray, min_sensitivity: float = 0, min_specificity: float = 0
) -> float:
    """The midpoint between two scores with the most sensitivity + specificity; of equals, the middle one.

    Only cuts above a given least sensitivity or specificity count; if there is none, those nearest to it.
    """
    values = np.unique(score)
    if len(values) == 1:
        return float(values[0])
    events, others = np.sort(score[y == 1]), np.sort(score[y == 0])
    cleared, missed = others.searchsorted(values[1:]), events.searchsorted(values[1:])
    allowed = np.ones(len(cleared), bool)
    for share, least in (1 - missed / len(events), min_sensitivity), (cleared / len(others), min_specificity):
        if least:
            allowed &= (share > least + 1e-12) | (share == share[allowed].max())
    gain = np.where(allowed, cleared * len(events) - missed * len(others), -np.inf)
    best = np.flatnonzero(gain == gain.max())
    at = best[len(best) // 2]
    return float((values[at] + values[at + 1]) / 2)
