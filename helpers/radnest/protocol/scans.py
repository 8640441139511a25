"""Settings that say what to read from a patient's files."""

from typing import Any, Literal

from pydantic import field_validator

from radnest.protocol.section import Section


class ScanSettings(Section):
    structure: tuple[str, ...] = ()
    """Names or label values to measure; `*` stands for any text. Those that a patient has are joined."""
    sequence: tuple[str, ...] = ()
    """The series to measure, each by words from its name (`|` between spellings), or `all` of the cohort."""
    lesions: Literal["together", "largest"] = "together"
    """What to measure when an outline falls into separate pieces."""

    @field_validator("sequence", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int) and given != "" else given or ()
