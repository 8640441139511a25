"""A notebook's form: its fields, and checking what Colab or papermill made of them."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from radnest.errors import InputError, listing
from radnest.notebook.stages import Stopped
from radnest.study.options import SETTINGS, apply_options
from radnest.study.study import Study

Data = Literal["as last time", "my own files", "synthetic example", "sarcoma example", "meningioma example"]


def _text(description: str) -> Any:
    return Field(default="", description=description)


class Form(BaseModel, frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True):
    """An empty field leaves the study's own setting as it is."""

    data: Data = Field(
        default="as last time", description="What to work on. The first time: the synthetic example."
    )
    study_folder: str = _text("A name for the study. Empty: the one you last worked on.")
    use_drive: bool = Field(default=True, description="On Colab, keep the study on your Google Drive.")
    preset: str = _text("The workflow. Empty: as before, at first `recommended`.")
    protocol: str = _text("Or a colleague's bundle.zip or protocol.yaml, to repeat their study.")
    scans: str = _text("A folder or ZIP of scans and outlines.")
    second_masks: str = _text("A folder or ZIP of a second reader's outlines.")
    table: str = _text("The sheet, a row a patient.")
    volumes: str = _text("A second sheet of serial volumes.")
    id: str = _text("The column of patient IDs.")
    outcome: str = _text("The column with a yes/no outcome. Empty: derived from volumes.")
    positive: str = _text("The outcome's value that counts as the event.")
    date: str = _text("The column of treatment dates.")
    group: str = _text("The column that names the patient, where one has several rows.")
    site: str = _text("The column that names the hospital.")
    predictors: str = _text("Further columns to use, separated by commas, or `all`.")
    structure: str = _text("The outline's name. Separate spellings by commas.")
    sequence: str = _text("The series to measure. Separate several by commas, or write `all`.")
    brain: str = _text("The name of a brain mask among the outlines, to keep a rim within it.")
    rim: str = _text("The name of an edited rim among the outlines.")
    exclude: str = _text("Patients to leave out, as `ID: reason`, separated by semicolons.")
    test_share: str = _text("The share held out as a test set, such as 0.15; 0 for none.")
    repeats: str = _text("Repeats of the nested validation (3).")
    seed: str = _text("A whole number that fixes every random choice (0).")
    redraw_split: bool = Field(default=False, description="Draw the test set anew. The report will say so.")
    settings: str = _text("Any other setting, as `endpoint.min_months: 24`, separated by semicolons.")
    jobs: str = _text("Cores to use. Empty: all.")
    model: str = _text("A model.radnest file. Empty: the study's.")
    scan: str = _text("The new patient's scan.")
    mask: str = _text("Its outline.")
    patient: str = _text("Which row of the sheet that scan belongs to.")

    @classmethod
    def read(cls, variables: Mapping[str, Any]) -> "Form":
        """From a notebook's global variables."""
        _refuse_misspelt(variables.get("In", []))
        given = {name: variables[name] for name in cls.model_fields if variables.get(name) is not None}
        try:
            return cls(**{name: _as_typed(name, value) for name, value in given.items()})
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"In the form, {problem['loc'][0]} cannot be {problem['input']!r}. {problem['msg']}."
            ) from None

    @property
    def cores(self) -> int | None:
        if self.jobs and not (self.jobs.isdigit() and int(self.jobs)):
            raise InputError(f"In the form, jobs must be a number of cores, such as 2, not {self.jobs}.")
        return int(self.jobs) if self.jobs else None

    def apply_to(self, study: Study) -> None:
        apply_options(
            study,
            self.preset,
            path_of(self.table),
            path_of(self.volumes),
            filter(None, [path_of(self.scans)]),
            exclude=_entries(self.exclude),
            assignments=[re.sub(r"\s*[:=]", "=", entry, count=1) for entry in _entries(self.settings)],
            protocol=path_of(self.protocol),
            second_masks=path_of(self.second_masks),
            **{name: getattr(self, name) for name in SETTINGS},
        )


def read_or_stop(variables: Mapping[str, Any]) -> Form:
    """For a cell that opens no study."""
    try:
        return Form.read(variables)
    except InputError as error:
        raise Stopped(str(error)) from None


def path_of(text: str) -> Path | None:
    """A path as pasted, which Windows puts in quotes."""
    return Path(text.strip("\"'")).expanduser() if text else None


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(";") if entry.strip()]


def _as_typed(name: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {entry}" for key, entry in value.items())
    if isinstance(value, list | tuple):
        return (";" if name in ("exclude", "settings") else ",").join(map(str, value))
    return value if Form.model_fields[name].annotation is bool else str(value)


def _refuse_misspelt(cells_run: list[str]) -> None:
    """papermill adds a cell of assignments, whatever their names."""
    injected = [cell for cell in cells_run if cell.startswith("# Parameters")]
    for name in re.findall(r"^(\w+) = ", injected[-1] if injected else "", re.MULTILINE):
        if name not in Form.model_fields and not name.startswith("PAPERMILL_"):
            near = get_close_matches(name, Form.model_fields) or list(Form.model_fields)
            raise InputError(f"There is no parameter called {name}. Did you mean {listing(near, 30)}?")
