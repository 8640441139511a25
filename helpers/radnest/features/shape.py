"""Shape features: PyRadiomics' in 3D (`shape`) and 2D (`shape2D`), and 13 more in 3D (`shape3D`).

Lengths are in millimetres, areas in mm² and volumes in mm³.
"""

from functools import cached_property

import numpy as np
import scipy

from radnest.features.formulas import Features

# A centroid this near to the surface lies on it, and no ratio to that distance is given.
_SMALLEST_RADIUS_MM = 1e-9
# In marching squares, the part of a square that lies inside the outline when 0 to 4 of its corners do.
_AREA_BY_CORNERS_INSIDE = [0, 1 / 8, 1 / 2, 7 / 8, 1]


class Surface:
    """A mask's surface as a mesh of triangles, with its area and the volume that it encloses.

    Marching cubes puts each vertex midway between a voxel inside the mask and its neighbour outside.
    """

    def __init__(self, mask: np.ndarray, spacing: tuple[float, ...]) -> None:
        from skimage.measure import marching_cubes

        self.mask = mask
        self.spacing = np.array(spacing)
        self.voxel_volume = float(np.count_nonzero(mask) * self.spacing.prod())

        # An empty border closes the surface, and is taken off the coordinates again.
        vertices, triangles, _, _ = marching_cubes(np.pad(mask, 1), 0.5, method="lorensen")
        self.vertices = (vertices.astype(np.float64) - 1) * self.spacing
        a = self.vertices[triangles[:, 0]]
        b = self.vertices[triangles[:, 1]]
        c = self.vertices[triangles[:, 2]]
        # The length of each normal is twice its triangle's area.
        normals = np.cross(b - a, c - a)
        self.area = float(np.linalg.norm(normals, axis=1).sum() / 2)
        # The volume is the sum of the signed tetrahedra between each triangle and any one point.
        from_centre = a - self.vertices.mean(axis=0)
        self.volume = float(abs(np.einsum("ij,ij->", from_centre, normals)) / 6)

    @cached_property
    def hull(self) -> "scipy.spatial.ConvexHull":
        """Give the convex hull of the mesh."""
        return scipy.spatial.ConvexHull(self.vertices)


def shape_features(surface: Surface) -> Features:
    """Give PyRadiomics' 3D shape features."""
    major, minor, least = _axis_lengths(surface.mask, surface.spacing)
    area = surface.area
    volume = surface.volume
    sphericity = (36 * np.pi * volume**2) ** (1 / 3) / area
    # The two vertices that lie furthest apart are both corners of the hull.
    hull_corners = surface.vertices[surface.hull.vertices]
    return {
        "Compactness1": volume / np.sqrt(np.pi * area**3),
        "Compactness2": sphericity**3,
        "Elongation": minor / major,
        "Flatness": least / major,
        "LeastAxisLength": least,
        "MajorAxisLength": major,
        "Maximum2DDiameterSlice": _longest_diameter_in_a_plane(surface.vertices, axis=0),
        "Maximum2DDiameterColumn": _longest_diameter_in_a_plane(surface.vertices, axis=1),
        "Maximum2DDiameterRow": _longest_diameter_in_a_plane(surface.vertices, axis=2),
        "Maximum3DDiameter": scipy.spatial.distance.pdist(hull_corners).max(),
        "MeshVolume": volume,
        "MinorAxisLength": minor,
        "SphericalDisproportion": 1 / sphericity,
        "Sphericity": sphericity,
        "SurfaceArea": area,
        "SurfaceVolumeRatio": area / volume,
        "VoxelVolume": surface.voxel_volume,
    }


def shape_3d_features(surface: Surface) -> Features:
    """Give the added 3D shape features. The surface's mask must be cropped to its bounding box.

    Solidity compares the mesh, and not the voxels, with the mesh's hull, so that it cannot pass 1. Extent is
    the fraction of the bounding box that the mask fills.
    """
    hull = surface.hull
    radii = _radii_of_largest_lesion(surface)
    radius_ratio = np.nan
    if radii.min() > _SMALLEST_RADIUS_MM:
        radius_ratio = radii.max() / radii.min()
    return {
        "volume_mm3": surface.voxel_volume,
        "surface_area_mm2": surface.area,
        "convex_volume_mm3": hull.volume,
        "convex_area_mm2": hull.area,
        "solidity": surface.volume / hull.volume,
        "roughness": surface.area / hull.area,
        "extent": surface.mask.mean(),
        "equivalent_diameter_mm": (6 * surface.voxel_volume / np.pi) ** (1 / 3),
        "radius_min_mm": radii.min(),
        "radius_max_mm": radii.max(),
        "radius_mean_mm": radii.mean(),
        "radius_cv": radii.std() / radii.mean(),
        "radius_max_min_ratio": radius_ratio,
    }


def shape_2d_features(mask: np.ndarray, spacing: np.ndarray) -> Features:
    """Give PyRadiomics' shape features of a two-dimensional mask."""
    with_border = np.pad(mask, 1).astype(np.int8)
    perimeter, area = _perimeter_and_area(with_border, spacing)
    sphericity = 2 * np.sqrt(np.pi * area) / perimeter
    major, minor = _axis_lengths(mask, spacing)

    # The contour has a vertex midway between each pixel inside and its neighbour outside.
    between_rows = np.argwhere(np.diff(with_border, axis=0)) + np.array([0.5, 0])
    between_columns = np.argwhere(np.diff(with_border, axis=1)) + np.array([0, 0.5])
    vertices = np.vstack([between_rows, between_columns]) * spacing
    return {
        "Elongation": minor / major,
        "MajorAxisLength": major,
        "MaximumDiameter": scipy.spatial.distance.pdist(vertices).max(),
        "MeshSurface": area,
        "MinorAxisLength": minor,
        "Perimeter": perimeter,
        "PerimeterSurfaceRatio": perimeter / area,
        "PixelSurface": np.count_nonzero(mask) * spacing.prod(),
        "SphericalDisproportion": 1 / sphericity,
        "Sphericity": sphericity,
    }


def _perimeter_and_area(mask: np.ndarray, spacing: np.ndarray) -> tuple[float, float]:
    """Measure the contour of a mask of 0 and 1 with an empty border, by marching squares.

    Each square has four pixels' centres as its corners. The contour cuts off one corner if one or three are
    inside, and runs straight across if two neighbouring ones are. If two opposite corners are inside, it
    cuts off both, so pixels that touch only at a corner are apart.
    """
    top_left = mask[:-1, :-1]
    top_right = mask[:-1, 1:]
    bottom_left = mask[1:, :-1]
    bottom_right = mask[1:, 1:]
    corners_inside = top_left + top_right + bottom_left + bottom_right
    is_diagonal = (corners_inside == 2) & (top_left == bottom_right)
    diagonal_count = is_diagonal.sum()
    # The other squares, counted by their number of corners inside.
    squares = np.bincount(corners_inside[~is_diagonal], minlength=len(_AREA_BY_CORNERS_INSIDE))

    cut_corners = squares[1] + squares[3] + 2 * diagonal_count
    horizontal = np.count_nonzero((corners_inside == 2) & (top_left == top_right))
    vertical = squares[2] - horizontal
    perimeter = cut_corners * np.hypot(*spacing) / 2 + spacing @ [vertical, horizontal]
    area_in_pixels = squares @ _AREA_BY_CORNERS_INSIDE + diagonal_count / 4
    return perimeter, area_in_pixels * spacing.prod()


def _axis_lengths(mask: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Give four SDs of the voxels' positions along each principal axis, longest first."""
    covariance = np.cov(np.nonzero(mask), bias=True) * np.outer(spacing, spacing)
    # Rounding can make the variance across a flat mask slightly negative.
    rising_variances = np.linalg.eigvalsh(covariance).clip(min=0)
    return 4 * np.sqrt(rising_variances)[::-1]


def _longest_diameter_in_a_plane(vertices: np.ndarray, axis: int) -> float:
    """Give the longest distance between two vertices that have the same coordinate along this axis."""
    ordered = vertices[np.argsort(vertices[:, axis])]
    plane_starts = np.flatnonzero(np.diff(ordered[:, axis], prepend=-np.inf))
    planes = np.split(ordered, plane_starts[1:])

    # No distance in a plane exceeds the diagonal of its bounding box, so small planes need not be searched.
    box_sides = np.maximum.reduceat(ordered, plane_starts) - np.minimum.reduceat(ordered, plane_starts)
    diagonals = np.linalg.norm(box_sides, axis=1)
    longest = 0.0
    for number in np.argsort(-diagonals):
        if diagonals[number] <= longest:
            break
        squared_distances = scipy.spatial.distance.pdist(planes[number], "sqeuclidean")
        longest = max(longest, float(np.sqrt(squared_distances.max())))
    return longest


def _radii_of_largest_lesion(surface: Surface) -> np.ndarray:
    """Give the distance from the largest connected part's centroid to each vertex of that part's surface."""
    lesions, lesion_count = scipy.ndimage.label(surface.mask, np.ones((3, 3, 3)))
    if lesion_count > 1:
        largest = np.bincount(lesions[surface.mask]).argmax()
        surface = Surface(lesions == largest, tuple(surface.spacing))
    centroid_in_voxels = np.array([indices.mean() for indices in np.nonzero(surface.mask)])
    return np.linalg.norm(surface.vertices - centroid_in_voxels * surface.spacing, axis=1)
