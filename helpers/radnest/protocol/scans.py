"""Settings that say what to read from a patient's files."""

from radnest.protocol.section import Section


class ScanSettings(Section):
    structure: tuple[str, ...] = ()
    """Names or label values of the structure to measure. Those that a patient has are joined."""
    sequence: str | None = None
    """The series to measure, where a patient has several."""
