"""This module is the screens' way to a study: it makes their changes, and says where the study stands.

It keeps no choice of its own. Every change is saved at once, and whatever is read is read again as soon as
the files on disk differ, whoever changed them.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from radnest.app.jobs import intake
from radnest.app.jobs.standing import Overview
from radnest.app.panel import Panel
from radnest.app.stamps import stamp_of
from radnest.app.widgets.file_box import delete_upload, upload_of
from radnest.cohort.inspection import Inspection
from radnest.protocol.cohort import TableSettings
from radnest.study.parallel import Workers
from radnest.study.records.inputs import INPUTS_FILE
from radnest.study.records.lesion_matches import LESIONS_FILE
from radnest.study.records.setup import PROTOCOL_FILE
from radnest.study.store.folder import STEPS
from radnest.study.study import Study

_NOTES_FILE = "work/app.json"
_RECORDS_AND_RESULTS = (
    LESIONS_FILE,
    "split.csv",
    "work/confirmed-lesions.json",
    *(f"work/{step}.json" for step in STEPS),
)


class AppNotes(BaseModel):
    """This is what only the app notes of a study. No result depends on it."""

    added: dict[str, datetime] = {}
    """When each batch of scans was added, by its place."""
    unseen_steps: set[str] = set()
    """The steps that the user has not looked over since giving the app a sheet."""
    checked_outlines: set[str] = set()
    """The fingerprints of the outlines that the user has looked at and accepted."""
    chosen_for_training: dict[str, Any] = {}
    """The settings that the user chose on the screen for training. They outlast a change of workflow."""
    trained_with: str = ""
    """The protocol with which the app last trained the study, as YAML."""
    was_training: bool = False
    """Whether training was started and has not finished, as when the tab was closed."""


class Workspace:
    """This is one study, as one panel works on it."""

    def __init__(self, panel: Panel, path: Path) -> None:
        self.path = path.absolute()
        self.uploads = self.path / "uploads"
        self.memory: dict[str, Any] = {}
        """What is on view but no setting, such as which page of the gallery is open."""
        self._with_confirmed_ids: object = None
        self._panel = panel
        self._rereadings = 0
        self._setup_stamp: object = None
        self._sheets_key: object = None
        self._key: object = None
        self.study = self._open()
        self.notes = AppNotes()
        self.refresh()

    @property
    def name(self) -> str:
        """What the user calls the study."""
        return self.path.name

    @property
    def are_ids_confirmed(self) -> bool:
        """Whether the user has said of the sheets as they now stand that their IDs are right."""
        return self._with_confirmed_ids == self._sheets_key

    def confirm_ids(self) -> None:
        """Note that the IDs are right. That holds until a sheet changes, or how it is read."""
        self._with_confirmed_ids = self._sheets_key

    def note_seen(self, step: str) -> None:
        """Note that a step is being shown."""
        if step in self.notes.unseen_steps:
            self.notes.unseen_steps.remove(step)
            self.save_notes()

    # Reading

    def refresh(self) -> None:
        """Notice what has changed on disk. While a job is at work on the study, that can wait."""
        if self._panel.is_at_work and self._key:
            return
        setup_stamp = stamp_of(self.path / name for name in (PROTOCOL_FILE, INPUTS_FILE, _NOTES_FILE))
        if setup_stamp != self._setup_stamp:
            self.study.catch_up()
            with suppress(ValidationError):
                self.notes = AppNotes.model_validate_json(self.study.folder.read_record(_NOTES_FILE) or b"{}")
            self._setup_stamp = setup_stamp
        study = self.study
        inputs = study.inputs
        sheets = [study.folder.locate(sheet.place) for sheet in inputs.sheets]
        sheet_settings = study.protocol.table.model_copy(update={"proposed": {}})
        reading = (sheet_settings, study.protocol.endpoint, study.protocol.scans.lesions, bool(inputs.scans))
        self._sheets_key = (self.path, self._rereadings, stamp_of(sheets), reading)
        others = [
            *map(study.folder.locate, inputs.scans),
            *(self.path / name for name in _RECORDS_AND_RESULTS),
        ]
        chosen = (study.protocol, inputs.scans, inputs.second_masks, inputs.excluded, inputs.drawn)
        self._key = (self._sheets_key, chosen, stamp_of(others))

    def read_again(self) -> None:
        """Look at all files anew, as is needed after one deep within a folder of scans has changed."""
        self._rereadings += 1

    def inspection(self) -> Inspection:
        """Give the reading of the study's sheets, which it must have. This may raise NotReadyError."""
        return self.ask_of_sheets("sheets", intake.read_sheets)

    def overview(self) -> Overview:
        """Give where the study stands. This may raise NotReadyError."""
        return self.ask("overview", _look_at_study)

    def ask(self, topic: str, job: Callable[..., Any], *arguments: Any) -> Any:
        """Give the result of a job on the study's folder, as the study is now."""
        return self._panel.ask(topic, (self._key, arguments), job, self.path, *arguments)

    def ask_of_sheets(self, topic: str, job: Callable[..., Any]) -> Any:
        """Do the same for a job that depends only on the sheets and on how they are read."""
        return self._panel.ask(topic, self._sheets_key, job, self.path)

    # Changing

    def change(self, edit: Callable[[Study], None]) -> None:
        """Change the study and save it. If that fails, the study is as it was."""
        self._panel.refuse_if_at_work()
        try:
            edit(self.study)
            self.study.save()
        except Exception:
            self.study = self._open()
            raise

    def set(self, changes: Mapping[str, Any]) -> None:
        """Change some settings, by their dotted names."""
        self.change(lambda study: study.set(changes))

    def set_sheet_settings(self, shown: TableSettings, changed: TableSettings) -> None:
        """Save those settings of the sheet in which `changed` differs from what a screen showed."""
        changes = {}
        for name, value in changed.model_dump(mode="json").items():
            if getattr(changed, name) != getattr(shown, name):
                changes[f"table.{name}"] = value
        as_shown = self.study.protocol.model_copy(update={"table": shown})
        self.change(lambda study: study.set(changes, shown=as_shown))

    def delete_if_unused(self, path: Path) -> None:
        """Delete the upload that a path is part of, unless the study uses anything in it."""
        if not self._inputs_in_upload_of(path):
            delete_upload(path, self.uploads)

    def unused_uploads(self) -> list[Path]:
        """Give what was uploaded but is no part of the study, as when its reading was stopped."""
        unused = []
        for upload in sorted(self.uploads.glob("upload-*")):
            contents = list(upload.iterdir())
            if contents and not self._inputs_in_upload_of(upload):
                unused.append(contents[0] if len(contents) == 1 else upload)
        return unused

    def shares_an_upload(self, scans: Path) -> bool:
        """Tell whether a batch of scans came in one upload with another of the study's inputs."""
        return any(other != scans for other in self._inputs_in_upload_of(scans))

    def _inputs_in_upload_of(self, path: Path) -> list[Path]:
        inputs = self.study.inputs
        places = [*(sheet.place for sheet in inputs.sheets), *inputs.scans, inputs.second_masks]
        upload = upload_of(path, self.uploads)
        paths = [self.study.folder.locate(place) for place in places if place]
        return [other for other in paths if upload and upload_of(other, self.uploads) == upload]

    def save_notes(self) -> None:
        """Save `notes`, after they were changed."""
        self.study.folder.write_record(_NOTES_FILE, self.notes.model_dump_json().encode())

    def _open(self) -> Study:
        return Study(self.path, Workers(say=lambda _: None))


def _look_at_study(workers: Workers, folder: Path) -> Overview:
    """Do the job of that name. Only the background is to load the libraries that it needs."""
    from radnest.app.jobs.overview import look_at_study

    return look_at_study(workers, folder)
