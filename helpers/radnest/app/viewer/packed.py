"""This module turns slices and masks into compressed bytes, as `browser/viewer/link.js` reads and writes."""

import zlib

import numpy as np

from radnest.app.viewer.scene import Crop, ViewedSequence
from radnest.region import Box

_MOST_WHOLE_LEVELS = 2**16 - 1
_LEVELS_FOR_FRACTIONS = 2**14 - 1
_VOXELS_OF_A_PREVIEW = 1_000_000
_GREYS_OF_A_PREVIEW = 32
_CROP_HEADER = np.dtype("<6i4")


def step_of(sequence: ViewedSequence) -> float:
    """Give the difference in value between two levels as they are sent. Whole numbers stay exact."""
    low, high = sequence.limits
    if sequence.voxels.dtype.kind != "f" and high - low <= _MOST_WHOLE_LEVELS:
        return 1.0
    return (high - low) / _LEVELS_FOR_FRACTIONS or 1.0


def preview_steps(shape: tuple[int, ...], spacing: tuple[float, ...]) -> list[int]:
    """Give every how many voxels the preview takes one. It is shown until a slice has arrived in full."""
    steps = np.ones(3, int)
    while np.prod(np.divide(shape, steps)) > _VOXELS_OF_A_PREVIEW:
        steps[np.argmin(steps * spacing)] += 1
    return steps.tolist()


def pack_values(sequence: ViewedSequence, box: Box, is_preview: bool) -> bytes:
    """Give the values within a box as 16-bit levels: all high bytes first, which compresses better."""
    low, high = sequence.limits
    values = np.nan_to_num(sequence.sample(box).astype(np.float32), nan=low).clip(low, high)
    if is_preview:  # It need not be exact, and its noise would take long to send.
        coarse_step = np.ptp(sequence.window) / _GREYS_OF_A_PREVIEW or 1
        values -= (values - low) % coarse_step
    levels = np.rint((values - low).clip(0) / step_of(sequence)).astype(">u2", order="C")
    return zlib.compress(levels.reshape(-1, 1).view(np.uint8).T.tobytes(), 1)


def pack_crop(crop: Crop) -> bytes:
    """Give a crop as its corner, its shape, and a byte for each voxel."""
    header = np.array([*crop.corner, *crop.voxels.shape], _CROP_HEADER.base)
    return zlib.compress(header.tobytes() + crop.voxels.tobytes(), 1)


def unpack_crop(packed: bytes) -> Crop:
    """Rebuild a crop from those bytes."""
    content = zlib.decompress(packed)
    (header,) = np.frombuffer(content, _CROP_HEADER, count=1).tolist()
    voxels = np.frombuffer(content, np.uint8, offset=_CROP_HEADER.itemsize).reshape(header[3:])
    return Crop.of(voxels, tuple(header[:3]))
