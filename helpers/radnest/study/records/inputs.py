"""study.json: where the study's files came from, and what the user decided about single patients."""

import json
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from radnest.cohort.writing import frame_as_csv
from radnest.errors import InputError
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder
from radnest.study.store.keys import checksum

FORMAT_VERSION = 1
_NAME = "study.json"


class KeptSheet(BaseModel, frozen=True):
    """The study keeps a copy of a sheet, so that it can go on where the original is out of reach."""

    place: str
    checksum: str = ""

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, name: str, folder: Folder) -> "KeptSheet":
        """Save a data frame among the study's copies of sheets, under this file name."""
        content = frame_as_csv(frame)
        place = f"work/sheets/{checksum(content)}/{name}"
        folder.write(place, content)
        return cls(place=place, checksum=checksum(content))

    def path(self, folder: Folder) -> Path:
        original = folder.locate(self.place)
        if original.is_file():
            return original
        copy = folder.path / self._copy_name
        if checksum(read_if_there(copy) or b"") != self.checksum:
            raise InputError(f"The sheet {original} is no longer there. Give the study its sheet again.")
        return copy

    def kept_in(self, folder: Folder) -> "KeptSheet":
        content = self.path(folder).read_bytes()
        kept = KeptSheet(place=self.place, checksum=checksum(content))
        folder.write(kept._copy_name, content)
        return kept

    @property
    def _copy_name(self) -> str:
        return f"work/sheets/{self.checksum}/{Path(self.place).name}"


class Inputs(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    table: KeptSheet | None = None
    volumes: KeptSheet | None = None
    scans: tuple[str, ...] = ()
    """Each batch's folder or ZIP. Where two hold the same patient, the later one counts."""
    second_masks: str = ""
    """A folder or ZIP with a second reader's outlines."""
    excluded: dict[str, str] = {}
    """The patients whom the user left out, and why."""
    example: str = ""
    """The name of the example that this study runs on, if it does."""
    example_changes: dict[str, object] = {}
    """The settings that the example made, which go when it no longer needs them."""
    credit: str = ""

    def but(self, **changes: object) -> "Inputs":
        return self.model_copy(update=changes)


def read_inputs(folder: Folder) -> Inputs | None:
    content = folder.read_record(_NAME)
    if content is None:
        return None
    try:
        state = json.loads(content)
        if state["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder.path} was made by a newer radnest. Update radnest to open it.")
        return Inputs.model_validate(state)
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder.path / _NAME} is damaged. Delete that file, and the study's spare copy is used."
        ) from None


def write_inputs(folder: Folder, inputs: Inputs) -> Inputs:
    """Returns the inputs as saved, with their sheets copied."""
    sheets = {"table": inputs.table, "volumes": inputs.volumes}
    saved = inputs.but(**{name: sheet.kept_in(folder) for name, sheet in sheets.items() if sheet})
    folder.write_record(_NAME, saved.model_dump_json(indent=1).encode())
    return saved
