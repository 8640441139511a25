"""The disk's side of an upload: chunks in, whole files out."""

import errno
import hashlib
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from radnest.app.widgets.bridge import CHUNK
from radnest.errors import InputError

_MAKE_ROOM = "Free some space and try again. What has arrived so far is kept."


class Receiver:
    """One batch of files. They wait in `staging`, where a later batch finds them if this one is cut short.

    Nothing is delivered before all of it is whole: half a DICOM series could pass for a scan.
    """

    def __init__(self, staging: Path, size: int) -> None:
        self._staging = staging
        self._sealed: dict[str, None] = {}
        with _plain_errors():
            staging.mkdir(parents=True, exist_ok=True)
            held = sum(path.stat().st_size for path in staging.iterdir())
            free = shutil.disk_usage(staging).free
        self.resuming = held > 0
        if size > free + held:
            raise InputError(
                f"The disk is too full: this upload needs {size / 1e6:,.0f} MB, and "
                f"{(free + held) / 1e6:,.0f} MB are free. Free some space, or send fewer patients at a time."
            )

    def held(self, name: str) -> list[int]:
        """The CRC-32 of each chunk that is on the disk."""
        staged = self._staged(name)
        with _plain_errors():
            if not staged.is_file():
                return []
            with staged.open("rb") as file:
                return [zlib.crc32(chunk) for chunk in iter(lambda: file.read(CHUNK), b"")]

    def store(self, name: str, index: int, data: bytes, crc: int) -> bool:
        """Chunks may come in any order and more than once. False if this one was damaged on its way."""
        staged = self._staged(name)
        if zlib.crc32(data) != crc:
            return False
        with _plain_errors(), staged.open("r+b" if staged.exists() else "wb") as file:
            file.seek(index * CHUNK)
            file.write(data)
        return True

    def seal(self, name: str, size: int, checksum: int) -> None:
        """Read the file back. `checksum` is the CRC-32 of its chunks' CRCs, joined by commas."""
        with _plain_errors(), self._staged(name).open("ab") as file:
            file.truncate(size)
        if zlib.crc32(",".join(map(str, self.held(name) or [0])).encode()) != checksum:
            raise InputError(f"{name} did not arrive whole. Try again: only the damaged part is sent.")
        self._sealed[name] = None

    @property
    def dropped_names(self) -> set[str]:
        """The names of the files and folders at the top of what has arrived."""
        return {name.partition("/")[0] for name in self._sealed}

    def deliver(self, folder: Path, files: int) -> list[Path]:
        """Move the batch, which must have that many files, into the folder. Namesakes there are replaced."""
        if len(self._sealed) != files:
            raise InputError(
                "Some of these files have the same name. Drop the folder that holds them, or a ZIP of it."
            )
        with _plain_errors():
            for name in self._sealed:
                _move_whole(self._staged(name), folder / name)
        shutil.rmtree(self._staging, ignore_errors=True)
        return sorted(folder / name for name in self._sealed)

    def _staged(self, name: str) -> Path:
        as_on_windows = PureWindowsPath(name)  # which takes both kinds of slash, and drive letters
        if as_on_windows.anchor or ".." in as_on_windows.parts or not as_on_windows.parts or "\0" in name:
            raise InputError(f"A file cannot be saved under the name {name}. Rename it and try again.")
        return self._staging / hashlib.sha256(name.encode()).hexdigest()


def unused_folder(parent: Path) -> Path:
    """Give a folder for an upload, named by the time.

    A name never comes twice, even if its folder was deleted, since a study remembers its scans by their
    place.
    """
    milliseconds = time.time_ns() // 1_000_000
    while (parent / f"upload-{milliseconds}").exists():
        milliseconds += 1
    return parent / f"upload-{milliseconds}"


def _move_whole(source: Path, target: Path) -> None:
    """Between disks a move is a copy, which must not be seen under the final name."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f".{source.name}.unfinished")
    try:
        shutil.move(source, unfinished)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(f"The disk is full. {_MAKE_ROOM}") from None
        raise InputError(f"The upload could not be saved. The system said: {error.strerror}.") from None
