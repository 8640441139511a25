"""Features of the three texture matrices that count things by their grey level i and their size j.

- The grey level run length matrix (GLRLM) counts runs of one level along a line, by their length.
- The grey level size zone matrix (GLSZM) counts connected zones of one level, by their number of voxels.
- The grey level dependence matrix (GLDM) counts voxels, by how many neighbours are about as bright.

All three use one set of formulas, `SIZE_FORMULAS`, to which PyRadiomics gives three sets of names.
"""

from collections.abc import Callable

import numpy as np

from radnest.features.formulas import Features, mean_over_matrices, ratio
from radnest.features.levels import GreyLevels
from radnest.features.matrices import MatrixStack, TabulatedStack
from radnest.features.neighbours import Direction, direction_length
from radnest.protocol.measuring import ExtractionSettings

SIZE_FORMULAS: dict[str, Callable[[MatrixStack], np.ndarray]] = {
    "small": lambda stack: stack.of_j.expected(1 / stack.of_j.values**2),
    "large": lambda stack: stack.of_j.expected(stack.of_j.values**2),
    "low": lambda stack: stack.of_i.expected(1 / stack.of_i.values**2),
    "high": lambda stack: stack.of_i.expected(stack.of_i.values**2),
    "small and low": lambda stack: stack.expected(1 / (stack.i * stack.j) ** 2),
    "small and high": lambda stack: stack.expected((stack.i / stack.j) ** 2),
    "large and low": lambda stack: stack.expected((stack.j / stack.i) ** 2),
    "large and high": lambda stack: stack.expected((stack.i * stack.j) ** 2),
    "level non-uniformity": lambda stack: stack.total * stack.of_i.uniformity,
    "level non-uniformity, normalised": lambda stack: stack.of_i.uniformity,
    "size non-uniformity": lambda stack: stack.total * stack.of_j.uniformity,
    "size non-uniformity, normalised": lambda stack: stack.of_j.uniformity,
    "level variance": lambda stack: stack.of_i.central_moment(2),
    "size variance": lambda stack: stack.of_j.central_moment(2),
    "entropy": lambda stack: stack.cells.entropy,
    "count per voxel": lambda stack: ratio(np.ones(len(stack.total)), stack.of_j.mean, if_undefined=np.nan),
}
"""Each formula, which gives a value for each matrix of a stack. The first eight are the emphases."""

# Each of these names the formula of each feature.
GLRLM_FORMULAS = {
    "ShortRunEmphasis": "small",
    "LongRunEmphasis": "large",
    "LowGrayLevelRunEmphasis": "low",
    "HighGrayLevelRunEmphasis": "high",
    "ShortRunLowGrayLevelEmphasis": "small and low",
    "ShortRunHighGrayLevelEmphasis": "small and high",
    "LongRunLowGrayLevelEmphasis": "large and low",
    "LongRunHighGrayLevelEmphasis": "large and high",
    "GrayLevelNonUniformity": "level non-uniformity",
    "GrayLevelNonUniformityNormalized": "level non-uniformity, normalised",
    "RunLengthNonUniformity": "size non-uniformity",
    "RunLengthNonUniformityNormalized": "size non-uniformity, normalised",
    "GrayLevelVariance": "level variance",
    "RunVariance": "size variance",
    "RunEntropy": "entropy",
    "RunPercentage": "count per voxel",
}
GLSZM_FORMULAS = {
    "SmallAreaEmphasis": "small",
    "LargeAreaEmphasis": "large",
    "LowGrayLevelZoneEmphasis": "low",
    "HighGrayLevelZoneEmphasis": "high",
    "SmallAreaLowGrayLevelEmphasis": "small and low",
    "SmallAreaHighGrayLevelEmphasis": "small and high",
    "LargeAreaLowGrayLevelEmphasis": "large and low",
    "LargeAreaHighGrayLevelEmphasis": "large and high",
    "GrayLevelNonUniformity": "level non-uniformity",
    "GrayLevelNonUniformityNormalized": "level non-uniformity, normalised",
    "SizeZoneNonUniformity": "size non-uniformity",
    "SizeZoneNonUniformityNormalized": "size non-uniformity, normalised",
    "GrayLevelVariance": "level variance",
    "ZoneVariance": "size variance",
    "ZoneEntropy": "entropy",
    "ZonePercentage": "count per voxel",
}
GLDM_FORMULAS = {
    "SmallDependenceEmphasis": "small",
    "LargeDependenceEmphasis": "large",
    "LowGrayLevelEmphasis": "low",
    "HighGrayLevelEmphasis": "high",
    "SmallDependenceLowGrayLevelEmphasis": "small and low",
    "SmallDependenceHighGrayLevelEmphasis": "small and high",
    "LargeDependenceLowGrayLevelEmphasis": "large and low",
    "LargeDependenceHighGrayLevelEmphasis": "large and high",
    "GrayLevelNonUniformity": "level non-uniformity",
    "DependenceNonUniformity": "size non-uniformity",
    "DependenceNonUniformityNormalized": "size non-uniformity, normalised",
    "GrayLevelVariance": "level variance",
    "DependenceVariance": "size variance",
    "DependenceEntropy": "entropy",
}


def glrlm_features(levels: GreyLevels, spacing: tuple[float, ...], settings: ExtractionSettings) -> Features:
    """Give each run length feature's mean over the directions, or its value for their weighted sum.

    Directions in which the region is one voxel thick are left out. If none is left, every feature is NaN.
    """
    neighbourhood = levels.neighbourhood
    directions = [one for one in neighbourhood.directions(distances=(1,)) if _is_thick(levels, one)]
    if not directions:
        return dict.fromkeys(GLRLM_FORMULAS, np.nan)

    matrices = [_count_runs(levels, neighbourhood.offset(direction)) for direction in directions]
    longest_run = max(matrix.shape[1] for matrix in matrices)
    stack = np.zeros((len(matrices), len(levels.present), longest_run))
    for number, matrix in enumerate(matrices):
        stack[number, :, : matrix.shape[1]] = matrix

    if settings.direction_weights:
        weights = [weight_of_runs(direction, spacing, settings) for direction in directions]
        stack = np.tensordot(weights, stack, axes=1)[None]
    lengths = np.arange(1, longest_run + 1)
    return _features_of_stack(stack, levels.present, lengths, GLRLM_FORMULAS)


def weight_of_runs(direction: Direction, spacing: tuple[float, ...], settings: ExtractionSettings) -> float:
    """Give a direction's weight in a sum of run length matrices: its length, unless all count equally."""
    if settings.direction_weights is None or settings.direction_weights == "equal":
        return 1.0
    return direction_length(direction, spacing, settings.direction_weights)


def glszm_features(levels: GreyLevels, settings: ExtractionSettings) -> Features:
    """Give the size zone features. A zone's voxels have one level, and touch by faces, edges or corners."""
    from skimage.measure import label

    image = levels.flat_ranks.reshape(levels.neighbourhood.shape)
    if settings.slice_axis is not None:
        # With every other slice negated, no zone reaches from one slice into the next.
        image = image.copy()
        slices = np.moveaxis(image, settings.slice_axis, 0)
        slices[::2] *= -1
    zone_of_voxel = label(image, connectivity=3).ravel()[levels.neighbourhood.positions] - 1
    size_of_zone = np.bincount(zone_of_voxel)
    rank_of_zone = np.empty(len(size_of_zone), np.intp)
    rank_of_zone[zone_of_voxel] = levels.ranks

    # A zone can have a million voxels, so the matrix has a column only for each size that occurs.
    size_occurs = np.bincount(size_of_zone) > 0
    column_of_zone = np.cumsum(size_occurs)[size_of_zone] - 1
    matrix = _cross_tabulate(rank_of_zone, column_of_zone, len(levels.present))
    return _features_of_stack(matrix[None], levels.present, np.flatnonzero(size_occurs), GLSZM_FORMULAS)


def gldm_features(levels: GreyLevels, settings: ExtractionSettings) -> Features:
    """Give the dependence features.

    A voxel's size is 1 plus the number of its neighbours whose level is within the tolerance of its own.
    """
    tolerance = settings.dependence_tolerance
    # Rank 0 is outside the region, and so is infinitely far from every level.
    level_of_rank = np.concatenate([[np.inf], levels.present])
    dependent_neighbours = np.zeros(len(levels.ranks), np.int16)
    for offset in levels.neighbourhood.offsets_all_around:
        neighbour_ranks = levels.neighbour_ranks(offset)
        if tolerance == 0:
            dependent_neighbours += neighbour_ranks == levels.ranks
        else:
            gaps = np.abs(level_of_rank[neighbour_ranks] - level_of_rank[levels.ranks])
            dependent_neighbours += gaps <= tolerance
    matrix = _cross_tabulate(levels.ranks, dependent_neighbours, len(levels.present))
    sizes = np.arange(1, matrix.shape[1] + 1)
    return _features_of_stack(matrix[None], levels.present, sizes, GLDM_FORMULAS)


def _cross_tabulate(ranks: np.ndarray, columns: np.ndarray, level_count: int) -> np.ndarray:
    """Count things into a matrix, from each one's level's rank (from 1) and its column (from 0)."""
    width = int(columns.max()) + 1
    cells = (ranks.astype(np.intp) - 1) * width + columns
    return np.bincount(cells, minlength=level_count * width).reshape(level_count, width)


def _is_thick(levels: GreyLevels, direction: Direction) -> bool:
    """Say whether any line in this direction meets two voxels of the region."""
    neighbourhood = levels.neighbourhood
    if levels.neighbour_ranks(neighbourhood.offset(direction)).any():
        return True
    # Two voxels may also lie on one line with a gap between them. Their cross products are then equal.
    points = np.column_stack(np.unravel_index(neighbourhood.positions, neighbourhood.shape))
    lines = np.unique(np.cross(points, direction), axis=0)
    return len(lines) < len(points)


def _count_runs(levels: GreyLevels, offset: int) -> np.ndarray:
    """Count the runs in one direction, as a matrix of levels by lengths.

    All runs are followed at once from their first voxels, one step at a time, until the longest has ended.
    """
    is_continued = levels.neighbour_ranks(offset) == levels.ranks
    is_first = levels.neighbour_ranks(-offset) != levels.ranks
    ongoing = np.flatnonzero(is_first & is_continued)
    starts = levels.neighbourhood.positions.take(ongoing)
    ranks = levels.ranks.take(ongoing)

    # Row n counts, by level, the runs of more than n voxels. Row 0 begins as the count of all voxels.
    rows = [levels.counts]
    while len(starts) > 0:
        rows.append(np.bincount(ranks, minlength=len(levels.counts) + 1)[1:])
        next_ranks = levels.flat_ranks[len(rows) * offset :].take(starts)
        (ongoing,) = (next_ranks == ranks).nonzero()
        starts = starts.take(ongoing)
        ranks = ranks.take(ongoing)
    runs = np.array(rows)
    # Each voxel is the nth of exactly one run, so those that no later row has counted are first voxels.
    runs[0] -= runs[1:].sum(axis=0)
    # The runs of exactly n + 1 voxels are those of more than n, less those of more than n + 1.
    runs[:-1] -= runs[1:]
    return runs.T


def _features_of_stack(
    counts: np.ndarray, i: np.ndarray, j: np.ndarray, formula_of_feature: dict[str, str]
) -> Features:
    """Give each feature's mean over a stack, which is matrices by grey levels `i` by sizes `j`."""
    stack = TabulatedStack(counts, i, j)
    by_matrix = {feature: SIZE_FORMULAS[formula](stack) for feature, formula in formula_of_feature.items()}
    return mean_over_matrices([by_matrix])
