"""An invented patient's follow-up scan by scan, in which a time to progression can be found.

A tumour shrinks until it regrows, and the traits that prevent a response bring that day forward. Some
tumours swell for a while, which is no progression. The order of the random draws is part of the cohort.
"""

import math
from dataclasses import dataclass

import numpy as np

from radnest.examples.patients import SheetCells, SyntheticPatient, draw_months_followed

DEATH = "death"
"""The column with the date of death, which has nothing to do with the tumour."""

_PLANNED_SCAN_MONTHS = (6, 12, 18, 24, 30, 36, 42, 48, 60, 72, 84, 96)
_MOST_MONTHS_OFF_PLAN = 1.5
_MEAN_MONTHS_TO_DEATH = 250

_EARLIEST_REGROWTH_MONTHS = 6
_MEAN_MONTHS_TO_REGROWTH = 150
"""This holds for a patient with even odds of a response."""
_LOG_HAZARD_PER_LOG_ODDS = -0.8
_DOUBLING_MONTHS = 12
_SHRINKAGE_PER_LOG_MONTH = (0.02, 0.12)
_MEASURING_ERROR = 0.03

_FRACTION_SWELLING = 0.15
_SWOLLEN_RELATIVE_VOLUME = (1.3, 1.6)
_RELATIVE_VOLUME_FOR_SALVAGE = 1.6
_MONTHS_TO_SALVAGE = 1


@dataclass(frozen=True)
class SerialFollowUp:
    """This is what the two sheets say of a patient after the treatment."""

    cells: SheetCells
    """The salvage treatment and the death, for the sheet of patients."""
    scans: list[SheetCells]
    """The rows for the sheet of volumes, from the day of treatment on."""


def follow_scan_by_scan(patient: SyntheticPatient) -> SerialFollowUp:
    """Scan a patient until follow-up ends, the patient dies, or the tumour is treated again for growth."""
    random = patient.random("serial volumes")
    scan_months = _draw_scan_months(random)
    death_months = random.exponential(_MEAN_MONTHS_TO_DEATH)
    relative_volumes = _draw_relative_volumes(patient, scan_months, random)

    cells: SheetCells = {"salvage_date": None, "salvage_for_growth": None, DEATH: None}
    if death_months < scan_months[-1]:
        cells[DEATH] = patient.date_after(death_months)
    scans = [_scan_row(patient, months=0, relative_volume=1)]
    for months, relative_volume in zip(scan_months, relative_volumes, strict=True):
        if months > death_months:
            break
        scans.append(_scan_row(patient, months, relative_volume))
        salvage_months = months + _MONTHS_TO_SALVAGE
        if relative_volume > _RELATIVE_VOLUME_FOR_SALVAGE and salvage_months < death_months:
            cells.update(salvage_date=patient.date_after(salvage_months), salvage_for_growth="yes")
            break
    return SerialFollowUp(cells, scans)


def _draw_scan_months(random: np.random.Generator) -> list[float]:
    """Draw the times of the scans that a patient would come to if nothing happened. There is at least one."""
    last_planned = max(draw_months_followed(random), _PLANNED_SCAN_MONTHS[0])
    scan_months = []
    for planned in _PLANNED_SCAN_MONTHS:
        if planned <= last_planned:
            scan_months.append(planned + random.uniform(-_MOST_MONTHS_OFF_PLAN, _MOST_MONTHS_OFF_PLAN))
    return scan_months


def _draw_relative_volumes(
    patient: SyntheticPatient, scan_months: list[float], random: np.random.Generator
) -> list[float]:
    """Draw the volume at each scan, as a multiple of that on the day of treatment."""
    hazard_ratio = math.exp(_LOG_HAZARD_PER_LOG_ODDS * patient.response_log_odds)
    regrows_at = _EARLIEST_REGROWTH_MONTHS + random.exponential(_MEAN_MONTHS_TO_REGROWTH / hazard_ratio)
    shrinkage = random.uniform(*_SHRINKAGE_PER_LOG_MONTH)

    relative_volumes = []
    for months in scan_months:
        shrunk = 1 - shrinkage * math.log(min(months, regrows_at))
        doublings = max(months - regrows_at, 0) / _DOUBLING_MONTHS
        relative_volumes.append(shrunk * 2**doublings * random.lognormal(0, _MEASURING_ERROR))
    if random.random() < _FRACTION_SWELLING:
        relative_volumes[0] = random.uniform(*_SWOLLEN_RELATIVE_VOLUME)
    return relative_volumes


def _scan_row(patient: SyntheticPatient, months: float, relative_volume: float) -> SheetCells:
    return {
        "id": patient.id,
        "scan_date": patient.date_after(months),
        "volume_cm3": round(patient.volume_cm3 * relative_volume, 2),
    }
