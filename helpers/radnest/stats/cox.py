"""Cox regression, with Efron's handling of tied times.

With `fine_gray`, those who had a competing event stay at risk, with a weight that falls as follow-up thins
out (Fine and Gray 1999). The score then speaks of the cumulative incidence. Otherwise a competing event
ends the time at risk, and the score speaks of the cause-specific hazard.

Every array here has the rows, or the events in order of time, along its last axis.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from radnest.stats.censoring import COMPETING, EVENT, chance_of_being_followed
from radnest.stats.intervals import Z95, Estimate
from radnest.stats.penalised import Loss

_MOST_ITERATIONS = 50
_MOST_HALVINGS = 30
_CONVERGED_STEP = 1e-9
_LOSS_ROUNDING = 1e-10
_LOWEST_SCORE = -300
"""Relative to the highest score. Anything lower could make a sum of hazards round to 0."""


class CoxLoss(Loss):
    """The negative log partial likelihood.

    Each event has a *risk set*: the rows that could have had it instead, each with a weight. That is 1 for a
    row that is still followed. Of d events at one time, the k-th (from 0) gives each of the d rows 1 − k/d.
    """

    def __init__(self, months: np.ndarray, status: np.ndarray, fine_gray: bool = False) -> None:
        self._by_time = np.argsort(months, kind="stable")
        self.event_rows = self._by_time[status[self._by_time] == EVENT]
        self.event_times = months[self.event_rows]
        self._had_event = (status == EVENT).astype(float)
        self._first_at_risk = months[self._by_time].searchsorted(self.event_times, "left")
        self._events_lived_through = self.event_times.searchsorted(months, "right")

        _, self._tie_starts, self._tie, tie_sizes = np.unique(
            self.event_times, return_index=True, return_inverse=True, return_counts=True
        )
        place_in_tie = np.arange(len(self.event_rows)) - self._tie_starts[self._tie]
        self._tie_size = tie_sizes[self._tie]
        self._already_gone = place_in_tie / self._tie_size
        self._has_ties = bool(place_in_tie.any())

        # After a competing event at time c, a row has the weight G(t) / G(c) at a later time t.
        self._stays_at_risk = fine_gray and bool((status == COMPETING).any())
        if self._stays_at_risk:
            followed = chance_of_being_followed(months, status, months)
            self._followed_at_event = followed[self.event_rows]
            self._competing_weight = (status == COMPETING) / followed

    def value(self, score: np.ndarray) -> float:
        score = _from_the_highest(score)
        return float(np.log(self.sum_in_each_risk_set(np.exp(score))).sum() - score[self.event_rows].sum())

    def slopes(self, score: np.ndarray) -> np.ndarray:
        """Give each row's expected events less its observed ones."""
        hazard = np.exp(_from_the_highest(score))
        return hazard * self.sum_over_own_risk_sets(1 / self.sum_in_each_risk_set(hazard)) - self._had_event

    def hessian(self, score: np.ndarray, design: np.ndarray) -> np.ndarray:
        """Give the sum, over the risk sets, of the terms' covariance there."""
        expected_events = self.slopes(score) + self._had_event
        means = self.risk_set_means(score, design)
        return (design * expected_events) @ design.T - means @ means.T

    def risk_set_means(self, score: np.ndarray, design: np.ndarray) -> np.ndarray:
        """Give each term's mean in each risk set, with the rows weighted by their hazards."""
        hazard = np.exp(_from_the_highest(score))
        return self.sum_in_each_risk_set(design * hazard) / self.sum_in_each_risk_set(hazard)

    def schoenfeld_residuals(self, score: np.ndarray, design: np.ndarray) -> np.ndarray:
        """Give, for each event, its row's terms less their means among those at risk at that time."""
        means = self._sum_in_each_tie(self.risk_set_means(score, design)) / self._tie_size
        return design[:, self.event_rows] - means

    def score_residuals(self, score: np.ndarray, design: np.ndarray) -> np.ndarray:
        """Give each row's part in the log likelihood's slope, as terms by rows."""
        hazard = np.exp(_from_the_highest(score))
        total_hazard = self.sum_in_each_risk_set(hazard)
        at_own_values = design * self.sum_over_own_risk_sets(1 / total_hazard)
        at_the_means = self.sum_over_own_risk_sets(self.risk_set_means(score, design) / total_hazard)
        residuals = -hazard * (at_own_values - at_the_means)
        residuals[:, self.event_rows] += self.schoenfeld_residuals(score, design)
        return residuals

    def baseline_hazard(self, score: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Give the cumulative hazard by each of the `times`, for a score of 0."""
        steps = 1 / self.sum_in_each_risk_set(np.exp(score))
        return _sums_before(steps)[self.event_times.searchsorted(times, "right")]

    def sum_in_each_risk_set(self, by_row: np.ndarray) -> np.ndarray:
        """Give, for each event, the weighted sum of a value over the rows at risk."""
        sums = _sums_from(by_row[..., self._by_time])[..., self._first_at_risk]
        if self._has_ties:
            sums -= self._already_gone * self._sum_in_each_tie(by_row[..., self.event_rows])
        if self._stays_at_risk:
            competing = (by_row * self._competing_weight)[..., self._by_time]
            sums += self._followed_at_event * _sums_before(competing)[..., self._first_at_risk]
        return sums

    def sum_over_own_risk_sets(self, by_event: np.ndarray) -> np.ndarray:
        """Give, for each row, the weighted sum of a value over the events for which it was at risk."""
        sums = _sums_before(by_event)[..., self._events_lived_through]
        if self._has_ties:
            sums[..., self.event_rows] -= self._sum_in_each_tie(self._already_gone * by_event)
        if self._stays_at_risk:
            later = _sums_from(self._followed_at_event * by_event)[..., self._events_lived_through]
            sums += self._competing_weight * later
        return sums

    def _sum_in_each_tie(self, by_event: np.ndarray) -> np.ndarray:
        """Give, for each event, the sum over all events at its time."""
        return np.add.reduceat(by_event, self._tie_starts, axis=-1)[..., self._tie]


def _from_the_highest(score: np.ndarray) -> np.ndarray:
    """Shift the scores so that the highest is 0. That changes no ratio of hazards, and none can overflow."""
    return np.maximum(score - score.max(), _LOWEST_SCORE)


def _sums_before(values: np.ndarray) -> np.ndarray:
    """Give, for each place and for one past the end, the sum of the values before it."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


def _sums_from(values: np.ndarray) -> np.ndarray:
    """Give, for each place and for one past the end, the sum of the values from there on."""
    return _sums_before(values[..., ::-1])[..., ::-1]


@dataclass(frozen=True, eq=False)
class CoxFit:
    """A fitted Cox regression. Its coefficients are log hazard ratios."""

    design: np.ndarray
    loss: CoxLoss
    coefficients: np.ndarray
    information: np.ndarray
    """The Hessian of the loss at the minimum, without any penalty."""

    def covariance(self, patients: np.ndarray | None = None) -> np.ndarray:
        """Give the coefficients' covariance. If a patient has several rows, it is clustered (Lin and Wei)."""
        inverse = np.linalg.inv(self.information)
        if patients is None or len(np.unique(patients)) == len(patients):
            return inverse
        influence_by_row = inverse @ self.loss.score_residuals(self.coefficients @ self.design, self.design)
        influence = np.array([np.bincount(patients, term) for term in influence_by_row])
        return influence @ influence.T

    def estimates(self, patients: np.ndarray | None = None) -> list[Estimate]:
        """Give each coefficient with Wald's interval."""
        margins = Z95 * np.sqrt(np.diag(self.covariance(patients)))
        return [
            Estimate(value, value - margin, value + margin)
            for value, margin in zip(self.coefficients.tolist(), margins.tolist(), strict=True)
        ]

    def p_of_proportional_hazards(self) -> float:
        """Test whether any coefficient drifts with the rank of the time (Grambsch and Therneau 1994)."""
        times = self.loss.event_times
        ranks = (times.searchsorted(times, "left") + times.searchsorted(times, "right")) / 2
        ranks -= ranks.mean()
        if not ranks.any():
            return np.nan
        drift = self.loss.schoenfeld_residuals(self.coefficients @ self.design, self.design) @ ranks
        statistic = len(times) * drift @ np.linalg.solve(self.information, drift) / (ranks @ ranks)
        return float(chdtrc(len(drift), statistic))


def fit_cox(design: np.ndarray, loss: CoxLoss, penalty: float = 0.0) -> CoxFit | None:
    """Minimise the loss plus ½ × penalty × Σ coefficient², by Newton's method. `design` is terms by rows.

    Give None if there is no minimum, as when nobody in a category had the event.
    """
    design = design - design.mean(axis=1, keepdims=True)

    def objective(coefficients: np.ndarray) -> float:
        return loss.value(coefficients @ design) + penalty * (coefficients @ coefficients) / 2

    coefficients = np.zeros(len(design))
    for _ in range(_MOST_ITERATIONS):
        score = coefficients @ design
        information = loss.hessian(score, design)
        slope = design @ loss.slopes(score) + penalty * coefficients
        curvature = information + penalty * np.eye(len(design))
        if np.linalg.eigvalsh(curvature).min() < _CONVERGED_STEP:
            return None
        step = -np.linalg.solve(curvature, slope)
        if np.abs(step).max() < _CONVERGED_STEP:
            return CoxFit(design, loss, coefficients + step, information)
        highest_allowed = objective(coefficients) + _LOSS_ROUNDING
        for _ in range(_MOST_HALVINGS):
            if objective(coefficients + step) <= highest_allowed:
                break
            step /= 2
        coefficients = coefficients + step
    return None
