"""This module finds a model's columns in a new sheet, and carries over what its study said of them."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import pandas as pd

from radnest.cohort.columns import derived, header_cues
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.recipe import Recipe
from radnest.cohort.columns.suggesting import fitting_suggestions, seems_from_after_treatment
from radnest.cohort.columns.template import BEFORE_TREATMENT, COLUMNS, VOLUME_COLUMNS, recognised, suggestions
from radnest.cohort.log import ReadingLog
from radnest.cohort.patients.several_files import PatientTable, join_tables
from radnest.cohort.reading.headers import closing_unit, header_key, header_stem
from radnest.cohort.reading.tables import Table
from radnest.cohort.sheets import Sheet, as_sheet
from radnest.columns import image_group
from radnest.errors import InputError, listing
from radnest.protocol.cohort import ColumnStatement, TableSettings


def wanted_columns(needed: Sequence[str], recipe: Recipe) -> list[str]:
    """Give the needed columns, and all from which they could be derived."""
    wanted = list(needed)
    for name in needed:
        if name in derived.DERIVATIONS:
            wanted += sorted(derived.ingredients(name))
    only_ours_will_do = set(derived.OWN_SCALE) - recipe.on_their_own_scale
    return [name for name in dict.fromkeys(wanted) if name not in only_ours_will_do]


def pick_rows(
    tables: list[Table], settings: TableSettings, study: TableSettings, recipe: Recipe, log: ReadingLog
) -> PatientTable:
    """Join the files. Where the user says nothing, the study's column of IDs holds.

    So does its choice of rows, for a file that has several rows for an ID.
    """
    study_id = recipe.meaning("id").header
    if not settings.id and "id" not in settings.columns and any(table.find(study_id) for table in tables):
        settings = settings.model_copy(update={"id": study_id})
    if study.keep_rows and not settings.keep_rows:
        keep_rows = {}
        for table in tables:
            ids = join_tables([table], TableSettings(id=table.find(settings.id or "")), True, ReadingLog())
            if ids.id_header and len(set(ids.ids)) < len(ids.ids):
                keep_rows.update({name: kept for name, kept in study.keep_rows.items() if table.find(name)})
        settings = settings.model_copy(update={"keep_rows": keep_rows})
    return join_tables(tables, settings, True, log)


def with_the_studys_follow_up(settings: TableSettings, study: TableSettings, table: Table) -> TableSettings:
    """Add what the study said of its outcome, follow-up and patients, wherever the same headers are there."""
    columns = {}
    units = {name: unit for name, unit in study.units.items() if name in VOLUME_COLUMNS}
    for name, header in study.columns.items():
        is_taken = name in settings.columns or header in settings.columns.values()
        if name != "id" and table.find(header) and not is_taken:
            columns[name] = header
            if name in study.units:
                units[name] = study.units[name]

    dictionary = dict(settings.dictionary)
    from_afterwards = [header for name, header in columns.items() if name not in BEFORE_TREATMENT]
    for header in [study.outcome or "", study.time or "", study.competing or "", *from_afterwards]:
        if header in study.dictionary and table.find(header):
            earlier = study.dictionary[header]
            stated = dictionary.get(header, earlier)
            dictionary[header] = stated.model_copy(update={"values": earlier.values | stated.values})
    changes = {
        "columns": columns | settings.columns,
        "units": units | settings.units,
        "dictionary": dictionary,
        "group": settings.group or table.find(study.group or ""),
        "date": settings.date or table.find(study.date or ""),
    }
    return settings.model_copy(update=changes)


def recipe_for_a_form(recipe: Recipe) -> Recipe:
    """Give the recipe for a form, which asks for the template's columns by their names and in their units."""
    columns = []
    for meaning in recipe.columns:
        if meaning.name in COLUMNS:
            meaning = meaning.model_copy(update={"header": meaning.name, "unit": None, "factor": None})
        columns.append(meaning)
    return Recipe(**dict(recipe) | {"columns": tuple(columns)})


def as_the_models_sheet(
    rows: PatientTable, settings: TableSettings, wanted: list[str], recipe: Recipe, log: ReadingLog
) -> tuple[Sheet, dict[str, str]]:
    """Give the sheet, and its header for each wanted column that it has."""
    table = rows.table
    unknown = [name for name in settings.columns if name not in COLUMNS and name not in wanted]
    if unknown:
        raise InputError(
            f"The model has no column called {listing(unknown)}. It needs {listing(wanted, 40)}."
        )
    headers = _match_headers(table, settings.columns, ["lesion", *wanted], recipe, log)

    dictionary = {}
    for name, statement in settings.dictionary.items():
        dictionary[table.find(name) or headers.get(name, name)] = statement
    for name, header in headers.items():
        stated = dictionary.get(header, ColumnStatement())
        if name in settings.units:
            stated = stated.model_copy(update={"unit": stated.unit or settings.units[name]})
        merged = _with_the_studys_statements(stated, recipe.meaning(name), header)
        if merged != ColumnStatement():
            dictionary[header] = merged

    in_template = {name: header for name, header in (settings.columns | headers).items() if name in COLUMNS}
    sheet = as_sheet(
        rows, settings.model_copy(update={"columns": in_template, "dictionary": dictionary}), log
    )
    for name in wanted:
        if name in sheet.headers:
            headers[name] = sheet.headers[name]
    return sheet, {name: header for name, header in headers.items() if name in wanted}


def _match_headers(
    table: Table, stated: Mapping[str, str], wanted: list[str], recipe: Recipe, log: ReadingLog
) -> dict[str, str]:
    """Find each column: where the user says, under the study's header, or under that with another unit."""
    headers = {
        name: table.require(header, f"table.columns.{name}") for name, header in stated.items() if header
    }
    waiting = [name for name in wanted if name not in stated]
    study_headers = {recipe.meaning(name).header for name in waiting}
    for name in waiting:
        study_header = recipe.meaning(name).header
        header = table.find(study_header)
        is_another_predictors = header != study_header and header in study_headers  # As "Gd-" is for "Gd+".
        if header and not is_another_predictors and header not in headers.values():
            headers[name] = header

    free = [header for header in table.headers if header not in {*headers.values(), *study_headers}]
    for name in waiting:
        if name in headers or name in map(recognised, free):
            continue
        fitting = [
            header for header in free if _is_another_header_for(name, recipe.meaning(name).header, header)
        ]
        if len(fitting) == 1:
            headers[name] = fitting[0]
            free.remove(fitting[0])
            log.notes.append(f"The column '{fitting[0]}' is read as the model's {name}.")
    return headers


def _is_another_header_for(name: str, study_header: str, header: str) -> bool:
    """Tell whether a header leaves no doubt: it only adds or changes a unit, or says age or sex."""
    if name in ("age", "sex"):
        return suggestions(header) == [name] and not header_cues.says_after_treatment(header)
    if image_group(name) or (name in COLUMNS and not closing_unit(header)):
        return False
    return header_stem(header) == header_stem(study_header)


def _with_the_studys_statements(
    stated: ColumnStatement, learnt: ColumnMeaning, header: str
) -> ColumnStatement:
    """Add what was said in the study. Its unit and its factor hold only under the study's own header."""
    changes: dict[str, object] = {"values": learnt.values | stated.values}
    if header_key(header) == header_key(learnt.header) and not (stated.unit or stated.factor):
        changes.update(unit=learnt.unit, factor=learnt.factor)
    return stated.model_copy(update=changes)


def absent_columns(
    sheet: Sheet, headers: dict[str, str], predictors: pd.DataFrame, recipe: Recipe, with_scans: bool
) -> dict[str, list[str]]:
    """Give the needed columns that neither the sheet nor an outline supplies, with their likely headers."""
    supplied = set(headers)
    if with_scans and recipe.from_mask:
        supplied.add(derived.VOLUME)
    taken = {*headers.values(), *sheet.headers.values()}
    free = [header for header in sheet.table.headers if header not in taken]
    absent: dict[str, list[str]] = {}
    for name in predictors.columns[predictors.isna().all()]:
        for source in recipe.sources(name):
            if source in supplied:
                continue
            similar = []
            if source in COLUMNS:
                similar = [header for header in free if source in fitting_suggestions(sheet, header)]
            elif len(absent) < len(COLUMNS):  # Comparing thousands of headers would be slow and of no use.
                similar = _headers_spelt_like(source, free, sheet)
            absent[source] = similar
    return absent


def _headers_spelt_like(name: str, free: list[str], sheet: Sheet) -> list[str]:
    by_key = {header_key(header): header for header in free}
    close = [by_key[key] for key in get_close_matches(header_key(name), by_key, n=2)]
    if header_cues.says_after_treatment(name):  # The study chose this predictor in spite of its header.
        return close
    return [header for header in close if not seems_from_after_treatment(sheet, header)]
