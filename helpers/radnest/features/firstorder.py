"""The distribution of intensities, whatever their places."""

import numpy as np

from radnest.features.levels import Features, Levels, entropy


def firstorder(values: np.ndarray, levels: Levels, voxel_mm3: float, energy_shift: float) -> Features:
    """Kurtosis is not excess kurtosis. A constant region has skewness and kurtosis 0."""
    values = np.sort(values).astype(np.float64)
    lowest, p10, p25, median, p75, p90, highest = _percentiles(values, [0, 10, 25, 50, 75, 90, 100])
    mean = values.mean() if highest > lowest else lowest
    deviations = values - mean
    squares = deviations * deviations
    variance = squares.mean()
    central = values[np.searchsorted(values, p10) : np.searchsorted(values, p90, side="right")]
    energy = np.square(values + energy_shift).sum()
    shares = levels.counts / len(values)
    return {
        "10Percentile": p10,
        "90Percentile": p90,
        "Energy": energy,
        "Entropy": float(entropy(shares)),
        "InterquartileRange": p75 - p25,
        "Kurtosis": (squares * squares).mean() / variance**2 if variance else 0.0,
        "Maximum": highest,
        "Mean": mean,
        "MeanAbsoluteDeviation": np.abs(deviations).mean(),
        "Median": median,
        "Minimum": lowest,
        "Range": highest - lowest,
        "RobustMeanAbsoluteDeviation": np.abs(central - central.mean()).mean() if len(central) else np.nan,
        "RootMeanSquared": np.sqrt(energy / len(values)),
        "Skewness": (squares * deviations).mean() / variance**1.5 if variance else 0.0,
        "StandardDeviation": np.sqrt(variance),
        "TotalEnergy": energy * voxel_mm3,
        "Uniformity": shares @ shares,
        "Variance": variance,
    }


def _percentiles(ordered: np.ndarray, percents: list[int]) -> np.ndarray:
    below, remainder = np.divmod(np.multiply(percents, len(ordered) - 1), 100)
    above = np.minimum(below + 1, len(ordered) - 1)
    return ordered[below] + (ordered[above] - ordered[below]) * remainder / 100
