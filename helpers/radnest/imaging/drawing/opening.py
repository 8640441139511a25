"""This module reads a whole scan with its outline, to be looked at and drawn on.

Unlike measuring, it needs no outline, and goes on if the given one cannot be used.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from radnest.errors import InputError
from radnest.imaging.drawing.replacing import joint_origin
from radnest.imaging.files.drawings import Drawing, GivenStructure, Purpose
from radnest.imaging.files.filenames import volume_suffix
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.inventory.inspection import open_inventory
from radnest.imaging.inventory.visits import structures_of_the_visit
from radnest.imaging.loading import choose_tumours, read_chosen_series
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.volumes.scan import Scan
from radnest.protocol.scans import ScanSettings


@dataclass(frozen=True)
class OpenedScan:
    """This is a scan with the outline that would be measured on it."""

    scan: Scan
    mask: np.ndarray
    """The outline on the scan's grid, in z, y, x order. It is empty if there is none that can be used."""
    origin: str
    """How the outline came about, if it was made in radnest."""
    drawings: tuple[Drawing, ...]
    """The drawings that it is made of. A new one takes their place."""
    purpose: Purpose
    """What a drawing that is made from it stands for."""
    lesion_names: tuple[str, ...]
    """If each of several structures is a lesion, their names. The mask is then only one of them."""
    problem: str
    """Why the outline that was given is not shown, if it is not."""


def open_scan(scan: Source, mask: Source, settings: ScanSettings, lesion_name: str = "") -> OpenedScan:
    """Read the series that the settings name, with the named lesion or the first if each is a structure."""
    with open_inventory(scan, replace(mask, may_be_empty=True)) as inventory:
        series, read = read_chosen_series(inventory, settings, scan)
        canvas = Canvas(read)
        structures: list[Structure] = []
        lesion_names: tuple[str, ...] = ()
        problem = ""
        try:
            if inventory.structures or mask.drawings:
                of_the_visit = structures_of_the_visit(inventory, series)
                structures = choose_tumours(of_the_visit, settings, series, read, mask)
            if settings.lesions == "each" and len(structures) > 1:
                lesion_names = tuple(one.name for one in structures)
                structures = [one for one in structures if one.name == lesion_name] or structures[:1]
            for structure in structures:
                structure.paint(canvas)
        except InputError as error:
            canvas = Canvas(read)
            problem = str(error)

    drawings = tuple(one.drawing for one in structures if one.drawing)
    purpose = _purpose_of(structures, read, settings)
    return OpenedScan(read, canvas.voxels, joint_origin(structures), drawings, purpose, lesion_names, problem)


def _purpose_of(structures: Sequence[Structure], scan: Scan, settings: ScanSettings) -> Purpose:
    replaces: list[GivenStructure] = []
    frame = scan.frame_of_reference
    for structure in structures:
        if structure.drawing:
            replaces += structure.drawing.purpose.replaces
            has_a_frame = bool(structure.drawing.purpose.frame_of_reference)
        else:
            replaces.append(GivenStructure(structure.name, structure.file))
            has_a_frame = not volume_suffix(structure.file)
        if not has_a_frame:  # Such a mask reaches every sequence by its coordinates alone.
            frame = ""
    return Purpose(tuple(dict.fromkeys(replaces)), tuple(settings.structure), frame)
