"""This module finds the rows that the user left out, whatever those rows are called by now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from radnest.cohort.counting import A_COPY, A_COPY_UNDER_ANOTHER_ID
from radnest.cohort.loading import draft_cohort
from radnest.cohort.patients.identity import with_lesion, without_lesion
from radnest.cohort.patients.matching import loose_id
from radnest.cohort.recognition import PresentRows, Recognised
from radnest.cohort.row_marks import RowMarks, patient_keys
from radnest.protocol import Protocol
from radnest.study.records.changes import ABSENT, Change
from radnest.study.records.earlier_rows import read_rows, write_rows
from radnest.study.records.inputs import ExcludedRows, Inputs
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder
from radnest.study.store.keys import checksum


@dataclass(frozen=True)
class _Found:
    """This is what has become of the rows of one exclusion."""

    rows: list[int]
    gone: list[RowMarks]


class _EarlierSheet:
    """This says what has become of each row of an earlier sheet."""

    def __init__(self, earlier: list[RowMarks], results: list[Recognised]) -> None:
        self.places = {result.place for result in results if result.place is not None}
        """The present places of those that are still there."""
        self._by_name = defaultdict(list)
        for marks, result in zip(earlier, results, strict=True):
            self._by_name[marks.name].append((marks, result))

    def result_for(self, wanted: RowMarks) -> Recognised | None:
        """Say what has become of the row with these marks, or give None if that sheet did not have it."""
        for marks, result in self._by_name.get(wanted.name, ()):
            if marks == wanted:
                return result
        return None


class RowFinder:
    """This finds rows in one reading of the sheet. It remembers what it has worked out about that reading."""

    def __init__(self, present: PresentRows, folder: Folder) -> None:
        self.present = present
        self._folder = folder
        self._recognised: dict[str, _EarlierSheet] = {}

    @cached_property
    def saved_as(self) -> str:
        """The checksum under which the marks of the present rows lie. They are saved when it is asked for."""
        return self.save_with([])

    def save_with(self, gone: list[RowMarks]) -> str:
        """Save the marks of the present rows together with some that are gone, and give their checksum."""
        return write_rows(self._folder, self.present.marks + gone)

    def rows_called(self, name: str) -> list[int]:
        """Give the row of this name, or else all rows of the patient whom it names."""
        index = self.present.cohort.rows.index
        if name in index:
            return [index.get_loc(name)]
        key = loose_id(name)
        return self._rows_by_loose_name.get(key) or self.present.rows_with_key.get(key, [])

    def find_again(self, known: ExcludedRows) -> _Found:
        """Find an exclusion's rows. If it is of a whole patient, any further lesions are among them."""
        earlier = self._recognise_earlier_sheet(known.sheet)
        results = []
        for marks in known.rows:
            results.append(earlier.result_for(marks) or self.present.recognise([marks])[0])

        rows = {result.place for result in results if result.place is not None}
        if known.whole_patient:
            for row in list(rows):
                rows.update(self.present.rows_of_patient[self.present.cohort.patients[row]])
            for result in results:
                for key in patient_keys(result.marks):
                    rows.update(set(self.present.rows_with_key.get(key, ())) - earlier.places)
        return _Found(sorted(rows), [result.marks for result in results if result.place is None])

    def is_whole_patient(self, name: str, rows: Sequence[int]) -> bool:
        """Tell whether a name is that of a patient, and these are all of that patient's rows."""
        cohort = self.present.cohort
        first = self.present.marks[rows[0]]
        others = set(self.present.rows_of_patient[cohort.patients[rows[0]]]) - set(rows)
        if any(cohort.rows["reason"].iloc[row] not in (A_COPY, A_COPY_UNDER_ANOTHER_ID) for row in others):
            return False
        names_of_the_patient = {without_lesion(first.patient)}
        if without_lesion(first.id or "") != loose_id(first.id or ""):
            names_of_the_patient.add(without_lesion(first.id or ""))
        return loose_id(name) in names_of_the_patient

    def _recognise_earlier_sheet(self, key: str) -> _EarlierSheet:
        if key not in self._recognised:
            earlier = read_rows(self._folder, key)
            self._recognised[key] = _EarlierSheet(earlier, self.present.recognise(earlier))
        return self._recognised[key]

    @cached_property
    def _rows_by_loose_name(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, marks in enumerate(self.present.marks):
            names = {marks.name}
            if marks.id and marks.lesion:
                names.add(with_lesion(marks.id, marks.lesion))
            for key in set(map(loose_id, names)):
                rows[key].append(row)
        return dict(rows)


class LastReading:
    """This spares reading a sheet again for each of many exclusions, while it and the settings stand."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._last: tuple[object, RowFinder] | None = None

    def finder(
        self, paths: list[Path], protocol: Protocol, with_scans: bool, volumes: Path | None
    ) -> RowFinder:
        """Give a finder of rows in these sheets, read as `draft_cohort` reads them."""
        contents = [(path, checksum(read_if_there(path) or b"")) for path in [*paths, volumes] if path]
        state = (contents, volumes, protocol, with_scans)
        if self._last is None or self._last[0] != state:
            cohort = draft_cohort(paths, protocol, with_scans, volumes)
            names_its_scans = ((cohort.rows["scan"] != "") & (cohort.rows["mask"] != "")).any()
            present = PresentRows(cohort, with_scans or bool(names_its_scans))
            self._last = (state, RowFinder(present, self._folder))
        return self._last[1]


@dataclass(frozen=True)
class UserExclusions:
    """These are the user's exclusions, as they apply to the sheet as it is now."""

    inputs: Inputs
    finder: RowFinder

    @cached_property
    def reasons(self) -> dict[str, str]:
        """The reason for each row that is left out, by the row's present name."""
        reasons = {}
        for entry, reason in self.inputs.excluded.items():
            for row in self._find(entry).rows:
                reasons[self._name_of(row)] = reason
        return reasons

    @property
    def not_in_the_sheet(self) -> list[str]:
        """The entries that no row answers to."""
        return [entry for entry in self.inputs.excluded if not self._find(entry).rows]

    def rows_called(self, name: str) -> list[int]:
        """Give the row of this name, or else all rows of the patient whom it names."""
        return self.finder.rows_called(name)

    def changes_to_exclude(self, name: str, reason: str) -> list[Change]:
        """Give the changes to the inputs that leave out the row or the patient of this name."""
        rows = self.rows_called(name)
        entry = name
        while entry in self.inputs.excluded and self._find(entry).rows != rows:
            entry += "*"  # That entry is about another row, which once had this name.
        changes = [Change(("excluded", entry), reason)]
        if entry not in self.inputs.excluded_rows:
            changes += self._changes_to_mark(entry, name, rows)
        return changes

    def changes_to_include(self, name: str) -> list[Change]:
        """Give the changes that take back the row or the patient of this name, and nobody else."""
        rows = self.rows_called(name)
        is_whole_patient = bool(rows) and self.finder.is_whole_patient(name, rows)
        changes = []
        for entry, reason in self.inputs.excluded.items():
            found = self._find(entry)
            is_about_somebody_absent = entry == name and not found.rows and not rows
            if set(rows).isdisjoint(found.rows) and not is_about_somebody_absent:
                continue
            if (
                rows and found.gone and not is_whole_patient
            ):  # The entry stays, for the lesions that are away.
                away = ExcludedRows(
                    rows=tuple(found.gone), whole_patient=False, sheet=self.finder.save_with(found.gone)
                )
                changes.append(Change(("excluded_rows", entry), away))
            else:
                changes += [Change(("excluded", entry), ABSENT), Change(("excluded_rows", entry), ABSENT)]
            for row in sorted(set(found.rows) - set(rows)):
                changes += self.changes_to_exclude(self._name_of(row), reason)
        return changes

    def changes_to_refresh_marks(self) -> list[Change]:
        """Give the changes that note each excluded row as it is now, so that later edits do not add up."""
        if not self.inputs.excluded:
            return []
        found_for = {entry: self._find(entry) for entry in self.inputs.excluded}
        gone = []
        for found in found_for.values():
            gone += [marks for marks in found.gone if marks not in gone]
        sheet = self.finder.save_with(gone)

        changes = []
        for entry, found in found_for.items():
            earlier = self.inputs.excluded_rows.get(entry)
            if earlier is None:
                changes += self._changes_to_mark(entry, entry, found.rows)
                continue
            rows = [self.finder.present.marks[row] for row in found.rows] + found.gone
            present = earlier.model_copy(update={"rows": tuple(rows), "sheet": sheet})
            if present != earlier:
                changes.append(Change(("excluded_rows", entry), present))
        return changes

    def _changes_to_mark(self, entry: str, name: str, rows: Sequence[int]) -> list[Change]:
        if not rows:
            return []
        marks = ExcludedRows(
            rows=tuple(self.finder.present.marks[row] for row in rows),
            whole_patient=self.finder.is_whole_patient(name, rows),
            sheet=self.finder.saved_as,
        )
        return [Change(("excluded_rows", entry), marks, before=ABSENT)]

    def _find(self, entry: str) -> _Found:
        known = self.inputs.excluded_rows.get(entry)
        if known is None:
            return _Found(self.rows_called(entry), [])
        return self.finder.find_again(known)

    def _name_of(self, row: int) -> str:
        return self.finder.present.marks[row].name
