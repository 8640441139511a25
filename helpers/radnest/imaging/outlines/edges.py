"""This module finds outlines that follow no edge in their scan, as one that lies beside the tumour does.

Only the direction of an edge counts, and not its strength or which side is brighter. So the same check serves
MRI, CT and PET, and a tumour that is bright in one part and dark in another.
"""

import math
from collections.abc import Mapping

import numpy as np
import scipy

from radnest.region import Region, bounding_box

_MOST_VOXELS_A_SIDE = 64
_SMOOTHING_MM = 2.0

_FEWEST_TO_COMPARE = 5
_LEAST_TELLING_MEDIAN = 0.25
"""Below this median agreement, the cohort's tumours show too little of an edge to judge any outline by."""
_DOUBTFUL_FRACTION_OF_MEDIAN = 0.4

OFF_THE_EDGES = (
    "The outline follows the edges in the scan much less than the other outlines do. Check that it lies on "
    "the tumour, and was not shifted, mirrored or drawn on another series."
)


def edge_agreement(picture: Region) -> float | None:
    """Give how well an outline runs along the scan's edges: 1 if it does everywhere, and about 0 by chance.

    At each voxel on the outline's surface, take the angle between the direction across the outline and the
    direction in which the scan changes fastest. The mean of its squared cosine is 1/3 by chance (1/2 within
    one slice), and is rescaled to make that 0. An outline without a surface gives None.
    """
    image, inside, spacing = _thinned(picture)
    if inside.ndim < 2:
        return None
    surface = inside & ~scipy.ndimage.binary_erosion(inside, border_value=1)
    if not surface.any():
        return None

    across_the_outline = _directions_of_change(inside, spacing, surface)
    across_the_edges = _directions_of_change(image, spacing, surface)
    cosines = (across_the_outline * across_the_edges).sum(axis=0)
    by_chance = 1 / inside.ndim
    return float((np.mean(cosines**2) - by_chance) / (1 - by_chance))


def off_the_edges(agreements: Mapping[str, float]) -> list[str]:
    """Give the IDs whose `edge_agreement` is far below that of the rest of the cohort."""
    if len(agreements) < _FEWEST_TO_COMPARE:
        return []
    median = np.median(list(agreements.values()))
    if median < _LEAST_TELLING_MEDIAN:
        return []
    limit = _DOUBTFUL_FRACTION_OF_MEDIAN * median
    return [name for name, agreement in agreements.items() if agreement < limit]


def _thinned(picture: Region) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the image, the mask and the spacing, with only every few voxels of a large picture.

    Of an outline in one slice, only that slice is given, in two dimensions.
    """
    kept: list[int | slice] = []
    spacing = []
    box = bounding_box(picture.mask, allow_empty=True)
    for side, size, voxel_mm in zip(box, picture.mask.shape, picture.spacing, strict=True):
        if side.stop - side.start == 1:
            kept.append(side.start)
            continue
        step = math.ceil(size / _MOST_VOXELS_A_SIDE)
        kept.append(slice(None, None, step))
        spacing.append(step * voxel_mm)
    return picture.image[tuple(kept)], picture.mask[tuple(kept)], np.array(spacing)


def _directions_of_change(values: np.ndarray, spacing: np.ndarray, where: np.ndarray) -> np.ndarray:
    """Give the smoothed gradient at these voxels as unit vectors (axes by voxels), or 0 where it is flat."""
    smooth = scipy.ndimage.gaussian_filter(values.astype(float), _SMOOTHING_MM / spacing)
    gradients = np.array([along_axis[where] for along_axis in np.gradient(smooth, *spacing)])
    lengths = np.linalg.norm(gradients, axis=0)
    return np.divide(gradients, lengths, out=np.zeros_like(gradients), where=lengths > 0)
