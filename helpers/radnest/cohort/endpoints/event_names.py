"""This module tells which columns speak of the same event, as ``Recurred`` and ``Date of recurrence`` do."""

from collections.abc import Iterable

from radnest.cohort.columns.value_cues import WORDS_FOR_DEAD
from radnest.cohort.reading.headers import header_words

DEATH = frozenset({"death"})

_WORDS_THAT_NAME_NO_EVENT = {
    *("event", "status", "first", "yes", "no", "y", "n"),
    *("date", "time", "in", "to", "of", "on", "until"),
    *("day", "days", "week", "weeks", "month", "months", "year", "years"),
}
_LETTERS_OF_A_STEM = 6
"""So many letters make one word of "relapse" and "relapsed", and of "recurrence" and "recurred"."""


def event_named_in(header: str) -> frozenset[str]:
    """Give the stems of the words by which a header names an event. There may be none."""
    stems: set[str] = set()
    for word in header_words(header):
        if word in WORDS_FOR_DEAD:
            stems |= DEATH
        elif word not in _WORDS_THAT_NAME_NO_EVENT and not word.isdigit():
            stems.add(word[:_LETTERS_OF_A_STEM])
    return frozenset(stems)


def headers_that_name(event: frozenset[str], headers: Iterable[str]) -> list[str]:
    """Give the headers that name this event, and nothing else."""
    return [header for header in headers if event and _are_one(event_named_in(header), event)]


def _are_one(first: frozenset[str], second: frozenset[str]) -> bool:
    """Tell whether two names are the same, or one is the other's initials, as LF is for local failure."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) == 1 and len(longer) > 1:
        (abbreviation,) = shorter
        return sorted(abbreviation) == sorted(stem[0] for stem in longer)
    return first == second
