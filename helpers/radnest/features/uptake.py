"""The uptake of a tracer in a tumour, as nuclear medicine reports it: from the scan's own voxels, in SUV."""

import numpy as np
from scipy import ndimage

from radnest.features.formulas import Features
from radnest.region import bounding_box, widened

_MM3_PER_CM3 = 1000
_PEAK_RADIUS_MM = (3 * _MM3_PER_CM3 / (4 * np.pi)) ** (1 / 3)
"""The radius of a sphere of 1 cm³."""


def uptake_features(suv: np.ndarray, tumour: np.ndarray, spacing: np.ndarray) -> Features:
    """Give SUV max, mean, median and peak, and the total lesion glycolysis, by column name.

    The peak is the highest mean of a sphere of 1 cm³ whose centre lies in the tumour (IBSI's global intensity
    peak). The total lesion glycolysis (TLG) is the mean times the tumour's volume in cm³.
    """
    reach = np.floor(_PEAK_RADIUS_MM / spacing).astype(int)
    box = widened(bounding_box(tumour), reach, suv.shape)
    values = suv[box].astype(np.float64)
    inside = tumour[box] > 0

    z, y, x = np.ogrid[tuple(slice(-voxels, voxels + 1) for voxels in reach)]
    distances_mm = np.sqrt((z * spacing[0]) ** 2 + (y * spacing[1]) ** 2 + (x * spacing[2]) ** 2)
    sphere = (distances_mm <= _PEAK_RADIUS_MM).astype(np.float64)
    sums = ndimage.correlate(values, sphere, mode="constant")
    voxels_in_the_scan = ndimage.correlate(np.ones_like(values), sphere, mode="constant")
    sphere_means = sums / voxels_in_the_scan

    mean = values[inside].mean()
    volume_cm3 = inside.sum() * spacing.prod() / _MM3_PER_CM3
    return {
        "original_uptake3D_SUVmax": float(values[inside].max()),
        "original_uptake3D_SUVmean": float(mean),
        "original_uptake3D_SUVmedian": float(np.median(values[inside])),
        "original_uptake3D_SUVpeak": float(sphere_means[inside].max()),
        "original_uptake3D_TLG": float(mean * volume_cm3),
    }
