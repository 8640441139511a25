"""This module keeps contours with the slices that they were drawn on, where those were moved onto a grid."""

from collections.abc import Sequence

import numpy as np

from radnest.imaging.volumes import grids
from radnest.imaging.volumes.scan import Scan

_ON_SLICE_MM = 0.15


def follow_slices(polygons: Sequence[np.ndarray], scan: Scan) -> list[np.ndarray]:
    """Move each polygon as its slice was moved, and repeat it as often as that slice is shown.

    So it encloses the very pixels that it was drawn around. Polygons that were drawn on another series stay
    where they are.
    """
    if scan.slice_offsets_mm is None:
        return list(polygons)
    affine = grids.affine_of(scan.image)
    normal = affine[:3, 2] / np.linalg.norm(affine[:3, 2])
    slice_numbers = np.arange(len(scan.slice_offsets_mm))
    acquired_origins = affine[:3, 3] + np.outer(slice_numbers, affine[:3, 2]) + scan.slice_offsets_mm
    acquired_heights = acquired_origins @ normal

    moved = []
    for points in polygons:
        distances_mm = np.abs((points @ normal)[:, None] - acquired_heights).max(axis=0)
        offsets_mm = scan.slice_offsets_mm[distances_mm < _ON_SLICE_MM]
        if len(offsets_mm) == 0:
            return list(polygons)
        moved += [points - offset for offset in offsets_mm]
    return moved
