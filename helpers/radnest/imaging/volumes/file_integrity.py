"""This module reads a volume's voxels in such a way that damage to the file is noticed.

ITK alone silently fills in a missing end, and ignores the checksum of compressed data. Here a file that ends
early raises an EOFError, and one that fails its checksum raises an OSError or isal's own error.

Each function takes an ITK reader that has already read the file's header.
"""

import io
import math
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import SimpleITK as sitk
from isal import igzip, isal_zlib

from radnest.imaging.files.entries import FileEntry
from radnest.imaging.files.volume_files import find_voxel_file

_GZIP_MARKER = b"\x1f\x8b"
_ZLIB_OR_GZIP = isal_zlib.MAX_WBITS + 32  # This is zlib's code for recognising either wrapping.
_BITS_PER_BYTE = 8

NIFTI_HEADER_BYTES = 348
_GIPL_HEADER_BYTES = 256
_MRC_HEADER_BYTES = 1024
_LONGEST_TEXT_HEADER_BYTES = 2**20
_BLOCK_BYTES = 2**19
_COMPRESSED_BLOCK_BYTES = 2**12  # A blank mask unpacks to a thousand times its size.
_SLAB_BYTES = 2**22  # This is small enough to stay in the processor's cache while it is copied.

_NRRD_HEADER_BEFORE_GZIP = rb"\ANRRD.*?\nencoding: gz.*?\n\n(?=\x1f\x8b)"
_MHA_HEADER_BEFORE_ZLIB = rb"\nCompressedData = True.*?\nElementDataFile = LOCAL\r?\n"
_HEADER_BEFORE_COMPRESSED_DATA = re.compile(
    _NRRD_HEADER_BEFORE_GZIP + b"|" + _MHA_HEADER_BEFORE_ZLIB, re.DOTALL
)
_BINARY_VTK_HEADER = re.compile(rb"# vtk.*?\nBINARY.*?\n(LOOKUP_TABLE|COLOR_SCALARS)[^\n]*\n", re.DOTALL)
_SAYS_COMPRESSED = re.compile(rb"\nencoding: gz|\nCompressedData = True")

_INTEGER_TYPES = {
    sitk.sitkInt8,
    sitk.sitkUInt8,
    sitk.sitkInt16,
    sitk.sitkUInt16,
    sitk.sitkInt32,
    sitk.sitkUInt32,
    sitk.sitkInt64,
    sitk.sitkUInt64,
}


def read_nifti(path: Path, reader: sitk.ImageFileReader) -> sitk.Image:
    """Read a NIfTI file, giving exactly what ITK would give for an undamaged one.

    Plain integers, as scanners store them, are taken in the same pass that checks the file.
    """
    voxels_start = int(float(reader.GetMetaData("vox_offset")))
    voxel_bytes = math.prod(reader.GetSize()) * int(reader.GetMetaData("bitpix")) // _BITS_PER_BYTE
    voxels_end = voxels_start + voxel_bytes
    with open_unpacked(path) as stream:
        header = stream.read(voxels_start)
        if not _holds_plain_integers(header, reader):
            return _read_copy_with_itk(header, stream, voxels_end, reader)
        image = _read_plain_integers(stream, reader)
        _check_to_end(stream, voxels_end)
        return image


def read_other_format(path: Path, reader: sitk.ImageFileReader) -> sitk.Image:
    """Read a file that is not NIfTI. Compressed voxels are first unpacked once, to test their checksum."""
    with path.open("rb") as file:
        start = file.read(_LONGEST_TEXT_HEADER_BYTES)
        header = _HEADER_BEFORE_COMPRESSED_DATA.search(start)
        if header:
            file.seek(header.end())
            _check_compressed(file)
    voxel_file = find_voxel_file(path, FileEntry.on_disk(path, path.name))
    if voxel_file is not None and _SAYS_COMPRESSED.search(start):
        with voxel_file.opener() as stream:
            _check_compressed(stream)

    image = reader.Execute()
    header_bytes = _header_bytes_if_unchecked(path, start)
    if header_bytes:
        with open_unpacked(path) as unpacked:
            _check_to_end(unpacked, header_bytes + sitk.GetArrayViewFromImage(image).nbytes)
    return image


def _header_bytes_if_unchecked(path: Path, start: bytes) -> int:
    """Give the length of the header in the formats where ITK overlooks a missing end, and 0 in the others."""
    if path.name.endswith((".gipl", ".gipl.gz")):
        return _GIPL_HEADER_BYTES
    if path.suffix == ".mrc":
        return _MRC_HEADER_BYTES
    vtk_header = _BINARY_VTK_HEADER.match(start)
    if vtk_header:
        return vtk_header.end()
    return 0


def _check_compressed(file: IO[bytes]) -> None:
    decompressor = isal_zlib.decompressobj(_ZLIB_OR_GZIP)
    while not decompressor.eof:
        block = file.read(_COMPRESSED_BLOCK_BYTES)
        if not block:
            raise EOFError
        decompressor.decompress(block)


@contextmanager
def open_unpacked(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file, and unpack it while reading if its content is gzip, whatever its name says."""
    with path.open("rb") as file:
        if file.peek(len(_GZIP_MARKER)).startswith(_GZIP_MARKER):
            with igzip.open(file) as unpacked:
                yield unpacked
        else:
            yield file


def _holds_plain_integers(header: bytes, reader: sitk.ImageFileReader) -> bool:
    """Tell whether the stored bytes are the image's voxels just as they are.

    Otherwise ITK swaps bytes, scales or mends the values, or turns an axis, and the reading is left to it.
    """
    # A header opens with its own length, which shows the byte order and rules out NIfTI-2.
    has_native_byte_order = header.startswith(NIFTI_HEADER_BYTES.to_bytes(4, sys.byteorder))
    voxels_follow_header = len(header) > NIFTI_HEADER_BYTES
    slope = float(reader.GetMetaData("scl_slope"))
    intercept = float(reader.GetMetaData("scl_inter"))
    is_unscaled = slope in (0, 1) and intercept == 0
    return (
        has_native_byte_order
        and voxels_follow_header
        and is_unscaled
        and reader.GetDimension() == 3
        and reader.GetPixelID() in _INTEGER_TYPES
        and min(reader.GetSpacing()) > 0
    )


def _read_plain_integers(stream: io.BufferedIOBase, reader: sitk.ImageFileReader) -> sitk.Image:
    """Fill a new image from the stream a slab of slices at a time, so the volume is in memory only once."""
    image = sitk.Image(reader.GetSize(), reader.GetPixelID())
    columns, rows, slices = reader.GetSize()
    voxel_type = sitk.GetArrayViewFromImage(image).dtype
    slice_bytes = rows * columns * voxel_type.itemsize
    slices_per_slab = max(_SLAB_BYTES // slice_bytes, 1)

    for start in range(0, slices, slices_per_slab):
        stop = min(start + slices_per_slab, slices)
        slab_bytes = (stop - start) * slice_bytes
        content = stream.read(slab_bytes)
        if len(content) < slab_bytes:
            raise EOFError
        slab = np.frombuffer(content, voxel_type).reshape(-1, rows, columns)
        image[:, :, start:stop] = sitk.GetImageFromArray(slab, isVector=False)

    image.SetOrigin(reader.GetOrigin())
    image.SetSpacing(reader.GetSpacing())
    image.SetDirection(reader.GetDirection())
    return image


def _read_copy_with_itk(
    header: bytes, stream: io.BufferedIOBase, voxels_end: int, reader: sitk.ImageFileReader
) -> sitk.Image:
    """Unpack and check the file, and let ITK read the copy.

    The copy lies alone in a folder because ITK, given T1.nii.gz, would take the voxels from any T1.nii
    beside it.
    """
    with tempfile.TemporaryDirectory() as folder:
        copy_path = Path(folder, "alone.nii")
        with copy_path.open("wb") as copy:
            copy.write(header)
            while stream.tell() < voxels_end:
                block = stream.read(_BLOCK_BYTES)
                if not block:
                    break
                copy.write(block)
        _check_to_end(stream, voxels_end)
        reader.SetFileName(str(copy_path))
        return reader.Execute()


def _check_to_end(stream: io.BufferedIOBase, voxels_end: int) -> None:
    """Read on to the end of the stream, where gzip tests its checksum, and check that no voxel is missing."""
    while stream.read(_BLOCK_BYTES):
        pass
    if stream.tell() < voxels_end:
        raise EOFError
