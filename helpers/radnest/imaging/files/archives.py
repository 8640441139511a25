"""What a ZIP holds. Its list is read once, however many patients are then taken from it."""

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
from radnest.imaging import limits
from radnest.imaging.files.entries import Entry, leading_to

_UTF8_NAMES, _ENCRYPTED = 0x800, 0x1
_REMEMBERED_SECONDS = 30


def entries_in(archive: Entry, prefix: str, wanted: Iterable[str] | None) -> Iterator[Entry]:
    """In order of name: all files, or those that are wanted, lie in a wanted folder or lead to what is."""
    try:
        yield from _listing(archive).entries(prefix, wanted)
    finally:
        _forget_soon()


def _forget_soon() -> None:
    """Copies of inner ZIPs hold patients' files and disk space, so a kernel or worker must not keep them."""
    global _forgetting
    _forgetting.cancel()
    _forgetting = threading.Timer(_REMEMBERED_SECONDS, _listing.cache_clear)
    _forgetting.daemon = True
    _forgetting.start()


class _OpenOnDemand:
    """A file that is not held open between walks, so that it can be deleted or its drive mounted again."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, path.open("rb")

    def __getattr__(self, name: str) -> Any:
        if self._file.closed:
            self._file = self._path.open("rb")
        return getattr(self._file, name)

    def close(self) -> None:
        self._file.close()


class _Listing:
    def __init__(self, entry: Entry) -> None:
        self._identity = entry.identity
        self._in_use: AbstractContextManager[Any] = (
            closing(_OpenOnDemand(entry.path)) if entry.path else nullcontext(self._copied_out(entry))
        )
        with self._in_use as stream:
            self._archive = zipfile.ZipFile(stream)
        members = _checked_members(self._archive, entry.name)
        self._names, self._infos = [name for name, _ in members], [info for _, info in members]

    def entries(self, prefix: str, wanted: Iterable[str] | None) -> Iterator[Entry]:
        with self._in_use:
            for number in range(len(self._names)) if wanted is None else self._numbers_of(wanted):
                name, info = prefix + self._names[number], self._infos[number]
                yield Entry(name, info.file_size, (self._identity, number), partial(self._archive.open, info))

    def _copied_out(self, entry: Entry) -> IO[bytes]:
        """Every step back in a ZIP within a ZIP would unpack it from its start."""
        limits.check_bytes(entry.size, limits.MAX_PATIENT_BYTES, entry.name)
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        with entry.open() as stream:
            shutil.copyfileobj(stream, copy)
        return copy

    def _numbers_of(self, wanted: Iterable[str]) -> list[int]:
        numbers: set[int] = set()
        for name in wanted:
            spans = [
                (f"{name}/", f"{name}0"),
                *((file, f"{file}\0") for file in leading_to(name)),
            ]  # 0 follows /
            for first, beyond in spans:
                numbers.update(range(bisect_left(self._names, first), bisect_left(self._names, beyond)))
        return sorted(numbers)


_listing = lru_cache(maxsize=limits.MAX_ARCHIVE_DEPTH)(_Listing)
_forgetting = threading.Timer(_REMEMBERED_SECONDS, _listing.cache_clear)


def _checked_members(archive: zipfile.ZipFile, name: str) -> list[tuple[str, zipfile.ZipInfo]]:
    infos = archive.infolist()
    limits.check_bytes(sum(info.file_size for info in infos), limits.MAX_ARCHIVE_BYTES, name)
    if len(infos) > limits.MAX_ARCHIVE_FILES:
        raise InputError(f"{name} holds more than {limits.MAX_ARCHIVE_FILES:,} files. Split it into batches.")
    members = []
    for info in infos:
        member = _member_name(info)
        if member.startswith("/") or ".." in member.split("/"):
            raise InputError(f"{name} holds a path that leads out of it ({member}). Zip the folder again.")
        if info.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} is protected by a password. Unpack it, and zip it again without one.")
        if not member.endswith("/"):
            members.append((member.removeprefix("./"), info))
    return sorted(members, key=lambda member: member[0])


def _member_name(info: zipfile.ZipInfo) -> str:
    """A Mac writes UTF-8 names without saying so, and some Windows tools write backslashes."""
    name = info.filename.replace("\\", "/")
    if info.flag_bits & _UTF8_NAMES:
        return name
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name
