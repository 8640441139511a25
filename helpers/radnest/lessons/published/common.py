"""Checks that several papers allow."""

import math

import numpy as np

from radnest.lessons.published.checks import (
    Cell,
    CheckSection,
    Printed,
    Row,
    compare,
    joined,
    numbers,
    single,
    spread,
    whole,
)
from radnest.lessons.published.papers import Paper
from radnest.stats.comparisons import t_test
from radnest.stats.intervals import Z95, Estimate
from radnest.stats.sample_size import auc_error

MATRIX_METHOD = "Each row is set beside the confusion matrix that comes nearest to it."


def text_section(paper: Paper, rows: list[Row]) -> CheckSection:
    """`rows`, and the arithmetic that the data file lists."""
    for name, sentence in paper.sums.items():
        *parts, total = numbers(sentence)
        value = (math.prod if "×" in sentence else math.fsum)(part.value for part in parts)
        rows = [*rows, single(name, total, value, sentence.partition(" =")[0])]
    for name, sentence in paper.shares.items():
        count, total, share = numbers(sentence)
        rows = [*rows, single(name, share, count.value / total.value, sentence.partition(" =")[0])]
    for name, sentence in paper.twice.items():
        first, second = numbers(sentence)
        rows = [*rows, single(name, first, second.value, "Both numbers are printed.")]
    return CheckSection("The text", "Numbers in the text, beside the tables and each other.", rows)


def percentages(cells: list[str], total: int) -> Cell:
    """From cells such as ``45 (22.1%)``."""
    return joined(", ", *(compare(numbers(cell, percent=True)[1], whole(cell) / total) for cell in cells))


def adds_up(cells: list[str], total: int) -> Cell:
    return compare(Printed(str(total), total, 0), sum(map(whole, cells)))


def students_p(first: str, second: str, sizes: tuple[int, int]) -> tuple[float, float]:
    """From two cells of mean ± SD."""

    def p(mean: float, sd: float, other_mean: float, other_sd: float) -> float:
        return t_test((mean, sd, sizes[0]), (other_mean, other_sd, sizes[1]), pooled=True).p

    return spread(p, *numbers(first), *numbers(second))


def auc_interval(auc: float, events: int, others: int) -> Estimate:
    """Hanley and McNeil's approximation, which needs no patient's score."""
    half = Z95 * auc_error(auc, events, others)
    return Estimate(auc, max(auc - half, 0), min(auc + half, 1))


def auc_interval_cells(auc: Printed, ends: list[Printed], events: int, others: int) -> dict[str, Cell]:
    """A symmetric interval has the AUC at its middle. Its width can only be approximated."""
    _, low, high = auc_interval(auc.value, events, others)
    return {
        "AUC, as the middle of its interval": compare(auc, spread(lambda *both: np.mean(both), *ends)),
        "Interval, approximated": Cell(" to ".join(end.text for end in ends), f"{low:.2f} to {high:.2f}"),
    }
