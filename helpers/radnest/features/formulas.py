"""The small formulas and the types that several feature classes have in common."""

import numpy as np

Features = dict[str, float]
"""Each feature's value, by its name."""

FeaturesByMatrix = dict[str, np.ndarray]
"""Each feature's values for a stack of texture matrices, which usually holds a matrix for each direction."""


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """Give -Σ p log₂ p, in bits, along the last axis. A probability of 0 adds nothing."""
    logarithms = np.log2(probabilities, out=np.zeros(probabilities.shape), where=probabilities > 0)
    # Subtracting from 0.0 gives 0.0 where a minus sign would give -0.0.
    return 0.0 - np.vecdot(probabilities, logarithms)


def central_moment(probabilities: np.ndarray, values: np.ndarray, order: int) -> np.ndarray:
    """Give Σ p (value - mean)^order for each row of probabilities. Order 2 is the variance."""
    means = probabilities @ values
    deviations = values - means[:, None]
    # Multiplying is much faster than NumPy's general power.
    powers = deviations
    for _ in range(order - 1):
        powers = powers * deviations
    return np.vecdot(probabilities, powers)


def mean_over_matrices(stacks: list[FeaturesByMatrix]) -> Features:
    """Give each feature's mean over all the matrices of all the stacks."""
    names = list(stacks[0])
    features_by_matrices = np.hstack([np.array(list(stack.values())) for stack in stacks])
    means = features_by_matrices.mean(axis=1)
    return dict(zip(names, means.tolist(), strict=True))
