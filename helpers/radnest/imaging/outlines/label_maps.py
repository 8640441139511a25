"""This module lists the structures in mask files: binary masks, label maps and Slicer segmentations."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.files import filenames
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.outlines.acquired_slices import has_acquired_voxels, paint_acquired_voxels
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.outlines.placement import MaskGrid
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.reading import ORIGIN_KEY, SLICER_SEGMENTATION_KEY, read_position, read_volume
from radnest.region import Box, bounding_box

_WHITE = 255
_LABEL_NOISE = 0.1
"""Scaling labels to fit 8 or 16 bits, as some writers do, moves them by less than this."""
_SCALING_STEP = 1 / 255
_PROBABILITY_RANGE = (-0.5, 1.5)  # Interpolation can take a probability somewhat past 0 and 1.
_FEW_LABELS = 16
_MAX_FRACTION_UNLIKE_NEIGHBOUR = 0.4


class NotAMaskError(InputError):
    """A file that was given as an outline holds grey values."""


@dataclass(frozen=True)
class _LabelLayer:
    """A layer holds the label values of a mask file, cropped to the part that is not background."""

    grid: MaskGrid
    voxels: np.ndarray
    box: Box
    """Where the voxels lie within the file's grid."""
    notes: list[str]
    """What was mended in reading the file. It is told only if one of the layer's labels is painted."""

    def paint(self, label: float, canvas: Canvas) -> None:
        """Paint the voxels that have this label value."""
        canvas.scan.notes += self.notes
        if has_acquired_voxels(self.grid.shape, self.grid.affine, canvas.scan):
            whole_mask = np.zeros(self.grid.shape, bool)
            whole_mask[self.box] = self.voxels == label
            paint_acquired_voxels(canvas, whole_mask, self.grid.affine, self.grid.file)
            return
        affine = self.grid.affine_on(canvas.scan)
        self.grid.check_has_position(affine, canvas.scan)
        canvas.paint(self.voxels == label, grids.affine_of_box(affine, self.box), self.grid.file)
        self.grid.check_size_fits_position(affine, canvas.scan)


def list_structures(files: Mapping[str, Path]) -> list[Structure]:
    """Give the structures in one patient's mask files, which map each file's name to its path.

    A lone file's labels are called by their values. Where there are several files, labels without a name of
    their own go by their file's: `GTV_mask`, or `organs: 2` if the file has several.
    """
    structures = []
    if len(files) <= 1:
        for file, path in files.items():
            structures += _read_structures(path, file)
        return structures

    titles = filenames.distinguishing_names(list(files))
    for title, (file, path) in zip(titles, files.items(), strict=True):
        file_aliases = (filenames.stem(file), filenames.without_mask_words(title))
        try:
            in_file = _read_structures(path, file)
        except InputError as error:
            structures.append(Structure(title, file, partial(_raise_when_painted, error), file_aliases))
            continue
        for structure in in_file:
            if structure.has_name:
                structures.append(structure)
            elif len(in_file) == 1:
                structures.append(replace(structure, name=title, aliases=file_aliases, has_name=True))
            else:
                name = f"{title}: {structure.name}"
                structures.append(Structure(name, file, structure.paint, aliases=(structure.name,)))
    return structures


def _raise_when_painted(error: InputError, canvas: Canvas) -> None:
    """Stand in for the painting of a faulty file, which among several matters only if it is chosen."""
    raise error


def _read_structures(path: Path, file: str) -> list[Structure]:
    """Give a structure for each label value or Slicer segment in a file."""
    image, notes = read_volume(path, file, allow_layers=True)
    grid = MaskGrid(file, image.GetSize()[::-1], grids.affine_of(image), read_position(path, image))
    if image.HasMetaDataKey(SLICER_SEGMENTATION_KEY):
        return _slicer_segments(image, grid, notes)

    voxels = sitk.GetArrayViewFromImage(image)
    layer = _crop_layer(voxels, grid, notes)
    has_zero = layer.voxels.size < voxels.size or not layer.voxels.all()
    labels = _label_values(layer.voxels, has_zero, file)

    aliases: tuple[str, ...] = ()
    if labels == [_WHITE]:
        aliases = ("1",)  # A mask of 0 and 255 means the same as one of 0 and 1.
    origin = ""
    if image.HasMetaDataKey(ORIGIN_KEY):
        origin = image.GetMetaData(ORIGIN_KEY)
    return [
        Structure(f"{label:g}", file, partial(layer.paint, label), aliases, has_name=False, origin=origin)
        for label in labels
    ]


def _crop_layer(voxels: np.ndarray, grid: MaskGrid, notes: list[str]) -> _LabelLayer:
    box = bounding_box(voxels, allow_empty=True)
    cropped = voxels[box].copy()
    if cropped.dtype.kind == "f":
        cropped = _without_float_noise(cropped)
    return _LabelLayer(grid, cropped, box, notes)


def _without_float_noise(voxels: np.ndarray) -> np.ndarray:
    """Read NaN as background, and round the values if all are nearly whole numbers, such as 1.004.

    Large labels that were scaled into 8 bits move further, by up to half a step of that scale.
    """
    voxels = np.nan_to_num(voxels, nan=0, posinf=0, neginf=0)
    rounded = np.round(voxels)
    if not rounded.any():
        return voxels
    largest_error = np.abs(voxels - rounded).max()
    if largest_error <= _LABEL_NOISE:
        return rounded
    if largest_error <= np.ptp(voxels) * _SCALING_STEP / 2:
        values = np.unique(voxels)
        if len(values) <= _FEW_LABELS and len(np.unique(np.round(values))) == len(values):
            return rounded
    return voxels


def _label_values(voxels: np.ndarray, has_zero: bool, file: str) -> list[float]:
    """Give the values that mark structures, or refuse a file that is empty or is not a mask.

    The background is 0. In a file of two values without any 0, it is the lower value, provided that the first
    and the last voxel have it.
    """
    values = np.unique(voxels[voxels != 0])
    if len(values) == 0:
        raise InputError(f"The outline {file} is empty: it has 0 voxels. Export it again.")
    if not has_zero and len(values) == 2:
        lower, higher = values
        if voxels[0, 0, 0] == lower and voxels[-1, -1, -1] == lower:
            return [higher.item()]

    has_fractions = len(values) > 1 and (values != np.round(values)).any()
    lowest_probability, highest_probability = _PROBABILITY_RANGE
    if has_fractions and values[0] > lowest_probability and values[-1] < highest_probability:
        raise InputError(
            f"{file} is a probability map, with {len(values):,} values between 0 and 1, and not an "
            "outline. Threshold it, check the result, and save it as a mask of 0 and 1."
        )
    if has_fractions or (len(values) > _FEW_LABELS and _varies_like_a_scan(voxels)):
        raise NotAMaskError(
            f"{file} has {len(values):,} different values, so it is a scan or a probability map "
            "and not an outline. Give the mask that was drawn on the scan."
        )
    return values.tolist()


def _varies_like_a_scan(voxels: np.ndarray) -> bool:
    """Tell whether many voxels differ from their left neighbour. In a label map, most equal it."""
    left = voxels[..., :-1]
    right = voxels[..., 1:]
    unlike_neighbour = np.count_nonzero((right != left) & (right != 0))
    return bool(unlike_neighbour > _MAX_FRACTION_UNLIKE_NEIGHBOUR * np.count_nonzero(voxels))


def _slicer_segments(image: sitk.Image, grid: MaskGrid, notes: list[str]) -> list[Structure]:
    """Give the segments that the header of a Slicer segmentation lists.

    Slicer keeps overlapping segments in separate layers. Before version 4.11 each segment had a layer of its
    own with the label 1, and the header stated neither.
    """
    header = {key: image.GetMetaData(key) for key in image.GetMetaDataKeys()}
    file = grid.file
    layers_last = sitk.GetArrayViewFromImage(image).reshape(*grid.shape, -1)
    layers = [_crop_layer(voxels, grid, notes) for voxels in np.moveaxis(layers_last, -1, 0)]

    structures = []
    number = 0
    while f"Segment{number}_ID" in header:
        try:
            layer = layers[int(header.get(f"Segment{number}_Layer", number))]
            label = int(header.get(f"Segment{number}_LabelValue", 1))
        except (IndexError, ValueError) as error:
            raise InputError(
                f"The list of segments in {file} is damaged. Save it again in Slicer."
            ) from error
        name = header.get(f"Segment{number}_Name", header[f"Segment{number}_ID"])
        aliases: tuple[str, ...] = ()
        if len(layers) == 1:
            aliases = (str(label),)  # With several layers, a label value may belong to several segments.
        structures.append(Structure(name, file, partial(layer.paint, label), aliases))
        number += 1
    return structures
