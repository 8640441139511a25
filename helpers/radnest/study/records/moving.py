"""This module finds a study's files again after the study was moved or copied, with them or without them.

study.json gives the full path of each file outside the study. A further record says where the study lay when
that file was last seen. If it lies elsewhere now, the same way to the file is followed from there.
"""

import json
import ntpath
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from pydantic import TypeAdapter, ValidationError

from radnest.migrations.study import guess_earlier_folder
from radnest.study.records.inputs import INPUTS_FILE, Inputs
from radnest.study.store.folder import Folder

_FILE = "work/seen_from.json"


@dataclass
class Moves:
    """These are the files that went with a study."""

    new_places: dict[str, str] = field(default_factory=dict)
    """By the old place."""
    remarks: list[str] = field(default_factory=list)


def read_earlier_folders(inputs: Inputs, folder: Folder) -> dict[str, str]:
    """Give, for each place outside the study, where the study lay then. Without a record, it is a guess."""
    try:
        return TypeAdapter(dict[str, str]).validate_json(folder.read_record(_FILE) or b"")
    except ValidationError:
        guess = guess_earlier_folder(inputs.outside_places, folder.full_path)
        return dict.fromkeys(inputs.outside_places, guess)


def write_earlier_folders(inputs: Inputs, folder: Folder, earlier_folders: dict[str, str]) -> None:
    """Note where the study lies now. A missing file keeps its earlier folder, since it may yet follow."""
    seen_from = {}
    for place in inputs.outside_places:
        if folder.locate(place).exists():
            seen_from[place] = str(folder.full_path)
        else:
            seen_from[place] = earlier_folders.get(place, "")
    if seen_from:
        folder.write_record(_FILE, json.dumps(seen_from, indent=1).encode())


def find_moves(inputs: Inputs, folder: Folder, earlier_folders: dict[str, str]) -> Moves:
    """Find the files that were moved or copied with the study.

    A file that lies beside the study as it did before is the study's own. The exception is a study that was
    moved away from a file which is still there: a file of that name beside its new place is another one.
    """
    here = folder.full_path
    moves = Moves()
    for place in inputs.outside_places:
        earlier_folder = earlier_folders.get(place)
        if not earlier_folder or Path(earlier_folder).resolve() == here.resolve():
            continue
        old = folder.locate(place)
        new = _same_way_from(here, earlier_folder, place)
        if new is None or not new.exists() or new.resolve() == old.resolve():
            continue
        was_copied = (Path(earlier_folder) / INPUTS_FILE).is_file()
        if old.exists() and not was_copied:
            moves.remarks.append(
                f"The study was moved, and goes on reading {place}. If you mean {new}, give it that instead."
            )
        else:
            moves.new_places[place] = folder.place_of(new)
            moves.remarks.append(f"The study was moved or copied. It now reads {new}, and not {place}.")
    return moves


def _same_way_from(here: Path, earlier_folder: str, place: str) -> Path | None:
    """Follow from `here` the way that led from the earlier folder to the place, if there was one.

    The earlier paths may be those of another system. `PureWindowsPath` reads both kinds.
    """
    start = PureWindowsPath(earlier_folder)
    end = PureWindowsPath(ntpath.normpath(place))
    for shared_folder, shared_folder_now in zip(start.parents, here.parents, strict=False):
        if end.is_relative_to(shared_folder):
            return shared_folder_now.joinpath(*end.relative_to(shared_folder).parts)
    return None
