"""Grey level co-occurrence: how often two levels lie next to each other."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from radnest.features.levels import (
    ByDirection,
    Features,
    Levels,
    averaged,
    central_moment,
    direction_length,
    entropy,
)
from radnest.protocol.measuring import ExtractionSettings

_CELLS_AT_ONCE = 2**17


def glcm(levels: Levels, spacing: tuple[float, ...], settings: ExtractionSettings) -> Features:
    """Directions without any pair are left out. Without a single pair, every feature is undefined."""
    matrices, side = _matrices(levels, spacing, settings), len(levels.present)
    if settings.direction_weights:
        matrices = iter([sum(matrices, np.zeros((side, side)))])
    stacks = _stacked(
        (matrix for matrix in matrices if matrix.any()),
        most=_CELLS_AT_ONCE // max(side**2, 2 * levels.span) + 1,
    )
    found = [_features(stack, levels, settings.symmetric_glcm) for stack in stacks]
    if not found:
        return dict.fromkeys(_features(np.eye(side)[None], levels, True), np.nan)
    return averaged(found)


def _stacked(matrices: Iterator[np.ndarray], most: int) -> Iterator[np.ndarray]:
    while some := list(islice(matrices, most)):
        yield np.array(some)


def _matrices(
    levels: Levels, spacing: tuple[float, ...], settings: ExtractionSettings
) -> Iterator[np.ndarray]:
    side = len(levels.present) + 1
    rows = levels.ranks.astype(np.intp) * side
    for direction in levels.lattice.directions(settings.distances):
        pairs = rows + levels.neighbours(levels.lattice.offset(direction))
        matrix = np.bincount(pairs, minlength=side * side).reshape(side, side)[1:, 1:]
        if settings.symmetric_glcm:
            matrix = matrix + matrix.T
        if settings.direction_weights and settings.direction_weights != "equal":
            matrix = matrix * np.exp(-(direction_length(direction, spacing, settings.direction_weights) ** 2))
        yield matrix


def _features(counts: np.ndarray, levels: Levels, symmetric: bool) -> ByDirection:
    """Of a stack of matrices. Sums run over the cells that are not empty."""
    matrices, present = counts / counts.sum(axis=(1, 2), keepdims=True), levels.present
    px, py = matrices.sum(axis=2), matrices.sum(axis=1)
    cells = np.flatnonzero(matrices > 0)
    which, rows, columns = np.unravel_index(cells, counts.shape)
    p, i, j = matrices.take(cells), present.take(rows), present.take(columns)
    firsts = np.searchsorted(which, np.arange(len(counts)))

    def expected(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(p * values, firsts)

    def distribution(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        width = int(values.max()) + 1
        shares = np.bincount(which * width + values.astype(np.intp), p, len(counts) * width)
        return np.arange(width, dtype=np.float64), shares.reshape(-1, width)

    mean_x, mean_y = px @ present, py @ present
    variance_x, variance_y = central_moment(px, present, 2), central_moment(py, present, 2)
    varies = (np.count_nonzero(px, axis=1) > 1) & (np.count_nonzero(py, axis=1) > 1)
    covariance = expected((i - mean_x.take(which)) * (j - mean_y.take(which)))
    joint, entropy_x, entropy_y = 0.0 - expected(np.log2(p)), entropy(px), entropy(py)
    information = np.maximum(entropy_x + entropy_y - joint, 0.0) * varies
    return {
        "Autocorrelation": expected(i * j),
        "Correlation": np.divide(
            covariance, np.sqrt(variance_x * variance_y), np.ones(len(px)), where=varies
        ),
        "Imc1": np.divide(-information, np.maximum(entropy_x, entropy_y), np.zeros(len(px)), where=varies),
        "Imc2": np.sqrt(-np.expm1(-2 * information)),
        "JointAverage": mean_x,
        "JointEnergy": expected(p),
        "JointEntropy": joint,
        "MCC": np.where(varies, _maximal_correlation(matrices, px, py, symmetric), len(present) == 1),
        "MaximumProbability": np.maximum.reduceat(p, firsts),
        "SumSquares": variance_x,
        **_of_sums(*distribution(i + j)),
        **_of_differences(*distribution(np.abs(i - j)), levels.span),
    }


def _of_sums(k: np.ndarray, p: np.ndarray) -> ByDirection:
    return {
        "ClusterProminence": central_moment(p, k, 4),
        "ClusterShade": central_moment(p, k, 3),
        "ClusterTendency": central_moment(p, k, 2),
        "SumAverage": p @ k,
        "SumEntropy": entropy(p),
    }


def _of_differences(k: np.ndarray, p: np.ndarray, span: int) -> ByDirection:
    squares = k * k
    return {
        "Contrast": p @ squares,
        "DifferenceAverage": p @ k,
        "DifferenceEntropy": entropy(p),
        "DifferenceVariance": central_moment(p, k, 2),
        "Id": p @ (1 / (1 + k)),
        "Idm": p @ (1 / (1 + squares)),
        "Idmn": p @ (1 / (1 + squares / span**2)),
        "Idn": p @ (1 / (1 + k / span)),
        "InverseVariance": p[:, 1:] @ (1 / squares[1:]),
    }


def _maximal_correlation(matrices: np.ndarray, px: np.ndarray, py: np.ndarray, symmetric: bool) -> np.ndarray:
    """The root of Haralick's Q's second eigenvalue is the second singular value of p / √(px py)."""
    root_x, root_y = (np.sqrt(np.where(shares > 0, shares, 1)) for shares in (px, py))
    scaled = matrices / (root_x[:, :, None] * root_y[:, None])
    values = np.abs(np.linalg.eigvalsh(scaled)) if symmetric else np.linalg.svd(scaled, compute_uv=False)
    return np.sort(values)[:, -2:][:, 0]
