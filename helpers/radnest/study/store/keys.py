"""This module makes keys. A key is a hash of all that a result depends on.

Stored studies are full of keys, so the way in which one is computed must never change.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from radnest.packing import checksum as checksum
from radnest.protocol.keyed import keyed_settings
from radnest.protocol.section import Settings


def key_of(*parts: Any) -> str:
    """Give the key of a result that depends on these parts: plain data, bytes, settings or tables.

    Settings count as `keyed_settings` gives them, so a setting that a later release adds changes no key.
    """
    text = json.dumps(parts, default=_as_plain_data, sort_keys=True)
    return checksum(text.encode())


def _as_plain_data(value: Any) -> Any:
    """Replace a value that JSON cannot hold."""
    if isinstance(value, bytes):
        return checksum(value)
    if isinstance(value, Settings):
        return keyed_settings(value)
    if isinstance(value, pd.DataFrame):
        columns = [[name, _column_values(column)] for name, column in value.items()]
        return [list(value.index), columns]
    if isinstance(value, pd.Series):
        return [list(value.index), _column_values(value)]
    raise TypeError(f"A {type(value).__name__} cannot be part of a key.")


def _column_values(column: pd.Series) -> str | list[str | None]:
    """Give a column in a form that is the same under every pandas version, as its own hashes are not."""
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(float)
        with_one_nan = np.where(np.isnan(numbers), np.nan, numbers)  # NaN has many bit patterns.
        return checksum(with_one_nan.astype("<f8").tobytes())

    texts: list[str | None] = []
    for cell in column:
        if pd.isna(cell):
            texts.append(None)
        else:
            texts.append(str(cell))
    return texts
