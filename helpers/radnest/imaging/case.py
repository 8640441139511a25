"""This module holds what loading hands to preparation: one patient's scan and outline, read and checked."""

from dataclasses import dataclass, field
from datetime import date

import SimpleITK as sitk

VOXEL_COLUMNS = ["voxel_x_mm", "voxel_y_mm", "voxel_z_mm"]
"""The keys of the voxel's sides in `Case.acquisition`."""


@dataclass
class Case:
    """A case is one scan with the mask of its outline, and what was noticed in reading them."""

    image: sitk.Image
    """The scan, in three dimensions and in its stored pixel type."""
    mask: sitk.Image
    """The outline as 8-bit values of 0 and 1, on exactly the image's grid."""
    notes: list[str] = field(default_factory=list)
    """Harmless things that were done to read the files."""
    flags: list[str] = field(default_factory=list)
    """Doubts that a person should look at."""
    acquisition: dict[str, str | float] = field(default_factory=dict)
    """The voxel sizes and, from DICOM, the scanner's settings. It never holds an identifier."""
    structure: str = ""
    """What was outlined, in the file's own words."""
    outline_origin: str = ""
    """How the outline came about, if it was made in radnest: "drawn", "assisted" or "edited"."""
    identified: bool = False
    """Whether the files' headers still name the patient."""
    brain: sitk.Image | None = None
    """A mask on any grid, which clips the rim and the edge outside the tumour."""
    rim: sitk.Image | None = None
    """A mask on any grid, which replaces the grown rim."""
    padding: sitk.Image | None = None
    """A mask on the image's grid, of the voxels that hold no measurement and count in no statistic."""
    day: date | None = None
    """The day on which the scan was taken, if its headers say."""
    found_modality: str = ""
    """What the scan's headers or values show it to be, as `imaging.modality` explains."""
