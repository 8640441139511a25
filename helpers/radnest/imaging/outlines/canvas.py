"""A scan's grid, on which outlines of any format are painted."""

from dataclasses import dataclass, field

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging import grids

_MOST_LOST = 0.1


@dataclass
class Scan:
    image: sitk.Image
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    acquisition: dict[str, str | float] = field(default_factory=dict)
    frame: str = ""
    """Its DICOM frame of reference, if known."""


class Canvas:
    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.voxels = np.zeros(scan.image.GetSize()[::-1], np.uint8)
        self.to_index = np.linalg.inv(grids.affine_of(scan.image))

    def paint(self, voxels: np.ndarray, affine: np.ndarray, name: str) -> None:
        """Add a mask that lies on any grid."""
        box = grids.bounding_box(voxels)
        voxels, to_index = voxels[box], self.to_index @ grids.affine_of_box(affine, box)
        if not voxels.size:
            return
        if grids.overshoot(grids.moved(grids.corners(voxels.shape), to_index), self.voxels.shape).any():
            self.check_inside(grids.moved(np.argwhere(voxels)[:, ::-1], to_index), name)
        if not grids.is_same_lattice(to_index, voxels.shape):
            self.scan.notes.append(
                f"The outline {name} lies on another grid and was resampled to the scan's."
            )
        grids.resample_into(self.voxels, voxels, to_index)

    def check_inside(self, indices: np.ndarray, name: str) -> None:
        """Given points spread evenly through an outline, flag or refuse what the scan does not cover."""
        beyond = grids.overshoot(indices, self.voxels.shape) * self.scan.image.GetSpacing()
        distances = np.linalg.norm(beyond, axis=1)
        lost = float(np.mean(distances > 0))
        advice = "It was probably drawn on another series. Export both from the same plan."
        if len(self.voxels) == 1:
            advice = "The scan has one slice only: give the folder or ZIP with the whole series."
        if lost == 1:
            raise InputError(f"The outline {name} lies {distances.min():.0f} mm outside the scan. {advice}")
        if lost > _MOST_LOST:
            raise InputError(f"{lost:.0%} of the outline {name} lies outside the scan. {advice}")
        if lost:
            share = f"{lost:.1%}" if lost >= 0.001 else "Under 0.1%"
            self.scan.flags.append(
                f"{share} of the outline {name} lies outside the scan and is not measured."
            )


class ClippingCanvas(Canvas):
    """For a mask that may well reach beyond the scan, such as the brain's."""

    def check_inside(self, indices: np.ndarray, name: str) -> None:
        pass
