"""Invented patients: hidden traits, a treatment, and outcomes that depend on them imperfectly."""

import math
import zlib
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

_RESPONSE_RATE = -0.13  # the default endpoint's threshold, in relative volume change per ln month
_DAYS_A_MONTH = 365.25 / 12
_MARGIN_DOSES_GY = {1: (13.5, 1.2), 3: (7.2, 0.5), 5: (5.2, 0.35)}  # fractions: mean and SD


@dataclass(frozen=True)
class Patient:
    """The five traits are standard normal and independent of each other and of the volume."""

    id: str
    key: tuple[int, ...]
    volume_cm3: float
    site: int
    enhancement: float
    heterogeneity: float
    irregularity: float
    oedema: float
    dose: float

    def random(self, purpose: str) -> np.random.Generator:
        """A stream for each purpose, so that asking for more data changes none of the rest."""
        return np.random.default_rng([*self.key, zlib.crc32(purpose.encode())])

    @property
    def response_log_odds(self) -> float:
        """The planted signal. No model can do better than this score."""
        image = 1.1 * self.enhancement - 1.3 * self.heterogeneity - 0.8 * self.irregularity
        return image + 0.4 * self.dose - 1.35


def invent(number: int, seed: int) -> Patient:
    """The same number and seed give the same patient, whatever the cohort's size."""
    key = (seed, 0, number)
    random = np.random.default_rng(key)
    volume = math.exp(math.log(30) * random.beta(2.2, 2.2))
    site = int(random.integers(3))
    traits = random.standard_normal(5).clip(-2.5, 2.5).tolist()
    return Patient(f"SYNTHETIC-{number:03}", key, volume, site, *traits)


def newcomers(seed: int) -> list[Patient]:
    """Three patients to try a model on: a likely responder, an unlikely one, and one in between."""
    return [
        Patient("SYNTHETIC-NEW-1", (seed, 1, 1), 6.4, 0, 1.0, -1.0, -0.8, -0.5, 0.3),
        Patient("SYNTHETIC-NEW-2", (seed, 1, 2), 9.8, 1, -0.6, 1.0, 1.0, 0.9, -0.3),
        Patient("SYNTHETIC-NEW-3", (seed, 1, 3), 4.1, 2, 0.3, -0.2, 0.0, 0.0, 0.0),
    ]


def treatment(patient: Patient) -> dict[str, object]:
    """What is known on the day of treatment. Large tumours are more often treated in fractions."""
    random = patient.random("plan")
    in_fractions = random.random() < 1 / (1 + (12 / patient.volume_cm3) ** 2)
    fractions = int(random.choice([3, 5])) if in_fractions else 1
    usual, spread = _MARGIN_DOSES_GY[fractions]
    margin = round(usual + spread * patient.dose, 1)
    return {
        "id": patient.id,
        "treatment_date": _treatment_date(patient),
        "age": round(float(np.clip(random.normal(59, 12), 24, 88))),
        "sex": "female" if random.random() < 0.72 else "male",
        "fractions": fractions,
        "margin_dose_per_fraction_gy": margin,
        "max_dose_per_fraction_gy": round(margin / float(random.choice([0.45, 0.5, 0.5, 0.5, 0.55])), 1),
        "coverage": round(1 - random.beta(3, 110), 3),
        "selectivity": round(random.beta(32, 8), 3),
        "initial_volume_cm3": round(patient.volume_cm3, 2),
    }


def follow_up(patient: Patient, needed_months: float = 12) -> dict[str, object]:
    """The last volume, and any salvage. A few patients are lost within a year; the rest stay long enough."""
    random = patient.random("course")
    least = max(needed_months, 12) + 2
    is_lost = random.random() < 0.04
    months = random.uniform(4, 10) if is_lost else least + max(96 - least, 12) * random.beta(2, 3)
    lead = patient.response_log_odds + random.logistic()
    # A small gap around the threshold keeps rounded volumes on their own side of it.
    shift = -0.005 - 0.07 * math.tanh(lead / 3) if lead > 0 else 0.005 - 0.033 * lead
    change = max((_RESPONSE_RATE + shift) * math.log(months), -0.98)
    last_seen = date_after(patient, months)
    grew = change > 0.2
    salvaged = random.random() < (0.6 if grew else 0.01)
    return {
        "last_volume_cm3": round(patient.volume_cm3 * (1 + change), 2),
        "last_follow_up_date": last_seen,
        "salvage_date": last_seen + timedelta(int(random.integers(14, 60))) if salvaged else None,
        "salvage_for_growth": ("yes" if grew else "no") if salvaged else None,
    }


def gaps(patient: Patient) -> dict[str, object]:
    """The cells that nobody filled in."""
    random = patient.random("gaps")
    return {column: None for column in ("age", "coverage", "selectivity") if random.random() < 0.025}


def date_after(patient: Patient, months: float) -> date:
    return _treatment_date(patient) + timedelta(round(months * _DAYS_A_MONTH))


def _treatment_date(patient: Patient) -> date:
    return date(2008, 1, 1) + timedelta(int(patient.random("treatment date").integers(9 * 365)))
