"""The order of preparation: orient, correct the bias field, find the intensity scale, cut out each region."""

import math
from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from radnest.imaging.case import Case
from radnest.imaging.preparation.bias import correct_bias_field
from radnest.imaging.preparation.intensity import box_without_padding, find_scaling, with_rescaling
from radnest.imaging.preparation.orientation import Orientation
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.prepared import Prepared
from radnest.imaging.preparation.regions import box_of_outline, cut_regions
from radnest.imaging.volumes.grids import affine_of_box
from radnest.protocol.measuring import PreparationSettings
from radnest.region import Box, Region, bounding_box, moved, spanning, whole, widened

_MM3_PER_CM3 = 1000
_PICTURE_MARGIN_MM = 15
_PICTURE_VOXELS_A_SIDE = 192


def prepare_case(case: Case, settings: PreparationSettings) -> Prepared:
    """Prepare one scan and its outline for measuring."""
    # 1. Orient the arrays, and take what is needed from the scan as it came.
    orientation = Orientation()
    if settings.orientation == "lps":
        orientation = Orientation.to_lps(case.image)
    scan = orientation.voxels(case.image)
    tumour = orientation.voxels(case.mask)
    spacing = orientation.spacing(case.image)
    tumour_box = box_of_outline(tumour, "outline")
    tumour_intensities = scan[tumour_box][tumour[tumour_box] > 0]
    picture = _make_picture(case, orientation, tumour_box)
    field_of_view = _field_of_view(scan, tumour_box, settings)

    # 2. Correct the bias field.
    if settings.bias_correction:
        scan = correct_bias_field(scan, spacing, settings.bias_grid_mm)

    # 3. Find the intensity scale.
    is_measured = None
    if case.padding is not None:
        is_measured = orientation.voxels(case.padding) == 0
    scaling = find_scaling(scan, tumour, spacing, settings, is_measured)

    # 4. Cut out, scale and resample each region.
    brain = None
    if case.brain is not None and ("rim" in settings.regions or "edge" in settings.regions):
        brain = _on_grid_of_scan(case.brain, case, orientation)[field_of_view]
    rim = None
    if case.rim is not None and "rim" in settings.regions:
        rim = _on_grid_of_scan(case.rim, case, orientation)[field_of_view]
    if is_measured is not None and ("rim" in settings.regions or "edge" in settings.regions):
        # Padding bounds the regions around the tumour, just as a brain mask does.
        brain = _within(brain, is_measured[field_of_view])
        if rim is not None:
            rim = _within(rim, is_measured[field_of_view])
    affine = affine_of_box(orientation.affine(case.image), field_of_view)
    patch = Patch(scan[field_of_view], tumour[field_of_view], brain, rim, spacing, scaling, affine=affine)
    box_in_patch = moved(tumour_box, [-side.start for side in field_of_view])
    itk_scan = None
    if settings.orientation == "stored" and settings.grid_anchor == "scan":
        # These are PyRadiomics' settings, so its grid is reproduced exactly.
        itk_scan = case.image
    regions = cut_regions(patch, box_in_patch, settings, itk_scan)

    return Prepared(
        regions=regions,
        picture=picture,
        patch=patch.cropped(box_in_patch, settings),
        volume_cm3=float(tumour_intensities.size * spacing.prod() / _MM3_PER_CM3),
        notes=list(case.notes),
        flags=[*case.flags, *_flags_for_uniform_tumour(tumour_intensities)],
        structure=case.structure,
        acquisition=case.acquisition,
        outline_origin=case.outline_origin,
        day=case.day,
        found_modality=case.found_modality,
    )


def regions_of_patch(patch: Patch, settings: PreparationSettings) -> dict[str, Region]:
    """Cut the regions again from a kept patch whose outline was changed.

    A rescaling that depends on the tumour's surroundings is worked out again for the new outline.
    """
    tumour_box = box_of_outline(patch.tumour, "outline")
    if settings.rescale_within_mm is not None:
        scaling = with_rescaling(patch.scaling, patch.scan, patch.tumour, patch.spacing, settings)
        patch = replace(patch, scaling=scaling)
    return cut_regions(patch, tumour_box, settings)


def _field_of_view(scan: np.ndarray, tumour_box: Box, settings: PreparationSettings) -> Box:
    """Give the part of the scan that resampling may draw on.

    Blank borders are left out, since a spline overshoots at their edge and would alter a tumour beside it.
    A phantom that is blank all around its tumour stays whole, and so does a scan whose corner is the anchor.
    """
    if settings.grid_anchor == "scan":
        return whole(scan)
    scanned = spanning(box_without_padding(scan), tumour_box)
    if scanned == tumour_box:
        return whole(scan)
    return scanned


def _on_grid_of_scan(mask: sitk.Image, case: Case, orientation: Orientation) -> np.ndarray:
    resampled = sitk.Resample(mask != 0, case.image, interpolator=sitk.sitkNearestNeighbor)
    # A view would not outlive the resampled image.
    return orientation.voxels(resampled).copy()


def _within(mask: np.ndarray | None, bounds: np.ndarray) -> np.ndarray:
    """Give the part of a mask that lies within the bounds. No mask stands for the whole scan."""
    if mask is None:
        return bounds
    return (mask > 0) & bounds


def _make_picture(case: Case, orientation: Orientation, tumour_box: Box) -> Region:
    """Crop the tumour and its surroundings with LPS axes, skipping voxels if the crop would be large.

    `tumour_box` is in the given orientation.
    """
    lps = Orientation.to_lps(case.image)
    scan = lps.voxels(case.image)
    tumour = lps.voxels(case.mask)
    spacing = lps.spacing(case.image)
    if orientation != lps:
        tumour_box = bounding_box(tumour)

    box = widened(tumour_box, _PICTURE_MARGIN_MM / spacing, scan.shape)
    steps = [math.ceil((side.stop - side.start) / _PICTURE_VOXELS_A_SIDE) for side in box]
    thinned = tuple(slice(side.start, side.stop, step) for side, step in zip(box, steps, strict=True))
    mask = np.ascontiguousarray(tumour[thinned] > 0)
    return Region(np.array(scan[thinned], order="C"), mask, mask, tuple((spacing * steps).tolist()))


def _flags_for_uniform_tumour(intensities: np.ndarray) -> list[str]:
    if intensities.min() < intensities.max():
        return []
    return [
        f"Every voxel in the outline has the same value ({intensities[0]:g}), so its intensity and texture "
        "features mean nothing. Check that the scan and the outline belong together."
    ]
