"""This module tells a file that the user has edited from one that is merely damaged, and sets it aside.

In doubt a file counts as edited, since a needless copy costs little and lost work costs much.
"""

import codecs
import io
import zipfile
import zlib
from datetime import date
from pathlib import Path

from radnest.study.store.disk import move

_TEXT_SUFFIXES = (".csv", ".html", ".svg")
_START_OF_A_ZIP = b"PK"
_START_OF_A_PNG = b"\x89PNG"


def is_damaged(name: str, content: bytes, original: bytes) -> bool:
    """Tell whether a file was cut short or garbled. `original` is empty if it is not known."""
    is_text = name.endswith(_TEXT_SUFFIXES)
    written_part = content.rstrip(b"\0")  # A power cut can leave zeros where the rest should be.
    if original.startswith(written_part):
        lost_whole_lines = is_text and content.endswith(b"\n")  # The user may have deleted the last rows.
        return not lost_whole_lines
    if is_text:
        is_utf_16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return b"\0" in content and not is_utf_16
    if content.startswith(_START_OF_A_ZIP):  # Word and Excel files and models are ZIPs.
        return not _is_whole_zip(content)
    if content.startswith(_START_OF_A_PNG):
        return not _is_whole_png(content)
    return False


def is_cut_short(name: str, content: bytes, original: bytes) -> bool:
    """Tell whether a record is only the start of what was written.

    Settings that end with a whole line are not: the user has deleted the last ones, to get their defaults.
    """
    if not original.startswith(content):
        return False
    ends_with_a_whole_line = content.endswith(b"\n") or original[len(content) :].startswith(b"\n")
    return not (name.endswith(".yaml") and ends_with_a_whole_line)


def set_aside(path: Path, word: str = "edited") -> Path:
    """Give a file a name that no run writes to, such as `report_edited_2025-03-14.docx`."""
    stem = f"{path.stem}_{word}_{date.fromtimestamp(path.stat().st_mtime)}"
    new_path = path.with_stem(stem)
    number = 1
    while new_path.exists():
        number += 1
        new_path = path.with_stem(f"{stem}_{number}")
    move(path, new_path)
    return new_path


def _is_whole_zip(content: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        return False


def _is_whole_png(content: bytes) -> bool:
    from PIL import Image

    try:
        Image.open(io.BytesIO(content)).verify()
    except (OSError, SyntaxError, ValueError):
        return False
    return True
