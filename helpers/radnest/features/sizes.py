"""Runs, zones and dependences: three ways to count (grey level, size) pairs, with one set of formulas."""

import numpy as np

from radnest.features.levels import (
    Direction,
    Features,
    Levels,
    averaged,
    central_moment,
    direction_length,
    entropy,
)
from radnest.protocol.measuring import ExtractionSettings

# Each formula's name in GLRLM, GLSZM and GLDM.
_NAMES = {
    "small": ("ShortRunEmphasis", "SmallAreaEmphasis", "SmallDependenceEmphasis"),
    "large": ("LongRunEmphasis", "LargeAreaEmphasis", "LargeDependenceEmphasis"),
    "low": ("LowGrayLevelRunEmphasis", "LowGrayLevelZoneEmphasis", "LowGrayLevelEmphasis"),
    "high": ("HighGrayLevelRunEmphasis", "HighGrayLevelZoneEmphasis", "HighGrayLevelEmphasis"),
    **{
        f"{size} {level.lower()}": tuple(f"{stem}{level}GrayLevelEmphasis" for stem in stems)
        for size, stems in {
            "small": ("ShortRun", "SmallArea", "SmallDependence"),
            "large": ("LongRun", "LargeArea", "LargeDependence"),
        }.items()
        for level in ("Low", "High")
    },
    "level clumping": ("GrayLevelNonUniformity",) * 3,
    "level clumping share": ("GrayLevelNonUniformityNormalized", "GrayLevelNonUniformityNormalized", ""),
    "size clumping": ("RunLengthNonUniformity", "SizeZoneNonUniformity", "DependenceNonUniformity"),
    "size clumping share": (
        "RunLengthNonUniformityNormalized",
        "SizeZoneNonUniformityNormalized",
        "DependenceNonUniformityNormalized",
    ),
    "level variance": ("GrayLevelVariance",) * 3,
    "size variance": ("RunVariance", "ZoneVariance", "DependenceVariance"),
    "entropy": ("RunEntropy", "ZoneEntropy", "DependenceEntropy"),
    "per voxel": ("RunPercentage", "ZonePercentage", ""),
}
_RUNS, _ZONES, _DEPENDENCES = range(3)


def glrlm(levels: Levels, spacing: tuple[float, ...], settings: ExtractionSettings) -> Features:
    """Runs of one level along a line. Directions in which the region is one voxel thick are left out."""
    directions = [one for one in levels.lattice.directions((1,)) if _is_thick(levels, one)]
    matrices = [_runs(levels, levels.lattice.offset(direction)) for direction in directions]
    if not matrices:
        return dict.fromkeys(_features(levels.counts[None, :, None], levels, _RUNS), np.nan)
    stack = np.zeros((len(matrices), len(levels.present), max(matrix.shape[1] for matrix in matrices)))
    for layer, matrix in zip(stack, matrices, strict=True):
        layer[:, : matrix.shape[1]] = matrix
    if norm := settings.direction_weights:
        weights = [1.0 if norm == "equal" else direction_length(one, spacing, norm) for one in directions]
        stack = np.tensordot(weights, stack, axes=1)[None]
    return _features(stack, levels, _RUNS)


def glszm(levels: Levels, settings: ExtractionSettings) -> Features:
    """Zones of one level that hang together by faces, edges or corners."""
    from skimage.measure import label

    image = levels.flat.reshape(levels.lattice.shape)
    if settings.slice_axis is not None:
        # Levels that differ from one slice to the next keep zones within their slices.
        image = image.copy()
        np.moveaxis(image, settings.slice_axis, 0)[::2] *= -1
    zones = label(image, connectivity=3).ravel()[levels.lattice.places] - 1
    zone_sizes = np.bincount(zones)
    ranks = np.empty(len(zone_sizes), np.intp)
    ranks[zones] = levels.ranks
    occurs = np.bincount(zone_sizes) > 0
    matrix = _tally(ranks, np.cumsum(occurs)[zone_sizes] - 1, levels)
    return _features(matrix, levels, _ZONES, np.flatnonzero(occurs))


def gldm(levels: Levels, settings: ExtractionSettings) -> Features:
    """A voxel's size is 1 plus the number of its neighbours that are about as bright."""
    alike = np.zeros(len(levels.ranks), np.int16)
    level_of = np.concatenate([[np.inf], levels.present])
    for offset in levels.lattice.offsets_all_around:
        neighbours = levels.neighbours(offset)
        if settings.dependence_tolerance:
            alike += np.abs(level_of[neighbours] - level_of[levels.ranks]) <= settings.dependence_tolerance
        else:
            alike += neighbours == levels.ranks
    return _features(_tally(levels.ranks, alike, levels), levels, _DEPENDENCES)


def _tally(ranks: np.ndarray, columns: np.ndarray, levels: Levels) -> np.ndarray:
    width = int(columns.max()) + 1
    cells = (ranks.astype(np.intp) - 1) * width + columns
    return np.bincount(cells, minlength=len(levels.present) * width).reshape(1, -1, width)


def _is_thick(levels: Levels, direction: Direction) -> bool:
    """Whether any line in this direction meets two voxels of the region."""
    if levels.neighbours(levels.lattice.offset(direction)).any():
        return True
    points = np.column_stack(np.unravel_index(levels.lattice.places, levels.lattice.shape))
    return len(np.unique(np.cross(points, direction), axis=0)) < len(points)


def _runs(levels: Levels, offset: int) -> np.ndarray:
    """Follows all runs from their first voxels, counting those of at least 1, 2, ... voxels."""
    goes_on = levels.neighbours(offset) == levels.ranks
    going = (goes_on & (levels.neighbours(-offset) != levels.ranks)).nonzero()[0]
    places, ranks = levels.lattice.places.take(going), levels.ranks.take(going)
    at_least: list[np.ndarray] = []
    while len(places):
        at_least.append(np.bincount(ranks, minlength=len(levels.counts) + 1)[1:])
        going = (levels.flat[(len(at_least) + 1) * offset :].take(places) == ranks).nonzero()[0]
        places, ranks = places.take(going), ranks.take(going)
    # Each voxel is the nth of one run, so those not yet counted are first voxels.
    runs = np.array([levels.counts, *at_least])
    runs[0] -= runs[1:].sum(axis=0)
    runs[:-1] -= runs[1:]
    return runs.T


def _features(counts: np.ndarray, levels: Levels, kind: int, sizes: np.ndarray | None = None) -> Features:
    """The mean over a stack of matrices."""
    i = levels.present
    j = np.arange(1.0, counts.shape[2] + 1) if sizes is None else sizes.astype(np.float64)
    total = counts.sum(axis=(1, 2))
    p = counts / total[:, None, None]
    by_level, by_size = p.sum(axis=2), p.sum(axis=1)
    high, large = i * i, j * j
    low, small = 1 / high, 1 / large
    small_by_level, large_by_level = p @ small, p @ large
    level_clumping, size_clumping = np.vecdot(by_level, by_level), np.vecdot(by_size, by_size)
    values = {
        "small": by_size @ small,
        "large": by_size @ large,
        "low": by_level @ low,
        "high": by_level @ high,
        "small low": small_by_level @ low,
        "small high": small_by_level @ high,
        "large low": large_by_level @ low,
        "large high": large_by_level @ high,
        "level clumping": total * level_clumping,
        "level clumping share": level_clumping,
        "size clumping": total * size_clumping,
        "size clumping share": size_clumping,
        "level variance": central_moment(by_level, i, 2),
        "size variance": central_moment(by_size, j, 2),
        "entropy": entropy(p.reshape(len(p), -1)),
        "per voxel": 1 / (by_size @ j),
    }
    return averaged([{names[kind]: values[formula] for formula, names in _NAMES.items() if names[kind]}])
