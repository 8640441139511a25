"""The study's CSV files."""

import pandas as pd

from radnest.cohort.writing import csv_text, read_csv_text
from radnest.errors import InputError
from radnest.study.store.folder import Folder


def table_file(table: pd.DataFrame, synthetic: bool) -> bytes:
    """A table with IDs shows by them that it is synthetic; any other gets a column that says so."""
    if synthetic and "id" not in table:
        table = table.assign(data="synthetic")
    return csv_text(table).encode()


def read_table(folder: Folder, name: str) -> pd.DataFrame:
    path = folder.path / name
    if not path.is_file():
        raise InputError(f"{folder.path} has no {name} yet.")
    return read_csv_text(path.read_text(encoding="utf-8"), text_columns=("id", "feature"))
