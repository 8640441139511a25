"""This module places voxel grids in physical space, and carries a mask from one grid to another.

- A position is in millimetres, with x towards the patient's left, y posterior and z superior (LPS).
- An index counts voxels in x, y, z order, as ITK does, and is a whole number at a voxel's centre.
- Arrays, their shapes and boxes are in the opposite order, z, y, x, as NumPy holds them.
- An affine is a 4 × 4 matrix. Its first three columns are one step along each axis, and its last column is
  the origin.
"""

from itertools import product

import numpy as np
import SimpleITK as sitk

from radnest.region import Box

MAX_SHEAR = 0.01
"""Axes count as perpendicular up to this cosine of the angle between them."""

_HALF_VOXEL = 0.5
_MAX_ROUNDING_VOXELS = 0.1
_TIE_MARGIN_VOXELS = 1e-6


def affine_of(image: sitk.Image) -> np.ndarray:
    """Give the affine that takes an index of the image to a position."""
    direction = np.reshape(image.GetDirection(), (3, 3))
    affine = np.eye(4)
    affine[:3, :3] = direction * image.GetSpacing()
    affine[:3, 3] = image.GetOrigin()
    return affine


def affine_of_box(affine: np.ndarray, box: Box) -> np.ndarray:
    """Give the affine of `array[box]`, from that of the whole array."""
    first_index = np.array([side.start for side in reversed(box)])
    cropped = affine.copy()
    cropped[:3, 3] = transform_points(first_index, affine)
    return cropped


def make_image(voxels: np.ndarray, affine: np.ndarray) -> sitk.Image:
    """Make an image of the voxels, placed on the perpendicular axes that are nearest to the affine's.

    ITK takes no other axes. If the unit axes have the singular value decomposition U S V', the nearest
    perpendicular ones are U V' (the orthogonal Procrustes solution).
    """
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    left, _, right = np.linalg.svd(affine[:3, :3] / spacing)
    direction = left @ right
    image = sitk.GetImageFromArray(voxels, isVector=False)
    image.SetSpacing(spacing.tolist())
    image.SetDirection(direction.ravel().tolist())
    image.SetOrigin(affine[:3, 3].tolist())
    return image


def shear_of(affine: np.ndarray) -> float:
    """Give the largest cosine between two of the axes, which is 0 if all are perpendicular."""
    unit_axes = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    cosines = unit_axes.T @ unit_axes
    return float(np.abs(cosines - np.eye(3)).max())


def transform_points(points: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """Apply an affine to one point, or to each row of an array of points."""
    return points @ affine[:3, :3].T + affine[:3, 3]


def corner_indices(shape: tuple[int, ...], margin: float = 0.0) -> np.ndarray:
    """Give the indices of an array's eight corner voxels, a row each, moved outwards by `margin` voxels."""
    ends_by_axis = [(-margin, length - 1 + margin) for length in reversed(shape)]
    return np.array(list(product(*ends_by_axis)))


def box_spanned_by(indices: np.ndarray, shape: tuple[int, ...]) -> Box:
    """Give the box of an array's voxels whose centres lie within the range of the indices on every axis."""
    first_zyx = np.ceil(indices.min(axis=0))[::-1]
    last_zyx = np.floor(indices.max(axis=0))[::-1]
    starts = np.clip(first_zyx, 0, shape)
    stops = np.clip(last_zyx + 1, starts, shape)
    return tuple(slice(int(start), int(stop)) for start, stop in zip(starts, stops, strict=True))


def voxels_outside(indices: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Give how many voxels each index lies beyond an array's outer faces, along each axis. Inside it is 0."""
    before_first = -_HALF_VOXEL - indices
    after_last = indices - np.array(shape[::-1]) + _HALF_VOXEL
    return np.maximum(0, np.maximum(before_first, after_last))


def is_same_lattice(to_other_grid: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Tell whether an array differs from another grid only by cropping, flips, axis order and rounding.

    `to_other_grid` takes an index of the array, which has this shape, to an index of the other grid.
    """
    rounded = np.round(to_other_grid)
    errors_at_corners = transform_points(corner_indices(shape), to_other_grid - rounded)
    centres_coincide = np.abs(errors_at_corners).max() < _MAX_ROUNDING_VOXELS
    each_axis_steps_one_voxel = np.abs(rounded[:3, :3]).sum() == 3
    return bool(centres_coincide and each_axis_steps_one_voxel)


def resample_into(target: np.ndarray, mask: np.ndarray, mask_to_target: np.ndarray) -> None:
    """Mark each voxel of `target` whose centre lies in a marked voxel of `mask`. Earlier marks stay.

    `mask_to_target` takes an index of the mask to an index of the target.
    """
    outer_corners = corner_indices(mask.shape, margin=_HALF_VOXEL + _TIE_MARGIN_VOXELS)
    box = box_spanned_by(transform_points(outer_corners, mask_to_target), target.shape)
    if target[box].size == 0:
        return
    box_to_mask = affine_of_box(np.linalg.inv(mask_to_target), box)
    transform = sitk.AffineTransform(box_to_mask[:3, :3].ravel().tolist(), box_to_mask[:3, 3].tolist())
    mask_image = sitk.GetImageFromArray(mask.astype(np.uint8))
    box_size_xyz = target[box].shape[::-1]
    resampled = sitk.Resample(mask_image, box_size_xyz, transform, sitk.sitkNearestNeighbor)
    target[box] |= sitk.GetArrayViewFromImage(resampled)
