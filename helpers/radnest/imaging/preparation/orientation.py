"""Turning a scan's axes to a common order and direction, without copying or interpolating."""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np
import SimpleITK as sitk

from radnest.imaging.volumes.grids import affine_of


@dataclass(frozen=True)
class Orientation:
    """A way to reorder and reverse the axes of a stored array. The default leaves them as they are."""

    axes: tuple[int, ...] = (0, 1, 2)
    """The stored axes that come first, second and third."""
    reversed_axes: tuple[int, ...] = ()
    """The axes that are reversed, numbered after the reordering."""

    @classmethod
    def to_lps(cls, image: sitk.Image) -> Self:
        """Find the orientation whose axes run most nearly to the head, the back and the patient's left."""
        # Rows are those three directions and columns are the stored axes. ITK has both in the other order.
        cosines = np.reshape(image.GetDirection(), (3, 3))[::-1, ::-1]

        def alignment(axes: tuple[int, ...]) -> float:
            return np.abs(cosines[range(3), axes]).sum()

        axes = max(permutations(range(3)), key=alignment)
        reversed_axes = tuple(new for new, stored in enumerate(axes) if cosines[new, stored] < 0)
        return cls(axes, reversed_axes)

    def voxels(self, image: sitk.Image) -> np.ndarray:
        """Give the image's voxels in this orientation, as a view that is valid only while the image lives."""
        return self.turned(sitk.GetArrayViewFromImage(image))

    def turned(self, stored: np.ndarray) -> np.ndarray:
        """Give a view of a stored array in this orientation."""
        return np.flip(stored.transpose(self.axes), self.reversed_axes)

    def affine(self, image: sitk.Image) -> np.ndarray:
        """Give the affine that takes an x, y, z index of the image in this orientation to a position."""
        stored_xyz = [2 - axis for axis in reversed(self.axes)]
        affine = affine_of(image)[:, [*stored_xyz, 3]]
        for axis in self.reversed_axes:
            column = 2 - axis
            affine[:, 3] += affine[:, column] * (image.GetSize()[stored_xyz[column]] - 1)
            affine[:, column] *= -1
        return affine

    def spacing(self, image: sitk.Image) -> np.ndarray:
        """Give the sides of the image's voxels along the axes of this orientation."""
        stored_spacing = np.array(image.GetSpacing()[::-1])
        return stored_spacing[list(self.axes)]
