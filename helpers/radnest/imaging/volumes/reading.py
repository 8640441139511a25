"""Reading NIfTI, NRRD and MHA files."""

import errno
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from isal import isal_zlib

from radnest.errors import InputError
from radnest.imaging import grids, limits
from radnest.imaging.candidates import Series
from radnest.imaging.files import filenames
from radnest.imaging.outlines.canvas import Scan
from radnest.imaging.volumes import file_integrity as intact
from radnest.imaging.volumes.silence import silenced

_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
_MM_A_UNIT = {1: 1000, 3: 0.001}
"""NIfTI's codes for metres and micrometres, which ITK converts and nibabel does not."""


def series_in(files: Mapping[str, Path]) -> list[Series]:
    """A series for each file. A lone file is named only by the sequence that its name gives, if any."""
    if len(files) > 1:
        names = filenames.distinct_parts(list(files))
    else:
        names = [" ".join(filenames.sequence_words(filenames.stem(file))) for file in files]
    return [
        Series(
            name,
            partial(_read_scan, path, file),
            aliases=(filenames.stem(file),),
            count_undefined=partial(_count_undefined, path) if _is_nifti(path) else None,
        )
        for name, (file, path) in zip(names, files.items(), strict=True)
    ]


def _read_scan(path: Path, name: str) -> Scan:
    image, notes = read_volume(path, name)
    return Scan(image, notes)


@silenced()
def read_volume(path: Path, name: str, layered: bool = False) -> tuple[sitk.Image, list[str]]:
    """A three-dimensional image, and notes. If `layered`, a Slicer segmentation may have several layers."""
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        try:
            reader.ReadImageInformation()
        except RuntimeError as error:
            if "orthonormal" not in str(error):
                raise
            return _read_sheared(path, name), [f"The axes of {name} were slightly sheared and were squared."]
        if not np.isfinite([*reader.GetOrigin(), *reader.GetSpacing(), *reader.GetDirection()]).all():
            raise InputError(f"The header of {name} gives no valid position or voxel size. Export it again.")
        layers = 1 if layered and reader.HasMetaDataKey("Segment0_ID") else reader.GetNumberOfComponents()
        _check_shape(reader.GetSize(), layers, name)
        limits.check_voxels((*reader.GetSize(), reader.GetNumberOfComponents()), name)
        read = intact.read_nifti if _is_nifti(path) else intact.read_nrrd_or_mha
        return _three_dimensional(_unwrapped(read(path, reader))), []
    except (RuntimeError, EOFError, OSError, isal_zlib.error) as error:  # type: ignore[misc]
        if getattr(error, "errno", None) == errno.ENOSPC:  # No fault of the file, so it is tried again.
            raise
        raise InputError(
            f"{name} cannot be read: it is damaged, was cut short in copying, or is not the format that its "
            "name says. Export or copy it again."
        ) from error


def _is_nifti(path: Path) -> bool:
    return path.name.endswith((".nii", ".nii.gz"))


def _check_shape(size: tuple[int, ...], components: int, name: str) -> None:
    if components > 1:
        raise InputError(
            f"{name} holds {components} values a voxel, as a colour (RGB) picture or a series of volumes "
            "does. Export one volume in its original grey values."
        )
    if (volumes := int(np.prod(size[3:]))) > 1:
        raise InputError(
            f"{name} has a fourth axis with {volumes} volumes, such as time points or echoes. "
            "Export the one to be measured as a file of its own."
        )


def _unwrapped(image: sitk.Image) -> sitk.Image:
    """A NIfTI file may declare vectors and hold one value a voxel."""
    is_wrapped = "vector" in image.GetPixelIDTypeAsString() and image.GetNumberOfComponentsPerPixel() == 1
    return sitk.VectorIndexSelectionCast(image) if is_wrapped else image


def _three_dimensional(image: sitk.Image) -> sitk.Image:
    if image.GetDimension() == 2:
        return sitk.JoinSeries([image])
    return (
        image[(slice(None),) * 3 + (0,) * (image.GetDimension() - 3)] if image.GetDimension() > 3 else image
    )


def _read_sheared(path: Path, name: str) -> sitk.Image:
    import nibabel

    nifti = nibabel.Nifti1Image.from_filename(path)
    _check_shape(nifti.shape, len(nifti.get_data_dtype().names or "1"), name)
    limits.check_voxels(nifti.shape, name)
    affine = _RAS_TO_LPS @ nifti.affine
    affine[:3] *= _MM_A_UNIT.get(int(nifti.header["xyzt_units"]) & 7, 1)
    if not np.abs(np.linalg.det(affine)) > 0 or grids.shear_of(affine) > grids.MOST_SHEAR:
        raise InputError(
            f"The axes of {name} are far from perpendicular, as after a tilted gantry or an affine "
            "registration. Resample it to a regular grid, for instance in 3D Slicer."
        )
    voxels = np.asanyarray(nifti.dataobj).reshape((*nifti.shape, 1)[:3]).T
    return grids.image_from(voxels.astype(voxels.dtype.newbyteorder("=")), affine)


def _count_undefined(path: Path, mask: np.ndarray) -> int:
    """ITK reads NaN in a NIfTI file as 0, so the stored values are looked at again."""
    import nibabel

    box = grids.bounding_box(mask)
    stored = nibabel.load(path).dataobj.reshape(mask.shape[::-1])[box[::-1]].T  # type: ignore[attr-defined]
    return int(np.count_nonzero(~np.isfinite(stored[mask[box] > 0])))
