"""This module points a yes/no outcome to a time to an event, where short follow-up would pass for a cure."""

import numpy as np

from radnest.cohort.columns import header_cues
from radnest.cohort.endpoints.time_columns import unit_in_header
from radnest.cohort.reading.headers import header_words
from radnest.cohort.reading.units import converted
from radnest.cohort.sheets import Sheet
from radnest.columns import image_group
from radnest.errors import counted

_ADVICE = "A time to an event allows for that. To predict one, name the column of times with --time."
_FEWEST_TO_JUDGE = 10
_WIDE_RATIO = 2
_WIDE_MONTHS = 12
"""Follow-up differs widely if its 90th percentile is that many times the 10th, and that many months more."""
_MANY_LOST = 0.1


def describe_uneven_follow_up(
    sheet: Sheet, header: str, outcome: np.ndarray, months: np.ndarray
) -> list[str]:
    """Give a caution if those without the event were followed for very different times.

    `months` is the follow-up in the template's columns. Without any, a column of times is looked for.
    """
    if header_cues.says_pathology(header) or header_cues.says_a_fixed_time(header):
        return []
    if np.isnan(months).all():
        months = _likeliest_times(sheet, header)
    followed = months[(outcome == 0) & (months >= 0)]
    if len(followed) < _FEWEST_TO_JUDGE:
        return []
    short, long = np.quantile(followed, [0.1, 0.9])
    if long < max(_WIDE_RATIO * short, short + _WIDE_MONTHS):
        return []
    return [
        f"The {counted(len(followed), 'patient')} without the event were followed for very different times, "
        f"most for {short:.0f} to {long:.0f} months. If the event can still come, a short follow-up here "
        f"counts as a cure. {_ADVICE}"
    ]


def describe_lost_non_events(lost: int, known: int, by_months: float) -> list[str]:
    """Give a caution if "the event by so many months" leaves many out. All of them are free of the event."""
    if lost <= _MANY_LOST * known:
        return []
    return [
        f"Of {counted(known, 'patient')}, {lost} are left out, since they were followed for under "
        f"{by_months:g} months without the event. Early events stay in, so the probabilities are too high. A "
        "time to an event keeps everyone, and allows for that."
    ]


def _likeliest_times(sheet: Sheet, outcome_header: str) -> np.ndarray:
    """Give, in months, the column of follow-up whose header is most like the outcome's; or else all NaN."""
    months_by_header = {}
    for header, column in sheet.table.columns.items():
        unit = None if image_group(header) else unit_in_header(header)
        if unit and (header_cues.says_time_to_event(header, unit) or header == sheet.role("survival_time")):
            months_by_header[header] = converted(column.numbers.values, unit, "months")
    if not months_by_header:
        return np.full(len(sheet), np.nan)
    words = set(header_words(outcome_header))
    return months_by_header[max(months_by_header, key=lambda header: len(words & set(header_words(header))))]
