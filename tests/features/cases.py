"""Synthetic scans, and comparison with reference values."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from radnest.imaging.case import Case

MESH = ("_shape_MeshVolume", "_shape_SurfaceArea", "_shape_SurfaceVolumeRatio", "_shape_Sphericity")


def case_of(voxels, mask, spacing=(1, 1, 1), direction=None):
    """Arrays and spacing in z, y, x order."""
    images = [sitk.GetImageFromArray(voxels), sitk.GetImageFromArray(mask.astype(np.uint8))]
    for image in images:
        image.SetSpacing([float(step) for step in spacing[::-1]])
        image.SetOrigin((-31.7, 12.3, 5.9))
        if direction is not None:
            image.SetDirection(np.ravel(direction).tolist())
    return Case(*images)


def read_case(scan, mask):
    return Case(sitk.ReadImage(scan), sitk.ReadImage(mask) == 1)


def distances(shape, spacing=(1, 1, 1), centre=None):
    """Each voxel's distance in millimetres from a point given in voxels."""
    centre = (np.array(shape) - 1) / 2 if centre is None else centre
    axes = np.ogrid[tuple(slice(side) for side in shape)]
    return np.sqrt(sum(((at - c) * step) ** 2 for at, c, step in zip(axes, centre, spacing, strict=True)))


def head(seed=0, shape=(24, 64, 60), spacing=(2.5, 0.8, 0.8), radius=9):
    """A textured ball with a bright, lumpy tumour, in noisy air: voxels, mask and spacing."""
    rng = np.random.default_rng(seed)
    texture = ndimage.gaussian_filter(rng.normal(size=shape), 1.5 / np.array(spacing))
    texture /= texture.std()
    body = distances(shape, spacing) < 0.45 * min(np.multiply(shape, spacing))
    mask = distances(shape, spacing, np.multiply(shape, [0.52, 0.45, 0.55])) + texture < radius
    voxels = body * (400 + 40 * texture) + 250 * mask + np.abs(rng.normal(0, 8, shape))
    return voxels.astype(np.int16), mask, spacing


def assert_same_features(found, expected, mesh=0.01):
    assert list(found) == list(expected), set(found) ^ set(expected)
    wrong = {
        name: (found[name], value)
        for name, value in expected.items()
        if found[name] != pytest.approx(value, rel=mesh if name.endswith(MESH) else 1e-6, abs=1e-10)
    }
    assert not wrong, wrong
