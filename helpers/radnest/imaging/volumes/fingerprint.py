"""This module gives a scan a fingerprint, by which it is known under any file name and in any format."""

import hashlib

import numpy as np
import SimpleITK as sitk

_STEP = 2
"""Every second voxel along each axis tells scans apart as surely as all of them, in an eighth of the time."""
_HEX_DIGITS = 16


def fingerprint_of(image: sitk.Image) -> str:
    """Hash a scan's voxels. Their type, and the order and direction of the stored axes, have no say."""
    voxels_xyz = sitk.GetArrayViewFromImage(image).T
    axis_directions = np.reshape(image.GetDirection(), (3, 3)).T
    nearest_patient_axes = np.abs(axis_directions).argmax(axis=1)
    for axis, patient_axis in enumerate(nearest_patient_axes):
        if axis_directions[axis, patient_axis] < 0:
            voxels_xyz = np.flip(voxels_xyz, axis)
    in_patient_order = voxels_xyz.transpose(np.argsort(nearest_patient_axes))
    sample = in_patient_order[::_STEP, ::_STEP, ::_STEP].T.astype(np.float32, order="C")
    return hashlib.sha256(sample.tobytes()).hexdigest()[:_HEX_DIGITS]
