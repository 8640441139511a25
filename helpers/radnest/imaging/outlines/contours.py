"""From polygons in parallel planes to voxels.

A voxel is inside when its centre is. Between two planes, one shape turns into the next with its area changing
evenly, and past the last plane it shrinks to nothing over one plane spacing. So the polygons' volume and
centroid are kept wherever the slices fall, and a slice that lies on a plane gets exactly that plane's shape.
"""

from collections.abc import Sequence
from statistics import median_low

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging import grids, limits
from radnest.imaging.outlines.canvas import Canvas

_SAME_PLANE_MM = 0.15
_MOST_BENT_MM = 0.5
_WIDEST_SPACING_MM = 10.5
_ON_PLANE = 0.03  # of the distance between planes


def paint_contours(
    canvas: Canvas, polygons: Sequence[np.ndarray], name: str, exclusive: bool = False
) -> None:
    """Polygons are rows of positions. One inside another is a hole; if `exclusive`, so is any overlap."""
    polygons = [points for points in polygons if np.linalg.norm(_area_vector(points)) > 1e-6]
    if not polygons:
        return
    scan_affine = grids.affine_of(canvas.scan.image)
    affine = _plane_affine(polygons, scan_affine)
    polygons = [grids.moved(points, np.linalg.inv(affine)) for points in polygons]
    if max(np.ptp(points[:, 2]) for points in polygons) > _MOST_BENT_MM:
        raise InputError(f"The contours of {name} do not lie in parallel planes. Export them on one series.")
    corner = np.append(np.floor(np.concatenate(polygons).min(axis=0)[:2]) - 1, 0)
    affine[:3, 3] = grids.moved(corner, affine)
    levels, shapes = _planes([points - corner for points in polygons], exclusive, name)
    to_index = canvas.to_index @ affine
    _check_inside(canvas, levels, shapes, to_index, name)
    slice_spacing = np.abs(affine[:3, 2] @ scan_affine[:3, :3]).max()
    if _sweep(canvas.voxels, *_with_empty_ends(levels, shapes, slice_spacing), to_index):
        canvas.scan.notes.append(
            f"The contours of {name} lie between the scan's slices and were interpolated."
        )


def _area_vector(points: np.ndarray) -> np.ndarray:
    centred = points - points[0]
    return np.cross(centred, np.roll(centred, -1, axis=0)).sum(axis=0) / 2


def _plane_affine(polygons: Sequence[np.ndarray], scan_affine: np.ndarray) -> np.ndarray:
    """From (column, row, millimetres along the normal) to a position: the scan's own pixels where it can."""
    spacing = np.linalg.norm(scan_affine[:3, :3], axis=0)
    axes = (scan_affine[:3, :3] / spacing).T
    normal = np.linalg.svd([_area_vector(points) for points in polygons], full_matrices=False)[2][0]
    first, second, nearest = np.argsort(np.abs(axes @ normal))
    affine = scan_affine.copy()
    if all(np.ptp(points @ axes[nearest]) < _SAME_PLANE_MM for points in polygons):
        first, second = sorted((first, second))
        affine[:3, :3] = np.transpose([scan_affine[:3, first], scan_affine[:3, second], axes[nearest]])
    else:
        across = np.cross(axes[first], normal)
        across *= spacing.min() / 2 / np.linalg.norm(across)
        affine[:3, :3] = np.transpose([across, np.cross(normal, across), normal])
    return affine


def _planes(polygons: list[np.ndarray], exclusive: bool, name: str) -> tuple[list[float], list[np.ndarray]]:
    """Each plane's height, and its shape in pixels."""
    polygons = sorted(polygons, key=lambda points: points[:, 2].mean())
    heights = np.array([points[:, 2].mean() for points in polygons])
    planes = np.split(np.arange(len(polygons)), np.flatnonzero(np.diff(heights) > _SAME_PLANE_MM) + 1)
    columns, rows = (int(length) + 3 for length in np.concatenate(polygons).max(axis=0)[:2])
    limits.check_voxels((len(planes), rows, columns), f"The outline {name}")
    shapes = [_shape([polygons[n] for n in plane], (rows, columns), exclusive) for plane in planes]
    return [float(heights[plane].mean()) for plane in planes], shapes


def _shape(polygons: list[np.ndarray], size: tuple[int, int], exclusive: bool) -> np.ndarray:
    """GammaPlan sometimes writes a contour twice, which must not make a hole of it."""
    shape = np.zeros(size, bool)
    fills = {filled.tobytes(): filled for filled in (_filled(points, size) for points in polygons)}
    for filled in sorted(fills.values(), key=np.count_nonzero, reverse=True):
        shape = shape ^ filled if exclusive or shape[filled].all() else shape | filled
    return shape


def _filled(points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The pixels with an odd number of edges to their left."""
    start, end = points, np.roll(points, -1, axis=0)
    lines = np.arange(size[0])[:, None]
    rows, edges = np.nonzero((start[:, 1] <= lines) != (end[:, 1] <= lines))
    (x, y), (dx, dy) = start[edges, :2].T, (end - start)[edges, :2].T
    crossings = np.zeros(size, bool)
    np.logical_xor.at(crossings, (rows, np.ceil(x + (rows - y) * dx / dy).astype(int)), True)
    return np.logical_xor.accumulate(crossings, axis=1)


def _check_inside(
    canvas: Canvas, levels: list[float], shapes: list[np.ndarray], to_index: np.ndarray, name: str
) -> None:
    if grids.overshoot(_corners(shapes[0], levels[0], levels[-1], to_index), canvas.voxels.shape).any():
        points = np.concatenate(
            [
                np.insert(np.argwhere(shape.T).astype(float), 2, level, axis=1)
                for level, shape in zip(levels, shapes, strict=True)
            ]
        )
        if len(points):
            canvas.check_inside(grids.moved(points, to_index), name)


def _corners(shape: np.ndarray, low: float, high: float, to_index: np.ndarray) -> np.ndarray:
    points = grids.corners((2, *shape.shape))
    points[:, 2] = low + points[:, 2] * (high - low)
    return grids.moved(points, to_index)


def _with_empty_ends(
    levels: list[float], shapes: list[np.ndarray], slice_spacing: float
) -> tuple[list[float], list[np.ndarray]]:
    """Add an empty plane before and after each run of neighbouring planes."""
    spacing = median_low([gap for gap in np.diff(levels) if gap < _WIDEST_SPACING_MM] or [slice_spacing])
    planes = dict(zip(levels, shapes, strict=True))
    for below, above in zip([-np.inf, *levels], [*levels, np.inf], strict=True):
        if above - below > 1.5 * spacing:
            step = min(spacing, (above - below) / 2)
            planes |= {
                end: np.zeros_like(shapes[0]) for end in (below + step, above - step) if np.isfinite(end)
            }
    return sorted(planes), [planes[level] for level in sorted(planes)]


def _sweep(voxels: np.ndarray, levels: list[float], shapes: list[np.ndarray], to_index: np.ndarray) -> bool:
    """Mark the voxels from each plane up to the next. Returns whether any lay between planes."""
    back, interpolated = np.linalg.inv(to_index), False
    for low, high, below, above in zip(levels, levels[1:], shapes, shapes[1:], strict=False):
        if not (below.any() or above.any()):
            continue
        gap = high - low
        box = grids.box_around(_corners(below, low - _ON_PLANE * gap, high, to_index), voxels.shape)
        z, y, x = np.ogrid[box]
        column, row, level = (a * x + b * y + c * z + d for a, b, c, d in back[:3])
        share = (level - low) / gap
        near = (share >= -_ON_PLANE) & (share < 1 - _ON_PLANE / 2)
        share = share[near]
        pixel = tuple(
            np.clip(np.round(axis[near]).astype(int), 0, length - 1)
            for axis, length in zip((row, column), below.shape, strict=True)
        )
        inside = np.where(share < 0.5, below[pixel], above[pixel])
        between = (share > _ON_PLANE) & (share < 1 - _ON_PLANE)
        if between.any():
            turning = (share < _reach(below, above)[pixel]) | (1 - share < _reach(above, below)[pixel])
            inside, interpolated = np.where(between, turning, inside), True
        voxels[box][near] |= inside
    return interpolated


def _reach(shape: np.ndarray, neighbour: np.ndarray) -> np.ndarray:
    """How far towards the neighbouring plane each pixel of a shape extends, from 0 to 1.

    Within each part that the neighbour lacks, pixels drop out at an even rate: first those near the shape's
    edge and far from the neighbour.
    """
    reach, leaving = shape.astype(float), shape & ~neighbour
    if not leaving.any():
        return reach
    staying_power = _distance_to(~shape)[leaving]
    if neighbour.any():
        staying_power /= _distance_to(neighbour)[leaving]
    parts = sitk.GetArrayFromImage(sitk.ConnectedComponent(_image(leaving), True))[leaving]
    sizes = np.bincount(parts)
    ranks = np.argsort(np.lexsort((staying_power, parts))) - (np.cumsum(sizes) - sizes)[parts]
    reach[leaving] = (ranks + 0.5) / sizes[parts]
    return reach


def _distance_to(shape: np.ndarray) -> np.ndarray:
    return sitk.GetArrayFromImage(sitk.SignedMaurerDistanceMap(_image(shape), squaredDistance=False))


def _image(shape: np.ndarray) -> sitk.Image:
    return sitk.GetImageFromArray(shape.astype(np.uint8))
