"""This module keeps a scan's padding, which holds no measurement, out of the outline and away from it."""

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.volumes.scan import Scan
from radnest.region import bounding_box, widened

_MAX_FRACTION_PADDED = 0.1
_SURROUNDINGS_MM = 30
"""How far from the outline the regions, the filters and the interpolation are taken to reach."""


def keep_padding_out(mask: np.ndarray, scan: Scan, name: str) -> None:
    """Take any padding out of the mask, with a flag. An outline with over a tenth of padding is refused.

    Padding near the outline then gets the value of the nearest measured voxel. So there is no step for
    interpolation or a filter to carry into the tumour.
    """
    if scan.padding is None or not mask.any():
        return
    spacing_zyx = np.array(scan.image.GetSpacing()[::-1])
    box = widened(bounding_box(mask), _SURROUNDINGS_MM / spacing_zyx, mask.shape)
    is_padding = sitk.GetArrayViewFromImage(scan.padding)[box] > 0
    if not is_padding.any():
        return

    outlined_count = np.count_nonzero(mask[box])
    padded_count = np.count_nonzero(mask[box][is_padding])
    finding = (
        f"The scan {name} has only padding in {padded_count:,} of the outline's {outlined_count:,} voxels"
    )
    if padded_count > _MAX_FRACTION_PADDED * outlined_count:
        raise InputError(
            f"{finding}, which lie outside its field of view. Use a series that covers the whole tumour."
        )
    if padded_count:
        scan.flags.append(f"{finding}. They lie outside its field of view, and are not measured.")
        mask[box][is_padding] = 0

    from scipy import ndimage  # A scan without padding does without this slow import.

    nearest = ndimage.distance_transform_edt(
        is_padding, sampling=spacing_zyx, return_distances=False, return_indices=True
    )
    surroundings = sitk.GetArrayViewFromImage(scan.image)[box]
    scan.image[box[::-1]] = sitk.GetImageFromArray(surroundings[tuple(nearest)])
