"""The check of one row of any paper: the confusion matrices that fit, and the intervals that they allow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from radnest.errors import InputError
from radnest.lessons.published.checks import CheckSection, Printed
from radnest.lessons.published.common import auc_interval
from radnest.lessons.published.matrices import (
    METRICS,
    Matrix,
    Metrics,
    TooMany,
    fitting,
    matrix_row,
    nearest,
    smallest_sample,
)
from radnest.lessons.published.pasted import COUNTS, read_count, read_metric
from radnest.stats.classification import classification_metrics

MOST_SHOWN = 10
_MOST_PATIENTS, _MOST_GUESSED = 5000, 100
_REASONS = (
    "That need not be an error: the row may hold means over folds or classes, or describe another number of "
    "patients."
)


@dataclass(frozen=True, eq=False)
class Finding:
    sentences: list[str]
    tone: Literal["good", "doubt", "note"]
    matrices: list[Matrix] = field(default_factory=list)
    closest: CheckSection | None = None
    """Printed beside recomputed, where no matrix fits exactly."""
    intervals: pd.DataFrame = field(default_factory=pd.DataFrame)

    def matrix_table(self) -> pd.DataFrame:
        rows = [(one.events, one.tp, one.fn, one.fp, one.tn) for one in self.matrices[:MOST_SHOWN]]
        columns = [
            "With the outcome",
            "True positives",
            "False negatives",
            "False positives",
            "True negatives",
        ]
        return pd.DataFrame(rows, columns=columns)


def check_row(fields: Mapping[str, str]) -> Finding:
    """`fields` holds the text of some of `pasted.FIELDS`, with as many digits as were printed."""
    given = {key: text.strip() for key, text in fields.items() if text.strip()}
    patients, events = (read_count(key, given.pop(key)) if key in given else None for key in COUNTS)
    printed = {key: read_metric(key, text) for key, text in given.items()}
    auc = printed.pop("auc", None)
    if not (printed or auc):
        raise InputError("Give at least one metric, such as sensitivity or the AUC.")
    if patients is None:
        return _without_size(printed, events)
    if not 2 <= patients <= _MOST_PATIENTS:
        raise InputError(f"This check is for 2 to {_MOST_PATIENTS:,} patients, not {patients:,}.")
    if events and events >= patients:
        raise InputError(
            f"The patients with the outcome ({events}) must be fewer than all patients ({patients})."
        )
    if not printed:
        if not events:
            raise InputError(
                "An AUC's interval depends on the number of patients with the outcome. Give it too."
            )
        sentence = "An AUC alone fixes no confusion matrix, but the sample sets its interval."
        return Finding([sentence], "note", intervals=_intervals({}, [], auc, events, patients))
    return _with_size(printed, auc, patients, events)


def _without_size(printed: Metrics, events: int | None) -> Finding:
    sample = smallest_sample([printed], _MOST_GUESSED, leniently=False) if printed and not events else None
    if sample is None:
        raise InputError(
            "Give the number of patients that the row describes, such as the size of the test set."
        )
    sentence = (
        f"The smallest sample that fits is {sample[0]} patients, {sample[1]} of them with the outcome. "
        "Larger ones fit too, so give the number of patients to get intervals."
    )
    return Finding([sentence], "note", fitting(printed, *sample))


def _with_size(printed: Metrics, auc: Printed | None, patients: int, events: int | None) -> Finding:
    exact = fitting(printed, patients, events)
    matrices = exact or fitting(printed, patients, events, leniently=True)
    if not events and len({one.events for one in matrices}) == 1:
        events = matrices[0].events
    intervals = _intervals(printed, matrices, auc, events, patients)
    if not matrices:
        sentences = [f"No confusion matrix of {patients:,} patients gives all these numbers.", _REASONS]
        if events and fitting(printed, patients, patients - events):
            sentences[1] = (
                f"They do fit if the other {patients - events} patients count as having the outcome."
            )
        return Finding(sentences, "doubt", [], _closest(printed, patients, events), intervals)
    count = "One confusion matrix" if len(matrices) == 1 else f"{len(matrices):,} confusion matrices"
    gives = "gives" if len(matrices) == 1 else "give"
    sentences = [
        f"{count} of {patients:,} patients {gives} these numbers{'' if exact else ', but for a last digit'}."
    ]
    if len(matrices) > MOST_SHOWN:
        sentences.append(f"The first {MOST_SHOWN} are shown. More metrics or digits would narrow them down.")
    if auc and not events:
        sentences.append("For the AUC's interval, give the number of patients with the outcome.")
    closest = None if exact else _beside(printed, matrices[0])
    return Finding(sentences, "good" if len(matrices) <= MOST_SHOWN else "note", matrices, closest, intervals)


def _closest(printed: Metrics, patients: int, events: int | None) -> CheckSection | None:
    try:
        return _beside(printed, nearest(printed, patients, events))
    except TooMany:
        return None


def _beside(printed: Metrics, matrix: Matrix) -> CheckSection:
    return CheckSection("The nearest confusion matrix", "", [matrix_row("Your row", printed, matrix)])


def _intervals(
    printed: Metrics, matrices: list[Matrix], auc: Printed | None, events: int | None, patients: int
) -> pd.DataFrame:
    """Where several matrices fit, an interval covers theirs; of very many, an evenly spread selection."""
    rows = []
    if auc and events:
        _, low, high = auc_interval(auc.value, events, patients - events)
        known = f"about {low:.2f} to {high:.2f}" if low < high else "cannot be approximated at this AUC"
        rows.append(("AUC", auc.text, known))
    chosen = np.linspace(0, len(matrices) - 1, min(len(matrices), MOST_SHOWN)).round().astype(int)
    estimates = [_estimates(matrices[at]) for at in chosen]
    for key, label in METRICS.items():
        if estimates and (key in printed or len(matrices) == 1):
            values, lows, highs = np.transpose([one[key] for one in estimates])
            if not np.isnan(values).any():
                value = printed[key].text if key in printed else f"{values[0]:.3f} (not printed)"
                rows.append((label, value, f"{lows.min():.2f} to {highs.max():.2f}".replace("-", "−")))
    return pd.DataFrame(rows, columns=["Metric", "Value", "95% interval"])


def _estimates(matrix: Matrix) -> dict:
    outcome, predicted = np.divmod(np.repeat(np.arange(4), matrix), 2)
    return classification_metrics(outcome, predicted, predicted, np.arange(len(outcome)))
