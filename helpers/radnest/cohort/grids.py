"""A spreadsheet file as rows of text, before anything is known of headers or types."""

import csv
import datetime
import fnmatch
import gzip
import io
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from radnest.errors import InputError

MAX_BYTES = 500 * 1024**2
MAX_CELLS = 20_000_000

_ZIP, _OLD_EXCEL, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
_OPEN_DOCUMENT = b"mimetype"


@dataclass(frozen=True)
class CellGrid:
    """One sheet, from its first row. A workbook's numbers and dates are spelt out without loss."""

    label: str
    rows: list[list[str]]
    from_workbook: bool


def read_grids(path: Path) -> dict[str, CellGrid]:
    """The visible sheets by name. A text file has one, with an empty name."""
    try:
        content = _content(path)
        if content.startswith((_ZIP, _OLD_EXCEL)):
            return _workbook(content, path.name)
        return {"": CellGrid(path.name, _delimited(content, path.name), from_workbook=False)}
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile, csv.Error) as error:
        raise _unreadable(path.name, error) from None


def spelt(value: object) -> str:
    """A value as the text that a CSV would hold."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip()


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if content.startswith(_GZIP):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    size = len(content)
    if content.startswith(_ZIP) and size <= MAX_BYTES:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
    if size > MAX_BYTES:
        raise _too_large(path.name, f"{MAX_BYTES // 1024**2} MB once unpacked")
    return content


def _check_reach(content: bytes, name: str) -> None:
    """One stray value in a far corner makes the reader set aside memory for every cell before it."""
    from openpyxl.utils import column_index_from_string

    archive = zipfile.ZipFile(io.BytesIO(content))
    for member in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        filled = re.findall(rb'<c r="([A-Z]{1,3})(\d+)"[^>/]*>', archive.read(member))
        widths = (
            column_index_from_string(letters.decode()) for letters in {letters for letters, _ in filled}
        )
        _check_cells(max(widths, default=0) * max((int(row) for _, row in filled), default=0), name)


def _workbook(content: bytes, name: str) -> dict[str, CellGrid]:
    import python_calamine as calamine

    if content.startswith(_ZIP):
        _check_reach(content, name)
    grids = {}
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in book.sheets_metadata:
            if about.visible != calamine.SheetVisibleEnum.Visible:
                continue
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                sheet = book.get_sheet_by_name(about.name)
            last_row, last_column = sheet.end or (0, 0)
            _check_cells((last_row + 1) * (last_column + 1), name)
            rows = [[spelt(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            # A cell merged over several rows, such as a patient's over their lesions, holds for each.
            merged = [] if _OPEN_DOCUMENT in content[:200] else sheet.merged_cell_ranges
            for (top, left), (bottom, right) in merged or []:
                for row in rows[top + 1 : bottom + 1]:
                    if left == right < len(row):
                        row[left] = rows[top][left]
            grids[about.name] = CellGrid(f"{name} (sheet {about.name})", rows, from_workbook=True)
    except calamine.CalamineError as error:
        raise _unreadable(name, error) from None
    return grids


def _delimited(content: bytes, name: str) -> list[list[str]]:
    from bs4 import UnicodeDammit

    # A byte-order mark decides; then these, in order. A statistical detector misreads short UTF-8 files.
    encodings = ["utf-8", "windows-1252", "latin-1"]
    decoded = UnicodeDammit(content or b"\n", user_encodings=encodings).unicode_markup or ""
    if "\0" in decoded[:32]:
        raise _unreadable(name, "it is neither a workbook nor text")
    text = unicodedata.normalize("NFC", decoded).replace("\0", "")
    delimiter = max("\t;,|", key=lambda mark: _rows_split_by(mark, text[:1_000_000]))
    _check_cells(text.count(delimiter) + text.count("\n"), name)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    grid = [[cell.strip() for cell in row] for row in rows]
    if rows.line_num > len(grid) and text.count('"') % 2:
        raise _unreadable(name, "a quotation mark is opened and never closed")
    return grid


def _rows_split_by(mark: str, text: str) -> int:
    """How many of the first rows have the commonest number of values, of those above one."""
    lines = (re.sub(r'"[^"]*"', "", line) for line in text.splitlines()[:100])
    return max(Counter(line.count(mark) for line in lines if mark in line).values(), default=0)


def _check_cells(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise _too_large(name, f"{MAX_CELLS:,} cells")


def _too_large(name: str, limit: str) -> InputError:
    return InputError(f"{name} is past the limit of {limit}. Copy the cells you need into a new file.")


def _unreadable(name: str, cause: object) -> InputError:
    return InputError(
        f"{name} cannot be read as a spreadsheet ({cause}). Open it in your spreadsheet program "
        "and save it again as .xlsx or .csv, without a password."
    )
