"""This module finds the time to progression in a tumour's serial volumes.

Tumours swell for a while after radiosurgery. So growth counts only if the next scan shows it too, or if a
salvage treatment follows. Its time is that of the first scan that showed it.
"""

import math
from typing import NamedTuple

from radnest.cohort.endpoints.rules import Course
from radnest.stats.censoring import CENSORED, COMPETING, EVENT

_ROUNDING = 1e-12


class Progression(NamedTuple):
    """This is how one tumour's follow-up ended, and when."""

    status: float = math.nan
    months: float = math.nan
    reason: str = ""
    """Why neither is known."""
    awaits_confirmation: bool = False
    """Whether the last scan shows growth. Follow-up then ends at the scan before it."""


def time_to_progression(course: Course, growth_percent: float, competing_at: float = math.nan) -> Progression:
    """Give the status and the months. `competing_at` is the time of a competing event, if there was one."""
    if course.problem:
        return Progression(reason=course.problem)
    if not course.baseline > 0:
        return Progression(reason="no volume from before treatment")
    if competing_at < 0:
        return Progression(reason="the competing event is dated before the treatment")

    limit = course.baseline * (1 + growth_percent / 100) - _ROUNDING
    grown_since = math.nan
    last_without_growth = math.nan
    for months in sorted(course.scans):
        if months > course.salvage or months > competing_at:
            break
        if course.scans[months] < limit:
            grown_since = math.nan
            last_without_growth = months
        elif math.isnan(grown_since):
            grown_since = months
        else:
            return Progression(EVENT, grown_since)

    if competing_at < course.salvage:
        return Progression(COMPETING, competing_at)
    has_grown = not math.isnan(grown_since)
    was_salvaged = course.salvage >= 0
    if has_grown and (course.for_growth == 1 or (was_salvaged and course.for_growth != 0)):
        return Progression(EVENT, grown_since)
    if course.for_growth == 1 and was_salvaged:
        return Progression(EVENT, course.salvage)
    if course.for_growth == 1:
        return Progression(reason="the salvage for growth has no date")
    if competing_at >= 0 and not was_salvaged:
        return Progression(COMPETING, competing_at)
    if math.isnan(last_without_growth) and has_grown:
        return Progression(reason="its only scan shows growth, which nothing confirms yet")
    if math.isnan(last_without_growth):
        return Progression(reason="no dated follow-up volume")
    return Progression(CENSORED, last_without_growth, awaits_confirmation=has_grown)
