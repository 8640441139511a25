"""One slice of a scan as an SVG picture, the way a radiologist would hang it.

Volumes are arrays in z, y, x order whose axes run towards the patient's head, back and left. A page may hold
hundreds of these pictures, so they are written as SVG directly, without matplotlib.
"""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

_SIDE = 100
"""The picture is a square with sides of this length, in its own units."""
_LETTER_PLACES = ((4, 50), (96, 50), (50, 5), (50, 96))
_SAMPLED_VOXELS = 200_000
_WINDOW_PERCENTILES = [0.5, 99.8]
_WHITE = 255
_SOFT_TISSUE_HU = (-160, 240)
_LUNG_HU = (-1350, 150)
_BONE_HU = (-450, 1050)
_LEAST_TOP_SUV = 5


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


PLANES = (Plane("Axial", 0, "RLAP"), Plane("Coronal", 1, "RLSI"), Plane("Sagittal", 2, "APSI"))


def to_grey(image: np.ndarray, mask: np.ndarray, modality: str = "mr") -> np.ndarray:
    """Give the volume as grey levels from 0 to 255, with one window for all slices."""
    if modality == "ct" and mask.any():
        low, high = _ct_window(float(np.median(image[mask])))
    elif modality == "pet":
        low, high = 0.0, float(image[mask].max(initial=_LEAST_TOP_SUV))
    else:
        low, high = _window_of_the_values(image, mask)
    width = (high - low) or 1
    scaled = (image.astype(np.float32) - low) * (_WHITE / width)
    return np.nan_to_num(scaled, copy=False).clip(0, _WHITE).astype(np.uint8)


def _ct_window(tumour_hu: float) -> tuple[float, float]:
    """Give the window for soft tissue or, if the tumour lies outside that, the one for lung or for bone."""
    low, high = _SOFT_TISSUE_HU
    if tumour_hu < low:
        return _LUNG_HU
    if tumour_hu > high:
        return _BONE_HU
    return _SOFT_TISSUE_HU


def _window_of_the_values(image: np.ndarray, mask: np.ndarray) -> tuple[float, float]:
    """Cover the whole scan's values and the tumour's, so that a small bright tumour keeps its texture."""
    odd_step = (image.size // _SAMPLED_VOXELS) | 1  # An even step could land in the same few columns.
    limits: list[float] = []
    for values in (image.ravel()[::odd_step], image[mask]):
        known = values[np.isfinite(values)]
        if known.size:
            limits.extend(np.percentile(known, _WINDOW_PERCENTILES))
    return float(min(limits, default=0)), float(max(limits, default=0))


def slice_svg(
    grey: np.ndarray, mask: np.ndarray | None, spacing: tuple[float, ...], plane: Plane, index: int
) -> str:
    """Give the SVG markup of one slice, with the mask's outline and a letter for each of the patient's sides.

    `grey` comes from `to_grey`, and `spacing` is in mm. All three planes of a volume share one scale.
    """
    section = plane.cut(grey, index)
    rows, columns = section.shape
    units_per_mm = _SIDE / max(np.multiply(grey.shape, spacing))
    voxel_height, voxel_width = np.delete(spacing, plane.axis) * units_per_mm
    left = (_SIDE - columns * voxel_width) / 2
    top = (_SIDE - rows * voxel_height) / 2

    outline = ""
    if mask is not None:
        outline = _outline_path(plane.cut(mask, index))
    letters = ""
    for side, (x, y) in zip(plane.sides, _LETTER_PLACES, strict=True):
        letters += f'<text x="{x}" y="{y}">{side}</text>'

    return (
        f'<svg viewBox="0 0 {_SIDE} {_SIDE}" role="img" aria-label="{plane.name} slice {index + 1}" '
        'style="display:block;width:100%;background:black;border-radius:6px">'
        f'<g transform="matrix({voxel_width:.6g} 0 0 {voxel_height:.6g} {left:.6g} {top:.6g})">'
        f'<image width="{columns}" height="{rows}" href="data:image/png;base64,{_base64_png(section)}"/>'
        f'<path d="{outline}" stroke="#ffb000" stroke-width="1.5" stroke-linecap="square" '
        'vector-effect="non-scaling-stroke"/></g>'
        '<g fill="#8fd3ff" stroke="black" stroke-width="0.8" paint-order="stroke" font-size="5" '
        f'font-family="sans-serif" text-anchor="middle" dominant-baseline="middle">{letters}</g></svg>'
    )


def _outline_path(inside: np.ndarray) -> str:
    """Give an SVG path along every edge between a voxel inside the mask and one outside it."""
    horizontal_edges = np.argwhere(np.diff(inside, axis=0, prepend=False, append=False))
    vertical_edges = np.argwhere(np.diff(inside, axis=1, prepend=False, append=False))
    strokes = [f"M{x} {y}h1" for y, x in horizontal_edges.tolist()]
    strokes += [f"M{x} {y}v1" for y, x in vertical_edges.tolist()]
    return "".join(strokes)


def _base64_png(section: np.ndarray) -> str:
    stream = io.BytesIO()
    Image.fromarray(section).save(stream, "PNG", compress_level=1)
    return base64.b64encode(stream.getvalue()).decode()
