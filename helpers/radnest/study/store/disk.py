"""Writing a file so that it is either whole or as it was."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from radnest.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    """A file that already has this content is left alone."""
    if read_if_there(path) == content:
        return
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.unfinished")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        with suppress(OSError):
            unfinished.unlink()
        raise InputError(f"{path} could not be saved. {_advice(error)} Finished work is kept.") from None


def read_if_there(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _advice(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full: free some space, then run this again."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return "Its folder is read-only, or the file is open in another program such as Excel."
    return f"The system said: {error.strerror}."
