"""This module holds an outline that was made in the app, as the NIfTI file that the user can download.

The file's header says how the outline was made, so that is still known when the file is given again.
"""

import gzip
import hashlib
from dataclasses import dataclass, field
from typing import Literal, Self, get_args

import numpy as np

from radnest.errors import InputError

Origin = Literal["drawn", "assisted", "edited"]
"""How an outline came about: by hand from nothing, from a suggestion, or by changing one that was given."""

ORIGINS: tuple[Origin, ...] = get_args(Origin)
ORIGIN_IN_WORDS = {
    "drawn": "drawn by hand in radnest",
    "assisted": "suggested by SAM 2.1 in radnest, then checked and accepted",
    "edited": "edited by hand in radnest",
}

_IN_THE_HEADER = "radnest outline: "
_LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
_CHECKSUM_LENGTH = 16


@dataclass(frozen=True)
class GivenStructure:
    """This is a structure in a patient's own files."""

    name: str
    file: str


@dataclass(frozen=True)
class Purpose:
    """This says what a drawing stands for."""

    replaces: tuple[GivenStructure, ...] = ()
    """The structures that it was made from. There are none if the files offered no outline."""
    drawn_as: tuple[str, ...] = ()
    """The names of the structures that were to be measured at that time."""
    frame_of_reference: str = ""
    """The DICOM coordinate system that it was drawn in, if a registration may have to move it from there."""


@dataclass(frozen=True)
class Drawing:
    """A drawing is an outline that stands in for some of a patient's structures. No given file is changed."""

    content: bytes = field(repr=False)
    """The compressed NIfTI file. It is empty if a study has lost it."""
    checksum: str
    origin: Origin
    purpose: Purpose

    @classmethod
    def of_mask(cls, mask: np.ndarray, affine: np.ndarray, origin: Origin, purpose: Purpose) -> Self:
        """Make the drawing of a mask in z, y, x order. `affine` takes its indices to LPS positions."""
        import nibabel

        image = nibabel.Nifti1Image(mask.astype(np.uint8, copy=False).T, None)
        image.set_qform(_LPS_TO_RAS @ affine, "scanner")
        image.set_sform(_LPS_TO_RAS @ affine, "scanner")
        image.header.set_xyzt_units("mm")
        image.header["descrip"] = _IN_THE_HEADER + origin
        content = gzip.compress(image.to_bytes(), compresslevel=6, mtime=0)
        return cls(content, checksum_of_drawing(content), origin, purpose)

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        """Give the mask and the affine that `of_mask` was given."""
        import nibabel

        if not self.content:
            raise InputError(
                "The outline that was made in radnest is damaged or gone. Take it back, and draw it again."
            )
        image = nibabel.Nifti1Image.from_bytes(gzip.decompress(self.content))
        return np.asarray(image.dataobj).T, _LPS_TO_RAS @ image.affine


def checksum_of_drawing(content: bytes) -> str:
    """Give what a drawing's file is known by."""
    return hashlib.sha256(content).hexdigest()[:_CHECKSUM_LENGTH]


def origin_in_header(description: str) -> str:
    """Give the origin that a mask file's description states, or "" if radnest did not write it."""
    for origin in ORIGINS:
        if description == _IN_THE_HEADER + origin:
            return origin
    return ""
