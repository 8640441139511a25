"""This module tells cheaply whether files have changed."""

from collections.abc import Iterable
from pathlib import Path


def stamp_of(paths: Iterable[Path | None]) -> list[tuple[object, ...]]:
    """Give each path with its size and its time of change, if it is there. Folders are not looked into."""
    stamps: list[tuple[object, ...]] = []
    for path in filter(None, paths):
        try:
            status = path.stat()
            stamps.append((path, status.st_size, status.st_mtime_ns))
        except OSError:
            stamps.append((path,))
    return stamps
