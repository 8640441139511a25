"""This module writes and reads the CSV files among a study's results and records."""

import codecs
from collections.abc import Collection
from contextlib import suppress

import pandas as pd

from radnest.cohort.writing import csv_text, read_csv_text
from radnest.errors import InputError
from radnest.study.store.folder import Folder

_SEPARATORS = (",", ";", "\t")


def table_file(table: pd.DataFrame, synthetic: bool) -> bytes:
    """Give the content of a table's CSV file.

    A table with IDs shows by them that its data are synthetic. Any other gets a column that says so.
    """
    if synthetic and "id" not in table:
        table = table.assign(data="synthetic")
    return csv_text(table).encode()


def read_table(folder: Folder, name: str) -> pd.DataFrame:
    """Read one of the folder's CSV files, such as `results/performance.csv`.

    A result is read as its step wrote it, and a record as it stands.
    """
    content = folder.read_result(name) or folder.read_record(name)
    if content is None:
        raise InputError(f"{folder.path} has no {name} yet.")
    try:
        return read_resaved_table(content, text_columns=("id", "feature"))
    except ValueError:
        raise InputError(f"{folder.path / name} is damaged. Delete it, and run the study again.") from None


def read_resaved_table(content: bytes, text_columns: Collection[str]) -> pd.DataFrame:
    """Read a CSV file that radnest wrote, and that a spreadsheet may have saved again in its own way.

    Raises ValueError if it is not a table.
    """
    text = _decode(content)
    header, _, _ = text.partition("\n")
    separator = ","
    if not header.startswith("id,"):  # The names of features may hold semicolons.
        separator = max(_SEPARATORS, key=header.count)
    table = read_csv_text(text, text_columns, separator)
    if separator == ",":
        return table
    for name in table.select_dtypes(object).columns.difference(list(text_columns)):
        with suppress(ValueError):
            table[name] = table[name].str.replace(",", ".").astype(float)
    return table


def _decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")
