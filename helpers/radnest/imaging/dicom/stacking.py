"""This module stacks the slices of one DICOM volume into an image."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date

import numpy as np

from radnest.errors import InputError, counted
from radnest.imaging.dicom.frames import Frame, group_by_position, heights_of
from radnest.imaging.dicom.headers import explain_dicom_errors, read_pixels
from radnest.imaging.dicom.placing import place_slices
from radnest.imaging.dicom.privacy import without_identifiers
from radnest.imaging.dicom.values import find_padding, true_values
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.scan import Scan
from radnest.imaging.volumes.slice_placement import SlicePlacement

Conversion = Callable[[np.ndarray, Frame], np.ndarray]
"""A conversion turns the stored values of a frame into the values that are measured."""

_LOSSY = "01"

_ACQUISITION_TEXTS = {
    "modality": "Modality",
    "manufacturer": "Manufacturer",
    "scanner": "ManufacturerModelName",
}
_ACQUISITION_NUMBERS = {
    "field_strength_t": ("MagneticFieldStrength",),
    "tr_ms": ("RepetitionTime",),
    "te_ms": ("EffectiveEchoTime", "EchoTime"),
    "ti_ms": ("InversionTime",),
    "flip_angle_deg": ("FlipAngle",),
    "slice_thickness_mm": ("SliceThickness",),
}


def read_stack(
    frames: list[Frame], name: str, convert: Conversion = true_values, heed_padding: bool = True
) -> Scan:
    """Read the frames of one volume, given in any order, as a scan. Messages call the series `name`.

    Without `heed_padding`, padded pixels are read like any others.
    """
    first = frames[0]
    with explain_dicom_errors(first.file):
        is_colour = first.get("SamplesPerPixel") not in (None, 1)
        if is_colour or "MOSAIC" in (first.get("ImageType") or ""):
            raise InputError(
                f"The series {name} holds colour (RGB) or mosaic pictures. Export the original grey slices."
            )

        copies_by_slice = group_by_position(frames)
        distinct_frames = [copies[0] for copies in copies_by_slice]
        placement = place_slices(distinct_frames, name)
        slices, paddings = _read_slices(copies_by_slice, name, convert)
        if not heed_padding:
            paddings = {}
        scan = _make_scan(slices, paddings, placement)
        scan.acquisition = _acquisition_settings(first)
        scan.day = day_taken(first)
        scan.frame_of_reference = first.frame_of_reference

    if placement.is_slanted:
        scan.notes.append(
            f"The slices of {name} are stacked at a slant, as after a tilted gantry. "
            "Each was placed by its own position."
        )
    if placement.is_uneven:
        gaps = np.diff(heights_of(distinct_frames))
        scan.flags.append(
            f"The slice spacing of {name} changes, from {gaps.min():.3g} to {gaps.max():.3g} mm. Each slice "
            "was placed by its own position. Where they lie further apart, shape and texture are coarser."
        )
    copies = len(frames) - len(distinct_frames)
    if copies:
        scan.notes.append(f"The series {name} had {counted(copies, 'duplicate slice')}; each was read once.")
    if first.get("LossyImageCompression") == _LOSSY:
        scan.flags.append(f"The series {name} was compressed with loss, which changes texture.")
    return scan


def _read_slices(
    copies_by_slice: list[list[Frame]], name: str, convert: Conversion
) -> tuple[list[np.ndarray], dict[int, np.ndarray]]:
    """Give the converted values of each slice, and the padding of those that have any, by slice number.

    Each file is decoded once, however many frames it has.
    """
    frames_by_file = defaultdict(list)
    for slice_number, copies in enumerate(copies_by_slice):
        for frame in copies:
            frames_by_file[frame.path, frame.file].append((frame, slice_number))

    slices: dict[int, np.ndarray] = {}
    paddings = {}
    for (path, file), frames_in_file in frames_by_file.items():
        pixels = read_pixels(path, file)
        for frame, slice_number in frames_in_file:
            values = convert(pixels[frame.index], frame)
            if slice_number in slices and not np.array_equal(slices[slice_number], values, equal_nan=True):
                raise InputError(
                    f"The series {name} has different images at one position (one is {file}), and nothing "
                    "tells them apart. Export the one volume to be measured."
                )
            slices[slice_number] = values
            is_padding = find_padding(pixels[frame.index], frame)
            if is_padding is not None and is_padding.any():
                paddings[slice_number] = is_padding
    return [slices[slice_number] for slice_number in sorted(slices)], paddings


def _make_scan(slices: list[np.ndarray], paddings: dict[int, np.ndarray], placement: SlicePlacement) -> Scan:
    """Put the slices on their grid. Padding, and whatever no slice covers, gets the lowest measured value."""
    voxels = placement.arrange(slices, fill=0)
    padding = None
    if paddings or placement.is_slanted:
        no_padding = np.zeros(slices[0].shape, bool)
        padding_by_slice = [paddings.get(number, no_padding) for number in range(len(slices))]
        is_padding = placement.arrange(padding_by_slice, fill=True)
        if not is_padding.all():
            voxels[is_padding] = np.nanmin(voxels[~is_padding])
        padding = grids.make_image(is_padding.view(np.uint8), placement.affine)
    scan = Scan(grids.make_image(voxels, placement.affine), padding=padding)
    if placement.is_slanted or placement.is_uneven:
        scan.placement = placement
    return scan


def _acquisition_settings(frame: Frame) -> dict[str, str | float]:
    """Give the scanner and its settings, as far as the header states them."""
    settings: dict[str, str | float] = {}
    for column, keyword in _ACQUISITION_TEXTS.items():
        text = without_identifiers(frame.get(keyword), frame.header)
        if text:
            settings[column] = text
    for column, keywords in _ACQUISITION_NUMBERS.items():
        number = frame.get(*keywords)
        if isinstance(number, float):
            settings[column] = round(float(number), 4)
    return settings


def day_taken(frame: Frame) -> date | None:
    """Give the day of the examination. A planning system may give a series the day of its export."""
    try:
        return date.fromisoformat(str(frame.get("StudyDate")))
    except ValueError:
        return None
