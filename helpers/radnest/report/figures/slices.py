"""One slice of a scan as an SVG picture, the way a radiologist would hang it."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image


@dataclass(frozen=True)
class Plane:
    name: str
    axis: int
    """In an array of z, y, x order with LPS axes."""
    sides: str
    """The patient's directions at the picture's left, right, top and bottom."""

    def cut(self, volume: np.ndarray, index: int) -> np.ndarray:
        section = np.take(volume, index, self.axis)
        return section if self.axis == 0 else section[::-1]


PLANES = (Plane("Axial", 0, "RLAP"), Plane("Coronal", 1, "RLSI"), Plane("Sagittal", 2, "APSI"))

_SIDE = 100
_LABEL_PLACES = ((4, 50), (96, 50), (50, 5), (50, 96))


def to_grey(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """One window for all slices, wide enough that even a small bright tumour keeps its texture."""
    sample = image.ravel()[:: image.size // 200_000 | 1]
    parts = [values[np.isfinite(values)] for values in (sample, image[mask])]
    limits = [np.percentile(values, [0.5, 99.8]) for values in parts if values.size] or [np.zeros(2)]
    low, high = float(np.min(limits)), float(np.max(limits))
    scaled = (image.astype(np.float32) - low) * (255 / (high - low or 1))
    return np.nan_to_num(scaled, copy=False).clip(0, 255).astype(np.uint8)


def picture(
    grey: np.ndarray, mask: np.ndarray | None, spacing: tuple[float, ...], plane: Plane, index: int
) -> str:
    """All three planes share one scale. The outline runs along the edges of the mask's voxels."""
    section = plane.cut(grey, index)
    rows, columns = section.shape
    scale = _SIDE / max(np.multiply(grey.shape, spacing))
    down, across = np.delete(spacing, plane.axis) * scale
    left, top = (_SIDE - columns * across) / 2, (_SIDE - rows * down) / 2
    edges = "" if mask is None else _edges(plane.cut(mask, index))
    labels = "".join(
        f'<text x="{x}" y="{y}">{side}</text>'
        for side, (x, y) in zip(plane.sides, _LABEL_PLACES, strict=True)
    )
    return (
        f'<svg viewBox="0 0 {_SIDE} {_SIDE}" role="img" aria-label="{plane.name} slice {index + 1}" '
        'style="display:block;width:100%;background:black;border-radius:6px">'
        f'<g transform="matrix({across:.6g} 0 0 {down:.6g} {left:.6g} {top:.6g})">'
        f'<image width="{columns}" height="{rows}" href="data:image/png;base64,{_png(section)}"/>'
        f'<path d="{edges}" stroke="#ffb000" stroke-width="1.5" stroke-linecap="square" '
        'vector-effect="non-scaling-stroke"/></g>'
        '<g fill="#8fd3ff" stroke="black" stroke-width="0.8" paint-order="stroke" font-size="5" '
        f'font-family="sans-serif" text-anchor="middle" dominant-baseline="middle">{labels}</g></svg>'
    )


def _edges(inside: np.ndarray) -> str:
    level = np.argwhere(np.diff(inside, axis=0, prepend=False, append=False))
    upright = np.argwhere(np.diff(inside, axis=1, prepend=False, append=False))
    return "".join([*(f"M{x} {y}h1" for y, x in level), *(f"M{x} {y}v1" for y, x in upright)])


def _png(section: np.ndarray) -> str:
    buffer = io.BytesIO()
    Image.fromarray(section).save(buffer, "PNG", compress_level=1)
    return base64.b64encode(buffer.getvalue()).decode()
