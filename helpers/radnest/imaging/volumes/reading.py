"""This module reads volume files as three-dimensional images, or refuses them with a reason."""

import errno
import locale
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from isal import isal_zlib

from radnest.errors import InputError
from radnest.imaging.files import filenames, limits, volume_files
from radnest.imaging.files.drawings import origin_in_header
from radnest.imaging.inventory.candidates import Series
from radnest.imaging.volumes import file_integrity, grids, positions
from radnest.imaging.volumes.scan import HeaderPosition, Scan
from radnest.imaging.volumes.shapes import check_one_grey_volume, with_three_axes
from radnest.imaging.volumes.silence import silence_stderr
from radnest.region import bounding_box

SLICER_SEGMENTATION_KEY = "Segment0_ID"
"""A header with this key belongs to a 3D Slicer segmentation."""
ORIGIN_KEY = "radnest_origin"
"""Under this key an image says how it came about, if it is an outline that was made in radnest."""

_NIBABEL_SUFFIXES = (".hdr", ".hdr.gz", ".nii.bz2", ".mgh", ".mgz", ".par", ".head", ".mnc.gz")
_SAME_VOXEL_SIZE = 0.01
_MINC_1_MARKER = b"CDF"
_EARLY_SLICER_DIMENSION = 4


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
    scan = Scan(image, notes, position=read_position(path, image))
    for affine in scan.position.other_affines:
        other_spacing = np.linalg.norm(affine[:3, :3], axis=0)
        if not np.allclose(other_spacing, image.GetSpacing(), rtol=_SAME_VOXEL_SIZE):
            scan.flags.append(f"The header of {name} gives two voxel sizes, so volumes may be wrong.")
    return scan


@silence_stderr()
def read_position(path: Path, image: sitk.Image) -> HeaderPosition:
    """Give what the header of a file, which has been read as `image`, says about its position."""
    stated = None
    if _is_nifti(path):
        stated = positions.nifti_1_affines(path)
    elif not _needs_nibabel(path):
        return HeaderPosition()
    if stated is None:
        from radnest.imaging.volumes.nibabel_formats import stated_affines

        stated = stated_affines(path)
    return HeaderPosition(bool(stated), positions.contradicting(stated, image))


@silence_stderr()
def read_volume(path: Path, name: str, allow_layers: bool = False) -> tuple[sitk.Image, list[str]]:
    """Give a file's three-dimensional image, and notes on what was mended. Messages call the file `name`.

    A file with several values in each voxel is refused. With `allow_layers`, the layers of a Slicer
    segmentation are the exception.
    """
    locale_before = locale.setlocale(locale.LC_ALL)
    try:
        return _read_checked(path, name, allow_layers)
    except (RuntimeError, EOFError, OSError, isal_zlib.error) as error:  # type: ignore[misc]
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise  # A full disk is no fault of the file, which will be tried again.
        raise InputError(
            f"{name} cannot be read: it is damaged, was cut short in copying, or is not the format that its "
            "name says. Export or copy it again."
        ) from error
    finally:
        locale.setlocale(locale.LC_ALL, locale_before)  # ITK's MINC library sets it to plain ASCII.


def _origin_stated(reader: sitk.ImageFileReader) -> str:
    if not reader.HasMetaDataKey("descrip"):
        return ""
    return origin_in_header(reader.GetMetaData("descrip"))


def _read_checked(path: Path, name: str, allow_layers: bool) -> tuple[sitk.Image, list[str]]:
    volume_files.check_voxel_file_is_there(path, name)
    reader = _open_with_itk(path)
    if reader is None:
        from radnest.imaging.volumes.nibabel_formats import read_with_nibabel

        return read_with_nibabel(path, name)

    geometry = [*reader.GetOrigin(), *reader.GetSpacing(), *reader.GetDirection()]
    if not np.isfinite(geometry).all():
        raise InputError(f"The header of {name} gives no valid position or voxel size. Export it again.")
    is_segmentation = allow_layers and reader.HasMetaDataKey(SLICER_SEGMENTATION_KEY)
    if not is_segmentation:
        check_one_grey_volume(reader.GetSize(), reader.GetNumberOfComponents(), name)
    limits.check_voxels((*reader.GetSize(), reader.GetNumberOfComponents()), name)

    if _is_nifti(path):
        image = file_integrity.read_nifti(path, reader)
        image.SetMetaData(ORIGIN_KEY, _origin_stated(reader))
    else:
        image = file_integrity.read_other_format(path, reader)

    # A NIfTI file may declare vectors, and yet hold one value in each voxel.
    if "vector" in image.GetPixelIDTypeAsString() and image.GetNumberOfComponentsPerPixel() == 1:
        image = sitk.VectorIndexSelectionCast(image)
    if "complex" in image.GetPixelIDTypeAsString():
        raise InputError(f"{name} holds complex numbers. Export the magnitude image.")
    if is_segmentation:
        return _mend_early_slicer_file(image), []
    return with_three_axes(image), []


def _needs_nibabel(path: Path) -> bool:
    if path.name.endswith(".mnc"):
        with path.open("rb") as file:
            return file.read(len(_MINC_1_MARKER)) == _MINC_1_MARKER
    return path.name.endswith(_NIBABEL_SUFFIXES)


def _open_with_itk(path: Path) -> sitk.ImageFileReader | None:
    """Give a reader that has read the file's header, or None if the file is left to nibabel."""
    if _needs_nibabel(path):
        return None
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
    except RuntimeError:
        if _is_nifti(path):
            return None  # It may be NIfTI-2, or have sheared axes.
        raise
    return reader


def _mend_early_slicer_file(segmentation: sitk.Image) -> sitk.Image:
    """Give a Slicer segmentation as later versions store it: with its layers in each voxel, and in its place.

    The earliest files have the layers on a fourth axis, and positions in RAS without saying so. Those without
    a `ReferenceImageExtentOffset` give the scan's origin, and the index of their first voxel as an `Extent`.
    """
    header = {key: segmentation.GetMetaData(key) for key in segmentation.GetMetaDataKeys()}
    has_layers_on_an_axis = segmentation.GetDimension() == _EARLY_SLICER_DIMENSION
    image = with_three_axes(segmentation)
    affine = grids.affine_of(image)
    if has_layers_on_an_axis:
        layers = [segmentation[:, :, :, layer] for layer in range(segmentation.GetSize()[3])]
        image = sitk.Compose(layers)
        if "NRRD_space" not in header:
            affine = positions.RAS_TO_LPS @ affine
    if "Segmentation_Extent" in header and "Segmentation_ReferenceImageExtentOffset" not in header:
        try:
            first_index = np.array(header["Segmentation_Extent"].split(), int).reshape(3, 2)[:, 0]
        except ValueError as error:
            raise OSError("The extent is not six whole numbers.") from error
        affine[:3, 3] = grids.transform_points(first_index, affine)

    image.SetOrigin(affine[:3, 3].tolist())
    image.SetDirection((affine[:3, :3] / image.GetSpacing()).ravel().tolist())
    for key, value in header.items():
        if key.startswith("Segment") and not image.HasMetaDataKey(key):
            image.SetMetaData(key, value)
    return image


def _is_nifti(path: Path) -> bool:
    return path.name.endswith((".nii", ".nii.gz"))


def _count_undefined_in_nifti(path: Path, mask: np.ndarray) -> int:
    """Count the NaN and infinite voxels under a mask. ITK reads them as 0, so the file is looked at again."""
    import nibabel

    box = bounding_box(mask)
    stored_xyz = nibabel.load(path).dataobj.reshape(mask.shape[::-1])  # type: ignore[attr-defined]
    stored_in_box = stored_xyz[box[::-1]].T
    under_mask = stored_in_box[mask[box] > 0]
    return int(np.count_nonzero(~np.isfinite(under_mask)))
