"""This module holds the canvas: a scan's grid, on which outlines of any format are painted."""

import numpy as np

from radnest.errors import InputError
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.scan import Scan
from radnest.region import bounding_box

_MAX_FRACTION_OUTSIDE = 0.1
_SMALLEST_FRACTION_SHOWN = 0.001


class Canvas:
    """A canvas is a mask on a scan's grid, empty at first. Its notes and flags are added to the scan.

    `may_reach_outside` is for a mask that may well be larger than the scan, such as the brain's. It is then
    clipped without a remark.
    """

    def __init__(self, scan: Scan, may_reach_outside: bool = False) -> None:
        self.scan = scan
        self.may_reach_outside = may_reach_outside
        self.voxels = np.zeros(scan.image.GetSize()[::-1], np.uint8)
        self.position_to_index = np.linalg.inv(grids.affine_of(scan.image))

    def paint(self, mask: np.ndarray, affine: np.ndarray, name: str) -> None:
        """Add a mask that lies on any grid. `affine` takes its indices to positions."""
        box = bounding_box(mask, allow_empty=True)
        mask = mask[box]
        if mask.size == 0:
            return
        mask_to_canvas = self.position_to_index @ grids.affine_of_box(affine, box)

        corners = grids.transform_points(grids.corner_indices(mask.shape), mask_to_canvas)
        if not self.covers(corners):
            marked_xyz = np.argwhere(mask)[:, ::-1]
            self.check_inside(grids.transform_points(marked_xyz, mask_to_canvas), name)
        if not grids.is_same_lattice(mask_to_canvas, mask.shape):
            note = f"The outline {name} lies on another grid and was resampled to the scan's."
            self.scan.notes.append(note)
        grids.resample_into(self.voxels, mask, mask_to_canvas)

    def covers(self, indices: np.ndarray) -> bool:
        """Tell whether all the points, given as rows of x, y, z indices, lie within the scan."""
        return not grids.voxels_outside(indices, self.voxels.shape).any()

    def check_inside(self, indices: np.ndarray, name: str) -> None:
        """Flag an outline that lies partly outside the scan, and refuse it if over a tenth of it does.

        `indices` are points spread evenly through the outline, as rows of x, y, z indices of the scan.
        """
        if self.may_reach_outside:
            return
        outside_mm = grids.voxels_outside(indices, self.voxels.shape) * self.scan.image.GetSpacing()
        distances_mm = np.linalg.norm(outside_mm, axis=1)
        fraction_outside = float(np.mean(distances_mm > 0))
        if fraction_outside == 0:
            return

        advice = "It was probably drawn on another series. Export both from the same plan."
        if len(self.voxels) == 1:
            advice = "The scan has one slice only: give the folder or ZIP with the whole series."
        if fraction_outside == 1:
            gap_mm = distances_mm.min()
            raise InputError(f"The outline {name} lies {gap_mm:.0f} mm outside the scan. {advice}")
        if fraction_outside > _MAX_FRACTION_OUTSIDE:
            raise InputError(f"{fraction_outside:.0%} of the outline {name} lies outside the scan. {advice}")

        percentage = f"{fraction_outside:.1%}"
        if fraction_outside < _SMALLEST_FRACTION_SHOWN:
            percentage = f"Under {_SMALLEST_FRACTION_SHOWN:.1%}"
        flag = f"{percentage} of the outline {name} lies outside the scan and is not measured."
        self.scan.flags.append(flag)
