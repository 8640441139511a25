"""These jobs suggest an outline from the boxes that a user has drawn in the viewer."""

from collections.abc import Mapping, Sequence

import numpy as np
import SimpleITK as sitk

from radnest.app.viewer.scene import Crop
from radnest.study.parallel import Workers


def load_the_network(workers: Workers) -> None:
    """Load the network ahead of its use. If that fails, the suggestion will give the reason."""
    from radnest.imaging.drawing.sam import load_network

    load_network()


def suggest_in_scene(
    workers: Workers,
    voxels: np.ndarray,
    spacing: tuple[float, ...],
    draft: Crop,
    axis: int,
    boxes: Mapping[int, Sequence[int]],
) -> Crop:
    """Give the draft with the suggestion in place of the pieces that it touches. Other lesions stay.

    `axis` is that of the array across which the boxed slices lie.
    """
    from radnest.imaging.drawing.filling import pieces_touching
    from radnest.imaging.drawing.suggestion import suggest_outline

    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing(spacing[::-1])
    outline = sitk.GetArrayFromImage(suggest_outline(image, boxes, 2 - axis, workers.bar))
    if draft.voxels.size:
        earlier = draft.voxels > 0
        outline[draft.box] |= earlier & ~pieces_touching(earlier, outline[draft.box] > 0)
    return Crop.of(outline)
