"""Nested plain data with arrays in it, as a ZIP of JSON and ``.npy`` files. Unpacking runs no code."""

import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np

State = dict[str, Any]
"""Text, numbers, None, lists, dicts with text keys and numeric NumPy arrays, nested at will."""

_INDEX = "contents.json"
_ARRAY = "__array__"
_MAX_UNPACKED_BYTES = 2 * 1024**3


class DamagedError(ValueError):
    """The bytes are not a whole package."""


def pack(state: State) -> bytes:
    """The same state always gives the same bytes, and floats come back exactly."""
    members: dict[str, bytes] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A {type(value).__name__} is not plain data.")
        name, stream = f"arrays/{len(members)}.npy", io.BytesIO()
        np.save(stream, value, allow_pickle=False)
        members[name] = stream.getvalue()
        return {_ARRAY: name}

    index = json.dumps(state, default=set_aside, indent=1).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {_INDEX: index, **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


def unpack(packed: bytes, max_bytes: int = _MAX_UNPACKED_BYTES) -> State:
    """The state that `pack` was given, with tuples as lists."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise ValueError(f"it unpacks to more than {max_bytes // 1024**2} MB")

            def restore(value: State) -> Any:
                if _ARRAY not in value:
                    return value
                return np.load(io.BytesIO(archive.read(value[_ARRAY])), allow_pickle=False)

            return dict(json.loads(archive.read(_INDEX), object_hook=restore))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError) as error:
        raise DamagedError(str(error)) from error
