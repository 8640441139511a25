"""Taking one file out of a bundle."""

import zipfile
import zlib
from pathlib import Path

from radnest.errors import InputError

MAX_MEGABYTES = 256
MAX_BYTES = MAX_MEGABYTES * 1024**2


def member_of(path: Path, name: str) -> bytes | None:
    """Give the content of the file `name` in a ZIP, or None if the path is no ZIP with such a file."""
    if not zipfile.is_zipfile(path):
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            if name not in archive.namelist():
                return None
            if archive.getinfo(name).file_size > MAX_BYTES:
                raise InputError(f"{name} in {path.name} is too large ({MAX_MEGABYTES} MB at most).")
            return archive.read(name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(f"{path.name} is damaged, or has a password. Get a new copy, without one.") from None
