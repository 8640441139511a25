"""Where to cut a score into yes and no."""

import numpy as np


def youden_threshold(y: np.ndarray, score: np.ndarray) -> float:
    """The midpoint between two scores with the most sensitivity + specificity; of equals, the middle one."""
    values = np.unique(score)
    if len(values) == 1:
        return float(values[0])
    events, others = np.sort(score[y == 1]), np.sort(score[y == 0])
    gain = others.searchsorted(values[1:]) * len(events) - events.searchsorted(values[1:]) * len(others)
    best = np.flatnonzero(gain == gain.max())
    at = best[len(best) // 2]
    return float((values[at] + values[at + 1]) / 2)
