"""The segments of a DICOM SEG."""

from functools import partial

import numpy as np

from radnest.errors import InputError
from radnest.imaging import limits
from radnest.imaging.candidates import Structure
from radnest.imaging.dicom.frames import Frame, heights
from radnest.imaging.dicom.headers import parsing, read_pixels, without_identifiers
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.outlines.canvas import Canvas

_OFF_GRID = 0.2  # of the distance between slices


def segments_of(frames: list[Frame], registrations: Registrations) -> list[Structure]:
    file, header = frames[0].file, frames[0].header
    drawn_on = frozenset(str(item.SeriesInstanceUID) for item in header.get("ReferencedSeriesSequence", []))
    structures = []
    for segment in header.SegmentSequence:
        if number := int(segment.SegmentNumber):  # 0 is a label map's background
            typed = str(segment.get("SegmentLabel") or number)
            name = without_identifiers(typed, header)
            paint = partial(_paint, frames, number, registrations, f"{name} in {file}")
            structures.append(Structure(name, file, paint, (typed, str(number)), drawn_on=drawn_on))
    return structures


def _paint(frames: list[Frame], number: int, registrations: Registrations, name: str, canvas: Canvas) -> None:
    first = frames[0]
    matrix = registrations.into(canvas.scan, str(first.get("FrameOfReferenceUID") or ""), name)
    with parsing(first.file):
        places, affine = _grid(frames, name)
        limits.check_voxels((places.max() + 1, first.header.Rows, first.header.Columns), first.file)
        pixels = read_pixels(first.path, first.file)
        voxels = np.zeros((places.max() + 1, *pixels.shape[1:]), pixels.dtype)
        for frame, place in zip(frames, places, strict=True):
            if first.get("SegmentationType") == "LABELMAP":
                voxels[place] = pixels[frame.index] == number
            elif frame.get("ReferencedSegmentNumber") == number:
                voxels[place] = pixels[frame.index]
    if len(np.unique(voxels[voxels > 0])) > 1:
        raise InputError(
            f"{name} is a probability map and not an outline. Export it as a binary segmentation."
        )
    canvas.paint(voxels > 0, matrix @ affine, name)


def _grid(frames: list[Frame], name: str) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's slice number, and the affine. A SEG leaves its empty slices out."""
    levels = heights(frames)
    lowest = frames[int(np.argmin(levels))]
    levels -= levels.min()
    gaps = np.diff(np.sort(levels))
    for step in (lowest.thickness, *np.sort(gaps[gaps > 0.02])[:1]):
        places = np.round(levels / step).astype(int)
        step = levels.max() / places.max() if places.max() else step
        if np.abs(levels / step - places).max() < _OFF_GRID:
            return places, lowest.affine * [1, 1, step, 1]
    raise InputError(f"The slices of {name} are unevenly spaced. Export it on a regular series.")
