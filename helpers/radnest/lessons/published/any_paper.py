"""The check of one row of any paper: the confusion matrices that fit, and the intervals that they allow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from radnest.errors import InputError
from radnest.lessons.published.checks.common import describe_auc_interval
from radnest.lessons.published.matrices import (
    METRIC_LABELS,
    ConfusionMatrix,
    PrintedMetrics,
    TooManyMatricesError,
    compare_with_matrix,
    expand_counts,
    fitting_matrices,
    nearest_matrix,
    smallest_sample,
)
from radnest.lessons.published.pasted import read_count, read_metric
from radnest.lessons.published.printed_numbers import PrintedNumber
from radnest.lessons.published.verdicts import CheckSection
from radnest.stats.classification import classification_metrics
from radnest.stats.intervals import Estimate

_MOST_MATRICES_SHOWN = 10
_MOST_PATIENTS = 5000
_MATRIX_COLUMNS = [
    "With the outcome",
    "True positives",
    "False negatives",
    "False positives",
    "True negatives",
]
_INTERVAL_COLUMNS = ["Metric", "Value", "95% interval"]


@dataclass(frozen=True, eq=False)
class RowFinding:
    """What the check of a row found."""

    sentences: list[str]
    tone: Literal["good", "doubt", "note"]
    """How the sentences are shown: a few matrices fit, none fits, or nothing is settled."""
    matrices: list[ConfusionMatrix] = field(default_factory=list)
    closest: CheckSection | None = None
    """The printed metrics beside those of the nearest matrix, where no matrix fits exactly."""
    intervals: pd.DataFrame = field(default_factory=pd.DataFrame)

    def matrix_table(self) -> pd.DataFrame:
        """Give the first ten matrices, with a row for each."""
        rows = []
        for matrix in self.matrices[:_MOST_MATRICES_SHOWN]:
            rows.append((matrix.events, matrix.tp, matrix.fn, matrix.fp, matrix.tn))
        return pd.DataFrame(rows, columns=_MATRIX_COLUMNS)


def check_row(fields: Mapping[str, str]) -> RowFinding:
    """Find out which counts of patients can lie behind a row of printed metrics.

    `fields` holds the text of some of `pasted.FIELDS`, with as many digits as were printed. An empty field
    counts as not given.
    """
    given = {key: text.strip() for key, text in fields.items() if text.strip()}
    patients = None
    if "patients" in given:
        patients = read_count("patients", given.pop("patients"))
    events = None
    if "events" in given:
        events = read_count("events", given.pop("events"))
    printed = {key: read_metric(key, text) for key, text in given.items()}
    if not printed:
        raise InputError("Give at least one metric, such as sensitivity or the AUC.")
    auc = printed.pop("auc", None)  # It is no metric of a confusion matrix.

    if patients is None:
        return _guess_sample(printed, events)
    if not 2 <= patients <= _MOST_PATIENTS:
        raise InputError(f"This check is for 2 to {_MOST_PATIENTS:,} patients, not {patients:,}.")
    if events and events >= patients:
        raise InputError(
            f"The patients with the outcome ({events}) must be fewer than all patients ({patients})."
        )
    if printed:
        return _find_matrices(printed, auc, patients, events)

    if not events:
        raise InputError("An AUC's interval depends on the number of patients with the outcome. Give it too.")
    sentence = "An AUC alone fixes no confusion matrix, but the sample sets its interval."
    return RowFinding([sentence], "note", intervals=_interval_table({}, [], auc, patients, events))


def _guess_sample(printed: PrintedMetrics, events: int | None) -> RowFinding:
    """Check a row whose number of patients is not given, by finding the smallest sample that fits."""
    sample = None
    if printed and not events:
        sample = smallest_sample([printed], leniently=False)
    if sample is None:
        raise InputError(
            "Give the number of patients that the row describes, such as the size of the test set."
        )
    patients, events = sample
    sentence = (
        f"The smallest sample that fits is {patients} patients, {events} of them with the outcome. "
        "Larger ones fit too, so give the number of patients to get intervals."
    )
    return RowFinding([sentence], "note", fitting_matrices(printed, patients, events))


def _find_matrices(
    printed: PrintedMetrics, auc: PrintedNumber | None, patients: int, events: int | None
) -> RowFinding:
    """Check a row whose number of patients is known. If no matrix fits exactly, a last digit may be off."""
    matrices = fitting_matrices(printed, patients, events)
    is_exact = len(matrices) > 0
    if not is_exact:
        matrices = fitting_matrices(printed, patients, events, leniently=True)
    if not matrices:
        return _explain_misfit(printed, auc, patients, events)

    possible_events = {matrix.events for matrix in matrices}
    if len(possible_events) == 1:
        events = possible_events.pop()

    if len(matrices) == 1:
        found = f"One confusion matrix of {patients:,} patients gives these numbers"
    else:
        found = f"{len(matrices):,} confusion matrices of {patients:,} patients give these numbers"
    closest = None
    if not is_exact:
        found += ", but for a last digit"
        closest = _nearest_section(printed, matrices[0])

    sentences = [f"{found}."]
    tone: Literal["good", "note"] = "good"
    if len(matrices) > _MOST_MATRICES_SHOWN:
        tone = "note"
        sentences.append(
            f"The first {_MOST_MATRICES_SHOWN} are shown. More metrics or digits would narrow them down."
        )
    if auc and not events:
        sentences.append("For the AUC's interval, give the number of patients with the outcome.")
    intervals = _interval_table(printed, matrices, auc, patients, events)
    return RowFinding(sentences, tone, matrices, closest, intervals)


def _explain_misfit(
    printed: PrintedMetrics, auc: PrintedNumber | None, patients: int, events: int | None
) -> RowFinding:
    """Say what may lie behind a row that no matrix fits, and show the nearest matrix if it can be found."""
    sentences = [f"No confusion matrix of {patients:,} patients gives all these numbers."]
    if events and fitting_matrices(printed, patients, patients - events):
        sentences.append(
            f"They do fit if the other {patients - events} patients count as having the outcome."
        )
    else:
        sentences.append(
            "That need not be an error: the row may hold means over folds or classes, or describe another "
            "number of patients."
        )
    try:
        closest = _nearest_section(printed, nearest_matrix(printed, patients, events))
    except TooManyMatricesError:
        closest = None
    intervals = _interval_table(printed, [], auc, patients, events)
    return RowFinding(sentences, "doubt", closest=closest, intervals=intervals)


def _nearest_section(printed: PrintedMetrics, matrix: ConfusionMatrix) -> CheckSection:
    return CheckSection(
        "The nearest confusion matrix", "", [compare_with_matrix("Your row", printed, matrix)]
    )


def _interval_table(
    printed: PrintedMetrics,
    matrices: list[ConfusionMatrix],
    auc: PrintedNumber | None,
    patients: int,
    events: int | None,
) -> pd.DataFrame:
    """Give the 95% intervals that can be known: the AUC's if the events are, and those of the matrices."""
    rows = []
    if auc and events:
        if 0 < auc.value < 1:
            interval = f"about {describe_auc_interval(auc.value, events, patients - events)}"
        else:
            interval = "cannot be approximated at this AUC"  # Its standard error would be 0.
        rows.append(("AUC", auc.text, interval))
    if matrices:
        rows += _metric_intervals(printed, matrices)
    return pd.DataFrame(rows, columns=_INTERVAL_COLUMNS)


def _metric_intervals(printed: PrintedMetrics, matrices: list[ConfusionMatrix]) -> list[tuple[str, str, str]]:
    """Give each metric's label, value and interval. A single matrix also gives those that were not printed.

    Where several matrices fit, an interval covers all of theirs. Of very many, an evenly spread selection is
    used. A metric that is undefined for one of them is left out.
    """
    positions = np.linspace(0, len(matrices) - 1, min(len(matrices), _MOST_MATRICES_SHOWN))
    estimates_by_matrix = [_estimate_metrics(matrices[round(position)]) for position in positions]
    rows = []
    for key, label in METRIC_LABELS.items():
        values, lows, highs = np.transpose([estimates[key] for estimates in estimates_by_matrix])
        if np.isnan(values).any():
            continue
        interval = f"{lows.min():.2f} to {highs.max():.2f}".replace("-", "−")
        if key in printed:
            rows.append((label, printed[key].text, interval))
        elif len(matrices) == 1:
            rows.append((label, f"{values[0]:.3f} (not printed)", interval))
    return rows


def _estimate_metrics(matrix: ConfusionMatrix) -> dict[str, Estimate]:
    """Give a matrix's metrics with the intervals that a study's own tables would have."""
    outcomes_by_predictions = np.array([[matrix.tn, matrix.fp], [matrix.fn, matrix.tp]])
    y, predicted = expand_counts(outcomes_by_predictions)
    return classification_metrics(y, predicted, predicted, patients=np.arange(len(y)))
