"""Pairing a table's headings with the numbers of one of its rows."""

import re

from radnest.errors import InputError, counted, listing
from radnest.lessons.published.reading.asides import without_asides
from radnest.lessons.published.reading.terms import (
    COUNT_LABELS,
    ONE_ROW,
    Reading,
    Term,
    blank,
    find_names,
    find_numbers,
)

_LINE = re.compile(r"(?<![^\r\n])(?!Table \d)(?=[^\r\n]*\w)[^\r\n]+")
"""A line of a table. Its caption and a rule of dashes are none."""
_RUNNING_TEXT = re.compile(r"\b(and|was|were)\b")
_CELL_SEPARATOR = re.compile(r"[\t|;]")
_SIZE = re.compile(r"\bn *= *(\d+(?:,\d{3})?)", re.IGNORECASE)
_NUMBER_IN_BRACKETS = re.compile(r"[(\[] *[\d.,]+ ?%? *[)\]]")
_ABOUT_A_METRIC = re.compile(
    r"\b(p|lower|upper|difference|delta|change|rank)\b|[Δ∆]|^ *(SD|std)\b|(SD|std) *$", re.IGNORECASE
)
"""The heading of a column that says something about a metric, and does not hold it."""
_MEAN_AND_SD = re.compile(r"(±|\+/-) *(SD|std)", re.IGNORECASE)
_BOUND = re.compile(r"[<>≤≥] *$")
_NO_VALUE = re.compile(r"(?<!\S)(N/?A|NR|ND|NaN|[-–—−])(?!\S)", re.IGNORECASE)


def is_table(text: str) -> bool:
    """Say whether a text begins with a line of headings, which has names and no numbers."""
    lines = _LINE.findall(text)
    if len(lines) < 2:
        return False
    headings = _clean_headings(lines[0])
    names = find_names(headings)
    if not names or find_numbers(headings):
        return False
    if _CELL_SEPARATOR.search(headings):
        return True
    # A sentence may have its line broken before the first number.
    is_sentence = _RUNNING_TEXT.search(text) or find_names(_SIZE.sub(blank, lines[1]))
    return len(names) > 1 and not is_sentence


def read_table(text: str) -> list[Reading]:
    """Give the key and the number of each column, from a line of headings and one row.

    If tabs, bars or semicolons part both lines into as many cells, other columns may lie among the metrics.
    Otherwise names and numbers can only be paired in their order.
    """
    heading_line, *row_lines = _LINE.finditer(text)
    if len(row_lines) > 1:
        raise InputError(f"There are {len(row_lines)} lines under the headings. {ONE_ROW}")
    headings = _clean_headings(heading_line[0])
    # Spaces stand in for the headings, so that the row's numbers keep their places in the text.
    row = " " * row_lines[0].start() + without_asides(row_lines[0][0])

    # A size in the row's label, as in "Test set (n = 30)", is that of the whole row.
    readings: list[Reading] = []
    size = _SIZE.search(row)
    if size and not find_numbers(row[: size.start()]):
        readings.append(("patients", Term(size[1], size.start(1), size.end(1))))
    row = _SIZE.sub(blank, row)

    heading_cells = _CELL_SEPARATOR.split(headings)
    cells = _CELL_SEPARATOR.split(row)
    if len(heading_cells) == len(cells) and len(cells) > 1:
        start = 0
        for heading, cell in zip(heading_cells, cells, strict=True):
            readings += _read_cell(heading, " " * start + cell)
            start += len(cell) + 1
    else:
        readings += _pair_in_order(headings, row)

    for _, number in readings:
        if _BOUND.search(row, 0, number.start):
            raise InputError(f"{number.text} is printed as a limit, and not as a value. {ONE_ROW}")
    return readings


def _clean_headings(line: str) -> str:
    """Blank out the asides, and each size: that in "Sensitivity (n = 52)" is not the whole sample's."""
    return without_asides(_SIZE.sub(blank, line))


def _read_cell(heading: str, cell: str) -> list[Reading]:
    """Read the cell under one heading, if that names a field and the cell is not empty."""
    names = find_names(heading)
    if len(names) > 1:
        # In "Responders, n (%)", the n only says that they are counted.
        names = [name for name in names if name.text.lower() != "n"]
    if not names or _ABOUT_A_METRIC.search(_MEAN_AND_SD.sub("", heading)):
        return []
    if len(names) > 1:
        raise InputError(f"The heading “{heading.strip()}” names more than one thing. {ONE_ROW}")

    key = names[0].key
    if key in COUNT_LABELS:
        cell = _NUMBER_IN_BRACKETS.sub(blank, cell)  # The percentage of "12 (40%)".
    numbers = _without_deviations(cell)
    if len(numbers) > 1:
        raise InputError(
            f"The cell under “{names[0].text}” holds {listing(number.text for number in numbers)}, and it is "
            f"not clear which is meant. {ONE_ROW}"
        )
    return [(key, number) for number in numbers]


def _pair_in_order(headings: str, row: str) -> list[Reading]:
    """Pair the first name with the first number, and so on, where nothing shows the columns' borders."""
    names = find_names(headings)
    numbers = _without_deviations(row)
    if len(names) != len(numbers):
        raise InputError(
            f"The headings name {counted(len(names), 'metric')} but the row has "
            f"{counted(len(numbers), 'number')}, so they cannot be paired. Type them into the boxes."
        )
    gap = _NO_VALUE.search(row, numbers[0].end)
    if gap:
        raise InputError(
            f"The row has a cell without a number (“{gap[0]}”), so its numbers cannot be paired with the "
            "headings. Type them into the boxes."
        )
    return [(name.key, number) for name, number in zip(names, numbers, strict=True)]


def _without_deviations(row: str) -> list[Term]:
    """Find the numbers, but for the 0.04 of "0.83 (0.04)". Both numbers of "41 (78.8)" are kept."""
    outside_brackets = find_numbers(_NUMBER_IN_BRACKETS.sub(blank, row))
    kept: list[Term] = []
    for number in find_numbers(row):
        is_deviation = number not in outside_brackets and bool(kept) and not kept[-1].is_whole
        if not is_deviation:
            kept.append(number)
    return kept
