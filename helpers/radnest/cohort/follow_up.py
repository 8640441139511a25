"""Each row's baseline volume and later scans, from the sheet's own columns and from serial volumes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radnest.cohort.identity import identified, lesion_keys, patient_ids
from radnest.cohort.matching import match_ids
from radnest.cohort.sheets import Sheet
from radnest.cohort.vocabulary import UNITS, VOLUME_COLUMNS, suggestions
from radnest.errors import InputError, listing

DAYS_A_MONTH = UNITS["months"]["days"]


@dataclass
class Course:
    """What is known of one tumour. Times are months since treatment; NaN stands for unknown."""

    baseline: float
    scans: dict[float, float]
    """The volume at each time."""
    salvage: float
    for_growth: float
    problem: str = ""


def months_to(sheet: Sheet, name: str) -> np.ndarray:
    if not sheet.has(name):
        return np.full(len(sheet.table), np.nan)
    return (sheet.dates(name) - sheet.dates("treatment_date")) / np.timedelta64(1, "D") / DAYS_A_MONTH


def months_followed(sheet: Sheet) -> np.ndarray:
    by_dates = months_to(sheet, "last_follow_up_date")
    return np.where(np.isnan(by_dates), sheet.numbers("follow_up_months"), by_dates)


def read_courses(sheet: Sheet, serial: Sheet | None, baseline_days: int) -> tuple[list[Course], list[str]]:
    """A course for each row of the sheet, and notes."""
    courses = []
    for baseline, last, months, salvage, for_growth, salvage_date, treated in zip(
        sheet.numbers("initial_volume_cm3"),
        sheet.numbers("last_volume_cm3"),
        months_followed(sheet),
        months_to(sheet, "salvage_date"),
        sheet.numbers("salvage_for_growth"),
        sheet.texts("salvage_date"),
        sheet.texts("treatment_date"),
        strict=True,
    ):
        course = Course(baseline, {} if np.isnan(last + months) else {months: last}, salvage, for_growth)
        if not treated and (salvage_date or not course.scans):
            course.problem = "no treatment date"
        elif months < 0 or salvage < 0:
            course.problem = f"the {'follow-up' if months < 0 else 'salvage'} is dated before the treatment"
        courses.append(course)
    return courses, _add_serial(courses, sheet, serial, baseline_days) if serial else []


def _add_serial(courses: list[Course], sheet: Sheet, serial: Sheet, baseline_days: int) -> list[str]:
    for name in ("id", "scan_date", "volume_cm3"):
        if not serial.has(name):
            likely = [
                header for header in serial.table.headers if name in suggestions(header, VOLUME_COLUMNS)
            ]
            raise InputError(
                f"The serial volumes in {serial.table.label} have no {name}. Name the column in "
                f"table.volumes_columns.{name}; it may be one of {listing(likely or serial.table.headers)}."
            )
    serial, notes = identified(serial)
    dates, volumes, treated = (
        serial.dates("scan_date"),
        serial.numbers("volume_cm3"),
        sheet.dates("treatment_date"),
    )
    used = np.zeros(len(serial.table), dtype=bool)
    for course, start, rows in zip(courses, treated, _rows_of(sheet, serial), strict=True):
        if rows is None:
            course.problem = "the serial volumes do not say which of the patient's lesions they belong to"
            continue
        used[rows] = True
        by_day: dict[float, float] = {}
        for day, volume in zip((dates[rows] - start) / np.timedelta64(1, "D"), volumes[rows], strict=True):
            if not np.isnan(day + volume) and by_day.setdefault(day, volume) != volume:
                course.problem = "two different volumes on one day"
        before = [day for day in by_day if -baseline_days <= day <= 0]
        if before and np.isnan(course.baseline):
            course.baseline = by_day[max(before)]
        course.scans = {
            day / DAYS_A_MONTH: volume for day, volume in by_day.items() if day > 0
        } | course.scans
    if not used.all():
        notes.append(
            f"Rows of {serial.table.label} that fit no tumour: {listing(serial.table.lines[~used])}."
        )
    return notes


def _rows_of(sheet: Sheet, serial: Sheet) -> Iterator[list[int] | None]:
    """For each row of the sheet, its rows among the serial volumes; None where that cannot be told."""
    ours, theirs = patient_ids(sheet), patient_ids(serial)
    pairs = match_ids(ours, theirs).pairs
    lesions: dict[str | None, dict[str, list[int]]] = {}
    for row, (patient, lesion) in enumerate(zip(theirs, lesion_keys(serial), strict=True)):
        lesions.setdefault(patient, {}).setdefault(lesion, []).append(row)
    keys = list(zip(ours, lesion_keys(sheet), strict=True))
    for patient, lesion in keys:
        measured = lesions.get(pairs.get(patient), {})
        if not measured or (lesion and "" not in measured):
            yield measured.get(lesion, [])
        elif len(measured) == 1 == ours.count(patient):
            yield next(iter(measured.values()))
        else:
            yield None
