"""Keys for results: hashes of the content that a result depends on."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel


def key_of(*parts: Any) -> str:
    """Parts are plain data, bytes, settings or tables."""
    return checksum(json.dumps(parts, default=_plain, sort_keys=True).encode())


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return checksum(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, pd.DataFrame):
        return [list(value.index), [[name, _values(column)] for name, column in value.items()]]
    if isinstance(value, pd.Series):
        return [list(value.index), _values(value)]
    raise TypeError(f"A {type(value).__name__} cannot be part of a key.")


def _values(column: pd.Series) -> Any:
    """The same under every pandas version, which its own hashes and dtypes are not."""
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(float)
        return checksum(np.where(np.isnan(numbers), np.nan, numbers).astype("<f8").tobytes())
    return [None if pd.isna(cell) else str(cell) for cell in column]
