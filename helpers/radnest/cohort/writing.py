"""The one way to write tables, such that no text runs as a formula in Excel, and to read our CSVs back."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

# An apostrophe is itself escaped, so that reading can always remove the first one.
_NEEDS_QUOTE = re.compile(r"[=+@\t\r']|-(?!\d*\.?\d+(e[+-]?\d+)?$)", re.IGNORECASE)
_LONGEST_SHEET_NAME = 31


def csv_text(frame: pd.DataFrame) -> str:
    """The columns, without the index. Floats are exact; text that Excel would run gains an apostrophe."""
    safe = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(_quoted))
    safe.columns = [_quoted(name) for name in frame.columns]
    return safe.to_csv(index=False, lineterminator="\n")


def read_csv_text(text: str, text_columns: Collection[str] = ("id",), separator: str = ",") -> pd.DataFrame:
    """What `csv_text` was given. `text_columns` stay text even if all digits, and empty where empty.

    Raises ValueError if the text is not a table.
    """
    headers, *rows = filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    if any(len(row) != len(headers) for row in rows):
        raise ValueError("The rows differ in length.")
    names = [header.removeprefix("'") for header in headers]
    cells = np.array(rows, dtype=object).reshape(len(rows), len(names))
    return pd.DataFrame(
        {name: _typed(column, name in text_columns) for name, column in zip(names, cells.T, strict=True)}
    )


def workbook_bytes(frames: Mapping[str, pd.DataFrame]) -> bytes:
    """An .xlsx file with a sheet for each frame, without the index. Text is stored as text."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for title, frame in frames.items():
        sheet = book.create_sheet(re.sub(r"[\[\]:*?/\\]", " ", title)[:_LONGEST_SHEET_NAME])
        for line, row in enumerate([frame.columns, *frame.itertuples(index=False, name=None)], 1):
            for column, value in enumerate(row, 1):
                _fill(sheet.cell(line, column), value)
        for cell in sheet[1]:
            cell.font = Font(bold=True)
            sheet.column_dimensions[cell.column_letter].width = min(max(len(str(cell.value)) + 3, 12), 50)
        sheet.freeze_panes = "A2"
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _fill(cell: Any, value: Any) -> None:
    if pd.isna(value):
        return
    if isinstance(value, str) or value in (float("inf"), -float("inf")):
        cell.value = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", str(value))
        cell.data_type = "s"
        cell.quotePrefix = bool(_NEEDS_QUOTE.match(cell.value))
    elif isinstance(value, float):
        # Given as a number, openpyxl would round it to 16 digits.
        cell.value = repr(float(value))
        cell.data_type = "n"
    else:
        cell.value = value


def _quoted(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = re.sub(r"\r\n?", "\n", value)
    return f"'{text}" if _NEEDS_QUOTE.match(text) else text


def _typed(cells: np.ndarray, is_text: bool) -> pd.Series:
    if not is_text:
        if len(cells) and set(cells) <= {"True", "False"}:
            return pd.Series(cells == "True")
        for kind in (int, float):
            with suppress(ValueError, OverflowError):
                return pd.Series(np.where(cells == "", "nan", cells).astype(kind))
    return pd.Series([cell.removeprefix("'") if cell or is_text else np.nan for cell in cells], dtype=object)
