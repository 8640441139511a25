"""This module lists the segments of a DICOM SEG, which stores each as slices of pixels, and paints them."""

from functools import partial

import numpy as np

from radnest.errors import InputError
from radnest.imaging.dicom.frames import SAME_PLACE_MM, Frame, heights_of
from radnest.imaging.dicom.headers import explain_dicom_errors, read_pixels
from radnest.imaging.dicom.privacy import without_identifiers
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.files import limits
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.outlines.canvas import Canvas

_BACKGROUND_SEGMENT = 0  # Only a label map lists it.
_MAX_OFF_GRID = 0.2
"""How far a frame may lie from the nearest slice, as a fraction of the distance between slices."""


def list_segments(frames: list[Frame], registrations: Registrations) -> list[Structure]:
    """Give the segments of the SEG that has these frames. Each answers to its label and to its number."""
    file = frames[0].file
    header = frames[0].header
    referenced_series = header.get("ReferencedSeriesSequence", [])
    drawn_on = frozenset(str(series.SeriesInstanceUID) for series in referenced_series)

    structures = []
    for segment in header.SegmentSequence:
        number = int(segment.SegmentNumber)
        if number == _BACKGROUND_SEGMENT:
            continue
        typed_name = str(segment.get("SegmentLabel") or number)
        name = without_identifiers(typed_name, header)
        paint = partial(_paint, frames, number, registrations, f"{name} in {file}")
        structures.append(Structure(name, file, paint, aliases=(typed_name, str(number)), drawn_on=drawn_on))
    return structures


def _paint(frames: list[Frame], number: int, registrations: Registrations, name: str, canvas: Canvas) -> None:
    onto_scan = registrations.matrix_onto(canvas.scan, frames[0].frame_of_reference, name)
    with explain_dicom_errors(frames[0].file):
        slice_numbers, affine = _fit_grid(frames, name)
        voxels = _read_segment(frames, slice_numbers, number)
    mask = voxels > 0
    if len(np.unique(voxels[mask])) > 1:
        raise InputError(
            f"{name} is a probability map and not an outline. Export it as a binary segmentation."
        )
    canvas.paint(mask, onto_scan @ affine, name)


def _fit_grid(frames: list[Frame], name: str) -> tuple[np.ndarray, np.ndarray]:
    """Give each frame's slice number on a regular grid, and that grid's affine.

    A SEG leaves its empty slices out, so the spacing cannot be read off the gaps alone. The one that the
    header states is tried first, and then the smallest gap.
    """
    heights = heights_of(frames)
    lowest_frame = frames[int(np.argmin(heights))]
    heights -= heights.min()
    gaps = np.diff(np.sort(heights))
    gaps = gaps[gaps > SAME_PLACE_MM]
    possible_spacings = [lowest_frame.stated_spacing_mm]
    if len(gaps) > 0:
        possible_spacings.append(gaps.min())

    for spacing in possible_spacings:
        slice_numbers = np.round(heights / spacing).astype(int)
        if slice_numbers.max() != 0:
            spacing = heights.max() / slice_numbers.max()  # The whole stack gives it more exactly.
        if np.abs(heights / spacing - slice_numbers).max() < _MAX_OFF_GRID:
            affine = lowest_frame.affine.copy()
            affine[:, 2] *= spacing
            return slice_numbers, affine
    raise InputError(f"The slices of {name} are unevenly spaced. Export it on a regular series.")


def _read_segment(frames: list[Frame], slice_numbers: np.ndarray, number: int) -> np.ndarray:
    """Give one segment's values as slices, rows and columns, with 0 outside the segment.

    In a label map, each pixel holds a segment's number. Otherwise each frame belongs to one segment.
    """
    first = frames[0]
    slice_count = slice_numbers.max() + 1
    limits.check_voxels((slice_count, first.header.Rows, first.header.Columns), first.file)
    pixels = read_pixels(first.path, first.file)
    is_label_map = first.get("SegmentationType") == "LABELMAP"

    voxels = np.zeros((slice_count, *pixels.shape[1:]), pixels.dtype)
    for frame, slice_number in zip(frames, slice_numbers, strict=True):
        if is_label_map:
            voxels[slice_number] = pixels[frame.index] == number
        elif frame.get("ReferencedSegmentNumber") == number:
            voxels[slice_number] = pixels[frame.index]
    return voxels
