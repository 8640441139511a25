"""The threshold at which a score is cut into the two predicted classes."""

import numpy as np

# A sensitivity or specificity must exceed its minimum by more than rounding.
_ROUNDING = 1e-12


def youden_threshold(
    y: np.ndarray, score: np.ndarray, min_sensitivity: float = 0, min_specificity: float = 0
) -> float:
    """Give the threshold with the highest Youden index, which is sensitivity + specificity - 1.

    The cuts that are tried are the midpoints between neighbouring scores, so "all yes" and "all no" are not
    among them. Every row counts once, also where a patient has several. Of equally good cuts the middle one
    is taken, and of two middle ones the higher. A score that never varies is its own threshold.

    A minimum sensitivity or specificity must be exceeded, not merely reached, as in "specificity over 75%".
    If no cut exceeds it, those that come nearest count.
    """
    distinct_scores = np.unique(score)
    if len(distinct_scores) == 1:
        return float(distinct_scores[0])
    below_cut = distinct_scores[:-1]
    above_cut = distinct_scores[1:]

    with_event = np.sort(score[y == 1])
    without_event = np.sort(score[y == 0])
    false_negatives = with_event.searchsorted(above_cut)
    true_negatives = without_event.searchsorted(above_cut)
    sensitivity = 1 - false_negatives / len(with_event)
    specificity = true_negatives / len(without_event)

    allowed = np.ones(len(above_cut), bool)
    if min_sensitivity:
        allowed = _narrow_to_minimum(allowed, sensitivity, min_sensitivity)
    if min_specificity:
        allowed = _narrow_to_minimum(allowed, specificity, min_specificity)

    # The Youden index times both class sizes is a whole number, so equally good cuts tie exactly.
    scaled_youden = true_negatives * len(with_event) - false_negatives * len(without_event)
    best_cuts = np.flatnonzero(allowed & (scaled_youden == scaled_youden[allowed].max()))
    middle = best_cuts[len(best_cuts) // 2]
    return float((below_cut[middle] + above_cut[middle]) / 2)


def _narrow_to_minimum(allowed: np.ndarray, rate: np.ndarray, minimum: float) -> np.ndarray:
    """Keep the allowed cuts whose rate is above the minimum, or else those with the highest rate."""
    is_above = rate > minimum + _ROUNDING
    is_highest = rate == rate[allowed].max()
    return allowed & (is_above | is_highest)
