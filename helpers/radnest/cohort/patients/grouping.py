"""This module finds the rows that are one patient's, so that they stay together in every split and interval.

Keeping rows together is the safe reading, so it is taken without a question, and the user is told. Rows are
one patient's if they share an ID, or a value in another column that names patients, or the first part of an
ID such as ``P7_L2``, or all but equal measurements.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from radnest.cohort.columns import header_cues, value_cues
from radnest.cohort.columns.template import suggestions
from radnest.cohort.patients.id_column import MOST_ROWS_A_PATIENT, names_patients
from radnest.cohort.patients.id_parts import USUAL_LESIONS_A_PATIENT, IdStems, stems_of_ids
from radnest.cohort.patients.identity import RowNames
from radnest.cohort.patients.likeness import Likeness, RankedRows, find_twins, likeness_within
from radnest.cohort.patients.matching import first_spelling, loose_id
from radnest.cohort.reading.dates import looks_like_dates
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.sheets import Sheet
from radnest.columns import image_group
from radnest.errors import InputError, counted, listing

Keys = Sequence[str | float | None]
"""Something for each row, such that rows with an equal key may be one patient's. None is no key."""

_FEWEST_PATIENTS = 8
_MOST_COLUMNS_COMPARED = 64
_MOST_COLUMNS_TRIED = 40
_FEWEST_VALUES_OF_A_MEASUREMENT = 8
_LONGEST_COURSE_YEARS = 15
_VARIED_AGES_SD = 4
_SIX_DIGITS = 100_000
_EXAMPLES = 4
_PLACEHOLDER = re.compile(r"0+|9{3,}|x+|none")
_TO_UNDO = "If that is wrong, set table.find_patients to false."


@dataclass(frozen=True)
class Grouping:
    """This says whose each row is."""

    patients: list[str]
    """A name for each row's patient."""
    headers: list[str]
    """The columns, besides the IDs, that were found to name patients."""
    twins: list[tuple[int, int]]
    """The pairs of rows that nothing but their all but equal values shows to be one patient's."""

    @property
    def groups(self) -> list[str]:
        """Each row's patient, as the engine takes it: all are empty if every row is another patient."""
        if len(set(self.patients)) == len(self.patients):
            return [""] * len(self.patients)
        return self.patients


def find_patients(sheet: Sheet, names: RowNames) -> Grouping:
    """Find each row's patient, and say in the sheet's log how."""
    patients = _patients_as_stated(sheet, names)
    headers = []
    twins = []
    if sheet.settings.find_patients and sheet.settings.columns.get("id") != "":
        search = _Search(sheet, names)
        patients = search.apart_by_site(patients)
        for header, keys in search.certain_links():
            patients = _link(patients, keys, header, sheet)
            headers.append(header)
        if len(set(patients)) == len(patients):
            for header, keys in search.links_shown_by_likeness():
                patients = _link(patients, keys, header, sheet)
                if suggestions(header) != ["age"]:
                    headers.append(header)
                break
        twins = [(one, other) for one, other in find_twins(search.rows) if patients[one] != patients[other]]
        patients = _link_twins(patients, twins, names, sheet)

    if not names.has_ids:
        sheet.log.notes.append("No column of IDs was found, so the rows are named by their places.")
    rows_of = Counter(patients)
    if len(rows_of) < len(patients):
        with_several = sum(count > 1 for count in rows_of.values())
        sheet.log.notes.append(
            f"The sheet's {len(patients):,} rows are of {counted(len(rows_of), 'patient')}. It has several "
            f"rows for {counted(with_several, 'patient')}, which stay together in every split."
        )
    return Grouping(patients, [header for header in headers if header != sheet.headers.get("id")], twins)


def _patients_as_stated(sheet: Sheet, names: RowNames) -> list[str]:
    """Give each row's patient by its ID, or by the column of patients where the IDs are those of lesions."""
    ids = first_spelling(names.ids)
    others = [column for header, column in sheet.table.columns.items() if header != sheet.headers.get("id")]
    header = sheet.role("group") or next((column.header for column in others if names_patients(column)), None)
    if header is None:
        return ids
    patient_of: dict[str, str] = {}
    for name, patient in zip(ids, first_spelling(sheet.table[header].texts), strict=True):
        if patient and patient_of.setdefault(name, patient) != patient:
            raise InputError(
                f"In {sheet.table.label} the ID {name} stands under both {patient_of[name]} and {patient} in "
                f"the column '{header}', so its rows could fall on both sides of a split. "
                "Correct the sheet, or name the column of patients in table.id."
            )
    return [patient_of.get(name, name) for name in ids]


def _merged(patients: list[str], pairs: Sequence[tuple[int, int]]) -> list[str]:
    """Give the patients after the two rows of each pair have become one patient's."""
    merged_into: dict[str, str] = {}

    def present_name(patient: str) -> str:
        while patient in merged_into:
            patient = merged_into[patient]
        return patient

    for one, other in pairs:
        kept, gone = sorted([present_name(patients[one]), present_name(patients[other])])
        if kept != gone:
            merged_into[gone] = kept
    return list(map(present_name, patients))


def _link(patients: list[str], keys: Keys, header: str, sheet: Sheet) -> list[str]:
    first_row_with: dict[object, int] = {}
    pairs = [(first_row_with.setdefault(key, row), row) for row, key in enumerate(keys) if key is not None]
    linked = _merged(patients, pairs)
    if linked != patients and header == sheet.headers.get("id"):
        one, other = next(pair for pair in pairs if patients[pair[0]] != patients[pair[1]])
        ids = sheet.table[header].typed
        sheet.log.notes.append(
            f"IDs such as {ids[one]} and {ids[other]} are taken as one patient's. {_TO_UNDO}"
        )
    elif linked != patients:
        sheet.log.notes.append(f"Rows with the same '{header}' are taken as one patient's. {_TO_UNDO}")
    return linked


def _link_twins(
    patients: list[str], twins: list[tuple[int, int]], names: RowNames, sheet: Sheet
) -> list[str]:
    if twins:
        pairs = listing([f"{names.index[one]} with {names.index[other]}" for one, other in twins], _EXAMPLES)
        sheet.log.notes.append(
            f"Some rows have equal or all but equal values, and are taken as one patient's: {pairs}. "
            f"{_TO_UNDO}"
        )
    return _merged(patients, twins)


@dataclass(frozen=True)
class _Search:
    """This looks through a sheet for whatever else names the patient."""

    sheet: Sheet
    names: RowNames

    def apart_by_site(self, patients: list[str]) -> list[str]:
        """Part the rows of one ID if they are plainly different people, whose hospitals each count from 1."""
        if len(set(patients)) == len(patients) or not self._is_contradicted(patients):
            return patients
        for header, column in self.sheet.table.columns.items():
            if header == self.sheet.role("site") or header_cues.says_site(header):
                within_site = [
                    f"{site} {patient}" for site, patient in zip(column.texts, patients, strict=True)
                ]
                if not self._is_contradicted(within_site):
                    self.sheet.log.notes.append(f"The same ID under another '{header}' is another patient's.")
                    return within_site
        self.sheet.log.notes.append(
            "Rows with the same ID often differ in sex or age. If they are different people, correct the IDs."
        )
        return patients

    def certain_links(self) -> Iterator[tuple[str, Keys]]:
        """Yield the keys that name patients by their header or by their form, with their column's header."""
        for column in self._columns_with_repeats:
            keys = _keys_in(column)
            earlier = self.sheet.settings.proposed.get(column.header)
            if earlier and earlier.role == "patient":
                yield column.header, keys
            elif _is_named_for_patients(column) or _holds_hospital_numbers(column):
                if not self._is_contradicted(keys):
                    yield column.header, keys
            elif _holds_codes(column) and self._is_borne_out(column.header, keys):
                yield column.header, keys
        for stems in self._stems_of_ids:
            header = self.sheet.headers["id"]
            name_lesions = stems.rests_name_lesions and not self._is_contradicted(stems.of_rows)
            is_borne_out = stems.could_be_patients and self._is_borne_out(header, stems.of_rows)
            if name_lesions or is_borne_out or self._ages_agree(stems.of_rows):
                yield header, stems.of_rows
                break

    def links_shown_by_likeness(self) -> Iterator[tuple[str, Keys]]:
        """Yield the keys whose rows are as alike as one patient's lesions are, the likeliest first."""
        candidates: list[tuple[str, Keys]] = []
        candidates += [(self.sheet.headers["id"], stems.of_rows) for stems in self._stems_of_ids]
        candidates += [(column.header, _keys_in(column)) for column in self._columns_with_repeats]
        candidates += self._ages_and_sexes()
        candidates.sort(key=lambda candidate: -len(set(candidate[1])))  # A coarser key mixes patients.
        for header, keys in candidates:
            likeness = self._likeness(header, keys)
            if likeness and likeness.is_strong and not self._is_contradicted(keys):
                yield header, keys

    def _is_borne_out(self, header: str, keys: Keys) -> bool:
        """Tell whether codes can be patients, and not surgeons or batches: their rows are somewhat alike.

        Where there is too little to go by, keeping the rows together is the safe reading.
        """
        if self._is_contradicted(keys):
            return False
        likeness = self._likeness(header, keys)
        return likeness is None or likeness.is_noticeable or self._ages_agree(keys)

    def _likeness(self, header: str, keys: Keys) -> Likeness | None:
        rows = self.rows
        if header in self._measurements:
            rows = rows.without(list(self._measurements).index(header))
        return likeness_within(keys, rows)

    def _ages_agree(self, keys: Keys) -> bool:
        """Tell whether rows with one key nearly always have one age, although the ages vary."""
        if not self.sheet.has("age"):
            return False
        ages = pd.Series(self.sheet.column("age").numbers.values)
        by_key = ages.groupby(pd.Series(keys))
        agree = (by_key.max() - by_key.min() <= 1)[by_key.count() > 1]
        return bool(len(agree) >= _FEWEST_PATIENTS and agree.mean() > 3 / 4 and ages.std() > _VARIED_AGES_SD)

    @cached_property
    def rows(self) -> RankedRows:
        """The rows' measurements."""
        return RankedRows.of(list(self._measurements.values()), len(self.sheet))

    @cached_property
    def _measurements(self) -> dict[str, np.ndarray]:
        """Some columns of numbers or dates with many values. The sheet's order has no say in which."""
        not_measured = {self.sheet.headers.get("id"), self.sheet.role("outcome"), self.sheet.role("group")}
        headers = []
        measurements = {}
        for header, column in self.sheet.table.columns.items():
            if header in not_measured:
                continue
            if len(column.numbers.known) > len(self.sheet) / 2:
                headers.append(header)
            elif len(set(column.filled)) > len(self.sheet) / 4 + 1 and looks_like_dates(column.filled):
                codes, _ = pd.factorize(np.array([text or None for text in column.texts]), sort=True)
                measurements[header] = np.where(codes < 0, np.nan, codes)
        every_nth = -(-len(headers) // _MOST_COLUMNS_COMPARED) or 1
        for header in sorted(headers)[::every_nth]:
            column = self.sheet.table[header]
            is_assigned = value_cues.looks_like_row_numbers(column) or value_cues.looks_like_hospital_numbers(
                column
            )
            is_a_label = column.numbers.are_whole and header_cues.says_identifier(header)
            has_many_values = len(np.unique(column.numbers.known)) >= _FEWEST_VALUES_OF_A_MEASUREMENT
            if has_many_values and not is_assigned and not is_a_label:
                measurements[header] = column.numbers.values
        return measurements

    @cached_property
    def _columns_with_repeats(self) -> list[SheetColumn]:
        """The columns of texts or whole numbers that have no other role, and whose many values repeat."""
        sheet = self.sheet
        taken: set[str | None] = {
            header for name, header in sheet.headers.items() if name != "treatment_date"
        }
        taken.update(map(sheet.role, ("outcome", "time", "group", "site", "survival_time")))
        if sheet.settings.predictors != "all":
            taken.update(map(sheet.table.find, sheet.settings.predictors))

        columns = []
        for header, column in sheet.table.columns.items():
            is_fractional = column.numbers.are_plain and not column.numbers.are_whole
            is_settled = sheet.statement(header).role not in (None, "identifier")
            if header in taken or is_fractional or is_settled or image_group(header):
                continue
            if _could_name_patients(_keys_in(column), header_cues.says_patient(header)):
                columns.append(column)
        columns.sort(key=lambda column: not header_cues.says_patient(column.header))
        return columns[:_MOST_COLUMNS_TRIED]

    @cached_property
    def _stems_of_ids(self) -> list[IdStems]:
        if not self.names.has_ids:
            return []
        found = stems_of_ids(self.names.ids)
        return [one for one in found if _could_name_patients(one.of_distinct_ids, one.rests_name_lesions)]

    def _ages_and_sexes(self) -> list[tuple[str, Keys]]:
        """Give keys for a sheet that names no patients: runs of equal age and sex, and those values."""
        if not self.sheet.has("age"):
            return []
        values = pd.Series(self.sheet.texts("age")) + " " + pd.Series(self.sheet.texts("sex"))
        runs = (values != values.shift()).cumsum()
        keys_by_age = [f"{value} {run}" for value, run in zip(values, runs, strict=True)]
        return [(self.sheet.headers["age"], keys) for keys in (keys_by_age, list(values))]

    def _is_contradicted(self, keys: Keys) -> bool:
        """Tell whether rows with one key often differ in sex, or in age by more than a course of illness."""
        sexes = pd.Series([text[:1].casefold() or None for text in self.sheet.texts("sex")], dtype=object)
        ages = pd.Series(np.nan, sexes.index)
        if self.sheet.has("age"):
            ages = pd.Series(self.sheet.column("age").numbers.values)
        by_key = pd.DataFrame({"sex": sexes, "age": ages}).groupby(pd.Series(keys))
        differ = (by_key["sex"].nunique() > 1) | (
            by_key["age"].max() - by_key["age"].min() > _LONGEST_COURSE_YEARS
        )
        return bool(differ[by_key.size() > 1].mean() > 1 / 4)


def _keys_in(column: SheetColumn) -> Keys:
    """Give a column's values as keys, without those that only stand in for a missing one."""
    keys: list[str | float | None] = []
    for text, number in zip(column.texts, column.numbers.values, strict=True):
        if not text or _PLACEHOLDER.fullmatch(text.casefold()):
            keys.append(None)
        elif column.numbers.are_plain:
            keys.append(float(number))
        else:
            keys.append(loose_id(text))
    return keys


def _could_name_patients(keys: Keys, is_named_so: bool) -> bool:
    """Tell whether there are many keys, of which some repeat and none fills a quarter of the rows."""
    rows_with = Counter(key for key in keys if key is not None)
    fewest = 2 if is_named_so else _FEWEST_PATIENTS
    if not fewest <= len(rows_with) < rows_with.total():
        return False
    one_is_common = max(rows_with.values()) > max(len(keys) / 4, MOST_ROWS_A_PATIENT)
    return rows_with.total() <= MOST_ROWS_A_PATIENT * len(rows_with) and not one_is_common


def _is_named_for_patients(column: SheetColumn) -> bool:
    """Tell whether a header names patients. A lone surname or given name is shared by strangers."""
    if header_cues.says_personal_name(column.header):
        return sum(" " in text for text in column.filled) > len(column.filled) / 2
    return header_cues.says_patient(column.header)


def _holds_hospital_numbers(column: SheetColumn) -> bool:
    """Tell whether the values are so long that no two patients would share one by chance."""
    if not column.numbers.are_plain:
        return value_cues.have_long_numbers(column) and value_cues.looks_like_numbered_codes(column)
    if value_cues.looks_like_dates_as_numbers(column, ages=None):
        return False
    return value_cues.looks_like_hospital_numbers(column) and bool(
        np.median(column.numbers.known) >= _SIX_DIGITS
    )


def _holds_codes(column: SheetColumn) -> bool:
    """Tell whether the values are codes, five-digit numbers, or running numbers such as 1, 1, 2, 3, 3."""
    if not column.numbers.are_plain:
        return value_cues.looks_like_numbered_codes(column)
    values = column.numbers.known
    steps = np.diff(values)
    _, rows_with = np.unique(values, return_counts=True)
    if value_cues.looks_like_hospital_numbers(column):
        # These may also be day numbers, which repeat by chance. A patient's rows mostly stand together.
        return bool((steps == 0).sum() > (rows_with - 1).sum() / 2)
    counts_up = (steps >= 0).all() and (steps <= 1).mean() > 0.9 and values[0] % 100 <= 1
    return bool(counts_up and np.median(rows_with) <= USUAL_LESIONS_A_PATIENT)
