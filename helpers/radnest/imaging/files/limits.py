"""This module sets the sizes past which input is refused before it is read. All lie well above real use."""

import math
from collections.abc import Iterable

from radnest.errors import InputError

_BYTES_PER_GB = 1024**3

MAX_VOXELS = 600_000_000
MAX_PATIENT_BYTES = 8 * _BYTES_PER_GB
MAX_ARCHIVE_BYTES = 500 * _BYTES_PER_GB
MAX_ARCHIVE_FILES = 1_000_000
MAX_ARCHIVE_DEPTH = 4
"""How many ZIPs may lie within one another."""


def check_voxels(shape: Iterable[int], name: str) -> None:
    """Refuse an image of this shape if it has too many voxels. The message calls it `name`."""
    voxels = math.prod(int(length) for length in shape)
    if voxels > MAX_VOXELS:
        raise InputError(
            f"{name} has {voxels:,} voxels, and the limit is {MAX_VOXELS:,}. "
            "Export a single series, or crop it around the tumour."
        )


def check_bytes(size: int, limit: int, name: str) -> None:
    """Refuse files whose unpacked size is over the limit. Both are in bytes."""
    if size > limit:
        raise InputError(
            f"{name} unpacks to more than the limit of {limit / _BYTES_PER_GB:g} GB. "
            "Leave out the series that the study does not need, or add patients in smaller batches."
        )
