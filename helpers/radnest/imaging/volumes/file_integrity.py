"""A volume's voxels, read so that damage shows. ITK silently fills a missing end and ignores checksums.

Each function takes a reader that has read the file's header.
"""

import ctypes
import io
import math
import re
import sys
import tempfile
from pathlib import Path

import SimpleITK as sitk
from isal import igzip, isal_zlib

_BLOCK = 2**19
_NIFTI_HEADER = 348
_COMPRESSED_HEADER = re.compile(
    rb"(?s)\ANRRD.*?\nencoding: gz.*?\n\n(?=\x1f\x8b)"
    rb"|\nCompressedData = True.*?\nElementDataFile = LOCAL\r?\n"
)
_INTEGERS = {getattr(sitk, f"sitk{kind}{bits}") for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)}
_ZLIB_OR_GZIP = isal_zlib.MAX_WBITS + 32


def read_nifti(path: Path, reader: sitk.ImageFileReader) -> sitk.Image:
    """Plain integers, as scanners store them, are taken in the same pass that checks the file."""
    start = int(float(reader.GetMetaData("vox_offset")))
    end = start + math.prod(reader.GetSize()) * int(reader.GetMetaData("bitpix")) // 8
    with path.open("rb") as file, igzip.open(file) if file.peek(2)[:2] == b"\x1f\x8b" else file as stream:
        if _holds_plain_integers(header := stream.read(start), reader):
            image = _filled(stream, reader)
            _check_rest(stream, end)
            return image
        # Given T1.nii.gz, ITK would take the voxels from any T1.nii beside it.
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "alone.nii").open("wb") as alone:
                alone.write(header)
                while stream.tell() < end and (block := stream.read(_BLOCK)):
                    alone.write(block)
            _check_rest(stream, end)
            reader.SetFileName(str(alone.name))
            return reader.Execute()


def read_nrrd_or_mha(path: Path, reader: sitk.ImageFileReader) -> sitk.Image:
    with path.open("rb") as file:
        if header := _COMPRESSED_HEADER.search(file.read(2**20)):
            file.seek(header.end())
            stream = isal_zlib.decompressobj(_ZLIB_OR_GZIP)
            while not stream.eof:
                if not (block := file.read(2**12)):
                    raise EOFError
                stream.decompress(block)
    return reader.Execute()


def _check_rest(stream: io.BufferedIOBase, end: int) -> None:
    """gzip's checksum is tested at the end of the stream."""
    while stream.read(_BLOCK):
        pass
    if stream.tell() < end:
        raise EOFError


def _holds_plain_integers(header: bytes, reader: sitk.ImageFileReader) -> bool:
    """Otherwise ITK swaps, scales or mends the values, or turns an axis."""
    slope, intercept = (float(reader.GetMetaData(key)) for key in ("scl_slope", "scl_inter"))
    return (
        header[:4] == _NIFTI_HEADER.to_bytes(4, sys.byteorder)
        and len(header) > _NIFTI_HEADER
        and reader.GetDimension() == 3
        and reader.GetPixelID() in _INTEGERS
        and min(reader.GetSpacing()) > 0
        and slope in (0, 1)
        and intercept == 0
    )


def _filled(stream: io.BufferedIOBase, reader: sitk.ImageFileReader) -> sitk.Image:
    """Straight into the new image's memory, of which SimpleITK offers only a read-only view."""
    image = sitk.Image(reader.GetSize(), reader.GetPixelID())
    image.SetOrigin(reader.GetOrigin())
    image.SetSpacing(reader.GetSpacing())
    image.SetDirection(reader.GetDirection())
    voxels = sitk.GetArrayViewFromImage(image)
    memory = memoryview((ctypes.c_char * voxels.nbytes).from_address(voxels.ctypes.data))
    for start in range(0, len(memory), _BLOCK):
        stream.readinto(memory[start : start + _BLOCK])
    return image
