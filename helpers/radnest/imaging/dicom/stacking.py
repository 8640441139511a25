"""This module stacks the slices of one DICOM volume into an image, and refuses a stack with gaps."""

from collections import defaultdict
from collections.abc import Callable
from statistics import median_low

import numpy as np

from radnest.errors import InputError, counted
from radnest.imaging.dicom.frames import SAME_PLACE_MM, Frame, heights_of
from radnest.imaging.dicom.headers import explain_dicom_errors, read_pixels
from radnest.imaging.dicom.privacy import without_identifiers
from radnest.imaging.files import limits
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.scan import Scan

_MISSING_SLICE_GAP = 1.5
"""A gap of more than this many times the usual one means that a slice is missing."""
_MAX_UNEVENNESS = 0.2
"""How far a slice may lie from its place in an even stack, as a fraction of the usual gap."""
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


def read_stack(frames: list[Frame], name: str, convert: Conversion | None = None) -> Scan:
    """Read the frames of one volume, given in any order, as a scan. Messages call the series `name`."""
    first = frames[0]
    with explain_dicom_errors(first.file):
        is_colour = first.get("SamplesPerPixel") not in (None, 1)
        if is_colour or "MOSAIC" in (first.get("ImageType") or ""):
            raise InputError(
                f"The series {name} holds colour (RGB) or mosaic pictures. Export the original grey slices."
            )

        # Frames at one position are copies of one slice, and get the same slice number.
        from_lowest = np.argsort(heights_of(frames), kind="stable")
        frames = [frames[index] for index in from_lowest]
        starts_new_slice = np.diff(heights_of(frames)) > SAME_PLACE_MM
        slice_numbers = np.concatenate([[0], np.cumsum(starts_new_slice)])
        _, first_of_each_slice = np.unique(slice_numbers, return_index=True)
        distinct_frames = [frames[index] for index in first_of_each_slice]

        affine = _stack_affine(distinct_frames, name)
        voxels = _read_voxels(frames, slice_numbers, name, convert or _rescale)
        scan = Scan(
            grids.make_image(voxels, affine),
            acquisition=_acquisition_settings(first),
            frame_of_reference=first.frame_of_reference,
        )

    copies = len(frames) - len(distinct_frames)
    if copies:
        scan.notes.append(f"The series {name} had {counted(copies, 'duplicate slice')}; each was read once.")
    if first.get("LossyImageCompression") == _LOSSY:
        scan.flags.append(f"The series {name} was compressed with loss, which changes texture.")
    return scan


def _stack_affine(frames: list[Frame], name: str) -> np.ndarray:
    """Give the affine of slices in rising order, or refuse them if they form no regular grid."""
    affine = frames[0].affine.copy()
    if len(frames) == 1:
        affine[:3, 2] *= frames[0].stated_spacing_mm
        return affine

    heights = heights_of(frames)
    gaps = np.diff(heights)
    usual_gap = median_low(gaps)
    below = int(np.argmax(gaps))
    above = below + 1
    if gaps[below] > _MISSING_SLICE_GAP * usual_gap:
        missing = counted(round(gaps[below] / usual_gap) - 1, "slice")
        raise InputError(
            f"The series {name} is missing {missing} after slice {below + 1}, between positions "
            f"{heights[below]:.1f} and {heights[above]:.1f} mm "
            f"({frames[below].file} and {frames[above].file}). Export the whole series again."
        )

    # The mean step from slice to slice shows a slant, which the slices' own normal would not.
    positions = np.array([frame.position for frame in frames])
    affine[:3, 2] = (positions[-1] - positions[0]) / (len(frames) - 1)
    even_positions = np.linspace(positions[0], positions[-1], len(frames))
    unevenness_mm = np.abs(positions - even_positions).max()
    if unevenness_mm > _MAX_UNEVENNESS * usual_gap or grids.shear_of(affine) > grids.MAX_SHEAR:
        raise InputError(
            f"The slices of {name} are unevenly spaced or stacked at a slant, as after a tilted gantry. "
            "Export a regular series, or resample this one, for instance in 3D Slicer."
        )
    affine[:3, 2] = frames[0].normal * gaps.mean()
    return affine


def _read_voxels(
    frames: list[Frame], slice_numbers: np.ndarray, name: str, convert: Conversion
) -> np.ndarray:
    """Give the volume as slices, rows and columns. Each file is decoded once, however many frames it has."""
    shape = (slice_numbers[-1] + 1, frames[0].header.Rows, frames[0].header.Columns)
    limits.check_voxels(shape, f"The series {name}")
    frames_by_file = defaultdict(list)
    for frame, slice_number in zip(frames, slice_numbers, strict=True):
        frames_by_file[frame.path, frame.file].append((frame, slice_number))

    slices: dict[int, np.ndarray] = {}
    for (path, file), frames_in_file in frames_by_file.items():
        pixels = read_pixels(path, file)
        for frame, slice_number in frames_in_file:
            values = convert(pixels[frame.index], frame)
            if slice_number in slices and not np.array_equal(slices[slice_number], values):
                raise InputError(
                    f"The series {name} has different images at one position (one is {file}), and nothing "
                    "tells them apart. Export the one volume to be measured."
                )
            slices[slice_number] = values
    return np.stack([slices[slice_number] for slice_number in sorted(slices)])


def _rescale(stored: np.ndarray, frame: Frame) -> np.ndarray:
    """Give stored × slope + intercept as 32-bit floats. Values that need no rescaling keep their type."""
    slope = float(frame.get("RescaleSlope") or 1)
    intercept = float(frame.get("RescaleIntercept") or 0)
    if slope == 1 and intercept == 0:
        native_type = stored.dtype.newbyteorder("=")
        return stored.astype(native_type, copy=False)
    return (stored * slope + intercept).astype(np.float32)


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
