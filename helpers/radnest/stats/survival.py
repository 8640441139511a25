"""Kaplan-Meier curves and the log-rank test, from statsmodels, which is imported only when they are used."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radnest.errors import InputError, counted, listing
from radnest.stats.design import levels
from radnest.stats.intervals import Z95, Estimate

ALL_PATIENTS = "All patients"
"""The name of the only curve, when the patients are not divided into groups."""

# A survival this close to one half is one half.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class SurvivalCurve:
    """One group's Kaplan-Meier curve, with the follow-up times and events that it was made from."""

    steps: pd.DataFrame
    """`survival` and its 95% band, `low` to `high`, from each time on: 0, then every time of an event."""
    times: np.ndarray
    events: np.ndarray
    censored: np.ndarray
    """Whether follow-up ended without the event, and without a competing one."""

    def at(self, times: ArrayLike) -> pd.DataFrame:
        """Give the curve and the number `at_risk` at these times.

        Past the last follow-up the curve is unknown, unless it has reached 0.
        """
        times = np.asarray(times, float)
        latest_step = self.steps.index.searchsorted(times, "right") - 1
        rows = self.steps.iloc[latest_step].set_axis(times)
        is_unknown = (rows["survival"] > 0) & (times > self.times.max())
        at_risk = (self.times >= times[:, None]).sum(axis=1)
        return rows.mask(is_unknown, axis=0).assign(at_risk=at_risk)

    @property
    def median(self) -> Estimate:
        """Give the times at which the curve and its band fall to one half. One that is not reached is NaN."""
        return Estimate(
            self._time_of_one_half("survival"), self._time_of_one_half("low"), self._time_of_one_half("high")
        )

    def _time_of_one_half(self, column: str) -> float:
        """Find where a column falls to one half. As in R, a stretch at exactly a half gives its midpoint."""
        line = self.steps[column]
        at_or_below = line.index[line < 0.5 + _ROUNDING]
        below = line.index[line < 0.5 - _ROUNDING]
        if len(at_or_below) == 0:
            return np.nan
        end_of_stretch = self.times.max()
        if len(below) > 0:
            end_of_stretch = below[0]
        return float(at_or_below[0] + end_of_stretch) / 2


@dataclass(frozen=True, eq=False)
class SurvivalComparison:
    """A curve for each group, and the log-rank test between them. It is NaN if nothing can be compared."""

    curves: dict[str, SurvivalCurve]
    statistic: float
    p: float


def kaplan_meier(
    time: ArrayLike, event: ArrayLike, group: ArrayLike | None = None, competing: ArrayLike | None = None
) -> SurvivalComparison:
    """Estimate each group's survival, and compare the groups.

    `event` is 1 if the event happened at `time`, and 0 if follow-up ended then. Patients with a missing
    time, event or group are left out. `competing` marks the times that ended in a competing event. If
    there are any, a curve is one minus the cumulative incidence, and the test compares cause-specific
    hazards.
    """
    times = np.asarray(time, float)
    events = np.asarray(event, float)
    if group is None:
        group = np.full(len(times), ALL_PATIENTS)
    groups = pd.Series(group)

    has_follow_up = np.isfinite(times) & ~np.isnan(events)
    _check_follow_up(times[has_follow_up], events[has_follow_up])
    is_complete = has_follow_up & groups.notna().to_numpy()
    if not is_complete.any():
        raise InputError("No patient has both a follow-up time and whether the event happened.")
    times = times[is_complete]
    had_event = events[is_complete] == 1
    had_another = np.zeros(len(times), bool)
    if competing is not None:
        had_another = np.asarray(competing, bool)[is_complete]
    groups = groups[is_complete]
    group_names = groups.astype(str).to_numpy(str)

    curves = {}
    for name in levels(groups):
        in_group = group_names == name
        curves[name] = _estimate_curve(times[in_group], had_event[in_group], had_another[in_group])
    statistic, p = _log_rank_test(times, had_event, group_names)
    return SurvivalComparison(curves, statistic, p)


def _check_follow_up(times: np.ndarray, events: np.ndarray) -> None:
    negative_count = int((times < 0).sum())
    if negative_count:
        raise InputError(
            f"The follow-up time is negative for {counted(negative_count, 'patient')}. Check the dates."
        )
    other_values = sorted(set(events) - {0, 1})
    if other_values:
        found = listing(f"{value:g}" for value in other_values)
        raise InputError(f"An event must be 1 if it happened and 0 if not, but the column holds {found}.")


@np.errstate(divide="ignore", invalid="ignore")
def _estimate_curve(times: np.ndarray, had_event: np.ndarray, had_another: np.ndarray) -> SurvivalCurve:
    """Estimate one curve, with a log-log band from Greenwood's standard error, or Aalen's.

    The band is symmetric on the scale of log(-log S), so it stays between 0 and 1. It is NaN where S is 0.
    """
    from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

    if had_another.any():
        incidence = CumIncidenceRight(times, had_event + 2 * had_another.astype(int))
        step_times, survival, error = incidence.times, 1 - incidence.cinc[0], incidence.cinc_se[0]
    else:
        estimate = SurvfuncRight(times, had_event.astype(int))
        step_times, survival, error = estimate.surv_times, estimate.surv_prob, estimate.surv_prob_se
    margin = Z95 * error / np.abs(survival * np.log(survival))
    steps = pd.DataFrame(
        {"survival": survival, "low": survival ** np.exp(margin), "high": survival ** np.exp(-margin)},
        index=step_times,
    )
    if 0 not in steps.index:
        steps.loc[0.0] = 1.0
    return SurvivalCurve(steps.sort_index(), times, had_event, ~had_event & ~had_another)


def _log_rank_test(times: np.ndarray, had_event: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Give the chi-squared statistic and p, or NaN for both if there is nothing to compare."""
    from statsmodels.duration.survfunc import survdiff

    # A group that has left before the first event has no variance, and R leaves it out too.
    first_event = times[had_event].min(initial=np.inf)
    groups_at_risk = np.unique(groups[times >= first_event])
    if len(groups_at_risk) < 2:
        return np.nan, np.nan
    rows = np.isin(groups, groups_at_risk)
    group_numbers, _ = pd.factorize(groups[rows])
    try:
        statistic, p = survdiff(times[rows], had_event[rows].astype(int), group_numbers)
    except np.linalg.LinAlgError:
        return np.nan, np.nan
    return float(statistic), float(p)
