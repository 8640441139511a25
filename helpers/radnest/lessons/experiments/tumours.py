"""An invented tumour on a 1 mm grid, whose outline and texture can be changed one at a time."""

import numpy as np
from scipy.ndimage import gaussian_filter

_LOBES = 9
_TUMOUR, _BACKGROUND = 1000, 500


def outline(diameter: float, lobulation: float, side: int) -> np.ndarray:
    """A ball in a cube of `side` voxels. With a `lobulation` of 1, its radius varies by up to 40%."""
    places = np.moveaxis(np.indices((side,) * 3), 0, -1) - (side - 1) / 2
    distance = np.linalg.norm(places, axis=-1)
    random = np.random.default_rng(3)
    axes, phases = random.normal(0, 3.5, (3, _LOBES)), random.uniform(0, 2 * np.pi, _LOBES)
    waves = np.cos(places / np.maximum(distance, 1e-9)[..., None] @ axes + phases).sum(axis=-1)
    return distance <= diameter / 2 * (1 + 0.4 * lobulation * np.tanh(waves / 3))


def image(mask: np.ndarray, patch_mm: float, spread: float) -> np.ndarray:
    """Whatever the size of its patches, the tumour has the very same intensities, in other places."""
    random = np.random.default_rng(0)
    pattern = gaussian_filter(random.standard_normal(mask.shape), patch_mm / 3, mode="wrap")[mask]
    scan = random.normal(_BACKGROUND, 15, mask.shape)
    values = np.sort(random.normal(_TUMOUR, spread, len(pattern)))
    scan[mask] = values[pattern.argsort().argsort()]
    return scan
