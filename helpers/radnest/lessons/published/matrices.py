"""The confusion matrices that give a row of printed metrics."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from radnest.errors import InputError
from radnest.lessons.published.checks import Printed, Row, compare
from radnest.stats.classification import confusion_metrics

METRICS = {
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
Metrics = Mapping[str, Printed]
_MOST_TRIED = 12_000_000


class TooMany(InputError):
    """There are more confusion matrices than can be tried in a few seconds."""


class Matrix(NamedTuple):
    tn: int
    fp: int
    fn: int
    tp: int

    @property
    def events(self) -> int:
        return self.tp + self.fn

    @property
    def others(self) -> int:
        return self.tn + self.fp

    def metrics(self) -> dict[str, float]:
        return {name: float(value) for name, value in confusion_metrics(np.array(self, float)).items()}

    def __str__(self) -> str:
        return f"{self.tp} of {self.events} with the outcome and {self.tn} of {self.others} without"


def fitting(
    printed: Metrics, patients: int, events: int | None = None, leniently: bool = False
) -> list[Matrix]:
    """Every matrix of that many patients whose metrics round to the printed ones."""
    found = []
    for cells in _candidates(printed, patients, events):
        found += cells[:, _fits(printed, confusion_metrics(cells), leniently).all(axis=0)].T.tolist()
    return [Matrix(*map(int, cells)) for cells in found]


def nearest(printed: Metrics, patients: int, events: int | None = None) -> Matrix:
    """The matrix that gives most of the printed metrics, and of those the closest."""
    best = []
    for cells in _candidates({}, patients, events):
        values = confusion_metrics(cells)
        gap = np.nan_to_num([np.abs(values[name] - one.value) for name, one in printed.items()], nan=1)
        cost = gap.mean(axis=0) / 2 - _fits(printed, values, leniently=True).sum(axis=0)
        best.append((cost.min(), Matrix(*map(int, cells[:, cost.argmin()]))))
    return min(best)[1]


def smallest_sample(rows: list[Metrics], most: int = 100, leniently: bool = True) -> tuple[int, int] | None:
    """The fewest patients, and their events, with whom more than half of the rows have a matrix."""
    for patients in range(2, most + 1):
        matched = []
        for cells in _candidates({}, patients, None):
            values = confusion_metrics(cells)
            matched.append(sum(_fits(row, values, leniently).all(axis=0).any() for row in rows))
        if 2 * max(matched) > len(rows):
            return patients, 1 + int(np.argmax(matched))
    return None


def matrix_row(name: str, printed: Metrics, matrix: Matrix) -> Row:
    values = matrix.metrics()
    cells = {label: compare(printed[key], values[key]) for key, label in METRICS.items() if key in printed}
    return Row(name, cells, f"Right for {matrix}.")


def _fits(printed: Metrics, values: dict[str, np.ndarray], leniently: bool) -> np.ndarray:
    return np.array([one.fits(values[name], values[name], leniently) for name, one in printed.items()])


def _candidates(printed: Metrics, patients: int, events: int | None) -> Iterable[np.ndarray]:
    """For each number of events, the four cells by candidates."""
    options = {
        ill: (_hits(printed.get("sensitivity"), ill), _hits(printed.get("specificity"), patients - ill))
        for ill in ([events] if events else range(1, patients))
    }
    if sum(len(tps) * len(tns) for tps, tns in options.values()) > _MOST_TRIED:
        advice = "Give the number with the outcome, or the sensitivity and specificity."
        raise TooMany(f"{patients:,} patients allow too many confusion matrices to try them all. {advice}")
    for ill, (tps, tns) in options.items():
        tp, tn = np.repeat(tps, len(tns)), np.tile(tns, len(tps))
        yield np.array([tn, patients - ill - tn, ill - tp, tp], float)


def _hits(share: Printed | None, total: int) -> np.ndarray:
    hits = np.arange(total + 1)
    return hits if share is None else hits[share.fits(hits / total, hits / total, leniently=True)]
