"""Counting the pairs, runs, zones and neighbours in a batch of kernels, for the texture formulas.

Each function takes a batch of grey levels, in which 0 marks a voxel that does not count. As in PyRadiomics,
nothing outside a kernel is seen, not even as the neighbour of a voxel inside it.
"""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from radnest.features.maps.kernels import as_rows, ends_of_steps
from radnest.features.neighbours import Direction
from radnest.features.ngtdm import ToneDifferences, difference_from_neighbours
from radnest.features.rows import rows_by_length, tabulate_rows, totals_by_value


class ListedThings(NamedTuple):
    """The things that a texture matrix counts, with a row for each kernel and a column for each place in it.

    A place that holds no such thing has the count 0.
    """

    i: np.ndarray
    j: np.ndarray
    counts: np.ndarray


def list_pairs(levels: np.ndarray, direction: Direction, both_ways: bool) -> ListedThings:
    """List the pairs of voxels that lie one step apart, by their levels i and j."""
    start, end = ends_of_steps(direction, levels)
    first = levels[start]
    second = levels[end]
    if both_ways:
        first, second = np.stack([first, second]), np.stack([second, first])
    return ListedThings(as_rows(first), as_rows(second), as_rows((first > 0) & (second > 0)))


def list_runs(levels: np.ndarray, direction: Direction) -> ListedThings:
    """List the runs in one direction, each at its first voxel, by their level i and their length j.

    A kernel has none if no line in this direction meets two of its voxels.
    """
    is_inside = levels > 0
    start, end = ends_of_steps(direction, levels)
    is_continued = levels[start] == levels[end]
    is_first = is_inside.copy()
    is_first[end] &= ~is_continued

    lengths = np.ones(levels.shape, np.uint8)
    is_thick = np.zeros(levels.shape[-1], bool)
    for steps in range(1, max(levels.shape[:3])):
        # Each round follows the runs one voxel further.
        lengths[start] = 1 + lengths[end] * is_continued
        near, far = ends_of_steps(tuple(steps * length for length in direction), levels)
        is_thick |= (is_inside[near] & is_inside[far]).any(axis=(0, 1, 2))
    return _by_level_and_size(levels, as_rows(lengths), as_rows(is_first & is_thick))


def list_zones(levels: np.ndarray, directions: list[Direction]) -> ListedThings:
    """List the connected zones, each at its last voxel, by their level i and their number of voxels j.

    Each voxel starts with its own number, and takes over any higher one from a neighbour of the same level.
    When nothing changes any more, all of a zone's voxels have the number of its last.
    """
    place_count = prod(levels.shape[:3])
    numbers = np.arange(place_count, dtype=np.min_scalar_type(place_count))
    zones = np.repeat(numbers, levels.shape[-1]).reshape(levels.shape)
    links = []
    for direction in directions:
        start, end = ends_of_steps(direction, levels)
        is_linked = (levels[start] == levels[end]) & (levels[start] > 0)
        links.append((zones[start], zones[end], is_linked.astype(zones.dtype)))

    has_changed = True
    while has_changed:
        before = zones.copy()
        for at_start, at_end, is_linked in links:
            np.maximum(at_start, at_end * is_linked, out=at_start)
            np.maximum(at_end, at_start * is_linked, out=at_end)
        has_changed = not np.array_equal(zones, before)

    sizes = tabulate_rows(as_rows(zones, np.intp), as_rows(levels > 0), place_count)
    return _by_level_and_size(levels, np.maximum(sizes, 1), np.minimum(sizes, 1))


def list_dependences(levels: np.ndarray, directions: list[Direction], tolerance: int) -> ListedThings:
    """List the voxels by their level i and by j, which is 1 plus the number of neighbours about as bright."""
    is_inside = levels > 0
    sizes = np.ones(levels.shape, np.min_scalar_type(2 * len(directions) + 1))
    for direction in directions:
        start, end = ends_of_steps(direction, levels)
        is_dependent = (np.abs(levels[start] - levels[end]) <= tolerance) & is_inside[start] & is_inside[end]
        sizes[start] += is_dependent
        sizes[end] += is_dependent
    return _by_level_and_size(levels, as_rows(sizes), as_rows(is_inside))


def tone_differences(
    levels: np.ndarray, directions: list[Direction]
) -> Iterator[tuple[np.ndarray, ToneDifferences]]:
    """Yield the numbers of kernels that have equally many levels, with their NGTDMs, until all have come."""
    sum_type = np.min_scalar_type(-(2 * len(directions) + 1) * int(levels.max()) - 1)
    levels = levels.astype(sum_type)
    is_inside = np.minimum(levels, 1)
    neighbour_sum = np.zeros_like(levels)
    neighbour_count = np.zeros_like(levels)
    for direction in directions:
        start, end = ends_of_steps(direction, levels)
        for voxel, neighbour in ((start, end), (end, start)):
            neighbour_sum[voxel] += levels[neighbour]
            neighbour_count[voxel] += is_inside[neighbour]
    differences = difference_from_neighbours(levels, neighbour_sum, neighbour_count)

    own_levels = as_rows(levels)
    counts, level_totals, s = totals_by_value(
        own_levels, as_rows(is_inside), own_levels, as_rows(differences)
    )

    # The formulas take only the levels that occur, so those are picked out of each kernel's row.
    filled_cells = np.flatnonzero(counts > 0)
    level_counts = np.bincount(filled_cells // counts.shape[1])
    first_of_kernel = level_counts.cumsum() - level_counts
    for kernels, level_count in rows_by_length(level_counts):
        cells = filled_cells[first_of_kernel[kernels, None] + np.arange(level_count)]
        i = level_totals.take(cells) / counts.take(cells)
        yield kernels, ToneDifferences(i, counts.take(cells), s.take(cells))


def _by_level_and_size(levels: np.ndarray, sizes: np.ndarray, counts: np.ndarray) -> ListedThings:
    """The level 0 becomes 1, since some formulas divide by the level. Such a voxel's count is 0 anyway."""
    return ListedThings(as_rows(np.maximum(levels, 1)), sizes, counts)
