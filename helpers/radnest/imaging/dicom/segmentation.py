"""This module lists the segments of a DICOM SEG, which stores each as slices of pixels, and paints them."""

from functools import partial
from itertools import chain

import numpy as np

from radnest.errors import InputError
from radnest.imaging.dicom.frames import SAME_PLACE_MM, Frame, group_by_position, heights_of
from radnest.imaging.dicom.headers import explain_dicom_errors, read_pixels
from radnest.imaging.dicom.privacy import without_identifiers
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.files import limits
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.outlines.acquired_slices import are_on_moved_slices, paint_on_moved_slice
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.volumes import grids

_BACKGROUND_SEGMENT = 0  # Only a label map lists it.
_MAX_OFF_GRID = 0.2
"""How far a frame may lie from the nearest slice, as a fraction of the distance between slices."""
_THICKER_SLICE = 1.5
"""A frame that is this many times as thick as the scan's slices was not drawn on them."""
_USUAL_FULL_FRACTION = 255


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
        paint = partial(_paint, frames, number, drawn_on, registrations, f"{name} in {file}")
        structures.append(Structure(name, file, paint, aliases=(typed_name, str(number)), drawn_on=drawn_on))
    return structures


def _paint(
    frames: list[Frame],
    number: int,
    drawn_on: frozenset[str],
    registrations: Registrations,
    name: str,
    canvas: Canvas,
) -> None:
    onto_scan = registrations.matrix_onto(canvas.scan, frames[0].frame_of_reference, drawn_on, name)
    with explain_dicom_errors(frames[0].file):
        size = (frames[0].header.Rows, frames[0].header.Columns)
        if are_on_moved_slices([onto_scan @ frame.affine for frame in frames], size, canvas.scan):
            _paint_slice_by_slice(frames, number, onto_scan, name, canvas)
            return
        scan_spacing_mm = _spacing_if_on_scan_slices(frames, canvas.position_to_index @ onto_scan)
        slice_numbers, affine = _fit_grid(frames, scan_spacing_mm, name)
        mask = _read_mask(frames, slice_numbers, number, canvas, name)
    canvas.paint(mask, onto_scan @ affine, name)


def _paint_slice_by_slice(
    frames: list[Frame], number: int, onto_scan: np.ndarray, name: str, canvas: Canvas
) -> None:
    """Paint a segment that was drawn on a tilted or unevenly spaced scan, whose slices were moved."""
    frames_by_slice = group_by_position(frames)
    frame_counts = [len(in_slice) for in_slice in frames_by_slice]
    slice_numbers = np.repeat(np.arange(len(frames_by_slice)), frame_counts)
    mask = _read_mask(list(chain(*frames_by_slice)), slice_numbers, number, canvas, name)
    for plane, in_slice in zip(mask, frames_by_slice, strict=True):
        paint_on_moved_slice(canvas, plane, onto_scan @ in_slice[0].affine, name)


def _read_mask(
    frames: list[Frame], slice_numbers: np.ndarray, number: int, canvas: Canvas, name: str
) -> np.ndarray:
    voxels = _read_segment(frames, slice_numbers, number)
    if frames[0].get("SegmentationType") == "FRACTIONAL":
        return _at_least_half(voxels, frames[0], canvas, name)
    return voxels > 0


def _at_least_half(voxels: np.ndarray, frame: Frame, canvas: Canvas, name: str) -> np.ndarray:
    """Give the voxels of a fractional segment whose occupancy or probability is at least a half.

    The fraction is the stored value divided by the header's maximum (DICOM PS3.3, C.8.20.2.3).
    """
    full = int(frame.get("MaximumFractionalValue") or _USUAL_FULL_FRACTION)
    mask = voxels >= full / 2
    if voxels.any() and not mask.any():
        raise InputError(
            f"{name} is a fractional segmentation whose highest value is {voxels.max() / full:.1%}, so no "
            "voxel is at least half tumour. Export it as a binary segmentation."
        )
    if ((voxels > 0) & (voxels < full)).any():
        if frame.get("SegmentationFractionalType") == "OCCUPANCY":
            canvas.scan.notes.append(f"The voxels that {name} fills at least by half are measured.")
        else:
            canvas.scan.flags.append(f"{name} is a probability map. Voxels of at least 50% are measured.")
    return mask


def _spacing_if_on_scan_slices(frames: list[Frame], position_to_index: np.ndarray) -> float | None:
    """Give the scan's slice spacing in millimetres if the frames are slices of the scan, and else None."""
    frame_to_index = position_to_index @ frames[0].affine
    slices_per_mm = abs(frame_to_index[2, 2])
    is_parallel = np.abs(frame_to_index[2, :2]).max() < grids.MAX_SHEAR * slices_per_mm
    slice_numbers = grids.transform_points(np.array([frame.position for frame in frames]), position_to_index)[
        :, 2
    ]
    is_on_slices = np.abs(slice_numbers - np.round(slice_numbers)).max() < _MAX_OFF_GRID
    thickness_mm = float(frames[0].get("SliceThickness", "SpacingBetweenSlices") or 0)
    is_as_thin = thickness_mm * slices_per_mm < _THICKER_SLICE
    is_finer = len(set(np.round(slice_numbers))) < len(set(np.round(heights_of(frames), 1)))
    if is_parallel and is_on_slices and is_as_thin and not is_finer:
        return float(1 / slices_per_mm)
    return None


def _fit_grid(frames: list[Frame], scan_spacing_mm: float | None, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Give each frame's slice number on a regular grid, and that grid's affine.

    A SEG leaves its empty slices out, so the spacing cannot be read off the gaps alone. The scan's is tried
    first if it is given, then the one that the header states, and then the smallest gap.
    """
    heights = heights_of(frames)
    lowest_frame = frames[int(np.argmin(heights))]
    highest_frame = frames[int(np.argmax(heights))]
    heights -= heights.min()
    gaps = np.diff(np.sort(heights))
    gaps = gaps[gaps > SAME_PLACE_MM]
    possible_spacings = [lowest_frame.stated_spacing_mm]
    if scan_spacing_mm:
        possible_spacings.insert(0, scan_spacing_mm)
    if len(gaps) > 0:
        possible_spacings.append(gaps.min())

    for spacing in possible_spacings:
        slice_numbers = np.round(heights / spacing).astype(int)
        affine = lowest_frame.affine.copy()
        affine[:3, 2] *= spacing
        if slice_numbers.max() != 0:
            # The whole stack gives the step more exactly, and with the slant of a tilted gantry.
            affine[:3, 2] = (highest_frame.position - lowest_frame.position) / slice_numbers.max()
        positions = np.array([frame.position for frame in frames])
        off_grid = grids.transform_points(positions, np.linalg.inv(affine))
        off_grid[:, 2] -= slice_numbers
        if np.abs(off_grid).max() < _MAX_OFF_GRID:
            return slice_numbers, affine
    raise InputError(f"The slices of {name} are unevenly spaced or shifted. Export it on a regular series.")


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
            voxels[slice_number] = np.maximum(voxels[slice_number], pixels[frame.index])
    return voxels
