"""Settings that say what to read from a patient's files."""

from typing import Literal

from radnest.protocol.section import Section


class ScanSettings(Section):
    structure: tuple[str, ...] = ()
    """Names or label values to measure; `*` stands for any text. Those that a patient has are joined."""
    sequence: str | None = None
    """The series to measure: its name or words from it, with `*` for any text and `|` between spellings."""
    lesions: Literal["together", "largest"] = "together"
    """What to measure when an outline falls into separate pieces."""
