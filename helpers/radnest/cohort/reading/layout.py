"""This module finds the table in a sheet: its headers, and the rows that are patients."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from radnest.cohort.reading import cells
from radnest.cohort.reading.files import CellGrid
from radnest.cohort.reading.headers import header_key
from radnest.cohort.reading.numbers import style_of
from radnest.cohort.reading.tables import SheetColumn, SourceFile, Table
from radnest.errors import InputError, listing

Recognise = Callable[[str], str | None]
"""A function that gives a name for a header that is expected, and None for any other text."""

_ROWS_SEARCHED = 50
_CELLS_SEARCHED_AT_EACH_END = 50
_ROWS_THAT_SHOW_THE_STYLE = 200
_COLUMNS_THAT_SHOW_THE_STYLE = 100
_SUMMARY_WORDS = re.compile(
    r"totals?|sum|mean|average|median|sd|std|min|max|count|n|summe|gesamt|mittelwert|moyenne|somme|media|promedio"
    r"|mediana|totale|gemiddelde|totaal|итого|среднее|合计|合計|平均值?|평균|합계"
)
_EXAMPLE = re.compile(r"(example|e\.g\.|beispiel|exemple|ejemplo|esempio|exemplo|voorbeeld|例|示例)\W*\d?")
_SET_ASIDE = re.compile(r"exclu|ausgeschl|ausschluss|esclus|uitgesloten|not included|исключ|排除|除外")
_DITTO = {'"', "''", "〃", "„", "“", "”", "idem", "dito", "ditto", "同上"}
_COLUMNS_SEARCHED_FOR_DITTO = 50
_RULING = "-=_`|+"


def choose_grid(
    grids: dict[str, CellGrid], path: Path, recognise: Recognise, name: str | None, setting: str
) -> CellGrid:
    """Give the sheet of that name, or else the only one with expected headers."""
    is_a_workbook = "" not in grids
    if name and is_a_workbook:
        for title, grid in grids.items():
            if header_key(title) == header_key(name):
                return grid
        raise InputError(f"{path.name} has no sheet '{name}' ({setting}). Its sheets are {listing(grids)}.")

    filled = [title for title, grid in grids.items() if any(map(any, grid.rows))]
    if not filled:
        raise InputError(f"{path.name} is empty. Fill in a row for each patient, under a row of headers.")
    if len(filled) > 1:
        with_expected = [title for title in filled if _find_header_row(grids[title], recognise)[1] > 1]
        filled = with_expected or filled
    if len(filled) > 1:
        raise InputError(
            f"{path.name} has several sheets: {listing(filled)}. Name the right one in {setting}."
        )
    return grids[filled[0]]


def to_table(
    grid: CellGrid,
    recognise: Recognise,
    decimal: cells.Decimal | None,
    header_row: int | None = None,
    header_rows: int = 1,
) -> tuple[Table, list[str]]:
    """Give the table without titles, empty rows and columns, repeated headers and footnotes, and notes.

    `header_row` counts from 1. Without it, the row is found from the sheet.
    """
    if header_row:
        start = header_row - 1
    else:
        start, _ = _find_header_row(grid, recognise)
        if _is_mostly_values(grid.rows[start + 1 : start + 2]):  # The further rows of headers lie above.
            start = max(start - header_rows + 1, 0)
    end = start + header_rows
    head = grid.rows[start:end]
    width = max(map(len, head), default=0)

    body = {}
    for line, row in enumerate(grid.rows[end:], end + 1):
        if any(text.strip(_RULING) for text in row) and row not in head:
            body[line] = row
    notes = _drop_rows_set_aside(body, width) + _drop_footnotes(body, width)
    if not body:
        raise InputError(f"{grid.label} has no rows under its headers. Fill in a row for each patient.")

    texts = np.full((len(body), width), "", dtype=object)
    for position, (line, row) in enumerate(body.items()):
        if any(row[width:]):
            raise InputError(
                f"Row {line} of {grid.label} has {len(row)} values under {width} headers (row {start + 1}). "
                "A comma inside a number or a text may have split it. Save the sheet as .xlsx, "
                "or set table.header_row if the headers are elsewhere."
            )
        texts[position, : len(row)] = row[:width]
    _repeat_for_ditto_marks(texts)

    sample = texts[:_ROWS_THAT_SHOW_THE_STYLE, :_COLUMNS_THAT_SHOW_THE_STYLE].ravel()
    source = SourceFile(grid.label, style_of(sample, grid.from_workbook, decimal), grid.counts_from_1904)
    names = _join_headers(head, width)
    return _name_columns(names, _bands(grid, start, width), texts, np.array(list(body)), source), notes


def _name_columns(
    names: list[str], bands: list[str], texts: np.ndarray, lines: np.ndarray, source: SourceFile
) -> Table:
    """Give each column a header of its own, and drop those with neither a header nor a value."""
    columns = {}
    times_seen: Counter[str] = Counter()
    for position, name in enumerate(names):
        if not name and not any(texts[:, position]):
            continue
        header = name or f"column {position + 1}"
        times_seen[header] += 1
        if times_seen[header] > 1:
            header = f"{header} [{times_seen[header]}]"
        columns[header] = SheetColumn(header, texts[:, position], lines, source, bool(name), bands[position])
    repeated = frozenset(header for header, count in times_seen.items() if count > 1)
    return Table(source.label, columns, repeated)


def _find_header_row(grid: CellGrid, recognise: Recognise) -> tuple[int, int]:
    """Give the likeliest row of headers, counted from 0, and how many of its headers are expected ones.

    That is the row with the most expected headers, or else the first that is wide and not mostly numbers.
    """
    top_rows = [list(filter(None, row)) for row in grid.rows[:_ROWS_SEARCHED]]
    widest = max(map(len, top_rows), default=0)
    best = None
    most_expected = 0
    for position, row in enumerate(top_rows):
        sample = row
        if len(row) > 2 * _CELLS_SEARCHED_AT_EACH_END:
            sample = row[:_CELLS_SEARCHED_AT_EACH_END] + row[-_CELLS_SEARCHED_AT_EACH_END:]
        numbers = sum(cells.number(text, "point") is not None for text in sample)
        if numbers > len(sample) / 2:
            continue
        expected = len(set(map(recognise, sample)) - {None})
        is_wide = len(row) > widest / 2
        is_better = expected > most_expected and (is_wide or expected > 1)
        if is_better or (best is None and is_wide):
            best = position
            most_expected = expected
    return best or 0, most_expected


def _join_headers(head: list[list[str]], width: int) -> list[str]:
    """Join headers that take several rows. A heading reaches right over columns with only a subheading."""
    names = []
    levels = [""] * len(head)
    for column in range(width):
        own = [" ".join(row[column].split()) if column < len(row) else "" for row in head]
        highest = next((level for level, part in enumerate(own) if part), 0)
        levels = levels[:highest] + own[highest:]
        names.append(" ".join(dict.fromkeys(filter(None, levels))))
    return names


def _is_mostly_values(rows: list[list[str]]) -> bool:
    """Tell whether rows hold numbers, as a patient's row does and a row of headers does not."""
    filled = [text for row in rows for text in row if text]
    return sum(cells.number(text, "point") is not None for text in filled) > len(filled) / 4


def _bands(grid: CellGrid, header_row: int, width: int) -> list[str]:
    """Give the heading that stands over each header, such as "Follow-up". It reaches right to the next one.

    A text at the far left is the sheet's title, and no heading.
    """
    bands = [""] * width
    if header_row == 0:
        return bands
    first_header = next((column for column, text in enumerate(grid.rows[header_row]) if text), 0)
    for column, text in enumerate(grid.rows[header_row - 1][:width]):
        if text and column > first_header:
            bands[column:] = [text] * (width - column)
    return bands


def _repeat_for_ditto_marks(texts: np.ndarray) -> None:
    """Put the value from the row above in place of each ditto mark."""
    for column in texts.T[:_COLUMNS_SEARCHED_FOR_DITTO]:
        for row in range(1, len(column)):
            if column[row].casefold() in _DITTO:
                column[row] = column[row - 1]


def _drop_rows_set_aside(body: dict[int, list[str]], width: int) -> list[str]:
    """Remove made-up example rows, and the rows under a heading such as "Excluded patients"."""
    dropped = []
    is_set_aside = False
    for line, row in list(body.items()):
        first = next(filter(None, row)).casefold()
        if width > 2 and row.count("") == len(row) - 1 and not re.search(r"\d", first):
            is_set_aside = bool(_SET_ASIDE.search(first))
        if is_set_aside or _EXAMPLE.fullmatch(first):
            dropped.append(line)
            del body[line]
    if not dropped:
        return []
    return [f"Rows marked as examples or as excluded, and not read: {listing(dropped)}."]


def _drop_footnotes(body: dict[int, list[str]], width: int) -> list[str]:
    """Remove the totals and lone remarks that follow the table, and give a note if there were any."""
    dropped = []
    for line in reversed(list(body)):
        first, *others = filter(None, body[line])
        stands_apart = line - 1 not in body
        is_remark = not others and width > 1 and (first.count(" ") > 1 or stands_apart)
        # "Total" may also be an answer, as for the extent of a resection. Then other rows have it too.
        is_summary = bool(_SUMMARY_WORDS.fullmatch(first.casefold().rstrip(":：")))
        if is_summary:
            is_summary = sum(first in row for row in body.values()) == 1
        if not (is_remark or is_summary):
            break
        dropped.append(line)
        del body[line]
    if not dropped:
        return []
    return [
        f"Read as totals or footnotes, not as patients: {listing(f'row {line}' for line in sorted(dropped))}."
    ]
