"""A mask's surface as a mesh, and its convex hull."""

from functools import cached_property

import numpy as np
import scipy


class Surface:
    """Marching cubes puts each vertex midway between a voxel inside and its neighbour outside."""

    def __init__(self, mask: np.ndarray, spacing: tuple[float, ...]) -> None:
        from skimage.measure import marching_cubes

        self.mask, self.spacing = mask, np.array(spacing)
        corners, faces, _, _ = marching_cubes(np.pad(mask, 1), 0.5, method="lorensen")
        self.vertices = (corners.astype(np.float64) - 1) * self.spacing
        a, b, c = (self.vertices[faces[:, corner]] for corner in range(3))
        normals = np.cross(b - a, c - a)
        self.area = float(np.linalg.norm(normals, axis=1).sum() / 2)
        self.volume = float(abs(np.einsum("ij,ij->", a - self.vertices.mean(axis=0), normals)) / 6)
        self.voxel_volume = float(np.count_nonzero(mask) * self.spacing.prod())

    @cached_property
    def hull(self) -> "scipy.spatial.ConvexHull":
        return scipy.spatial.ConvexHull(self.vertices)
