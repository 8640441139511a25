"""This module tells which files are volumes, and finds the voxels of a volume that is stored in two files."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from radnest.errors import InputError
from radnest.imaging.files import filenames
from radnest.imaging.files.entries import FileEntry
from radnest.imaging.files.walking import walk

_START_BYTES = 2**16
_LONGEST_HEADER_BYTES = 2**20

_SIGNATURES = {
    ".vtk": rb"(?i)DATASET\s+STRUCTURED_POINTS",
    ".h5": rb"ITKImage",
    ".hdf5": rb"ITKImage",
    ".hdr": rb"\A(\x5c\x01\0\0|\0\0\x01\x5c|\x1c\x02\0\0|\0\0\x02\x1c)",  # The header's length, 348 or 540.
    ".par": rb"DATA DESCRIPTION FILE",
    ".head": rb"DATASET_DIMENSIONS",
    ".spr": rb"numDim",
}
"""These suffixes are also those of meshes, transforms and tables, so the start of the file decides."""

_VOXEL_SUFFIXES = {
    ".hdr": (".img", ".img.gz"),
    ".hdr.gz": (".img.gz",),
    ".par": (".rec",),
    ".head": (".brik", ".brik.gz"),
    ".spr": (".sdt",),
}
"""In these formats the voxels lie in a file of the header's name, with another suffix."""

_NAMES_ITS_VOXEL_FILE = (".mhd", ".nhdr")
_VOXEL_FILE_LINE = re.compile(rb"(?mi)^(ElementDataFile *= *|data ?file: *)([^\r\n]*)")
_VOXELS_FOLLOW_HEADER = "LOCAL"


def is_volume(entry: FileEntry) -> bool:
    """Tell whether a file is a volume, or the header of one."""
    suffix = filenames.volume_suffix(entry.name)
    if suffix not in _SIGNATURES:
        return suffix is not None
    with entry.open() as stream:
        return re.search(_SIGNATURES[suffix], stream.read(_START_BYTES)) is not None


def header_beside(path: Path) -> Path:
    """Give `T1.hdr` for `T1.img`, and likewise for other formats. Any other path is given back as it is."""
    for header_suffix, voxel_suffixes in _VOXEL_SUFFIXES.items():
        for voxel_suffix in voxel_suffixes:
            if not path.name.lower().endswith(voxel_suffix):
                continue
            for spelling in (header_suffix, header_suffix.upper()):
                header = path.with_name(path.name[: -len(voxel_suffix)] + spelling)
                if header.is_file():
                    return header
    return path


def voxel_file_names(header: FileEntry) -> list[str]:
    """Give the paths that a volume's second file may have, or none if the volume is in one file.

    The file is looked for only in the header's own folder, wherever the header says that it once lay.
    """
    suffix = filenames.volume_suffix(header.name) or ""
    if suffix in _VOXEL_SUFFIXES:
        without_suffix = header.name[: -len(suffix)]
        names = []
        for voxel_suffix in _VOXEL_SUFFIXES[suffix]:
            first_part_in_capitals = voxel_suffix.upper().replace(".GZ", ".gz")
            names += [without_suffix + voxel_suffix, without_suffix + first_part_in_capitals]
        return names
    if suffix not in _NAMES_ITS_VOXEL_FILE:
        return []

    with header.open() as stream:
        line = _VOXEL_FILE_LINE.search(stream.read(_LONGEST_HEADER_BYTES))
    if line is None:
        return []
    stated = line[2].decode(errors="replace").strip()
    if stated.upper() == _VOXELS_FOLLOW_HEADER:
        return []
    own_name = PurePosixPath(stated.replace("\\", "/")).name
    return [str(PurePosixPath(header.name).parent / own_name)]


def find_voxel_file(root: Path, header: FileEntry) -> FileEntry | None:
    """Give the second file of a volume that a walk from `root` has met, if it has one and that is there."""
    names = voxel_file_names(header)
    if not names:
        return None
    if header.path == root:
        root = root.parent
    for entry in walk(root, names):
        if entry.name in names:
            return entry
    return None


def with_voxel_file(path: Path) -> list[Path]:
    """Give a path on disk and, if it is the header of a volume in two files, that of the second file."""
    if path.is_file():
        with suppress(InputError):
            voxels = find_voxel_file(path, FileEntry.on_disk(path, path.name))
            if voxels is not None and voxels.path is not None:
                return [path, voxels.path]
    return [path]


def copy_volume(header: FileEntry, voxels: FileEntry | None, copy_path: Path) -> None:
    """Copy the files of a volume so that its header lies at `copy_path`, and leads to the copied voxels."""
    header.copy_to(copy_path)
    suffix = filenames.volume_suffix(header.name) or ""
    voxel_suffix = ".raw"
    if voxels is not None and suffix in _VOXEL_SUFFIXES:
        voxel_suffix = voxels.name[len(header.name) - len(suffix) :].lower()
    voxel_path = copy_path.with_name(copy_path.name[: -len(suffix)] + voxel_suffix)
    if suffix in _NAMES_ITS_VOXEL_FILE:
        new_line = rb"\g<1>" + voxel_path.name.encode()
        copy_path.write_bytes(_VOXEL_FILE_LINE.sub(new_line, copy_path.read_bytes(), count=1))
    if voxels is not None:
        voxels.copy_to(voxel_path)


def check_voxel_file_is_there(path: Path, name: str) -> None:
    """Refuse the header of a volume in two files if the second file is missing."""
    header = FileEntry.on_disk(path, path.name)
    if voxel_file_names(header) and find_voxel_file(path, header) is None:
        raise InputError(
            f"{name} is only a header, and no file with all its voxels (such as .img or .raw) lies beside "
            "it. Copy both files and keep their names, or export the volume as NIfTI."
        )
