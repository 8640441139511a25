"""This module describes the series and structures that a patient's files offer, whatever their format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np

from radnest.imaging.files.drawings import Drawing
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.volumes.scan import MatrixOnto, Scan


@dataclass(frozen=True)
class Series:
    """A series is one scan that could be measured. Its voxels are read only if it is chosen."""

    name: str
    read: Callable[[], Scan]
    """Reads its voxels."""
    aliases: tuple[str, ...] = field(default=(), repr=False)
    """Other names that it answers to. They may identify the patient, and are never shown."""
    uid: str = ""
    """Its DICOM series UID, or empty text for another format."""
    count_undefined: Callable[[np.ndarray], int] | None = None
    """Counts the NaN voxels under a mask, for formats whose reader hides them."""
    modality: str = ""
    """What its headers say that it is: "mr", "ct", "pet" or "map". It is empty if they do not say."""
    read_with_padding: Callable[[], Scan] | None = None
    """For a DICOM series, reads its voxels with any padding left in them as if it had been measured."""
    read_suv: Callable[[], Scan] | None = None
    """For a PET series, reads its voxels as body-weight SUV, or raises InputError with the missing field."""
    path: Path | None = field(default=None, repr=False)
    """Its file, if it is a single volume."""
    day: date | None = field(default=None, repr=False)
    """When it was taken, if the headers say."""


@dataclass(frozen=True)
class Structure:
    """A structure is one outlined thing, such as a tumour. It becomes voxels only if it is chosen."""

    name: str
    file: str
    """The name of the file that holds it."""
    paint: Callable[[Canvas], None]
    """Marks its voxels on a scan's grid."""
    aliases: tuple[str, ...] = field(default=(), repr=False)
    """Other names that it answers to. They may identify the patient, and are never shown."""
    has_name: bool = True
    """False if its name is only a label value, such as 1."""
    drawn_on: frozenset[str] = frozenset()
    """The UIDs of the DICOM series that its file refers to."""
    origin: str = ""
    """How it came about, if it was made in radnest."""
    drawing: Drawing | None = None
    """The drawing that it is, if it stands in for structures of the patient's files."""


@dataclass
class Inventory:
    """An inventory lists the series and the structures in a set of files."""

    series: list[Series] = field(default_factory=list)
    structures: list[Structure] = field(default_factory=list)
    identified: bool = False
    """Whether any DICOM header still names the patient."""
    damaged: list[str] = field(default_factory=list)
    """A message for each file that could not be read."""
    matrix_onto: MatrixOnto | None = None
    """Applies the DICOM registrations among the files."""

    @property
    def outlined_uids(self) -> set[str]:
        """The UIDs of the DICOM series on which any structure was drawn."""
        return {uid for structure in self.structures for uid in structure.drawn_on}
