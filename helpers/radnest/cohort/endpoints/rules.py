"""This module gives the outcome of one tumour or patient, from what happened after treatment."""

import math
from dataclasses import dataclass, field, replace

from radnest.protocol.cohort import EndpointSettings

_RANO_LIMITS = {"partial": -0.5, "minor": -0.25, "stable": 0.25}
RANO_CLASSES = (
    "Complete response",
    "Partial response",
    "Minor response",
    "Stable disease",
    "Progressive disease",
)
CALENDAR_SLACK_MONTHS = 0.05
"""A scan on the first anniversary lies 365 days after treatment, which is 11.99 mean months."""
_ROUNDING = 1e-12
_RATIO_THAT_SUGGESTS_MM3 = 300
_LARGE_VOLUME_CM3 = 200


@dataclass
class Course:
    """This is what is known of one tumour. Times are months since treatment, and NaN stands for unknown."""

    baseline: float
    scans: dict[float, float] = field(default_factory=dict)
    """The volume at each time."""
    salvage: float = math.nan
    for_growth: float = math.nan
    problem: str = ""


@dataclass(frozen=True)
class Result:
    """This is one row's outcome, with the numbers behind it."""

    outcome: float = math.nan
    reason: str = ""
    """Why there is no outcome."""
    follow_up_months: float = math.nan
    volume_change: float = math.nan
    """The change relative to the baseline: −0.25 is a quarter smaller."""
    baseline_cm3: float = math.nan
    last_cm3: float = math.nan
    salvaged_for_growth: bool = False


def labels(settings: EndpointSettings) -> tuple[str, str]:
    """Give the words for those without the event and for those with it."""
    if settings.kind == "velocity":
        return "Low risk", "High risk"
    return "Non-responder", "Responder"


def limit(months: float, settings: EndpointSettings) -> float:
    """Give the relative change in volume that divides responders from the rest after so many months."""
    if settings.kind == "log-rate":
        return settings.rate * math.log(months)
    if settings.kind == "rano":
        return _RANO_LIMITS[settings.rano_response]
    return -(settings.percent_smaller or 0) / 100


def volume_response(course: Course, settings: EndpointSettings) -> Result:
    """Say whether a tumour responded. One that was treated again for growth did not, whatever its volumes."""
    months = _deciding_scan(course, settings)
    last = course.scans.get(months, math.nan)
    change = math.nan
    if course.baseline > 0:
        change = (last - course.baseline) / course.baseline
    result = Result(
        follow_up_months=months, volume_change=change, baseline_cm3=course.baseline, last_cm3=last
    )

    horizon = math.inf
    if settings.kind == "horizon":
        horizon = (settings.at_months or 0) + settings.window_months
    salvage_is_out_of_time = course.salvage > horizon or course.salvage < 0
    if course.for_growth == 1 and not salvage_is_out_of_time:
        followed = course.salvage if math.isnan(months) else months
        return replace(result, outcome=0.0, follow_up_months=followed, salvaged_for_growth=True)

    reason = course.problem or _why_no_outcome(course, result, settings)
    if reason:
        return replace(result, reason=reason)
    margin = limit(months, settings) - change
    must_pass_the_limit = settings.strict or (settings.kind == "rano" and settings.rano_response == "stable")
    if must_pass_the_limit:
        return replace(result, outcome=float(margin > _ROUNDING))
    return replace(result, outcome=float(margin >= -_ROUNDING))


def change_in_volume(course: Course, settings: EndpointSettings) -> Result:
    """Give the change in volume in percent or, for `volume-rate`, that change per natural log of the months.

    A tumour that was treated again for growth counts with its last volume before that, however early. To
    leave it out would leave out the worst outcomes.
    """
    at_a_fixed_time = settings.kind == "volume-change" and settings.at_months is not None
    rule = settings.model_copy(update={"kind": "horizon" if at_a_fixed_time else "change"})
    result = volume_response(course, rule)
    if result.salvaged_for_growth:
        result = volume_response(
            replace(course, for_growth=0), settings.model_copy(update={"kind": "change", "min_months": 1})
        )
        result = replace(result, salvaged_for_growth=True)
    if result.reason:
        return result
    percent = 100 * result.volume_change
    if settings.kind == "volume-rate":
        return replace(result, outcome=percent / math.log(result.follow_up_months))
    return replace(result, outcome=percent)


def rano_class(change: float) -> str:
    """Give the RANO class of a relative change in volume. Nothing being left is a complete response."""
    if change <= -1:
        return "Complete response"
    if change <= _RANO_LIMITS["partial"] + _ROUNDING:
        return "Partial response"
    if change <= _RANO_LIMITS["minor"] + _ROUNDING:
        return "Minor response"
    if change < _RANO_LIMITS["stable"] - _ROUNDING:
        return "Stable disease"
    return "Progressive disease"


def velocity(
    new_lesions: float, counted_at: float, followed: float, leptomeningeal: float, settings: EndpointSettings
) -> Result:
    """Say whether new brain metastases came fast. `counted_at` and `followed` are months since treatment."""
    months = followed if math.isnan(counted_at) else counted_at
    result = Result(follow_up_months=counted_at if math.isnan(followed) else followed)
    if leptomeningeal == 1:
        return replace(result, outcome=1.0)
    if math.isnan(new_lesions):
        return replace(result, reason="no count of new lesions")
    if not months > 0:
        return replace(result, reason="no follow-up after the treatment")
    if new_lesions > 0:
        lesions_a_year = 12 * new_lesions / max(months - CALENDAR_SLACK_MONTHS, _ROUNDING)
        return replace(result, outcome=float(lesions_a_year >= settings.lesions_a_year))
    reason = _why_too_short(result.follow_up_months, settings)
    if reason:
        return replace(result, reason=reason)
    return replace(result, outcome=0.0)


def _deciding_scan(course: Course, settings: EndpointSettings) -> float:
    """Give the time of the last scan before any salvage, or of the one nearest to the horizon."""
    times = sorted(time for time in course.scans if not time > course.salvage)
    if settings.kind != "horizon":
        return max(times, default=math.nan)
    horizon = settings.at_months or 0
    window = settings.window_months + CALENDAR_SLACK_MONTHS
    near = [time for time in times if abs(time - horizon) <= window]
    return min(near, key=lambda time: abs(time - horizon), default=math.nan)


def _why_no_outcome(course: Course, result: Result, settings: EndpointSettings) -> str:
    if not course.baseline > 0:
        return "no volume from before treatment"
    if math.isnan(result.follow_up_months):
        if not course.scans:
            return "no dated follow-up volume"
        if min(course.scans) > course.salvage:
            return "no follow-up volume from before the salvage treatment"
        return f"no volume within {settings.window_months:g} months of month {settings.at_months:g}"

    smaller, larger = sorted([course.baseline, result.last_cm3])
    if smaller > 0 and larger > max(_LARGE_VOLUME_CM3, _RATIO_THAT_SUGGESTS_MM3 * smaller):
        return "the volumes differ so much that one is probably in mm³"
    if settings.kind == "horizon":
        return ""
    return _why_too_short(result.follow_up_months, settings)


def _why_too_short(months: float, settings: EndpointSettings) -> str:
    if months + CALENDAR_SLACK_MONTHS >= settings.min_months and months > 1:
        return ""
    return f"followed for under {settings.min_months:g} months"
