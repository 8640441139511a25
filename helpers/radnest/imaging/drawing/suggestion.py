"""This module suggests a tumour's outline from boxes that were drawn around it on a few slices.

The network sees one slice at a time, and errs where a tumour has little contrast. So its scores are averaged
over neighbouring slices, and lean towards the oval in the box, which decides where the network is unsure.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from radnest import extras
from radnest.errors import InputError
from radnest.imaging.drawing.boxes import SliceBox, box_on_every_slice, checked_boxes, split_into_lobes
from radnest.imaging.drawing.close_ups import box_in_close_up, close_up, oval_scores, scores_in_box
from radnest.imaging.drawing.sam import Proposals, propose_objects

MOST_LOOKS = 32
"""The network looks at no more pictures than this, which bounds the time for a tumour of any size."""

_BOX_SCALES = (1.0, 0.9, 0.8)
"""People leave a margin around a tumour, so the network is also asked about boxes with shorter sides."""
_CONFIDENCE_NEEDED = (0.0, 0.01, 0.02)
"""How much more confident the network must be with each of those boxes than with the drawn one."""
_OVAL_LOG_ODDS = 5.0
"""What the oval adds to the network's log-odds at its centre."""
_SMOOTHING = 0.05
"""The standard deviation of the average over slices, as a fraction of the number of slices."""
_SPECK = 0.1
"""On a slice, a piece is dropped if it has less than this fraction of the area of the largest."""


class Look(NamedTuple):
    """This is one picture that the network is shown."""

    lobe_number: int
    slice_index: int
    upside_down: bool
    """The network errs differently on a turned picture, so that some errors cancel in the average."""


def suggest_outline(
    image: sitk.Image,
    boxes: Mapping[int, Sequence[float]],
    axis: int = 2,
    bar: Callable[..., Iterable[Look]] | None = None,
) -> sitk.Image:
    """Suggest a tumour's outline from boxes around it, as a mask of 0 and 1 on the image's grid.

    The outline covers every slice from the first boxed one to the last, and on a boxed slice it stays within
    the box. So a single box gives an outline on that slice alone.

    Args:
        image: A three-dimensional scan of any kind, spacing and orientation.
        boxes: For each boxed slice, two opposite corners (x0, y0, x1, y1) as voxel indices. Both corners
            belong to the box.
        axis: The image's index axis that numbers the slices. x and y are the other two, in ascending order.
        bar: Shows the progress, if given. It is called as tqdm is: `bar(items, desc=...)`.
    """
    _check_image(image, axis)
    array_axis = 2 - axis  # An array has the image's axes in reverse order.
    voxels = np.moveaxis(sitk.GetArrayViewFromImage(image), array_axis, 0)
    spacing = list(image.GetSpacing())
    spacing.append(spacing.pop(axis))
    drawn_lobes = split_into_lobes(checked_boxes(boxes, voxels.shape), spacing)
    lobes = [box_on_every_slice(drawn, voxels.shape) for drawn in drawn_lobes]
    if not extras.can_suggest_outlines():
        raise InputError(
            "Suggesting an outline needs PyTorch and transformers, which are not installed. An outline can "
            f"still be drawn by hand. Install them with: {extras.install_command(*extras.OUTLINE)}"
        )

    looks = plan_looks(lobes)
    looks_to_take: Iterable[Look] = looks
    if bar is not None:
        looks_to_take = bar(looks, desc="Suggesting the outline")
    proposals = []
    for lobe_number, index, upside_down in looks_to_take:
        proposals.append(_look_at(voxels[index], lobes[lobe_number][index], upside_down))
    scores, scale = _scores_with_the_best_scale(proposals)
    oval = oval_scores(scores.shape[-1], scale)

    outline = np.zeros(voxels.shape, dtype=np.uint8)
    seen_slices = np.array([look.slice_index for look in looks])
    for lobe_number, lobe in enumerate(lobes):
        is_of_lobe = [look.lobe_number == lobe_number for look in looks]
        for index, box in lobe.items():
            distances = (seen_slices[is_of_lobe] - index) / (_SMOOTHING * len(lobe))
            mean_scores = np.average(scores[is_of_lobe], axis=0, weights=np.exp(-(distances**2) / 2))
            outline[index][box.voxels] |= _outline_in_box(mean_scores, oval, box)

    mask = sitk.GetImageFromArray(np.moveaxis(outline, 0, array_axis))
    mask.CopyInformation(image)
    return mask


def _check_image(image: sitk.Image, axis: int) -> None:
    if not isinstance(image, sitk.Image):
        raise InputError(f"The scan must be a SimpleITK image, and not of the type {type(image).__name__}.")
    is_complex = "complex" in image.GetPixelIDTypeAsString()
    if image.GetDimension() != 3 or image.GetNumberOfComponentsPerPixel() != 1 or is_complex:
        raise InputError("An outline can be suggested only on a 3D scan with one grey value in each voxel.")
    if not isinstance(axis, int | np.integer) or axis not in (0, 1, 2):
        raise InputError(f"The axis that numbers the slices must be 0, 1 or 2, and not {axis!r}.")


def plan_looks(lobes: Sequence[Mapping[int, SliceBox]]) -> list[Look]:
    """Choose the pictures, and share them among the lobes by their numbers of slices. Each lobe gets one.

    If the slices are few, each is shown both ways up. Otherwise evenly spread ones are shown once, in turn
    upright and upside down.
    """
    all_slices = sum(len(lobe) for lobe in lobes)
    looks = []
    for lobe_number, lobe in enumerate(lobes):
        if 2 * all_slices <= MOST_LOOKS:
            shown = np.repeat(list(lobe), 2)
        else:
            allowed = max(MOST_LOOKS * len(lobe) // all_slices, 1)
            shown = np.linspace(min(lobe), max(lobe), min(len(lobe), allowed))
        for number, position in enumerate(shown):
            looks.append(Look(lobe_number, round(position), upside_down=number % 2 == 1))
    return looks


def _look_at(plane: np.ndarray, box: SliceBox, upside_down: bool) -> Proposals:
    """Give the network's upright proposals for one slice, one for each scale of the box."""
    picture = close_up(plane, box)
    scaled_boxes = [box_in_close_up(scale) for scale in _BOX_SCALES]
    if not upside_down:
        return propose_objects(picture, scaled_boxes)
    turned = propose_objects(np.rot90(picture, 2), scaled_boxes)
    return Proposals(np.rot90(turned.scores, 2, axes=(1, 2)), turned.confidences)


def _scores_with_the_best_scale(proposals: Sequence[Proposals]) -> tuple[np.ndarray, float]:
    """Give each look's scores for the scale of box that suits the whole tumour best, and that scale."""
    mean_confidences = np.mean([proposal.confidences for proposal in proposals], axis=0)
    best = int(np.argmax(mean_confidences - _CONFIDENCE_NEEDED))
    scores = np.array([proposal.scores[best] for proposal in proposals])
    return scores, _BOX_SCALES[best]


def _outline_in_box(scores: np.ndarray, oval: np.ndarray, box: SliceBox) -> np.ndarray:
    """Mark the tumour among the box's voxels, without specks, and without holes such as a necrotic core.

    If no voxel has a positive score, the oval is taken, since the box says that there is tumour here.
    """
    inside = scores_in_box(scores + _OVAL_LOG_ODDS * oval, box) > 0
    if not inside.any():
        oval_in_box = scores_in_box(oval, box)
        return (oval_in_box > 0) | (oval_in_box == oval_in_box.max())

    pieces, _ = ndimage.label(inside)
    areas = np.bincount(pieces[inside])
    kept_pieces = np.flatnonzero(areas >= _SPECK * areas.max())
    return ndimage.binary_fill_holes(np.isin(pieces, kept_pieces))
