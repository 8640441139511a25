"""The optional columns of the synthetic sheet. Each outcome has its own planted, imperfect signal.

The order of the random draws in each function is part of the cohort.
"""

import math
from collections.abc import Callable

import numpy as np

from radnest.examples.patients import SheetCells, SyntheticPatient, yes_or_no

CellMaker = Callable[[SyntheticPatient], SheetCells]

_SITE_NAMES = ("Site A", "Site B", "Site C")
_OEDEMA_GRADES = ("none", "mild", "marked")
_OEDEMA_CUT_OFFS = (-0.3, 0.8)
_NOTICEABLE = 0.3
"""The radiologist reports lobulation or patchiness that looks this many standard deviations above average."""
_FRACTION_WITH_HYPEROSTOSIS = 0.25
_FRACTION_PROGRESSING = 0.4
_NEW_LESIONS_A_YEAR = 2.0
"""The expected number for a patient of average risk."""
_MOST_MONTHS_AFTER_LAST_SCAN = 48


def site(patient: SyntheticPatient) -> SheetCells:
    """Give the hospital. Sites differ in their scanners' noise and contrast, and in nothing else."""
    return {"site": _SITE_NAMES[patient.site]}


def semantic(patient: SyntheticPatient) -> SheetCells:
    """Give a radiologist's reading: four noisy views of the traits, and two findings that mean nothing."""
    random = patient.random("semantic")
    oedema = patient.oedema + random.normal(0, 0.5)
    lobulation = patient.irregularity + random.normal(0, 0.7)
    cleft = -patient.oedema + random.normal(0, 1.2)
    patchiness = patient.heterogeneity + random.normal(0, 0.7)
    has_hyperostosis = random.random() < _FRACTION_WITH_HYPEROSTOSIS
    t2_signal = random.choice(["low", "equal", "high"], p=[0.2, 0.5, 0.3])

    shape = "round"
    if lobulation > _NOTICEABLE:
        shape = "lobulated"
    pattern = "homogeneous"
    if patchiness > _NOTICEABLE:
        pattern = "heterogeneous"
    return {
        "peritumoural_oedema": _OEDEMA_GRADES[np.digitize(oedema, _OEDEMA_CUT_OFFS)],
        "tumour_shape": shape,
        "csf_cleft": yes_or_no(cleft > 0),
        "enhancement_pattern": pattern,
        "hyperostosis": yes_or_no(has_hyperostosis),
        "t2_signal": str(t2_signal),
    }


def pathology(patient: SyntheticPatient) -> SheetCells:
    """Give the grade, which follows texture and shape, and invasion, which follows oedema and shape most."""
    random = patient.random("pathology")
    grade_log_odds = 1.5 * patient.heterogeneity + 1.0 * patient.irregularity - 1.0
    invasion_log_odds = 1.5 * patient.oedema + 0.9 * patient.irregularity + 0.5 * patient.heterogeneity - 0.9
    return {
        "high_grade": _draw_yes_or_no(grade_log_odds, random),
        "brain_invasion": _draw_yes_or_no(invasion_log_odds, random),
    }


def systemic_disease(patient: SyntheticPatient) -> SheetCells:
    """Give whether the disease outside the head is progressing on the day of treatment."""
    return {"extracranial_progression": yes_or_no(_is_progressing(patient))}


def distant_failure(patient: SyntheticPatient) -> SheetCells:
    """Give the new lesions between the treatment and the last scan, and any spread to the meninges."""
    random = patient.random("distant failure")
    months = _draw_months_to_last_scan(patient, random)
    risk = _risk_score(patient)
    expected_lesions = _NEW_LESIONS_A_YEAR * math.exp(risk) * months / 12
    meningeal_log_odds = risk - 3
    return {
        "new_lesions": int(random.poisson(expected_lesions)),
        "imaging_follow_up_months": months,
        "last_brain_scan_date": patient.date_after(months),
        "leptomeningeal_disease": _draw_yes_or_no(meningeal_log_odds, random),
    }


def survival(patient: SyntheticPatient) -> SheetCells:
    """Give the months of survival. Patients are censored at random, after their last scan."""
    last_scan = _draw_months_to_last_scan(patient, patient.random("distant failure"))
    last_contact = last_scan + patient.random("censoring").uniform(0, _MOST_MONTHS_AFTER_LAST_SCAN)
    death = _months_to_death(patient)
    return {"survival_months": round(min(death, last_contact), 1), "died": yes_or_no(death <= last_contact)}


KNOWN_BEFORE_TREATMENT: dict[str, CellMaker] = {
    "site": site,
    "semantic": semantic,
    "metastases": systemic_disease,
}
"""For each extra, the columns that a new patient has too."""
OUTCOMES: dict[str, CellMaker] = {
    "pathology": pathology,
    "metastases": distant_failure,
    "survival": survival,
}
"""For each extra, the columns that are only known afterwards."""


def _draw_yes_or_no(log_odds: float, random: np.random.Generator) -> str:
    """Draw "yes" with these log-odds."""
    return yes_or_no(log_odds + random.logistic() > 0)


def _is_progressing(patient: SyntheticPatient) -> bool:
    return patient.random("systemic disease").random() < _FRACTION_PROGRESSING


def _risk_score(patient: SyntheticPatient) -> float:
    """Give the score, with a mean of 0, that drives new lesions, spread to the meninges and death."""
    centred_progression = _is_progressing(patient) - _FRACTION_PROGRESSING
    return 0.65 * patient.heterogeneity + 0.55 * patient.oedema + 0.8 * centred_progression


def _months_to_death(patient: SyntheticPatient) -> float:
    """Give two months plus an exponential time, whose hazards are proportional between patients."""
    mean_months = 30 * math.exp(-0.8 * _risk_score(patient))
    return 2 + patient.random("death").exponential(mean_months)


def _draw_months_to_last_scan(patient: SyntheticPatient, random: np.random.Generator) -> float:
    """Draw the months of imaging follow-up: 16 on average, unless the patient dies sooner."""
    planned_months = 4 + random.gamma(shape=3, scale=4)
    return round(min(planned_months, _months_to_death(patient)), 1)
