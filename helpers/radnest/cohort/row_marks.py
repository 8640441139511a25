"""This module notes the marks by which a row can be known again.

A row's name is no identity. Excel saves 005 as 5, P1 becomes P1_1 once any patient has a second lesion, and
rows without IDs are named by their places. So a record about a row also keeps some of the row's values.
"""

import re
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from radnest.cohort.loading import Cohort
from radnest.cohort.patients.identity import without_lesion
from radnest.cohort.patients.matching import loose_id

FACTS = ("(outcome)", "(date)")
"""The names of the values that are kept beside those of predictors."""
_PREDICTORS_KEPT = 12
_MOST_COLUMNS_CONSIDERED = 200
_ROWS_LOOKED_AT = 200
_MOST_DIGITS = 6
_NEARLY_ALL = 0.9


class RowMarks(BaseModel, frozen=True):
    """These are the marks by which a row is known again."""

    name: str
    """What the row was called. A record that the user wrote has nothing more."""
    id: str | None = None
    """What the column of IDs held. It is "" if there was none, or if that ID no longer holds."""
    lesion: str = ""
    patient: str = ""
    scan: str = ""
    """The checksum of its scan and outline, where that is known."""
    values: dict[str, str] = {}
    """Some of its values. A number is written with as many digits as its column had."""
    has_left: bool = False
    """Whether the row was missing from the sheet when that was last read."""


def marks_of(cohort: Cohort, scan_of_row: Mapping[str, str]) -> list[RowMarks]:
    """Give the marks of each row. `scan_of_row` gives the checksums of the scans that are known."""
    columns = columns_for_marks(cohort)
    variety = columns.drop(columns=list(FACTS)).head(_ROWS_LOOKED_AT).nunique()
    most_varied = variety.sort_values(ascending=False, kind="stable").index[:_PREDICTORS_KEPT]
    facts = [name for name in FACTS if columns[name].notna().any()]
    texts = {name: as_texts(columns[name]) for name in [*most_varied, *facts]}

    names = cohort.names
    marks = []
    for row, name in enumerate(names.index):
        own_id = patient = ""
        if names.has_ids:
            own_id = names.ids[row]
            patient = cohort.patients[row]
        values = {column: column_texts[row] for column, column_texts in texts.items()}
        scan = scan_of_row.get(name, "")
        marks.append(
            RowMarks(
                name=name, id=own_id, lesion=names.lesions[row], patient=patient, scan=scan, values=values
            )
        )
    return marks


def columns_for_marks(cohort: Cohort) -> pd.DataFrame:
    """Give the columns from which marks are taken: the first predictors by name, the outcome and the date."""
    predictors = cohort.predictors[sorted(cohort.predictors)[:_MOST_COLUMNS_CONSIDERED]]
    days = (cohort.rows["date"] - pd.Timestamp(0)).dt.days
    return predictors.assign(**dict(zip(FACTS, [cohort.rows["outcome"], days], strict=True)))


def as_texts(column: pd.Series) -> list[str]:
    """Give a column's values as marks hold them. Numbers end at the last digit that the column shows."""
    if not pd.api.types.is_numeric_dtype(column):
        return [str(text).casefold() for text in column.fillna("")]
    numbers = {}
    for value in column.dropna().unique().tolist():
        if np.isfinite(value):
            numbers[value] = Decimal(f"{value:.{_MOST_DIGITS}g}")
    if not numbers:
        return [""] * len(column)

    # A sheet has either a fixed number of decimals or of significant digits. One longer cell has no say.
    examples = [number.normalize().as_tuple() for number in list(numbers.values())[:_ROWS_LOOKED_AT]]
    decimals = max(_most_of([-int(example.exponent) for example in examples]), 0)
    digits = _most_of([len(example.digits) for example in examples])
    text_of = {}
    for value, number in numbers.items():
        last_place = -decimals
        if number and decimals:
            last_place = max(last_place, number.adjusted() - digits + 1)
        elif number:
            last_place = max(last_place, number.adjusted() - _MOST_DIGITS + 1)
        text_of[value] = str(number.quantize(Decimal(1).scaleb(last_place)))
    return [text_of.get(value, "") for value in column.tolist()]


def _most_of(counts: list[int]) -> int:
    return int(np.quantile(counts, _NEARLY_ALL, method="higher"))


def patient_keys(marks: RowMarks) -> set[str]:
    """Give keys that the rows of one patient share, even if they were never in the sheet together."""
    if marks.id == "" or (marks.id is None and re.fullmatch(r"row-\d+", marks.name)):
        return set()
    own_id = loose_id(marks.id or marks.name.partition("#")[0])
    return {own_id, without_lesion(own_id), loose_id(marks.patient)} - {""}
