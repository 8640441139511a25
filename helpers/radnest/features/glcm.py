"""Grey level co-occurrence: how often two levels lie next to each other."""

from collections.abc import Iterator

import numpy as np

from radnest.features.levels import Features, Levels, averaged, direction_length, entropy
from radnest.protocol.measuring import ExtractionSettings


def glcm(levels: Levels, spacing: tuple[float, ...], settings: ExtractionSettings) -> Features:
    """Directions without any pair are left out. Without a single pair, every feature is undefined."""
    matrices = _matrices(levels, spacing, settings)
    if settings.direction_weights:
        matrices = iter([sum(matrices, np.zeros((len(levels.present),) * 2))])
    found = [_features(matrix, levels, settings.symmetric_glcm) for matrix in matrices if matrix.any()]
    if not found:
        return dict.fromkeys(_features(np.eye(len(levels.present)), levels, True), np.nan)
    return averaged(found)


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


def _features(counts: np.ndarray, levels: Levels, symmetric: bool) -> Features:
    matrix = counts / counts.sum()
    px, py = matrix.sum(axis=1), matrix.sum(axis=0)
    cells = (counts > 0).ravel().nonzero()[0]
    rows, columns = np.divmod(cells, len(px))
    p, i, j = matrix.take(cells), levels.present[rows], levels.present[columns]
    mean_x, mean_y = px @ levels.present, py @ levels.present
    variance_x, variance_y = px @ (levels.present - mean_x) ** 2, py @ (levels.present - mean_y) ** 2
    varies = np.count_nonzero(px) > 1 and np.count_nonzero(py) > 1
    covariance = p @ ((i - mean_x) * (j - mean_y))
    joint, entropy_x, entropy_y = entropy(p), entropy(px), entropy(py)
    information = max(entropy_x + entropy_y - joint, 0.0) if varies else 0.0
    return {
        "Autocorrelation": p @ (i * j),
        "Correlation": covariance / np.sqrt(variance_x * variance_y) if varies else 1.0,
        "Imc1": -information / max(entropy_x, entropy_y) if varies else 0.0,
        "Imc2": np.sqrt(-np.expm1(-2 * information)),
        "JointAverage": mean_x,
        "JointEnergy": p @ p,
        "JointEntropy": joint,
        "MCC": _maximal_correlation(matrix, px, py, symmetric) if varies else float(len(px) == 1),
        "MaximumProbability": p.max(),
        "SumSquares": variance_x,
        **_of_sums(*_distribution(i + j, p)),
        **_of_differences(*_distribution(np.abs(i - j), p), levels.span),
    }


def _distribution(values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    totals = np.bincount(values.astype(np.intp), shares)
    return np.arange(len(totals), dtype=np.float64), totals


def _of_sums(k: np.ndarray, p: np.ndarray) -> Features:
    mean = p @ k
    squares = (k - mean) ** 2
    return {
        "ClusterProminence": p @ (squares * squares),
        "ClusterShade": p @ (squares * (k - mean)),
        "ClusterTendency": p @ squares,
        "SumAverage": mean,
        "SumEntropy": entropy(p),
    }


def _of_differences(k: np.ndarray, p: np.ndarray, span: int) -> Features:
    mean, squares = p @ k, k * k
    return {
        "Contrast": p @ squares,
        "DifferenceAverage": mean,
        "DifferenceEntropy": entropy(p),
        "DifferenceVariance": p @ (k - mean) ** 2,
        "Id": p @ (1 / (1 + k)),
        "Idm": p @ (1 / (1 + squares)),
        "Idmn": p @ (1 / (1 + squares / span**2)),
        "Idn": p @ (1 / (1 + k / span)),
        "InverseVariance": p[1:] @ (1 / squares[1:]),
    }


def _maximal_correlation(matrix: np.ndarray, px: np.ndarray, py: np.ndarray, symmetric: bool) -> float:
    """The root of Haralick's Q's second eigenvalue is the second singular value of p / √(px py)."""
    if not (px.all() and py.all()):
        matrix, px, py = matrix[px > 0][:, py > 0], px[px > 0], py[py > 0]
    scaled = matrix / (np.sqrt(px)[:, None] * np.sqrt(py))
    values = np.abs(np.linalg.eigvalsh(scaled)) if symmetric else np.linalg.svd(scaled, compute_uv=False)
    return float(np.sort(values)[-2])
