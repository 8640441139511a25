"""Local binary patterns: which points around a voxel are at least as bright as the voxel."""

import warnings
from collections.abc import Iterator

import numpy as np
import scipy

from radnest.protocol.measuring import ExtractionSettings
from radnest.region import Region

_VOXELS_AT_ONCE = 20_000


def lbp_2d(region: Region, settings: ExtractionSettings) -> Iterator[tuple[str, np.ndarray]]:
    from skimage.feature import local_binary_pattern

    axis = settings.slice_axis or 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Applying `local_binary_pattern` to floating-point")
        patterns = [
            local_binary_pattern(plane, settings.lbp2d_samples, settings.lbp2d_radius, settings.lbp2d_method)
            for plane in region.image.swapaxes(0, axis)
        ]
    yield "lbp-2D", np.nan_to_num(patterns).astype(region.image.dtype).swapaxes(0, axis)


def lbp_3d(region: Region, settings: ExtractionSettings) -> Iterator[tuple[str, np.ndarray]]:
    """After Banerjee et al. (2013): the pattern's size in each spherical harmonic degree, and kurtosis."""
    sphere = _icosphere(settings.lbp3d_subdivisions)
    projections = _projections(sphere, settings.lbp3d_levels)
    spline = scipy.ndimage.spline_filter(region.image, mode="mirror")
    places, centres = np.array(np.nonzero(region.mask)), region.image[region.mask]
    found = []
    for start in range(0, len(centres), _VOXELS_AT_ONCE):
        some = slice(start, start + _VOXELS_AT_ONCE)
        points = places[:, some, None] + settings.lbp3d_radius * sphere.T[:, None, :]
        samples = scipy.ndimage.map_coordinates(spline, points, output=region.image.dtype, prefilter=False)
        pattern = (samples >= centres[some, None]).astype(np.float64)
        sizes = [np.linalg.norm(pattern @ projection, axis=1) for projection in projections]
        found.append([*sizes, _excess_kurtosis(samples)])
    names = [f"m{degree + 1}" for degree in range(settings.lbp3d_levels)] + ["k"]
    for name, values in zip(names, np.concatenate(found, axis=1), strict=True):
        image = np.zeros(region.image.shape)
        image[region.mask] = values
        yield f"lbp-3D-{name}", image


def _icosphere(subdivisions: int) -> np.ndarray:
    """Unit vectors to an icosahedron's corners, and with each subdivision to the middles of its edges."""
    golden = (1 + 5**0.5) / 2
    points = np.array(
        [
            np.roll([short, long, 0], turn)
            for turn in range(3)
            for short in (-1, 1)
            for long in (-golden, golden)
        ]
    ) / np.hypot(1, golden)
    for _ in range(subdivisions):
        triangles = np.sort(scipy.spatial.ConvexHull(points).simplices)
        edges = np.unique(triangles[:, [[0, 1], [0, 2], [1, 2]]].reshape(-1, 2), axis=0)
        middles = points[edges].sum(axis=1)
        points = np.vstack([points, middles / np.linalg.norm(middles, axis=1, keepdims=True)])
    return points


def _projections(sphere: np.ndarray, degrees: int) -> list[np.ndarray]:
    """Σₘ Yₙₘ(a) Yₙₘ(b) for each degree n, by the addition theorem.

    PyRadiomics' values need its conventions: the two angles change places, and neither factor is conjugated.
    """
    azimuth, polar = np.arccos(sphere[:, 2].clip(-1, 1)), np.arctan2(sphere[:, 1], sphere[:, 0])
    height, width = np.cos(polar), np.abs(np.sin(polar))
    cosines = np.outer(height, height) + np.outer(width, width) * np.cos(azimuth[:, None] + azimuth)
    return [(2 * n + 1) / (4 * np.pi) * np.polynomial.Legendre.basis(n)(cosines) for n in range(degrees)]


def _excess_kurtosis(samples: np.ndarray) -> np.ndarray:
    """Of each row; 0 where a row is constant."""
    mean = samples.mean(axis=1, keepdims=True, dtype=np.float64)
    squares = np.square(samples - mean)
    variance = squares.mean(axis=1)
    varies = variance > (1e-12 * mean[:, 0]) ** 2
    return (
        np.divide(np.square(squares).mean(axis=1), variance**2, out=np.full(len(mean), 3.0), where=varies) - 3
    )
