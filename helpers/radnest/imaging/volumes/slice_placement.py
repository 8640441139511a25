"""This module records where the slices of a DICOM series lie on the regular grid of its scan."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SlicePlacement:
    """A placement says where the acquired slices go on a regular grid."""

    affine: np.ndarray
    shape: tuple[int, int, int]
    """The grid's slices, rows and columns."""
    acquired_shape: tuple[int, int, int]
    sources: np.ndarray
    """For each slice of the grid, the number of the acquired slice that it shows."""
    corners: np.ndarray
    """For each slice of the grid, the column and row at which that acquired slice begins."""
    offsets_mm: np.ndarray
    """For each slice of the grid, the step from where its pixels are shown to where they were acquired."""
    is_uneven: bool

    @property
    def is_slanted(self) -> bool:
        """Tell whether the slices had to be shifted against each other."""
        return bool(self.corners.any())

    def arrange(self, slices: list[np.ndarray], fill: float) -> np.ndarray:
        """Give the grid's voxels. Those that no acquired slice covers get the value `fill`."""
        shown = np.stack([slices[source] for source in self.sources])
        if not self.is_slanted:
            return shown
        voxels = np.full(self.shape, fill, shown.dtype)
        _, row_count, column_count = shown.shape
        for number, (column, row) in enumerate(self.corners):
            voxels[number, row : row + row_count, column : column + column_count] = shown[number]
        return voxels
