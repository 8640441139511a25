"""One patient's scan and outline, read and checked."""

from dataclasses import dataclass, field

import SimpleITK as sitk

VOXEL_COLUMNS = ["voxel_x_mm", "voxel_y_mm", "voxel_z_mm"]
"""The keys of the voxel's sides in `Case.acquisition`."""


@dataclass
class Case:
    image: sitk.Image
    """Three-dimensional, in its stored pixel type."""
    mask: sitk.Image
    """8-bit, 0 or 1, on exactly the image's grid."""
    notes: list[str] = field(default_factory=list)
    """Harmless things that were done to read the files."""
    flags: list[str] = field(default_factory=list)
    """Doubts that a person should look at."""
    acquisition: dict[str, str | float] = field(default_factory=dict)
    """Voxel sizes and, from DICOM, the scanner's settings. Never an identifier."""
    structure: str = ""
    """What was outlined, in the file's own words."""
    identified: bool = False
    """Whether the files' headers still name the patient."""
    brain: sitk.Image | None = None
    """A mask on any grid, which clips the rim and the edge outside the tumour."""
    rim: sitk.Image | None = None
    """A mask on any grid, which replaces the grown rim."""
