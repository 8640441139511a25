"""Outlines that another reader might have drawn: wider or tighter overall, with a wandering border."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from radnest.imaging.preparation.patch import REACH_MM
from radnest.region import bounding_box, widened

# Shares of the border's typical displacement. Their squares add up to 1.
_OVERALL, _WANDERING = 0.6, 0.8
_SMOOTHING_VOXELS, _HAIR_MM = 0.7, 0.01
_WAVES = 24
_WAVELENGTHS_MM = (15, 40)


def fingerprint(mask: np.ndarray) -> int:
    """A seed that follows from the outline alone, and so from no ID and no place in a cohort."""
    return zlib.crc32(np.packbits(mask[bounding_box(mask)]).tobytes())


def perturbed(
    mask: np.ndarray, spacing: np.ndarray, border_mm: float, seed: Sequence[int], count: int
) -> Iterator[np.ndarray]:
    """In turn wider, tighter and neither. One seed gives one displacement in millimetres on any grid."""
    drawn = bounding_box(mask)
    has_depth = np.array([side.stop - side.start > 1 for side in drawn])
    box = widened(drawn, has_depth * REACH_MM / spacing, mask.shape)
    outside_mm = _beyond_the_border(mask[box], spacing)
    near = np.abs(outside_mm) < REACH_MM
    points = (np.argwhere(near) - ndimage.center_of_mass(mask[box])) * spacing
    for number in range(count):
        wandering = _waves(points, np.random.default_rng([*seed, number]))
        shift = border_mm * (_OVERALL * (1, -1, 0)[number % 3] + _WANDERING * wandering)
        other = mask.copy()
        other[box][near] = outside_mm[near] < shift
        yield other


def _beyond_the_border(mask: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Negative inside. Smoothing places the border between voxel centres, or it would move in terraces."""
    outside, inside = (ndimage.distance_transform_edt(side, sampling=spacing) for side in (~mask, mask))
    stepped = np.where(mask, spacing.min() / 2 - inside, outside - spacing.min() / 2)
    smooth = ndimage.gaussian_filter(stepped, _SMOOTHING_VOXELS * spacing.min() / spacing, mode="nearest")
    return np.where(mask, np.minimum(smooth, -_HAIR_MM), np.maximum(smooth, _HAIR_MM))


def _waves(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A smooth random field with variance 1."""
    directions = random.standard_normal((_WAVES, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    frequencies = directions * 2 * np.pi / random.uniform(*_WAVELENGTHS_MM, (_WAVES, 1))
    total = np.zeros(len(points))
    for frequency, phase in zip(frequencies, random.uniform(0, 2 * np.pi, _WAVES), strict=True):
        total += np.cos(points @ frequency + phase)
    return total * np.sqrt(2 / _WAVES)
