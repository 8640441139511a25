"""This module checks what must hold of a scan and its outline together."""

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, counted
from radnest.imaging.inventory.candidates import Series
from radnest.imaging.outlines.lesions import MIN_LESION_VOXELS
from radnest.imaging.volumes.scan import Scan
from radnest.region import Box, bounding_box

_THICK_SLICE_MM = 5.0
_ENOUGH_SLICES = 3


def check_extent(mask: np.ndarray, box: Box, scan: Scan, name: str, allow_flat: bool) -> list[str]:
    """Refuse an outline that is too small, and give flags for one that is cut off or coarsely sliced.

    `box` is the outline's bounding box on the scan, and `mask` is cropped to it. An outline in one slice is
    too small unless `allow_flat` is set.
    """
    voxel_count = int(np.count_nonzero(mask))
    voxels = counted(voxel_count, "voxel")
    if voxel_count < MIN_LESION_VOXELS:
        raise InputError(
            f"The outline {name} has {voxels} on the scan, and at least {MIN_LESION_VOXELS} are needed. "
            "Check that the right structure was exported."
        )
    if min(mask.shape) == 1 and not allow_flat:
        raise InputError(
            f"The outline {name} lies in one slice ({voxels}), and this study measures in three dimensions. "
            "Outline every slice of the tumour, or use a 2D protocol."
        )

    flags = []
    if _reaches_edge(box, scan.image.GetSize()[::-1]):
        flags.append("The outline reaches the edge of the scan, so part of the tumour may be cut off.")

    spacing_zyx = scan.image.GetSpacing()[::-1]
    slice_axis = int(np.argmax(spacing_zyx))
    slice_spacing_mm = spacing_zyx[slice_axis]
    slices_outlined = mask.shape[slice_axis]
    if round(slice_spacing_mm, 2) > _THICK_SLICE_MM or 1 < slices_outlined < _ENOUGH_SLICES:
        flags.append(_describe_coarse_voxels(spacing_zyx, slices_outlined))
    return flags


def _describe_coarse_voxels(spacing: tuple[float, ...], voxels_across: int) -> str:
    """Word the flag. Where two equal sides are the longest, as in much PET, they are the pixels' sides."""
    shortest_mm, middle_mm, longest_mm = sorted(round(size, 2) for size in spacing)
    if shortest_mm < middle_mm == longest_mm:
        return (
            f"The pixels are large for this outline: {longest_mm:.3g} mm wide, with the outline across "
            f"{voxels_across} of them. Shape and texture are coarse."
        )
    return (
        f"The slices are thick for this outline: {max(spacing):.3g} mm apart, with the outline on "
        f"{voxels_across} of them. Shape and texture across slices are coarse."
    )


def _reaches_edge(box: Box, scan_shape: tuple[int, ...]) -> bool:
    """Tell whether the box touches a face of the scan. The two faces of a single slice do not count."""
    for side, length in zip(box, scan_shape, strict=True):
        if length > 1 and (side.start == 0 or side.stop == length):
            return True
    return False


def check_voxels_have_values(mask: np.ndarray, scan: Scan, series: Series, name: str) -> None:
    """Refuse NaN and infinite voxels inside the outline. Those outside it are set to 0, with a note."""
    voxels = sitk.GetArrayViewFromImage(scan.image)
    if voxels.dtype.kind != "f":
        return
    box = bounding_box(mask, allow_empty=True)
    inside = voxels[box][mask[box] > 0]
    undefined_count = int(np.count_nonzero(~np.isfinite(inside)))
    if series.count_undefined and (inside == 0).any():
        undefined_count = series.count_undefined(mask)  # The reader may have put these zeros for NaN.
    if undefined_count:
        raise InputError(
            f"The scan {name} has no value (NaN or infinity) in {undefined_count:,} of the outline's "
            f"{len(inside):,} voxels. Earlier processing probably left them. Use the original scan."
        )

    # The extremes show any NaN or infinity, and need no array as large as the scan.
    if np.isfinite(voxels.min()) and np.isfinite(voxels.max()):
        return
    mended = sitk.GetImageFromArray(np.nan_to_num(voxels, nan=0, posinf=0, neginf=0))
    mended.CopyInformation(scan.image)
    scan.image = mended
    scan.notes.append("Voxels without a value (NaN) outside the outline were read as 0.")
