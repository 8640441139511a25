"""This module decides where a mask file lies on a scan, and refuses it if the headers leave that in doubt.

A "mapping" here is the affine that takes an index of the mask to an index of the scan.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.scan import HeaderPosition, Scan

_SAME_VOXEL = 0.5
"""An index that moves by less than this still falls in the same voxel."""
_ADVICE = "Open both in a viewer such as 3D Slicer, check that the outline fits, and save both from there."


@dataclass(frozen=True)
class MaskGrid:
    """This is the whole grid of a mask file, as its header describes it."""

    file: str
    shape: tuple[int, ...]
    affine: np.ndarray
    position: HeaderPosition

    def affine_on(self, scan: Scan) -> np.ndarray:
        """Give the affine that puts the mask in its place on the scan's image.

        If a header gives two positions, the reading is taken under which the two files' voxels coincide.
        """
        if not self.position.other_affines and not scan.position.other_affines:
            return self.affine
        mappings = self._possible_mappings(scan)
        on_whole_grid = [mapping for mapping in mappings if self._fills(mapping, scan)]
        on_lattice = [mapping for mapping in mappings if grids.is_same_lattice(mapping, self.shape)]
        best = on_whole_grid or on_lattice or mappings
        if not all(self._agree(best[0], mapping) for mapping in best):
            raise InputError(
                f"The header of the scan or of {self.file} gives two positions that differ (its qform and "
                f"sform), and nothing tells by which the outline was drawn. {_ADVICE}"
            )
        scan.notes.append(
            f"The header of the scan or of {self.file} gives two positions (its qform and sform). "
            "The one that both files share was used."
        )
        return grids.affine_of(scan.image) @ best[0]

    def check_has_position(self, affine: np.ndarray, scan: Scan) -> None:
        """Refuse a mask that is not on the scan's grid, if either file lacks a real position."""
        mapping = _mapping(affine, grids.affine_of(scan.image))
        if self._fills(mapping, scan):
            return
        is_cropped = self.shape != _shape_of(scan.image) and grids.is_same_lattice(mapping, self.shape)
        has_default = (
            np.allclose(np.abs(affine), np.eye(4)) and any(scan.image.GetOrigin()) and not is_cropped
        )
        if not scan.position.is_stated:
            raise InputError(
                f"The scan's header gives no position, so {self.file} cannot be placed. {_ADVICE}"
            )
        if not self.position.is_stated or (has_default and not self._was_drawn_on_another(affine, scan)):
            raise InputError(
                f"The header of {self.file} gives no position, or only a default one, so it cannot be placed "
                f"on the scan. {_ADVICE}"
            )

    def check_size_fits_position(self, affine: np.ndarray, scan: Scan) -> None:
        """Refuse a mask that has the scan's array size and another geometry, unless another series has that.

        Such a mask was most likely drawn on the scan's own voxels, and saved with a wrong header.
        """
        if sorted(self.shape) != sorted(_shape_of(scan.image)):
            return
        mapping = _mapping(affine, grids.affine_of(scan.image))
        if self._fills(mapping, scan) or self._was_drawn_on_another(affine, scan):
            return
        raise InputError(
            f"{self.file} has the scan's array size but another position, direction or voxel size, so one of "
            "the headers may be wrong. If it was drawn on another sequence, give the folder that holds that "
            "one too. Otherwise export the scan and the outline again from one program."
        )

    def _possible_mappings(self, scan: Scan) -> list[np.ndarray]:
        """Give a mapping for each way to read the two headers, or just one if they are alike."""
        mask_affines = [self.affine, *self.position.other_affines]
        scan_affines = [grids.affine_of(scan.image), *scan.position.other_affines]
        if len(mask_affines) == len(scan_affines):
            form_by_form = list(map(_mapping, mask_affines, scan_affines))
            if all(self._agree(form_by_form[0], mapping) for mapping in form_by_form):
                return form_by_form[:1]
        return [_mapping(*affines) for affines in product(mask_affines, scan_affines)]

    def _agree(self, first: np.ndarray, second: np.ndarray) -> bool:
        """Tell whether two mappings put every voxel of the mask in the same place."""
        differences = grids.transform_points(grids.corner_indices(self.shape), first - second)
        return bool(np.abs(differences).max() < _SAME_VOXEL)

    def _fills(self, mapping: np.ndarray, scan: Scan) -> bool:
        """Tell whether the mask has one voxel for each of the scan's, in any order of the axes."""
        scan_shape = _shape_of(scan.image)
        if sorted(self.shape) != sorted(scan_shape):
            return False
        corners = grids.transform_points(grids.corner_indices(self.shape), mapping)
        nearest_voxels = set(map(tuple, np.round(corners)))
        return nearest_voxels == set(map(tuple, grids.corner_indices(scan_shape)))

    def _was_drawn_on_another(self, affine: np.ndarray, scan: Scan) -> bool:
        """Tell whether another series of the patient has exactly the mask's grid."""
        for read in scan.other_series:
            try:
                other = read()
            except InputError:
                continue
            if self._fills(_mapping(affine, grids.affine_of(other.image)), other):
                return True
        return False


def _mapping(mask_affine: np.ndarray, scan_affine: np.ndarray) -> np.ndarray:
    return np.linalg.inv(scan_affine) @ mask_affine


def _shape_of(image: sitk.Image) -> tuple[int, ...]:
    return image.GetSize()[::-1]
