"""This module says how far the values in a row's marks agree with those of the rows that a sheet has now.

Two numbers agree if they are equal at the coarser of their two precisions, so that saving a sheet with fewer
digits changes nothing.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

import numpy as np
import pandas as pd

from radnest.cohort.loading import Cohort
from radnest.cohort.row_marks import FACTS, RowMarks, as_texts, columns_for_marks

_MOST_VALUES = 0.7
_FEWEST_VALUES_TO_FORGIVE_ONE = 3
_ROUNDING = 0.6
"""Rounding moves a number by half of its last place, and by a little more if it is done twice."""
_EMPTY = -1e300
_UNSEEN = 1e300
"""These two stand for an empty cell and for a text that no row has, so that all values are numbers."""


class Agreement:
    """This compares known rows, which go by their `number`, with present ones, which go by their `row`."""

    def __init__(self, known: Sequence[RowMarks], cohort: Cohort) -> None:
        columns = _present_columns(known, cohort)
        self.has_predictors = any(name not in FACTS for name in columns)
        """Whether any predictor can be compared. The outcome and the date alone tell too little."""

        # Each array is rows by columns. NaN stands for a column that a known row's marks lack.
        self._present = np.empty((len(cohort.rows), len(columns)))
        self._known = np.empty((len(known), len(columns)))
        self._tolerance = np.empty(self._known.shape)
        # In a column's sorted order, the rows that agree with a known one stand from `start` to `stop`.
        self._order = np.empty(self._present.shape, int)
        self._start = np.empty(self._known.shape, int)
        self._stop = np.empty(self._known.shape, int)
        for place, (name, column) in enumerate(columns.items()):
            self._add_column(place, [marks.values.get(name) for marks in known], column)

        self.compared: np.ndarray = (~np.isnan(self._known)).sum(axis=1)
        """For each known row, how many of its values can be compared."""
        may_differ = np.floor((1 - _MOST_VALUES) * self.compared).astype(int)
        self.may_differ: np.ndarray = np.maximum(may_differ, self.compared >= _FEWEST_VALUES_TO_FORGIVE_ONE)
        """For each known row, in how many values a row may differ and still agree in most."""

    def _add_column(self, place: int, known_texts: list[str | None], column: pd.Series) -> None:
        present_texts = as_texts(column)
        codes = None
        if not pd.api.types.is_numeric_dtype(column):
            codes = {text: code for code, text in enumerate(dict.fromkeys(present_texts))}
        present, present_steps = _as_numbers(present_texts, codes)
        known, known_steps = _as_numbers(known_texts, codes)

        order = np.argsort(present, kind="stable")
        in_order = present[order]
        next_higher = order[np.searchsorted(in_order, known).clip(max=len(order) - 1)]
        tolerance = _ROUNDING * np.maximum(known_steps, present_steps[next_higher])
        self._present[:, place] = present
        self._known[:, place] = known
        self._tolerance[:, place] = tolerance
        self._order[:, place] = order
        self._start[:, place] = np.searchsorted(in_order, known - tolerance, side="left")
        self._stop[:, place] = np.searchsorted(in_order, known + tolerance, side="right")

    def differences(self, number: int, rows: np.ndarray) -> np.ndarray:
        """Give, for each of these rows, in how many values it differs from the known one."""
        return self.compared[number] - self._agrees(number, rows).sum(axis=1)

    def surprise(self, number: int, row: int) -> float:
        """Give −ln of the chance that a stranger would agree in the values in which this row does."""
        rows_with_the_value = (self._stop[number] - self._start[number]).clip(min=1)
        surprises = np.log(len(self._present) / rows_with_the_value)
        return float(surprises[self._agrees(number, row)].sum())

    def candidates(self, number: int, differences: int) -> np.ndarray:
        """Give rows among which are all that differ in at most so many values. Some may come twice.

        Such a row agrees in at least one of any `differences` + 1 values, so only the rarest are looked up.
        """
        start = self._start[number]
        stop = self._stop[number]
        rarest_first = np.lexsort((stop - start, np.isnan(self._known[number])))
        rows = [np.empty(0, int)]
        for place in rarest_first[: differences + 1]:
            rows.append(self._order[start[place] : stop[place], place])
        return np.concatenate(rows)

    def _agrees(self, number: int, rows: np.ndarray | int) -> np.ndarray:
        return np.abs(self._present[rows] - self._known[number]) <= self._tolerance[number]


def _as_numbers(texts: Sequence[str | None], codes: dict[str, int] | None) -> tuple[np.ndarray, np.ndarray]:
    """Give each value as a number, and the size of its last place. Categories have `codes`."""
    read: dict[str | None, tuple[float, float]] = {None: (np.nan, 0), "": (_EMPTY, 0)}
    for text in set(filter(None, texts)):
        if codes is not None:
            read[text] = (codes.get(text, _UNSEEN), 0)
            continue
        try:
            read[text] = (float(text), 10.0 ** int(Decimal(text).as_tuple().exponent))
        except (ValueError, InvalidOperation):
            read[text] = (_UNSEEN, 0)
    numbers, steps = np.array([read[text] for text in texts], float).reshape(-1, 2).T
    return numbers, steps


def _present_columns(known: Sequence[RowMarks], cohort: Cohort) -> dict[str, pd.Series]:
    """Give the present column for each name in the marks. One that was renamed is found by its values."""
    names = sorted({name for marks in known for name in marks.values})
    considered = columns_for_marks(cohort)
    columns = {}
    for name in names:
        if name in cohort.predictors:
            columns[name] = cohort.predictors[name]
        elif name in FACTS and considered[name].notna().any():
            columns[name] = considered[name]

    lost = [name for name in names if name not in columns and name not in FACTS]
    if not lost:
        return columns
    unclaimed = considered.columns.difference([*names, *FACTS])
    values_of = {other: Counter(as_texts(considered[other])) for other in unclaimed}
    for name in lost:
        values = Counter(marks.values[name] for marks in known if name in marks.values)
        shared = {other: (values & own).total() for other, own in values_of.items()}
        likeliest = max(shared, key=shared.__getitem__, default=None)
        if likeliest is not None and shared[likeliest] >= _MOST_VALUES * values.total():
            columns[name] = considered[likeliest]
    return columns
