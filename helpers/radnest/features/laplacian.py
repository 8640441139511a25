"""ITK's Laplacian of Gaussian, with each of its recursive passes done as one matrix product.

ITK rounds to single precision after every pass. Rounding at the same places, and taking the axes in the same
order, gives its values to the last bit, so that no voxel falls into another grey level.
"""

import numpy as np

from radnest.region import Box

# Farnebäck and Westin's fit of Deriche's filters: each kernel is the real part of two damped waves.
_POLES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN_AMPLITUDES = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_SECOND_DERIVATIVE_AMPLITUDES = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])
# At this distance the waves have died away to below the precision of a double.
_REACH_IN_SIGMAS = 36
_AXES_IN_ITK_ORDER = (2, 1, 0)


def laplacian_of_gaussian(
    image: np.ndarray, spacing: tuple[float, ...], sigma: float, box: Box
) -> np.ndarray:
    """Filter the whole image, and give the part within the box.

    The result is the sum over the axes of the smoothed image's second derivative. It is multiplied by
    sigma², which is in millimetres, so that different widths give comparable values.
    """
    smoothing = []
    differentiating = []
    for axis, side in enumerate(image.shape):
        gaussian, second_derivative = _kernels(sigma / spacing[axis])
        # Only the rows that give voxels within the box are needed.
        smoothing.append(_convolution_matrix(gaussian, side)[box[axis]])
        differentiating.append(_convolution_matrix(second_derivative * sigma**2, side)[box[axis]])

    total = np.zeros(image[box].shape, np.float32)
    for axis in _AXES_IN_ITK_ORDER:
        derivative = _multiply_along(axis, differentiating[axis], image)
        for other_axis in _AXES_IN_ITK_ORDER:
            if other_axis != axis:
                derivative = _multiply_along(other_axis, smoothing[other_axis], derivative)
        per_square_mm = derivative.astype(np.float64) * (1 / spacing[axis] ** 2)
        total = (total + per_square_mm).astype(np.float32)
    return total


def _kernels(sigma_in_voxels: float) -> tuple[np.ndarray, np.ndarray]:
    """Give the kernels of the Gaussian and of its second derivative.

    The first sums to 1. The second is adjusted so that it gives 0 for a constant and 2 for x².
    """
    reach = int(np.ceil(_REACH_IN_SIGMAS * sigma_in_voxels))
    x = np.arange(-reach, reach + 1)
    waves = np.exp(np.outer(np.abs(x) / sigma_in_voxels, _POLES))

    gaussian = (waves @ _GAUSSIAN_AMPLITUDES).real
    gaussian = gaussian / gaussian.sum()
    second_derivative = (waves @ _SECOND_DERIVATIVE_AMPLITUDES).real
    second_derivative = second_derivative - second_derivative.sum() * gaussian
    second_derivative = second_derivative * 2 / (second_derivative @ x**2)
    return gaussian, second_derivative


def _convolution_matrix(kernel: np.ndarray, side: int) -> np.ndarray:
    """Give the matrix that convolves a line of voxels, whose first and last are repeated outwards."""
    rows = np.arange(side)[:, None]
    columns = (rows + np.arange(len(kernel)) - len(kernel) // 2).clip(0, side - 1)
    cells = rows * side + columns
    return np.bincount(cells.ravel(), np.tile(kernel, side), side * side).reshape(side, side)


def _multiply_along(axis: int, matrix: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Multiply every line along this axis by the matrix, in double precision, and round to single."""
    voxels = image.astype(np.float64, copy=False)
    if axis == 0:
        product = np.tensordot(matrix, voxels, axes=1)
    elif axis == 1:
        product = matrix @ voxels
    else:
        product = voxels @ matrix.T
    return product.astype(np.float32)
