"""Turning a user's data frame into a sheet, which is then read like any other."""

import os
import re

import pandas as pd

from radnest.cohort.columns.template import recognised
from radnest.errors import InputError

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


def frame_as_csv(frame: pd.DataFrame) -> bytes:
    """Write a data frame as CSV with every digit, every row, and its index if that says who the rows are."""
    if frame.columns.nlevels > 1:
        raise InputError("The data frame has several rows of headers. Give each column one name.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"The data frame has two columns called {repeated}. Rename or remove one.")
    frame = _with_index_as_columns(frame)
    # The shortest text for a 32-bit number would be read back as a slightly different 64-bit one.
    float_columns = [name for name, dtype in frame.dtypes.items() if pd.api.types.is_float_dtype(dtype)]
    frame = frame.astype(dict.fromkeys(float_columns, float))
    # A row of empty cells would be skipped, and the rows after it would then be numbered wrongly.
    text = frame.to_csv(index=False, lineterminator="\n", na_rep="NA", float_format=_write_number)
    return text.encode()


def refuse_unless_a_table(given: object) -> None:
    """Raise InputError for something that is neither a data frame nor a path."""
    if not isinstance(given, pd.DataFrame | str | os.PathLike):
        raise InputError(
            f"A table must be a data frame or the path of a file, not a {type(given).__name__}. "
            "One row of a data frame is taken with double brackets, as in table.iloc[[3]]."
        )


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Make a column of each named level of the index.

    A lone index that is named, or holds text, is read as the IDs unless a column's header already says ID.
    """
    index = frame.index
    if index.nlevels == 1 and (index.name is not None or index.inferred_type == "string"):
        has_id_column = any(recognised(str(name)) == "id" for name in [index.name, *frame.columns])
        if not has_id_column:
            frame = frame.rename_axis("id")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        return frame.reset_index(levels)
    return frame


def _write_number(number: float) -> str:
    """Write a number exactly, in a form that has only one reading.

    A whole number has no decimals, since pandas turns IDs such as 7 into 7.0 wherever one is missing. And
    4.911 is written 4.9110, since in a study with decimal commas it would else be read as 4911.
    """
    text = repr(float(number))
    if _LIKE_THOUSANDS.fullmatch(text):
        return text + "0"
    return text.removesuffix(".0")
