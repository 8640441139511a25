"""Finding the confusion matrices that give a row of printed metrics.

Patients come in whole numbers, so a sample allows only so many matrices, and all of them can be tried. Many
matrices at once are an array of four cells by matrices, with the cells in the order of `ConfusionMatrix`.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from radnest.errors import InputError
from radnest.lessons.published.printed_numbers import PrintedNumber
from radnest.lessons.published.verdicts import CheckedRow, compare
from radnest.stats.classification import confusion_metrics

METRIC_LABELS = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "MCC",
    "youden": "Youden",
    "f1": "F1",
}
PrintedMetrics = Mapping[str, PrintedNumber]
"""Some of the metrics of one row, under the keys of `METRIC_LABELS`."""

_MOST_MATRICES_TRIED = 12_000_000
_LARGEST_SAMPLE_GUESSED = 100


class TooManyMatricesError(InputError):
    """There are more confusion matrices than can be tried in a few seconds."""


class ConfusionMatrix(NamedTuple):
    """The numbers of true negatives, false positives, false negatives and true positives."""

    tn: int
    fp: int
    fn: int
    tp: int

    @property
    def events(self) -> int:
        """The number of patients with the outcome."""
        return self.tp + self.fn

    @property
    def others(self) -> int:
        """The number of patients without the outcome."""
        return self.tn + self.fp

    def __str__(self) -> str:
        return f"{self.tp} of {self.events} with the outcome and {self.tn} of {self.others} without"


def fitting_matrices(
    printed: PrintedMetrics, patients: int, events: int | None = None, leniently: bool = False
) -> list[ConfusionMatrix]:
    """Give every matrix of that many patients whose metrics all round to the printed ones.

    Without `events`, every number of patients with the outcome is tried.
    """
    matrices = []
    for cells in _candidates(patients, events, narrowed_by=printed):
        fits_all = _which_metrics_fit(printed, confusion_metrics(cells), leniently).all(axis=0)
        for four_cells in cells[:, fits_all].T.astype(int).tolist():
            matrices.append(ConfusionMatrix(*four_cells))
    return matrices


def nearest_matrix(printed: PrintedMetrics, patients: int, events: int | None = None) -> ConfusionMatrix:
    """Give the matrix that leniently fits most of the printed metrics, and of several such the closest."""
    costs_and_matrices = []
    for cells in _candidates(patients, events):
        metrics = confusion_metrics(cells)
        metrics_fitted = _which_metrics_fit(printed, metrics, leniently=True).sum(axis=0)
        gaps = [np.abs(metrics[name] - number.value) for name, number in printed.items()]
        mean_gap = np.nan_to_num(gaps, nan=1).mean(axis=0)
        # No gap exceeds 2, so half the mean gap cannot outweigh a further metric that fits.
        cost = mean_gap / 2 - metrics_fitted
        four_cells = cells[:, cost.argmin()].astype(int).tolist()
        costs_and_matrices.append((cost.min(), ConfusionMatrix(*four_cells)))
    _, matrix = min(costs_and_matrices)
    return matrix


def smallest_sample(rows: list[PrintedMetrics], leniently: bool) -> tuple[int, int] | None:
    """Give the fewest patients, and their events, with whom more than half of the rows have a matrix.

    The answer is None if no sample of up to 100 patients will do.
    """
    for patients in range(2, _LARGEST_SAMPLE_GUESSED + 1):
        rows_fitted_by_events = []
        for cells in _candidates(patients, events=None):
            metrics = confusion_metrics(cells)
            rows_fitted = 0
            for row in rows:
                fits_all = _which_metrics_fit(row, metrics, leniently).all(axis=0)
                if fits_all.any():
                    rows_fitted += 1
            rows_fitted_by_events.append(rows_fitted)
        if max(rows_fitted_by_events) > len(rows) / 2:
            events = 1 + int(np.argmax(rows_fitted_by_events))  # The list starts at one event.
            return patients, events
    return None


def compare_with_matrix(name: str, printed: PrintedMetrics, matrix: ConfusionMatrix) -> CheckedRow:
    """Set each printed metric beside the value that this matrix gives."""
    metrics = confusion_metrics(np.array(matrix, float))
    cells = {}
    for key, label in METRIC_LABELS.items():
        if key in printed:
            cells[label] = compare(printed[key], float(metrics[key]))
    return CheckedRow(name, cells, f"Right for {matrix}.")


def expand_counts(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn a table of counts into one entry a patient: the patient's row in the table, and their column."""
    rows, columns = np.indices(counts.shape)
    return np.repeat(rows, counts.ravel()), np.repeat(columns, counts.ravel())


def _which_metrics_fit(
    printed: PrintedMetrics, metrics: dict[str, np.ndarray], leniently: bool
) -> np.ndarray:
    """Say whether each printed metric fits each matrix: printed metrics by matrices."""
    return np.array(
        [number.fits(metrics[name], metrics[name], leniently) for name, number in printed.items()]
    )


def _candidates(
    patients: int, events: int | None, narrowed_by: PrintedMetrics | None = None
) -> Iterator[np.ndarray]:
    """Give all matrices with that many events, or without `events`, all with 1, then all with 2, and so on.

    Matrices that a sensitivity or a specificity in `narrowed_by` rules out are left out, which saves time.
    """
    printed = narrowed_by or {}
    event_counts = range(1, patients)
    if events:
        event_counts = range(events, events + 1)

    choices = []
    matrix_count = 0
    for event_count in event_counts:
        true_positives = _possible_hits(printed.get("sensitivity"), event_count)
        true_negatives = _possible_hits(printed.get("specificity"), patients - event_count)
        choices.append((event_count, true_positives, true_negatives))
        matrix_count += len(true_positives) * len(true_negatives)
    if matrix_count > _MOST_MATRICES_TRIED:
        raise TooManyMatricesError(
            f"{patients:,} patients allow too many confusion matrices to try them all. "
            "Give the number with the outcome, or the sensitivity and specificity."
        )

    for event_count, true_positives, true_negatives in choices:
        # Each number of true positives is paired with each number of true negatives.
        tp = np.repeat(true_positives, len(true_negatives))
        tn = np.tile(true_negatives, len(true_positives))
        fp = patients - event_count - tn
        fn = event_count - tp
        yield np.array([tn, fp, fn, tp], float)


def _possible_hits(proportion: PrintedNumber | None, total: int) -> np.ndarray:
    """Give the numbers out of `total` that leniently fit a printed proportion, or all if there is none."""
    hits = np.arange(total + 1)
    if proportion is None:
        return hits
    return hits[proportion.fits(hits / total, hits / total, leniently=True)]
