"""This module keeps study.json: where a study's files came from, and whom the user left out."""

import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Self

import pandas as pd
from pydantic import BaseModel

from radnest import __version__
from radnest.cohort.frames import frame_as_csv
from radnest.cohort.row_marks import RowMarks
from radnest.errors import InputError
from radnest.migrations.earlier_results import EarlierResults
from radnest.migrations.releases import is_newer_release
from radnest.migrations.study import STUDY_FORMAT, upgrade_study
from radnest.study.records.changes import ABSENT, Change, with_changes
from radnest.study.records.drawn_outlines import DrawnOutline
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder
from radnest.study.store.keys import checksum

INPUTS_FILE = "study.json"
SHEET_COPIES = "work/sheets"


class KeptSheet(BaseModel, frozen=True):
    """This is a sheet of which the study keeps a copy, to go on with where the original is out of reach."""

    place: str
    """Where the original lies, as `Folder.place_of` gives it."""
    checksum: str = ""
    """The checksum of the copy. It is empty until the study is saved."""

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, file_name: str, folder: Folder) -> Self:
        """Save a data frame among the copies. It has no original, so the copy serves as that too."""
        content = frame_as_csv(frame)
        place = f"{SHEET_COPIES}/{checksum(content)}/{file_name}"
        folder.write(place, content)
        return cls(place=place, checksum=checksum(content))

    @property
    def copy_place(self) -> str:
        """Where in the study's folder the copy lies."""
        return f"{SHEET_COPIES}/{self.checksum}/{PureWindowsPath(self.place).name}"

    def is_at_hand(self, folder: Folder) -> bool:
        """Tell whether the original is there, or else a sound copy."""
        if folder.locate(self.place).is_file():
            return True
        return checksum(read_if_there(folder.path / self.copy_place) or b"") == self.checksum

    def path(self, folder: Folder) -> Path:
        """Give the path of the original or, if that is gone, of the copy."""
        original = folder.locate(self.place)
        if original.is_file():
            return original
        if not self.is_at_hand(folder):
            raise InputError(f"The sheet {original} is no longer there. Give the study its sheet again.")
        return folder.path / self.copy_place

    def save_copy(self, folder: Folder) -> "KeptSheet":
        """Copy the sheet as it now stands into the study, and give it with that copy's checksum."""
        content = self.path(folder).read_bytes()
        kept = self.model_copy(update={"checksum": checksum(content)})
        folder.write(kept.copy_place, content)
        return kept


class ExcludedRows(BaseModel, frozen=True):
    """These are the rows that one exclusion was about, as they were last seen."""

    rows: tuple[RowMarks, ...]
    whole_patient: bool
    """Whether the user named the patient, so that any further lesions are left out too."""
    sheet: str = ""
    """The checksum under which the marks of all the sheet's rows lie, as they were at that time."""

    def __deepcopy__(self, memo: object = None) -> Self:
        """Give these very marks, since nothing changes them and there may be many."""
        return self


class Inputs(BaseModel, frozen=True):
    """These are the contents of study.json."""

    format_version: int = STUDY_FORMAT
    made_with: str = __version__
    """The release that last saved the study."""
    table: KeptSheet | None = None
    further_tables: tuple[KeptSheet, ...] = ()
    """The sheets that are joined to `table` by ID."""
    volumes: KeptSheet | None = None
    scans: tuple[str, ...] = ()
    """Each batch's folder or ZIP. Where two hold the same patient, the later one counts."""
    second_masks: str = ""
    """A folder or ZIP with a second reader's outlines."""
    excluded: dict[str, str] = {}
    """The patients whom the user left out, and why."""
    excluded_rows: dict[str, ExcludedRows] = {}
    """For each entry of `excluded`, the marks by which its rows are known again."""
    drawn: dict[str, DrawnOutline] = {}
    """The outlines that were drawn or edited in the app, and accepted."""
    example: str = ""
    """The name of the example that this study runs on, if it does."""
    example_changes: dict[str, object] = {}
    """The settings that the example made, which go when it no longer needs them."""
    credit: str = ""
    """Whose data these are, if they are a public example's."""
    earlier_results: EarlierResults | None = None
    """What was found of the results that an earlier release made."""

    @property
    def is_synthetic_example(self) -> bool:
        """Whether the study runs on one of the synthetic examples."""
        return self.example.startswith("synthetic")

    def but(self, **changes: object) -> Self:
        """Give a copy with these fields changed."""
        return self.model_copy(update=changes)

    def changed(self, changes: Iterable[Change]) -> Self:
        """Give a copy with these changes of single fields, entries and members."""
        changes = list(changes)
        return self.but(**with_changes(dict(self), self._making_room_for(changes) + changes, _identify))

    def _making_room_for(self, changes: list[Change]) -> list[Change]:
        """Give changes that rename an exclusion whose name a new one takes, as one from elsewhere may.

        If the sheet was edited in between, the same name stands for two patients, and both must stay out.
        """
        first_changes: dict[str, Change] = {}
        for change in changes:
            if change.path[0] == "excluded_rows" and len(change.path) == 2:
                first_changes.setdefault(change.path[1], change)
        moves = []
        for entry, change in first_changes.items():
            present = self.excluded_rows.get(entry)
            if change.before is not ABSENT or not present or entry not in self.excluded:
                continue
            if present.rows != change.after.rows:
                free_entry = entry
                while free_entry in self.excluded or free_entry in first_changes:
                    free_entry += "*"
                moves.append(Change(("excluded", free_entry), self.excluded[entry]))
                moves.append(Change(("excluded_rows", free_entry), present))
        return moves

    @property
    def sheets(self) -> list[KeptSheet]:
        """Every sheet, whichever field holds it."""
        sheets = []
        for _, value in self:
            if isinstance(value, KeptSheet):
                sheets.append(value)
            elif isinstance(value, tuple):
                sheets += [member for member in value if isinstance(member, KeptSheet)]
        return sheets

    @property
    def outside_places(self) -> list[str]:
        """The places of the sheets, scans and outlines that lie outside the study, in that order."""
        places = [sheet.place for sheet in self.sheets]
        places += [*self.scans, self.second_masks]
        return [place for place in places if PureWindowsPath(place).root]  # This reads any system's paths.

    def with_each_sheet(self, replace: Callable[[KeptSheet], KeptSheet]) -> Self:
        """Give a copy in which every sheet is replaced, whichever field holds it."""
        replaced: dict[str, object] = {}
        for name, value in self:
            if isinstance(value, KeptSheet):
                replaced[name] = replace(value)
            elif isinstance(value, tuple) and all(isinstance(member, KeptSheet) for member in value):
                replaced[name] = tuple(replace(sheet) for sheet in value)
        return self.but(**replaced)

    def moved(self, new_places: Mapping[str, str]) -> Self:
        """Give a copy in which the sheets, scans and outlines have their new places."""

        def follow(place: str) -> str:
            return new_places.get(place, place)

        inputs = self.with_each_sheet(lambda sheet: sheet.model_copy(update={"place": follow(sheet.place)}))
        scans = dict.fromkeys(follow(place) for place in self.scans)
        return inputs.but(scans=tuple(scans), second_masks=follow(self.second_masks))


def _identify(member: Hashable) -> Hashable:
    """Tell the members of a tuple apart. A sheet stays the same sheet when its content is corrected."""
    if isinstance(member, KeptSheet):
        return member.place
    return member


def read_inputs(folder: Folder) -> Inputs:
    """Read study.json, in any format up to the present one. A folder without it is a new study."""
    content = folder.read_record(INPUTS_FILE)
    if content is None:
        return Inputs()
    made_with = ""
    try:
        state = json.loads(content)
        version = state["format_version"]
        made_with = str(state.get("made_with", ""))
        if version > STUDY_FORMAT:
            raise _newer_study_error(folder, f"study format {version}; this one reads up to {STUDY_FORMAT}")
        if not state.keys() <= Inputs.model_fields.keys():
            refuse_if_newer(folder, made_with)  # Saving the study would drop what is not understood.
        upgrade_study(state)
        return Inputs.model_validate(state)
    except (ValueError, KeyError, TypeError):
        refuse_if_newer(folder, made_with)
        raise InputError(
            f"{folder.path / INPUTS_FILE} is damaged. Delete that file, and the study's spare copy is used."
        ) from None


def write_inputs(folder: Folder, inputs: Inputs) -> Inputs:
    """Save study.json and a copy of each sheet. Give the inputs as they were saved."""
    saved = inputs.with_each_sheet(lambda sheet: sheet.save_copy(folder))
    saved = saved.but(made_with=__version__)
    folder.write_record(INPUTS_FILE, saved.model_dump_json(indent=1).encode())
    return saved


def describe_missing_files(inputs: Inputs, folder: Folder) -> list[str]:
    """Say for which sheets, and which scans outside its folder, the study falls back on what it has kept."""
    sentences = []
    for sheet in inputs.sheets:
        if not folder.locate(sheet.place).is_file():
            sentences.append(
                f"The sheet {sheet.place} is no longer there, so the study uses its own copy, as it was when "
                "last seen. If you have moved or corrected the sheet, give it to the study again."
            )
    for place in (*inputs.scans, inputs.second_masks):
        if place in inputs.outside_places and not folder.locate(place).exists():
            sentences.append(
                f"{place} is no longer there, so the study uses the images that it prepared from it. If you "
                "have moved or corrected those files, give them to the study again."
            )
    return sentences


def refuse_if_newer(folder: Folder, made_with: str) -> None:
    """Put the blame for something that cannot be read on the study's release, if that is a later one."""
    if is_newer_release(made_with):
        raise _newer_study_error(folder, f"{made_with}; this one is {__version__}") from None


def _newer_study_error(folder: Folder, details: str) -> InputError:
    return InputError(f"{folder.path} was made by a newer radnest ({details}). Update radnest to open it.")
