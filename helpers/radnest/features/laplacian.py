"""ITK's Laplacian of Gaussian, with each of its recursive passes done as one matrix product.

ITK rounds to single precision after every pass. Rounding at the same places gives its values to the last
bit, so that no voxel falls into another grey level.
"""

import numpy as np

from radnest.region import Box

# Farnebäck and Westin's fit of Deriche's filters: each kernel is the real part of two damped waves.
_POLES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_SECOND_DERIVATIVE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])
_REACH_IN_SIGMAS = 36
_X_FIRST = (2, 1, 0)


def laplacian_of_gaussian(
    image: np.ndarray, spacing: tuple[float, ...], sigma: float, box: Box
) -> np.ndarray:
    """Within the box, and normalised across scales: multiplied by sigma²."""
    kernels = [_kernels(sigma / step) for step in spacing]
    smooth = [_operator(kernel, side) for (kernel, _), side in zip(kernels, image.shape, strict=True)]
    curve = [
        _operator(kernel * sigma**2, side) for (_, kernel), side in zip(kernels, image.shape, strict=True)
    ]
    total = np.zeros(image[box].shape, np.float32)
    for axis in _X_FIRST:
        term = _along(axis, curve[axis][box[axis]], image)
        for other in _X_FIRST:
            if other != axis:
                term = _along(other, smooth[other][box[other]], term)
        total = (total + term.astype(np.float64) * (1 / spacing[axis] ** 2)).astype(np.float32)
    return total


def _kernels(sigma: float) -> tuple[np.ndarray, np.ndarray]:
    """The Gaussian, which sums to 1, and its second derivative, which gives 0 for 1 and 2 for x²."""
    reach = int(np.ceil(_REACH_IN_SIGMAS * sigma))
    places = np.arange(-reach, reach + 1)
    waves = np.exp(np.outer(np.abs(places) / sigma, _POLES))
    smooth, curve = (waves @ _GAUSSIAN).real, (waves @ _SECOND_DERIVATIVE).real
    smooth = smooth / smooth.sum()
    curve = curve - curve.sum() * smooth
    return smooth, curve * 2 / (curve @ places**2)


def _operator(kernel: np.ndarray, side: int) -> np.ndarray:
    """Convolution as a matrix, with the first and last voxels repeated outwards."""
    rows = np.arange(side)[:, None]
    cells = rows * side + (rows + np.arange(len(kernel)) - len(kernel) // 2).clip(0, side - 1)
    return np.bincount(cells.ravel(), np.tile(kernel, side), side * side).reshape(side, side)


def _along(axis: int, operator: np.ndarray, image: np.ndarray) -> np.ndarray:
    voxels = image.astype(np.float64, copy=False)
    if axis == 0:
        return np.tensordot(operator, voxels, axes=1).astype(np.float32)
    return (operator @ voxels if axis == 1 else voxels @ operator.T).astype(np.float32)
