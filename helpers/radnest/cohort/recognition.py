"""This module recognises the rows that were seen before, whatever has happened to their names or places.

All the rows of the earlier sheet are looked for together. Each then takes its own row, and so none is left
for a look-alike whose row was deleted.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from radnest.cohort.agreement import Agreement
from radnest.cohort.loading import Cohort
from radnest.cohort.patients.identity import lesion_order, with_lesion
from radnest.cohort.patients.matching import loose_id, match_ids
from radnest.cohort.row_marks import RowMarks, marks_of, patient_keys

_CHANCE_MATCHES_ALLOWED = 1e-3
_FEWEST_SHIFTED_ROWS = 3
"""Two rows that have changed places are taken for a correction."""
_FRACTION_EXPLAINED = 0.8
"""A shift explains nearly all the rows that changed. Correcting a whole column explains some by chance."""


@dataclass(frozen=True)
class Recognised:
    """This says what has become of one known row."""

    place: int | None
    """Its place in the sheet, or None if it is gone. No place is given twice."""
    marks: RowMarks
    """The marks by which to look for it next time."""


@dataclass(frozen=True)
class PresentRows:
    """These are the rows of the sheet as it is now."""

    cohort: Cohort
    with_scans: bool
    scan_of_row: Mapping[str, str] = field(default_factory=dict)
    """The checksum of each row's scan and outline, where that is known."""

    @cached_property
    def marks(self) -> list[RowMarks]:
        """The marks of each row."""
        return marks_of(self.cohort, self.scan_of_row)

    @cached_property
    def rows_of_patient(self) -> dict[str, list[int]]:
        """The places of each patient's rows."""
        rows = defaultdict(list)
        for row, patient in enumerate(self.cohort.patients):
            rows[patient].append(row)
        return dict(rows)

    @cached_property
    def rows_with_key(self) -> dict[str, list[int]]:
        """The places of the rows that have each of the `patient_keys`."""
        rows = defaultdict(list)
        for row, marks in enumerate(self.marks):
            for key in patient_keys(marks):
                rows[key].append(row)
        return dict(rows)

    def recognise(self, known: Sequence[RowMarks]) -> list[Recognised]:
        """Say what has become of each known row.

        Where IDs and values disagree, the values decide in a table of features, since they are all that a
        model sees of a patient. With scans the IDs decide, unless the scans were renamed too.
        """
        if not known:
            return []
        search = _Recognition(known, self)
        search.pair_unchanged_rows()
        if search.is_unfinished():
            if self.with_scans:
                search.pair_renamed_scans()
                search.pair_by_id("all")
                search.pair_by_scan()
                search.pair_by_id("any")
            search.pair_by_id("all")
            ids_were_changed = search.were_ids_changed()
            search.pair_by_values("all", by_chance_too=ids_were_changed)
            search.pair_by_id("most")
            search.pair_by_values("most", by_chance_too=ids_were_changed)
            search.pair_by_id("any")
            search.pair_by_name()
        return search.results()

    def with_anothers_values(self, known: Sequence[RowMarks]) -> dict[str, str]:
        """Give the rows that have kept their ID and scan, but plainly hold the values of another known row.

        Each comes with the name of that row. There are none unless chance and corrections cannot explain it.
        """
        if not known:
            return {}
        agreement = Agreement(known, self.cohort)
        row_of = {(loose_id(marks.id or ""), marks.scan): row for row, marks in enumerate(self.marks)}
        row_called = {marks.name: row for row, marks in enumerate(self.marks)}
        changed = {}
        for number, marks in enumerate(known):
            namesake = row_called.get(marks.name)
            if namesake is not None and not agreement.differences(number, np.array([namesake]))[0]:
                continue  # The sheet's row is as it was, even if it was matched to another of the lesions.
            row = row_of.get((loose_id(marks.id or ""), marks.scan))
            if marks.scan and (row is None or agreement.differences(number, np.array([row]))[0]):
                changed[number] = row
        rows = np.array([row for row in changed.values() if row is not None], int)

        earlier_names = {}
        surprise = 0.0
        for number in changed:
            for row in rows[agreement.differences(number, rows) == 0]:
                if self.marks[row].name not in earlier_names:
                    earlier_names[self.marks[row].name] = known[number].name
                    surprise += max(agreement.surprise(number, row) - math.log(len(rows)), 0)
                    break
        are_many = len(earlier_names) >= max(_FEWEST_SHIFTED_ROWS, _FRACTION_EXPLAINED * len(rows))
        if are_many and surprise >= -math.log(_CHANCE_MATCHES_ALLOWED):
            return earlier_names
        return {}


@dataclass(frozen=True)
class _Match:
    """This is the row that suits a known one best."""

    row: int
    differences: int


class _Recognition:
    """This pairs known rows with present ones, in several passes from the surest to the least sure.

    A known row goes by its `number`. `agreeing` says how many values must agree: "all", "most" or "any".
    """

    def __init__(self, known: Sequence[RowMarks], present: PresentRows) -> None:
        self._known = known
        self._present = present.marks
        self._cohort = present.cohort
        self._has_ids = present.cohort.names.has_ids
        self._places: dict[int, int] = {}
        self._is_free = np.ones(len(self._present), bool)
        self._is_unchanged = False
        self._last_seen = sum(not marks.has_left for marks in known)

    @cached_property
    def _agreement(self) -> Agreement:
        return Agreement(self._known, self._cohort)

    def is_unfinished(self) -> bool:
        """Tell whether there are both known rows and present ones that are not yet paired."""
        return len(self._places) < len(self._known) and bool(self._is_free.any())

    def results(self) -> list[Recognised]:
        """Give each known row's place. One that is gone loses its ID if that has passed to somebody else."""
        passed_on = {loose_id(self._present[row].id or "") for row in self._renamed_rows()}
        all_have_new_ids = self.have_most_new_ids()
        results = []
        for number, marks in enumerate(self._known):
            if number in self._places:
                row = self._places[number]
                results.append(Recognised(row, self._present[row]))
                continue
            changes: dict[str, object] = {"has_left": True}
            if not self._is_unchanged:
                changes["values"] = self._agreement.under_present_names(marks.values)
            if marks.id and (all_have_new_ids or loose_id(marks.id) in passed_on):
                changes.update(id="", patient="")
            results.append(Recognised(None, marks.model_copy(update=changes)))
        return results

    # The passes

    def pair_unchanged_rows(self) -> None:
        """Pair the rows at once if the sheet is as it was, or has only been sorted."""
        number_of = {marks.name: number for number, marks in enumerate(self._known) if not marks.has_left}
        pairs = {}
        for row, marks in enumerate(self._present):
            number = number_of.get(marks.name)
            if number is None or self._known[number] != marks:
                return
            pairs[number] = row
        self._is_unchanged = True
        for number, row in pairs.items():
            self._take(number, row)

    def pair_renamed_scans(self) -> None:
        """Pair rows by their scans if most scans go by other IDs now, or if an ID has made way for a new one.

        Where a few scans have passed between known IDs, they were mixed up and have been put right.
        """
        row_of_scan = {marks.scan: row for row, marks in enumerate(self._present) if marks.scan}
        pairs = {}
        for number, marks in enumerate(self._known):
            if marks.scan in row_of_scan:
                pairs[number] = row_of_scan.pop(marks.scan)
        renamed = [number for number, row in pairs.items() if self._has_another_id(number, row)]
        most_are_renamed = self._are_most(len(renamed))
        present_ids = {loose_id(marks.id) for marks in self._present if marks.id}
        ids_with_scans = {loose_id(marks.id) for marks in self._known if marks.id and marks.scan}
        for number, row in pairs.items():
            earlier_id = loose_id(self._known[number].id or "")
            present_id = loose_id(self._present[row].id or "")
            was_corrected = earlier_id not in present_ids and present_id not in ids_with_scans
            if most_are_renamed or was_corrected or self._known[number].id == "":
                self._take(number, row)

    def pair_by_scan(self) -> None:
        """Pair rows that have both the same scan and the same values, as when a few were renumbered."""
        rows_with_scan = defaultdict(list)
        for row, marks in enumerate(self._present):
            if marks.scan:
                rows_with_scan[marks.scan].append(row)

        def best_match(number: int) -> _Match | None:
            if not self._agreement.has_predictors[number]:
                return None
            return self._best_of(number, np.array(rows_with_scan[self._known[number].scan], int), "all")

        self._pair(best_match)

    def pair_by_id(self, agreeing: str) -> None:
        """Pair rows with the same ID, and with the same lesion if both name one. The lowest wins a tie."""
        if not self._has_ids or self.have_most_new_ids():
            return
        rows_with_id = defaultdict(list)
        for row, marks in enumerate(self._present):
            rows_with_id[loose_id(marks.id or "")].append(row)

        def best_match(number: int, may_lack_lesion: bool) -> _Match | None:
            marks = self._known[number]
            if not marks.id:
                return None
            rows = []
            for row in rows_with_id[loose_id(marks.id)]:
                lesions = {loose_id(marks.lesion), loose_id(self._present[row].lesion)}
                if len(lesions) == 1 or (may_lack_lesion and "" in lesions):
                    rows.append(row)
            rows.sort(key=lambda row: lesion_order(self._present[row].lesion))
            return self._best_of(number, np.array(rows, int), agreeing)

        self._pair(partial(best_match, may_lack_lesion=False))
        self._pair(partial(best_match, may_lack_lesion=True))

    def pair_by_values(self, agreeing: str, by_chance_too: bool) -> None:
        """Pair rows by their values. Against their IDs, that takes more agreement than chance would give."""
        least_surprise = math.log(len(self._present) / _CHANCE_MATCHES_ALLOWED)
        known_ids = {loose_id(marks.id) for marks in self._known if marks.id and not marks.has_left}

        def best_match(number: int) -> _Match | None:
            marks = self._known[number]
            match = self._best_by_values(number, agreeing)
            if match is None or self._agreement.surprise(number, match.row) >= least_surprise:
                return match
            if marks.has_left and match.differences:
                return None  # A newcomer may well be much like somebody who left.
            if by_chance_too or not marks.id or not self._has_ids:
                return match
            # The IDs have had their turn, so a row with one known ID and another's values was renumbered.
            own_id = loose_id(self._present[match.row].id or "")
            is_renumbered = own_id in known_ids and own_id != loose_id(marks.id) and not marks.has_left
            if is_renumbered and agreeing == "most":
                return match
            return None

        self._pair(best_match)

    def pair_by_name(self) -> None:
        """Pair the rows of which nothing but a name can be compared.

        So it is for rows without IDs if the sheet is as long as it was, and most have wholly other values.
        """
        are_in_place = self._last_seen == len(self._present) and not self._are_most(len(self._places))
        names = self._cohort.names
        for present_names in (names.index, map(with_lesion, names.ids, names.lesions)):
            free_rows = {name: row for row, name in enumerate(present_names) if self._is_free[row]}
            waiting: dict[str, int] = {}
            for number in self._waiting():
                marks = self._known[number]
                if marks.id is None or (marks.id == "" and are_in_place and not marks.has_left):
                    waiting.setdefault(marks.name, number)
            for name, present_name in match_ids(waiting, free_rows).pairs.items():
                self._take(waiting[name], free_rows[present_name])

    # Whether the IDs still hold

    def were_ids_changed(self) -> bool:
        """Tell whether so many of the waiting rows stand under other IDs that chance cannot explain it."""
        if not self.is_unfinished():
            return False
        waiting = [number for number in self._waiting() if not self._known[number].has_left]
        free_rows = self._is_free.sum()
        found = 0
        surprise = 0.0
        for number in waiting:
            match = self._best_by_values(number, "all")
            if match:
                found += 1
                surprise += max(self._agreement.surprise(number, match.row) - math.log(free_rows), 0)
        is_beyond_chance = surprise >= -math.log(_CHANCE_MATCHES_ALLOWED)
        return self._are_most(found) or (is_beyond_chance and found > 1 and found > len(waiting) / 2)

    def have_most_new_ids(self) -> bool:
        """Tell whether most rows have been found under other IDs than they had."""
        return self._are_most(len(self._renamed_rows()))

    def _renamed_rows(self) -> list[int]:
        return [row for number, row in self._places.items() if self._has_another_id(number, row)]

    def _has_another_id(self, number: int, row: int) -> bool:
        earlier = self._known[number].id
        present = self._present[row].id
        return bool(earlier and present and loose_id(earlier) != loose_id(present))

    def _are_most(self, count: int) -> bool:
        return count > max(min(self._last_seen, len(self._present)) / 2, 1)

    # Choosing

    def _best_by_values(self, number: int, agreeing: str) -> _Match | None:
        if not self._agreement.has_predictors[number]:
            return None
        rows = self._agreement.candidates(number, self._differences_allowed(number, agreeing))
        return self._best_of(number, np.sort(rows), agreeing)

    def _best_of(self, number: int, rows: np.ndarray, agreeing: str) -> _Match | None:
        """Give the free row that differs least, and of equal ones the first, unless it differs too much."""
        rows = rows[self._is_free[rows]]
        if not len(rows):
            return None
        differences = self._agreement.differences(number, rows)
        fewest = int(differences.min())
        if fewest > self._differences_allowed(number, agreeing):
            return None
        return _Match(int(rows[differences.argmin()]), fewest)

    def _differences_allowed(self, number: int, agreeing: str) -> int:
        if agreeing == "all":
            return 0
        if agreeing == "most":
            return int(self._agreement.may_differ[number])
        return int(self._agreement.compared[number])

    def _pair(self, best_match: Callable[[int], _Match | None]) -> None:
        """Give each waiting row its best free row. The closest choose first, and before those who left."""
        if not self.is_unfinished():
            return
        matches = {}
        for number in self._waiting():
            match = best_match(number)
            if match:
                matches[number] = match
        for number in sorted(matches, key=lambda own: (matches[own].differences, self._known[own].has_left)):
            match = matches[number]
            if not self._is_free[match.row]:
                match = best_match(number)
            if match:
                self._take(number, match.row)

    def _waiting(self) -> list[int]:
        return [number for number in range(len(self._known)) if number not in self._places]

    def _take(self, number: int, row: int) -> None:
        self._places[number] = row
        self._is_free[row] = False
