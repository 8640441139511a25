"""First-order features, which describe the distribution of intensities, wherever in the region they lie."""

import numpy as np

from radnest.features.formulas import Features, entropy
from radnest.features.levels import GreyLevels


def firstorder_features(
    values: np.ndarray, levels: GreyLevels, voxel_mm3: float, energy_shift: float
) -> Features:
    """Give PyRadiomics' first-order features of a region's intensities.

    Only Entropy and Uniformity use the grey levels. The variance divides by n. Kurtosis is not excess
    kurtosis, so a normal distribution has 3. A constant region has a skewness and a kurtosis of 0.
    """
    values = np.sort(values).astype(np.float64)
    lowest, p10, p25, median, p75, p90, highest = _percentiles(values, [0, 10, 25, 50, 75, 90, 100])

    # A constant region's mean is taken as it is, since rounding in a sum would give it a tiny variance.
    mean = lowest
    if highest > lowest:
        mean = values.mean()
    deviations = values - mean
    squares = deviations * deviations
    variance = squares.mean()
    skewness = 0.0
    kurtosis = 0.0
    if variance != 0:
        skewness = (squares * deviations).mean() / variance**1.5
        kurtosis = (squares * squares).mean() / variance**2

    from_p10_to_p90 = values[np.searchsorted(values, p10) : np.searchsorted(values, p90, side="right")]
    robust_deviation = np.nan
    if len(from_p10_to_p90) > 0:
        robust_deviation = np.abs(from_p10_to_p90 - from_p10_to_p90.mean()).mean()

    energy = np.square(values + energy_shift).sum()
    histogram = levels.counts / len(values)
    return {
        "10Percentile": p10,
        "90Percentile": p90,
        "Energy": energy,
        "Entropy": float(entropy(histogram)),
        "InterquartileRange": p75 - p25,
        "Kurtosis": kurtosis,
        "Maximum": highest,
        "Mean": mean,
        "MeanAbsoluteDeviation": np.abs(deviations).mean(),
        "Median": median,
        "Minimum": lowest,
        "Range": highest - lowest,
        "RobustMeanAbsoluteDeviation": robust_deviation,
        "RootMeanSquared": np.sqrt(energy / len(values)),
        "Skewness": skewness,
        "StandardDeviation": np.sqrt(variance),
        "TotalEnergy": energy * voxel_mm3,
        "Uniformity": histogram @ histogram,
        "Variance": variance,
    }


def _percentiles(sorted_values: np.ndarray, percents: list[int]) -> np.ndarray:
    """Interpolate percentiles linearly, as NumPy does, but without sorting the values again."""
    last = len(sorted_values) - 1
    index_below, hundredths = np.divmod(np.multiply(percents, last), 100)
    below = sorted_values[index_below]
    above = sorted_values[np.minimum(index_below + 1, last)]
    return below + (above - below) * hundredths / 100
