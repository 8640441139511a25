"""This module asks one question, "where is this file?", with every way of answering it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from radnest.app.hosts.colab import my_drive, on_colab
from radnest.app.panel import Panel
from radnest.app.transfers import DropTarget
from radnest.app.widgets.parts import Part, button, card, choice, column, piece, row, said, text
from radnest.app.widgets.uploads import LOOSE_FILES
from radnest.errors import InputError, listing

_MOST_ENTRIES = 500
_MOST_FILES_NAMED = 2
_GOES_TO_GOOGLE = (
    "Files given here go to Google's computers. If yours may not leave the hospital, use radnest on your own "
    "computer instead."
)
_GOES_AS_IT_IS = "A sheet goes as it is, so take out names and birth dates first."
_IS_STRIPPED = (
    "DICOM that you drop or choose here is stripped of names, birth dates and addresses before it leaves "
    "your browser. The patient ID, the scan's dates and the names of files and folders remain. A head scan "
    "can show a face, and a sheet or a NIfTI file goes as it is."
)


def file_box(
    panel: Panel,
    memory: dict[str, Any],
    key: str,
    label: str,
    uploads: Path,
    take: Callable[[Path], None],
    folders: bool = False,
) -> Part:
    """Give a box to drop files on, and a way to pick those that the app can already reach.

    `key` tells the box from the app's others. Each upload gets a new folder under `uploads`. `take` is called
    with the file or folder that was given. A box for scans takes `folders` too.
    """
    picking = f"picking: {key}"

    def turn() -> None:
        if memory.pop(picking, None) is None:
            memory[picking] = my_drive() or Path.cwd()

    def picked(path: Path) -> None:
        del memory[picking]
        panel.speak_under(opener)
        take(path)

    opener = button(_words_for_picking(), turn, "link", key=key)
    panel.transfers.drop_targets[key] = DropTarget(uploads, take, opener.name)
    parts = [piece("drop_zone", key, label, _notice(folders), folders), row(opener)]
    if picking in memory:
        parts.append(_picker(memory, picking, picked, folders))
    return column(*parts, classes="rn-file-box", key=key)


def upload_of(path: Path, uploads: Path) -> Path | None:
    """Give the folder of the upload that a path is part of, or None if it was picked where it lies."""
    place = path.resolve()
    if place == uploads.resolve() or not place.is_relative_to(uploads.resolve()):
        return None
    return uploads / place.relative_to(uploads.resolve()).parts[0]


def delete_upload(path: Path, uploads: Path) -> None:
    """Delete the upload that a path is part of. A file that was picked where it lies is never touched."""
    upload = upload_of(path, uploads)
    if upload:
        shutil.rmtree(upload, ignore_errors=True)


def name_of(path: Path) -> str:
    """Give what the user calls a file or folder. Files that were dropped together are listed."""
    if path.name == LOOSE_FILES and path.is_dir():
        return listing(sorted(entry.name for entry in path.iterdir()), _MOST_FILES_NAMED)
    return path.name


def _notice(is_for_scans: bool) -> str:
    """Say where the files go, and what is left in them."""
    sentences = []
    if on_colab():
        sentences.append(_GOES_TO_GOOGLE)
    if is_for_scans:
        sentences.append(_IS_STRIPPED)
    elif on_colab():
        sentences.append(_GOES_AS_IT_IS)
    return " ".join(sentences)


def _words_for_picking() -> str:
    if my_drive():
        return "Or pick from Google Drive"
    if on_colab():
        return "Or pick from Colab's disk"
    return "Or pick from this computer, without copying"


def _picker(memory: dict[str, Any], picking: str, picked: Callable[[Path], None], folders: bool) -> Part:
    """Give the controls that walk through folders. `memory[picking]` is the folder or file reached."""
    reached: Path = memory[picking]
    folder = reached if reached.is_dir() else reached.parent
    typed = f"{picking}, typed"

    def go(path: Path | None) -> None:
        path = path or folder
        if not path.exists():
            raise InputError("There is no file or folder at that address.")
        if not os.access(path, os.R_OK):
            raise InputError(f"You may not open {path.name}.")
        memory[picking] = path
        memory.pop(typed, None)

    def go_to_typed() -> None:
        address = memory.get(typed, "").strip().strip("\"'")  # Windows' "Copy as path" adds quotation marks.
        go(folder / Path(address).expanduser())

    entries = list(_entries(folder).items())
    options: dict[Path | None, str] = {None: "(choose)"} | dict(entries[:_MOST_ENTRIES])
    where = f"You are in the folder “{folder.name or folder}”."
    if len(entries) > _MOST_ENTRIES:
        where += f" {len(entries) - _MOST_ENTRIES:,} more are not listed: paste the address to reach them."
    marked = None if reached == folder else reached
    if marked:
        options.setdefault(marked, marked.name)
    use = button("Use this file", lambda: picked(reached), "main", picking, enabled=marked is not None)
    if marked is None and folders:
        use = button("Use this whole folder", lambda: picked(reached), "main", picking)
    if memory.get(typed, "").strip():  # The user means that address, and not the place that is shown.
        use.enabled = False
    address = text(
        "Or paste an address", memory.get(typed, ""), lambda new: memory.update({typed: new}), key=picking
    )
    return card(
        said(where),
        row(
            choice("Open a folder, or choose a file", options, marked, go, key=picking),
            button("↑ Up one folder", lambda: go(folder.parent), key=picking),
            classes="rn-fields",
        ),
        row(address, button("Go there", go_to_typed, key=picking), classes="rn-fields"),
        row(use),
    )


def _entries(folder: Path) -> dict[Path | None, str]:
    """Give the folders and then the files, without the hidden ones."""
    with os.scandir(folder) as found:
        entries = [(entry.is_dir(), entry.name) for entry in found if not entry.name.startswith(".")]
    entries.sort(key=lambda entry: (not entry[0], entry[1].casefold()))
    words: dict[Path | None, str] = {}
    for is_folder, name in entries:
        words[folder / name] = f"▸ {name}" if is_folder else name
    return words
