"""The files under a path, with ZIPs at any depth treated as folders."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from radnest.errors import InputError
from radnest.imaging import filenames, limits

_UTF8_NAMES, _ENCRYPTED = 0x800, 0x1


@dataclass(frozen=True)
class Entry:
    """A file met on a walk. One inside a ZIP can be opened only until the walk moves on."""

    name: str
    """Its path from the walk's start, through any ZIPs."""
    size: int
    opener: Callable[[], IO[bytes]]
    path: Path | None = None
    """Where it lies on disk, unless it is in a ZIP."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reading(self.name), self.opener() as stream:
            yield stream


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        raise InputError(
            f"{name} cannot be read ({getattr(error, 'strerror', None) or error}). "
            "It may have been cut short in copying. Copy or zip it again."
        ) from error


class _Walk:
    def __init__(self, members: Sequence[str], on_refusal: Callable[[str, InputError], None] | None) -> None:
        self.members = set(members)
        self.on_the_way = {str(parent) for member in members for parent in PurePosixPath(member).parents}
        self.on_refusal = on_refusal

    def wants(self, name: str) -> bool:
        if filenames.is_clutter(name):
            return False
        if not self.members or name in self.members or name in self.on_the_way:
            return True
        while name := name.rpartition("/")[0]:
            if name in self.members:
                return True
        return False

    def folder(self, folder: Path, prefix: str, above: tuple[Path, ...] = ()) -> Iterator[Entry]:
        if (real := folder.resolve()) in above:
            return
        with _reading(folder.name):
            paths = sorted(path for path in folder.iterdir() if self.wants(prefix + path.name))
        for path in paths:
            if path.is_dir():
                yield from self.folder(path, f"{prefix}{path.name}/", (*above, real))
            elif path.is_file():
                yield from self.file(_on_disk(path, prefix + path.name), depth=0)

    def file(self, entry: Entry, depth: int) -> Iterator[Entry]:
        if not filenames.is_archive(entry.name):
            yield entry
            return
        try:
            yield from self.archive(entry, f"{entry.name}/", depth + 1)
        except InputError as error:
            if self.on_refusal is None:
                raise
            self.on_refusal(entry.name, error)

    def archive(self, entry: Entry, prefix: str, depth: int) -> Iterator[Entry]:
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"{entry.name} lies in more than {depth - 1} ZIPs. Unpack the outer ones first.")
        with _seekable(entry) as stream, _reading(entry.name), zipfile.ZipFile(stream) as archive:
            for name, info in _checked_members(archive, entry.name):
                if self.wants(prefix + name):
                    yield from self.file(
                        Entry(prefix + name, info.file_size, partial(archive.open, info)), depth
                    )


def walk(
    root: Path, members: Sequence[str] = (), on_refusal: Callable[[str, InputError], None] | None = None
) -> Iterator[Entry]:
    """Every file under `root`, or under the given members of it.

    An unusable ZIP below the root is passed to `on_refusal` if there is one, and the walk goes on.
    """
    if not root.exists():
        raise InputError(f"There is no file or folder {root}. Check the spelling of the path.")
    walker = _Walk(members, on_refusal)
    if root.is_dir():
        yield from walker.folder(root, "")
    elif filenames.is_archive(root.name):
        yield from walker.archive(_on_disk(root, root.name), "", depth=1)
    else:
        yield _on_disk(root, root.name)


def _on_disk(path: Path, name: str) -> Entry:
    return Entry(name, path.stat().st_size, lambda: path.open("rb"), path)


@contextmanager
def _seekable(entry: Entry) -> Iterator[IO[bytes]]:
    """A ZIP within a ZIP is copied out, because every step back in it would unpack it from its start."""
    with entry.open() as stream:
        if entry.path:
            yield stream
            return
        limits.check_bytes(entry.size, limits.MAX_PATIENT_BYTES, entry.name)
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield copy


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


def starts_like_dicom(stream: IO[bytes]) -> bool:
    """By the standard's marker or, as older planning systems leave that out, by the first tag."""
    start = stream.read(132)
    stream.seek(0)
    return start[128:] == b"DICM" or start[:2] in (b"\x02\0", b"\x08\0")
