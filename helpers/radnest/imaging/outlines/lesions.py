"""This module splits an outline into its separate pieces: lesions, and stray voxels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, counted, listing
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.volumes.scan import Scan
from radnest.lesion import Lesion
from radnest.region import Box, bounding_box, moved

MIN_LESION_VOXELS = 8
"""A smaller outline is refused, and a smaller piece of one counts as stray voxels."""

_MOST_SHARED_FRACTION = 0.25
"""Neighbouring lesions may share this much of the smaller one's voxels, along their common edge."""
_MM3_PER_CM3 = 1000
_CENTRE_DECIMALS = 1


class OutlinePieces:
    """These are the connected pieces of a mask, numbered from 1 for the largest.

    Voxels belong to one piece even if they touch only at a corner. An empty mask has no pieces.
    """

    def __init__(self, mask: np.ndarray, spacing_mm: Sequence[float]) -> None:
        self._voxel_cm3 = float(np.prod(spacing_mm)) / _MM3_PER_CM3
        self._box = bounding_box(mask, allow_empty=True)
        self._numbers = _number_pieces(mask[self._box])
        self._sizes = np.bincount(self._numbers[self._numbers > 0])[1:]

    @property
    def count(self) -> int:
        """Give the number of pieces, however small."""
        return len(self._sizes)

    def lesion_numbers(self) -> list[int]:
        """Give the numbers of the pieces that are large enough to be lesions."""
        lesion_count = np.count_nonzero(self._sizes >= MIN_LESION_VOXELS)
        return list(range(1, lesion_count + 1))

    def locate(self, number: int | None) -> tuple[float, np.ndarray]:
        """Give a piece's volume in cm³, and its centre of mass as x, y, z indices of the whole mask."""
        voxels, box = self.crop(number)
        indices = np.argwhere(voxels) + [side.start for side in box]
        if len(indices) == 0:
            return 0.0, np.zeros(len(box))
        return len(indices) * self._voxel_cm3, indices.mean(axis=0)[::-1]

    def fraction_shared_with(self, other: "OutlinePieces") -> float:
        """Give the fraction of the smaller mask's voxels that also lie in the larger, on the same grid."""
        common_box = []
        for own_side, other_side in zip(self._box, other._box, strict=True):
            start = max(own_side.start, other_side.start)
            stop = min(own_side.stop, other_side.stop)
            if start >= stop:
                return 0.0
            common_box.append(slice(start, stop))
        shared = self._voxels_within(tuple(common_box)) & other._voxels_within(tuple(common_box))
        smaller_size = min(self._sizes.sum(), other._sizes.sum())
        return float(shared.sum() / smaller_size)

    def _voxels_within(self, box: Box) -> np.ndarray:
        """Give the mask within a box on the whole mask's grid. That box must lie within the mask's own."""
        offsets = [-side.start for side in self._box]
        return self._numbers[moved(box, offsets)] > 0

    def is_flat(self, number: int | None) -> bool:
        """Tell whether a piece is only one voxel thick along any axis."""
        voxels, _ = self.crop(number)
        return min(voxels.shape) == 1

    def crop(self, number: int | None) -> tuple[np.ndarray, Box]:
        """Give the mask of one piece within its bounding box, and that box on the whole mask's grid.

        If `number` is None, all pieces are given together.
        """
        if number is None:
            return self._numbers > 0, self._box
        piece = self._numbers == number
        own_box = bounding_box(piece, allow_empty=True)
        offsets = [side.start for side in self._box]
        return piece[own_box], moved(own_box, offsets)

    def describe(self) -> str:
        """Put the pieces into words: `2 separate lesions (3.1 and 0.42 cm³) and 3 stray voxels`."""
        is_lesion = self._sizes >= MIN_LESION_VOXELS
        volumes = [_three_figures(size * self._voxel_cm3) for size in self._sizes[is_lesion]]
        stray_voxels = int(self._sizes[~is_lesion].sum())

        parts = []
        if len(volumes) == 1:
            parts.append(f"1 lesion ({volumes[0]} cm³)")
        elif volumes:
            parts.append(f"{counted(len(volumes), 'separate lesion')} ({listing(volumes)} cm³)")
        if stray_voxels:
            parts.append(counted(stray_voxels, "stray voxel"))
        return " and ".join(parts)


@dataclass(frozen=True)
class LesionVoxels:
    """This is a lesion, with where its voxels are found."""

    lesion: Lesion
    structure: str
    pieces: OutlinePieces
    piece: int | None
    """Its number among its structure's pieces, or None if it is all of them."""
    label: str
    """What messages call its outline."""
    origin: str
    """How its outline came about, if that was made in radnest."""


def label_of_outline(structures: Sequence[Structure], file_label: str) -> str:
    """Give what messages call the outline that joins these structures: `GTV1 + GTV2 in rs.dcm`."""
    if not structures[0].has_name:
        return file_label
    names = " + ".join(structure.name for structure in structures)
    return f"{names} in {file_label}"


def split_into_lesions(
    outlines: Mapping[Structure, OutlinePieces], scan: Scan, file_label: str
) -> list[LesionVoxels]:
    """Give each of several structures as one lesion, or else each piece of the lone structure.

    Stray voxels are no lesion, unless there is nothing else. Measuring them then tells the user why not.
    """
    _refuse_structures_that_overlap(outlines, file_label)
    parts: list[tuple[Structure, int | None]] = [(structure, None) for structure in outlines]
    if len(outlines) == 1:
        ((structure, pieces),) = outlines.items()
        if pieces.count:
            parts = [(structure, piece) for piece in pieces.lesion_numbers() or [1]]

    lesions = []
    for number, (structure, piece) in enumerate(parts, start=1):
        name = structure.name
        has_name = structure.has_name or len(outlines) > 1
        if piece and len(parts) > 1:
            name = f"piece {piece}"
            has_name = False
        volume_cm3, centre = outlines[structure].locate(piece)
        centre_mm = scan.image.TransformContinuousIndexToPhysicalPoint(centre.tolist())
        lesion = Lesion(
            number=number,
            name=name,
            has_name=has_name,
            is_alone=len(parts) == 1,
            volume_cm3=float(_three_figures(volume_cm3)),
            centre_mm=(np.round(centre_mm, _CENTRE_DECIMALS) + 0.0).tolist(),  # The sum turns -0.0 into 0.0.
        )
        label = label_of_outline([structure], file_label)
        if not lesion.is_alone and piece:
            label = f"{label} ({lesion.describe()})"
        elif not lesion.is_alone and not structure.has_name:
            label = f"{label} ({name})"
        lesions.append(
            LesionVoxels(lesion, structure.name, outlines[structure], piece, label, structure.origin)
        )
    return lesions


def _refuse_structures_that_overlap(outlines: Mapping[Structure, OutlinePieces], file_label: str) -> None:
    """Refuse a copy of a lesion, a margin around it or a sum of several, which would count it twice."""
    overlaps = []
    for one, other in combinations(outlines, 2):
        fraction = outlines[one].fraction_shared_with(outlines[other])
        if fraction > _MOST_SHARED_FRACTION:
            overlaps.append(f"{one.name} with {other.name} ({fraction:.0%} of the smaller)")
    if overlaps:
        raise InputError(
            f"In {file_label}, some structures share their voxels, so they are not separate lesions: "
            f"{listing(overlaps)}. Choose just one structure for each lesion (--structure)."
        )


def find_again(wanted: Lesion | None, candidates: Sequence[LesionVoxels], label: str) -> LesionVoxels:
    """Find a lesion by its position, since another sequence or reader may number the lesions otherwise.

    If none is wanted, the outline must have just one. `label` is what messages call the outline.
    """
    if len(candidates) == 1 and (wanted is None or wanted.is_alone):
        return candidates[0]
    if wanted is None:
        lesions = listing(candidate.lesion.describe() for candidate in candidates)
        raise InputError(
            f"{label} holds {len(candidates)} lesions: {lesions}. Only one can be measured here. Name its "
            "structure (--structure), or set scans.lesions to together or largest."
        )

    def distance_mm(candidate: LesionVoxels) -> float:
        return float(np.linalg.norm(np.subtract(candidate.lesion.centre_mm, wanted.centre_mm)))

    near = [candidate for candidate in candidates if distance_mm(candidate) <= wanted.reach_mm]
    if not near:
        raise InputError(
            f"{label} has no lesion at {wanted.position}, where {wanted.describe()} lies. Outline it there "
            "too."
        )
    namesakes = [candidate for candidate in near if wanted.has_name and candidate.lesion.name == wanted.name]
    return min(namesakes or near, key=distance_mm)


def _number_pieces(mask: np.ndarray) -> np.ndarray:
    """Give each voxel the number of its piece, or 0 outside the mask."""
    if mask.size == 0:
        return mask
    corners_connect = True
    pieces = sitk.ConnectedComponent(sitk.GetImageFromArray(mask), corners_connect)
    largest_first = sitk.RelabelComponent(pieces)
    return sitk.GetArrayFromImage(largest_first)


def _three_figures(value: float) -> str:
    """Write a number to three significant figures, as 1230 rather than 1.23e+03."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:g}"
