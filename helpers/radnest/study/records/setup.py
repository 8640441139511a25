"""This module holds a study's protocol and inputs: what is on disk, with the changes not yet saved."""

from collections.abc import Iterable
from functools import lru_cache

import pandas as pd
import yaml

from radnest.cohort.recognition import PresentRows
from radnest.errors import InputError
from radnest.migrations.study_review import cohort_as_stored, review_study
from radnest.protocol import Protocol, from_yaml, to_yaml
from radnest.study.records.changes import Change, changes_of_settings, with_changes
from radnest.study.records.exclusions import RowFinder, UserExclusions
from radnest.study.records.inputs import (
    Inputs,
    KeptSheet,
    describe_missing_files,
    read_inputs,
    refuse_if_newer,
    write_inputs,
)
from radnest.study.records.moving import find_moves, read_earlier_folders, write_earlier_folders
from radnest.study.records.scan_files import ScanRecord
from radnest.study.records.sides import SPLIT_FILE, read_sides, write_sides
from radnest.study.store.folder import Folder

PROTOCOL_FILE = "protocol.yaml"
_SYNTHETIC_MARK = "# A study of SYNTHETIC data."


class Setup:
    """This is how a study is set up, as one `Study` object sees it."""

    protocol: Protocol
    inputs: Inputs
    _earlier_folders: dict[str, str]

    def __init__(self, folder: Folder) -> None:
        self.scan_record = ScanRecord()
        self._folder = folder
        self._protocol_changes: list[Change] = []
        self._input_changes: list[Change] = []
        self._unsaved_frames: dict[str, bytes] = {}
        self._last_written: tuple[bytes, Protocol] | None = None
        self._remarks_on_moves: dict[str, None] = {}
        self.catch_up()
        self._review_earlier_results()

    def change_protocol(self, before: Protocol, after: Protocol, names_set: Iterable[str] = ()) -> None:
        """Make the changes that lead from one protocol to the other. Those in `names_set` always count."""
        changes = changes_of_settings(
            before.model_dump(mode="json"), after.model_dump(mode="json"), names_set
        )
        if before == self.protocol:
            self.protocol = after
        else:
            self.protocol = _with_changed_settings(self.protocol, changes)
        self._protocol_changes += changes

    def change_inputs(self, *changes: Change) -> None:
        """Change the inputs."""
        self._input_changes += changes
        self.inputs = self.inputs.changed(changes)

    def keep_frame(self, frame: pd.DataFrame, file_name: str) -> KeptSheet:
        """Write a data frame into the study's folder, and hold on to it until the study is saved.

        A run in another notebook knows nothing of that file yet, and may tidy it away.
        """
        sheet = KeptSheet.of_frame(frame, file_name, self._folder)
        self._unsaved_frames[sheet.place] = sheet.path(self._folder).read_bytes()
        return sheet

    def catch_up(self) -> None:
        """Read what is on disk now, and apply the unsaved changes to it."""
        saved_inputs = read_inputs(self._folder)
        saved_protocol = self._read_protocol(saved_inputs)
        self.protocol = _with_changed_settings(saved_protocol, self._protocol_changes)

        self._earlier_folders = read_earlier_folders(saved_inputs, self._folder)
        moves = find_moves(saved_inputs, self._folder, self._earlier_folders)
        self._remarks_on_moves.update(dict.fromkeys(moves.remarks))
        self.inputs = saved_inputs.moved(moves.new_places).changed(self._input_changes)
        self.scan_record.catch_up(self._folder, moves.new_places)
        for sheet in self.inputs.sheets:
            if sheet.place in self._unsaved_frames:
                self._folder.write(sheet.place, self._unsaved_frames[sheet.place])

    def save(self) -> None:
        """Apply the unsaved changes to what is on disk at this moment, and save that."""
        with self._folder.changing_records():
            self.catch_up()
            self.mark_earlier_rows()
            self._write_protocol()
            self._protocol_changes = []
            self.scan_record.write(self._folder)
            self.inputs = write_inputs(self._folder, self.inputs)
            self._input_changes = []
            self._unsaved_frames = {}
            write_earlier_folders(self.inputs, self._folder, self._earlier_folders)

    def choices(self) -> tuple[Protocol, Inputs]:
        """Give all that the user chose, without what merely saving the study brings up to date."""
        inputs = self.inputs.with_each_sheet(lambda sheet: sheet.model_copy(update={"checksum": ""}))
        return self.protocol, inputs.but(made_with="")

    def remarks_on_files(self) -> list[str]:
        """Say which files are read from a new place, and which are missing."""
        return [*self._remarks_on_moves, *describe_missing_files(self.inputs, self._folder)]

    def mark_earlier_rows(self) -> None:
        """Store the marks by which an earlier format's split and exclusions are known after an edit."""
        folder = self._folder
        cohort = cohort_as_stored(folder.path, folder.read_record, self.inputs.earlier_results)
        if cohort is None:
            return
        present = PresentRows(cohort, bool(self.inputs.scans))
        if folder.read_record(SPLIT_FILE):
            stored = read_sides(folder, present)
            write_sides(folder, present, stored.sides, stored)

        unmarked = {}
        for entry, reason in read_inputs(folder).excluded.items():
            if entry in self.inputs.excluded and entry not in self.inputs.excluded_rows:
                unmarked[entry] = reason
        exclusions = UserExclusions(Inputs(excluded=unmarked), RowFinder(present, folder))
        self.change_inputs(*exclusions.changes_to_refresh_marks())

    def _review_earlier_results(self) -> None:
        """Note what is found of a study in an earlier format, as changes that the next save keeps."""
        review = review_study(self._folder.path, self._folder.read_record)
        if review:
            self.change_inputs(Change(("earlier_results",), review))
            keeping = self.protocol.changed({"table.kept_readings": review.kept_readings})
            if review.modalities and not keeping.scans.modality:
                scans = keeping.scans.with_modalities(review.modalities)
                keeping = keeping.model_copy(update={"scans": scans})
            self.change_protocol(self.protocol, keeping)

    def _read_protocol(self, inputs: Inputs) -> Protocol:
        content = self._folder.read_record(PROTOCOL_FILE)
        if not content:
            return Protocol()
        if self._last_written and content == self._last_written[0]:
            return self._last_written[1]
        try:
            return _parse_protocol(content)
        except InputError:
            # A later release may add a setting or a classifier without a new format.
            refuse_if_newer(self._folder, inputs.made_with)
            raise

    def _write_protocol(self) -> None:
        """Write every setting out. A file that already says the same stays, with the user's comments."""
        text = to_yaml(self.protocol)
        if self.inputs.is_synthetic_example:
            text = f"{_SYNTHETIC_MARK}\n{text}"
        content = text.encode()
        present = self._folder.read_record(PROTOCOL_FILE) or b""
        if _has_comments(present):
            if yaml.safe_load(present) == yaml.safe_load(content):
                content = present
            elif (self._folder.path / PROTOCOL_FILE).is_file():
                self._folder.keep_edited_file(PROTOCOL_FILE)
        self._folder.write_record(PROTOCOL_FILE, content)
        self._last_written = (content, self.protocol)


@lru_cache(maxsize=4)
def _parse_protocol(content: bytes) -> Protocol:
    """Read a protocol file. That is slow, and an unchanged one is read before every look at the study."""
    return from_yaml(content, PROTOCOL_FILE)


def _with_changed_settings(protocol: Protocol, changes: list[Change]) -> Protocol:
    settings = with_changes(protocol.model_dump(mode="json"), changes)
    try:
        return Protocol.from_settings(settings)
    except InputError as error:
        raise InputError(f"Your changes do not fit those that were saved elsewhere. {error}") from None


def _has_comments(content: bytes) -> bool:
    """Tell whether a protocol file holds a comment of the user's. A # within a header's name is none."""
    content = content.replace(_SYNTHETIC_MARK.encode(), b"")
    if b"#" not in content:
        return False
    in_settings = yaml.safe_dump(yaml.safe_load(content)).count("#")
    return content.count(b"#") > in_settings
