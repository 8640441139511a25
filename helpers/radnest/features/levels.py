"""Dividing a region's intensities into the grey levels that texture features count."""

from functools import cached_property
from math import prod

import numpy as np

from radnest.errors import InputError
from radnest.features.neighbours import Neighbourhood
from radnest.protocol.measuring import ExtractionSettings

# A co-occurrence matrix has the square of this many cells.
_MOST_LEVELS = 4000


def discretise(values: np.ndarray, settings: ExtractionSettings) -> np.ndarray:
    """Give each intensity's grey level, counted from 1.

    A fixed number of bins divides the range of the values evenly. Bins of a fixed width have their edges at
    multiples of that width, as in PyRadiomics.
    """
    if settings.bin_count is not None:
        lower_edges = np.histogram_bin_edges(values, settings.bin_count)[:-1]
        return np.searchsorted(lower_edges, values, side="right")
    bins = np.floor(values.astype(np.float64) / settings.bin_width)
    return (bins - bins.min() + 1).astype(np.int64)


class GreyLevels:
    """The grey levels of one image within a region.

    Texture matrices have a row only for each level that occurs, so voxels are held by their level's rank
    among those. If the levels 1, 2 and 5 occur, their ranks are 1, 2 and 3. Rank 0 is outside the region.
    """

    def __init__(
        self, values: np.ndarray, neighbourhood: Neighbourhood, settings: ExtractionSettings
    ) -> None:
        """`values` are the intensities of the region's voxels, in the order of `image[mask]`."""
        levels = discretise(values, settings)
        highest = int(levels.max())
        if highest <= _MOST_LEVELS:
            # Counting is faster than sorting, unless the levels are spread very thinly.
            occurs = np.bincount(levels) > 0
            present = np.flatnonzero(occurs)
            ranks = np.cumsum(occurs)[levels]
        else:
            present, ranks_from_zero = np.unique(levels, return_inverse=True)
            ranks = ranks_from_zero + 1

        self.neighbourhood = neighbourhood
        self.highest = highest
        """The highest level, which is also the number of bins, with the empty ones."""
        self.present = present.astype(np.float64)
        """The levels that occur, in rising order."""
        self.counts = np.bincount(ranks)[1:]
        """The number of voxels at each of those levels."""
        self._ranks = ranks
        self._neighbour_ranks: dict[int, np.ndarray] = {}

    @cached_property
    def ranks(self) -> np.ndarray:
        """Give each voxel's rank. Only textures ask for it, so only they refuse too many levels."""
        if len(self.present) > _MOST_LEVELS:
            raise InputError(
                f"The region has {len(self.present):,} grey levels, far too many for texture features. "
                "Normalise the scan, or choose a larger extraction.bin_width."
            )
        return self._ranks.astype(np.int16)

    @cached_property
    def flat_ranks(self) -> np.ndarray:
        """Give the ranks in the neighbourhood's flat array, which has 0 outside the region."""
        flat = np.zeros(prod(self.neighbourhood.shape), np.int16)
        flat[self.neighbourhood.positions] = self.ranks
        return flat

    def neighbour_ranks(self, offset: int) -> np.ndarray:
        """Give the rank of each voxel's neighbour at this offset. It is kept for the next texture class."""
        if offset not in self._neighbour_ranks:
            self._neighbour_ranks[offset] = self.neighbourhood.values_at(self.flat_ranks, offset)
        return self._neighbour_ranks[offset]
