"""This module writes and reads the CSV files among a study's results."""

import pandas as pd

from radnest.cohort.writing import csv_text, read_csv_text
from radnest.errors import InputError
from radnest.study.store.folder import Folder


def table_file(table: pd.DataFrame, synthetic: bool) -> bytes:
    """Give the content of a table's CSV file.

    A table with IDs shows by them that its data are synthetic. Any other gets a column that says so.
    """
    if synthetic and "id" not in table:
        table = table.assign(data="synthetic")
    return csv_text(table).encode()


def read_table(folder: Folder, name: str) -> pd.DataFrame:
    """Read one of the folder's CSV files, such as `results/performance.csv`."""
    path = folder.path / name
    if not path.is_file():
        raise InputError(f"{folder.path} has no {name} yet.")
    return read_csv_text(path.read_text(encoding="utf-8"), text_columns=("id", "feature"))
