"""This module finds scans that were taken after the treatment, and so may show its outcome.

Anonymising often shifts or replaces the dates in DICOM headers. So a late date counts only in a cohort most
of whose scans are dated shortly before their treatment.
"""

from collections.abc import Collection

_LATE_FROM_DAYS = 30
"""Until then, a scan may be for a later session of the same treatment."""
_DAYS_OF_PLANNING = 180
_FEWEST_TO_COMPARE = 5
_MOST_SCANS = 2 / 3
_DAYS_A_MONTH = 365.25 / 12


def is_late(days_after_treatment: int) -> bool:
    """Tell whether a scan's date lies too long after the treatment for a planning scan."""
    return days_after_treatment > _LATE_FROM_DAYS


def are_dates_real(days_after_treatment: Collection[int]) -> bool:
    """Tell whether a cohort's scans are dated as planning scans would be."""
    fitting = sum(-_DAYS_OF_PLANNING <= days <= _LATE_FROM_DAYS for days in days_after_treatment)
    return fitting >= _FEWEST_TO_COMPARE and fitting >= _MOST_SCANS * len(days_after_treatment)


def late_scan_problem(days_after_treatment: int) -> str:
    """Say why a late scan is not used."""
    return (
        f"The scan is dated {days_after_treatment / _DAYS_A_MONTH:.1f} months after the treatment, so it may "
        "show the outcome. Export the planning scan, or correct the date in the sheet."
    )
