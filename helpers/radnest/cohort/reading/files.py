"""This module reads a spreadsheet file as rows of text, before anything is known of headers or types."""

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
from typing import Any

from radnest.errors import InputError

MAX_BYTES = 500 * 1024**2
MAX_CELLS = 20_000_000

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_GZIP = b"\x1f\x8b"
_OTHER_KINDS_OF_FILE = [
    (0, b"%PDF-", "a PDF"),
    (128, b"DICM\x02\x00", "a DICOM file"),
    (344, b"n+1\0", "a scan or a mask"),  # NIfTI
    (0, b"NRRD000", "a scan or a mask"),
    (0, b"ObjectType = Image", "a scan or a mask"),  # MHA
    (0, b"<!DOCTYPE html", "a web page"),
    (0, b"<!doctype html", "a web page"),
    (0, b"\x89PNG", "a picture"),
    (0, b"\xff\xd8\xff", "a picture"),  # JPEG
]
"""Each kind of file has these bytes at this place."""
_PARTS_OF_A_WORKBOOK = {"xl", "content.xml"}
_LARGEST_EXACT_WHOLE_NUMBER = 1e16
_MOST_CELLS_WITH_FORMATS = 200_000
_LINES_THAT_SHOW_THE_SEPARATOR = 100

_OLD_EXCEL_COUNTS_FROM_1904 = b"\x22\x00\x02\x00\x01\x00"
"""This is the record Date1904 of an .xls file, with the value 1."""


@dataclass(frozen=True)
class CellGrid:
    """This is one sheet, from its first row. A workbook's numbers and dates are spelt out without loss."""

    label: str
    """What messages call the sheet."""
    rows: list[list[str]]
    from_workbook: bool
    counts_from_1904: bool = False
    """Whether the workbook numbers its days from 1904, as Excel for Mac used to, and not from 1900."""


def read_grids(path: Path) -> dict[str, CellGrid]:
    """Give a file's visible sheets by name. A text file has one, whose name is empty."""
    try:
        content = _read_content(path)
        if content.startswith((_ZIP, _OLD_EXCEL)):
            return _read_workbook(content, path.name)
        return {"": CellGrid(path.name, _read_delimited(content, path.name), from_workbook=False)}
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except IsADirectoryError:
        raise _not_a_spreadsheet(path.name, "a folder") from None
    except PermissionError:
        raise InputError(
            f"{path.name} cannot be read. Close it if it is open, and check that you may read it."
        ) from None
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile, csv.Error):
        raise _unreadable(path.name) from None


def spelt(value: object) -> str:
    """Give a value as the text that a CSV file would hold."""
    if value is None:
        return ""
    if isinstance(value, float):
        if value.is_integer() and abs(value) < _LARGEST_EXACT_WHOLE_NUMBER:
            return str(int(value))
        return repr(float(value))
    if isinstance(value, datetime.date):
        return value.isoformat().partition("T")[0]
    return unicodedata.normalize("NFC", str(value)).strip()


def _read_content(path: Path) -> bytes:
    """Give a file's bytes, unpacked if it is gzipped. Refuse one that would unpack past the limit."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if content.startswith(_GZIP):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    _refuse_other_kinds_of_file(content, path)
    size = len(content)
    if content.startswith(_ZIP) and size <= MAX_BYTES:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        size = sum(member.file_size for member in members)
    if size > MAX_BYTES:
        raise _too_large(path.name, f"{MAX_BYTES // 1024**2} MB once unpacked")
    return content


# Workbooks


def _read_workbook(content: bytes, name: str) -> dict[str, CellGrid]:
    import python_calamine as calamine

    is_open_document = b"mimetype" in content[:200]
    if content.startswith(_ZIP):
        _refuse_a_far_corner(content, name)
    counts_from_1904 = _counts_from_1904(content)

    grids = {}
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [
            about for about in book.sheets_metadata if about.visible == calamine.SheetVisibleEnum.Visible
        ]
        for about in visible:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                sheet = book.get_sheet_by_name(about.name)
            last_row, last_column = sheet.end or (0, 0)
            _refuse_too_many_cells((last_row + 1) * (last_column + 1), name)
            rows = [list(map(spelt, row)) for row in sheet.to_python(skip_empty_area=False)]
            if not is_open_document:
                _fill_merged_cells(rows, sheet.merged_cell_ranges or [])
            label = f"{name} (sheet {about.name})" if len(visible) > 1 else name
            grids[about.name] = CellGrid(label, rows, True, counts_from_1904)
    except calamine.CalamineError:
        raise _unreadable(name) from None
    if _has_percent_formats(content):
        _spell_percentages(grids, content)
    return grids


def _has_percent_formats(content: bytes) -> bool:
    if not content.startswith(_ZIP):
        return False
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "xl/styles.xml" not in archive.namelist():
        return False
    return bool(re.search(rb'numFmtId="(9|10)"|formatCode="[^"]*%', archive.read("xl/styles.xml")))


def _spell_percentages(grids: dict[str, CellGrid], content: bytes) -> None:
    """Write 18% where Excel shows that and stores 0.18, so that it is not taken as a hundredth of a typed 18.

    The fast reader does not give a cell's format, so a slow one looks at the sheets that are not too large.
    """
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for title, grid in grids.items():
            if not grid.rows or len(grid.rows) * len(grid.rows[0]) > _MOST_CELLS_WITH_FORMATS:
                continue
            for row in book[title].iter_rows(max_row=len(grid.rows), max_col=len(grid.rows[0])):
                for cell in row:
                    is_a_number = type(cell.value) in (int, float)
                    if is_a_number and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or ""):
                        grid.rows[cell.row - 1][cell.column - 1] = f"{cell.value * 100:.15g}%"


def _fill_merged_cells(rows: list[list[str]], ranges: Any) -> None:
    """Repeat a cell that is merged over several rows, such as a patient's over their lesions, in each."""
    for (top, left), (bottom, right) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]


def _counts_from_1904(content: bytes) -> bool:
    """Tell the workbook's date system. The reader applies it to dates, but not to bare day numbers."""
    if content.startswith(_OLD_EXCEL):
        return _OLD_EXCEL_COUNTS_FROM_1904 in content[:8192]
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "xl/workbook.xml" not in archive.namelist():
        return False
    return bool(re.search(rb'date1904="(1|true)"', archive.read("xl/workbook.xml")))


def _refuse_a_far_corner(content: bytes, name: str) -> None:
    """Refuse a stray value so far out that the reader would set aside memory for too many cells before it."""
    from openpyxl.utils import column_index_from_string

    archive = zipfile.ZipFile(io.BytesIO(content))
    for member in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        filled_cells = re.findall(rb'<c r="([A-Z]{1,3})(\d+)"[^>/]*>', archive.read(member))
        columns = {letters for letters, _ in filled_cells}
        width = max((column_index_from_string(letters.decode()) for letters in columns), default=0)
        height = max((int(row) for _, row in filled_cells), default=0)
        _refuse_too_many_cells(width * height, name)


# Text files


def _read_delimited(content: bytes, name: str) -> list[list[str]]:
    from bs4 import UnicodeDammit

    # A byte-order mark decides; then these, in order. A statistical detector misreads short UTF-8 files.
    encodings = ["utf-8", "windows-1252", "latin-1"]
    decoded = UnicodeDammit(content or b"\n", user_encodings=encodings).unicode_markup or ""
    if "\0" in decoded[:32]:
        raise _not_a_spreadsheet(name, "another kind of file")
    text = unicodedata.normalize("NFC", decoded).replace("\0", "")

    separator = _find_separator(text)
    _refuse_too_many_cells(text.count(separator) + text.count("\n"), name)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [list(map(str.strip, row)) for row in reader]
    a_cell_spans_lines = reader.line_num > len(rows)
    if a_cell_spans_lines and text.count('"') % 2:
        raise _unreadable(name, "a quotation mark is opened and never closed")
    return rows


def _find_separator(text: str) -> str:
    """Give the sign that splits most of the first lines into the same number of values."""
    first_lines = text[:1_000_000].splitlines()[:_LINES_THAT_SHOW_THE_SEPARATOR]
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in first_lines]

    def lines_split_alike(sign: str) -> int:
        lines_by_count = Counter(line.count(sign) for line in unquoted if sign in line)
        return max(lines_by_count.values(), default=0)

    return max("\t;,|", key=lines_split_alike)


# Refusals


def _refuse_too_many_cells(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise _too_large(name, f"{MAX_CELLS:,} cells")


def _too_large(name: str, limit: str) -> InputError:
    return InputError(f"{name} is past the limit of {limit}. Copy the cells you need into a new file.")


def _refuse_other_kinds_of_file(content: bytes, path: Path) -> None:
    """Refuse a scan, a document or an archive. Saving one of those again would not mend it."""
    for place, signature, kind in _OTHER_KINDS_OF_FILE:
        if content.startswith(signature, place):
            raise _not_a_spreadsheet(path.name, kind)
    if content.startswith(_OLD_EXCEL) and path.suffix.lower() == ".doc":
        raise _not_a_spreadsheet(path.name, "a Word document")
    if not content.startswith(_ZIP):
        return
    # The content of a very large ZIP is cut short, and a ZIP's list of files is at its end.
    with zipfile.ZipFile(path if len(content) > MAX_BYTES else io.BytesIO(content)) as archive:
        top_names = {re.split(r"[/\\]", member)[0].lower() for member in archive.namelist()}
    if "word" in top_names:
        raise _not_a_spreadsheet(path.name, "a Word document")
    if b"opendocument.text" in content[:200]:
        raise _not_a_spreadsheet(path.name, "a text document")
    if not top_names & _PARTS_OF_A_WORKBOOK:
        raise _not_a_spreadsheet(path.name, "a ZIP of other files")


def _not_a_spreadsheet(name: str, kind: str) -> InputError:
    return InputError(
        f"{name} cannot be read as the sheet: it is {kind}, not a spreadsheet. Give an Excel or a CSV file."
    )


def _unreadable(name: str, cause: str = "it is damaged, or has a password") -> InputError:
    return InputError(
        f"{name} cannot be read as a spreadsheet ({cause}). Open it in your spreadsheet program "
        "and save it again as .xlsx or .csv, without a password."
    )
