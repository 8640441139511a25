"""This module holds a scan that has been read, whatever its format was."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import SimpleITK as sitk

from radnest.imaging.volumes.slice_placement import SlicePlacement

MatrixOnto = Callable[["Scan", str, frozenset[str], str], np.ndarray]
"""The method `matrix_onto` of a DICOM export's `Registrations`."""


@dataclass(frozen=True)
class HeaderPosition:
    """This says how far the position that an image was given can be relied on."""

    is_stated: bool = True
    """False if the header gives no position, so that the reader made one up."""
    other_affines: list[np.ndarray] = field(default_factory=list)
    """Any other positions that the header gives too, in contradiction."""


@dataclass
class Scan:
    """A scan is a three-dimensional image, with the remarks that gather while it and its outline are read."""

    image: sitk.Image
    notes: list[str] = field(default_factory=list)
    """Harmless things that were done to read the files."""
    flags: list[str] = field(default_factory=list)
    """Doubts that a person should look at."""
    acquisition: dict[str, str | float] = field(default_factory=dict)
    """The voxel sizes and, from DICOM, the scanner's settings."""
    day: date | None = None
    """The day on which the scan was taken, if its headers say."""
    frame_of_reference: str = ""
    """The UID of its DICOM coordinate system, if that is known."""
    series_uid: str = ""
    """The UID of its DICOM series, if it has one."""
    padding: sitk.Image | None = None
    """Marks the voxels that hold no measurement, such as those outside a CT's round field of view."""
    placement: SlicePlacement | None = None
    """Where its slices were put, if a tilt or a changing spacing made it necessary to move them."""
    found_modality: str = ""
    """What its headers or values show it to be. Loading fills this in."""
    position: HeaderPosition = field(default_factory=HeaderPosition)
    other_series: list[Callable[[], "Scan"]] = field(default_factory=list, repr=False)
    """Each reads another series of the patient, on which an outline may have been drawn."""
    matrix_onto: MatrixOnto | None = field(default=None, repr=False)

    def matrix_from(self, frame_of_reference: str, outline_name: str) -> np.ndarray:
        """Give the matrix that takes positions in a DICOM frame to this scan's. An unknown one is its own."""
        if not (self.matrix_onto and frame_of_reference and self.frame_of_reference):
            return np.eye(4)
        return self.matrix_onto(self, frame_of_reference, frozenset(), outline_name)
