"""Filtered images, under PyRadiomics' names. Each filter sees the region's whole padded crop."""

from collections.abc import Callable, Iterator

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.features.laplacian import laplacian_of_gaussian
from radnest.features.patterns import lbp_2d, lbp_3d
from radnest.protocol.measuring import ExtractionSettings, Filter
from radnest.region import Box, Region

Images = Iterator[tuple[str, np.ndarray]]

_FEWEST_VOXELS_FOR_LOG = 4

# Functions of an intensity and the crop's largest magnitude, which each of them maps to itself.
_POINTWISE: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "square": lambda x, top: np.square(x * (1 / np.sqrt(top))),
    "squareroot": lambda x, top: np.sign(x) * np.sqrt(np.abs(x) * top),
    "logarithm": lambda x, top: np.sign(x) * np.log(np.abs(x) + 1) * (top / np.log(top + 1)),
    "exponential": lambda x, top: np.exp(np.log(top) / top * x),
}


def filtered(region: Region, name: Filter, settings: ExtractionSettings, box: Box) -> Images:
    """The images of one filter within a box, one at a time."""
    if name == "original":
        yield name, region.image[box]
    elif name == "log":
        yield from _log(region, settings, box)
    elif name in _POINTWISE:
        image = region.image.astype(np.float64)
        yield name, _POINTWISE[name](image[box], np.abs(image).max() or 1.0)
    else:
        spatial = {"wavelet": _wavelet, "gradient": _gradient, "lbp2d": lbp_2d, "lbp3d": lbp_3d}
        for image_name, image in spatial[name](region, settings):
            yield image_name, image[box]


def as_itk(voxels: np.ndarray, spacing: tuple[float, ...]) -> sitk.Image:
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing(spacing[::-1])
    return image


def _log(region: Region, settings: ExtractionSettings, box: Box) -> Images:
    for sigma in settings.log_sigmas_mm:
        needed = np.maximum(np.ceil(sigma / np.array(region.spacing)) + 1, _FEWEST_VOXELS_FOR_LOG)
        if (region.image.shape < needed).any():
            size = " × ".join(map(str, region.image.shape[::-1]))
            raise InputError(
                f"The scan has only {size} voxels around the region, "
                f"too few for a Laplacian of Gaussian of {sigma:g} mm. Use a scan with more slices, "
                "or drop that filter."
            )
        result = laplacian_of_gaussian(region.image, region.spacing, sigma, box)
        yield f"log-sigma-{str(sigma).replace('.', '-')}-mm-3D", result


def _wavelet(region: Region, settings: ExtractionSettings) -> Images:
    """Undecimated. A band's letters are for x, y and z; odd sides are wrapped to even ones."""
    import pywt

    axes = [axis for axis in (2, 1, 0) if axis != settings.slice_axis]
    crop = tuple(slice(side) for side in region.image.shape)
    smooth = np.pad(region.image, [(0, side % 2) for side in region.image.shape], mode="wrap")
    for level in range(1 - settings.wavelet_skipped_levels, settings.wavelet_levels + 1):
        bands = pywt.swtn(smooth, settings.wavelet, level=1, axes=axes)[0]
        smooth = bands.pop("a" * len(axes))
        stem = "wavelet" if level == 1 else f"wavelet{level}"
        if level >= 1:
            for letters, band in bands.items():
                yield f"{stem}-{letters.replace('a', 'L').replace('d', 'H')}", band[crop]
    yield f"{stem}-{'L' * len(axes)}", smooth[crop]


def _gradient(region: Region, settings: ExtractionSettings) -> Images:
    result = sitk.GradientMagnitude(as_itk(region.image, region.spacing), settings.gradient_per_mm)
    yield "gradient", sitk.GetArrayFromImage(result)
