"""This module looks for signs that an event has the wrong column of times, or lacks its competing event."""

from collections.abc import Iterable

import numpy as np

from radnest.cohort.columns.value_cues import deaths_by_value
from radnest.cohort.endpoints.dated_events import event_in
from radnest.cohort.endpoints.event_names import DEATH, event_named_in, headers_that_name
from radnest.cohort.endpoints.time_columns import holds_dates, unit_in_header, without_denials
from radnest.cohort.endpoints.times import NO_TIME, UNREADABLE_TIME, EventTimes
from radnest.cohort.reading import cells
from radnest.cohort.reading.headers import header_words
from radnest.cohort.sheets import Sheet
from radnest.errors import counted
from radnest.stats.censoring import CENSORED

_FEWEST_TO_JUDGE = 20
_MANY_WITHOUT_A_TIME = 0.15
_MANY_DEATHS = 0.1


def time_named_like(event_header: str, headers: Iterable[str]) -> str | None:
    """Give the one column of times that names the same event, as ``relapse_days`` does for ``relapse``."""
    named_alike = headers_that_name(event_named_in(event_header), headers)
    alike = [header for header in named_alike if header != event_header and unit_in_header(header)]
    if len(alike) == 1:
        return alike[0]
    return None


def describe_doubtful_times(sheet: Sheet, event_header: str, times: EventTimes) -> list[str]:
    """Give a caution for each sign that the chosen columns do not belong together."""
    cautions = []
    chosen = sheet.role("time")
    likelier = time_named_like(event_header, sheet.table.headers)
    if chosen and likelier and likelier != chosen and not times.is_dated:
        cautions.append(
            f"The event '{event_header}' is timed by '{chosen}', although the sheet also has '{likelier}'. "
            "The time must end at the event, so check that it is the right column."
        )
    elif chosen and not times.is_dated and _ends_at_the_last_contact(chosen, event_in(sheet, event_header)):
        cautions.append(
            f"Each event under '{event_header}' is taken to have happened at '{chosen}'. If patients were "
            "seen again after it, the risks are too low. Give the event's own date or time."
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
    deaths = list(_censored_deaths(sheet, event_header, times).values())
    return cautions + deaths[:1]


def ask_about_censored_deaths(sheet: Sheet, event_header: str, times: EventTimes) -> None:
    """Ask for the competing event if another column shows that many died without the event."""
    if np.isfinite(times.status).sum() < _FEWEST_TO_JUDGE:
        return
    for header, finding in _censored_deaths(sheet, event_header, times).items():
        if header != event_header and sheet.statement(header).role != "unused":
            sheet.log.ask(
                header,
                f"{finding} Choose that column as what can prevent the event, or leave it out to go on "
                f'without. Name it in table.competing (--competing), or say --column "{header}: unused".',
                ["unused"],
            )
            return


def _censored_deaths(sheet: Sheet, event_header: str, times: EventTimes) -> dict[str, str]:
    """Describe each column by which many died without the event, unless a competing event is named."""
    if times.competing:
        return {}
    known = int(np.isfinite(times.status).sum())
    findings = {}
    for header in sheet.table.headers:
        deaths = int((_has_died(sheet, header, event_header) & (times.status == CENSORED)).sum())
        if deaths > max(_MANY_DEATHS * known, 1):
            findings[header] = (
                f"By '{header}', {deaths} of {known} patients died without the event. With no competing "
                "event named, they count as if it could still have come, which overstates its risk."
            )
    return findings


def _has_died(sheet: Sheet, header: str, event_header: str) -> np.ndarray:
    """Tell for each row whether this column records a death: by a word, by a date, or by a yes."""
    column = sheet.table[header]
    deaths = deaths_by_value(column)
    if deaths:
        return np.array([deaths.get(text) == "yes" for text in column.texts])
    if header == event_header or event_named_in(header) != DEATH or unit_in_header(header):
        return np.zeros(len(sheet), dtype=bool)
    if holds_dates(sheet, header):
        return np.array([bool(text) for text in without_denials(sheet, header).table[header].texts])
    return np.array([cells.answer(text) == 1 for text in column.texts])


def _ends_at_the_last_contact(time_header: str, event: frozenset[str]) -> bool:
    """Tell whether a time's header names only the last contact. That is right only for a death."""
    words = header_words(time_header)
    return (
        "last" in words and "or" not in words and bool(event) and event.isdisjoint({*DEATH, "surviv", "os"})
    )
