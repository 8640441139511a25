"""Finding each voxel's neighbours in a region, which all texture classes need."""

from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from radnest.protocol.measuring import ExtractionSettings

Direction = tuple[int, ...]
"""A step from a voxel to a neighbour, in voxels along z, y and x."""

_ORDER_OF_NORM = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}


class Neighbourhood:
    """A mask laid out as one flat array, in which a step in any direction is one fixed offset.

    The mask gets an empty border first, so that no step from one of its voxels leaves the array or wraps
    round to another row. It depends on no intensity, so one serves all the images of a filter.
    """

    def __init__(self, mask: np.ndarray, settings: ExtractionSettings) -> None:
        self._mask_shape = mask.shape
        self._slice_axis = settings.slice_axis
        self._distances = settings.distances

        with_border = np.pad(mask, max(settings.distances))
        self.shape = with_border.shape
        """The shape of the mask with its border."""
        self.positions = np.flatnonzero(with_border)
        """Where each voxel of the mask lies in the flat array."""
        self._positions_from_first = self.positions - self.positions[0]

    def directions(self, distances: tuple[int, ...]) -> list[Direction]:
        """List the steps of these lengths that fit into the mask's box, one of each opposite pair."""
        return directions_within(self._mask_shape, distances, self._slice_axis)

    def offset(self, direction: Direction) -> int:
        """Give how far a step in this direction moves along the flat array."""
        z, y, x = direction
        _, height, width = self.shape
        return (z * height + y) * width + x

    def values_at(self, flat: np.ndarray, offset: int) -> np.ndarray:
        """Give, for each voxel of the mask, the value of the flat array at this offset from it."""
        # The same as flat[self.positions + offset], without adding the offset to every position.
        return flat[self.positions[0] + offset :].take(self._positions_from_first)

    @cached_property
    def offsets_all_around(self) -> list[int]:
        """List the offsets to all of a voxel's neighbours: 26 for a distance of 1 in 3D."""
        offsets = []
        for direction in self.directions(self._distances):
            forward = self.offset(direction)
            offsets += [forward, -forward]
        return offsets

    @cached_property
    def neighbour_counts(self) -> np.ndarray:
        """Count, for each voxel of the mask, the neighbours that lie in the mask too."""
        is_inside = np.zeros(prod(self.shape), bool)
        is_inside[self.positions] = True
        counts = np.zeros(len(self.positions), np.int16)
        for offset in self.offsets_all_around:
            counts += self.values_at(is_inside, offset)
        return counts


def directions_within(
    shape: tuple[int, ...], distances: tuple[int, ...], slice_axis: int | None
) -> list[Direction]:
    """List the steps of these lengths, one of each opposite pair: 13 for a distance of 1 in 3D.

    A step's length is its largest component. Steps that leave the slice (if textures are kept within
    slices), or that are too long for a box of this shape, are left out.
    """
    steps_by_axis = []
    for axis, side in enumerate(shape):
        reach = min(max(distances), side - 1)
        if axis == slice_axis:
            reach = 0
        steps_by_axis.append(range(-reach, reach + 1))

    directions = []
    for step in product(*steps_by_axis):
        is_forward = step > (0, 0, 0)
        if is_forward and max(map(abs, step)) in distances:
            directions.append(step)
    return directions


def direction_length(direction: Direction, spacing: tuple[float, ...], norm: str) -> float:
    """Give a step's length in millimetres, by the `manhattan`, `euclidean` or `infinity` norm."""
    return float(np.linalg.norm(np.multiply(direction, spacing), _ORDER_OF_NORM[norm]))
