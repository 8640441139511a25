"""First-order features, which describe the distribution of intensities, wherever in the region they lie.

Only Entropy and Uniformity use the grey levels. The variance divides by n. Kurtosis is not excess kurtosis,
so a normal distribution has 3. A constant sample has a skewness and a kurtosis of 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radnest.features.formulas import Distribution, Features, ratio
from radnest.features.levels import GreyLevels


@dataclass(frozen=True)
class Intensities:
    """A stack of equally large samples of intensities, with the quantities that several formulas share."""

    rising: np.ndarray
    """A row for each sample, with its intensities in rising order."""
    voxel_mm3: float
    energy_shift: float

    @property
    def size(self) -> int:
        """The number of voxels in a sample."""
        return self.rising.shape[1]

    def percentile(self, percent: int) -> np.ndarray:
        """Interpolate a percentile linearly, as NumPy does, but without sorting the values again."""
        last = self.size - 1
        index_below, hundredths = divmod(percent * last, 100)
        below = self.rising[:, index_below]
        above = self.rising[:, min(index_below + 1, last)]
        return below + (above - below) * hundredths / 100

    def average(self, terms: np.ndarray) -> np.ndarray:
        """Give each sample's mean of a term for each voxel."""
        return terms.sum(axis=1) / self.size

    @cached_property
    def mean(self) -> np.ndarray:
        """A constant sample's mean is its value, since rounding in a sum would give it a tiny variance."""
        lowest = self.rising[:, 0]
        return np.where(self.rising[:, -1] > lowest, self.average(self.rising), lowest)

    @cached_property
    def deviations(self) -> np.ndarray:
        """Each intensity less its sample's mean."""
        return self.rising - self.mean[:, None]

    @cached_property
    def squares(self) -> np.ndarray:
        """The squares of those deviations."""
        return self.deviations * self.deviations

    @cached_property
    def variance(self) -> np.ndarray:
        """Each sample's mean of those squares."""
        return self.average(self.squares)

    @cached_property
    def energy(self) -> np.ndarray:
        """Each sample's sum of its squared intensities, after they are shifted."""
        return np.square(self.rising + self.energy_shift).sum(axis=1)


def _skewness(sample: Intensities) -> np.ndarray:
    return ratio(sample.average(sample.squares * sample.deviations), sample.variance**1.5, if_undefined=0.0)


def _kurtosis(sample: Intensities) -> np.ndarray:
    return ratio(sample.average(sample.squares * sample.squares), sample.variance**2, if_undefined=0.0)


def _robust_deviation(sample: Intensities) -> np.ndarray:
    """Give the mean absolute deviation of the intensities from the 10th to the 90th percentile, if any."""
    values = sample.rising
    is_kept = (values >= sample.percentile(10)[:, None]) & (values <= sample.percentile(90)[:, None])
    count = is_kept.sum(axis=1, dtype=np.int32)
    mean = ratio(values.sum(axis=1, where=is_kept), count, if_undefined=np.nan)
    deviations = values - mean[:, None]
    return ratio(np.abs(deviations, out=deviations).sum(axis=1, where=is_kept), count, if_undefined=np.nan)


INTENSITY_FORMULAS: dict[str, Callable[[Intensities], np.ndarray]] = {
    "10Percentile": lambda sample: sample.percentile(10),
    "90Percentile": lambda sample: sample.percentile(90),
    "Energy": lambda sample: sample.energy,
    "InterquartileRange": lambda sample: sample.percentile(75) - sample.percentile(25),
    "Kurtosis": _kurtosis,
    "Maximum": lambda sample: sample.rising[:, -1],
    "Mean": lambda sample: sample.mean,
    "MeanAbsoluteDeviation": lambda sample: sample.average(np.abs(sample.deviations)),
    "Median": lambda sample: sample.percentile(50),
    "Minimum": lambda sample: sample.rising[:, 0],
    "Range": lambda sample: sample.rising[:, -1] - sample.rising[:, 0],
    "RobustMeanAbsoluteDeviation": _robust_deviation,
    "RootMeanSquared": lambda sample: np.sqrt(sample.energy / sample.size),
    "Skewness": _skewness,
    "StandardDeviation": lambda sample: np.sqrt(sample.variance),
    "TotalEnergy": lambda sample: sample.energy * sample.voxel_mm3,
    "Variance": lambda sample: sample.variance,
}
"""The formula of each feature of the intensities, which gives a value for each sample of a stack."""

HISTOGRAM_FORMULAS: dict[str, Callable[[Distribution], np.ndarray]] = {
    "Entropy": lambda histogram: histogram.entropy,
    "Uniformity": lambda histogram: histogram.uniformity,
}
"""The same for the features of the distribution of grey levels."""


def firstorder_features(
    values: np.ndarray, levels: GreyLevels, voxel_mm3: float, energy_shift: float
) -> Features:
    """Give PyRadiomics' first-order features of a region's intensities."""
    sample = Intensities(np.sort(values).astype(np.float64, copy=False)[None], voxel_mm3, energy_shift)
    features = {name: formula(sample).item() for name, formula in INTENSITY_FORMULAS.items()}
    histogram = Distribution(levels.present, levels.counts[None] / len(values))
    for name, histogram_formula in HISTOGRAM_FORMULAS.items():
        features[name] = histogram_formula(histogram).item()
    return features
