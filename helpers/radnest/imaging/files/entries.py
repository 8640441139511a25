"""One file, on disk or in a ZIP."""

import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import IO, Self

from radnest.errors import InputError


@dataclass(frozen=True)
class Entry:
    """A file met on a walk. One inside a ZIP can be opened only until the walk moves on."""

    name: str
    """Its path from the walk's start, through any ZIPs."""
    size: int
    identity: Hashable
    """The same for as long as the file is unchanged."""
    opener: Callable[[], IO[bytes]] = field(compare=False)
    path: Path | None = None
    """Where it lies on disk, unless it is in a ZIP."""

    @classmethod
    def on_disk(cls, path: Path, name: str) -> Self:
        state = path.stat()
        identity = (path.absolute(), state.st_ino, state.st_mtime_ns, state.st_ctime_ns)
        return cls(name, state.st_size, identity, lambda: path.open("rb"), path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with reading(self.name), self.opener() as stream:
            yield stream


def leading_to(name: str) -> list[str]:
    """The folders or ZIPs around a path, and the path, spelt exactly as it is."""
    return list(accumulate(name.split("/"), lambda around, part: f"{around}/{part}"))


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        raise InputError(
            f"{name} cannot be read ({getattr(error, 'strerror', None) or error}). "
            "It may have been cut short in copying. Copy or zip it again."
        ) from error
