"""Times to an event, of which some are censored.

`months` is each row's time since treatment. Its `status` says how that time ended: follow-up stopped
(`CENSORED`), the `EVENT` happened, or a `COMPETING` event made it impossible. Where an event and the end of
someone's follow-up fall on the same time, the event is taken to come first.
"""

import numpy as np

CENSORED = 0
EVENT = 1
COMPETING = 2


def chance_of_being_followed(months: np.ndarray, status: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Give, for each of the `times`, the chance that follow-up has not stopped before it.

    This is the Kaplan-Meier estimate in which censoring is the event, G(t−).
    """
    censoring_times, censored = np.unique(months[status == CENSORED], return_counts=True)
    followed_longer = len(months) - np.sort(months).searchsorted(censoring_times, "right")
    chance_after = np.cumprod(followed_longer / (followed_longer + censored))
    return np.append(1.0, chance_after)[censoring_times.searchsorted(times, "left")]


def at_horizon(months: np.ndarray, status: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Give 1 for each row that had the event by the horizon and 0 for the others, and each row's weight.

    A row whose follow-up stopped before the horizon has a weight of 0. The others stand in for it, each
    with 1 / its chance of being followed so long. So the weighted mean is the cumulative incidence.
    """
    had_event = (status == EVENT) & (months <= horizon)
    is_known = (status != CENSORED) | (months >= horizon)
    weights = np.zeros(len(months))
    weights[is_known] = 1 / chance_of_being_followed(months, status, np.minimum(months[is_known], horizon))
    return had_event.astype(int), weights


def cumulative_incidence(months: np.ndarray, status: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Give the chance of the event by each of the `times` (Aalen and Johansen).

    Without competing events it is one minus the Kaplan-Meier estimate.
    """
    event_times = np.sort(months[status == EVENT])
    steps = 1 / (len(months) * chance_of_being_followed(months, status, event_times))
    return np.append(0.0, np.cumsum(steps))[event_times.searchsorted(times, "right")]


def median_follow_up(months: np.ndarray, status: np.ndarray) -> float:
    """Give the time by which follow-up would have stopped for half of the rows (reverse Kaplan-Meier).

    It is NaN if most had an event before that.
    """
    times = np.unique(months)
    still_followed = chance_of_being_followed(months, status, np.nextafter(times, np.inf))
    reached = times[still_followed <= 0.5]
    return float(reached[0]) if len(reached) else np.nan
