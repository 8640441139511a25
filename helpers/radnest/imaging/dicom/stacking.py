"""From the slices of one DICOM volume to an image."""

from collections import defaultdict
from statistics import median_low

import numpy as np

from radnest.errors import InputError, counted
from radnest.imaging import grids, limits
from radnest.imaging.dicom.frames import Frame, heights
from radnest.imaging.dicom.headers import parsing, read_pixels, without_identifiers
from radnest.imaging.outlines.canvas import Scan

_SAME_PLACE_MM = 0.02
_MOST_UNEVEN = 0.2  # of the distance between slices
_TEXTS = {"modality": "Modality", "manufacturer": "Manufacturer", "scanner": "ManufacturerModelName"}
_NUMBERS = {
    "field_strength_t": ("MagneticFieldStrength",),
    "tr_ms": ("RepetitionTime",),
    "te_ms": ("EffectiveEchoTime", "EchoTime"),
    "ti_ms": ("InversionTime",),
    "flip_angle_deg": ("FlipAngle",),
    "slice_thickness_mm": ("SliceThickness",),
}


def read_stack(frames: list[Frame], name: str) -> Scan:
    first = frames[0]
    with parsing(first.file):
        if first.get("SamplesPerPixel") not in (None, 1) or "MOSAIC" in (first.get("ImageType") or ""):
            raise InputError(
                f"The series {name} holds colour (RGB) or mosaic pictures. Export the original grey slices."
            )
        frames = [frames[n] for n in np.argsort(heights(frames), kind="stable")]
        places = np.concatenate([[0], np.cumsum(np.diff(heights(frames)) > _SAME_PLACE_MM)])
        distinct = [frames[n] for n in np.unique(places, return_index=True)[1]]
        affine = _affine(distinct, name)
        image = grids.image_from(_voxels(frames, places, name), affine)
        scan = Scan(image, acquisition=_acquisition(first), frame=str(first.get("FrameOfReferenceUID") or ""))
    if copies := len(frames) - len(distinct):
        scan.notes.append(f"The series {name} had {counted(copies, 'duplicate slice')}; each was read once.")
    if first.get("LossyImageCompression") == "01":
        scan.flags.append(f"The series {name} was compressed with loss, which changes texture.")
    return scan


def _affine(frames: list[Frame], name: str) -> np.ndarray:
    affine = frames[0].affine.copy()
    if len(frames) == 1:
        affine[:3, 2] *= frames[0].thickness
        return affine
    levels = heights(frames)
    gaps = np.diff(levels)
    usual, widest = median_low(gaps), int(np.argmax(gaps))
    if gaps[widest] > 1.5 * usual:
        raise InputError(
            f"The series {name} is missing {counted(round(gaps[widest] / usual) - 1, 'slice')} after slice "
            f"{widest + 1}, between positions {levels[widest]:.1f} and {levels[widest + 1]:.1f} mm "
            f"({frames[widest].file} and {frames[widest + 1].file}). Export the whole series again."
        )
    positions = np.array([frame.position for frame in frames])
    affine[:3, 2] = (positions[-1] - positions[0]) / (len(frames) - 1)
    uneven = np.abs(positions - np.linspace(positions[0], positions[-1], len(frames))).max()
    if uneven > _MOST_UNEVEN * usual or grids.shear_of(affine) > grids.MOST_SHEAR:
        raise InputError(
            f"The slices of {name} are unevenly spaced or stacked at a slant, as after a tilted gantry. "
            "Export a regular series, or resample this one, for instance in 3D Slicer."
        )
    affine[:3, 2] = frames[0].normal * gaps.mean()
    return affine


def _voxels(frames: list[Frame], places: np.ndarray, name: str) -> np.ndarray:
    shape = (places[-1] + 1, frames[0].header.Rows, frames[0].header.Columns)
    limits.check_voxels(shape, f"The series {name}")
    by_file = defaultdict(list)
    for frame, place in zip(frames, places, strict=True):
        by_file[frame.path, frame.file].append((frame, place))
    planes: dict[int, np.ndarray] = {}
    for (path, file), wanted in by_file.items():
        pixels = read_pixels(path, file)
        for frame, place in wanted:
            plane = _rescaled(pixels[frame.index], frame)
            if place in planes and not np.array_equal(planes[place], plane):
                raise InputError(
                    f"The series {name} has different images at one position (one is {file}), and nothing "
                    "tells them apart. Export the one volume to be measured."
                )
            planes[place] = plane
    return np.stack([planes[place] for place in sorted(planes)])


def _rescaled(plane: np.ndarray, frame: Frame) -> np.ndarray:
    slope, intercept = float(frame.get("RescaleSlope") or 1), float(frame.get("RescaleIntercept") or 0)
    if (slope, intercept) == (1, 0):
        return plane.astype(plane.dtype.newbyteorder("="), copy=False)
    return (plane * slope + intercept).astype(np.float32)


def _acquisition(frame: Frame) -> dict[str, str | float]:
    texts = {key: without_identifiers(frame.get(keyword), frame.header) for key, keyword in _TEXTS.items()}
    numbers = {key: frame.get(*keywords) for key, keywords in _NUMBERS.items()}
    return {
        **{key: text for key, text in texts.items() if text},
        **{key: round(float(number), 4) for key, number in numbers.items() if isinstance(number, float)},
    }
