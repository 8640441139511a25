"""The filtered images that features are taken from, under PyRadiomics' names.

A filter sees the region's whole crop, with its padding. Only afterwards is the result cut down to a box.
"""

from collections.abc import Iterator

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.features.laplacian import laplacian_of_gaussian
from radnest.features.local_binary_patterns import lbp_2d_images, lbp_3d_images
from radnest.protocol.measuring import ExtractionSettings, Filter
from radnest.region import Box, Region

NamedImages = Iterator[tuple[str, np.ndarray]]

# ITK's recursive filter needs this many voxels along every axis.
_FEWEST_VOXELS_FOR_LAPLACIAN = 4


def filtered_images(region: Region, name: Filter, settings: ExtractionSettings, box: Box) -> NamedImages:
    """Yield the name of each image that a filter gives, and its part within the box.

    The images come one at a time, so that they are not all held in memory.
    """
    if name == "original":
        yield name, region.image[box]
    elif name == "log":
        yield from _laplacian_images(region, settings, box)
    elif name in _SPATIAL_FILTERS:
        for image_name, image in _SPATIAL_FILTERS[name](region, settings):
            yield image_name, image[box]
    else:
        yield name, _transform_intensities(region.image, name, box)


def as_itk(voxels: np.ndarray, spacing: tuple[float, ...]) -> sitk.Image:
    """Make an ITK image from an array and its spacing, both in z, y, x order."""
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing(spacing[::-1])
    return image


def _transform_intensities(image: np.ndarray, name: Filter, box: Box) -> np.ndarray:
    """Apply a function to each voxel. It is scaled so that the crop's largest magnitude stays the same."""
    image = image.astype(np.float64)
    largest = np.abs(image).max()
    if largest == 0:
        largest = 1.0
    x = image[box]
    if name == "square":
        return np.square(x * (1 / np.sqrt(largest)))
    if name == "squareroot":
        return np.sign(x) * np.sqrt(np.abs(x) * largest)
    if name == "logarithm":
        return np.sign(x) * np.log(np.abs(x) + 1) * (largest / np.log(largest + 1))
    if name == "exponential":
        return np.exp(np.log(largest) / largest * x)
    raise ValueError(f"There is no filter called {name}.")


def _laplacian_images(region: Region, settings: ExtractionSettings, box: Box) -> NamedImages:
    """Yield the Laplacian of Gaussian for each width. A crop that is thinner than a width is refused."""
    for sigma in settings.log_sigmas_mm:
        sigma_in_voxels = np.ceil(sigma / np.array(region.spacing))
        voxels_needed = np.maximum(sigma_in_voxels + 1, _FEWEST_VOXELS_FOR_LAPLACIAN)
        if (region.image.shape < voxels_needed).any():
            size = " × ".join(str(side) for side in reversed(region.image.shape))
            raise InputError(
                f"The scan has only {size} voxels around the region, "
                f"too few for a Laplacian of Gaussian of {sigma:g} mm. Use a scan with more slices, "
                "or drop that filter."
            )
        width = str(sigma).replace(".", "-")
        yield f"log-sigma-{width}-mm-3D", laplacian_of_gaussian(region.image, region.spacing, sigma, box)


def _wavelet_images(region: Region, settings: ExtractionSettings) -> NamedImages:
    """Yield the bands of an undecimated wavelet transform: each level's details, then the last smooth one.

    A band's letters say whether it is low-pass (L) or high-pass (H) along x, y and z.
    """
    import pywt

    axes = [axis for axis in (2, 1, 0) if axis != settings.slice_axis]
    # The transform needs even sides, so an odd one is wrapped round by a voxel, which is cut off afterwards.
    smooth = np.pad(region.image, [(0, side % 2) for side in region.image.shape], mode="wrap")
    unpadded = tuple(slice(side) for side in region.image.shape)

    # Skipped levels are numbered up to 0, so that the first one that is measured is level 1.
    for level in range(1 - settings.wavelet_skipped_levels, settings.wavelet_levels + 1):
        # PyWavelets names its bands with a for approximation and d for detail.
        bands = pywt.swtn(smooth, settings.wavelet, level=1, axes=axes)[0]
        smooth = bands.pop("a" * len(axes))
        if level >= 1:
            for letters, band in bands.items():
                yield _wavelet_name(level, letters), band[unpadded]
    yield _wavelet_name(settings.wavelet_levels, "a" * len(axes)), smooth[unpadded]


def _wavelet_name(level: int, letters: str) -> str:
    band = letters.replace("a", "L").replace("d", "H")
    if level == 1:
        return f"wavelet-{band}"
    return f"wavelet{level}-{band}"


def _gradient_images(region: Region, settings: ExtractionSettings) -> NamedImages:
    magnitude = sitk.GradientMagnitude(as_itk(region.image, region.spacing), settings.gradient_per_mm)
    yield "gradient", sitk.GetArrayFromImage(magnitude)


# The filters that give their images for the whole crop.
_SPATIAL_FILTERS = {
    "wavelet": _wavelet_images,
    "gradient": _gradient_images,
    "lbp2d": lbp_2d_images,
    "lbp3d": lbp_3d_images,
}
