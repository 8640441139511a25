"""What follows from a confusion matrix, and the Brier score, with intervals that resample patients."""

import numpy as np

from radnest.stats.intervals import UNKNOWN, Estimate, exact

_DRAWS = 2000


def classification_metrics(
    y: np.ndarray, probability: np.ndarray, predicted: np.ndarray, patients: np.ndarray
) -> dict[str, Estimate]:
    """Shares get exact intervals if each patient has one row. All else comes from a Bayesian bootstrap.

    Each draw weights whole patients, and adds half a patient to each cell (Jeffreys' prior), so that
    6 of 6 does not come out as certain.
    """
    cell = 2 * y.astype(int) + predicted.astype(int)
    by_row = np.column_stack([np.eye(4)[cell], (probability - y) ** 2])
    by_patient = np.column_stack([np.bincount(patients, column) for column in by_row.T])
    random = np.random.default_rng(0)
    drawn = random.standard_exponential((_DRAWS, len(by_patient))) @ by_patient
    prior = random.standard_gamma(0.5, (_DRAWS, 4)) * len(y) / len(by_patient)
    totals = by_row.sum(axis=0)
    values, draws = from_cells(totals[:4]), from_cells((drawn[:, :4] + prior).T)
    values["brier"], draws["brier"] = totals[4] / len(y), drawn[:, 4] / drawn[:, :4].sum(axis=1)
    metrics = {name: _around(float(value), draws[name]) for name, value in values.items()}
    if len(by_patient) == len(y):
        metrics |= {name: exact(int(hits), int(total)) for name, (hits, total) in _shares(totals[:4]).items()}
    return metrics


def threshold_spread(y: np.ndarray, probability: np.ndarray, thresholds: np.ndarray) -> dict[str, float]:
    """Each metric's standard deviation as the threshold takes these values."""
    cells = [np.bincount(2 * y + (probability >= threshold), minlength=4) for threshold in thresholds]
    known = {
        name: values[~np.isnan(values)] for name, values in from_cells(np.transpose(cells) * 1.0).items()
    }
    return {name: float(values.std(ddof=1)) for name, values in known.items() if len(values) > 1}


def _shares(cells: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    tn, fp, fn, tp = cells
    return {
        "accuracy": (tp + tn, tp + tn + fp + fn),
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
    }


@np.errstate(invalid="ignore")
def from_cells(cells: np.ndarray) -> dict[str, np.ndarray]:
    """The metrics of true negatives, false positives, false negatives and true positives."""
    tn, fp, fn, tp = cells
    shares = {name: hits / total for name, (hits, total) in _shares(cells).items()}
    youden = shares["sensitivity"] + shares["specificity"] - 1
    margins = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return {
        "accuracy": shares.pop("accuracy"),
        "balanced_accuracy": (youden + 1) / 2,
        "mcc": np.where(np.isnan(youden), np.nan, (tp * tn - fp * fn) / np.maximum(margins, 1e-300)),
        "youden": youden,
        "f1": 2 * tp / (2 * tp + fp + fn),
        **shares,
    }


def _around(value: float, draws: np.ndarray) -> Estimate:
    if np.isnan(value):
        return UNKNOWN
    low, high = np.quantile(draws, [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value))
