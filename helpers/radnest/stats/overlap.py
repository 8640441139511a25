"""How well two outlines of the same tumour agree."""

import numpy as np


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """Give Dice's coefficient of two masks on one grid: twice the voxels in both, over the sum of the sizes.

    Any value but 0 is inside a mask. The coefficient is NaN if both masks are empty.
    """
    if first.shape != second.shape:
        raise ValueError(f"Masks of shapes {first.shape} and {second.shape} do not lie on one grid.")
    sum_of_sizes = np.count_nonzero(first) + np.count_nonzero(second)
    if sum_of_sizes == 0:
        return np.nan
    in_both = np.count_nonzero(np.logical_and(first, second))
    return float(2 * in_both / sum_of_sizes)
