"""Storing nested plain data, with arrays in it, as the bytes of a ZIP file. Unpacking runs no code.

The ZIP holds the data as JSON, and each array as a ``.npy`` file. In the JSON, an array is replaced by
``{"__array__": the name of its file}``. Studies and models are stored this way, so it must not change.
"""

import hashlib
import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np

State = dict[str, Any]
"""Text, numbers, None, lists, dicts with text keys and numeric NumPy arrays, nested at will."""

_JSON_FILE = "contents.json"
_ARRAY_KEY = "__array__"
_FASTEST_COMPRESSION = 1
_HEX_DIGITS = 32
_MEGABYTE = 1024**2
_MAX_UNPACKED_BYTES = 2048 * _MEGABYTE
# What the readers of ZIP, JSON and arrays raise when their input is damaged.
_READING_ERRORS = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError)


class DamagedError(ValueError):
    """The bytes are not the whole of something that `pack` made."""


def checksum(content: bytes) -> str:
    """Give the first half of the content's SHA-256 hash."""
    return hashlib.sha256(content).hexdigest()[:_HEX_DIGITS]


def pack(state: State) -> bytes:
    """Turn a state into bytes. The same state always gives the same bytes, and floats come back exactly."""
    array_files: dict[str, bytes] = {}

    def to_json(value: Any) -> Any:
        """Replace a value that JSON cannot hold, and set it aside as a file if it is an array."""
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A {type(value).__name__} is not plain data.")
        name = f"arrays/{len(array_files)}.npy"
        stream = io.BytesIO()
        np.save(stream, value, allow_pickle=False)
        array_files[name] = stream.getvalue()
        return {_ARRAY_KEY: name}

    json_text = json.dumps(state, default=to_json, indent=1)
    files = {_JSON_FILE: json_text.encode(), **array_files}

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            # A bare ZipInfo has a fixed date, where a name alone would be stamped with the present time.
            undated = zipfile.ZipInfo(name)
            archive.writestr(undated, content, zipfile.ZIP_DEFLATED, compresslevel=_FASTEST_COMPRESSION)
    return packed.getvalue()


def unpack(packed: bytes, max_bytes: int = _MAX_UNPACKED_BYTES) -> State:
    """Give back the state that `pack` was given, with its tuples as lists.

    Bytes that are damaged, or that would unpack to more than `max_bytes`, raise `DamagedError`.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            return _read_state(archive, max_bytes)
    except _READING_ERRORS as error:
        raise DamagedError(str(error)) from error


def is_another_kind_of_zip(content: bytes) -> bool:
    """Tell whether the bytes are a whole ZIP file that `pack` did not make, such as a Word document."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _JSON_FILE not in archive.namelist()
    except _READING_ERRORS:
        return False


def _read_state(archive: zipfile.ZipFile, max_bytes: int) -> State:
    unpacked_bytes = sum(member.file_size for member in archive.infolist())
    if unpacked_bytes > max_bytes:
        raise ValueError(f"it unpacks to more than {max_bytes // _MEGABYTE} MB")

    def from_json(value: State) -> Any:
        if _ARRAY_KEY not in value:
            return value
        return np.load(io.BytesIO(archive.read(value[_ARRAY_KEY])), allow_pickle=False)

    return dict(json.loads(archive.read(_JSON_FILE), object_hook=from_json))
