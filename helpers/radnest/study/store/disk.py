"""This module writes a file so that it is either whole or as it was before."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from radnest.errors import InputError

UNFINISHED_FILES = ".*.unfinished"
"""The pattern of the temporary files that a killed run may leave behind."""


def write_whole(path: Path, content: bytes) -> None:
    """Write the content under a temporary name, and then give it the real name in one step.

    A file that already has this content is left alone.
    """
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


def move(path: Path, new_path: Path) -> None:
    """Give a file another name or folder on the same disk, in one step."""
    try:
        new_path.parent.mkdir(parents=True, exist_ok=True)
        path.replace(new_path)
    except OSError as error:
        raise InputError(f"{path} could not be moved. {_advice(error)} Finished work is kept.") from None


def remove(path: Path) -> None:
    """Delete a file that is to be replaced, if it is there."""
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} could not be replaced. {_advice(error)} Finished work is kept.") from None


def read_if_there(path: Path) -> bytes | None:
    """Give a file's content, or None if there is no such file."""
    if not path.is_file():
        return None
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None  # A run in another notebook has just moved it.
    except OSError as error:
        raise InputError(f"{path} could not be read. {_advice(error)}") from None


def flush_to_disk(path: Path) -> None:
    """Wait until a file has left the system's memory, so that it would survive a power cut."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _advice(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full: free some space, then run this again."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return "Its folder is read-only, or the file is open in another program such as Excel."
    return f"The system said: {error.strerror}."
