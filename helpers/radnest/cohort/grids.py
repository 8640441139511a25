"""A spreadsheet file as rows of text, before anything is known of headers or types."""

import csv
import datetime
import gzip
import io
import itertools
import unicodedata
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from radnest.errors import InputError

MAX_BYTES = 500 * 1024**2
MAX_CELLS = 20_000_000

_ZIP, _OLD_EXCEL, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"


@dataclass(frozen=True)
class Grid:
    """One sheet, from its first row. A workbook's numbers and dates are spelt out without loss."""

    label: str
    rows: list[list[str]]
    from_workbook: bool


def read_grids(path: Path) -> dict[str, Grid]:
    """The visible sheets by name. A text file has one, with an empty name."""
    try:
        content = _content(path)
        if content.startswith((_ZIP, _OLD_EXCEL)):
            return _workbook(content, path.name)
        return {"": Grid(path.name, _delimited(content, path.name), from_workbook=False)}
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, csv.Error) as error:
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


def _workbook(content: bytes, name: str) -> dict[str, Grid]:
    import python_calamine as calamine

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
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
                for row in rows[top + 1 : bottom + 1]:
                    if left == right < len(row):
                        row[left] = rows[top][left]
            grids[about.name] = Grid(f"{name} (sheet {about.name})", rows, from_workbook=True)
    except calamine.CalamineError as error:
        raise _unreadable(name, error) from None
    return grids


def _delimited(content: bytes, name: str) -> list[list[str]]:
    from charset_normalizer import from_bytes

    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None or "\0" in str(decoded)[:32]:
        raise _unreadable(name, "it is neither a workbook nor text")
    text = unicodedata.normalize("NFC", str(decoded)).replace("\0", "")
    delimiter = max("\t;,|", key=lambda mark: _rows_split_by(mark, text[:1_000_000]))
    _check_cells(text.count(delimiter) + text.count("\n"), name)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    grid = [[cell.strip() for cell in row] for row in rows]
    if rows.line_num > len(grid) and text.count('"') % 2:
        raise _unreadable(name, "a quotation mark is opened and never closed")
    return grid


def _rows_split_by(mark: str, text: str) -> int:
    return sum(mark in line for line in itertools.islice(text.splitlines(), 100))


def _check_cells(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise _too_large(name, f"{MAX_CELLS:,} cells")


def _too_large(name: str, limit: str) -> InputError:
    return InputError(f"{name} is past the limit of {limit}. Save a copy with only the columns you need.")


def _unreadable(name: str, cause: object) -> InputError:
    return InputError(
        f"{name} cannot be read as a spreadsheet ({cause}). Open it in your spreadsheet program "
        "and save it again as .xlsx or .csv, without a password."
    )
