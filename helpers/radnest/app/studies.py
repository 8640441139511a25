"""This module finds the user's studies, and hands the one in use on from notebook to notebook."""

import re
from dataclasses import dataclass
from pathlib import Path

from radnest.app.form import Form
from radnest.errors import InputError
from radnest.study.records.setup import PROTOCOL_FILE
from radnest.study.store.disk import read_if_there, write_whole

OWN_STUDY = "my_study"
_LAST_STUDY = "last_study.txt"
_LONGEST_NAME = 80


@dataclass(frozen=True)
class StudyShelf:
    """This is the folder that holds the user's studies."""

    root: Path

    def paths(self) -> list[Path]:
        """Give the studies, the one that was last changed first."""
        protocols = sorted(self.root.glob(f"*/{PROTOCOL_FILE}"), key=lambda path: -path.stat().st_mtime)
        return [path.parent for path in protocols]

    def example(self, name: str) -> Path:
        """Give the folder for one of the examples."""
        return self.root / f"{name}_example"

    def new(self, name: str) -> Path:
        """Give the folder for a new study. Refuse a name that is empty or taken."""
        name = re.sub(r'[\\/:*?"<>|\x00-\x1f]+', " ", name).strip(" .")[:_LONGEST_NAME]
        if not name:
            raise InputError("Give the study a name first, such as “Meningiomas 2024”.")
        if name.casefold() in {path.name.casefold() for path in self.root.glob("*")}:
            raise InputError(
                f"There is a study called “{name}” already. Carry that on, or give another name."
            )
        return self.root / name

    def last(self) -> Path | None:
        """Give the study that was last worked on, if it is still there."""
        name = (read_if_there(self.root / _LAST_STUDY) or b"").decode(errors="replace")
        if name and is_study(self.root / name):
            return self.root / name
        return None

    def hand_on(self, path: Path) -> None:
        """Make this the study that the next notebook opens."""
        name = path.name if path.parent == self.root else str(path)
        write_whole(self.root / _LAST_STUDY, name.encode())

    def named_in(self, form: Form, starts_studies: bool) -> tuple[Path | None, str]:
        """Give the study that a form asks for, if any, and the example that is to fill it, if any."""
        named = self.root / Path(form.study_folder).expanduser() if form.study_folder else None
        if starts_studies and (form.table or form.scans):
            return named or self.root / OWN_STUDY, ""
        if form.data == "my own files":
            return named or self.root / OWN_STUDY, ""
        if form.data == "as last time":
            return named or self.last(), ""
        example = form.data.removesuffix(" example")
        return named or self.example(example), example


def is_study(path: Path) -> bool:
    """Tell whether a study has been begun in this folder."""
    return (path / PROTOCOL_FILE).is_file()
