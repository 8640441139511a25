"""The order of preparation: orient, correct the bias field, find the intensity scale, cut out each region."""

from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.case import Case
from radnest.imaging.preparation import bias
from radnest.imaging.preparation.intensity import find_scaling, stretched, without_padding
from radnest.imaging.preparation.orientation import Orientation
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.prepared import Prepared
from radnest.imaging.preparation.regions import Cutter
from radnest.protocol.measuring import PreparationSettings, RegionName
from radnest.region import Box, Region, bounding_box, moved, spanning, whole, widened

_PICTURE_MARGIN_MM = 15
_PICTURE_VOXELS_A_SIDE = 192


def prepare_case(case: Case, settings: PreparationSettings) -> Prepared:
    lps = Orientation.to_lps(case.image)
    turn = lps if settings.orientation == "lps" else Orientation()
    scan, tumour, spacing = turn.voxels(case.image), turn.voxels(case.mask), turn.spacing(case.image)
    box = _box_of(tumour, "outline")
    inside = scan[box][tumour[box] > 0]
    picture = _picture(case, lps, box if turn == lps else bounding_box(lps.voxels(case.mask)))
    field = _scanned_field(scan, box) if settings.grid_anchor == "tumour" else whole(scan)
    if settings.bias_correction:
        scan = bias.corrected(scan, spacing, settings.bias_grid_mm)
    scaling = find_scaling(scan, tumour, spacing, settings)
    as_pyradiomics = (settings.orientation, settings.grid_anchor) == ("stored", "scan")
    beside = (
        case.brain if {"rim", "edge"} & set(settings.regions) else None,
        case.rim if "rim" in settings.regions else None,
    )
    brain, rim = (None if mask is None else _on_grid(mask, case, turn)[field] for mask in beside)
    patch = Patch(scan[field], tumour[field], brain, rim, spacing, scaling)
    box = moved(box, [-side.start for side in field])
    return Prepared(
        regions=_regions(patch, box, settings, case.image if as_pyradiomics else None),
        picture=picture,
        patch=patch.cropped(box, settings),
        volume_cm3=float(inside.size * spacing.prod() / 1000),
        notes=list(case.notes),
        flags=[*case.flags, *_doubts(inside)],
    )


def regions_of_patch(patch: Patch, settings: PreparationSettings) -> dict[str, Region]:
    """For a patch whose outline was changed."""
    box = _box_of(patch.tumour, "outline")
    if settings.rescale_within_mm is not None:
        scaling = stretched(patch.scaling, patch.scan, patch.tumour, patch.spacing, settings)
        patch = replace(patch, scaling=scaling)
    return _regions(patch, box, settings, None)


def _regions(
    patch: Patch, box: Box, settings: PreparationSettings, geometry: sitk.Image | None
) -> dict[str, Region]:
    cutter = Cutter(patch.scan, patch.spacing, patch.scaling, settings, geometry, patch.corner)
    return {name: _cut(cutter, name, patch.tumour, box, patch.brain, patch.rim) for name in settings.regions}


def _doubts(inside: np.ndarray) -> list[str]:
    if inside.min() < inside.max():
        return []
    return [
        f"Every voxel in the outline has the same value ({inside[0]:g}), so its intensity and texture "
        "features mean nothing. Check that the scan and the outline belong together."
    ]


def _scanned_field(scan: np.ndarray, tumour: Box) -> Box:
    """The scan without blank borders, whose step would ring into a tumour that lies next to them.

    A phantom that is blank all around its tumour stays whole.
    """
    field = spanning(without_padding(scan), tumour)
    return whole(scan) if field == tumour else field


def _cut(
    cutter: Cutter, name: RegionName, tumour: np.ndarray, box: Box, brain: np.ndarray | None,
    rim: np.ndarray | None,
) -> Region:  # fmt: skip
    settings = cutter.settings
    if name == "tumour":
        return cutter.outlined(name, tumour, box)
    if name == "2d":
        return cutter.largest_slice(tumour, box)
    if name == "edge":
        return cutter.shell(name, tumour, box, settings.edge_inside_mm, settings.edge_outside_mm, brain)
    if rim is not None:
        return cutter.outlined(name, rim, _box_of(rim, "edited rim"))
    return cutter.shell(name, tumour, box, 0, settings.rim_mm, brain)


def _box_of(mask: np.ndarray, what: str) -> Box:
    try:
        return bounding_box(mask)
    except IndexError:
        raise InputError(f"The {what} has 0 voxels on the scan. Export it again.") from None


def _on_grid(mask: sitk.Image, case: Case, turn: Orientation) -> np.ndarray:
    on_grid = sitk.Resample(mask != 0, case.image, interpolator=sitk.sitkNearestNeighbor)
    return turn.voxels(on_grid).copy()


def _picture(case: Case, lps: Orientation, tumour_box: Box) -> Region:
    scan, spacing = lps.voxels(case.image), lps.spacing(case.image)
    box = widened(tumour_box, _PICTURE_MARGIN_MM / spacing, scan.shape)
    steps = [-(-(side.stop - side.start) // _PICTURE_VOXELS_A_SIDE) for side in box]
    thinned = tuple(slice(side.start, side.stop, step) for side, step in zip(box, steps, strict=True))
    mask = np.ascontiguousarray(lps.voxels(case.mask)[thinned] > 0)
    return Region(np.array(scan[thinned], order="C"), mask, mask, tuple((spacing * steps).tolist()))
