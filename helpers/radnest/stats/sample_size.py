"""How many patients a study needs: to tell its main measure from chance, and to fit a dependable model."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, logit, ndtr, ndtri

from radnest.stats.intervals import Z95

_CHANCE_AUC = 0.5

# The targets of Riley's three criteria.
_LEAST_SHRINKAGE_FACTOR = 0.9
_MOST_OPTIMISM = 0.05
_MARGIN_OF_OVERALL_RISK = 0.05
_PATIENTS_FOR_THE_RESIDUAL_SD = 234

_SDS_BETWEEN_HALVES = math.sqrt(8 / math.pi)
"""The distance between the means of a normal distribution's upper and lower half."""
_QUADRATURE_POINTS = 60


def patients_against_chance(auc: float, prevalence: float, power: float = 0.9) -> tuple[int, int]:
    """Give the fewest patients in whom a two-sided test at 5% tells a true `auc` from 0.5 with that power.

    Hanley and McNeil's variance lets one class's scores vary more than the other's. The first answer is for
    the commoner class varying more, and the second, which is larger, for the rarer.
    """
    if not (_CHANCE_AUC < auc < 1 and 0 < prevalence < 1):
        raise ValueError("The AUC must lie between 0.5 and 1, and the prevalence between 0 and 1.")
    commoner_per_rarer = max(prevalence, 1 - prevalence) / min(prevalence, 1 - prevalence)

    def patients_needed(wide_per_rarer: float, narrow_per_rarer: float) -> int:
        rarer = 2
        while _power(auc, rarer * wide_per_rarer, rarer * narrow_per_rarer) < power:
            rarer += 1
        # Rounded first, so that 113.00000000000001 does not become 114.
        commoner = math.ceil(round(rarer * commoner_per_rarer, 6))
        return rarer + commoner

    return patients_needed(commoner_per_rarer, 1), patients_needed(1, commoner_per_rarer)


def auc_error(auc: float, wide: float, narrow: float) -> float:
    """Give Hanley and McNeil's (1982) standard error of an AUC.

    `wide` counts the patients of the class whose scores vary more, which in their paper is the class with
    the event, and `narrow` counts the others.
    """
    # The chances that two of the wide class both outrank one of the narrow, and that one outranks two.
    q1 = auc / (2 - auc)
    q2 = 2 * auc**2 / (1 + auc)
    covariances = (wide - 1) * (q1 - auc**2) + (narrow - 1) * (q2 - auc**2)
    return math.sqrt((auc * (1 - auc) + covariances) / (wide * narrow))


def _power(auc: float, wide: float, narrow: float) -> float:
    """Give the chance that the AUC found in classes of these sizes lies significantly above 0.5."""
    significant_gap = Z95 * auc_error(_CHANCE_AUC, wide, narrow)
    return float(ndtr((auc - _CHANCE_AUC - significant_gap) / auc_error(auc, wide, narrow)))


class RileySizes(NamedTuple):
    """The patients needed by each criterion of Riley et al. (2019). The largest number counts."""

    shrinkage: int
    """So that the coefficients need shrinking by at most 10%."""
    optimism: int
    """So that Nagelkerke's R² is flattered by at most 0.05."""
    overall_risk: int
    """So that the fraction of patients with the event is known to within 0.05."""


def riley_sizes(parameters: int, prevalence: float, r_squared: float) -> RileySizes:
    """Give the patients needed to fit that many parameters to a yes/no outcome.

    `r_squared` is the Cox-Snell R² that the model is expected to reach.
    """
    highest_r_squared = 1 - math.exp(2 * _null_log_likelihood(prevalence))
    shrinkage, optimism = _sizes_by_likelihood(parameters, r_squared, highest_r_squared)
    return RileySizes(
        shrinkage,
        optimism,
        overall_risk=math.ceil((Z95 / _MARGIN_OF_OVERALL_RISK) ** 2 * prevalence * (1 - prevalence)),
    )


def _sizes_by_likelihood(parameters: int, r_squared: float, highest_r_squared: float) -> list[int]:
    """Give the patients needed by the criteria of shrinkage and of optimism, from Cox and Snell's R²."""
    factor_for_optimism = r_squared / (r_squared + _MOST_OPTIMISM * highest_r_squared)
    sizes = []
    for factor in (_LEAST_SHRINKAGE_FACTOR, factor_for_optimism):
        sizes.append(math.ceil(parameters / ((factor - 1) * math.log(1 - r_squared / factor))))
    return sizes


def events_against_chance(c_index: float, power: float = 0.9) -> int:
    """Give the events needed to tell a true C from 0.5 in a two-sided test at 5% (Hsieh and Lavori 2000)."""
    log_hazard_ratio_per_sd = _royston_d(c_index) / _SDS_BETWEEN_HALVES
    return math.ceil(((Z95 + ndtri(power)) / log_hazard_ratio_per_sd) ** 2)


def riley_size_for_times(parameters: int, event_fraction: float, c_index: float) -> int:
    """Give the patients needed to fit that many parameters to a time to an event (Riley et al. 2019).

    The expected C is turned into Cox and Snell's R² by way of Royston's D and O'Quigley's R².
    """
    variance_of_scores = (_royston_d(c_index) / _SDS_BETWEEN_HALVES) ** 2
    by_o_quigley = variance_of_scores / (1 + variance_of_scores)
    r_squared = 1 - (1 - by_o_quigley) ** event_fraction
    null_log_likelihood = event_fraction * (math.log(event_fraction) - 1)
    return max(_sizes_by_likelihood(parameters, r_squared, 1 - math.exp(2 * null_log_likelihood)))


def _royston_d(c_index: float) -> float:
    """Give the log hazard ratio between the upper and lower half of the scores (Jinks et al. 2015)."""
    return 5.5 * (c_index - 0.5) + 10.26 * (c_index - 0.5) ** 3


def patients_to_detect_r_squared(r_squared: float, power: float = 0.9) -> int:
    """Give the patients needed to tell a true R² from 0 in a two-sided test at 5%, by Fisher's z."""
    return math.ceil(((Z95 + ndtri(power)) / math.atanh(math.sqrt(r_squared))) ** 2 + 3)


def riley_size_for_measurements(parameters: int, r_squared: float) -> int:
    """Give the patients needed to fit that many parameters to a measurement (Riley et al. 2019).

    The criteria are a shrinkage of at most 10%, an optimism of at most 0.05, and the residual SD to 10%.
    """
    for_optimism = math.ceil(1 + parameters * (1 - r_squared) / _MOST_OPTIMISM)
    patients = max(for_optimism, _PATIENTS_FOR_THE_RESIDUAL_SD + parameters)
    while True:
        apparent = (r_squared * (patients - parameters - 1) + parameters) / (patients - 1)
        if 1 + (parameters - 2) / (patients * math.log(1 - apparent)) >= _LEAST_SHRINKAGE_FACTOR:
            return patients
        patients += 1


def cox_snell_r_squared(auc: float, prevalence: float) -> float:
    """Give the Cox-Snell R² of a model with that AUC, whose score is normal with one SD in both classes.

    R² is 1 - exp(2 × (null log likelihood - model's log likelihood)), both per patient. The model's is
    averaged over each class's scores by Gauss-Hermite quadrature.
    """
    # The distance between the classes' mean scores, in SDs.
    gap = math.sqrt(2) * ndtri(auc)
    z_scores, weights = np.polynomial.hermite_e.hermegauss(_QUADRATURE_POINTS)
    weights = weights / weights.sum()

    # The true log odds lie gap² / 2 above these for a patient with the event, and as far below for the rest.
    central_log_odds = logit(prevalence) + gap * z_scores
    with_event = log_expit(central_log_odds + gap**2 / 2)
    without_event = log_expit(gap**2 / 2 - central_log_odds)
    log_likelihood = weights @ (prevalence * with_event + (1 - prevalence) * without_event)
    return 1 - math.exp(2 * (_null_log_likelihood(prevalence) - log_likelihood))


def _null_log_likelihood(prevalence: float) -> float:
    """Give the log likelihood per patient of a model that predicts the prevalence for everyone."""
    return prevalence * math.log(prevalence) + (1 - prevalence) * math.log(1 - prevalence)
