"""Checks of the tables that compare patients in the paper on brain invasion.

Table 1 has two groups: without and with invasion. Table 2 has those two in the training set, and then those
two in the test set. A letter after each p points to the footnote that names its test.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from radnest.lessons.published.checks.common import check_percentage, check_total, students_p
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.printed_numbers import (
    Span,
    first_count,
    first_number,
    read_numbers,
    span_over_rounding,
)
from radnest.lessons.published.verdicts import (
    CheckedCell,
    CheckedRow,
    CheckSection,
    Verdict,
    compare,
    join_cells,
)
from radnest.stats.comparisons import Comparison, chi_squared_test, kruskal_wallis, t_test

SETS = ("Training", "Test")

_FOOTNOTE_FOR_MEANS = "a"
_FOOTNOTE_FOR_MEDIANS = "b"
_TESTS_OF_COUNTS: dict[str, list[Callable[[np.ndarray], Comparison]]] = {
    "c": [chi_squared_test, partial(chi_squared_test, corrected=True)],
    "d": [kruskal_wallis],
}
"""The tests that each of the other footnotes may stand for, the plainest first."""
_STUDENTS_T = "Student's t"
_METHOD = (
    "Each p is recomputed with the test that its footnote names, and then with the paper's other tests. A "
    "range allows for the rounding of means. A test of medians needs the patients' own values."
)

CheckedP = tuple[CheckedCell, str]
"""A checked p, with a note that names the test which gave it."""


class PrintedCharacteristic:
    """One characteristic of the patients: a row with a p, and below it the rows of any levels."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.first_row = rows.iloc[0]
        self.name = self.first_row["Index"]
        self.footnote = re.sub(r"[^a-d]", "", self.first_row["p"])
        self.levels = rows
        if len(rows) > 1:
            self.levels = rows.iloc[1:]

    def counts(self, groups: list[str]) -> np.ndarray:
        """Give the counts as levels by groups. A finding with one row gains a row for its absence."""
        counts = self.levels[groups].map(first_count).to_numpy()
        if len(counts) > 1:
            return counts
        return np.vstack([counts, group_sizes(groups) - counts])

    def counts_by_set(self) -> np.ndarray:
        """Give the counts of Table 2 as levels by sets (training, test) by invasion (without, with)."""
        return self.counts(group_columns(self.levels)).reshape(-1, len(SETS), 2)


def read_characteristics(table: pd.DataFrame) -> list[PrintedCharacteristic]:
    """Cut Table 1 or 2 into its characteristics. Each row that has a p starts a new one."""
    characteristic_number = (table["p"] != "").cumsum()
    return [PrintedCharacteristic(rows) for _, rows in table.groupby(characteristic_number)]


def group_columns(table: pd.DataFrame, set_name: str = "") -> list[str]:
    """Give the headings of the groups, such as ``Invasion (n = 173)``: all of them, or those of one set."""
    return [column for column in table if "(n =" in column and column.startswith(set_name)]


def group_sizes(groups: list[str]) -> np.ndarray:
    """Read the number of patients from each group's heading."""
    return np.array([first_count(group) for group in groups])


def check_patient_tables(paper: Paper) -> list[CheckSection]:
    """Recompute the p values of Tables 1 and 2, and then their counts and percentages."""
    table_1 = paper.tables[1]
    table_2 = paper.tables[2]
    rows_1 = []
    for characteristic in read_characteristics(table_1):
        p = _check_invasion_p(characteristic, group_columns(table_1), "p")
        rows_1.append(_row_of_p_values(characteristic, {"p": p}))

    rows_2 = []
    for characteristic in read_characteristics(table_2):
        p_values = {}
        for set_name in SETS:
            column = f"{set_name}: p"
            p_values[column] = _check_invasion_p(characteristic, group_columns(table_2, set_name), column)
        p_values["Training against test: p"] = _check_p_between_sets(characteristic, group_columns(table_2))
        rows_2.append(_row_of_p_values(characteristic, p_values))
    return [
        CheckSection(paper.caption(1), _METHOD, rows_1),
        CheckSection(paper.caption(2), _METHOD, rows_2),
        _check_counts(table_1, table_2),
    ]


def _row_of_p_values(characteristic: PrintedCharacteristic, p_values: dict[str, CheckedP]) -> CheckedRow:
    """Make a row whose note names each test once."""
    cells = {}
    notes = []
    for column, (cell, note) in p_values.items():
        cells[column] = cell
        if note and note not in notes:
            notes.append(note)
    return CheckedRow(characteristic.name, cells, "; ".join(notes))


def _check_invasion_p(characteristic: PrintedCharacteristic, groups: list[str], column: str) -> CheckedP:
    """Check the p in `column`, which compares the two `groups` without and with invasion."""
    printed = characteristic.first_row[column]
    if not printed:
        return CheckedCell("", ""), ""
    if characteristic.footnote == _FOOTNOTE_FOR_MEDIANS:
        return CheckedCell(first_number(printed).text, ""), ""
    if characteristic.footnote == _FOOTNOTE_FOR_MEANS:
        without_invasion, with_invasion = characteristic.first_row[groups]
        p = students_p(without_invasion, with_invasion, *group_sizes(groups))
        return compare(first_number(printed), p), _STUDENTS_T
    return _check_p_of_counts(printed, characteristic.counts(groups), characteristic.footnote)


def _check_p_between_sets(characteristic: PrintedCharacteristic, groups: list[str]) -> CheckedP:
    """Check the last p of Table 2, which compares the whole training set with the whole test set."""
    printed = characteristic.first_row["p"]
    if characteristic.footnote == _FOOTNOTE_FOR_MEDIANS:
        return CheckedCell(first_number(printed).text, ""), ""
    if characteristic.footnote == _FOOTNOTE_FOR_MEANS:
        cells = [cell for cell in characteristic.first_row[groups] if cell]
        sizes = group_sizes(groups).reshape(len(SETS), 2)
        return compare(first_number(printed), _students_p_between_sets(cells, sizes)), _STUDENTS_T
    levels_by_sets = characteristic.counts_by_set().sum(axis=2)
    return _check_p_of_counts(printed, levels_by_sets, characteristic.footnote)


def _students_p_between_sets(cells: list[str], sizes: np.ndarray) -> Span:
    """Give the span of p from cells of mean ± SD. `sizes` counts the patients, as sets by invasion.

    There is either a cell for each set, or one for each of the four groups. In that case a set's two groups
    are merged first, and only the rounding of the means is allowed for.
    """
    if len(cells) == len(SETS):
        training_size, test_size = sizes.sum(axis=1)
        return students_p(cells[0], cells[1], training_size, test_size)

    sds = np.reshape([read_numbers(cell)[1].value for cell in cells], sizes.shape)

    def p(*four_means: float) -> float:
        means = np.reshape(four_means, sizes.shape)
        training = _merge_groups(means[0], sds[0], sizes[0])
        test = _merge_groups(means[1], sds[1], sizes[1])
        return t_test(training, test, pooled=True).p

    printed_means = [first_number(cell) for cell in cells]
    return span_over_rounding(p, *printed_means)


def _merge_groups(means: np.ndarray, sds: np.ndarray, sizes: np.ndarray) -> tuple[float, float, int]:
    """Give the mean, the SD and the size of several groups taken together."""
    size = sizes.sum()
    mean = np.average(means, weights=sizes)
    squares_within = (sizes - 1) @ sds**2
    squares_between = sizes @ (means - mean) ** 2
    return mean, np.sqrt((squares_within + squares_between) / (size - 1)), size


def _check_p_of_counts(printed: str, counts: np.ndarray, footnote: str) -> CheckedP:
    """Find the test that gives the printed p: first those that the footnote names, and then the others.

    An exact match under any test comes before a match but for the last digit. If there is neither, the p is
    set beside that of the footnote's plainest test.
    """
    printed_p = first_number(printed)
    named_results = [test(counts) for test in _TESTS_OF_COUNTS[footnote]]
    other_results = []
    for letter, tests in _TESTS_OF_COUNTS.items():
        if letter != footnote:
            other_results += [test(counts) for test in tests]
    plainest = named_results[0]

    for wanted in (Verdict.AGREES, Verdict.LAST_DIGIT):
        for result in named_results:
            cell = compare(printed_p, result.p)
            if cell.verdict == wanted:
                return cell, result.test
        for result in other_results:
            cell = compare(printed_p, result.p)
            if cell.verdict == wanted:
                note = f"{result.test}, though marked {plainest.test} ({plainest.p:.3f})"
                return cell._replace(verdict=Verdict.OTHER_METHOD), note
    return compare(printed_p, plainest.p), plainest.test


def _check_counts(table_1: pd.DataFrame, table_2: pd.DataFrame) -> CheckSection:
    """Check the percentages and totals of both tables, and that Table 2's two sets add up to Table 1."""
    rows = []
    for in_table_1, in_table_2 in zip(
        read_characteristics(table_1), read_characteristics(table_2), strict=True
    ):
        if in_table_1.footnote in _TESTS_OF_COUNTS:
            rows += _check_counts_of(in_table_1, in_table_2)
    method = "Without and with invasion: among all patients, in the training set, and in the test set."
    return CheckSection("Tables 1 and 2. Counts and percentages", method, rows)


def _check_counts_of(
    in_table_1: PrintedCharacteristic, in_table_2: PrintedCharacteristic
) -> list[CheckedRow]:
    """Give a row for each level of one characteristic and, if there are several, a row for their totals."""
    cells_by_group = {}
    for levels in (in_table_1.levels, in_table_2.levels):
        for group in group_columns(levels):
            cells_by_group[group] = list(levels[group])
    both_sets = in_table_2.counts_by_set().sum(axis=1)  # Levels by invasion.

    rows = []
    for position, level in enumerate(in_table_1.levels["Index"]):
        percentages = []
        for group, cells in cells_by_group.items():
            percentages.append(check_percentage(cells[position], first_count(group)))
        sums = []
        for group, count in zip(group_columns(in_table_1.levels), both_sets[position], strict=True):
            sums.append(compare(first_number(cells_by_group[group][position]), count))
        name = in_table_1.name
        if level != name:
            name += f": {level}"
        checked = {"Percentages": join_cells(percentages), "Table 1 from Table 2": join_cells(sums)}
        rows.append(CheckedRow(name, checked))

    if len(in_table_1.levels) > 1:
        totals = [check_total(cells, first_count(group)) for group, cells in cells_by_group.items()]
        rows.append(CheckedRow(f"{in_table_1.name}, added up", {"Totals": join_cells(totals)}))
    return rows
