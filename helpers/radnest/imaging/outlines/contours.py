"""This module turns polygons in parallel planes into voxels.

A voxel is inside when its centre is. Between two planes, one shape turns into the next with its area changing
evenly, and past the last plane it shrinks to nothing over one plane spacing. So the polygons' volume and
centroid are kept wherever the slices fall, and a slice that lies on a plane gets exactly that plane's shape.

Some programs trace a mask through the centres of its outermost voxels. Those voxels are inside too, since the
path of a contour is part of the structure (DICOM PS3.3, C.8.8.6.3).

The work is done in "plane coordinates": a column and a row of pixels within the planes, and a height in
millimetres along their normal.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, counted
from radnest.imaging.files import limits
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.outlines.plane_spacing import reach_of_planes
from radnest.imaging.volumes import grids

_MIN_AREA_MM2 = 1e-6
_SAME_PLANE_MM = 0.15
_MAX_BEND_MM = 0.5
"""How far the points of one polygon may differ in height."""
_ON_CENTRE = 0.05
"""A point lies on a voxel's centre, or on a slice, if it is within this fraction of a voxel of it."""
_ON_PLANE = 0.03
"""A voxel lies on a plane if it is within this fraction of the distance to the next plane."""


@dataclass(frozen=True)
class _ContourPlane:
    """A plane holds the shape that its polygons enclose, as rows and columns of pixels that are inside."""

    height_mm: float
    shape: np.ndarray


def paint_contours(
    canvas: Canvas, polygons: Sequence[np.ndarray], name: str, overlaps_are_holes: bool = False
) -> None:
    """Paint the structure that the polygons outline. Each polygon has one row (x, y, z in mm) for a point.

    A polygon inside another is a hole. Polygons that overlap in part are joined, unless `overlaps_are_holes`.
    """
    with_area = [points for points in polygons if _has_area(points)]
    without_area = [points for points in polygons if not _has_area(points)]
    if not with_area:
        _note_left_out(canvas, len(without_area), name)
        return
    scan_affine = grids.affine_of(canvas.scan.image)
    plane_affine = _choose_plane_coordinates(with_area, scan_affine)
    position_to_plane = np.linalg.inv(plane_affine)
    polygons = [grids.transform_points(points, position_to_plane) for points in with_area]

    is_traced = all(_is_on_pixel_centres(points) for points in polygons)
    if is_traced:
        canvas.scan.notes.append(f"The contours of {name} run through voxel centres; those voxels count too.")
        # Tracing gives a point for a lone voxel, and a line for a row of voxels.
        for points in without_area:
            in_plane = grids.transform_points(points, position_to_plane)
            if _is_on_pixel_centres(in_plane):
                polygons.append(in_plane)
        for points in polygons:
            points[:, :2] = np.round(points[:, :2])
    _note_left_out(canvas, len(with_area) + len(without_area) - len(polygons), name)
    if max(np.ptp(points[:, 2]) for points in polygons) > _MAX_BEND_MM:
        raise InputError(f"The contours of {name} do not lie in parallel planes. Export them on one series.")

    # The origin moves to one pixel before the polygons, so that the shapes are no larger than they need be.
    first_column, first_row, _ = np.floor(np.concatenate(polygons).min(axis=0)) - 1
    origin = np.array([first_column, first_row, 0])
    plane_affine[:3, 3] = grids.transform_points(origin, plane_affine)
    polygons = [points - origin for points in polygons]

    planes = _fill_planes(polygons, overlaps_are_holes, is_traced, name)
    plane_to_canvas = canvas.position_to_index @ plane_affine
    _check_inside(canvas, planes, plane_to_canvas, name)

    normal = plane_affine[:3, 2]
    slice_spacing_mm = np.abs(normal @ scan_affine[:3, :3]).max()
    on_slices = _lie_on_slices(planes, plane_to_canvas)
    interpolated = False
    for lower, upper in pairwise(_with_empty_ends(planes, slice_spacing_mm, on_slices)):
        interpolated |= _paint_between(canvas.voxels, lower, upper, plane_to_canvas)
    if interpolated:
        note = f"The contours of {name} lie between the scan's slices and were interpolated."
        canvas.scan.notes.append(note)


def _note_left_out(canvas: Canvas, count: int, name: str) -> None:
    if count > 0:
        contours = counted(count, "contour")
        canvas.scan.notes.append(f"{name} has {contours} without any area, adding nothing to the outline.")


# Finding the planes


def _has_area(points: np.ndarray) -> bool:
    """Tell whether a contour is more than a point or a line, whichever way its loops turn."""
    from_first = points - points[0]
    triangles = np.cross(from_first[:-1], from_first[1:]) / 2
    return bool(np.abs(triangles).sum() > _MIN_AREA_MM2)


def _is_on_pixel_centres(points: np.ndarray) -> bool:
    columns_and_rows = points[:, :2]
    return bool(np.abs(columns_and_rows - np.round(columns_and_rows)).max() < _ON_CENTRE)


def _lie_on_slices(planes: list[_ContourPlane], plane_to_canvas: np.ndarray) -> bool:
    """Tell whether every plane is one of the scan's slices."""
    slice_axis = np.argmax(np.abs(plane_to_canvas[:3, 2]))
    per_column, per_row, per_mm, at_origin = plane_to_canvas[slice_axis]
    if not np.allclose([per_column, per_row], 0):
        return False
    slice_numbers = at_origin + per_mm * np.array([plane.height_mm for plane in planes])
    return bool(np.abs(slice_numbers - np.round(slice_numbers)).max() < _ON_CENTRE)


def _area_vector(points: np.ndarray) -> np.ndarray:
    """Give the vector that is normal to a polygon and as long as its area: Σ pᵢ × pᵢ₊₁ / 2."""
    from_first = points - points[0]
    following = np.roll(from_first, -1, axis=0)
    return np.cross(from_first, following).sum(axis=0) / 2


def _choose_plane_coordinates(polygons: Sequence[np.ndarray], scan_affine: np.ndarray) -> np.ndarray:
    """Give the affine from plane coordinates to positions.

    If the polygons are parallel to a face of the scan, the scan's own pixels are used. Otherwise the pixels
    are squares of half the shortest side of a voxel.
    """
    spacing = np.linalg.norm(scan_affine[:3, :3], axis=0)
    unit_axes = (scan_affine[:3, :3] / spacing).T

    # The first singular vector is the direction that the normals share, whichever way each of them points.
    area_vectors = [_area_vector(points) for points in polygons]
    _, _, singular_vectors = np.linalg.svd(area_vectors, full_matrices=False)
    normal = singular_vectors[0]
    flattest_axis, middle_axis, steepest_axis = np.argsort(np.abs(unit_axes @ normal))

    affine = scan_affine.copy()
    if all(np.ptp(points @ unit_axes[steepest_axis]) < _SAME_PLANE_MM for points in polygons):
        column_axis, row_axis = sorted((flattest_axis, middle_axis))
        affine[:3, 0] = scan_affine[:3, column_axis]
        affine[:3, 1] = scan_affine[:3, row_axis]
        affine[:3, 2] = unit_axes[steepest_axis]
    else:
        pixel_mm = spacing.min() / 2
        column_step = np.cross(unit_axes[flattest_axis], normal)
        column_step *= pixel_mm / np.linalg.norm(column_step)
        affine[:3, 0] = column_step
        affine[:3, 1] = np.cross(normal, column_step)
        affine[:3, 2] = normal
    return affine


# Filling the polygons


def _fill_planes(
    polygons: list[np.ndarray], overlaps_are_holes: bool, is_traced: bool, name: str
) -> list[_ContourPlane]:
    """Sort polygons in plane coordinates into their planes, from the lowest up, and fill them."""
    polygons = sorted(polygons, key=lambda points: points[:, 2].mean())
    heights = np.array([points[:, 2].mean() for points in polygons])
    starts_of_planes = np.flatnonzero(np.diff(heights) > _SAME_PLANE_MM) + 1
    members_by_plane = np.split(np.arange(len(polygons)), starts_of_planes)

    # There is room for the pixel that the last point lies in, the next one, and an empty border.
    last_column, last_row, _ = np.concatenate(polygons).max(axis=0)
    size = (int(last_row) + 3, int(last_column) + 3)
    limits.check_voxels((len(members_by_plane), *size), f"The outline {name}")

    planes = []
    for members in members_by_plane:
        in_plane = [polygons[member] for member in members]
        shape = _combine_polygons(in_plane, size, overlaps_are_holes)
        if is_traced:
            for points in in_plane:
                _mark_path(shape, points)
        planes.append(_ContourPlane(float(heights[members].mean()), shape))
    return planes


def _combine_polygons(
    polygons: list[np.ndarray], size: tuple[int, int], overlaps_are_holes: bool
) -> np.ndarray:
    """Give the pixels that one plane's polygons enclose. The largest go first, so that holes come later."""
    # GammaPlan sometimes writes a contour twice, which must not make a hole of it.
    distinct_fills = {}
    for points in polygons:
        filled = _fill_polygon(points, size)
        distinct_fills[filled.tobytes()] = filled

    shape = np.zeros(size, bool)
    for filled in sorted(distinct_fills.values(), key=np.count_nonzero, reverse=True):
        if overlaps_are_holes or shape[filled].all():
            shape ^= filled
        else:
            shape |= filled
    return shape


def _fill_polygon(points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Give the pixels whose centres are inside a polygon: those with an odd number of edges to their left."""
    edge_starts = points
    edge_ends = np.roll(points, -1, axis=0)
    every_row = np.arange(size[0])[:, None]
    edge_crosses_row = (edge_starts[:, 1] <= every_row) != (edge_ends[:, 1] <= every_row)
    rows, edges = np.nonzero(edge_crosses_row)

    x, y = edge_starts[edges, :2].T
    dx, dy = (edge_ends - edge_starts)[edges, :2].T
    crossing_x = x + (rows - y) * dx / dy
    first_columns_past_edge = np.ceil(crossing_x).astype(int)

    changes_side = np.zeros(size, bool)
    np.logical_xor.at(changes_side, (rows, first_columns_past_edge), True)
    return np.logical_xor.accumulate(changes_side, axis=1)


def _mark_path(shape: np.ndarray, points: np.ndarray) -> None:
    """Mark the pixels whose centres lie on the edges of a polygon that has its corners on pixel centres."""
    corners = np.round(points[:, :2]).astype(int)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        step_count = max(np.gcd(*(end - start)), 1)
        step = (end - start) // step_count
        columns, rows = (start + np.outer(np.arange(step_count), step)).T
        shape[rows, columns] = True


# Painting the planes on the scan


def _check_inside(
    canvas: Canvas, planes: list[_ContourPlane], plane_to_canvas: np.ndarray, name: str
) -> None:
    """Flag or refuse an outline that the scan does not cover, judging by the pixels of its planes."""
    corners = _slab_corners(planes[0].shape, planes[0].height_mm, planes[-1].height_mm)
    if canvas.covers(grids.transform_points(corners, plane_to_canvas)):
        return
    points_by_plane = []
    for plane in planes:
        columns_and_rows = np.argwhere(plane.shape.T).astype(float)
        points_by_plane.append(np.insert(columns_and_rows, 2, plane.height_mm, axis=1))
    points = np.concatenate(points_by_plane)
    if len(points) > 0:
        canvas.check_inside(grids.transform_points(points, plane_to_canvas), name)


def _slab_corners(shape: np.ndarray, low_mm: float, high_mm: float) -> np.ndarray:
    """Give the plane coordinates of the corners of a shape's array, at each of two heights."""
    corners = grids.corner_indices((2, *shape.shape))
    corners[:, 2] = low_mm + corners[:, 2] * (high_mm - low_mm)
    return corners


def _with_empty_ends(
    planes: list[_ContourPlane], slice_spacing_mm: float, on_slices: bool
) -> list[_ContourPlane]:
    """Add an empty plane before and after each run of neighbouring planes."""
    shape_at = {plane.height_mm: plane.shape for plane in planes}
    heights = list(shape_at)
    gaps = np.diff(heights)
    overlaps = np.array([(lower.shape & upper.shape).any() for lower, upper in pairwise(planes)], bool)
    are_neighbours, reach_mm = reach_of_planes(gaps, overlaps, slice_spacing_mm, on_slices)

    empty = np.zeros_like(planes[0].shape)
    shape_at[heights[0] - reach_mm[0]] = empty
    shape_at[heights[-1] + reach_mm[-1]] = empty
    for below in np.flatnonzero(~are_neighbours):
        above = below + 1
        half_gap = gaps[below] / 2
        shape_at[heights[below] + min(reach_mm[below], half_gap)] = empty
        shape_at[heights[above] - min(reach_mm[above], half_gap)] = empty
    return [_ContourPlane(height, shape_at[height]) for height in sorted(shape_at)]


def _paint_between(
    voxels: np.ndarray, lower: _ContourPlane, upper: _ContourPlane, plane_to_canvas: np.ndarray
) -> bool:
    """Mark the scan's voxels from one plane up to the next, and tell whether any lay between the two."""
    if not lower.shape.any() and not upper.shape.any():
        return False
    gap = upper.height_mm - lower.height_mm
    corners = _slab_corners(lower.shape, lower.height_mm - _ON_PLANE * gap, upper.height_mm)
    box = grids.box_spanned_by(grids.transform_points(corners, plane_to_canvas), voxels.shape)

    # Each voxel of the box gets its plane coordinates. Its progress is 0 on the lower plane, 1 on the upper.
    z, y, x = np.ogrid[box]
    canvas_to_plane = np.linalg.inv(plane_to_canvas)
    column, row, height = (a * x + b * y + c * z + d for a, b, c, d in canvas_to_plane[:3])
    progress = (height - lower.height_mm) / gap
    # Successive slabs overlap a little, so that rounding cannot drop a voxel between them.
    in_slab = (progress >= -_ON_PLANE) & (progress < 1 - _ON_PLANE / 2)
    progress = progress[in_slab]
    row_count, column_count = lower.shape.shape
    pixels = (_nearest_pixel(row[in_slab], row_count), _nearest_pixel(column[in_slab], column_count))

    # A voxel on a plane takes that plane's shape. One between them is inside if either shape reaches it.
    inside = np.where(progress < 0.5, lower.shape[pixels], upper.shape[pixels])
    is_between = (progress > _ON_PLANE) & (progress < 1 - _ON_PLANE)
    if is_between.any():
        reached_from_below = progress < _reach_towards(lower.shape, upper.shape)[pixels]
        reached_from_above = 1 - progress < _reach_towards(upper.shape, lower.shape)[pixels]
        inside = np.where(is_between, reached_from_below | reached_from_above, inside)
    voxels[box][in_slab] |= inside
    return bool(is_between.any())


def _nearest_pixel(coordinates: np.ndarray, length: int) -> np.ndarray:
    return np.clip(np.round(coordinates).astype(int), 0, length - 1)


def _reach_towards(shape: np.ndarray, neighbour: np.ndarray) -> np.ndarray:
    """Give how far each pixel of a shape extends towards the neighbouring plane, from 0 to 1.

    A pixel that the neighbour has too reaches all the way. Within each connected part that the neighbour
    lacks, pixels drop out at an even rate: first those near the shape's edge and far from the neighbour.
    """
    reach = shape.astype(float)
    leaving = shape & ~neighbour
    if not leaving.any():
        return reach
    staying_power = _distance_to(~shape)[leaving]
    if neighbour.any():
        staying_power /= _distance_to(neighbour)[leaving]

    corners_connect = True
    numbered_parts = sitk.ConnectedComponent(_as_image(leaving), corners_connect)
    part = sitk.GetArrayFromImage(numbered_parts)[leaving]
    part_sizes = np.bincount(part)
    pixels_in_earlier_parts = np.cumsum(part_sizes) - part_sizes
    by_part_then_power = np.lexsort((staying_power, part))
    overall_rank = np.argsort(by_part_then_power)
    rank_within_part = overall_rank - pixels_in_earlier_parts[part]
    reach[leaving] = (rank_within_part + 0.5) / part_sizes[part]
    return reach


def _distance_to(shape: np.ndarray) -> np.ndarray:
    """Give each pixel's distance to a shape, in pixels."""
    distances = sitk.SignedMaurerDistanceMap(_as_image(shape), squaredDistance=False)
    return sitk.GetArrayFromImage(distances)


def _as_image(shape: np.ndarray) -> sitk.Image:
    return sitk.GetImageFromArray(shape.astype(np.uint8))
