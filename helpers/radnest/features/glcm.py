"""Features of the grey level co-occurrence matrix (GLCM), which counts pairs of neighbouring levels.

The symbols are those of PyRadiomics' documentation. p(i, j) is the fraction of pairs in which a voxel has
level i and its neighbour has level j, and px and py are the distributions of i and of j alone.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from radnest.features.formulas import Features, FeaturesByMatrix, central_moment, entropy, mean_over_matrices
from radnest.features.levels import GreyLevels
from radnest.features.neighbours import direction_length
from radnest.protocol.measuring import ExtractionSettings

# Matrices are worked on in stacks, which is faster, of about this many cells, which bounds the memory.
_CELLS_AT_ONCE = 2**17


def glcm_features(levels: GreyLevels, spacing: tuple[float, ...], settings: ExtractionSettings) -> Features:
    """Give each feature's mean over the directions, or its value for their weighted sum if that is asked for.

    Directions without any pair are left out. If there is no pair at all, every feature is NaN.
    """
    level_count = len(levels.present)
    matrices: Iterable[np.ndarray] = _count_pairs(levels, spacing, settings)
    if settings.direction_weights:
        matrices = [sum(matrices, np.zeros((level_count, level_count)))]

    # The distribution of i + j has a cell for every sum, so it can be larger than the matrix itself.
    cells_per_matrix = max(level_count**2, 2 * levels.highest)
    found = []
    for stack in _stacks_with_pairs(matrices, _CELLS_AT_ONCE // cells_per_matrix + 1):
        found.append(_features_of_stack(stack, levels, settings.symmetric_glcm))
    if not found:
        # Any matrix will do to learn the features' names.
        names = _features_of_stack(np.eye(level_count)[None], levels, symmetric=True)
        return dict.fromkeys(names, np.nan)
    return mean_over_matrices(found)


def _count_pairs(
    levels: GreyLevels, spacing: tuple[float, ...], settings: ExtractionSettings
) -> Iterator[np.ndarray]:
    """Yield each direction's matrix of counts, times its weight exp(-length²) if directions are weighted."""
    neighbourhood = levels.neighbourhood
    # Row and column 0 take the neighbours that lie outside the region, and are then dropped.
    side = len(levels.present) + 1
    start_of_row = levels.ranks.astype(np.intp) * side
    for direction in neighbourhood.directions(settings.distances):
        cell_of_pair = start_of_row + levels.neighbour_ranks(neighbourhood.offset(direction))
        matrix = np.bincount(cell_of_pair, minlength=side * side).reshape(side, side)[1:, 1:]
        if settings.symmetric_glcm:
            matrix = matrix + matrix.T
        if settings.direction_weights and settings.direction_weights != "equal":
            length = direction_length(direction, spacing, settings.direction_weights)
            matrix = matrix * np.exp(-(length**2))
        yield matrix


def _stacks_with_pairs(matrices: Iterable[np.ndarray], stack_size: int) -> Iterator[np.ndarray]:
    """Yield the matrices that are not empty, in stacks of up to this size."""
    waiting = []
    for matrix in matrices:
        if matrix.any():
            waiting.append(matrix)
        if len(waiting) == stack_size:
            yield np.array(waiting)
            waiting = []
    if waiting:
        yield np.array(waiting)


def _features_of_stack(counts: np.ndarray, levels: GreyLevels, symmetric: bool) -> FeaturesByMatrix:
    """Give every feature of each matrix in a stack, which is matrices by levels by levels."""
    matrix_count = len(counts)
    matrices = counts / counts.sum(axis=(1, 2), keepdims=True)
    px = matrices.sum(axis=2)
    py = matrices.sum(axis=1)

    # Most cells are empty, so sums run over a list of the others, matrix after matrix.
    cells = np.flatnonzero(matrices > 0)
    matrix_of_cell, rows, columns = np.unravel_index(cells, counts.shape)
    first_cells = np.searchsorted(matrix_of_cell, np.arange(matrix_count))
    p = matrices.take(cells)
    i = levels.present.take(rows)
    j = levels.present.take(columns)

    def expected(values: np.ndarray) -> np.ndarray:
        """Give Σ p × value for each matrix, from a value for each cell."""
        return np.add.reduceat(p * values, first_cells)

    def distribution(values: np.ndarray) -> np.ndarray:
        """Give each matrix's probabilities of the values 0, 1, 2, ..., from a whole value for each cell."""
        width = int(values.max()) + 1
        bins = matrix_of_cell * width + values.astype(np.intp)
        return np.bincount(bins, p, matrix_count * width).reshape(matrix_count, width)

    mean_x = px @ levels.present
    mean_y = py @ levels.present
    variance_x = central_moment(px, levels.present, 2)
    variance_y = central_moment(py, levels.present, 2)
    covariance = expected((i - mean_x.take(matrix_of_cell)) * (j - mean_y.take(matrix_of_cell)))

    joint_entropy = 0.0 - expected(np.log2(p))
    entropy_x = entropy(px)
    entropy_y = entropy(py)

    # Where i or j does not vary, the measures of dependence are 0 / 0, and take PyRadiomics' fixed values.
    varies = (np.count_nonzero(px, axis=1) > 1) & (np.count_nonzero(py, axis=1) > 1)
    correlation = np.divide(covariance, np.sqrt(variance_x * variance_y), np.ones(matrix_count), where=varies)
    mutual_information = np.where(varies, np.maximum(entropy_x + entropy_y - joint_entropy, 0.0), 0.0)
    larger_entropy = np.maximum(entropy_x, entropy_y)
    imc1 = np.divide(-mutual_information, larger_entropy, np.zeros(matrix_count), where=varies)
    mcc_without_variation = float(len(levels.present) == 1)
    mcc = np.where(varies, _maximal_correlation(matrices, px, py, symmetric), mcc_without_variation)

    return {
        "Autocorrelation": expected(i * j),
        "Correlation": correlation,
        "Imc1": imc1,
        "Imc2": np.sqrt(-np.expm1(-2 * mutual_information)),
        "JointAverage": mean_x,
        "JointEnergy": expected(p),
        "JointEntropy": joint_entropy,
        "MCC": mcc,
        "MaximumProbability": np.maximum.reduceat(p, first_cells),
        "SumSquares": variance_x,
        **_features_of_sums(distribution(i + j)),
        **_features_of_differences(distribution(np.abs(i - j)), levels.highest),
    }


def _features_of_sums(p: np.ndarray) -> FeaturesByMatrix:
    """Give the features of the distribution of k = i + j, which is matrices by k."""
    k = np.arange(p.shape[1], dtype=np.float64)
    return {
        "ClusterProminence": central_moment(p, k, 4),
        "ClusterShade": central_moment(p, k, 3),
        "ClusterTendency": central_moment(p, k, 2),
        "SumAverage": p @ k,
        "SumEntropy": entropy(p),
    }


def _features_of_differences(p: np.ndarray, highest_level: int) -> FeaturesByMatrix:
    """Give the features of the distribution of k = |i - j|, which is matrices by k."""
    k = np.arange(p.shape[1], dtype=np.float64)
    k_squared = k * k
    return {
        "Contrast": p @ k_squared,
        "DifferenceAverage": p @ k,
        "DifferenceEntropy": entropy(p),
        "DifferenceVariance": central_moment(p, k, 2),
        "Id": p @ (1 / (1 + k)),
        "Idm": p @ (1 / (1 + k_squared)),
        "Idmn": p @ (1 / (1 + k_squared / highest_level**2)),
        "Idn": p @ (1 / (1 + k / highest_level)),
        "InverseVariance": p[:, 1:] @ (1 / k_squared[1:]),
    }


def _maximal_correlation(matrices: np.ndarray, px: np.ndarray, py: np.ndarray, symmetric: bool) -> np.ndarray:
    """Give the maximal correlation coefficient, the root of the second largest eigenvalue of Haralick's Q.

    That equals the second largest singular value of p / √(px py), which is cheaper to find.
    """
    root_x = np.sqrt(np.where(px > 0, px, 1))
    root_y = np.sqrt(np.where(py > 0, py, 1))
    scaled = matrices / (root_x[:, :, None] * root_y[:, None, :])
    if symmetric:
        singular_values = np.abs(np.linalg.eigvalsh(scaled))
    else:
        singular_values = np.linalg.svd(scaled, compute_uv=False)
    # A matrix of one level has only one singular value, which this gives instead.
    two_largest = np.sort(singular_values)[:, -2:]
    return two_largest[:, 0]
