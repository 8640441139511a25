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
    """The defaults are those of the preset `recommended`."""

    preset: str = "recommended"
    """The preset that these settings started from. A label only."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Fixes every random choice."""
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
        """The settings in force that rest on `table.site`."""
        asked = {"model.combat": self.model.combat, "split.test_sites": self.split.test_sites}
        return [name for name, value in asked.items() if value]

    @classmethod
    def from_settings(cls, settings: Any) -> Self:
        """Validate nested settings, refusing bad ones in plain words."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise InputError(_describe(error.errors()[0])) from None

    def flat(self) -> dict[str, Any]:
        """Every setting under its dotted name."""
        return {
            f"{section}.{name}".rstrip("."): value
            for section, values in self.model_dump(mode="json").items()
            for name, value in (values if isinstance(values, dict) else {"": values}).items()
        }

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with changes, named as in ``{"validation.repeats": 1}``."""
        settings = self.model_dump(mode="json")
        for key, value in changes.items():
            section, _, rest = key.partition(".")
            if not rest:
                settings[key] = value
                continue
            if not isinstance(settings.get(section), dict):
                raise InputError(_unknown(key))
            name, _, entry = rest.partition(".")
            held = settings[section].get(name)
            settings[section][name] = (
                {**(held if isinstance(held, dict) else {}), entry: value} if entry else value
            )
        return self.from_settings(settings)


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"][:2])
    if problem["type"] == "extra_forbidden":
        return _unknown(".".join(str(part) for part in problem["loc"]))
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if isinstance(problem["input"], dict) or not key:
        return f"The settings{f' under {key}' if key else ''} cannot be used: {reason}."
    return f"The setting {key} cannot be {problem['input']!r}: {reason}."


def _unknown(key: str) -> str:
    known = list(Protocol().flat())
    near = get_close_matches(key, known, n=3) or [name for name in known if name.endswith(f".{key}")]
    hint = f"Close to it: {listing(near)}." if near else "A study's protocol.yaml lists them all."
    return f"There is no setting called {key}. {hint}"
