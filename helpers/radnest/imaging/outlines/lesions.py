"""The separate pieces of an outline."""

import numpy as np
import SimpleITK as sitk

from radnest.errors import counted, listing

FEWEST_VOXELS = 8
"""A smaller outline is refused, and a smaller piece of one counts as stray voxels."""


def label_pieces(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pieces numbered from the largest, and their voxel counts. Touching at a corner joins them."""
    if not mask.size:
        return mask, np.zeros(0, int)
    pieces = sitk.RelabelComponent(sitk.ConnectedComponent(sitk.GetImageFromArray(mask), True))
    labels = sitk.GetArrayFromImage(pieces)
    return labels, np.bincount(labels[labels > 0])[1:]


def describe_pieces(sizes: np.ndarray, voxel_cm3: float) -> str:
    """`2 separate lesions (3.1 and 0.42 cm³) and 3 stray voxels`."""
    lesions = sizes[sizes >= FEWEST_VOXELS]
    volumes = listing(f"{float(f'{size * voxel_cm3:.3g}'):g}" for size in lesions)
    parts = [f"{counted(len(lesions), 'separate lesion' if len(lesions) > 1 else 'lesion')} ({volumes} cm³)"]
    strays = int(sizes.sum() - lesions.sum())
    return " and ".join(parts * bool(len(lesions)) + [counted(strays, "stray voxel")] * bool(strays))
