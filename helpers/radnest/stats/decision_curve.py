"""Decision curves: what acting on a model's probabilities gains, in true positives per patient."""

import numpy as np

THRESHOLDS = np.arange(1, 100) / 100


def net_benefit(y: np.ndarray, probability: np.ndarray, thresholds: np.ndarray = THRESHOLDS) -> np.ndarray:
    """At each threshold t: true positives less t / (1 - t) times the false ones, over all patients.

    `probability` may be repeats by rows, which gives the mean over repeats.
    """
    acted_on = np.atleast_2d(probability)[None] >= thresholds[:, None, None]
    hits, false_alarms = (acted_on & (y == 1)).mean(axis=(1, 2)), (acted_on & (y == 0)).mean(axis=(1, 2))
    return hits - false_alarms * thresholds / (1 - thresholds)


def net_benefit_of_all(y: np.ndarray, thresholds: np.ndarray = THRESHOLDS) -> np.ndarray:
    """Of treating everyone as having the event. Treating nobody so has a net benefit of 0."""
    return net_benefit(y, np.ones(len(y)), thresholds)
