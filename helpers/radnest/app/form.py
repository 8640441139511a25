"""A notebook's form: its fields, and checking what Colab or papermill made of them.

Most fields are options of the command line too, and are declared in `radnest.options`.
"""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, ValidationError, create_model

from radnest import options
from radnest.errors import InputError, listing
from radnest.protocol.typed import split_entries
from radnest.study.options import apply_options
from radnest.study.study import Study

Data = Literal[
    "as last time",
    "my own files",
    "synthetic example",
    "synthetic-time example",
    "synthetic-measurement example",
    "sarcoma example",
    "meningioma example",
]

_OPTIONS_IN_FORMS = (
    options.PRESET,
    options.PROTOCOL,
    options.SCANS,
    options.SECOND_MASKS,
    options.TABLE,
    options.VOLUMES,
    *options.SETTING_OPTIONS,
    options.COLUMN,
    options.KEEP_ROWS,
    options.EXCLUDE,
    options.REDRAW_SPLIT,
    options.SETTINGS,
    options.JOBS,
    options.SCAN,
    options.MASK,
    options.PATIENT,
)
_SEPARATED_BY_SEMICOLONS = (
    options.TABLE.name,
    options.COLUMN.name,
    options.KEEP_ROWS.name,
    options.EXCLUDE.name,
    options.SETTINGS.name,
)
"""One entry of these fields may itself hold commas."""


def _fields_from_options() -> dict[str, Any]:
    """Give a field for each option: a tick box for a switch, and for any other a text that may stay empty."""
    fields: dict[str, Any] = {}
    for option in _OPTIONS_IN_FORMS:
        description = option.form_help or option.help
        if option.value_type is bool:
            fields[option.name] = (bool, Field(default=False, description=description))
        else:
            fields[option.name] = (str, Field(default="", description=description))
    return fields


_OptionFields = create_model("_OptionFields", **_fields_from_options())


class Form(_OptionFields, frozen=True, str_strip_whitespace=True):
    """The values of every field that a notebook's form can have.

    An empty field leaves the study's own setting as it is. The fields below are those that only a form has.
    """

    data: Data = Field(
        default="as last time",
        description="What to work on: `my own files`, or the `synthetic example`, `sarcoma example` or "
        "`meningioma example`. The `synthetic-time example` predicts a time to an event, and the "
        "`synthetic-measurement example` a measurement.",
    )
    study_folder: str = Field(
        default="", description="A name for the study. Empty: the one you last worked on."
    )
    use_drive: bool = Field(default=True, description="On Colab, keep the study on your Google Drive.")
    upload_first: bool = Field(
        default=False,
        description="On Colab, if the upload box does not work: tick this, run all, and choose your files "
        "when asked.",
    )
    model: str = Field(default="", description="A model.radnest file. Empty: the study's.")

    if TYPE_CHECKING:  # A type checker cannot see the fields that are made from the options.

        def __getattr__(self, name: str) -> Any: ...

    @classmethod
    def read(cls, variables: Mapping[str, Any]) -> "Form":
        """Read the form from a notebook's global variables."""
        cells_run = variables.get("In", [])
        _refuse_misspelt_parameters(cells_run)
        typed = {}
        for name in cls.model_fields:
            if variables.get(name) is not None:
                typed[name] = _as_typed(name, variables[name])
        try:
            return cls(**typed)
        except ValidationError as error:
            problem = error.errors()[0]
            field = problem["loc"][0]
            raise InputError(
                f"In the form, {field} cannot be {problem['input']!r}. {problem['msg']}."
            ) from None

    @property
    def cores(self) -> int | None:
        """The number of cores to use, or None for all of them."""
        if not self.jobs:
            return None
        if not self.jobs.isdigit() or int(self.jobs) == 0:
            raise InputError(f"In the form, jobs must be a number of cores, such as 2, not {self.jobs}.")
        return int(self.jobs)

    @property
    def changes_a_study(self) -> bool:
        """Whether any field is filled in that says something of a study's files or settings."""
        return any(getattr(self, option.name) for option in _OPTIONS_IN_FORMS if option is not options.JOBS)

    @property
    def tables(self) -> list[Path]:
        """The sheets. Several are separated by semicolons, unless the whole text is the name of one file."""
        whole = path_of(self.table)
        if whole and whole.is_file():
            return [whole]
        return [path for path in map(path_of, split_entries(self.table, ";")) if path]

    def apply_to(self, study: Study) -> None:
        """Change a study as the filled-in fields say."""
        batches = []
        scans = path_of(self.scans)
        if scans:
            batches.append(scans)
        assignments = []
        for entry in split_entries(self.settings, ";"):
            # The form takes `KEY: VALUE` as well as `KEY=VALUE`.
            assignments.append(re.sub(r"\s*[:=]", "=", entry, count=1))
        setting_options = {option.name: getattr(self, option.name) for option in options.SETTING_OPTIONS}
        apply_options(
            study,
            self.preset,
            protocol=path_of(self.protocol),
            settings=assignments,
            table=self.tables,
            column=split_entries(self.column, ";"),
            keep_rows=split_entries(self.keep_rows, ";"),
            volumes=path_of(self.volumes),
            scans=batches,
            second_masks=path_of(self.second_masks),
            exclude=split_entries(self.exclude, ";"),
            **setting_options,
        )


def path_of(text: str) -> Path | None:
    """Read a path as it was pasted, which on Windows is in quotes. Give None for an empty field."""
    if not text:
        return None
    return Path(text.strip("\"'")).expanduser()


def _as_typed(name: str, value: Any) -> Any:
    """Write a value as a person would type it in the field. papermill also passes lists and mappings."""
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {entry}" for key, entry in value.items())
    if isinstance(value, list | tuple):
        entries = [str(entry) for entry in value]
        if name in _SEPARATED_BY_SEMICOLONS:
            return ";".join(entries)
        return ",".join(entries)
    if Form.model_fields[name].annotation is bool:
        return value
    return str(value)


def _refuse_misspelt_parameters(cells_run: list[str]) -> None:
    """Refuse a parameter that no form has. papermill adds a cell of assignments, whatever their names."""
    added_by_papermill = [cell for cell in cells_run if cell.startswith("# Parameters")]
    if not added_by_papermill:
        return
    known = list(Form.model_fields)
    for name in re.findall(r"^(\w+) = ", added_by_papermill[-1], re.MULTILINE):
        if name in known or name.startswith("PAPERMILL_"):
            continue
        suggestions = get_close_matches(name, known) or known
        raise InputError(
            f"There is no parameter called {name}. Did you mean {listing(suggestions, len(known))}?"
        )
