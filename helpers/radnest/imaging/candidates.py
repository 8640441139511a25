"""The series and structures that a patient's files offer, whatever their format."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from radnest.imaging.outlines.canvas import Canvas, Scan


@dataclass(frozen=True)
class Series:
    name: str
    read: Callable[[], Scan]
    aliases: tuple[str, ...] = field(default=(), repr=False)
    """Other names that it answers to. They may identify the patient, and are never shown."""
    uid: str = ""
    """Empty unless it is DICOM."""
    count_undefined: Callable[[np.ndarray], int] | None = None
    """Counts the NaN voxels under a mask, for formats whose reader hides them."""


@dataclass(frozen=True)
class Structure:
    name: str
    file: str
    paint: Callable[[Canvas], None]
    aliases: tuple[str, ...] = field(default=(), repr=False)
    """Other names that it answers to. They may identify the patient, and are never shown."""
    named: bool = True
    """False for a bare label value."""
    drawn_on: frozenset[str] = frozenset()
    """The UIDs of the DICOM series that its file refers to."""


@dataclass
class Inventory:
    series: list[Series] = field(default_factory=list)
    structures: list[Structure] = field(default_factory=list)
    identified: bool = False
    damaged: list[str] = field(default_factory=list)
    """A message for each file that could not be read."""
