"""This module reads a whole scan with its outline, to be looked at and drawn on.

Unlike measuring, it needs no outline, and goes on if the given one cannot be used.
"""

from dataclasses import dataclass, replace

import numpy as np

from radnest.errors import InputError
from radnest.imaging.drawing.replacing import joint_origin
from radnest.imaging.files.filenames import volume_suffix
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.inventory.inspection import open_inventory
from radnest.imaging.inventory.visits import structures_of_the_visit
from radnest.imaging.loading import choose_tumours, read_chosen_series
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.volumes.scan import Scan
from radnest.lesion import Lesion
from radnest.protocol.scans import ScanSettings


@dataclass(frozen=True)
class OpenedScan:
    """This is a scan with the outline that would be measured on it."""

    scan: Scan
    mask: np.ndarray
    """The outline on the scan's grid, in z, y, x order. It is empty if there is none that can be used."""
    origin: str
    """How the outline came about, if it was made in radnest."""
    replaces: tuple[str, ...]
    frame_of_reference: str
    """With `replaces`, what a `Drawing` that is made from this outline must say."""
    problem: str
    """Why the outline that was given is not shown, if it is not."""


def open_scan(scan: Source, mask: Source, settings: ScanSettings, lesion: Lesion | None = None) -> OpenedScan:
    """Read the series that the settings name. If a lesion is a structure of its own, only that is painted."""
    with open_inventory(scan, replace(mask, may_be_empty=True)) as inventory:
        series, read = read_chosen_series(inventory, settings, scan)
        canvas = Canvas(read)
        structures: list[Structure] = []
        problem = ""
        try:
            if inventory.structures or mask.drawings:
                of_the_visit = structures_of_the_visit(inventory, series)
                structures = choose_tumours(of_the_visit, settings, series, read, mask)
            structures = [one for one in structures if lesion and one.name == lesion.name] or structures
            for structure in structures:
                structure.paint(canvas)
        except InputError as error:
            canvas = Canvas(read)
            problem = str(error)

    replaces: list[str] = []
    frame = read.frame_of_reference
    for structure in structures:
        if structure.drawing:
            replaces += structure.drawing.replaces
            has_a_frame = bool(structure.drawing.frame_of_reference)
        else:
            replaces.append(structure.name)
            has_a_frame = not volume_suffix(structure.file)
        if not has_a_frame:  # Such a mask reaches every sequence by its coordinates alone.
            frame = ""
    names = tuple(dict.fromkeys(replaces))
    return OpenedScan(read, canvas.voxels, joint_origin(structures), names, frame, problem)
