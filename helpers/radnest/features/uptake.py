"""The uptake of a tracer in a tumour, as nuclear medicine reports it: from the scan's own voxels, in SUV."""

import numpy as np
from scipy import ndimage

from radnest.features.formulas import Features
from radnest.region import bounding_box, widened

_MM3_PER_CM3 = 1000
_PEAK_RADIUS_MM = (3 * _MM3_PER_CM3 / (4 * np.pi)) ** (1 / 3)
"""The radius of a sphere of 1 cm³."""
_SAMPLE_STEP_MM = 0.2


def uptake_features(suv: np.ndarray, tumour: np.ndarray, spacing: np.ndarray) -> Features:
    """Give SUV max, mean, median and peak, and the total lesion glycolysis, by column name.

    The peak is the highest mean of a sphere of 1 cm³ whose centre lies in the tumour. A voxel counts by the
    share of it that lies within the sphere, so that the volume is the same on every scanner's grid. The total
    lesion glycolysis (TLG) is the mean times the tumour's volume in cm³.
    """
    sphere = _shares_within_the_sphere(spacing)
    reach = np.array(sphere.shape) // 2
    box = widened(bounding_box(tumour), reach, suv.shape)
    values = suv[box].astype(np.float64)
    inside = tumour[box] > 0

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


def _shares_within_the_sphere(spacing: np.ndarray) -> np.ndarray:
    """Give the share of each voxel that lies within a sphere of 1 cm³ around the middle voxel's centre."""
    reach = np.round(_PEAK_RADIUS_MM / spacing).astype(int)
    voxel_counts = 2 * reach + 1
    samples_per_voxel = np.ceil(spacing / _SAMPLE_STEP_MM).astype(int)

    positions_mm = []
    for size_mm, voxels, samples in zip(spacing, voxel_counts, samples_per_voxel, strict=True):
        positions_mm.append(((np.arange(voxels * samples) + 0.5) / samples - voxels / 2) * size_mm)
    z, y, x = np.ix_(*positions_mm)
    is_within = z**2 + y**2 + x**2 <= _PEAK_RADIUS_MM**2

    shape_by_voxel = np.column_stack([voxel_counts, samples_per_voxel]).ravel()
    return is_within.reshape(shape_by_voxel).mean(axis=(1, 3, 5))
