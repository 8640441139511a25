"""The structures in mask files: binary masks, label maps and Slicer segmentations."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging import grids
from radnest.imaging.candidates import Structure
from radnest.imaging.files import filenames
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.volumes.reading import read_volume

_FEW_LABELS = 16


class NotAMaskError(InputError):
    """The file holds grey values."""


@dataclass(frozen=True)
class _Layer:
    """The part of a mask file that is not background."""

    file: str
    voxels: np.ndarray
    affine: np.ndarray
    notes: list[str]

    def paint(self, value: float, canvas: Canvas) -> None:
        canvas.scan.notes += self.notes
        canvas.paint(self.voxels == value, self.affine, self.file)


def structures_in(files: Mapping[str, Path]) -> list[Structure]:
    """Where there are several files, bare labels go by their file's name."""
    if len(files) < 2:
        return [structure for file, path in files.items() for structure in _read(path, file)]
    structures = []
    for title, (file, path) in zip(filenames.distinct_parts(list(files)), files.items(), strict=True):
        try:
            found = _read(path, file)
        except InputError as error:
            structures.append(Structure(title, file, partial(_refuse, error), _spellings(title, file)))
        else:
            structures += [item if item.named else _titled(item, title, len(found) > 1) for item in found]
    return structures


def _refuse(error: InputError, canvas: Canvas) -> None:
    """A faulty file among several matters only if it is the one chosen."""
    raise error


def _titled(structure: Structure, title: str, several: bool) -> Structure:
    if several:
        return replace(structure, name=f"{title}: {structure.name}", aliases=(structure.name,), named=True)
    return replace(structure, name=title, aliases=_spellings(title, structure.file), named=True)


def _spellings(title: str, file: str) -> tuple[str, ...]:
    return filenames.stem(file), filenames.without_mask_words(title)


def _read(path: Path, file: str) -> list[Structure]:
    image, notes = read_volume(path, file, layered=True)
    voxels, affine = sitk.GetArrayViewFromImage(image), grids.affine_of(image)
    if image.HasMetaDataKey("Segment0_ID"):
        return _segments(image, file, notes)
    layer = _cropped(voxels, affine, file, notes)
    if layer.voxels.dtype.kind == "f":
        layer = replace(layer, voxels=_without_float_noise(layer.voxels))
    values = _labels(layer, has_zero=layer.voxels.size < voxels.size or not layer.voxels.all())
    aliases = ("1",) if values == [255] else ()
    return [
        Structure(f"{value:g}", file, partial(layer.paint, value), aliases, named=False) for value in values
    ]


def _cropped(voxels: np.ndarray, affine: np.ndarray, file: str, notes: list[str]) -> _Layer:
    box = grids.bounding_box(voxels)
    return _Layer(file, voxels[box].copy(), grids.affine_of_box(affine, box), notes)


def _without_float_noise(voxels: np.ndarray) -> np.ndarray:
    voxels = np.nan_to_num(voxels, nan=0, posinf=0, neginf=0)
    whole = np.round(voxels)
    return whole if whole.any() and np.allclose(voxels, whole, rtol=0, atol=1e-3) else voxels


def _labels(layer: _Layer, has_zero: bool) -> list[float]:
    voxels = layer.voxels
    values = np.unique(voxels[voxels != 0])
    if not len(values):
        raise InputError(f"The outline {layer.file} is empty: it has 0 voxels. Export it again.")
    if not has_zero and len(values) == 2 and voxels[0, 0, 0] == voxels[-1, -1, -1] == values[0]:
        return [values[1].item()]
    fractions = len(values) > 1 and bool((values != np.round(values)).any())
    if fractions and values[0] > -0.5 and values[-1] < 1.5:
        raise InputError(
            f"{layer.file} is a probability map, with {len(values):,} values between 0 and 1, and not an "
            "outline. Threshold it, check the result, and save it as a mask of 0 and 1."
        )
    if fractions or (len(values) > _FEW_LABELS and _varies_like_a_scan(voxels)):
        raise NotAMaskError(
            f"{layer.file} has {len(values):,} different values, so it is a scan or a probability map "
            "and not an outline. Give the mask that was drawn on the scan."
        )
    return values.tolist()


def _varies_like_a_scan(voxels: np.ndarray) -> bool:
    """In a label map, most voxels equal their neighbour."""
    changes = (voxels[..., 1:] != voxels[..., :-1]) & (voxels[..., 1:] != 0)
    return bool(np.count_nonzero(changes) > 0.4 * np.count_nonzero(voxels))


def _segments(image: sitk.Image, file: str, notes: list[str]) -> list[Structure]:
    """Slicer keeps overlapping segments in separate layers; before version 4.11, each had its own."""
    header = {key: image.GetMetaData(key) for key in image.GetMetaDataKeys()}
    stack = sitk.GetArrayViewFromImage(image).reshape(*image.GetSize()[::-1], -1)
    layers = [_cropped(voxels, grids.affine_of(image), file, notes) for voxels in np.moveaxis(stack, -1, 0)]
    structures = []
    for number in takewhile(lambda number: f"Segment{number}_ID" in header, count()):
        try:
            layer = layers[int(header.get(f"Segment{number}_Layer", number))]
            value = int(header.get(f"Segment{number}_LabelValue", 1))
        except (IndexError, ValueError) as error:
            raise InputError(
                f"The list of segments in {file} is damaged. Save it again in Slicer."
            ) from error
        name = header.get(f"Segment{number}_Name", header[f"Segment{number}_ID"])
        structures.append(
            Structure(name, file, partial(layer.paint, value), (str(value),) * (len(layers) == 1))
        )
    return structures
