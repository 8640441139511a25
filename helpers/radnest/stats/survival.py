"""Kaplan-Meier curves and the log-rank test. Patients with a missing time, event or group are left out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radnest.errors import InputError, counted, listing
from radnest.stats.design import levels
from radnest.stats.intervals import Z95, Estimate

Interval = Literal["log", "log-log"]
ALL = "All patients"


@dataclass(frozen=True, eq=False)
class Curve:
    steps: pd.DataFrame
    """`survival`, `low` and `high` from each time on: 0, then every time of an event."""
    times: np.ndarray
    events: np.ndarray

    def at(self, times: ArrayLike) -> pd.DataFrame:
        """The curve and `at_risk` at these times. Past the last follow-up it is unknown, unless it is 0."""
        times = np.asarray(times, float)
        rows = self.steps.iloc[self.steps.index.searchsorted(times, "right") - 1].set_axis(times)
        rows = rows.mask((rows["survival"] > 0) & (times > self.times.max()), axis=0)
        return rows.assign(at_risk=(self.times >= times[:, None]).sum(axis=1))

    @property
    def median(self) -> Estimate:
        """NaN where it is not reached."""
        return Estimate(*(self._halfway(self.steps[band]) for band in ("survival", "low", "high")))

    def _halfway(self, band: pd.Series) -> float:
        """As in R, a stretch at exactly one half gives its midpoint."""
        reached, passed = band.index[band < 0.5 + 1e-9], band.index[band < 0.5 - 1e-9]
        if not len(reached):
            return np.nan
        return float(reached[0] + (passed[0] if len(passed) else self.times.max())) / 2


@dataclass(frozen=True, eq=False)
class Survival:
    curves: dict[str, Curve]
    statistic: float
    p: float
    """The log-rank test. NaN if there is nothing to compare."""


def follow_up(time: ArrayLike, event: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times, events as booleans, and which rows have both."""
    times, events = np.asarray(time, float), np.asarray(event, float)
    known = np.isfinite(times) & ~np.isnan(events)
    if negative := int((times[known] < 0).sum()):
        raise InputError(
            f"The follow-up time is negative for {counted(negative, 'patient')}. Check the dates."
        )
    if others := sorted(set(events[known]) - {0, 1}):
        found = listing(f"{value:g}" for value in others)
        raise InputError(f"An event must be 1 if it happened and 0 if not, but the column holds {found}.")
    return times, events == 1, known


def kaplan_meier(
    time: ArrayLike, event: ArrayLike, group: ArrayLike | None = None, interval: Interval = "log-log"
) -> Survival:
    """A curve for each group. `interval="log"` gives the default bands of R's `survfit`."""
    times, events, known = follow_up(time, event)
    labels = pd.Series(np.full(len(times), ALL) if group is None else group)
    known &= labels.notna().to_numpy()
    if not known.any():
        raise InputError("No patient has both a follow-up time and whether the event happened.")
    times, events, names = times[known], events[known], labels[known].astype(str).to_numpy(str)
    curves = {at: _curve(times[names == at], events[names == at], interval) for at in levels(labels[known])}
    return Survival(curves, *_log_rank(times, events, names))


@np.errstate(divide="ignore", invalid="ignore")
def _curve(times: np.ndarray, events: np.ndarray, interval: Interval) -> Curve:
    when = np.unique(np.r_[0, times[events]])
    at_risk = len(times) - np.sort(times).searchsorted(when)
    failing = np.bincount(when.searchsorted(times[events]), minlength=len(when))
    survival = np.cumprod(1 - failing / at_risk)
    half = Z95 * np.sqrt(np.cumsum(failing / (at_risk * (at_risk - failing))))  # Greenwood's formula
    half[survival == 0] = np.nan
    if interval == "log":
        low, high = survival * np.exp(-half), np.minimum(survival * np.exp(half), 1)
    else:
        low, high = (survival ** np.exp(sign * half / np.log(survival)) for sign in (-1, 1))
    return Curve(pd.DataFrame({"survival": survival, "low": low, "high": high}, when), times, events)


def _log_rank(times: np.ndarray, events: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    from statsmodels.duration.survfunc import survdiff

    # A group that has left before the first event has no variance, and R leaves it out too.
    rows = np.isin(groups, groups[times >= times[events].min(initial=np.inf)])
    if len(set(groups[rows])) < 2:
        return np.nan, np.nan
    try:
        statistic, p = survdiff(times[rows], events[rows].astype(int), pd.factorize(groups[rows])[0])
    except np.linalg.LinAlgError:
        return np.nan, np.nan
    return float(statistic), float(p)
