"""This module gives the positions that a volume's header states, which may be none, one or two.

A NIfTI header has two places for the position, the qform and the sform. Programs differ in which they read
and which they update, so a mask may have been drawn by either.
"""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from radnest.imaging.volumes import grids
from radnest.imaging.volumes.file_integrity import NIFTI_HEADER_BYTES, open_unpacked

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])

_LENGTH_UNIT_BITS = 0b111
_MM_PER_UNIT = {1: 1000, 3: 0.001}
"""NIfTI's codes for metres and micrometres."""

_NIFTI_1_FIELDS = np.dtype(
    {
        "names": [
            "sizeof_hdr",
            "pixdim",
            "xyzt_units",
            "qform_code",
            "sform_code",
            "quatern",
            "qoffset",
            "srow",
        ],
        "formats": ["i4", "4f4", "u1", "i2", "i2", "3f4", "3f4", "(3,4)f4"],
        "offsets": [0, 76, 123, 252, 254, 256, 268, 280],
        "itemsize": NIFTI_HEADER_BYTES,
    }
)
"""These fields of nifti1.h are read directly, since importing nibabel takes longer than reading a scan."""

_SAME_ORIGIN_VOXELS = 0.1
_SAME_STEP = 0.003
"""A quaternion in single precision gives a step along an axis to within about this fraction."""


def nifti_affine_to_lps(affine: np.ndarray, xyzt_units: int) -> np.ndarray:
    """Give a NIfTI affine in millimetres, and in the directions that `grids` uses."""
    in_lps = RAS_TO_LPS @ affine
    in_lps[:3] *= _MM_PER_UNIT.get(xyzt_units & _LENGTH_UNIT_BITS, 1)
    return in_lps


def nifti_1_affines(path: Path) -> list[np.ndarray] | None:
    """Give the qform and the sform, as far as they are set. If the file is not NIfTI-1, None is given."""
    with open_unpacked(path) as stream:
        content = stream.read(NIFTI_HEADER_BYTES)
    header = np.frombuffer(content, _NIFTI_1_FIELDS)[0]
    if header["sizeof_hdr"] != NIFTI_HEADER_BYTES:
        header = np.frombuffer(content, _NIFTI_1_FIELDS.newbyteorder())[0]
    if header["sizeof_hdr"] != NIFTI_HEADER_BYTES:
        return None

    affines = []
    if header["qform_code"] > 0 and np.isfinite(header["quatern"]).all():
        affines.append(_qform(header))
    if header["sform_code"] > 0:
        affines.append(np.vstack([header["srow"], [0, 0, 0, 1]]))
    return [nifti_affine_to_lps(affine, int(header["xyzt_units"])) for affine in affines]


def _qform(header: np.void) -> np.ndarray:
    """Give the affine of nifti1.h's "method 2": a rotation, the voxel sizes, and perhaps a flip of z."""
    imaginary = header["quatern"].astype(float)
    real = np.sqrt(max(1 - imaginary @ imaginary, 0))
    quaternion = np.append(imaginary, real)
    rotation = sitk.VersorTransform((quaternion / np.linalg.norm(quaternion)).tolist()).GetMatrix()
    steps = np.abs(header["pixdim"][1:])
    if header["pixdim"][0] < 0:
        steps[2] *= -1
    affine = np.eye(4)
    affine[:3, :3] = np.reshape(rotation, (3, 3)) * steps
    affine[:3, 3] = header["qoffset"]
    return affine


def contradicting(stated: list[np.ndarray], image: sitk.Image) -> list[np.ndarray]:
    """Give those of the stated affines that are usable, and are not the one that the image was given."""
    position_to_index = np.linalg.inv(grids.affine_of(image))
    others = []
    for affine in stated:
        if not np.isfinite(affine).all() or np.linalg.det(affine) == 0:
            continue
        error = np.abs(position_to_index @ affine - np.eye(4))
        spacing = np.array(image.GetSpacing())
        step_errors = error[:3, :3] * spacing[:, None] / spacing
        step_errors[:, np.array(image.GetSize()) == 1] = 0
        tolerance = _SAME_STEP + min(grids.shear_of(affine), grids.MAX_SHEAR)
        if error[:3, 3].max() > _SAME_ORIGIN_VOXELS or step_errors.max() > tolerance:
            others.append(affine)
    return others
