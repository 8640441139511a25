"""N4 correction of the slow changes in brightness that receiver coils leave in an MRI scan."""

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.preparation.intensity import body_threshold, box_without_padding
from radnest.imaging.preparation.interpolation import interpolate

_ITERATIONS_BY_LEVEL = [50, 50, 50]
# The coarse grid keeps at least this many voxels along each axis that has them.
_FEWEST_COARSE_VOXELS = 8


def correct_bias_field(scan: np.ndarray, spacing: np.ndarray, grid_mm: float) -> np.ndarray:
    """Give the scan divided by its bias field.

    The field is smooth, so it is fitted on every few voxels, about `grid_mm` apart, and interpolated
    linearly in between. Blank borders are left out of the fit.
    """
    box = box_without_padding(scan)
    unpadded = scan[box]
    shape = np.array(unpadded.shape)
    steps = np.minimum(np.round(grid_mm / spacing), shape // _FEWEST_COARSE_VOXELS).clip(min=1).astype(int)
    # The coarse grid is centred, with as many voxels left over before it as after it.
    firsts = (shape - 1) % steps // 2

    coarse_voxels = []
    positions_on_coarse_grid = []
    for axis, size in enumerate(scan.shape):
        coarse_voxels.append(slice(firsts[axis], None, steps[axis]))
        positions_on_coarse_grid.append((np.arange(size) - box[axis].start - firsts[axis]) / steps[axis])
    coarse = unpadded[tuple(coarse_voxels)].astype(np.float32)
    log_field = _fit_log_field(coarse, spacing * steps)

    # The result is as large as the scan, so it is worked on in place.
    result = interpolate(-log_field, positions_on_coarse_grid, cubic=False)
    np.exp(result, out=result)
    result *= scan
    return result


def _fit_log_field(coarse: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Fit the logarithm of the bias field within the body, where it gets a mean of 0."""
    body = coarse > max(body_threshold(coarse), 0)
    if min(coarse.shape) < 2 or not body.any() or np.ptp(coarse[body]) == 0:
        raise InputError(
            "N4 bias correction needs a scan of several slices with positive, varying intensities. "
            "Use the scan as it came from the scanner, or switch off preparation.bias_correction."
        )
    image = sitk.GetImageFromArray(coarse)
    image.SetSpacing(spacing[::-1].tolist())
    mask = sitk.GetImageFromArray(body.astype(np.uint8))
    mask.CopyInformation(image)

    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations(_ITERATIONS_BY_LEVEL)
    # N4's result depends on the number of threads.
    n4.SetNumberOfThreads(1)
    n4.SetNumberOfWorkUnits(1)
    n4.Execute(image, mask)
    log_field = sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image))
    return log_field - log_field[body].mean()
