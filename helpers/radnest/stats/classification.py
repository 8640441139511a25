"""The metrics of a confusion matrix, and the Brier score, with intervals that resample patients.

A confusion matrix is held as four cells, in this order: true negatives, false positives, false negatives and
true positives. So a row's cell has the number 2 × outcome + predicted class.
"""

import numpy as np

from radnest.stats.intervals import UNKNOWN, Estimate, exact_interval

_CELLS = 4
_BOOTSTRAP_DRAWS = 2000
_JEFFREYS_PRIOR = 0.5
_INTERVAL_QUANTILES = (0.025, 0.975)
# Stands in for a denominator of 0 whose numerator is 0 too, so that the ratio is 0.
_TINY = 1e-300


def classification_metrics(
    y: np.ndarray, probability: np.ndarray, predicted: np.ndarray, patients: np.ndarray
) -> dict[str, Estimate]:
    """Give the metrics of `confusion_metrics`, and `brier`, each with a 95% interval.

    If every patient has one row, the plain proportions get exact intervals. Every other interval comes from
    a Bayesian bootstrap (Rubin 1981). Each draw weights whole patients, and adds half a patient to each cell
    (Jeffreys' prior), so that 6 of 6 does not come out as certain. `patients` numbers them from 0.
    """
    # Five columns: a 1 in the row's own cell, and then its squared error.
    cell_of_row = 2 * y.astype(int) + predicted.astype(int)
    by_row = np.column_stack([np.eye(_CELLS)[cell_of_row], (probability - y) ** 2])
    by_patient = np.column_stack([np.bincount(patients, column) for column in by_row.T])
    patient_count = len(by_patient)

    totals = by_row.sum(axis=0)
    cells = totals[:_CELLS]
    values = confusion_metrics(cells)
    values["brier"] = totals[-1] / len(y)

    random = np.random.default_rng(0)
    patient_weights = random.standard_exponential((_BOOTSTRAP_DRAWS, patient_count))
    drawn_totals = patient_weights @ by_patient
    drawn_cells = drawn_totals[:, :_CELLS]
    prior_patients = random.standard_gamma(_JEFFREYS_PRIOR, (_BOOTSTRAP_DRAWS, _CELLS))
    prior_rows = prior_patients * len(y) / patient_count
    draws = confusion_metrics((drawn_cells + prior_rows).T)
    draws["brier"] = drawn_totals[:, -1] / drawn_cells.sum(axis=1)

    proportions = _hits_and_totals(cells)
    metrics = {}
    for name, value in values.items():
        if name in proportions and patient_count == len(y):
            hits, total = proportions[name]
            metrics[name] = exact_interval(int(hits), int(total))
        else:
            metrics[name] = _percentile_interval(float(value), draws[name])
    return metrics


def threshold_spread(y: np.ndarray, probability: np.ndarray, thresholds: np.ndarray) -> dict[str, float]:
    """Give each metric's standard deviation over these thresholds.

    A metric that is defined at fewer than two of them is left out.
    """
    cells_by_threshold = []
    for threshold in thresholds:
        predicted = probability >= threshold
        cells_by_threshold.append(np.bincount(2 * y + predicted, minlength=_CELLS))

    spreads = {}
    for name, values in confusion_metrics(np.array(cells_by_threshold, float).T).items():
        defined = values[~np.isnan(values)]
        if len(defined) > 1:
            spreads[name] = float(defined.std(ddof=1))
    return spreads


@np.errstate(invalid="ignore")
def confusion_metrics(cells: np.ndarray) -> dict[str, np.ndarray]:
    """Give the metrics of one confusion matrix (four cells) or of many (four cells by matrices).

    A metric whose denominator is empty is NaN. The exception is Matthews' correlation (`mcc`), which is 0
    if both outcomes occur and every row has the same predicted class.
    """
    tn, fp, fn, tp = cells
    proportions = {name: hits / total for name, (hits, total) in _hits_and_totals(cells).items()}
    youden = proportions["sensitivity"] + proportions["specificity"] - 1
    root_of_margins = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    matthews = (tp * tn - fp * fn) / np.maximum(root_of_margins, _TINY)
    return {
        "accuracy": proportions["accuracy"],
        "balanced_accuracy": (youden + 1) / 2,
        "mcc": np.where(np.isnan(youden), np.nan, matthews),
        "youden": youden,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "sensitivity": proportions["sensitivity"],
        "specificity": proportions["specificity"],
        "ppv": proportions["ppv"],
        "npv": proportions["npv"],
    }


def _hits_and_totals(cells: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Give the numerator and the denominator of each metric that is a plain proportion."""
    tn, fp, fn, tp = cells
    return {
        "accuracy": (tp + tn, tp + tn + fp + fn),
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
    }


def _percentile_interval(value: float, draws: np.ndarray) -> Estimate:
    """Give the middle 95% of the draws, widened if need be so that it holds the value."""
    if np.isnan(value):
        return UNKNOWN
    low, high = np.quantile(draws, _INTERVAL_QUANTILES)
    return Estimate(value, min(float(low), value), max(float(high), value))
