"""PyRadiomics' shape features in 3D and 2D, and 13 more in 3D."""

import numpy as np
import scipy

from radnest.features.levels import Features
from radnest.features.surface import Surface


def shape(surface: Surface) -> Features:
    major, minor, least = _axis_lengths(surface.mask, surface.spacing)
    area, volume = surface.area, surface.volume
    sphericity = (36 * np.pi * volume**2) ** (1 / 3) / area
    return {
        "Compactness1": volume / np.sqrt(np.pi * area**3),
        "Compactness2": sphericity**3,
        "Elongation": minor / major,
        "Flatness": least / major,
        "LeastAxisLength": least,
        "MajorAxisLength": major,
        "Maximum2DDiameterSlice": _diameter_in_planes(surface.vertices, 0),
        "Maximum2DDiameterColumn": _diameter_in_planes(surface.vertices, 1),
        "Maximum2DDiameterRow": _diameter_in_planes(surface.vertices, 2),
        "Maximum3DDiameter": scipy.spatial.distance.pdist(surface.vertices[surface.hull.vertices]).max(),
        "MeshVolume": volume,
        "MinorAxisLength": minor,
        "SphericalDisproportion": 1 / sphericity,
        "Sphericity": sphericity,
        "SurfaceArea": area,
        "SurfaceVolumeRatio": area / volume,
        "VoxelVolume": surface.voxel_volume,
    }


def shape_3d(surface: Surface) -> Features:
    """Solidity compares the mesh with its own hull, so that it cannot pass 1."""
    volume, hull, radii = surface.voxel_volume, surface.hull, _radii(surface)
    return {
        "volume_mm3": volume,
        "surface_area_mm2": surface.area,
        "convex_volume_mm3": hull.volume,
        "convex_area_mm2": hull.area,
        "solidity": surface.volume / hull.volume,
        "roughness": surface.area / hull.area,
        "extent": surface.mask.mean(),
        "equivalent_diameter_mm": (6 * volume / np.pi) ** (1 / 3),
        "radius_min_mm": radii.min(),
        "radius_max_mm": radii.max(),
        "radius_mean_mm": radii.mean(),
        "radius_cv": radii.std() / radii.mean(),
        "radius_max_min_ratio": radii.max() / radii.min() if radii.min() > 1e-9 else np.nan,
    }


def shape_2d(mask: np.ndarray, spacing: np.ndarray) -> Features:
    """From marching squares, in which pixels that touch only at a corner are apart."""
    padded = np.pad(mask, 1).astype(np.int8)
    a, b, c, d = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    filled = a + b + c + d
    diagonal = (filled == 2) & (a == d)
    cells = np.bincount(filled[~diagonal], minlength=5)
    cut_corners = cells[1] + cells[3] + 2 * diagonal.sum()
    along_rows = np.count_nonzero((filled == 2) & (a == b))
    perimeter = cut_corners * np.hypot(*spacing) / 2 + spacing @ [cells[2] - along_rows, along_rows]
    area = (cells @ [0, 1 / 8, 1 / 2, 7 / 8, 1] + diagonal.sum() / 4) * spacing.prod()
    vertices = np.vstack([np.argwhere(np.diff(padded, axis=axis)) + np.eye(2)[axis] / 2 for axis in (0, 1)])
    major, minor = _axis_lengths(mask, spacing)
    sphericity = 2 * np.sqrt(np.pi * area) / perimeter
    return {
        "Elongation": minor / major,
        "MajorAxisLength": major,
        "MaximumDiameter": scipy.spatial.distance.pdist(vertices * spacing).max(),
        "MeshSurface": area,
        "MinorAxisLength": minor,
        "Perimeter": perimeter,
        "PerimeterSurfaceRatio": perimeter / area,
        "PixelSurface": np.count_nonzero(mask) * spacing.prod(),
        "SphericalDisproportion": 1 / sphericity,
        "Sphericity": sphericity,
    }


def _axis_lengths(mask: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Four SD along each principal axis, longest first."""
    covariance = np.cov(np.nonzero(mask), bias=True) * np.outer(spacing, spacing)
    return 4 * np.sqrt(np.linalg.eigvalsh(covariance).clip(min=0))[::-1]


def _diameter_in_planes(vertices: np.ndarray, axis: int) -> float:
    """The longest distance between vertices that share a coordinate. Planes too small to win are skipped."""
    ordered = vertices[np.argsort(vertices[:, axis])]
    starts = np.flatnonzero(np.diff(ordered[:, axis], prepend=-np.inf))
    bounds = np.linalg.norm(
        np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts), axis=1
    )
    planes, longest = np.split(ordered, starts[1:]), 0.0
    for index in np.argsort(-bounds):
        if bounds[index] <= longest:
            break
        longest = max(
            longest, float(np.sqrt(scipy.spatial.distance.pdist(planes[index], "sqeuclidean").max()))
        )
    return longest


def _radii(surface: Surface) -> np.ndarray:
    """From the centroid of the largest component to each vertex of that component's surface."""
    components, count = scipy.ndimage.label(surface.mask, np.ones((3, 3, 3)))
    if count > 1:
        largest = np.bincount(components[surface.mask]).argmax()
        surface = Surface(components == largest, tuple(surface.spacing))
    centroid = np.array([places.mean() for places in np.nonzero(surface.mask)]) * surface.spacing
    return np.linalg.norm(surface.vertices - centroid, axis=1)
