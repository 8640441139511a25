"""Local binary patterns (LBP): filters that code which points around a voxel are at least as bright as it."""

import warnings
from collections.abc import Iterator

import numpy as np
import scipy

from radnest.protocol.measuring import ExtractionSettings
from radnest.region import Region

# Each voxel has up to 642 points around it, so voxels are taken in batches to bound the memory.
_VOXELS_AT_ONCE = 20_000
# Samples whose SD is below this fraction of their mean differ only by rounding.
_ROUNDING = 1e-12
_KURTOSIS_OF_NORMAL = 3.0


def lbp_2d_images(region: Region, settings: ExtractionSettings) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the name and the image of scikit-image's pattern, which is worked out slice by slice."""
    from skimage.feature import local_binary_pattern

    axis = settings.slice_axis or 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Applying `local_binary_pattern` to floating-point")
        patterns = [
            local_binary_pattern(plane, settings.lbp2d_samples, settings.lbp2d_radius, settings.lbp2d_method)
            for plane in region.image.swapaxes(0, axis)
        ]
    yield "lbp-2D", np.nan_to_num(patterns).astype(region.image.dtype).swapaxes(0, axis)


def lbp_3d_images(region: Region, settings: ExtractionSettings) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the names and images of the 3D pattern of Banerjee et al. (2013). They are 0 outside the mask.

    The image is sampled on a sphere around each voxel. `m1`, `m2`, ... are the sizes of the binary pattern
    in the spherical harmonics of degree 0, 1, ..., and `k` is the excess kurtosis of the samples.
    """
    sphere = _icosphere(settings.lbp3d_subdivisions)
    projections = _harmonic_projections(sphere, settings.lbp3d_levels)
    spline = scipy.ndimage.spline_filter(region.image, mode="mirror")
    coordinates = np.array(np.nonzero(region.mask))
    intensities = region.image[region.mask]

    names = [f"m{degree + 1}" for degree in range(settings.lbp3d_levels)] + ["k"]
    values = np.empty((len(names), len(intensities)))
    for start in range(0, len(intensities), _VOXELS_AT_ONCE):
        batch = slice(start, start + _VOXELS_AT_ONCE)
        # Axes by voxels by points on the sphere.
        points = coordinates[:, batch, None] + settings.lbp3d_radius * sphere.T[:, None, :]
        samples = scipy.ndimage.map_coordinates(spline, points, output=region.image.dtype, prefilter=False)
        pattern = (samples >= intensities[batch, None]).astype(np.float64)
        for degree, projection in enumerate(projections):
            values[degree, batch] = np.linalg.norm(pattern @ projection, axis=1)
        values[-1, batch] = _excess_kurtosis(samples)

    for name, in_mask in zip(names, values, strict=True):
        image = np.zeros(region.image.shape)
        image[region.mask] = in_mask
        yield f"lbp-3D-{name}", image


def _icosphere(subdivisions: int) -> np.ndarray:
    """Give unit vectors to an icosahedron's corners. Each subdivision adds the middles of all edges."""
    golden_ratio = (1 + 5**0.5) / 2
    corners = []
    for turn in range(3):
        for short in (-1, 1):
            for long in (-golden_ratio, golden_ratio):
                corners.append(np.roll([short, long, 0], turn))
    points = np.array(corners) / np.hypot(1, golden_ratio)

    for _ in range(subdivisions):
        triangles = np.sort(scipy.spatial.ConvexHull(points).simplices)
        sides = triangles[:, [[0, 1], [0, 2], [1, 2]]].reshape(-1, 2)
        edges = np.unique(sides, axis=0)
        middles = points[edges].sum(axis=1)
        points = np.vstack([points, middles / np.linalg.norm(middles, axis=1, keepdims=True)])
    return points


def _harmonic_projections(sphere: np.ndarray, degrees: int) -> list[np.ndarray]:
    """Give, for each degree n, the matrix Σₘ Yₙₘ(a) Yₙₘ(b) over all pairs of points a and b.

    By the addition theorem it is (2n + 1) / 4π times Legendre's polynomial of the cosine between the points.
    PyRadiomics' values need its conventions: the two angles change places, and neither factor is conjugated.
    """
    azimuth = np.arccos(sphere[:, 2].clip(-1, 1))
    polar = np.arctan2(sphere[:, 1], sphere[:, 0])
    height = np.cos(polar)
    width = np.abs(np.sin(polar))
    cosines = np.outer(height, height) + np.outer(width, width) * np.cos(azimuth[:, None] + azimuth)
    return [(2 * n + 1) / (4 * np.pi) * np.polynomial.Legendre.basis(n)(cosines) for n in range(degrees)]


def _excess_kurtosis(samples: np.ndarray) -> np.ndarray:
    """Give the excess kurtosis of each row, or 0 for a row that is constant."""
    mean = samples.mean(axis=1, dtype=np.float64)
    squares = np.square(samples - mean[:, None])
    variance = squares.mean(axis=1)
    fourth_moment = np.square(squares).mean(axis=1)
    varies = variance > (_ROUNDING * mean) ** 2
    kurtosis = np.full(len(samples), _KURTOSIS_OF_NORMAL)
    np.divide(fourth_moment, variance**2, out=kurtosis, where=varies)
    return kurtosis - _KURTOSIS_OF_NORMAL
