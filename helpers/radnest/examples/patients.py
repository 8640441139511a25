"""Invented patients: their hidden traits, a treatment, and a response that the traits decide imperfectly.

The order of the random draws in each function is part of the cohort. Changing it changes the demo's results.
"""

import math
import zlib
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from radnest.cohort.reading.units import DAYS_A_MONTH

SheetCells = dict[str, object]
"""Some of one patient's cells in the sheet, by column. None is an empty cell."""

_LARGEST_VOLUME_CM3 = 30
_SITES = 3
_TRAITS = 5
_MOST_EXTREME_TRAIT = 2.5

_FIRST_TREATMENT = date(2008, 1, 1)
_DAYS_OF_ENROLMENT = 9 * 365
_HALF_FRACTIONATED_AT_CM3 = 12
_MARGIN_DOSES_GY = {1: (13.5, 1.2), 3: (7.2, 0.5), 5: (5.2, 0.35)}
"""For each number of fractions, the mean and the standard deviation of the dose per fraction."""
_ISODOSES = (0.45, 0.5, 0.5, 0.5, 0.55)
"""The margin dose as a fraction of the highest dose. Each entry is equally likely."""
_FRACTION_FEMALE = 0.72

_FRACTION_LOST = 0.04
_USUAL_LONGEST_MONTHS = 96
_RESPONSE_RATE = -0.13
"""The default endpoint's threshold, in relative change of volume per ln month."""
_GAP_AT_THRESHOLD = 0.005
"""No patient's rate comes closer to the threshold, so that rounded volumes stay on their own side of it."""
_GREATEST_SHRINKAGE = -0.98
_CHANGE_THAT_IS_GROWTH = 0.2
_FRACTION_LEFT_EMPTY = 0.025


@dataclass(frozen=True)
class SyntheticPatient:
    """An invented patient.

    The last five fields are the hidden traits. They are standard normal, and independent of each other and
    of the volume.
    """

    id: str
    key: tuple[int, ...]
    """The seed of everything that is drawn for this patient. It starts with the cohort's seed."""
    volume_cm3: float
    site: int
    """The hospital: 0, 1 or 2."""
    enhancement: float
    heterogeneity: float
    irregularity: float
    oedema: float
    dose: float

    def random(self, purpose: str) -> np.random.Generator:
        """Give a random stream for one purpose, so that asking for more data changes none of the rest."""
        return np.random.default_rng([*self.key, zlib.crc32(purpose.encode())])

    @property
    def response_log_odds(self) -> float:
        """The planted signal: the true log-odds of a response. No model can do better than this score."""
        seen_in_scan = 1.1 * self.enhancement - 1.3 * self.heterogeneity - 0.8 * self.irregularity
        return seen_in_scan + 0.4 * self.dose - 1.35

    @property
    def treatment_date(self) -> date:
        """The day of treatment, at random within the nine years of enrolment."""
        days = int(self.random("treatment date").integers(_DAYS_OF_ENROLMENT))
        return _FIRST_TREATMENT + timedelta(days)

    def date_after(self, months: float) -> date:
        """Give the day that lies so many months after the treatment."""
        return self.treatment_date + timedelta(round(months * DAYS_A_MONTH))


def invent_patient(number: int, seed: int) -> SyntheticPatient:
    """Invent a treated patient. The same number and seed give the same one, whatever the cohort's size."""
    key = (seed, 0, number)
    random = np.random.default_rng(key)
    # On a logarithmic scale, volumes lie in a bell between 1 cm³ and the largest.
    log_volume = math.log(_LARGEST_VOLUME_CM3) * random.beta(2.2, 2.2)
    site = int(random.integers(_SITES))
    traits = random.standard_normal(_TRAITS).clip(-_MOST_EXTREME_TRAIT, _MOST_EXTREME_TRAIT)
    return SyntheticPatient(f"SYNTHETIC-{number:03}", key, math.exp(log_volume), site, *traits.tolist())


def invent_new_patients(seed: int) -> list[SyntheticPatient]:
    """Give three patients to try a model on: a likely responder, an unlikely one, and one in between."""
    return [
        # After the key: volume, site, enhancement, heterogeneity, irregularity, oedema and dose.
        SyntheticPatient("SYNTHETIC-NEW-1", (seed, 1, 1), 6.4, 0, 1.0, -1.0, -0.8, -0.5, 0.3),
        SyntheticPatient("SYNTHETIC-NEW-2", (seed, 1, 2), 9.8, 1, -0.6, 1.0, 1.0, 0.9, -0.3),
        SyntheticPatient("SYNTHETIC-NEW-3", (seed, 1, 3), 4.1, 2, 0.3, -0.2, 0.0, 0.0, 0.0),
    ]


def treatment(patient: SyntheticPatient) -> SheetCells:
    """Give what is known on the day of treatment. Large tumours are more often treated in fractions."""
    random = patient.random("plan")
    chance_of_fractions = 1 / (1 + (_HALF_FRACTIONATED_AT_CM3 / patient.volume_cm3) ** 2)
    fractions = 1
    if random.random() < chance_of_fractions:
        fractions = int(random.choice([3, 5]))
    mean_dose, dose_sd = _MARGIN_DOSES_GY[fractions]
    margin_dose = round(mean_dose + dose_sd * patient.dose, 1)

    age = float(np.clip(random.normal(loc=59, scale=12), 24, 88))
    sex = "male"
    if random.random() < _FRACTION_FEMALE:
        sex = "female"
    isodose = float(random.choice(_ISODOSES))
    coverage = 1 - random.beta(3, 110)  # About 0.97.
    selectivity = random.beta(32, 8)  # About 0.8.
    return {
        "id": patient.id,
        "treatment_date": patient.treatment_date,
        "age": round(age),
        "sex": sex,
        "fractions": fractions,
        "margin_dose_per_fraction_gy": margin_dose,
        "max_dose_per_fraction_gy": round(margin_dose / isodose, 1),
        "coverage": round(coverage, 3),
        "selectivity": round(selectivity, 3),
        "initial_volume_cm3": round(patient.volume_cm3, 2),
    }


def follow_up(patient: SyntheticPatient, needed_months: float = 12) -> SheetCells:
    """Give the last volume with its date, and any salvage treatment.

    A few patients are lost within a year. The rest are followed for longer than `needed_months`.
    """
    random = patient.random("course")
    months = draw_months_followed(random, needed_months)
    rate = _draw_rate_of_change(random, patient.response_log_odds)
    relative_change = max(rate * math.log(months), _GREATEST_SHRINKAGE)
    last_seen = patient.date_after(months)

    grew = relative_change > _CHANGE_THAT_IS_GROWTH
    chance_of_salvage = 0.01
    if grew:
        chance_of_salvage = 0.6
    salvage_date = None
    salvage_for_growth = None
    if random.random() < chance_of_salvage:
        days_later = int(random.integers(14, 60))
        salvage_date = last_seen + timedelta(days_later)
        salvage_for_growth = yes_or_no(grew)
    return {
        "last_volume_cm3": round(patient.volume_cm3 * (1 + relative_change), 2),
        "last_follow_up_date": last_seen,
        "salvage_date": salvage_date,
        "salvage_for_growth": salvage_for_growth,
    }


def empty_cells(patient: SyntheticPatient) -> SheetCells:
    """Give the cells of `treatment` that nobody filled in."""
    random = patient.random("gaps")
    cells: SheetCells = {}
    for column in ("age", "coverage", "selectivity"):
        if random.random() < _FRACTION_LEFT_EMPTY:
            cells[column] = None
    return cells


def yes_or_no(answer: bool) -> str:
    """Give an answer as the sheet spells it."""
    if answer:
        return "yes"
    return "no"


def draw_months_followed(random: np.random.Generator, needed_months: float = 12) -> float:
    """Draw the months from the treatment to the last scan."""
    if random.random() < _FRACTION_LOST:
        return random.uniform(4, 10)
    shortest = max(needed_months, 12) + 2
    span = max(_USUAL_LONGEST_MONTHS - shortest, 12)
    return shortest + span * random.beta(2, 3)


def _draw_rate_of_change(random: np.random.Generator, response_log_odds: float) -> float:
    """Draw the relative change of volume per ln month.

    The patient responds if the log-odds plus logistic noise are positive, which is a logistic model. The
    further that sum lies from 0, the further the rate lies from the threshold.
    """
    tendency = response_log_odds + random.logistic()
    if tendency > 0:
        # Shrinking levels off, since a tumour cannot lose more than its volume.
        beyond_threshold = -_GAP_AT_THRESHOLD - 0.07 * math.tanh(tendency / 3)
    else:
        beyond_threshold = _GAP_AT_THRESHOLD - 0.033 * tendency
    return _RESPONSE_RATE + beyond_threshold
