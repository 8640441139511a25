"""This module says how far the values in a row's marks agree with those of the rows that a sheet has now.

Two numbers agree if they are equal at the coarser of their two precisions, so that saving a sheet with fewer
digits changes nothing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _ColumnComparison:
    """This compares the known rows' values in one column with the present ones."""

    present: np.ndarray
    known: np.ndarray
    """NaN stands for a row whose marks lack the column."""
    tolerance: np.ndarray
    order: np.ndarray
    """The present rows, sorted by value. Those that agree with a known row stand from start to stop."""
    start: np.ndarray
    stop: np.ndarray

    @classmethod
    def of(cls, known_texts: list[str | None], column: pd.Series) -> "_ColumnComparison":
        """Compare the texts in the marks with a column of the sheet."""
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
        start = np.searchsorted(in_order, known - tolerance, side="left")
        stop = np.searchsorted(in_order, known + tolerance, side="right")
        return cls(present, known, tolerance, order, start, stop)

    def fraction_found(self) -> float:
        """Give the fraction of the known values that the column holds, each as often as it was known."""
        is_known = ~np.isnan(self.known)
        spans = Counter(zip(self.start[is_known], self.stop[is_known], strict=True))
        found = sum(min(count, stop - start) for (start, stop), count in spans.items())
        return float(found / is_known.sum())


class Agreement:
    """This compares known rows, which go by their `number`, with present ones, which go by their `row`."""

    def __init__(self, known: Sequence[RowMarks], cohort: Cohort) -> None:
        comparisons, self._new_names = _compare_columns(known, cohort)

        def side_by_side(part: str, rows: int) -> np.ndarray:
            columns = [getattr(comparison, part) for comparison in comparisons.values()]
            return np.array(columns).reshape(len(columns), rows).T.copy()

        # Each array is rows by columns.
        self._present = side_by_side("present", len(cohort.rows))
        self._order = side_by_side("order", len(cohort.rows))
        self._known = side_by_side("known", len(known))
        self._tolerance = side_by_side("tolerance", len(known))
        self._start = side_by_side("start", len(known))
        self._stop = side_by_side("stop", len(known))

        is_predictor = np.array([name not in FACTS for name in comparisons], bool)
        comparable = (~np.isnan(self._known[:, is_predictor])).sum(axis=1)
        noted = np.array([len(marks.values.keys() - FACTS) for marks in known])
        self.has_predictors: np.ndarray = comparable >= np.clip(noted / 2, 1, _FEWEST_VALUES_TO_FORGIVE_ONE)
        """For each known row, whether enough of its predictors are left for its values to tell anything."""
        self.compared: np.ndarray = (~np.isnan(self._known)).sum(axis=1)
        """For each known row, how many of its values can be compared."""
        may_differ = np.floor((1 - _MOST_VALUES) * self.compared).astype(int)
        self.may_differ: np.ndarray = np.maximum(may_differ, self.compared >= _FEWEST_VALUES_TO_FORGIVE_ONE)
        """For each known row, in how many values a row may differ and still agree in most."""

    def under_present_names(self, values: dict[str, str]) -> dict[str, str]:
        """Give a known row's values under the names that their columns have now."""
        return {self._new_names.get(name, name): text for name, text in values.items()}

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


def _compare_columns(
    known: Sequence[RowMarks], cohort: Cohort
) -> tuple[dict[str, _ColumnComparison], dict[str, str]]:
    """Compare each column that the marks name. Also give the new names of those that were renamed."""
    names = sorted({name for marks in known for name in marks.values})
    considered = columns_for_marks(cohort)
    unclaimed = considered.columns.difference([*names, *FACTS])
    comparisons = {}
    new_names = {}
    for name in names:
        texts = [marks.values.get(name) for marks in known]
        if name in FACTS:
            if considered[name].notna().any():
                comparisons[name] = _ColumnComparison.of(texts, considered[name])
        elif name in cohort.predictors:
            comparisons[name] = _ColumnComparison.of(texts, cohort.predictors[name])
        elif len(unclaimed):
            found = {
                other: _ColumnComparison.of(texts, considered[other]).fraction_found() for other in unclaimed
            }
            likeliest = max(found, key=found.__getitem__)
            if found[likeliest] >= _MOST_VALUES:
                comparisons[name] = _ColumnComparison.of(texts, considered[likeliest])
                new_names[name] = likeliest
    return comparisons, new_names
