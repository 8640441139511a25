"""How well two readers' outlines agree."""

import numpy as np


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """Twice the shared voxels over the sum of both, for masks on one grid. NaN if both are empty."""
    if first.shape != second.shape:
        raise ValueError(f"Masks of shapes {first.shape} and {second.shape} do not lie on one grid.")
    total = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(np.logical_and(first, second)) / total) if total else np.nan
