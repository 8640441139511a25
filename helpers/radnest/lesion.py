"""This module describes one lesion of an outline without its voxels, so that it can be found again."""

import math
import re
from collections.abc import Iterable

from pydantic import BaseModel

TOLERATED_VOLUME_RATIO = 1.5
"""Two volumes of one lesion may differ by this factor before that is remarked on."""

_DIRECTIONS = (("right", "left"), ("anterior", "posterior"), ("inferior", "superior"))
_EXTREMES = {1: ("furthest forward", "furthest back"), 2: ("lowest", "highest")}
"""By axis. Left and right are not among them: "furthest right" of two on the left would mislead."""
_CLEAR_LEAD_MM = 5
_NEAR_THE_MIDDLE_MM = 15
"""A patient seldom lies in the very middle of a scan, so no side is named for a lesion this close to it."""
_MM3_PER_CM3 = 1000
_LEAST_REACH_MM = 3


class Lesion(BaseModel, frozen=True):
    """A lesion is one of several structures, or one separate piece of a lone structure."""

    number: int
    """Its place in the outline, from 1. Structures are in the file's order, and pieces largest first."""
    name: str
    """The structure's name or label, or ``piece 2``."""
    has_name: bool
    """Whether somebody gave it that name. A piece, or the 1 of a binary mask, was named by nobody."""
    is_alone: bool
    """Whether the outline has no other lesion."""
    volume_cm3: float
    centre_mm: tuple[float, float, float]
    """Its centre of mass in the scanner's coordinates, which grow to the left, the back and the head."""

    @property
    def reach_mm(self) -> float:
        """How far off another outline's centre may lie, if it is of this lesion: a ball's radius."""
        radius_mm = math.cbrt(3 * self.volume_cm3 * _MM3_PER_CM3 / (4 * math.pi))
        return max(radius_mm, _LEAST_REACH_MM)

    @property
    def position(self) -> str:
        """The centre in words. The file's origin need not lie on the midline, so this names no side."""
        parts = []
        for millimetres, (negative, positive) in zip(self.centre_mm, _DIRECTIONS, strict=True):
            direction = negative if millimetres < 0 else positive
            parts.append(f"{abs(millimetres):.0f} mm {direction}")
        return f"{', '.join(parts)} of the file's origin"

    def side(self, middle_mm: float) -> str:
        """Say on which side of the patient it lies. `middle_mm` is the x of the scan's centre."""
        to_the_left_mm = self.centre_mm[0] - middle_mm
        if to_the_left_mm > _NEAR_THE_MIDDLE_MM:
            return "on the left"
        if to_the_left_mm < -_NEAR_THE_MIDDLE_MM:
            return "on the right"
        return "near the middle"

    def place_among(self, lesions: Iterable["Lesion"], middle_mm: float) -> str:
        """Give the lesion's side and, if others lie there too, the direction in which it stands out most."""
        side = self.side(middle_mm)
        others = [lesion for lesion in lesions if lesion != self and lesion.side(middle_mm) == side]
        if not others:
            return side
        lead_mm = {}
        for axis, (lowest, highest) in _EXTREMES.items():
            theirs = [other.centre_mm[axis] for other in others]
            lead_mm[lowest] = min(theirs) - self.centre_mm[axis]
            lead_mm[highest] = self.centre_mm[axis] - max(theirs)
        clearest = max(lead_mm, key=lead_mm.__getitem__)
        if lead_mm[clearest] <= _CLEAR_LEAD_MM:
            return side
        return f"{side}, {clearest}"

    def describe(self) -> str:
        """Put the lesion into words: ``GTV2 (0.42 cm³)``, ``label 2 (0.42 cm³)``, ``a lesion of 0.42 cm³``.

        A piece's number is not given, since it would be taken for the lesion's number in the sheet.
        """
        volume = f"{self.volume_cm3:.3g} cm³"
        if not self.has_name:
            return f"a lesion of {volume}"
        if self.name.isdigit():
            return f"label {self.name} ({volume})"
        return f"{self.name} ({volume})"


def with_piece_number(structure: str, piece: int) -> str:
    """Give what a study records as outlined, for one separate piece of a structure."""
    return f"{structure}, lesion {piece}"


def without_piece_number(structure: str) -> str:
    """Undo `with_piece_number`, for a reader who knows the lesion by its number in the sheet."""
    return re.sub(r", lesion \d+$", "", structure)
