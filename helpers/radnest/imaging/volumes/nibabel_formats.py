"""This module reads with nibabel what ITK cannot, or cannot check for damage.

That is NIfTI-2, NIfTI in two files or with sheared axes, Analyze, FreeSurfer's MGH, MINC-1, Philips' PAR/REC
and AFNI. nibabel is slow to import, so this module is imported only when such a file is met.
"""

import errno
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.files import limits
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.positions import nifti_affine_to_lps
from radnest.imaging.volumes.shapes import check_one_grey_volume

_ROUNDING_SHEAR = 1e-5


def read_with_nibabel(path: Path, name: str) -> tuple[sitk.Image, list[str]]:
    """Give a file's image, and notes. Slightly sheared axes are squared. Damage raises an OSError."""
    try:
        return _read(path, name)
    except (InputError, MemoryError, OSError):
        raise
    except Exception as error:  # Each of nibabel's formats has errors of its own.
        raise OSError(errno.EIO, "The file cannot be parsed.") from error


def _read(path: Path, name: str) -> tuple[sitk.Image, list[str]]:
    volume: Any = nibabel.load(path)
    shape = tuple(int(length) for length in volume.shape)
    colour_channels = volume.get_data_dtype().names or ("grey",)
    check_one_grey_volume(shape, len(colour_channels), name)
    limits.check_voxels(shape, name)

    affine = _to_lps(volume.affine, volume)
    voxels_have_volume = np.abs(np.linalg.det(affine)) > 0
    if not voxels_have_volume or grids.shear_of(affine) > grids.MAX_SHEAR:
        raise InputError(
            f"The axes of {name} are far from perpendicular, as after a tilted gantry or an affine "
            "registration. Resample it to a regular grid, for instance in 3D Slicer."
        )
    notes = []
    if grids.shear_of(affine) > _ROUNDING_SHEAR:
        notes.append(f"The axes of {name} were slightly sheared and were squared.")

    shape_xyz = (*shape, 1)[:3]
    voxels_zyx = np.asanyarray(volume.dataobj).reshape(shape_xyz).T
    native_type = voxels_zyx.dtype.newbyteorder("=")
    return grids.make_image(voxels_zyx.astype(native_type), affine), notes


def stated_affines(path: Path) -> list[np.ndarray]:
    """Give the positions that a file's header states. An Analyze header has none, and a NIfTI up to two."""
    volume: Any = nibabel.load(path)
    if isinstance(volume, nibabel.Nifti1Pair):
        forms = [volume.get_qform(coded=True), volume.get_sform(coded=True)]
        return [_to_lps(affine, volume) for affine, code in forms if code > 0]
    if isinstance(volume, nibabel.AnalyzeImage):
        return []
    return [_to_lps(volume.affine, volume)]


def _to_lps(affine: np.ndarray, volume: Any) -> np.ndarray:
    units = 0
    if isinstance(volume, nibabel.Nifti1Pair):
        units = int(volume.header["xyzt_units"])
    return nifti_affine_to_lps(affine, units)
