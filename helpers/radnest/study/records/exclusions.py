"""This module finds the rows that the user left out, whatever those rows are called by now."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from radnest.cohort.loading import Cohort
from radnest.cohort.patients.matching import loose_id
from radnest.cohort.recognition import RowMarks, marks_of, patient_keys, recognise
from radnest.study.records.changes import ABSENT, Change
from radnest.study.records.inputs import ExcludedRows, Inputs


@dataclass(frozen=True)
class UserExclusions:
    """These are the user's exclusions, as they apply to the sheet as it is now."""

    inputs: Inputs
    cohort: Cohort

    @cached_property
    def reasons(self) -> dict[str, str]:
        """The reason for each row that is left out, by the row's present name."""
        reasons = {}
        for entry, rows in self._rows_of_each_entry.items():
            reasons.update(dict.fromkeys(self.cohort.rows.index[rows], self.inputs.excluded[entry]))
        return reasons

    @property
    def not_in_the_sheet(self) -> list[str]:
        """The entries that no row answers to."""
        return [entry for entry, rows in self._rows_of_each_entry.items() if not rows]

    def rows_called(self, name: str) -> list[int]:
        """Give the row of this name, or else all rows of the patient whom it names."""
        index = self.cohort.rows.index
        if name in index:
            return [index.get_loc(name)]
        key = loose_id(name)
        by_name = [row for row, own in enumerate(index) if loose_id(own) == key]
        return by_name or [row for row, marks in enumerate(self._marks) if key in patient_keys(marks)]

    def changes_to_exclude(self, name: str, reason: str) -> list[Change]:
        """Give the changes to the inputs that leave out the row or the patient of this name."""
        rows = self.rows_called(name)
        entry = name
        while entry in self.inputs.excluded and self._rows_of_each_entry[entry] != rows:
            entry += "*"  # That entry is about another row, which once had this name.
        return [Change(("excluded", entry), reason), *self._changes_to_mark(entry, name, rows)]

    def changes_to_include(self, name: str) -> list[Change]:
        """Give the changes that take back the row or the patient of this name, and nobody else."""
        rows = set(self.rows_called(name))
        entries = [entry for entry, own in self._rows_of_each_entry.items() if rows.intersection(own)]
        if not self._rows_of_each_entry.get(name):
            entries.append(name)
        changes = []
        for entry in entries:
            changes += [Change(("excluded", entry), ABSENT), Change(("excluded_rows", entry), ABSENT)]
            for row in set(self._rows_of_each_entry.get(entry, ())) - rows:
                changes += self.changes_to_exclude(self.cohort.rows.index[row], self.inputs.excluded[entry])
        return changes

    def changes_to_refresh_marks(self) -> list[Change]:
        """Give the changes that note each excluded row as it is now, so that later edits do not add up."""
        changes = []
        for entry, rows in self._rows_of_each_entry.items():
            earlier = self.inputs.excluded_rows.get(entry)
            if earlier is None:
                changes += self._changes_to_mark(entry, entry, rows)
            elif rows:
                present = earlier.model_copy(update={"rows": tuple(self._marks[row] for row in rows)})
                if present != earlier:
                    changes.append(Change(("excluded_rows", entry), present))
        return changes

    def _changes_to_mark(self, entry: str, name: str, rows: Sequence[int]) -> list[Change]:
        if not rows:
            return []
        first = self._marks[rows[0]]
        has_other_rows = self.cohort.names.ids.count(first.id or "") > len(rows)
        names_the_patient = loose_id(name) in patient_keys(first) and not has_other_rows
        marks = ExcludedRows(rows=tuple(self._marks[row] for row in rows), whole_patient=names_the_patient)
        return [Change(("excluded_rows", entry), marks)]

    @cached_property
    def _marks(self) -> list[RowMarks]:
        return marks_of(self.cohort)

    @cached_property
    def _rows_of_each_entry(self) -> dict[str, list[int]]:
        rows_of = {}
        for entry in self.inputs.excluded:
            known = self.inputs.excluded_rows.get(entry)
            if known is None:
                rows_of[entry] = self.rows_called(entry)
            else:
                rows_of[entry] = self._find_again(entry, known)
        return rows_of

    def _find_again(self, entry: str, known: ExcludedRows) -> list[int]:
        places = recognise(known.rows, self.cohort, bool(self.inputs.scans))
        rows = {place for place in places if place is not None}
        if not known.whole_patient:
            return sorted(rows)

        # The patient's further lesions go too: by the ID that was found, or by the old one if it still holds.
        ids = {loose_id(self.cohort.names.ids[row]) for row in rows}
        old_ids = {loose_id(marks.id or "") for marks in known.rows}
        if ids <= old_ids:
            ids = old_ids | ({loose_id(entry)} & patient_keys(known.rows[0]))
        rows.update(row for row, marks in enumerate(self._marks) if ids & _own_keys(marks))
        return sorted(rows)


def _own_keys(marks: RowMarks) -> set[str]:
    """Give a row's keys without its patient's name, which may be no more than the ID of their first row."""
    return patient_keys(marks.model_copy(update={"patient": ""}))
