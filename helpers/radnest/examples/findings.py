"""Further columns for the synthetic sheet. Each outcome has its own planted, imperfect signal."""

import math
from collections.abc import Callable

import numpy as np

from radnest.examples.patients import Patient, date_after

Columns = dict[str, object]


def site(patient: Patient) -> Columns:
    """Sites differ in their scanners' noise and contrast, and in nothing else."""
    return {"site": f"Site {'ABC'[patient.site]}"}


def semantic(patient: Patient) -> Columns:
    """A radiologist's reading: four noisy views of the traits, and two findings that mean nothing."""
    random = patient.random("semantic")
    seen = np.array([patient.oedema, patient.irregularity, -patient.oedema, patient.heterogeneity])
    oedema, lobulation, cleft, patchiness = seen + random.normal(0, [0.5, 0.7, 1.2, 0.7])
    return {
        "peritumoural_oedema": ("none", "mild", "marked")[np.digitize(oedema, [-0.3, 0.8])],
        "tumour_shape": "lobulated" if lobulation > 0.3 else "round",
        "csf_cleft": _yes_no(cleft > 0),
        "enhancement_pattern": "heterogeneous" if patchiness > 0.3 else "homogeneous",
        "hyperostosis": _yes_no(random.random() < 0.25),
        "t2_signal": str(random.choice(["low", "equal", "high"], p=[0.2, 0.5, 0.3])),
    }


def pathology(patient: Patient) -> Columns:
    """Grade follows texture and shape; invasion follows the brain around the tumour, and shape."""
    random = patient.random("pathology")
    grade = 1.5 * patient.heterogeneity + 1.0 * patient.irregularity - 1.0
    invasion = 1.5 * patient.oedema + 0.9 * patient.irregularity + 0.5 * patient.heterogeneity - 0.9
    return {
        "high_grade": _yes_no(grade + random.logistic() > 0),
        "brain_invasion": _yes_no(invasion + random.logistic() > 0),
    }


def systemic_disease(patient: Patient) -> Columns:
    return {"extracranial_progression": _yes_no(_progressing(patient))}


def distant_failure(patient: Patient) -> Columns:
    """New lesions between treatment and the last scan, and spread to the meninges."""
    random = patient.random("distant failure")
    months = round(min(4 + random.gamma(3, 4), _months_to_death(patient)), 1)
    risk = _risk(patient)
    return {
        "new_lesions": int(random.poisson(2.0 * math.exp(risk) * months / 12)),
        "imaging_follow_up_months": months,
        "last_brain_scan_date": date_after(patient, months),
        "leptomeningeal_disease": _yes_no(risk - 3 + random.logistic() > 0),
    }


def survival(patient: Patient) -> Columns:
    """Proportional hazards. Patients are censored at random, after their last scan."""
    scanned = distant_failure(patient)["imaging_follow_up_months"]
    assert isinstance(scanned, float)
    last_contact = scanned + patient.random("censoring").uniform(0, 48)
    death = _months_to_death(patient)
    return {"survival_months": round(min(death, last_contact), 1), "died": _yes_no(death <= last_contact)}


KNOWN_BEFORE_TREATMENT: dict[str, Callable[[Patient], Columns]] = {
    "site": site,
    "semantic": semantic,
    "metastases": systemic_disease,
}
OUTCOMES: dict[str, Callable[[Patient], Columns]] = {
    "pathology": pathology,
    "metastases": distant_failure,
    "survival": survival,
}


def _progressing(patient: Patient) -> bool:
    return patient.random("systemic disease").random() < 0.4


def _risk(patient: Patient) -> float:
    return 0.65 * patient.heterogeneity + 0.55 * patient.oedema + 0.8 * (_progressing(patient) - 0.4)


def _months_to_death(patient: Patient) -> float:
    return 2 + patient.random("death").exponential(30 * math.exp(-0.8 * _risk(patient)))


def _yes_no(answer: bool) -> str:
    return "yes" if answer else "no"
