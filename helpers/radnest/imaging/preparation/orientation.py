"""Turning a scan's axes to a common order and direction, without copying or interpolating."""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np
import SimpleITK as sitk


@dataclass(frozen=True)
class Orientation:
    """Which stored array axis comes first, second and third, and which of those are then reversed."""

    axes: tuple[int, ...] = (0, 1, 2)
    reversed_axes: tuple[int, ...] = ()

    @classmethod
    def to_lps(cls, image: sitk.Image) -> Self:
        """Array axes that run as nearly as they can to the head, the back and the patient's left."""
        cosines = np.reshape(image.GetDirection(), (3, 3))[::-1, ::-1]
        axes = max(permutations(range(3)), key=lambda order: np.abs(cosines[range(3), order]).sum())
        return cls(axes, tuple(new for new, old in enumerate(axes) if cosines[new, old] < 0))

    def voxels(self, image: sitk.Image) -> np.ndarray:
        """A view, valid while the image lives."""
        return np.flip(sitk.GetArrayViewFromImage(image).transpose(self.axes), self.reversed_axes)

    def spacing(self, image: sitk.Image) -> np.ndarray:
        return np.array(image.GetSpacing()[::-1])[list(self.axes)]
