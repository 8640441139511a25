"""This module recognises a row that was seen before, whatever has since happened to its name or its place.

A row's name is no identity. Excel saves 005 as 5, P1 becomes P1_1 once any patient has a second lesion, and
rows without IDs are named by their places. So a record about a row also keeps some of the row's values.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from pydantic import BaseModel

from radnest.cohort.loading import Cohort
from radnest.cohort.patients.identity import LESION_WORD, with_lesion
from radnest.cohort.patients.matching import loose_id, match_ids

_VALUES_KEPT = 12
_ROWS_THAT_SHOW_VARIETY = 200
_MOST_COLUMNS_CONSIDERED = 200
_FEWEST_VALUES = 3
_MOST_VALUES = 0.7
_CHANCE_MATCHES_ALLOWED = 1e-3


class RowMarks(BaseModel, frozen=True):
    """These are the marks by which a row is known again."""

    name: str
    """What the row was called. A record that the user wrote has nothing more."""
    id: str | None = None
    """What the column of IDs held, or "" if there was none."""
    lesion: str = ""
    patient: str = ""
    values: dict[str, str] = {}
    """Some of its predictors, rounded so that saving the sheet with fewer digits changes nothing."""


def marks_of(cohort: Cohort) -> list[RowMarks]:
    """Give the marks of each row."""
    considered = cohort.predictors[sorted(cohort.predictors)[:_MOST_COLUMNS_CONSIDERED]]
    variety = considered.head(_ROWS_THAT_SHOW_VARIETY).nunique()
    most_varied = variety.sort_values(ascending=False, kind="stable").index[:_VALUES_KEPT]
    texts = {column: _rounded(cohort.predictors[column]) for column in most_varied}

    names = cohort.names
    marks = []
    for row, name in enumerate(names.index):
        values = {column: texts[column][row] for column in most_varied}
        if names.has_ids:
            own = RowMarks(
                name=name,
                id=names.ids[row],
                lesion=names.lesions[row],
                patient=cohort.patients[row],
                values=values,
            )
        else:
            own = RowMarks(name=name, id="", values=values)
        marks.append(own)
    return marks


def recognise(known: Sequence[RowMarks], cohort: Cohort, with_scans: bool) -> list[int | None]:
    """Give the present place of each known row, or None for one that is gone. No place is given twice.

    Where IDs and values disagree, the values decide in a table of features, since they are all that a model
    sees of a patient. With scans, the IDs decide, since the scans go by them.
    """
    search = _Recognition(known, cohort)
    search.pair_by_id(must_agree=True)
    if with_scans:
        search.pair_by_id(must_agree=False)
    search.pair_by_values(must_be_telling=True)
    search.pair_by_id(must_agree=False)
    search.pair_by_values(must_be_telling=False)
    search.pair_by_name()
    return search.places


def patient_keys(marks: RowMarks) -> set[str]:
    """Give keys that the rows of one patient share, even if they were never in the sheet together."""
    if marks.id == "" or (marks.id is None and re.fullmatch(r"row-\d+", marks.name)):
        return set()
    own_id = loose_id(marks.id or marks.name.partition("#")[0])
    without_lesion = re.sub(rf"(?<=\d) ({LESION_WORD}) \d\d?$", "", own_id)
    return {own_id, without_lesion, loose_id(marks.patient)} - {""}


def _rounded(column: pd.Series) -> list[str]:
    if column.dtype == object:
        return [text or "" for text in column]
    return ["" if np.isnan(value) else f"{value:.4g}" for value in column]


class _Recognition:
    """This pairs known rows with present ones, in several passes from the surest to the least sure."""

    def __init__(self, known: Sequence[RowMarks], cohort: Cohort) -> None:
        self.places: list[int | None] = [None] * len(known)
        self._known = known
        self._names = cohort.names
        self._is_free = np.ones(len(cohort.rows), bool)

        # Each value is replaced by a code. Its surprise is −ln of the chance that another row has it too.
        columns = {column for marks in known for column in marks.values if column in cohort.predictors}
        self._codes: dict[str, np.ndarray] = {}
        self._code_of: dict[str, dict[str, int]] = {}
        self._surprise: dict[str, np.ndarray] = {}
        for column in columns:
            codes, texts = pd.factorize(np.array(_rounded(cohort.predictors[column]), object))
            self._codes[column] = codes
            self._code_of[column] = {text: code for code, text in enumerate(texts)}
            self._surprise[column] = np.log(len(codes) / np.bincount(codes))

    def pair_by_id(self, must_agree: bool) -> None:
        """Pair rows with the same ID and lesion. If the values must agree too, the best agreement wins."""
        if not self._names.has_ids:
            return
        rows_with = defaultdict(list)
        for row, (own_id, lesion) in enumerate(zip(self._names.ids, self._names.lesions, strict=True)):
            rows_with[loose_id(own_id), loose_id(lesion)].append(row)

        def best_row(marks: RowMarks) -> tuple[float, int] | None:
            rows = np.array(rows_with[loose_id(marks.id or ""), loose_id(marks.lesion)], int)
            rows = rows[self._is_free[rows]]
            if not len(rows):
                return None
            agreement, _ = self._compare(marks, rows)
            if must_agree and agreement.max() < 1:
                return None
            return agreement.max(), rows[agreement.argmax()]

        self._pair(best_row)

    def pair_by_values(self, must_be_telling: bool) -> None:
        """Pair rows whose values mostly agree: beyond chance, or else only where there are no IDs."""
        least_surprise = np.log(len(self._is_free) / _CHANCE_MATCHES_ALLOWED)

        def best_row(marks: RowMarks) -> tuple[float, int] | None:
            rows = np.flatnonzero(self._is_free)
            both_have_ids = marks.id and self._names.has_ids
            if not len(rows) or not self._compared_columns(marks) or (both_have_ids and not must_be_telling):
                return None
            agreement, surprise = self._compare(marks, rows)
            best = agreement.argmax()
            if must_be_telling:
                has_enough = len(self._compared_columns(marks)) >= _FEWEST_VALUES
                fits = has_enough and surprise[best] >= least_surprise and agreement[best] >= _MOST_VALUES
            else:
                fits = agreement[best] >= _MOST_VALUES
            return (agreement[best], rows[best]) if fits else None

        self._pair(best_row)

    def pair_by_name(self) -> None:
        """Pair the rows of which nothing but a name can be compared."""
        for present_names in (self._names.index, map(with_lesion, self._names.ids, self._names.lesions)):
            free_rows = {name: row for row, name in enumerate(present_names) if self._is_free[row]}
            waiting: dict[str, int] = {}
            for number, marks in enumerate(self._known):
                has_only_a_name = marks.id is None or (not marks.id and not self._compared_columns(marks))
                if self.places[number] is None and has_only_a_name:
                    waiting.setdefault(marks.name, number)
            for name, present_name in match_ids(waiting, free_rows).pairs.items():
                self._take(waiting[name], free_rows[present_name])

    def _pair(self, best_row: Callable[[RowMarks], tuple[float, int] | None]) -> None:
        """Give each waiting row its best free row. Those with the closest agreement choose first."""
        agreements = {}
        for number, marks in enumerate(self._known):
            best = best_row(marks) if self.places[number] is None else None
            if best:
                agreements[number] = best
        for number in sorted(agreements, key=lambda number: -agreements[number][0]):
            best = agreements[number]
            if not self._is_free[best[1]]:
                best = best_row(self._known[number])
            if best:
                self._take(number, best[1])

    def _take(self, number: int, row: int) -> None:
        self.places[number] = int(row)
        self._is_free[row] = False

    def _compared_columns(self, marks: RowMarks) -> list[str]:
        return [column for column in marks.values if column in self._codes]

    def _compare(self, marks: RowMarks, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give, for each of these rows, the fraction of the marks' values that it has, and their surprise."""
        columns = self._compared_columns(marks)
        agreeing = np.zeros(len(rows))
        surprise = np.zeros(len(rows))
        for column in columns:
            code = self._code_of[column].get(marks.values[column])
            if code is not None:
                has_it = self._codes[column][rows] == code
                agreeing += has_it
                surprise += has_it * self._surprise[column][code]
        return agreeing / max(len(columns), 1), surprise
