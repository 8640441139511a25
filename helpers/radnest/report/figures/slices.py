"""One slice of a scan as an SVG picture, the way a radiologist would hang it.

Volumes are arrays in z, y, x order whose axes run towards the patient's head, back and left. A page may hold
hundreds of these pictures, so they are written as SVG directly, without matplotlib.
"""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from radnest.region import bounding_box

_SIDE = 100
"""The picture is a square with sides of this length, in its own units."""
_LETTER_PLACES = ((4, 50), (96, 50), (50, 5), (50, 96))
_SAMPLED_VOXELS = 200_000
_AERATED_LUNG_HU = -400
_WINDOW_PERCENTILES = [0.5, 99.8]
_PERCENTILES_WITHOUT_AN_OUTLINE = [0.5, 99.99]
_WHITE = 255
_SOFT_TISSUE_HU = (-160, 240)
_LUNG_HU = (-1350, 150)
_BONE_HU = (-450, 1050)
_LEAST_TOP_SUV = 5
_MARGIN_OF_THE_OUTLINE = 0.3
_MARGIN_LIMITS_MM = (6, 15)
"""A close-up shows this fraction of the outline's length on each side of it, within these limits."""
_SCALE_BARS_MM = (1, 2, 5, 10, 20, 50, 100)
_MOST_LOSSLESS_PIXELS = 100 * 100
_JPEG_QUALITY = 85
_RING_GAP = 4
"""How far a ring stands off from the outline, in the picture's units."""


@dataclass(frozen=True)
class Plane:
    """One of the three directions in which a volume is sliced."""

    name: str
    axis: int
    """The axis of the array along which the slices follow each other."""
    sides: str
    """The patient's directions at the picture's left, right, top and bottom."""

    def cut(self, volume: np.ndarray, index: int) -> np.ndarray:
        """Give one slice, with the row that belongs at the top of the picture first."""
        section = np.take(volume, index, self.axis)
        if self.axis == 0:
            return section
        return section[::-1]

    def fullest_slice(self, mask: np.ndarray) -> int:
        """Give the index of the slice that holds most of the mask."""
        axes_in_plane = tuple(axis for axis in range(mask.ndim) if axis != self.axis)
        return int(mask.sum(axis=axes_in_plane).argmax())


@dataclass(frozen=True)
class _FieldOfView:
    """The square of a slice that a picture shows."""

    centre_mm: np.ndarray
    """How far its centre lies from the slice's top, and from its left side."""
    side_mm: float
    is_close_up: bool = False
    has_ring: bool = False
    """Whether a ring around the outline draws the eye to it."""


PLANES = (Plane("Axial", 0, "RLAP"), Plane("Coronal", 1, "RLSI"), Plane("Sagittal", 2, "APSI"))


def to_grey(image: np.ndarray, mask: np.ndarray, modality: str = "mr") -> np.ndarray:
    """Give the volume as grey levels from 0 to 255, with one window for all slices."""
    low, high = grey_window(image, mask, modality)
    width = (high - low) or 1
    scaled = (image.astype(np.float32) - low) * (_WHITE / width)
    return np.nan_to_num(scaled, copy=False).clip(0, _WHITE).astype(np.uint8)


def grey_window(image: np.ndarray, mask: np.ndarray, modality: str) -> tuple[float, float]:
    """Give the values to show as black and as white. The mask may be empty."""
    if modality == "ct":
        return _ct_window(image, mask)
    if modality == "pet":
        return 0.0, float(image[mask].max(initial=_LEAST_TOP_SUV))
    return _window_of_the_values(image, mask)


def _ct_window(image: np.ndarray, mask: np.ndarray) -> tuple[float, float]:
    """Give the window for soft tissue or, if the tumour would not show in that, for lung or for bone."""
    if not mask.any():
        return _SOFT_TISSUE_HU
    low, high = _SOFT_TISSUE_HU
    tumour_hu = np.median(image[mask])
    box = tuple(slice(max(places.min() - 1, 0), places.max() + 2) for places in mask.nonzero())
    around = image[box][~mask[box]]
    lies_in_air = around.size > 0 and np.median(around) < _AERATED_LUNG_HU
    if tumour_hu < low or (tumour_hu < 0 and lies_in_air):
        return _LUNG_HU
    if tumour_hu > high:
        return _BONE_HU
    return _SOFT_TISSUE_HU


def _window_of_the_values(image: np.ndarray, mask: np.ndarray) -> tuple[float, float]:
    """Cover the whole scan's values and the tumour's, so that a small bright tumour keeps its texture."""
    odd_step = (image.size // _SAMPLED_VOXELS) | 1  # An even step could land in the same few columns.
    limits: list[float] = []
    percentiles = _WINDOW_PERCENTILES if mask.any() else _PERCENTILES_WITHOUT_AN_OUTLINE
    for values in (image.ravel()[::odd_step], image[mask]):
        known = values[np.isfinite(values)]
        if known.size:
            limits.extend(np.percentile(known, percentiles))
    return float(min(limits, default=0)), float(max(limits, default=0))


def slice_svg(
    grey: np.ndarray, mask: np.ndarray | None, spacing: tuple[float, ...], plane: Plane, index: int
) -> str:
    """Give the SVG markup of one slice, with the mask's outline and a letter for each of the patient's sides.

    `grey` comes from `to_grey`, and `spacing` is in mm. All three planes of a volume share one scale.
    """
    size_mm = np.multiply(grey.shape, spacing)
    centre_mm = np.delete(size_mm, plane.axis) / 2
    whole_slice = _FieldOfView(centre_mm, size_mm.max())
    return _draw_slice(grey, mask, spacing, plane, index, whole_slice)


def ringed_slice(grey: np.ndarray, mask: np.ndarray, spacing: tuple[float, ...], plane: Plane) -> str:
    """Give as SVG the whole slice with most of the mask, with a ring by which a small lesion is found."""
    size_mm = np.delete(np.multiply(grey.shape, spacing), plane.axis)
    whole_slice = _FieldOfView(size_mm / 2, size_mm.max(), has_ring=True)
    return _draw_slice(grey, mask, spacing, plane, plane.fullest_slice(mask), whole_slice)


def close_ups(image: np.ndarray, mask: np.ndarray, spacing: tuple[float, ...], modality: str) -> list[str]:
    """Give as SVG the fullest slice of each of the `PLANES`, enlarged around the outline, with a scale bar.

    The three share one scale, at which the outline's longest side takes up most of a picture.
    """
    grey = to_grey(image, mask, modality)
    indices = [plane.fullest_slice(mask) for plane in PLANES]
    centres_mm = []
    longest_mm = 0.0
    for plane, index in zip(PLANES, indices, strict=True):
        voxel_mm = np.delete(spacing, plane.axis)
        box = bounding_box(plane.cut(mask, index), allow_empty=True)
        start_mm = voxel_mm * [side.start for side in box]
        stop_mm = voxel_mm * [side.stop for side in box]
        centres_mm.append((start_mm + stop_mm) / 2)
        longest_mm = max(longest_mm, *(stop_mm - start_mm))
    margin_mm = np.clip(_MARGIN_OF_THE_OUTLINE * longest_mm, *_MARGIN_LIMITS_MM)
    side_mm = longest_mm + 2 * margin_mm

    pictures = []
    for plane, index, centre_mm in zip(PLANES, indices, centres_mm, strict=True):
        field = _FieldOfView(centre_mm, side_mm, is_close_up=True)
        pictures.append(_draw_slice(grey, mask, spacing, plane, index, field))
    return pictures


def _draw_slice(
    grey: np.ndarray,
    mask: np.ndarray | None,
    spacing: tuple[float, ...],
    plane: Plane,
    index: int,
    field: _FieldOfView,
) -> str:
    section = plane.cut(grey, index)
    rows, columns = section.shape
    units_per_mm = _SIDE / field.side_mm
    voxel_height, voxel_width = np.delete(spacing, plane.axis) * units_per_mm
    top, left = _SIDE / 2 - field.centre_mm * units_per_mm

    outline = ""
    ring = ""
    if mask is not None:
        outline = _outline_path(plane.cut(mask, index))
        if field.has_ring:
            ring = _ring(plane.cut(mask, index), np.array([top, left]), np.array([voxel_height, voxel_width]))
    labels = ""
    for side, (x, y) in zip(plane.sides, _LETTER_PLACES, strict=True):
        labels += f'<text x="{x}" y="{y}">{side}</text>'
    if field.is_close_up:
        labels += f'<text x="3" y="5" text-anchor="start">{plane.name}</text>' + _scale_bar(field.side_mm)
    is_compressed = (field.is_close_up or field.has_ring) and section.size > _MOST_LOSSLESS_PIXELS
    address = _image_address(section, is_compressed)

    return (
        f'<svg viewBox="0 0 {_SIDE} {_SIDE}" role="img" aria-label="{plane.name} slice {index + 1}" '
        'style="display:block;width:100%;background:black;border-radius:6px">'
        f'<g transform="matrix({voxel_width:.6g} 0 0 {voxel_height:.6g} {left:.6g} {top:.6g})">'
        f'<image width="{columns}" height="{rows}" href="{address}"/>'
        f'<path d="{outline}" stroke="#ffb000" stroke-width="1.5" stroke-linecap="square" '
        f'vector-effect="non-scaling-stroke"/></g>{ring}'
        '<g fill="#8fd3ff" stroke="black" stroke-width="0.8" paint-order="stroke" font-size="5" '
        f'font-family="sans-serif" text-anchor="middle" dominant-baseline="middle">{labels}</g></svg>'
    )


def _ring(inside: np.ndarray, corner: np.ndarray, voxel: np.ndarray) -> str:
    """Draw a ring around a slice's mask. `corner` and `voxel` are in the picture's units, down and across."""
    box = bounding_box(inside, allow_empty=True)
    start = corner + voxel * [side.start for side in box]
    stop = corner + voxel * [side.stop for side in box]
    y, x = (start + stop) / 2
    radius = np.linalg.norm(stop - start) / 2 + _RING_GAP
    return (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="none" stroke="#ffb000" '
        'stroke-width="0.7" stroke-dasharray="2 1.5"/>'
    )


def scale_bar_mm(side_mm: float) -> int:
    """Give the longest round length that takes up at most a third of a picture's width."""
    fitting = [length for length in _SCALE_BARS_MM if length <= side_mm / 3]
    return max(fitting, default=_SCALE_BARS_MM[0])


def _scale_bar(side_mm: float) -> str:
    length_mm = scale_bar_mm(side_mm)
    width = _SIDE * length_mm / side_mm
    return (
        f'<rect x="3" y="96" width="{width:.4g}" height="1"/>'
        f'<text x="3" y="92" text-anchor="start">{length_mm} mm</text>'
    )


def _outline_path(inside: np.ndarray) -> str:
    """Give an SVG path along every edge between a voxel inside the mask and one outside it."""
    horizontal_edges = np.argwhere(np.diff(inside, axis=0, prepend=False, append=False))
    vertical_edges = np.argwhere(np.diff(inside, axis=1, prepend=False, append=False))
    strokes = [f"M{x} {y}h1" for y, x in horizontal_edges.tolist()]
    strokes += [f"M{x} {y}v1" for y, x in vertical_edges.tolist()]
    return "".join(strokes)


def _image_address(section: np.ndarray, is_compressed: bool) -> str:
    """Give a slice as a data address: as PNG, or as JPEG if some detail may go to keep the page small."""
    stream = io.BytesIO()
    image = Image.fromarray(section)
    if is_compressed:
        kind = "jpeg"
        image.save(stream, kind, quality=_JPEG_QUALITY, optimize=True)
    else:
        kind = "png"
        image.save(stream, kind, compress_level=1)
    return f"data:image/{kind};base64,{base64.b64encode(stream.getvalue()).decode()}"
