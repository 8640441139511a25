"""The protocol: every setting of a study in one validated, immutable object."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import Field, ValidationError

from radnest.errors import InputError, listing
from radnest.protocol.cohort import EndpointSettings, TableSettings
from radnest.protocol.learning import ModelSettings, SplitSettings, ValidationSettings
from radnest.protocol.measuring import ExtractionSettings, PreparationSettings
from radnest.protocol.reporting import ReportSettings
from radnest.protocol.robustness import RobustnessSettings
from radnest.protocol.scans import ScanSettings
from radnest.protocol.section import Settings
from radnest.protocol.selection import SelectionSettings


class Protocol(Settings):
    """Every setting of a study, in sections. The defaults are those of the preset `recommended`."""

    preset: str = "recommended"
    """The name of the preset that these settings started from. It is only a label, and changes no result."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """The number that fixes every random choice, so that a study gives the same results each time."""
    table: TableSettings = TableSettings()
    endpoint: EndpointSettings = EndpointSettings()
    scans: ScanSettings = ScanSettings()
    preparation: PreparationSettings = PreparationSettings()
    extraction: ExtractionSettings = ExtractionSettings()
    robustness: RobustnessSettings = RobustnessSettings()
    split: SplitSettings = SplitSettings()
    validation: ValidationSettings = ValidationSettings()
    selection: SelectionSettings = SelectionSettings()
    model: ModelSettings = ModelSettings()
    report: ReportSettings = ReportSettings()

    @property
    def needs_sites(self) -> list[str]:
        """Give the names of the settings in force that need `table.site`."""
        names = []
        if self.model.combat:
            names.append("model.combat")
        if self.split.test_sites:
            names.append("split.test_sites")
        return names

    @classmethod
    def from_settings(cls, settings: Any) -> Self:
        """Make a protocol from nested dicts. Raises InputError, in plain words, for the first bad setting."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise InputError(_describe_problem(error.errors()[0])) from None

    def flat(self) -> dict[str, Any]:
        """Give every setting under its dotted name, as in ``{"seed": 0, "validation.repeats": 3, ...}``."""
        settings = {}
        for section, content in self.model_dump(mode="json").items():
            if isinstance(content, dict):
                for name, value in content.items():
                    settings[f"{section}.{name}"] = value
            else:
                settings[section] = content
        return settings

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """Give a copy with these changes, which are named as in ``{"validation.repeats": 1}``.

        A third part of a name, as in ``table.columns.age``, sets one entry of a setting and keeps its others.
        """
        settings = self.model_dump(mode="json")
        for key, value in changes.items():
            _set_dotted(settings, key, value)
        return self.from_settings(settings)


def _set_dotted(settings: dict[str, Any], key: str, value: Any) -> None:
    """Put the value into the nested settings, at the place that the dotted name says."""
    section_name, _, rest = key.partition(".")
    if not rest:
        settings[key] = value
        return
    section = settings.get(section_name)
    if not isinstance(section, dict):
        raise InputError(_describe_unknown_setting(key))

    name, _, entry = rest.partition(".")
    if not entry:
        section[name] = value
    elif isinstance(section.get(name), dict):
        section[name] = section[name] | {entry: value}
    else:
        section[name] = {entry: value}


def _describe_problem(problem: Mapping[str, Any]) -> str:
    """Put one of pydantic's errors into words for the user."""
    location = [str(part) for part in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        return _describe_unknown_setting(".".join(location))

    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    reason = reason.replace("a valid tuple", "a list, such as [a, b]")
    reason = reason.replace("a valid dictionary", "names with values, such as {name: value}")
    key = ".".join(location[:2])  # The section and the setting. What follows is a place within the value.
    if not key:
        return f"The settings cannot be used: {reason}."
    if isinstance(problem["input"], dict):
        return f"The settings under {key} cannot be used: {reason}."
    return f"The setting {key} cannot be {problem['input']!r}: {reason}."


def _describe_unknown_setting(key: str) -> str:
    """Say that there is no such setting, and suggest those that may have been meant."""
    known = list(Protocol().flat())
    similar = get_close_matches(key, known, n=3)
    if not similar:  # Perhaps only the section was left out.
        similar = [name for name in known if name.endswith(f".{key}")]
    if similar:
        return f"There is no setting called {key}. Close to it: {listing(similar)}."
    return f"There is no setting called {key}. A study's protocol.yaml lists them all."
