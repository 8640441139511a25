"""Features of the grey level co-occurrence matrix (GLCM), which counts pairs of neighbouring levels.

The symbols are those of PyRadiomics' documentation. p(i, j) is the fraction of pairs in which a voxel has
level i and its neighbour has level j, and px and py are the distributions of i and of j alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radnest.features.formulas import Distribution, Features, mean_over_matrices, ratio
from radnest.features.levels import GreyLevels
from radnest.features.matrices import MatrixStack, TabulatedStack
from radnest.features.neighbours import Direction, direction_length
from radnest.protocol.measuring import ExtractionSettings

# Matrices are worked on in stacks, which is faster, of about this many cells, which bounds the memory.
_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Cooccurrences:
    """A stack of co-occurrence matrices, with the quantities that several formulas share."""

    matrices: MatrixStack
    highest_level: int
    """The highest level in the whole region."""
    is_region_uniform: bool
    """Whether the whole region has only one level."""
    is_symmetric: bool

    @property
    def px(self) -> Distribution:
        """The distribution of i."""
        return self.matrices.of_i

    @property
    def py(self) -> Distribution:
        """The distribution of j. In a symmetric matrix it is that of i, which saves working it out."""
        if self.is_symmetric:
            return self.matrices.of_i
        return self.matrices.of_j

    @cached_property
    def sums(self) -> Distribution:
        """The distribution of i + j."""
        return self.matrices.of(self.matrices.i + self.matrices.j)

    @cached_property
    def differences(self) -> Distribution:
        """The distribution of k = |i - j|."""
        return self.matrices.of(np.abs(self.matrices.i - self.matrices.j))

    def over_differences(self, term: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Give Σ p(k) × term(k)."""
        return self.differences.expected(term(self.differences.values))

    @cached_property
    def both_vary(self) -> np.ndarray:
        """Whether both i and j vary. If not, the measures of dependence take PyRadiomics' fixed values."""
        return self.px.varies & self.py.varies

    @cached_property
    def mutual_information(self) -> np.ndarray:
        """The mutual information of i and j, in bits."""
        information = self.px.entropy + self.py.entropy - self.matrices.cells.entropy
        return np.where(self.both_vary, np.maximum(information, 0.0), 0.0)


def _correlation(pairs: Cooccurrences) -> np.ndarray:
    matrices = pairs.matrices
    px = pairs.px
    py = pairs.py
    covariance = matrices.expected((matrices.i - px.mean[:, None]) * (matrices.j - py.mean[:, None]))
    spread = np.sqrt(px.central_moment(2) * py.central_moment(2))
    return ratio(covariance, np.where(pairs.both_vary, spread, 0), if_undefined=1.0)


def _first_information_correlation(pairs: Cooccurrences) -> np.ndarray:
    larger_entropy = np.maximum(pairs.px.entropy, pairs.py.entropy)
    return ratio(0.0 - pairs.mutual_information, larger_entropy, if_undefined=0.0)


def _maximal_correlation(pairs: Cooccurrences) -> np.ndarray:
    """Give the maximal correlation coefficient, the root of the second largest eigenvalue of Haralick's Q.

    That equals the second largest singular value of p / √(px py), which is cheaper to find.
    """
    second_largest = np.empty(len(pairs.both_vary))
    for numbers, p in pairs.matrices.tables():
        px = p.sum(axis=2)
        py = p.sum(axis=1)
        root_x = np.sqrt(np.where(px > 0, px, 1))
        root_y = np.sqrt(np.where(py > 0, py, 1))
        scaled = p / (root_x[:, :, None] * root_y[:, None, :])
        if pairs.is_symmetric:
            singular_values = np.abs(np.linalg.eigvalsh(scaled))
        else:
            singular_values = np.linalg.svd(scaled, compute_uv=False)
        # A matrix of one level has only one singular value, which this gives instead.
        two_largest = np.sort(singular_values)[:, -2:]
        second_largest[numbers] = two_largest[:, 0]
    return np.where(pairs.both_vary, second_largest, float(pairs.is_region_uniform))


def _inverse_square(k: np.ndarray) -> np.ndarray:
    """Give 1 / k² for a whole number, and 0 for k = 0."""
    return np.minimum(k, 1) / np.maximum(k * k, 1)


GLCM_FORMULAS: dict[str, Callable[[Cooccurrences], np.ndarray]] = {
    "Autocorrelation": lambda pairs: pairs.matrices.expected(pairs.matrices.i * pairs.matrices.j),
    "Correlation": _correlation,
    "Imc1": _first_information_correlation,
    "Imc2": lambda pairs: np.sqrt(-np.expm1(-2 * pairs.mutual_information)),
    "JointAverage": lambda pairs: pairs.px.mean,
    "JointEnergy": lambda pairs: pairs.matrices.cells.uniformity,
    "JointEntropy": lambda pairs: pairs.matrices.cells.entropy,
    "MCC": _maximal_correlation,
    "MaximumProbability": lambda pairs: pairs.matrices.cells.p_of_distinct_values.max(axis=1),
    "SumSquares": lambda pairs: pairs.px.central_moment(2),
    "ClusterProminence": lambda pairs: pairs.sums.central_moment(4),
    "ClusterShade": lambda pairs: pairs.sums.central_moment(3),
    "ClusterTendency": lambda pairs: pairs.sums.central_moment(2),
    "SumAverage": lambda pairs: pairs.sums.mean,
    "SumEntropy": lambda pairs: pairs.sums.entropy,
    "Contrast": lambda pairs: pairs.over_differences(lambda k: k * k),
    "DifferenceAverage": lambda pairs: pairs.differences.mean,
    "DifferenceEntropy": lambda pairs: pairs.differences.entropy,
    "DifferenceVariance": lambda pairs: pairs.differences.central_moment(2),
    "Id": lambda pairs: pairs.over_differences(lambda k: 1 / (1 + k)),
    "Idm": lambda pairs: pairs.over_differences(lambda k: 1 / (1 + k * k)),
    "Idmn": lambda pairs: pairs.over_differences(lambda k: 1 / (1 + k * k / pairs.highest_level**2)),
    "Idn": lambda pairs: pairs.over_differences(lambda k: 1 / (1 + k / pairs.highest_level)),
    "InverseVariance": lambda pairs: pairs.over_differences(_inverse_square),
}
"""Each feature's formula, which gives a value for each matrix of a stack."""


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
    for counts in _stacks_with_pairs(matrices, _CELLS_AT_ONCE // cells_per_matrix + 1):
        stack = TabulatedStack(counts, levels.present, levels.present)
        pairs = Cooccurrences(stack, levels.highest, level_count == 1, settings.symmetric_glcm)
        found.append({name: formula(pairs) for name, formula in GLCM_FORMULAS.items()})
    if not found:
        return dict.fromkeys(GLCM_FORMULAS, np.nan)
    return mean_over_matrices(found)


def weight_of_pairs(direction: Direction, spacing: tuple[float, ...], settings: ExtractionSettings) -> float:
    """Give a direction's weight in a sum of matrices: exp(-length²), unless all count equally."""
    if settings.direction_weights is None or settings.direction_weights == "equal":
        return 1.0
    length = direction_length(direction, spacing, settings.direction_weights)
    return np.exp(-(length**2))


def _count_pairs(
    levels: GreyLevels, spacing: tuple[float, ...], settings: ExtractionSettings
) -> Iterator[np.ndarray]:
    """Yield each direction's matrix of counts, times its weight if directions are weighted."""
    neighbourhood = levels.neighbourhood
    # Row and column 0 take the neighbours that lie outside the region, and are then dropped.
    side = len(levels.present) + 1
    start_of_row = levels.ranks.astype(np.intp) * side
    for direction in neighbourhood.directions(settings.distances):
        cell_of_pair = start_of_row + levels.neighbour_ranks(neighbourhood.offset(direction))
        matrix: np.ndarray = np.bincount(cell_of_pair, minlength=side * side).reshape(side, side)[1:, 1:]
        if settings.symmetric_glcm:
            matrix = matrix + matrix.T
        if settings.direction_weights:
            matrix = matrix * weight_of_pairs(direction, spacing, settings)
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
