"""An invented tumour on a 1 mm grid, whose outline and texture can be changed one at a time."""

import numpy as np
from scipy.ndimage import gaussian_filter

_WAVES = 9
_WAVE_FREQUENCY = 3.5
_HIGHEST_LOBE = 0.4
"""As a fraction of the radius."""
_TUMOUR_MEAN = 1000
_BACKGROUND_MEAN = 500
_BACKGROUND_SD = 15


def make_outline(diameter: float, lobulation: float, side: int) -> np.ndarray:
    """Give the mask of a ball in a cube of `side` voxels.

    With a `lobulation` of 0 the ball is smooth, and with 1 its radius varies by up to 40%. The lobes always
    lie in the same directions.
    """
    indices = np.moveaxis(np.indices((side, side, side)), 0, -1)
    from_centre = indices - (side - 1) / 2
    distance = np.linalg.norm(from_centre, axis=-1)
    if lobulation == 0:
        return distance <= diameter / 2
    direction = from_centre / np.maximum(distance, 1e-9)[..., None]

    # A sum of cosine waves is a smooth function of direction, which tanh keeps between −1 and 1.
    random = np.random.default_rng(3)
    wave_vectors = random.normal(0, _WAVE_FREQUENCY, (3, _WAVES))
    phases = random.uniform(0, 2 * np.pi, _WAVES)
    waves = np.cos(direction @ wave_vectors + phases).sum(axis=-1)
    lobes = np.tanh(waves / np.sqrt(_WAVES))
    return distance <= diameter / 2 * (1 + _HIGHEST_LOBE * lobulation * lobes)


def make_scan(mask: np.ndarray, patch_mm: float, intensity_sd: float) -> np.ndarray:
    """Give a scan in which the tumour has bright and dark patches of about `patch_mm`.

    Whatever the size of its patches, the tumour has the very same intensities. They are only dealt out to
    other places, by their rank in a pattern of smoothed noise.
    """
    random = np.random.default_rng(0)
    pattern = gaussian_filter(random.standard_normal(mask.shape), sigma=patch_mm / 3, mode="wrap")
    ranks = pattern[mask].argsort().argsort()
    scan = random.normal(_BACKGROUND_MEAN, _BACKGROUND_SD, mask.shape)
    sorted_intensities = np.sort(random.normal(_TUMOUR_MEAN, intensity_sd, len(ranks)))
    scan[mask] = sorted_intensities[ranks]
    return scan
