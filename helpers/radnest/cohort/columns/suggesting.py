"""This module keeps columns from after treatment out of the suggestions for those from before it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

import pandas as pd

from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.header_cues import says_after_treatment
from radnest.cohort.columns.template import BEFORE_TREATMENT, COLUMNS, TemplateColumn, suggestions
from radnest.cohort.columns.value_cues import kind_of
from radnest.cohort.columns.values import read_column
from radnest.cohort.log import ReadingLog
from radnest.cohort.sheets import Sheet

_RELATIVE = re.compile(
    r"%(?!\s*(iso|idl))|\b(per ?cent(age)?|pct|ratio|growth|increase|decrease|diff(erence)?)\b|Δ",
    re.IGNORECASE,
)
"""These words make a column a percentage or a change. The "50% isodose" only says where a dose was taken."""


def seems_from_after_treatment(sheet: Sheet, header: str) -> bool:
    """Tell whether the user, the header or the heading above it says that a column is from afterwards."""
    role = sheet.statement(header).role
    if role:
        return role in ("after-treatment", "outcome")
    if header in (sheet.settings.outcome, sheet.settings.time):
        return True
    return says_after_treatment(header) or says_after_treatment(sheet.table[header].band)


def fitting_suggestions(
    sheet: Sheet, header: str, template: Mapping[str, TemplateColumn] = COLUMNS
) -> list[str]:
    """Give the template's columns that one of a sheet's columns may be offered as."""
    is_relative = bool(_RELATIVE.search(header.replace("_", " ")))
    fitting = []
    for name in suggestions(header, dict(template)):
        if name in BEFORE_TREATMENT and seems_from_after_treatment(sheet, header):
            continue
        if is_relative and template[name].holds in ("age", "count", "dose", "volume"):
            continue
        fitting.append(name)
    return fitting


def suggested_treatment_dates(sheet: Sheet, dictionary: Iterable[ColumnMeaning]) -> list[ColumnMeaning]:
    """Give the columns of dates that may be the day of treatment, unless one is known to be."""
    if sheet.has("treatment_date"):
        return []
    dates = [meaning for meaning in dictionary if meaning.kind == "date"]
    return [meaning for meaning in dates if "treatment_date" in fitting_suggestions(sheet, meaning.header)]


def likely_treatment_days(sheet: Sheet, index: pd.Index) -> dict[str, date]:
    """Give each row's day of treatment, even if the user has not chosen that column. `index` names the rows.

    This serves only to check and to choose scans, so a column that cannot be read raises no question.
    """
    headers = [sheet.role("date"), sheet.headers.get("treatment_date")]
    for header in sheet.table.headers:
        is_text = not sheet.table[header].numbers.are_plain
        if (
            is_text
            and "treatment_date" in fitting_suggestions(sheet, header)
            and kind_of(sheet.table[header])[0] == "date"
        ):
            headers.append(header)
    for header in filter(None, headers):
        unasked = replace(sheet, log=ReadingLog())
        with unasked.log.going_on():
            dates = read_column(unasked, ColumnMeaning(header=header, name=header, role="date", kind="date"))
            known = pd.Series(dates, index).dropna()
            if len(known):
                return known.dt.date.to_dict()
    return {}
