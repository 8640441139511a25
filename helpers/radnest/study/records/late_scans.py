"""This module holds the scans' dates against the treatment's, since a later scan may show the outcome.

Anonymising often shifts or replaces the dates in DICOM headers. So a date counts only in a cohort most
of whose scans are dated shortly before their treatment.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from radnest.study.records.patient_files import PatientFiles

_LATE_FROM_DAYS = 30
"""Until then, a scan may be for a later session of the same treatment."""
_DAYS_OF_PLANNING = 180
_FEWEST_TO_COMPARE = 5
_MOST_SCANS = 2 / 3
_DAYS_A_MONTH = 365.25 / 12


@dataclass(frozen=True)
class DatedScan:
    """These are the day of one row's scan, and the day of its treatment."""

    taken: date
    treated: date

    @property
    def days_after_treatment(self) -> int:
        """The days from the treatment to the scan, which are negative for a scan from before it."""
        return (self.taken - self.treated).days


def late_scan_problem(scan: DatedScan, cohort: Iterable[DatedScan]) -> str:
    """Say why a scan is too late to be used, or give "" if it is not. `cohort` is read only if need be."""
    if scan.days_after_treatment <= _LATE_FROM_DAYS or not _is_a_real_date(scan.taken, list(cohort)):
        return ""
    return (
        f"The scan is dated {scan.days_after_treatment / _DAYS_A_MONTH:.1f} months after the treatment, so "
        "it may show the outcome. Add the planning scan with its outline, or correct the date in the sheet."
    )


def with_treatment_days(
    files: Mapping[str, PatientFiles], treated: Mapping[str, date]
) -> dict[str, PatientFiles]:
    """Give the treatment's day to each row's files that hold several visits, so that it can pick among them.

    The dates are judged by each patient's earliest scan. A follow-up could fit a treatment by being shifted.
    """
    days = {}
    for name, own in files.items():
        if own.catalogue and name in treated:
            days[name] = {series.day for series in own.catalogue.series if series.day}
    first_scans = {name: DatedScan(min(own), treated[name]) for name, own in days.items() if own}
    dated = dict(files)
    for name, first in first_scans.items():
        if len(days[name]) > 1 and _is_a_real_date(first.taken, list(first_scans.values())):
            dated[name] = files[name].model_copy(update={"treated": first.treated})
    return dated


def _is_a_real_date(day: date, scans: list[DatedScan]) -> bool:
    """Tell whether most scans are dated as planning scans would be. A day that most share is made up."""
    fitting = sum(-_DAYS_OF_PLANNING <= scan.days_after_treatment <= _LATE_FROM_DAYS for scan in scans)
    on_this_day = sum(scan.taken == day for scan in scans)
    return fitting >= max(_FEWEST_TO_COMPARE, _MOST_SCANS * len(scans)) and on_this_day <= len(scans) / 2
