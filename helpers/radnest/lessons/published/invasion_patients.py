"""Checks of the tables that compare patients in the paper on brain invasion."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from radnest.lessons.published.checks import (
    Cell,
    CheckSection,
    Row,
    Verdict,
    compare,
    joined,
    number,
    numbers,
    spread,
    whole,
)
from radnest.lessons.published.common import adds_up, percentages, students_p
from radnest.lessons.published.papers import Paper
from radnest.stats.comparisons import Comparison, chi_squared_test, kruskal_wallis, t_test

_CORRECTED = partial(chi_squared_test, corrected=True)
_MARKED: dict[str, list[Callable[[np.ndarray], Comparison]]] = {
    "c": [chi_squared_test, _CORRECTED],
    "d": [kruskal_wallis],
}
"""The tests that each footnote's letter stands for."""
_METHOD = (
    "Each p is recomputed with the test that its footnote names, and then with the paper's other tests. A "
    "range allows for the rounding of means. A test of medians needs the patients' own values."
)


class Variable:
    """A row with a p, and the rows of its levels below it."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.first = rows.iloc[0]
        self.name = self.first["Index"]
        self.mark = re.sub(r"[^a-d]", "", self.first["p"])
        self.levels = rows.iloc[1:] if len(rows) > 1 else rows

    def counts(self, groups: list[str]) -> np.ndarray:
        """Levels by groups. A finding with one row gains a row for its absence."""
        counts = self.levels[groups].map(whole).to_numpy()
        return counts if len(counts) > 1 else np.vstack([counts, sizes(groups) - counts])


def variables(table: pd.DataFrame) -> list[Variable]:
    return [Variable(rows) for _, rows in table.groupby((table["p"] != "").cumsum())]


def groups_of(table: pd.DataFrame, part: str = "") -> list[str]:
    return [column for column in table if "(n =" in column and column.startswith(part)]


def sizes(groups: list[str]) -> np.ndarray:
    return np.array([whole(group) for group in groups])


def check(paper: Paper) -> list[CheckSection]:
    everyone, split = paper.tables[1], paper.tables[2]
    first = [_row(one, {"p": _between(one, groups_of(everyone), "p")}) for one in variables(everyone)]
    second = []
    for one in variables(split):
        parts = {f"{part}: p": groups_of(split, part) for part in ("Training", "Test")}
        tests = {at: _between(one, groups, at) for at, groups in parts.items() if one.first[at]}
        second.append(_row(one, tests | {"Training against test: p": _across(one, groups_of(split))}))
    order = ["Training: p", "Test: p", "Training against test: p"]
    second = [Row(r.name, {at: r.cells.get(at, Cell("", "")) for at in order}, r.note) for r in second]
    return [
        CheckSection(paper.caption(1), _METHOD, first),
        CheckSection(paper.caption(2), _METHOD, second),
        _counts(everyone, split),
    ]


def _row(variable: Variable, tests: dict[str, tuple[Cell, str]]) -> Row:
    notes = "; ".join(dict.fromkeys(note for _, note in tests.values() if note))
    return Row(variable.name, {column: cell for column, (cell, _) in tests.items()}, notes)


def _between(variable: Variable, groups: list[str], column: str) -> tuple[Cell, str]:
    printed = number(variable.first[column])
    if variable.mark == "a":
        first, second = variable.first[groups]
        return compare(printed, students_p(first, second, tuple(sizes(groups)))), "Student's t"
    if variable.mark == "b":
        return Cell(printed.text, ""), ""
    return _tested(variable.counts(groups), variable.mark, variable.first[column])


def _across(variable: Variable, groups: list[str]) -> tuple[Cell, str]:
    printed, size = number(variable.first["p"]), sizes(groups).reshape(2, 2)
    if variable.mark == "b":
        return Cell(printed.text, ""), ""
    if variable.mark != "a":
        return _tested(variable.counts(groups).reshape(-1, 2, 2).sum(axis=2), variable.mark, printed.text)
    cells = [cell for cell in variable.first[groups] if cell]
    if len(cells) == 2:
        return compare(printed, students_p(cells[0], cells[1], tuple(size.sum(axis=1)))), "Student's t"
    sds = np.reshape([numbers(cell)[1].value for cell in cells], (2, 2))

    def p(*means: float) -> float:
        training, test = map(_merged, np.reshape(means, (2, 2)), sds, size)
        return t_test(training, test, pooled=True).p

    return compare(printed, spread(p, *map(number, cells))), "Student's t"


def _merged(means: np.ndarray, sds: np.ndarray, size: np.ndarray) -> tuple[float, float, int]:
    mean = np.average(means, weights=size)
    squares = (size - 1) @ sds**2 + size @ (means - mean) ** 2
    return mean, np.sqrt(squares / (size.sum() - 1)), size.sum()


def _tested(counts: np.ndarray, mark: str, p: str) -> tuple[Cell, str]:
    tests = [*_MARKED[mark], *_MARKED["c"], *_MARKED["d"]]
    results = {test: test(counts) for test in tests}
    named = results[_MARKED[mark][0]]
    for accepted in (Verdict.AGREES, Verdict.LAST_DIGIT):
        for test, result in results.items():
            if (cell := compare(number(p), result.p)).verdict != accepted:
                continue
            if test in _MARKED[mark]:
                return cell, result.test
            note = f"{result.test}, though marked {named.test} ({named.p:.3f})"
            return cell._replace(verdict=Verdict.OTHER_METHOD), note
    return compare(number(p), named.p), named.test


def _counts(everyone: pd.DataFrame, split: pd.DataFrame) -> CheckSection:
    rows = []
    for whole_cohort, parts in zip(variables(everyone), variables(split), strict=True):
        if whole_cohort.mark not in _MARKED:
            continue
        columns = [
            (one.levels[at], whole(at)) for one in (whole_cohort, parts) for at in groups_of(one.levels)
        ]
        added = parts.counts(groups_of(split)).reshape(-1, 2, 2).sum(axis=1)
        for at, (_, level) in enumerate(whole_cohort.levels.iterrows()):
            counts = map(compare, map(number, level[groups_of(everyone)]), added[at])
            cells = {
                "Percentages": joined(", ", *(percentages([cells.iloc[at]], n) for cells, n in columns)),
                "Table 1 from Table 2": joined(", ", *counts),
            }
            name = ": ".join(dict.fromkeys([whole_cohort.name, level["Index"]]))
            rows.append(Row(name, cells))
        if len(whole_cohort.levels) > 1:
            totals = joined(", ", *(adds_up(list(cells), n) for cells, n in columns))
            rows.append(Row(f"{whole_cohort.name}, added up", {"Totals": totals}))
    method = "Without and with invasion: among all patients, in the training set, and in the test set."
    return CheckSection("Tables 1 and 2. Counts and percentages", method, rows)
