"""Voxel grids in physical space (LPS, millimetres), and carrying an outline from one to another."""

from itertools import product

import numpy as np
import SimpleITK as sitk

Box = tuple[slice, ...]
"""Part of an array in z, y, x order."""

MOST_SHEAR = 0.01
_ROUNDING = 0.1  # voxels


def affine_of(image: sitk.Image) -> np.ndarray:
    """The 4 × 4 matrix from an index (x, y, z) to a position."""
    affine = np.eye(4)
    affine[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    affine[:3, 3] = image.GetOrigin()
    return affine


def image_from(voxels: np.ndarray, affine: np.ndarray) -> sitk.Image:
    """Voxels in z, y, x order, placed on the perpendicular axes nearest to the affine's."""
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    left, _, right = np.linalg.svd(affine[:3, :3] / spacing)
    image = sitk.GetImageFromArray(voxels, isVector=False)
    image.SetSpacing(spacing.tolist())
    image.SetDirection((left @ right).ravel().tolist())
    image.SetOrigin(affine[:3, 3].tolist())
    return image


def shear_of(affine: np.ndarray) -> float:
    """The largest cosine between two axes."""
    axes = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    return float(np.abs(axes.T @ axes - np.eye(3)).max())


def moved(points: np.ndarray, affine: np.ndarray) -> np.ndarray:
    return points @ affine[:3, :3].T + affine[:3, 3]


def bounding_box(voxels: np.ndarray) -> Box:
    """The smallest box around the non-zero voxels; of no size if there are none."""
    slices = np.flatnonzero(voxels.reshape(len(voxels), -1).any(axis=1))
    if not len(slices):
        return (slice(0, 0),) * 3
    plane = voxels[slices[0] : slices[-1] + 1].any(axis=0)
    rows, columns = np.flatnonzero(plane.any(axis=1)), np.flatnonzero(plane.any(axis=0))
    return tuple(slice(int(found[0]), int(found[-1]) + 1) for found in (slices, rows, columns))


def affine_of_box(affine: np.ndarray, box: Box) -> np.ndarray:
    cropped = affine.copy()
    cropped[:3, 3] = moved(np.array([part.start for part in reversed(box)]), affine)
    return cropped


def corners(shape: tuple[int, ...], margin: float = 0.0) -> np.ndarray:
    """The indices (x, y, z) of an array's corners."""
    return np.array(list(product(*((-margin, length - 1 + margin) for length in reversed(shape)))))


def box_around(indices: np.ndarray, shape: tuple[int, ...]) -> Box:
    """The voxels of an array whose centres lie within the span of the indices (x, y, z)."""
    low = np.clip(np.ceil(indices.min(axis=0))[::-1], 0, shape)
    high = np.clip(np.floor(indices.max(axis=0))[::-1] + 1, low, shape)
    return tuple(slice(int(start), int(stop)) for start, stop in zip(low, high, strict=True))


def overshoot(indices: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How far each index (x, y, z) lies beyond the array's faces, in voxels along each axis."""
    return np.maximum(0, np.maximum(-0.5 - indices, indices - np.array(shape[::-1]) + 0.5))


def is_same_lattice(to_index: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether an array differs from a grid only by cropping, flips, the order of axes and rounding."""
    whole = np.round(to_index)
    error = np.abs(moved(corners(shape), to_index - whole)).max()
    return bool(error < _ROUNDING and np.abs(whole[:3, :3]).sum() == 3)


def resample_into(canvas: np.ndarray, voxels: np.ndarray, to_index: np.ndarray) -> None:
    """Mark each voxel of the canvas whose centre lies in a marked voxel of the other array."""
    box = box_around(moved(corners(voxels.shape, margin=0.5 + 1e-6), to_index), canvas.shape)
    if not canvas[box].size:
        return
    back = affine_of_box(np.linalg.inv(to_index), box)
    transform = sitk.AffineTransform(back[:3, :3].ravel().tolist(), back[:3, 3].tolist())
    image = sitk.GetImageFromArray(voxels.astype(np.uint8))
    resampled = sitk.Resample(image, canvas[box].shape[::-1], transform, sitk.sitkNearestNeighbor)
    canvas[box] |= sitk.GetArrayViewFromImage(resampled)
