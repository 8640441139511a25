"""This module says how far a piece of work has come, and how long the rest will take."""

from dataclasses import dataclass
from typing import Self

from radnest.errors import counted

_SECONDS_BEFORE_AN_ESTIMATE = 1.5
_SECONDS_A_MINUTE = 60
_MINUTES_AN_HOUR = 60


@dataclass(frozen=True)
class Progress:
    """This is what is being done, and how much of it is finished. A `total` of 0 means that it is unknown."""

    doing: str
    done: float = 0
    total: float = 0
    seconds_left: float | None = None
    unit: str = ""

    @classmethod
    def after(cls, doing: str, done: float, total: float, seconds: float, unit: str = "") -> Self:
        """Give the progress after so many seconds, if the rest goes at the same rate."""
        seconds_left = None
        if done and total and seconds > _SECONDS_BEFORE_AN_ESTIMATE:
            seconds_left = (total - done) * seconds / done
        return cls(doing, done, total, seconds_left, unit)

    @property
    def percentage(self) -> int | None:
        """How much is finished, or None if that is not known."""
        if not self.total:
            return None
        return round(100 * self.done / self.total)

    def __str__(self) -> str:
        if not self.total:
            return f"{self.doing.rstrip('.')}…"
        words = f"{self.doing}: {self.done:,.0f} of {max(self.total, 1):,.0f} {self.unit}".rstrip()
        if self.seconds_left is None:
            return words
        return f"{words}, {duration_in_words(self.seconds_left)} left"


def duration_in_words(seconds: float) -> str:
    """Give a rough duration, such as "about 20 seconds" or "about 3 minutes"."""
    minutes = round(seconds / _SECONDS_A_MINUTE)
    if minutes >= 2 * _MINUTES_AN_HOUR:
        return f"about {round(minutes / _MINUTES_AN_HOUR)} hours"
    if seconds >= _SECONDS_A_MINUTE - 5:
        return f"about {counted(minutes, 'minute')}"
    return f"about {max(5, 5 * round(seconds / 5))} seconds"
