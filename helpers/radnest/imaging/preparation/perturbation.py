"""Outlines that another reader might have drawn: wider or tighter overall, with a wandering border."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from radnest.imaging.preparation.patch import REACH_MM
from radnest.region import bounding_box, widened

# The two parts of the border's displacement, as fractions of its typical size. Their squares add up to 1.
_OVERALL_PART = 0.6
_WANDERING_PART = 0.8
# Successive outlines are wider, tighter and neither.
_OVERALL_SIGNS = (1, -1, 0)

_WAVE_COUNT = 24
_WAVELENGTHS_MM = (15, 40)

_SMOOTHING_VOXELS = 0.7
# After smoothing, every voxel is still at least this far on its own side of the border.
_LEAST_DISTANCE_MM = 0.01


def outline_seed(mask: np.ndarray) -> int:
    """Give a random seed that follows from the outline alone, and so from no ID and no place in a cohort."""
    return zlib.crc32(np.packbits(mask[bounding_box(mask)]).tobytes())


def perturbed_masks(
    mask: np.ndarray, spacing: np.ndarray, border_mm: float, seed: Sequence[int], count: int
) -> Iterator[np.ndarray]:
    """Yield `count` masks whose borders have moved by about `border_mm`: in turn outward, inward and neither.

    The displacement is a function of millimetres from the mask's centre, so one seed gives the same on any
    grid. An outline on one slice stays on that slice.
    """
    drawn_box = bounding_box(mask)
    is_thick = np.array([side.stop - side.start > 1 for side in drawn_box])
    box = widened(drawn_box, np.where(is_thick, REACH_MM / spacing, 0), mask.shape)
    distance_mm = _signed_distance_to_border(mask[box], spacing)
    is_near = np.abs(distance_mm) < REACH_MM
    points_mm = (np.argwhere(is_near) - ndimage.center_of_mass(mask[box])) * spacing

    for number in range(count):
        sign = _OVERALL_SIGNS[number % len(_OVERALL_SIGNS)]
        wandering = _smooth_random_field(points_mm, np.random.default_rng([*seed, number]))
        outward_mm = border_mm * (_OVERALL_PART * sign + _WANDERING_PART * wandering)
        perturbed = mask.copy()
        perturbed[box][is_near] = distance_mm[is_near] < outward_mm
        yield perturbed


def _signed_distance_to_border(mask: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Give each voxel's distance in millimetres from the mask's border, negative inside the mask.

    Distances between voxel centres come in steps. They are smoothed, or the border would move in terraces.
    """
    to_nearest_inside = ndimage.distance_transform_edt(~mask, sampling=spacing)
    to_nearest_outside = ndimage.distance_transform_edt(mask, sampling=spacing)
    half_voxel = spacing.min() / 2
    stepped = np.where(mask, half_voxel - to_nearest_outside, to_nearest_inside - half_voxel)
    smooth = ndimage.gaussian_filter(stepped, _SMOOTHING_VOXELS * spacing.min() / spacing, mode="nearest")
    return np.where(mask, np.minimum(smooth, -_LEAST_DISTANCE_MM), np.maximum(smooth, _LEAST_DISTANCE_MM))


def _smooth_random_field(points_mm: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Give a field with mean 0 and variance 1 at these points: a sum of plane waves in random directions."""
    directions = random.standard_normal((_WAVE_COUNT, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    wavelengths = random.uniform(*_WAVELENGTHS_MM, (_WAVE_COUNT, 1))
    phases = random.uniform(0, 2 * np.pi, _WAVE_COUNT)
    wave_vectors = directions * 2 * np.pi / wavelengths

    total = np.zeros(len(points_mm))
    for wave_vector, phase in zip(wave_vectors, phases, strict=True):
        total += np.cos(points_mm @ wave_vector + phase)
    # Each cosine has a variance of one half.
    return total * np.sqrt(2 / _WAVE_COUNT)
