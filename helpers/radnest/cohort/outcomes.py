"""Every row's outcome: read from a ready column, or derived by the endpoint."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from radnest.cohort import cells, endpoints
from radnest.cohort.follow_up import months_followed, months_to, read_courses
from radnest.cohort.sheets import Sheet
from radnest.cohort.vocabulary import suggestions
from radnest.errors import InputError, listing
from radnest.protocol.cohort import EndpointSettings


@dataclass(frozen=True)
class Outcomes:
    results: pd.DataFrame
    """The fields of `endpoints.Result`, in the sheet's order."""
    labels: tuple[str, str]
    notes: list[str]


def read_outcomes(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> Outcomes:
    header = sheet.role("outcome")
    if not header:
        _check_sources(sheet, serial, settings)
        return _derived(sheet, serial, settings)
    outcome, labels, notes = _ready(sheet, header)
    try:
        results = _derived(sheet, serial, settings).results
    except InputError as error:
        results = _frame([endpoints.Result()] * len(outcome))
        notes.append(f"The follow-up was not read, which the outcome does not need. {error}")
    reason = np.where(np.isnan(outcome), "no outcome", "")
    return Outcomes(results.assign(outcome=outcome, reason=reason), labels, notes)


def _derived(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> Outcomes:
    followed = months_followed(sheet)
    if settings.kind == "velocity":
        counts, spread = sheet.numbers("new_lesions"), sheet.numbers("leptomeningeal_disease")
        rows = zip(counts, months_to(sheet, "new_lesions_date"), followed, spread, strict=True)
        results = [endpoints.velocity(count, at, last, lmd, settings) for count, at, last, lmd in rows]
        return Outcomes(_frame(results), endpoints.labels(settings), [])
    courses, notes = read_courses(sheet, serial, settings.baseline_days)
    results = [endpoints.volume_response(course, settings) for course in courses]
    for row, course in enumerate(courses):
        if results[row].outcome == 1 and course.salvage >= 0 and np.isnan(course.for_growth):
            reason = "salvage treatment is dated, but salvage_for_growth is empty"
            results[row] = replace(results[row], outcome=np.nan, reason=reason)
    frame = _frame(results)
    frame["follow_up_months"] = frame["follow_up_months"].fillna(pd.Series(followed))
    return Outcomes(frame, endpoints.labels(settings), notes)


def _frame(results: list[endpoints.Result]) -> pd.DataFrame:
    return pd.DataFrame([vars(result) for result in results])


def _ready(sheet: Sheet, header: str) -> tuple[np.ndarray, tuple[str, str], list[str]]:
    def meaning(text: str) -> str:
        answer = cells.answer(text)
        return cells.folded(text) if answer is None else ("no", "yes")[int(answer)]

    texts, positive = sheet.table.texts(header), sheet.settings.positive
    spelling = {meaning(text): text for text in reversed(texts) if text}
    where = f"The outcome column '{header}' in {sheet.table.label}"
    found = listing(sorted(spelling.values()))
    if not spelling:
        raise InputError(f"{where} is empty. Fill in yes or no for each patient.")
    if positive is None and not spelling.keys() <= {"yes", "no"}:
        raise InputError(
            f"{where} holds {found}. Name the value that counts as the event in table.positive "
            "(--positive), or retype the column as yes and no."
        )
    event = "yes" if positive is None else meaning(positive)
    if positive is not None and event not in spelling:
        raise InputError(f"{where} never holds '{positive}' (table.positive). It holds {found}.")
    if spelling.keys() <= {"yes", "no"}:
        spelling = {"yes": "yes", "no": "no"}
    others = sorted(text for key, text in spelling.items() if key != event)
    notes = [f"In '{header}', {listing(others)} all count as not {positive}."] if len(others) > 1 else []
    rest = others[0] if len(others) == 1 else f"not {spelling[event]}"
    outcome = np.array([meaning(text) == event if text else np.nan for text in texts], dtype=float)
    return outcome, (f"{header}: {rest}", f"{header}: {spelling[event]}"), notes


def _check_sources(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> None:
    if settings.kind == "velocity":
        needed = ["new_lesions"]
    else:
        needed = [] if serial else ["initial_volume_cm3", "last_volume_cm3"]
    if serial or not sheet.has("follow_up_months"):
        needed += ["treatment_date"] if serial else ["treatment_date", "last_follow_up_date"]
    if absent := [name for name in needed if not sheet.has(name)]:
        free = [header for header in sheet.table.headers[:200] if header not in sheet.headers.values()]
        likely = [
            f"'{header}' for {name}" for name in absent for header in free if name in suggestions(header)
        ]
        raise InputError(
            f"No outcome can be derived from {sheet.table.label}: it has no values under {listing(absent)}. "
            "Name a ready yes/no column in table.outcome (--outcome), or name your own headers for these "
            f"in table.columns{f' (perhaps {listing(likely, 4)})' if likely else ''}."
        )
