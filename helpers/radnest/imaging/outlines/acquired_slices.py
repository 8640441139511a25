"""This module keeps an outline with the slices that it was drawn on, where those were moved onto a grid.

The slices of a tilted or unevenly spaced series are shifted or repeated. Whatever was drawn on one of them
is shifted and repeated with it, and so marks the very pixels that it was drawn on.
"""

from collections.abc import Sequence

import numpy as np

from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.scan import Scan

_ON_SLICE_MM = 0.15
_SAME_PIXEL_SIZE = 0.01
_SAME_PLACE_VOXELS = 1.0


def follow_slices(polygons: Sequence[np.ndarray], scan: Scan) -> list[np.ndarray]:
    """Give the polygons where the scan shows their slices. Those of another series stay where they are."""
    moved = []
    for points in polygons:
        offsets_mm = _offsets_of_slice_through(points, scan)
        if len(offsets_mm) == 0:
            return list(polygons)
        moved += [points - offset for offset in offsets_mm]
    return moved


def are_on_moved_slices(affines: Sequence[np.ndarray], shape: tuple[int, int], scan: Scan) -> bool:
    """Tell whether planes with these affines and this many rows and columns all lie on moved slices."""
    return all(len(_offsets_of_plane(affine, shape, scan)) > 0 for affine in affines)


def paint_on_moved_slice(canvas: Canvas, plane: np.ndarray, affine: np.ndarray, name: str) -> None:
    """Paint one plane of a mask wherever the scan shows the slice that it lies on."""
    for offset in _offsets_of_plane(affine, plane.shape, canvas.scan):
        shown = affine.copy()
        shown[:3, 2] = grids.affine_of(canvas.scan.image)[:3, 2]
        shown[:3, 3] -= offset
        canvas.paint(plane[np.newaxis], shown, name)


def has_acquired_voxels(shape: tuple[int, ...], affine: np.ndarray, scan: Scan) -> bool:
    """Tell whether a mask file's grid is that of the moved slices, as a program that evens them out sees it.

    NIfTI and its like cannot hold a changing spacing, and ITK holds no slant. A mask that was drawn on such a
    series therefore has the right pixels and number of slices, but the right position at one end only.
    """
    if scan.placement is None:
        return False
    import nibabel

    to_grid = np.linalg.inv(scan.placement.affine) @ affine
    turn = nibabel.io_orientation(to_grid)
    to_grid = to_grid @ nibabel.orientations.inv_ornt_aff(turn, shape[::-1])
    turned_size = np.array(shape[::-1])[np.argsort(turn[:, 0])]
    if tuple(turned_size[::-1]) != scan.placement.acquired_shape:
        return False
    if not np.allclose(to_grid[:3, :2], np.eye(3, 2), atol=_SAME_PIXEL_SIZE):
        return False
    mask_ends = grids.transform_points(np.array([[0, 0, 0], [0, 0, turned_size[2] - 1]]), to_grid)
    scan_ends = np.column_stack([scan.placement.corners[[0, -1]], [0, scan.placement.shape[0] - 1]])
    return bool(np.abs(mask_ends - scan_ends).max(axis=1).min() < _SAME_PLACE_VOXELS)


def paint_acquired_voxels(canvas: Canvas, mask: np.ndarray, affine: np.ndarray, name: str) -> None:
    """Paint a whole mask for which `has_acquired_voxels` holds, each slice where the scan shows its own."""
    import nibabel

    placement = canvas.scan.placement
    assert placement is not None
    turn = nibabel.io_orientation(np.linalg.inv(placement.affine) @ affine)
    slices = nibabel.apply_orientation(mask.T, turn).T
    canvas.paint(placement.arrange(list(slices), fill=0), placement.affine, name)
    canvas.scan.notes.append(f"The outline {name} has the series' own voxels, and was placed slice by slice.")


def _offsets_of_plane(affine: np.ndarray, shape: tuple[int, ...], scan: Scan) -> np.ndarray:
    corners = grids.transform_points(grids.corner_indices((1, *shape)), affine)
    return _offsets_of_slice_through(corners, scan)


def _offsets_of_slice_through(points: np.ndarray, scan: Scan) -> np.ndarray:
    """Give an offset for each time that the grid shows the moved slice in which all the points lie."""
    if scan.placement is None:
        return np.empty((0, 3))
    affine = scan.placement.affine
    offsets_mm = scan.placement.offsets_mm
    normal = affine[:3, 2] / np.linalg.norm(affine[:3, 2])
    shown_origins = affine[:3, 3] + np.outer(np.arange(len(offsets_mm)), affine[:3, 2])
    acquired_heights = (shown_origins + offsets_mm) @ normal
    distances_mm = np.abs((points @ normal)[:, None] - acquired_heights).max(axis=0)
    return offsets_mm[distances_mm < _ON_SLICE_MM]
