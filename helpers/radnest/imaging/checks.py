"""What must hold of a scan and its outline together."""

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError, counted
from radnest.imaging import grids
from radnest.imaging.candidates import Series
from radnest.imaging.outlines.canvas import Scan
from radnest.imaging.outlines.lesions import FEWEST_VOXELS

_THICK_SLICE_MM = 5.0
_FEW_SLICES = 3


def check_extent(mask: np.ndarray, box: grids.Box, scan: Scan, name: str, allow_flat: bool) -> None:
    """`mask` is cropped to `box`, the smallest around the outline."""
    voxels, extent, shape = int(np.count_nonzero(mask)), mask.shape, scan.image.GetSize()[::-1]
    if voxels < FEWEST_VOXELS:
        raise InputError(
            f"The outline {name} has {counted(voxels, 'voxel')} on the scan, and at least {FEWEST_VOXELS} "
            "are needed. Check that the right structure was exported."
        )
    if min(extent) == 1 and not allow_flat:
        raise InputError(
            f"The outline {name} lies in one slice ({counted(voxels, 'voxel')}), and this study measures in "
            "three dimensions. Outline every slice of the tumour, or use a 2D protocol."
        )
    if any(n > 1 and (part.start == 0 or part.stop == n) for part, n in zip(box, shape, strict=True)):
        scan.flags.append("The outline reaches the edge of the scan, so part of the tumour may be cut off.")
    spacing = scan.image.GetSpacing()[::-1]
    thickest = int(np.argmax(spacing))
    if round(spacing[thickest], 2) > _THICK_SLICE_MM or (1 < extent[thickest] < _FEW_SLICES):
        scan.flags.append(
            f"The slices are thick for this outline: {spacing[thickest]:.3g} mm apart, with the outline on "
            f"{extent[thickest]} of them. Shape and texture across slices are coarse."
        )


def check_defined(mask: np.ndarray, scan: Scan, series: Series, name: str) -> None:
    """Refuse NaN and infinite voxels inside the outline, and set those outside it to 0."""
    voxels = sitk.GetArrayViewFromImage(scan.image)
    if voxels.dtype.kind != "f":
        return
    box = grids.bounding_box(mask)
    inside = voxels[box][mask[box] > 0]
    undefined = int(np.count_nonzero(~np.isfinite(inside)))
    if series.count_undefined and not inside.all():
        undefined = series.count_undefined(mask)
    if undefined:
        raise InputError(
            f"The scan {name} has no value (NaN or infinity) in {undefined:,} of the outline's "
            f"{len(inside):,} voxels. Earlier processing probably left them. Use the original scan."
        )
    if not (np.isfinite(voxels.min()) and np.isfinite(voxels.max())):
        mended = sitk.GetImageFromArray(np.nan_to_num(voxels, nan=0, posinf=0, neginf=0))
        mended.CopyInformation(scan.image)
        scan.image = mended
        scan.notes.append("Voxels without a value (NaN) outside the outline were read as 0.")
