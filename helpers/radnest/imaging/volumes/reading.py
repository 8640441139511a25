"""This module reads NIfTI, NRRD and MHA files as three-dimensional images, or refuses them with a reason."""

import errno
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from isal import isal_zlib

from radnest.errors import InputError
from radnest.imaging.files import filenames, limits
from radnest.imaging.inventory.candidates import Series
from radnest.imaging.volumes import file_integrity, grids
from radnest.imaging.volumes.scan import Scan
from radnest.imaging.volumes.silence import silence_stderr
from radnest.region import bounding_box

SLICER_SEGMENTATION_KEY = "Segment0_ID"
"""A header with this key belongs to a 3D Slicer segmentation."""

_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
_NIFTI_LENGTH_UNIT_BITS = 0b111
_MM_PER_NIFTI_UNIT = {1: 1000, 3: 0.001}
"""NIfTI's codes for metres and micrometres, which ITK converts and nibabel does not."""


def list_volume_series(files: Mapping[str, Path]) -> list[Series]:
    """Give a series for each file. A lone file is named only by the sequence that its name gives, if any."""
    if len(files) > 1:
        names = filenames.distinguishing_names(list(files))
    else:
        names = [" ".join(filenames.sequence_words(filenames.stem(file))) for file in files]

    series = []
    for name, (file, path) in zip(names, files.items(), strict=True):
        count_undefined = None
        if _is_nifti(path):
            count_undefined = partial(_count_undefined_in_nifti, path)
        read = partial(_read_scan, path, file)
        series.append(
            Series(name, read, aliases=(filenames.stem(file),), count_undefined=count_undefined, path=path)
        )
    return series


def _read_scan(path: Path, name: str) -> Scan:
    image, notes = read_volume(path, name)
    return Scan(image, notes)


@silence_stderr()
def read_volume(path: Path, name: str, allow_layers: bool = False) -> tuple[sitk.Image, list[str]]:
    """Give a file's three-dimensional image, and notes on what was mended. Messages call the file `name`.

    A file with several values in each voxel is refused. With `allow_layers`, the layers of a Slicer
    segmentation are the exception.
    """
    try:
        return _read_checked(path, name, allow_layers)
    except (RuntimeError, EOFError, OSError, isal_zlib.error) as error:  # type: ignore[misc]
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise  # A full disk is no fault of the file, which will be tried again.
        raise InputError(
            f"{name} cannot be read: it is damaged, was cut short in copying, or is not the format that its "
            "name says. Export or copy it again."
        ) from error


def _read_checked(path: Path, name: str, allow_layers: bool) -> tuple[sitk.Image, list[str]]:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
    except RuntimeError as error:
        if "orthonormal" not in str(error):
            raise
        image = _read_sheared_nifti(path, name)
        return image, [f"The axes of {name} were slightly sheared and were squared."]

    geometry = [*reader.GetOrigin(), *reader.GetSpacing(), *reader.GetDirection()]
    if not np.isfinite(geometry).all():
        raise InputError(f"The header of {name} gives no valid position or voxel size. Export it again.")
    values_per_voxel = reader.GetNumberOfComponents()
    if allow_layers and reader.HasMetaDataKey(SLICER_SEGMENTATION_KEY):
        values_per_voxel = 1
    _check_one_grey_volume(reader.GetSize(), values_per_voxel, name)
    limits.check_voxels((*reader.GetSize(), reader.GetNumberOfComponents()), name)

    if _is_nifti(path):
        image = file_integrity.read_nifti(path, reader)
    else:
        image = file_integrity.read_nrrd_or_mha(path, reader)

    # A NIfTI file may declare vectors, and yet hold one value in each voxel.
    if "vector" in image.GetPixelIDTypeAsString() and image.GetNumberOfComponentsPerPixel() == 1:
        image = sitk.VectorIndexSelectionCast(image)
    return _with_three_axes(image), []


def _is_nifti(path: Path) -> bool:
    return path.name.endswith((".nii", ".nii.gz"))


def _check_one_grey_volume(size: tuple[int, ...], values_per_voxel: int, name: str) -> None:
    if values_per_voxel > 1:
        raise InputError(
            f"{name} holds {values_per_voxel} values a voxel, as a colour (RGB) picture or a series of "
            "volumes does. Export one volume in its original grey values."
        )
    volumes = math.prod(size[3:])
    if volumes > 1:
        raise InputError(
            f"{name} has a fourth axis with {volumes} volumes, such as time points or echoes. "
            "Export the one to be measured as a file of its own."
        )


def _with_three_axes(image: sitk.Image) -> sitk.Image:
    """Make a single slice of a two-dimensional image, or drop the axes of length 1 after the third."""
    extra_axes = image.GetDimension() - 3
    if extra_axes < 0:
        return sitk.JoinSeries([image])
    if extra_axes == 0:
        return image
    first_volume = (slice(None),) * 3 + (0,) * extra_axes
    return image[first_volume]


def _read_sheared_nifti(path: Path, name: str) -> sitk.Image:
    """Read a file whose axes ITK refuses as not perpendicular, and square them if the shear is slight."""
    import nibabel

    nifti = nibabel.Nifti1Image.from_filename(path)
    colour_channels = nifti.get_data_dtype().names or ("grey",)
    _check_one_grey_volume(nifti.shape, len(colour_channels), name)
    limits.check_voxels(nifti.shape, name)

    unit_code = int(nifti.header["xyzt_units"]) & _NIFTI_LENGTH_UNIT_BITS
    affine = _RAS_TO_LPS @ nifti.affine
    affine[:3] *= _MM_PER_NIFTI_UNIT.get(unit_code, 1)
    voxels_have_volume = np.abs(np.linalg.det(affine)) > 0
    if not voxels_have_volume or grids.shear_of(affine) > grids.MAX_SHEAR:
        raise InputError(
            f"The axes of {name} are far from perpendicular, as after a tilted gantry or an affine "
            "registration. Resample it to a regular grid, for instance in 3D Slicer."
        )

    shape_xyz = (*nifti.shape, 1)[:3]
    voxels_zyx = np.asanyarray(nifti.dataobj).reshape(shape_xyz).T
    native_type = voxels_zyx.dtype.newbyteorder("=")
    return grids.make_image(voxels_zyx.astype(native_type), affine)


def _count_undefined_in_nifti(path: Path, mask: np.ndarray) -> int:
    """Count the NaN and infinite voxels under a mask. ITK reads them as 0, so the file is looked at again."""
    import nibabel

    box = bounding_box(mask)
    stored_xyz = nibabel.load(path).dataobj.reshape(mask.shape[::-1])  # type: ignore[attr-defined]
    stored_in_box = stored_xyz[box[::-1]].T
    under_mask = stored_in_box[mask[box] > 0]
    return int(np.count_nonzero(~np.isfinite(under_mask)))
