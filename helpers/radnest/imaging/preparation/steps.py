"""The order of preparation: orient, correct the bias field, find the intensity scale, cut out each region."""

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.case import Case
from radnest.imaging.preparation import bias
from radnest.imaging.preparation.intensity import find_scaling
from radnest.imaging.preparation.orientation import Orientation
from radnest.imaging.preparation.prepared import Prepared
from radnest.imaging.preparation.regions import Cutter
from radnest.protocol.measuring import PreparationSettings, RegionName
from radnest.region import Box, Region, bounding_box, widened

_PICTURE_MARGIN_MM = 15
_PICTURE_VOXELS_A_SIDE = 192


def prepare_case(
    case: Case, settings: PreparationSettings, brain: sitk.Image | None, rim: sitk.Image | None
) -> Prepared:
    lps = Orientation.to_lps(case.image)
    turn = lps if settings.orientation == "lps" else Orientation()
    scan, tumour, spacing = turn.voxels(case.image), turn.voxels(case.mask), turn.spacing(case.image)
    box = _box_of(tumour, "outline")
    inside = scan[box][tumour[box] > 0]
    flags = list(case.flags)
    if inside.min() == inside.max():
        flags.append(
            f"Every voxel in the outline has the same value ({inside[0]:g}), so its intensity and texture "
            "features mean nothing. Check that the scan and the outline belong together."
        )
    if settings.bias_correction:
        scan = bias.corrected(scan, spacing, settings.bias_grid_mm)
    scaling = find_scaling(scan, tumour, spacing, settings)
    cutter = Cutter(
        scan, spacing, scaling, settings, case.image if settings.orientation == "stored" else None
    )
    allowed, edited = (None if mask is None else _voxels_on_grid(mask, case, turn) for mask in (brain, rim))
    return Prepared(
        regions={name: _cut(cutter, name, tumour, box, allowed, edited) for name in settings.regions},
        picture=_picture(case, lps, box if turn == lps else bounding_box(lps.voxels(case.mask))),
        volume_cm3=float(inside.size * spacing.prod() / 1000),
        notes=list(case.notes),
        flags=flags,
    )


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
        raise InputError(f"The {what} is empty: it has 0 voxels. Export it again.") from None


def _voxels_on_grid(mask: sitk.Image, case: Case, turn: Orientation) -> np.ndarray:
    on_grid = sitk.Resample(mask != 0, case.image, interpolator=sitk.sitkNearestNeighbor)
    return turn.voxels(on_grid).copy()


def _picture(case: Case, lps: Orientation, tumour_box: Box) -> Region:
    scan, spacing = lps.voxels(case.image), lps.spacing(case.image)
    box = widened(tumour_box, _PICTURE_MARGIN_MM / spacing, scan.shape)
    steps = [-(-(side.stop - side.start) // _PICTURE_VOXELS_A_SIDE) for side in box]
    thinned = tuple(slice(side.start, side.stop, step) for side, step in zip(box, steps, strict=True))
    mask = np.ascontiguousarray(lps.voxels(case.mask)[thinned] > 0)
    return Region(
        np.array(scan[thinned], np.float32, order="C"), mask, mask, tuple((spacing * steps).tolist())
    )
