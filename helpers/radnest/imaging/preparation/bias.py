"""N4 correction of the slow changes in brightness that receiver coils leave in an MRI scan."""

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.preparation.intensity import body_threshold, without_padding
from radnest.imaging.preparation.interpolation import interpolate

_ITERATIONS = [50, 50, 50]
_FEWEST_CELLS = 8


def corrected(scan: np.ndarray, spacing: np.ndarray, grid_mm: float) -> np.ndarray:
    """The scan divided by its bias field. The field is smooth, so it is fitted on a coarse grid."""
    box = without_padding(scan)
    unpadded = scan[box]
    steps = np.minimum(np.round(grid_mm / spacing), np.array(unpadded.shape) // _FEWEST_CELLS)
    steps = steps.clip(min=1).astype(int)
    firsts = (np.array(unpadded.shape) - 1) % steps // 2
    coarse = unpadded[tuple(slice(first, None, step) for first, step in zip(firsts, steps, strict=True))]
    log_field = _log_field(coarse.astype(np.float32), spacing * steps)
    positions = [
        (np.arange(size) - side.start - first) / step
        for size, side, first, step in zip(scan.shape, box, firsts, steps, strict=True)
    ]
    result = interpolate(-log_field, positions, cubic=False)
    np.exp(result, out=result)
    result *= scan
    return result


def _log_field(coarse: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    body = coarse > max(body_threshold(coarse), 0)
    if min(coarse.shape) < 2 or not body.any() or np.ptp(coarse[body]) == 0:
        raise InputError(
            "N4 bias correction needs a scan of several slices with positive, varying intensities. "
            "Use the scan as it came from the scanner, or switch off preparation.bias_correction."
        )
    image, mask = sitk.GetImageFromArray(coarse), sitk.GetImageFromArray(body.astype(np.uint8))
    image.SetSpacing(spacing[::-1].tolist())
    mask.CopyInformation(image)
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations(_ITERATIONS)
    n4.SetNumberOfThreads(1)
    n4.SetNumberOfWorkUnits(1)
    n4.Execute(image, mask)
    log_field = sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image))
    return log_field - log_field[body].mean()
