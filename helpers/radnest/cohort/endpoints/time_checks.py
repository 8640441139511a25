"""This module looks for signs that an event was paired with the wrong column of times."""

from collections.abc import Iterable

import numpy as np

from radnest.cohort.endpoints.times import NO_TIME, UNREADABLE_TIME, EventTimes, unit_in_header
from radnest.cohort.reading.headers import header_words
from radnest.cohort.sheets import Sheet
from radnest.errors import counted
from radnest.stats.censoring import CENSORED

_WORDS_THAT_NAME_NO_EVENT = {"event", "status", "time", "in", "to", "of", "until", "yes", "no", "y", "n"}
_FEWEST_TO_JUDGE = 20
_MANY_WITHOUT_A_TIME = 0.15


def time_named_like(event_header: str, headers: Iterable[str]) -> str | None:
    """Give the one column of times that names the same event, as ``relapse_days`` does for ``relapse``."""
    event = _event_named_in(event_header)
    alike = [
        header
        for header in headers
        if header != event_header and unit_in_header(header) and _event_named_in(header) == event
    ]
    if event and len(alike) == 1:
        return alike[0]
    return None


def describe_doubtful_times(sheet: Sheet, event_header: str, times: EventTimes) -> list[str]:
    """Give a caution for each sign that the chosen columns do not belong together."""
    cautions = []
    chosen = sheet.role("time")
    likelier = time_named_like(event_header, sheet.table.headers)
    if chosen and likelier and likelier != chosen:
        cautions.append(
            f"The event '{event_header}' is timed by '{chosen}', although the sheet also has '{likelier}'. "
            "The time must end at the event, so check that it is the right column."
        )

    known = int(np.isfinite(times.status).sum())
    without_a_time = times.reasons.count(NO_TIME) + times.reasons.count(UNREADABLE_TIME)
    if without_a_time > max(_MANY_WITHOUT_A_TIME * (known + without_a_time), 1):
        cautions.append(
            f"Of {counted(known + without_a_time, 'patient')}, {without_a_time} are left out for lack of a "
            "time. If those are the ones who are well, the risks are too high. They need the time of their "
            "last contact."
        )
    if known >= _FEWEST_TO_JUDGE and not (times.status == CENSORED).any():
        cautions.append(
            f"None of the {known} patients is still free of every event, which is rare. Check the columns "
            "for the time and for any competing event, and that those who are well are in the sheet."
        )
    return cautions


def _event_named_in(header: str) -> set[str]:
    return {word for word in header_words(header) if not unit_in_header(word)} - _WORDS_THAT_NAME_NO_EVENT
