"""Checks that several papers allow."""

import math
from collections.abc import Iterable, Sequence

from radnest.lessons.published.papers import Paper
from radnest.lessons.published.printed_numbers import (
    PrintedNumber,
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
    compare,
    join_cells,
    row_of_one,
)
from radnest.stats.comparisons import t_test
from radnest.stats.intervals import Z95
from radnest.stats.sample_size import auc_error

MATRIX_METHOD = "Each row is set beside the confusion matrix that comes nearest to it."


def check_text(paper: Paper, claims: Sequence[CheckedRow] = ()) -> CheckSection:
    """Give the section on a paper's text: its own `claims`, and then the arithmetic in `papers.yaml`."""
    rows = list(claims)
    for name, equation in paper.sums.items():
        left_side, _, _ = equation.partition(" =")
        *parts, total = read_numbers(equation)
        values = [part.value for part in parts]
        if "×" in left_side:
            result = math.prod(values)
        else:
            result = math.fsum(values)
        rows.append(row_of_one(name, compare(total, result), left_side))

    for name, equation in paper.percentages.items():
        left_side, _, _ = equation.partition(" =")
        count, total, percentage = read_numbers(equation)
        rows.append(row_of_one(name, compare(percentage, count.value / total.value), left_side))

    for name, both in paper.printed_twice.items():
        first, second = read_numbers(both)
        rows.append(row_of_one(name, compare(first, second.value), "Both numbers are printed."))
    return CheckSection("The text", "Numbers in the text, beside the tables and each other.", rows)


def check_claim(name: str, printed: str, recomputed: float | Span, note: str = "") -> CheckedRow:
    """Give a row that sets the first number in `printed` beside what it should be."""
    return row_of_one(name, compare(first_number(printed), recomputed), note)


def check_percentage(cell: str, total: int) -> CheckedCell:
    """Recompute the percentage in a cell such as ``45 (22.1%)`` from its count."""
    percentage = read_numbers(cell, as_percentages=True)[1]
    return compare(percentage, first_count(cell) / total)


def check_percentages(cells: Iterable[str], total: int) -> CheckedCell:
    """Recompute the percentages of several such cells, and give them as one."""
    return join_cells([check_percentage(cell, total) for cell in cells])


def check_total(cells: Iterable[str], total: int) -> CheckedCell:
    """Check that the counts with which these cells begin add up to `total`."""
    counts = [first_count(cell) for cell in cells]
    return compare(PrintedNumber(str(total), total, decimals=0), sum(counts))


def students_p(first: str, second: str, first_size: int, second_size: int) -> Span:
    """Give the span of Student's p from two cells of mean ± SD, as their rounding allows."""

    def p(first_mean: float, first_sd: float, second_mean: float, second_sd: float) -> float:
        return t_test(
            (first_mean, first_sd, first_size), (second_mean, second_sd, second_size), pooled=True
        ).p

    return span_over_rounding(p, *read_numbers(first), *read_numbers(second))


def describe_auc_interval(auc: float, events: int, others: int) -> str:
    """Give an AUC's 95% interval, such as "0.62 to 1.00".

    It is Hanley and McNeil's approximation, which needs no patient's score, cut off at 0 and 1.
    """
    margin = Z95 * auc_error(auc, events, others)
    return f"{max(auc - margin, 0):.2f} to {min(auc + margin, 1):.2f}"


def check_auc_interval(
    auc: PrintedNumber, ends: list[PrintedNumber], events: int, others: int
) -> dict[str, CheckedCell]:
    """Check that an AUC lies in the middle of its interval. The width is only approximated, not judged."""
    middle = span_over_rounding(lambda low, high: (low + high) / 2, *ends)
    printed_interval = " to ".join(end.text for end in ends)
    approximation = describe_auc_interval(auc.value, events, others)
    return {
        "AUC, as the middle of its interval": compare(auc, middle),
        "Interval, approximated": CheckedCell(printed_interval, approximation),
    }
