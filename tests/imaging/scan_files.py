"""Synthetic scans and masks, and ways to save and load them."""

import zipfile

import numpy as np
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings

SHAPE = (14, 26, 30)
TILT = Rotation.from_euler("xyz", [20, -12, 31], degrees=True).as_matrix()


def placed(voxels, spacing=(0.8, 1.0, 2.0), origin=(-11.0, 7.0, 30.0), direction=None):
    image = sitk.GetImageFromArray(voxels, isVector=False)
    image.SetSpacing(spacing)
    image.SetOrigin(origin)
    image.SetDirection((np.eye(3) if direction is None else direction).ravel().tolist())
    return image


def grey(seed=0, shape=SHAPE):
    return np.random.default_rng(seed).integers(1, 900, shape).astype(np.int16)


def blob():
    """No flip or swap of axes leaves it the same."""
    voxels = np.zeros(SHAPE, np.uint8)
    voxels[3:8, 5:14, 6:20] = 1
    voxels[7:10, 12:19, 6:10] = 1
    return voxels


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    sitk.WriteImage(placed(image) if isinstance(image, np.ndarray) else image, path)
    return path


def zipped(folder, path, prefix=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, prefix + file.relative_to(folder).as_posix())
    return path


def load(scan, mask, allow_flat=False, **settings):
    return load_case(Source.at(scan), Source.at(mask), ScanSettings(**settings), allow_flat)


def load_images(folder, scan, mask, suffix=".nii.gz", **settings):
    return load(save(scan, folder / f"scan{suffix}"), save(mask, folder / f"mask{suffix}"), **settings)


def array(image):
    return sitk.GetArrayFromImage(image)


def positions(image):
    """Every voxel's centre, by ITK's reckoning."""
    grid = image.GetSize(), image.GetOrigin(), image.GetSpacing(), image.GetDirection()
    return array(sitk.PhysicalPointSource(sitk.sitkVectorFloat64, *grid))


def volume(mask):
    return np.count_nonzero(array(mask)) * np.prod(mask.GetSpacing())


def centroid(mask):
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.ComputePerimeterOff()
    shapes.Execute(mask)
    return np.array(shapes.GetCentroid(1))


def dice(first, second):
    return 2 * np.sum((first > 0) & (second > 0)) / (np.sum(first > 0) + np.sum(second > 0))
