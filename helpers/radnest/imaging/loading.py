"""From a patient's files to a checked scan and mask."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, listing
from radnest.imaging import checks, grids
from radnest.imaging.candidates import Series, Structure
from radnest.imaging.case import VOXEL_COLUMNS, Case
from radnest.imaging.choosing import choose_series, choose_structures, structures_called
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory import inventory
from radnest.imaging.outlines.canvas import Canvas, ClippingCanvas, Scan
from radnest.imaging.outlines.lesions import FEWEST_VOXELS, describe_pieces, label_pieces
from radnest.protocol.scans import ScanSettings
from radnest.region import moved, whole


@dataclass(frozen=True)
class Contents:
    """The names to choose from. A lone file whose name gives no sequence offers none."""

    structures: list[str]
    sequences: list[str]
    identified: bool = False
    """Whether the files' headers still name the patient."""


def contents(scan: Source, mask: Source) -> Contents:
    with inventory(scan, mask) as found:
        sequences = [series.name for series in found.series if series.name]
        return Contents([structure.name for structure in found.structures], sequences, found.identified)


def load_case(scan: Source, mask: Source, settings: ScanSettings, allow_flat: bool = False) -> Case:
    """The chosen series with the chosen outline on its grid. A one-slice outline needs `allow_flat`."""
    outlined = _read(scan, mask, settings)
    if len(outlined.sizes) > 1 and settings.lesions == "largest":
        return outlined.case(1, allow_flat, f"The outline has {outlined.pieces}; the largest is measured.")
    flag = f"The outline has {outlined.pieces}, measured together." if len(outlined.sizes) > 1 else None
    return outlined.case(None, allow_flat, flag)


def load_lesions(scan: Source, mask: Source, settings: ScanSettings, allow_flat: bool = False) -> list[Case]:
    """A case for each separate lesion, largest first. Those too small to measure are left out with a flag."""
    outlined = _read(scan, mask, settings)
    numbers = [
        number
        for number in range(1, np.count_nonzero(outlined.sizes >= FEWEST_VOXELS) + 1)
        if allow_flat or not outlined.is_flat(number)
    ] or [1]
    flag = None
    if len(numbers) < len(outlined.sizes):
        flag = f"The outline has {outlined.pieces}; stray voxels and one-slice lesions are left out."
    cases = [outlined.case(number, allow_flat, flag) for number in numbers]
    return [replace(case, structure=f"{case.structure}, lesion {n}") for n, case in enumerate(cases, 1)]


class _Outlined:
    """A scan with its outline in numbered pieces."""

    def __init__(
        self, canvas: Canvas, structure: str, name: str, identified: bool, beside: dict[str, Any]
    ) -> None:
        self.beside = beside
        self.scan = canvas.scan
        self.structure, self.name, self.identified = structure, name, identified
        self.box = grids.bounding_box(canvas.voxels)
        self.labels, self.sizes = label_pieces(canvas.voxels[self.box])
        self.pieces = describe_pieces(self.sizes, float(np.prod(self.scan.image.GetSpacing())) / 1000)

    def is_flat(self, number: int) -> bool:
        return any(part.stop - part.start == 1 for part in grids.bounding_box(self.labels == number))

    def case(self, number: int | None, allow_flat: bool, flag: str | None) -> Case:
        """Of one piece, or of all."""
        chosen = self.labels > 0 if number is None else self.labels == number
        tight = grids.bounding_box(chosen) if chosen.size else self.box
        voxels, box = chosen[tight], moved(tight, [side.start for side in self.box])
        scan = replace(self.scan, flags=[*self.scan.flags, *filter(None, [flag])])
        checks.check_extent(voxels, box, scan, self.name, allow_flat)
        mask = _on(scan, voxels, box)
        notes, flags = list(dict.fromkeys(scan.notes)), list(dict.fromkeys(scan.flags))
        return Case(
            scan.image,
            mask,
            notes,
            flags,
            dict(scan.acquisition),
            self.structure,
            self.identified,
            **self.beside,
        )


def _read(scan_source: Source, mask_source: Source, settings: ScanSettings) -> _Outlined:
    with inventory(scan_source, mask_source) as found:
        drawn_on = frozenset().union(*(structure.drawn_on for structure in found.structures))
        series, flags = choose_series(found.series, settings.spellings, drawn_on, scan_source.label)
        scan = series.read()
        scan.flags += flags + [f"{message} It was left out." for message in found.damaged[:3]]
        _describe(scan, series.name)
        tumours = _tumours(found.structures, settings, mask_source)
        structures = choose_structures(tumours, settings.structure, series, scan, mask_source.label)
        canvas = Canvas(scan)
        for structure in structures:
            structure.paint(canvas)
        checks.check_defined(canvas.voxels, scan, series, scan_source.label)
        beside = {
            "brain": _painted(found.structures, settings.brain, series, ClippingCanvas(scan)),
            "rim": _painted(found.structures, settings.rim, series, Canvas(scan)),
        }
    structure_name = " + ".join(structure.name for structure in structures)
    name = f"{structure_name} in {mask_source.label}" if structures[0].named else mask_source.label
    return _Outlined(canvas, structure_name, name, found.identified, beside)


def _tumours(structures: Sequence[Structure], settings: ScanSettings, source: Source) -> list[Structure]:
    others = structures_called(structures, (*settings.brain, *settings.rim))
    if len(others) == len(structures):
        raise InputError(
            f"{source.label} holds only {listing(item.name for item in others)}, and no outline of the "
            "tumour. Give the folder or ZIP with all of this patient's outlines."
        )
    return [item for item in structures if item not in others]


def _painted(
    structures: Sequence[Structure], names: Sequence[str], series: Series, canvas: Canvas
) -> sitk.Image | None:
    found = structures_called(structures, names, series)
    for structure in found:
        structure.paint(canvas)
    return _on(canvas.scan, canvas.voxels, whole(canvas.voxels)) if found else None


def _on(scan: Scan, voxels: np.ndarray, box: grids.Box) -> sitk.Image:
    mask = sitk.Image(scan.image.GetSize(), sitk.sitkUInt8)
    mask[box[::-1]] = sitk.GetImageFromArray(voxels.astype(np.uint8, copy=False))
    mask.CopyInformation(scan.image)
    return mask


def _describe(scan: Scan, sequence: str) -> None:
    """Note the voxel sizes, and drop the file's free-text header, which may name the patient."""
    for side, spacing in zip(VOXEL_COLUMNS, scan.image.GetSpacing(), strict=True):
        scan.acquisition[side] = round(spacing, 4)
    if sequence:
        scan.acquisition["sequence"] = sequence
    for key in scan.image.GetMetaDataKeys():
        scan.image.EraseMetaData(key)
