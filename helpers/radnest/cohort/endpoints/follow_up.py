"""This module gathers each row's baseline volume and later scans, from its own columns and serial volumes."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from radnest.cohort.columns.template import VOLUME_COLUMNS, suggestions
from radnest.cohort.columns.values import read_template_column
from radnest.cohort.endpoints.rules import Course
from radnest.cohort.patients.identity import RowNames
from radnest.cohort.patients.matching import loose_id, match_ids
from radnest.cohort.reading.units import DAYS_A_MONTH
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, listing

_A_DAY = np.timedelta64(1, "D")


def months_to(sheet: Sheet, name: str) -> np.ndarray:
    """Give the months from treatment to the date in one of the template's columns."""
    if not sheet.has(name):
        return np.full(len(sheet), np.nan)
    days = (read_template_column(sheet, name) - read_template_column(sheet, "treatment_date")) / _A_DAY
    return days / DAYS_A_MONTH


def months_followed(sheet: Sheet) -> np.ndarray:
    """Give the months from treatment to the last scan: by their dates, or else as the sheet states them."""
    by_dates = months_to(sheet, "last_follow_up_date")
    return np.where(np.isnan(by_dates), read_template_column(sheet, "follow_up_months"), by_dates)


def read_courses(sheet: Sheet, serial: Sheet | None, baseline_days: int) -> list[Course]:
    """Give a course for each row of the sheet."""
    baselines = read_template_column(sheet, "initial_volume_cm3")
    last_volumes = read_template_column(sheet, "last_volume_cm3")
    followed = months_followed(sheet)
    salvages = months_to(sheet, "salvage_date")
    for_growth = read_template_column(sheet, "salvage_for_growth")
    salvage_dates = sheet.texts("salvage_date")
    is_undated = np.isnat(read_template_column(sheet, "treatment_date"))

    courses = []
    for row in range(len(sheet)):
        course = Course(baselines[row], {}, salvages[row], for_growth[row])
        if not np.isnan(last_volumes[row] + followed[row]):
            course.scans[followed[row]] = last_volumes[row]
        if is_undated[row] and (salvage_dates[row] or not course.scans):
            course.problem = "no treatment date"
        elif followed[row] < 0:
            course.problem = "the follow-up is dated before the treatment"
        elif salvages[row] < 0:
            course.problem = "the salvage is dated before the treatment"
        courses.append(course)
    if serial:
        _add_serial_volumes(courses, sheet, serial, baseline_days)
    return courses


def volume_table(courses: list[Course]) -> pd.DataFrame:
    """Give each scan before any salvage: its `row` in the sheet, its `months`, and its relative `change`."""
    scans = []
    for row, course in enumerate(courses):
        if course.baseline > 0 and not course.problem:
            for months in sorted(time for time in course.scans if not time > course.salvage):
                scans.append((row, months, course.scans[months] / course.baseline - 1))
    return pd.DataFrame(scans, columns=["row", "months", "change"])


def _add_serial_volumes(courses: list[Course], sheet: Sheet, serial: Sheet, baseline_days: int) -> None:
    _refuse_incomplete(serial)
    dates = read_template_column(serial, "scan_date")
    volumes = read_template_column(serial, "volume_cm3")
    treated = read_template_column(sheet, "treatment_date")
    unreadable = set()
    for cell in serial.log.odd_cells():
        if cell.fate == "unusable" and cell.column in (
            serial.column("scan_date"),
            serial.column("volume_cm3"),
        ):
            unreadable.add(cell.row)
    is_used = np.zeros(len(serial), dtype=bool)
    for course, start, rows in zip(courses, treated, _serial_rows_of_each(sheet, serial), strict=True):
        if rows is None:
            course.problem = "the serial volumes do not say which of the patient's lesions they belong to"
            continue
        is_used[rows] = True
        if unreadable.intersection(rows):  # An earlier scan must not stand in for it.
            course.problem = "a serial volume or its date cannot be read"
        volume_by_day: dict[float, float] = {}
        for day, volume in zip((dates[rows] - start) / _A_DAY, volumes[rows], strict=True):
            if not np.isnan(day + volume) and volume_by_day.setdefault(day, volume) != volume:
                course.problem = "two different volumes on one day"

        days_before = [day for day in volume_by_day if -baseline_days <= day <= 0]
        if days_before and np.isnan(course.baseline):
            course.baseline = volume_by_day[max(days_before)]
        later_scans = {day / DAYS_A_MONTH: volume for day, volume in volume_by_day.items() if day > 0}
        course.scans = later_scans | course.scans
    if not is_used.all():
        lines = listing(serial.column("id").lines[~is_used])
        sheet.log.notes.append(f"Rows of {serial.table.label} that fit no tumour: {lines}.")


def _refuse_incomplete(serial: Sheet) -> None:
    for name in ("id", "scan_date", "volume_cm3"):
        if not serial.has(name):
            headers = serial.table.headers
            likely = [header for header in headers if name in suggestions(header, VOLUME_COLUMNS)]
            raise InputError(
                f"The serial volumes in {serial.table.label} have no {name}. Name the column in "
                f"table.volumes_columns.{name}; it may be one of {listing(likely or headers)}."
            )


def _serial_rows_of_each(sheet: Sheet, serial: Sheet) -> Iterator[list[int] | None]:
    """Yield, for each row of the sheet, its rows among the serial volumes, or None if that cannot be told."""
    ours = RowNames.of(sheet)
    theirs = RowNames.of(serial)
    their_id_for = match_ids(ours.ids, theirs.ids).pairs
    rows_by_patient: dict[str | None, dict[str, list[int]]] = {}
    for row, (patient, lesion) in enumerate(zip(theirs.ids, theirs.lesions, strict=True)):
        rows_by_patient.setdefault(patient, {}).setdefault(loose_id(lesion), []).append(row)

    lesion_count = Counter(ours.ids)
    for patient, lesion in zip(ours.ids, ours.lesions, strict=True):
        rows_by_lesion = rows_by_patient.get(their_id_for.get(patient), {})
        both_name_lesions = lesion and "" not in rows_by_lesion
        if not rows_by_lesion or both_name_lesions:
            yield rows_by_lesion.get(loose_id(lesion), [])
        elif len(rows_by_lesion) == 1 and lesion_count[patient] == 1:
            yield next(iter(rows_by_lesion.values()))
        else:
            yield None
