"""Grey levels, and each voxel's neighbours, shared by all texture classes."""

from functools import cached_property, reduce
from itertools import product
from math import prod
from operator import mul

import numpy as np

from radnest.errors import InputError
from radnest.protocol.measuring import ExtractionSettings

Features = dict[str, float]
ByDirection = dict[str, np.ndarray]
Direction = tuple[int, ...]

_MOST_LEVELS = 4000


def discretise(values: np.ndarray, settings: ExtractionSettings) -> np.ndarray:
    """Levels from 1. Bins of fixed width have their edges at multiples of that width."""
    if settings.bin_count is not None:
        return np.searchsorted(np.histogram_bin_edges(values, settings.bin_count)[:-1], values, side="right")
    bins = np.floor(values.astype(np.float64) / settings.bin_width)
    return (bins - bins.min() + 1).astype(np.int64)


def entropy(shares: np.ndarray) -> np.ndarray:
    """In bits, along the last axis."""
    return 0.0 - np.vecdot(shares, np.log2(shares, np.zeros(shares.shape), where=shares > 0))


def central_moment(shares: np.ndarray, values: np.ndarray, order: int) -> np.ndarray:
    """For each row of shares."""
    deviations = values - (shares @ values)[:, None]
    return np.vecdot(shares, reduce(np.multiply, [deviations] * order))


class Lattice:
    """A mask laid out flat with a border, so that a step in any direction is one offset."""

    def __init__(self, mask: np.ndarray, settings: ExtractionSettings) -> None:
        self._sides = mask.shape
        self._slice_axis, self._distances = settings.slice_axis, settings.distances
        border = max(settings.distances)
        padded = np.pad(mask, border)
        self.shape = padded.shape
        self.places = np.flatnonzero(padded)
        self._strides = (self.shape[1] * self.shape[2], self.shape[2], 1)
        self._from_first = self.places - self.places[0]

    def directions(self, distances: tuple[int, ...]) -> list[Direction]:
        """One of each opposite pair, leaving out those that leave the slice or cannot stay in the box."""
        reaches = [
            0 if axis == self._slice_axis else min(max(distances), side - 1)
            for axis, side in enumerate(self._sides)
        ]
        steps = product(*(range(-reach, reach + 1) for reach in reaches))
        return [step for step in steps if step > (0, 0, 0) and max(map(abs, step)) in distances]

    def offset(self, direction: Direction) -> int:
        return sum(map(mul, self._strides, direction))

    def shifted(self, flat: np.ndarray, offset: int) -> np.ndarray:
        """For each voxel of the mask, the value that lies at this offset from it."""
        return flat[self.places[0] + offset :].take(self._from_first)

    @cached_property
    def offsets_all_around(self) -> list[int]:
        return [sign * self.offset(one) for one in self.directions(self._distances) for sign in (1, -1)]

    @cached_property
    def neighbour_counts(self) -> np.ndarray:
        """How many of the voxels all around each voxel lie in the mask."""
        inside, count = np.zeros(prod(self.shape), bool), np.zeros(len(self.places), np.int16)
        inside[self.places] = True
        for offset in self.offsets_all_around:
            count += self.shifted(inside, offset)
        return count


class Levels:
    """One image's grey levels. A voxel's rank counts the levels that occur, from 1; 0 is outside the mask."""

    def __init__(self, values: np.ndarray, lattice: Lattice, settings: ExtractionSettings) -> None:
        self.lattice = lattice
        levels = discretise(values, settings)
        self.span = int(levels.max())
        if self.span <= _MOST_LEVELS:
            counts = np.bincount(levels)
            present, ranks = np.flatnonzero(counts), np.cumsum(counts > 0)[levels]
        else:
            present, ranks = np.unique(levels, return_inverse=True)
            ranks += 1
        self.present = present.astype(np.float64)
        self.counts = np.bincount(ranks)[1:]
        self._ranks = ranks
        self._neighbours: dict[int, np.ndarray] = {}

    @cached_property
    def ranks(self) -> np.ndarray:
        if len(self.present) > _MOST_LEVELS:
            raise InputError(
                f"The region has {len(self.present):,} grey levels, far too many for texture features. "
                "Normalise the scan, or choose a larger extraction.bin_width."
            )
        return self._ranks.astype(np.int16)

    @cached_property
    def flat(self) -> np.ndarray:
        flat = np.zeros(prod(self.lattice.shape), np.int16)
        flat[self.lattice.places] = self.ranks
        return flat

    def neighbours(self, offset: int) -> np.ndarray:
        """The rank of each voxel's neighbour at this offset."""
        if offset not in self._neighbours:
            self._neighbours[offset] = self.lattice.shifted(self.flat, offset)
        return self._neighbours[offset]


def direction_length(direction: Direction, spacing: tuple[float, ...], norm: str) -> float:
    order = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}[norm]
    return float(np.linalg.norm(np.multiply(direction, spacing), order))


def averaged(parts: list[ByDirection]) -> Features:
    means = np.hstack([np.array(list(part.values())) for part in parts]).mean(axis=1)
    return dict(zip(parts[0], means.tolist(), strict=True))
