"""This module suggests a tumour's outline from boxes that were drawn around it on a few slices."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import SimpleITK as sitk
from scipy.interpolate import interp1d

from radnest import extras
from radnest.errors import InputError
from radnest.imaging.drawing.boxes import box_on_every_slice, checked_boxes
from radnest.imaging.drawing.close_ups import box_in_close_up, close_up, scores_on_slice
from radnest.imaging.drawing.sam import object_scores

MOST_PICTURES = 32


def is_installed() -> bool:
    """Tell whether the packages of the extra `outline` are there, without importing them."""
    return all(extras.is_installed(package) for package in extras.OUTLINE)


def suggest_outline(
    image: sitk.Image,
    boxes: Mapping[int, Sequence[float]],
    axis: int = 2,
    bar: Callable[..., Iterable] | None = None,
) -> sitk.Image:
    """Suggest a tumour's outline from boxes around it, as a mask of 0 and 1 on the image's grid."""
    voxels = np.moveaxis(sitk.GetArrayViewFromImage(image), 2 - axis, 0)
    every_box = box_on_every_slice(checked_boxes(boxes, voxels.shape))
    if not is_installed():
        raise InputError(
            "Suggesting an outline needs PyTorch and transformers, which are not installed. An outline can "
            f"still be drawn by hand. Install them with: {extras.install_command(*extras.OUTLINE)}"
        )
    slices = list(every_box)
    shown = np.unique(np.linspace(slices[0], slices[-1], MOST_PICTURES).round().astype(int)).tolist()
    scores = []
    for index in bar(shown, desc="Suggesting the outline") if bar else shown:
        scores.append(object_scores(close_up(voxels[index], every_box[index]), box_in_close_up()))
    if len(shown) > 1:
        scores = interp1d(shown, scores, axis=0)(slices)
    outline = np.zeros(voxels.shape, dtype=np.uint8)
    for index, slice_scores in zip(slices, scores, strict=True):
        outline[index] = scores_on_slice(slice_scores, every_box[index], voxels.shape[1:]) > 0
    mask = sitk.GetImageFromArray(np.moveaxis(outline, 0, 2 - axis))
    mask.CopyInformation(image)
    return mask
