"""The outcome of one tumour or patient, from what happened after treatment."""

import math
from dataclasses import dataclass, replace

from radnest.cohort.follow_up import Course
from radnest.protocol.cohort import EndpointSettings

_RANO_LIMITS = {"partial": -0.5, "minor": -0.25, "stable": 0.25}
# A scan on the first anniversary lies 365 days, which is 11.99 mean months, after treatment.
_CALENDAR_SLACK_MONTHS = 0.05
_ROUNDING = 1e-12
_UNLIKELY_RATIO = 300


@dataclass(frozen=True)
class Result:
    outcome: float = math.nan
    reason: str = ""
    """Why there is no outcome."""
    follow_up_months: float = math.nan
    volume_change: float = math.nan
    """Relative to the baseline: −0.25 is a quarter smaller."""
    baseline_cm3: float = math.nan
    last_cm3: float = math.nan
    salvaged_for_growth: bool = False


def labels(settings: EndpointSettings) -> tuple[str, str]:
    return ("Low risk", "High risk") if settings.kind == "velocity" else ("Non-responder", "Responder")


def limit(months: float, settings: EndpointSettings) -> float:
    """The relative volume change that divides responders from the rest at that follow-up."""
    if settings.kind == "log-rate":
        return settings.rate * math.log(months)
    if settings.kind == "rano":
        return _RANO_LIMITS[settings.rano_response]
    return -(settings.percent_smaller or 0) / 100


def volume_response(course: Course, settings: EndpointSettings) -> Result:
    months = _deciding_scan(course, settings)
    last = course.scans.get(months, math.nan)
    change = (last - course.baseline) / course.baseline if course.baseline > 0 else math.nan
    result = Result(
        follow_up_months=months, volume_change=change, baseline_cm3=course.baseline, last_cm3=last
    )
    horizon = (settings.at_months or 0) + settings.window_months if settings.kind == "horizon" else math.inf
    if course.for_growth == 1 and not (course.salvage > horizon or course.salvage < 0):
        followed = course.salvage if math.isnan(months) else months
        return replace(result, outcome=0.0, follow_up_months=followed, salvaged_for_growth=True)
    if reason := course.problem or _why_not(course, result, settings):
        return replace(result, reason=reason)
    margin = limit(months, settings) - change
    strict = settings.strict or (settings.kind == "rano" and settings.rano_response == "stable")
    return replace(result, outcome=float(margin > _ROUNDING if strict else margin >= -_ROUNDING))


def velocity(
    new_lesions: float, counted_at: float, followed: float, leptomeningeal: float, settings: EndpointSettings
) -> Result:
    """Brain metastasis velocity. `counted_at` and `followed` are months since treatment."""
    months = followed if math.isnan(counted_at) else counted_at
    result = Result(follow_up_months=counted_at if math.isnan(followed) else followed)
    if leptomeningeal == 1:
        return replace(result, outcome=1.0)
    if math.isnan(new_lesions):
        return replace(result, reason="no count of new lesions")
    if not months > 0:
        return replace(result, reason="no follow-up after the treatment")
    if new_lesions > 0:
        rate = 12 * new_lesions / max(months - _CALENDAR_SLACK_MONTHS, _ROUNDING)
        return replace(result, outcome=float(rate >= settings.lesions_a_year))
    if reason := _too_short(result.follow_up_months, settings):
        return replace(result, reason=reason)
    return replace(result, outcome=0.0)


def _deciding_scan(course: Course, settings: EndpointSettings) -> float:
    times = sorted(time for time in course.scans if not time > course.salvage)
    if settings.kind != "horizon":
        return times[-1] if times else math.nan
    at = settings.at_months or 0
    near = [time for time in times if abs(time - at) <= settings.window_months + _CALENDAR_SLACK_MONTHS]
    return min(near, key=lambda time: abs(time - at), default=math.nan)


def _why_not(course: Course, result: Result, settings: EndpointSettings) -> str:
    if not course.baseline > 0:
        return "no volume from before treatment"
    if math.isnan(result.follow_up_months):
        if course.scans and min(course.scans) > course.salvage:
            return "no follow-up volume from before the salvage treatment"
        if course.scans:
            return f"no volume within {settings.window_months:g} months of month {settings.at_months:g}"
        return "no dated follow-up volume"
    ratio = result.last_cm3 / course.baseline
    if (ratio > _UNLIKELY_RATIO and result.last_cm3 > 200) or (
        0 < ratio < 1 / _UNLIKELY_RATIO and course.baseline > 200
    ):
        return "the volumes differ so much that one is probably in mm³"
    return "" if settings.kind == "horizon" else _too_short(result.follow_up_months, settings)


def _too_short(months: float, settings: EndpointSettings) -> str:
    enough = months + _CALENDAR_SLACK_MONTHS >= settings.min_months and months > 1
    return "" if enough else f"followed for under {settings.min_months:g} months"
