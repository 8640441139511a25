"""This module splits an outline into its separate pieces: lesions, and stray voxels."""

from collections.abc import Sequence

import numpy as np
import SimpleITK as sitk

from radnest.errors import counted, listing
from radnest.region import Box, bounding_box, moved

MIN_LESION_VOXELS = 8
"""A smaller outline is refused, and a smaller piece of one counts as stray voxels."""

_MM3_PER_CM3 = 1000


class OutlinePieces:
    """These are the connected pieces of a mask, numbered from 1 for the largest.

    Voxels belong to one piece even if they touch only at a corner. An empty mask has no pieces.
    """

    def __init__(self, mask: np.ndarray, spacing_mm: Sequence[float]) -> None:
        self._voxel_cm3 = float(np.prod(spacing_mm)) / _MM3_PER_CM3
        self._box = bounding_box(mask, allow_empty=True)
        self._numbers = _number_pieces(mask[self._box])
        self._sizes = np.bincount(self._numbers[self._numbers > 0])[1:]

    @property
    def count(self) -> int:
        """Give the number of pieces, however small."""
        return len(self._sizes)

    def lesion_numbers(self) -> list[int]:
        """Give the numbers of the pieces that are large enough to be lesions."""
        lesion_count = np.count_nonzero(self._sizes >= MIN_LESION_VOXELS)
        return list(range(1, lesion_count + 1))

    def is_flat(self, number: int) -> bool:
        """Tell whether a piece is only one voxel thick along any axis."""
        voxels, _ = self.crop(number)
        return min(voxels.shape) == 1

    def crop(self, number: int | None) -> tuple[np.ndarray, Box]:
        """Give the mask of one piece within its bounding box, and that box on the whole mask's grid.

        If `number` is None, all pieces are given together.
        """
        if number is None:
            return self._numbers > 0, self._box
        piece = self._numbers == number
        own_box = bounding_box(piece, allow_empty=True)
        offsets = [side.start for side in self._box]
        return piece[own_box], moved(own_box, offsets)

    def describe(self) -> str:
        """Put the pieces into words: `2 separate lesions (3.1 and 0.42 cm³) and 3 stray voxels`."""
        is_lesion = self._sizes >= MIN_LESION_VOXELS
        volumes = [_three_figures(size * self._voxel_cm3) for size in self._sizes[is_lesion]]
        stray_voxels = int(self._sizes[~is_lesion].sum())

        parts = []
        if len(volumes) == 1:
            parts.append(f"1 lesion ({volumes[0]} cm³)")
        elif volumes:
            parts.append(f"{counted(len(volumes), 'separate lesion')} ({listing(volumes)} cm³)")
        if stray_voxels:
            parts.append(counted(stray_voxels, "stray voxel"))
        return " and ".join(parts)


def _number_pieces(mask: np.ndarray) -> np.ndarray:
    """Give each voxel the number of its piece, or 0 outside the mask."""
    if mask.size == 0:
        return mask
    corners_connect = True
    pieces = sitk.ConnectedComponent(sitk.GetImageFromArray(mask), corners_connect)
    largest_first = sitk.RelabelComponent(pieces)
    return sitk.GetArrayFromImage(largest_first)


def _three_figures(value: float) -> str:
    """Write a number to three significant figures, as 1230 rather than 1.23e+03."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:g}"
