"""This module lists what a ZIP holds.

A cohort's ZIP is walked once for each of its patients. Its list of members is therefore read once and
remembered for a short while, however many patients are then taken from it.
"""

import shutil
import tempfile
import threading
import weakref
import zipfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

from radnest.errors import InputError
from radnest.imaging.files import limits
from radnest.imaging.files.entries import FileEntry, paths_leading_to

# These two bits are among the flags that the ZIP format stores for each member.
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800

_REMEMBERED_SECONDS = 30


def entries_in(archive: FileEntry, prefix: str, wanted: Iterable[str] | None) -> Iterator[FileEntry]:
    """Give the files of a ZIP in order of name, each with `prefix` before its name.

    If `wanted` is None, all files are given. Otherwise a file is given if it is wanted itself, lies in a
    wanted folder, or is an inner ZIP that leads to something wanted.
    """
    try:
        yield from _remembered_index(archive).entries(prefix, wanted)
    finally:
        _forget_indexes_soon()


class _ArchiveIndex:
    """An index holds the checked members of one ZIP, sorted by name so that they can be found quickly."""

    def __init__(self, archive: FileEntry) -> None:
        self._identity = archive.identity
        # Leaving this context closes a ZIP on disk, but keeps the temporary copy of an inner ZIP.
        self._in_use: AbstractContextManager[Any]
        if archive.path:
            self._in_use = closing(_OpenOnDemand(archive.path))
        else:
            self._in_use = nullcontext(self._copy_to_temporary_file(archive))
        with self._in_use as stream:
            self._zip_file = zipfile.ZipFile(stream)
        members = _checked_members(self._zip_file, archive.name)
        self._names = [name for name, _ in members]
        self._infos = [info for _, info in members]

    def entries(self, prefix: str, wanted: Iterable[str] | None) -> Iterator[FileEntry]:
        """Give the wanted members, as `entries_in` describes."""
        with self._in_use:
            for position in self._positions_of(wanted):
                info = self._infos[position]
                yield FileEntry(
                    name=prefix + self._names[position],
                    size=info.file_size,
                    identity=(self._identity, position),
                    opener=partial(self._zip_file.open, info),
                )

    def _copy_to_temporary_file(self, archive: FileEntry) -> IO[bytes]:
        """Copy an inner ZIP out, because every step back within it would unpack it from its start."""
        limits.check_bytes(archive.size, limits.MAX_PATIENT_BYTES, archive.name)
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        with archive.open() as stream:
            shutil.copyfileobj(stream, copy)
        return copy

    def _positions_of(self, wanted: Iterable[str] | None) -> Iterable[int]:
        """Give the places of the wanted members in the sorted list, without going through all of it."""
        if wanted is None:
            return range(len(self._names))
        positions: set[int] = set()
        for path in wanted:
            # "0" is the character after "/", so this span holds exactly the names within the folder.
            positions.update(self._positions_between(f"{path}/", f"{path}0"))
            for file in paths_leading_to(path):
                # "\0" is the first of all characters, so this span holds exactly the file's own name.
                positions.update(self._positions_between(file, f"{file}\0"))
        return sorted(positions)

    def _positions_between(self, first_name: str, name_beyond: str) -> range:
        return range(bisect_left(self._names, first_name), bisect_left(self._names, name_beyond))


class _OpenOnDemand:
    """This file opens itself again when it is used after being closed.

    A remembered ZIP need thus not be held open between walks, so it can be deleted, or its drive mounted
    again.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("rb")

    def __getattr__(self, name: str) -> Any:
        if self._file.closed:
            self._file = self._path.open("rb")
        return getattr(self._file, name)

    def close(self) -> None:
        """Close the file until it is next used."""
        self._file.close()


_remembered_index = lru_cache(maxsize=limits.MAX_ARCHIVE_DEPTH)(_ArchiveIndex)
_forgetting_timer = threading.Timer(_REMEMBERED_SECONDS, _remembered_index.cache_clear)


def _forget_indexes_soon() -> None:
    """Restart the timer that drops the remembered indexes.

    Copies of inner ZIPs hold patients' files and disk space, so a kernel or worker must not keep them.
    """
    global _forgetting_timer
    _forgetting_timer.cancel()
    _forgetting_timer = threading.Timer(_REMEMBERED_SECONDS, _remembered_index.cache_clear)
    _forgetting_timer.daemon = True
    _forgetting_timer.start()


def _checked_members(zip_file: zipfile.ZipFile, name: str) -> list[tuple[str, zipfile.ZipInfo]]:
    """Give the name and record of each file in a ZIP, in order of name, or refuse an unsafe ZIP."""
    infos = zip_file.infolist()
    unpacked_size = sum(info.file_size for info in infos)
    limits.check_bytes(unpacked_size, limits.MAX_ARCHIVE_BYTES, name)
    if len(infos) > limits.MAX_ARCHIVE_FILES:
        raise InputError(f"{name} holds more than {limits.MAX_ARCHIVE_FILES:,} files. Split it into batches.")

    members = []
    for info in infos:
        member = _member_name(info)
        if member.startswith("/") or ".." in member.split("/"):
            raise InputError(f"{name} holds a path that leads out of it ({member}). Zip the folder again.")
        if info.flag_bits & _ENCRYPTED_FLAG:
            raise InputError(f"{name} is protected by a password. Unpack it, and zip it again without one.")
        is_folder = member.endswith("/")
        if not is_folder:
            members.append((member.removeprefix("./"), info))
    return sorted(members, key=lambda member: member[0])


def _member_name(info: zipfile.ZipInfo) -> str:
    """Give a member's path as its author meant it.

    Some Windows tools write backslashes. A Mac writes UTF-8 names without saying so, and Python then reads
    them in the format's old code page, 437.
    """
    name = info.filename.replace("\\", "/")
    if info.flag_bits & _UTF8_NAME_FLAG:
        return name
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name
