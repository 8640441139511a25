"""This module holds all that the viewer can show of one patient.

Everything lies on one grid: the first sequence's own voxels, turned without interpolating so that the arrays'
axes run towards the patient's head, back and left. Indices and spacings here are in that order.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from radnest.imaging.files.drawings import Drawing, Origin, Purpose
from radnest.imaging.volumes import grids
from radnest.region import Box, bounding_box
from radnest.report.words import approximately


@dataclass(frozen=True)
class Crop:
    """This is the part of an array on the scene's grid outside of which all is 0."""

    corner: tuple[int, ...]
    voxels: np.ndarray

    @classmethod
    def of(cls, array: np.ndarray, corner: tuple[int, ...] = (0, 0, 0)) -> Self:
        """Cut an array that begins at this corner down to its non-zero voxels."""
        box = bounding_box(array, allow_empty=True)
        start = tuple(int(first + side.start) for first, side in zip(corner, box, strict=True))
        return cls(start, np.ascontiguousarray(array[box], np.uint8))

    @property
    def box(self) -> Box:
        """Where the voxels lie on the grid."""
        sides = zip(self.corner, self.voxels.shape, strict=True)
        return tuple(slice(start, start + length) for start, length in sides)

    @property
    def centre(self) -> np.ndarray:
        """The mean index of the non-zero voxels, of which there must be some."""
        return np.argwhere(self.voxels).mean(axis=0) + self.corner

    def whole(self, shape: tuple[int, ...]) -> np.ndarray:
        """Give the array on the whole grid."""
        array = np.zeros(shape, np.uint8)
        array[self.box] = self.voxels
        return array


@dataclass(frozen=True)
class ViewedSequence:
    """This is one sequence, with the outline that is measured on it."""

    label: str
    voxels: np.ndarray
    to_own_index: np.ndarray | None
    """The affine from an index of the scene's grid to one of `voxels`. It is None if they are the same."""
    limits: tuple[float, float]
    """The lowest and the highest value."""
    window: tuple[float, float]
    """The values that are at first shown as black and as white."""
    unit: str
    outline: Crop

    def describe_values(self) -> str:
        """Give a sentence on the values within the outline, if they have a unit. This is for the first."""
        inside = self.voxels[self.outline.box][self.outline.voxels > 0]
        if not self.unit or not inside.size:
            return ""
        median, highest = (approximately(float(value)) for value in np.percentile(inside, [50, 100]))
        return f"Within the outline, the median is {median} {self.unit} and the highest value {highest}."

    def sample(self, box: Box) -> np.ndarray:
        """Give the values at the grid's voxels within a box, whose sides may skip voxels."""
        if self.to_own_index is None:
            return self.voxels[box]
        from scipy import ndimage

        first = grids.transform_points(np.array([side.start for side in box]), self.to_own_index)
        matrix = self.to_own_index[:3, :3] * [side.step for side in box]
        shape = [len(range(side.start, side.stop, side.step)) for side in box]
        return ndimage.affine_transform(
            self.voxels, matrix, first, shape, np.float32, order=1, mode="grid-constant", cval=self.limits[0]
        )


@dataclass(frozen=True)
class DrawingGround:
    """This says how a mask on the scene's grid becomes a drawing on the scan's own."""

    shape: tuple[int, ...]
    affine: np.ndarray
    """With `shape`, the grid of the scan as its file has it."""
    scene_affine: np.ndarray
    purpose: Purpose
    drawings: tuple[Drawing, ...]
    """The drawings that the scene shows. A new one takes their place."""

    def drawing_of(self, outline: Crop, origin: Origin) -> Drawing:
        """Give the drawing that marks the very voxels of this outline."""
        mask = np.zeros(self.shape, np.uint8)
        to_scan = np.linalg.inv(self.affine) @ grids.affine_of_box(self.scene_affine, outline.box)
        grids.resample_into(mask, outline.voxels, to_scan)
        return Drawing.of_mask(mask, self.affine, origin, self.purpose)


@dataclass(frozen=True)
class Scene:
    """This is one patient's sequences and outlines. The first sequence is the one to draw on."""

    sequences: list[ViewedSequence]
    spacing: tuple[float, ...]
    start: tuple[int, ...]
    """The voxel that is shown first."""
    second_outline: Crop | None = None
    origin: str = ""
    """How the outline came about, if it was made in radnest."""
    ground: DrawingGround | None = None
    """This is None if only the prepared images are left, on which nothing can be drawn."""
    remarks: tuple[str, ...] = ()
    """Why an outline or a sequence is not shown."""
    lesion_names: tuple[str, ...] = ()
    """If each of several structures is a lesion, their names. Only one of them is shown."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of the grid."""
        return self.sequences[0].voxels.shape

    @property
    def outline(self) -> Crop:
        """The outline on the first sequence."""
        return self.sequences[0].outline
