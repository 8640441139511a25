"""This module lets a file be opened in the same way whether it lies on disk or in a ZIP."""

import shutil
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, Self

from radnest.errors import InputError

FileRole = Literal["scan", "mask", "registration"]
"""What a file is to a study."""


@dataclass(frozen=True)
class FileEntry:
    """An entry is a file that a walk has met. One inside a ZIP can be opened only until the walk moves on."""

    name: str
    """Its path from the start of the walk, through any ZIPs."""
    size: int
    """Its unpacked size in bytes."""
    identity: Hashable
    """A value that stays the same for as long as the file is unchanged."""
    opener: Callable[[], IO[bytes]] = field(compare=False)
    path: Path | None = None
    """Where it lies on disk, or None if it is in a ZIP."""

    @classmethod
    def on_disk(cls, path: Path, name: str) -> Self:
        """Make the entry of an ordinary file."""
        status = path.stat()
        identity = (path.absolute(), status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
        return cls(name, status.st_size, identity, lambda: path.open("rb"), path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file for reading bytes. A failure to read it becomes an InputError."""
        with explain_read_errors(self.name), self.opener() as stream:
            yield stream

    def copy_to(self, path: Path) -> None:
        """Write the file's content to a path on disk."""
        with self.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)


def paths_leading_to(path: str) -> list[str]:
    """Give the folders or ZIPs around a path, and the path itself: `a`, `a/b` and `a/b/c` for `a/b/c`.

    The spelling is kept exactly, even a doubled slash, because that is how a ZIP's members are looked up.
    """
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]


@contextmanager
def explain_read_errors(name: str) -> Iterator[None]:
    """Turn a failure to read the named file, folder or ZIP into a message for the user."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{name} cannot be read ({cause}). It may have been cut short in copying. Copy or zip it again."
        ) from error
