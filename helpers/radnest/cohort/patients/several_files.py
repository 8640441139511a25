"""This module picks the rows to read from each file, and joins several files by their IDs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.template import recognised
from radnest.cohort.log import ReadingLog
from radnest.cohort.patients.id_column import id_candidates
from radnest.cohort.patients.matching import loose_id, match_ids
from radnest.cohort.reading import cells
from radnest.cohort.reading.files import spelt
from radnest.cohort.reading.numbers import NumberStyle
from radnest.cohort.reading.tables import NO_ROW, SheetColumn, Table, no_such_column
from radnest.errors import InputError, counted, listing
from radnest.protocol.cohort import TableSettings

_FEWEST_SECOND_ROWS = 3
_MOST_LISTED = 20
_EXAMPLES = 4
_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d+E\+\d\d")


@dataclass(frozen=True)
class PatientTable:
    """This is a table with the rows that are to be read, and the column of their IDs."""

    table: Table
    id_header: str | None
    is_in_every_file: np.ndarray

    @property
    def ids(self) -> list[str]:
        """Each row's ID as it was typed."""
        return list(self.table[self.id_header or ""].typed)

    @classmethod
    def of(cls, table: Table, id_header: str | None, log: ReadingLog, ids_head_blocks: bool = False) -> Self:
        """Leave out the rows that have no ID. A column of IDs that is wholly empty counts as none.

        Where a patient has several rows, as for their scans or lesions, the ID may stand only in the first.
        """
        if id_header is None or table[id_header].is_empty:
            return cls(table, None, np.ones(len(table), bool))
        column = table[id_header]
        for row, name in enumerate(column.typed):
            if _ROUNDED_BY_EXCEL.fullmatch(name):
                problem = "is an ID whose last digits Excel has dropped. Save the original sheet as .xlsx"
                raise InputError(column.describe(row, problem))
        has_id = column.typed != ""
        lesions = _lesions(table, TableSettings()) or [""] * len(table)
        row_with_the_id = np.maximum.accumulate(np.where(has_id, np.arange(len(table)), 0))
        filled_down = column.typed[row_with_the_id]
        continues_a_block = np.zeros(len(table), bool)
        if not has_id.all():
            continues_a_block = ~has_id & _are_later_lesions(table, filled_down)
        named = column.typed[has_id]
        if len(set(named)) == len(named):
            continues_a_block |= ~has_id & (ids_head_blocks | (np.array(lesions) != ""))
        if continues_a_block.any() and has_id[0]:
            column = replace(column, typed=np.where(continues_a_block, filled_down, column.typed))
            table = replace(table, columns=table.columns | {id_header: column})
            has_id |= continues_a_block
            log.notes.append(f"In {table.label}, a row without an ID belongs to the patient above it.")
        if not has_id.all():
            lines = listing(column.lines[~has_id])
            log.notes.append(
                f"Rows of {table.label} without an ID were not read: {lines}. Fill in any patient's ID there."
            )
            table = table.take(np.flatnonzero(has_id))
        return cls(table, id_header, np.ones(len(table), bool))


def _are_later_lesions(table: Table, ids: np.ndarray) -> np.ndarray:
    """Tell which rows are a patient's second or later, if a column under any header numbers them so.

    `ids` has the ID above in each empty cell. The column must hold 1 in each patient's first row and count
    on from there, and several patients must have a second row.
    """
    is_first = np.append(True, ids[1:] != ids[:-1])
    rows = np.arange(len(ids))
    expected = 1 + rows - np.maximum.accumulate(np.where(is_first, rows, 0))
    for column in table.columns.values():
        if column.numbers.are_plain:
            numbers = column.numbers.values
            counts_so = numbers == expected
            if (counts_so | np.isnan(numbers)).all() and (numbers == 2).sum() >= _FEWEST_SECOND_ROWS:
                return counts_so & ~is_first
    return np.zeros(len(ids), bool)


def join_tables(
    tables: Sequence[Table], settings: TableSettings, needs_ids: bool, log: ReadingLog
) -> PatientTable:
    """Give one table with the chosen rows of all the files. Rows that some file lacks are marked."""
    every_header = [header for table in tables for header in table.headers]
    named_columns = dict.fromkeys(settings.keep_rows, "--keep-rows")
    named_columns[settings.id or settings.columns.get("id", "")] = "table.id"
    for name, setting in named_columns.items():
        if name and not any(table.find(name) for table in tables):
            raise no_such_column(name, setting, listing(table.label for table in tables), every_header)

    first, *others = [_keep_rows(table, settings, log) for table in tables]
    candidates = id_candidates(first, settings, needs_ids or bool(others))
    joined = None
    for other in others:
        if joined:
            candidates = list(filter(None, [joined.id_header]))
            first = joined.table
        ours, theirs = _choose_id_columns(first, candidates, other, settings)
        joined = _join_two(
            joined or PatientTable.of(first, ours, log), PatientTable.of(other, theirs, log), settings, log
        )
    return joined or PatientTable.of(first, next(iter(candidates), None), log)


def _keep_rows(table: Table, settings: TableSettings, log: ReadingLog) -> Table:
    for name, wanted in settings.keep_rows.items():
        header = table.find(name)
        if header is None or not wanted:
            continue
        typed = table[header].typed
        present = set(map(loose_id, typed))
        for value in wanted:
            if loose_id(value) not in present:
                values = listing(sorted(set(typed) - {""}), _MOST_LISTED)
                raise InputError(f"No row of {table.label} has '{value}' under '{header}'. It has {values}.")
        # An exact value, such as ER+, must not bring along those that are only spelt like it, such as ER-.
        simplify = cells.value_key
        if not set(map(simplify, wanted)) <= set(map(simplify, typed)):
            simplify = loose_id
        keys = set(map(simplify, wanted))
        kept = np.flatnonzero([simplify(text) in keys for text in typed])
        log.notes.append(
            f"Of the {counted(len(table), 'row')} of {table.label}, the {len(kept):,} with {listing(wanted)} "
            f"under '{header}' are read."
        )
        table = table.take(kept)
    return table


# Matching the rows of two files


def _choose_id_columns(
    first: Table, candidates: list[str], other: Table, settings: TableSettings
) -> tuple[str, str]:
    """Give the likeliest pair of columns that share IDs."""
    other_candidates = id_candidates(other, settings, needed=True)
    other_candidates += [header for header in map(other.find, candidates[:1]) if header]
    for table, headers in ((first, candidates), (other, other_candidates)):
        if not headers or table[headers[0]].is_empty:
            raise InputError(
                f"No column of IDs was found in {table.label}, so it cannot be joined to the other files. "
                "Give that column the header id, or name it in table.id (--id)."
            )
    pairs = list(product(candidates, other_candidates))
    shared = [len(_pair_ids(list(first[ours].typed), list(other[theirs].typed))) for ours, theirs in pairs]
    for pair, count in zip(pairs, shared, strict=True):
        if count > max(shared) / 2:
            return pair
    return pairs[0]


def _pair_ids(ours: list[str], theirs: list[str]) -> dict[str, str]:
    """Give our ID for each of theirs. One side may add a word to all, as in ``Glioma-TCGA-02-0003``."""
    pairs = match_ids(theirs, ours).pairs
    if pairs:
        return pairs
    shorter_ours = _without_shared_first_word(ours)
    for their_id, short in match_ids(theirs, shorter_ours).pairs.items():
        pairs[their_id] = shorter_ours[short]
    shorter_theirs = _without_shared_first_word(theirs)
    for short, our_id in match_ids(shorter_theirs, ours).pairs.items():
        pairs[shorter_theirs[short]] = our_id
    return pairs


def _without_shared_first_word(ids: list[str]) -> dict[str, str]:
    """Give each ID by what follows the word that all begin with. A bare number is too little to go by."""
    parts = [re.fullmatch(r"([^\W\d_]+)[ _.-]+([^\W\d_].*)", name) for name in ids if name]
    words = {match[1] if match else None for match in parts}
    if len(words) != 1:
        return {}
    return {match[2]: match[0] for match in parts if match}


def _join_two(
    left: PatientTable, right: PatientTable, settings: TableSettings, log: ReadingLog
) -> PatientTable:
    our_id_for = _pair_ids(left.ids, right.ids)
    has_the_same_columns = set(map(left.table.find, right.table.headers)) == set(left.table.headers)
    if not our_id_for and has_the_same_columns:
        log.notes.append(
            f"{right.table.label} has the same columns for other patients, so its rows were added."
        )
        return _stack(left, right)
    differing = [header for header in right.table.headers if not left.table.find(header)]
    if not our_id_for and 0 < len(differing) <= len(right.table.headers) / 3:
        raise InputError(
            f"{right.table.label} seems to hold other patients than {left.table.label}, but its columns are "
            f"not quite the same ({listing(differing)}). To put one below the other, give both the "
            "same headers and units. To join them by ID, spell the IDs alike."
        )
    if not our_id_for:
        raise InputError(
            f"No ID in {left.table.label} matches one in {right.table.label}. The first has "
            f"{listing(dict.fromkeys(left.ids), _EXAMPLES)} under '{left.id_header}', and the second "
            f"{listing(dict.fromkeys(right.ids), _EXAMPLES)} under '{right.id_header}'. Spell them alike."
        )

    left_rows, right_rows = _pair_rows(left, right, our_id_for, settings)
    is_in_every_file = (left_rows != NO_ROW) & (right_rows != NO_ROW) & left.is_in_every_file[left_rows]
    log.notes.append(
        f"{left.table.label} ('{left.id_header}') and {right.table.label} ('{right.id_header}') were joined "
        f"by ID: {counted(int(is_in_every_file.sum()), 'row')} in both."
    )
    for side, rows, other_rows in ((left, left_rows, right_rows), (right, right_rows, left_rows)):
        unmatched = dict.fromkeys(np.array(side.ids)[rows[other_rows == NO_ROW]])
        if unmatched:
            log.notes.append(f"Only in {side.table.label}, and left out: {listing(unmatched, _MOST_LISTED)}.")

    columns = left.table.take(left_rows).columns
    repeated = set(left.table.repeated | right.table.repeated)
    their_columns = right.table.take(right_rows).columns
    their_ids = [our_id_for.get(name, name) for name in their_columns.pop(right.id_header or "").typed]
    id_header = left.id_header or ""
    columns[id_header] = _filled_from(columns[id_header], np.array(their_ids, object))
    for header, column in their_columns.items():
        our_header = left.table.find(header)
        if our_header is None:
            columns[header] = column
        elif _agree(columns[our_header], column, columns[id_header], settings):
            columns[our_header] = _filled_from(columns[our_header], column.typed)
        else:
            new_header = _free_header(our_header, columns)
            columns[new_header] = replace(column, header=new_header)
            repeated.add(our_header)
    table = Table(f"{left.table.label} with {right.table.label}", columns, frozenset(repeated))
    return PatientTable(table, id_header, is_in_every_file)


def _pair_rows(
    left: PatientTable, right: PatientTable, our_id_for: dict[str, str], settings: TableSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Give, for each row of the joined table, its row on each side or `NO_ROW`.

    A patient's one row on one side goes with each of their rows on the other.
    """
    left_lesions = _lesions(left.table, settings)
    right_lesions = _lesions(right.table, settings)
    if left_lesions is None or right_lesions is None:
        left_lesions = [""] * len(left.table)
        right_lesions = [""] * len(right.table)

    right_rows_by_key = defaultdict(list)
    for row, (name, lesion) in enumerate(zip(right.ids, right_lesions, strict=True)):
        right_rows_by_key[our_id_for.get(name), lesion].append(row)

    pairs = []
    seen = set()
    for row, key in enumerate(zip(left.ids, left_lesions, strict=True)):
        fitting = right_rows_by_key.get(key, [NO_ROW])
        if key in seen and len(fitting) > 1:
            raise InputError(
                f"Both {left.table.label} and {right.table.label} have several rows for {key[0]}, so it is "
                "not clear which belong together. Give both a column called lesion, or pick rows with "
                "--keep-rows."
            )
        seen.add(key)
        pairs += [(row, right_row) for right_row in fitting]
    paired = {right_row for _, right_row in pairs}
    pairs += [(NO_ROW, row) for row in range(len(right.table)) if row not in paired]
    left_rows, right_rows = np.array(pairs).T
    return left_rows, right_rows


def _lesions(table: Table, settings: TableSettings) -> list[str] | None:
    named = table.find(settings.columns.get("lesion", ""))
    for header in table.headers:
        if header == named or (named is None and recognised(header) == "lesion"):
            return list(map(loose_id, table[header].texts))
    return None


# Columns that both files have


def _agree(ours: SheetColumn, theirs: SheetColumn, ids: SheetColumn, settings: TableSettings) -> bool:
    """Tell whether two columns with one header agree. Refuse two outcomes or two patients for a row."""
    are_equal_numbers = np.isclose(ours.numbers.values, theirs.numbers.values, rtol=1e-9, atol=0)
    for row in np.flatnonzero(~are_equal_numbers).tolist():
        one = ours.texts[row]
        other = theirs.texts[row]
        is_the_same_answer = cells.answer(one) is not None and cells.answer(one) == cells.answer(other)
        if not one or not other or is_the_same_answer or cells.value_key(one) == cells.value_key(other):
            continue
        roles = (settings.outcome, settings.time, settings.group, settings.date, settings.site)
        has_a_role = loose_id(ours.header) in [loose_id(name) for name in roles if name]
        if has_a_role or header_cues.says_patient(ours.header):
            raise InputError(
                f"For {ids.typed[row]}, the column '{ours.header}' has {ours.quote(row)} in "
                f"{ours.source.label} and {theirs.quote(row)} in {theirs.source.label}. Correct one, or "
                "rename one of the columns."
            )
        return False
    return True


def _filled_from(column: SheetColumn, others: np.ndarray) -> SheetColumn:
    return replace(column, typed=np.where(column.typed == "", others, column.typed))


def _free_header(header: str, columns: dict[str, SheetColumn]) -> str:
    number = 2
    while f"{header} [{number}]" in columns:
        number += 1
    return f"{header} [{number}]"


def _stack(left: PatientTable, right: PatientTable) -> PatientTable:
    columns = dict(left.table.columns)
    for header, below in right.table.columns.items():
        above = columns[left.table.find(header) or header]
        if above.source.style != below.source.style:
            above = _with_decimal_points(above)
            below = _with_decimal_points(below)
        typed = np.concatenate([above.typed, below.typed])
        columns[above.header] = replace(above, typed=typed, lines=np.concatenate([above.lines, below.lines]))
    table = Table(f"{left.table.label} with {right.table.label}", columns, left.table.repeated)
    return PatientTable(
        table, left.id_header, np.concatenate([left.is_in_every_file, right.is_in_every_file])
    )


def _with_decimal_points(column: SheetColumn) -> SheetColumn:
    """Spell the numbers as a workbook does, so that they can stand beside those of another file."""
    typed = column.typed.copy()
    for row, value in enumerate(column.numbers.values):
        if re.fullmatch(r"-?\d*[.,][\d.,]+", typed[row]) and not np.isnan(value):
            typed[row] = spelt(float(value))
    return replace(
        column, typed=typed, source=replace(column.source, style=NumberStyle(has_true_numbers=True))
    )
