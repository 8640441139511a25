"""Harrell's C: how often, of two rows, the one that had the event sooner has the higher score.

A pair counts only if one row had the event while the other was still at risk. Two events at one time make no
pair, and equal scores count half. A competing event ends the time at risk, as censoring does.
"""

import numpy as np

from radnest.stats.auc import Auc
from radnest.stats.censoring import EVENT

_EVENTS_AT_ONCE = 256
"""Pairs are counted for so many events at a time, which bounds the memory."""


def harrell_c(months: np.ndarray, status: np.ndarray, score: np.ndarray) -> float:
    """Give C. It is NaN if no pair counts."""
    concordant, pairs = _pairs_of_each_row(months, status, score)
    if not pairs.any():
        return np.nan
    return float(concordant.sum() / pairs.sum())


def concordance_over_folds(
    months: np.ndarray, status: np.ndarray, scores: np.ndarray, patients: np.ndarray, folds: np.ndarray
) -> Auc:
    """Give the mean C over folds and repeats, with each patient's influence on it.

    C is the AUC's counterpart, and gets its interval and its paired test in the same way. `scores` and
    `folds` are repeats by rows. A row's influence is (its concordant pairs − C × its pairs) / all pairs.
    """
    with_event = len(np.unique(patients[status == EVENT]))
    correction = np.sqrt(with_event / max(with_event - 1, 1))  # A variance divides by n − 1.
    values = []
    influences = []
    for score, fold in zip(scores, folds, strict=True):
        by_fold = []
        influence = np.zeros(len(months))
        for number in np.unique(fold):
            rows = fold == number
            concordant, pairs = _pairs_of_each_row(months[rows], status[rows], score[rows])
            if pairs.any():
                by_fold.append(concordant.sum() / pairs.sum())
                influence[rows] = (concordant - by_fold[-1] * pairs) / (pairs.sum() / 2)
        if not by_fold:
            return Auc(np.nan, np.full((1, 1), np.nan), np.nan)
        values.append(np.mean(by_fold))
        influences.append(np.bincount(patients, correction * influence / len(by_fold)))
    return Auc(float(np.mean(values)), np.array(influences), class_size=with_event)


def _pairs_of_each_row(
    months: np.ndarray, status: np.ndarray, score: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Count the concordant pairs that each row is in, and all its pairs. So each pair is counted twice."""
    concordant = np.zeros(len(months))
    pairs = np.zeros(len(months))
    all_events = np.flatnonzero(status == EVENT)
    for start in range(0, len(all_events), _EVENTS_AT_ONCE):
        events = all_events[start : start + _EVENTS_AT_ONCE]
        time = months[events, None]
        is_a_pair = (months > time) | ((months == time) & (status != EVENT))  # Events by rows.
        credit = is_a_pair * (np.sign(score[events, None] - score) + 1) / 2
        concordant += credit.sum(axis=0)
        concordant[events] += credit.sum(axis=1)
        pairs += is_a_pair.sum(axis=0)
        pairs[events] += is_a_pair.sum(axis=1)
    return concordant, pairs
