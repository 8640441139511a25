"""This module takes new patients in, for predictions and for an external validation.

Their sheet goes through the same steps as a study's. Only the meanings are not proposed: they are the
model's.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort.columns import derived, header_cues
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.recipe import Recipe
from radnest.cohort.columns.template import BEFORE_TREATMENT, COLUMNS, VOLUME_COLUMNS, recognised, suggestions
from radnest.cohort.columns.values import Learnt, read_column, template_meaning
from radnest.cohort.log import ReadingLog
from radnest.cohort.patients.identity import RowNames, copied_rows, with_lesion
from radnest.cohort.patients.matching import loose_id
from radnest.cohort.patients.several_files import PatientTable, join_tables
from radnest.cohort.reading.headers import closing_unit, header_key, header_stem
from radnest.cohort.reading.tables import Table, as_frame
from radnest.cohort.sheets import OpenedFiles, Sheet, as_sheet
from radnest.columns import image_group
from radnest.errors import InputError, listing
from radnest.protocol.cohort import ColumnStatement, TableSettings


@dataclass(frozen=True)
class NewSheets:
    """These are the files that list new patients, with what the user says of them."""

    paths: Sequence[Path]
    settings: TableSettings = field(default_factory=TableSettings)
    """Here, `columns` may also give a header for any of the model's predictors."""
    with_outcomes: bool = False
    """Whether this is a cohort for a validation. Its doubtful cells then raise questions, as a study's do."""
    volumes: Path | None = None


NewValues = Path | NewSheets | Mapping[str, object]
"""A sheet, or several with settings, or one patient's values by name."""


@dataclass(frozen=True)
class Needs:
    """This is what a model needs from a sheet, and what it knows of those columns."""

    names: Sequence[str]
    recipe: Recipe
    usual: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """For columns of numbers, the range in which most of the study's values lay."""
    study: TableSettings = field(default_factory=TableSettings)
    """How the study's own sheet was read."""


@dataclass(frozen=True)
class NewPatients:
    """These are new patients' predictors, and what there is to say about each row."""

    predictors: pd.DataFrame
    names: RowNames
    doubts: dict[str, list[str]]
    """For each row, the reasons why its values cannot be relied on."""
    notes: dict[str, list[str]]
    headers: dict[str, str]
    """The sheet's header for each column that the model needs and has found."""
    absent: dict[str, list[str]]
    """The columns that the model needs and has not found, each with the headers that might be it."""
    sheet: Sheet
    serial_volumes: Sheet | None = None


def read_new_patients(source: NewValues, needs: Needs) -> NewPatients:
    """Read new patients as the study's were read.

    For predictions, a doubtful cell only casts doubt on its own row, and any other question is raised. For a
    validation, the questions are left in the sheet's log, so that those about the outcome can join them.
    """
    if isinstance(source, Path):
        source = NewSheets([source])
    with_outcomes = isinstance(source, NewSheets) and source.with_outcomes
    log = ReadingLog(asks_about_cells=with_outcomes)
    wanted = _wanted_columns(needs)
    serial_volumes = None
    if isinstance(source, NewSheets):
        files = OpenedFiles.of(source.paths)
        expected = [*needs.names, *(meaning.header for meaning in needs.recipe.columns)]
        rows = _pick_rows(files.tables(source.settings, log, expected), source.settings, needs, log)
        settings = source.settings
        if with_outcomes:
            settings = _with_the_studys_follow_up(settings, needs.study, rows.table)
        sheet, headers = _as_the_models_sheet(rows, settings, wanted, needs.recipe, log)
        if with_outcomes:
            serial_volumes = files.serial_volumes(sheet, source.volumes)
    else:
        table = Table.of_one(source)
        rows = PatientTable.of(table, table.find("id"), log)
        sheet, headers = _as_the_models_sheet(rows, TableSettings(), wanted, _for_a_form(needs.recipe), log)

    names = RowNames.of(sheet)
    values = _read_values(sheet, headers, needs)
    if not with_outcomes:
        log.raise_questions()
    predictors = as_frame({name: values[name] for name in needs.names}, names.index)
    doubts, notes = _remarks_on_each_row(sheet, names, values)
    absent = _absent_columns(sheet, headers, predictors, needs.recipe)
    return NewPatients(predictors, names, doubts, notes, headers, absent, sheet, serial_volumes)


# Finding the rows and the columns


def _wanted_columns(needs: Needs) -> list[str]:
    """Give the needed columns, and all from which they could be derived."""
    wanted = list(needs.names)
    for name in needs.names:
        if name in derived.DERIVATIONS:
            wanted += sorted(derived.ingredients(name))
    only_ours_will_do = set(derived.OWN_SCALE) - needs.recipe.on_their_own_scale
    return [name for name in dict.fromkeys(wanted) if name not in only_ours_will_do]


def _pick_rows(tables: list[Table], settings: TableSettings, needs: Needs, log: ReadingLog) -> PatientTable:
    """Join the files. Where the user says nothing, the study's column of IDs holds.

    So does its choice of rows, for a file that has several rows for an ID.
    """
    study_id = needs.recipe.meaning("id").header
    if not settings.id and "id" not in settings.columns and any(table.find(study_id) for table in tables):
        settings = settings.model_copy(update={"id": study_id})
    if needs.study.keep_rows and not settings.keep_rows:
        keep_rows = {}
        for table in tables:
            ids = join_tables([table], TableSettings(id=table.find(settings.id or "")), True, ReadingLog())
            if ids.id_header and len(set(ids.ids)) < len(ids.ids):
                keep_rows.update(
                    {name: kept for name, kept in needs.study.keep_rows.items() if table.find(name)}
                )
        settings = settings.model_copy(update={"keep_rows": keep_rows})
    return join_tables(tables, settings, True, log)


def _with_the_studys_follow_up(settings: TableSettings, study: TableSettings, table: Table) -> TableSettings:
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
    for header in [study.outcome or "", *from_afterwards]:
        if header in study.dictionary and table.find(header):
            earlier = study.dictionary[header]
            stated = dictionary.get(header, earlier)
            dictionary[header] = stated.model_copy(update={"values": earlier.values | stated.values})
    changes = {
        "columns": columns | settings.columns,
        "units": units | settings.units,
        "dictionary": dictionary,
        "group": settings.group or table.find(study.group or ""),
    }
    return settings.model_copy(update=changes)


def _for_a_form(recipe: Recipe) -> Recipe:
    """Give the recipe for a form, which asks for the template's columns by their names and in their units."""
    columns = []
    for meaning in recipe.columns:
        if meaning.name in COLUMNS:
            meaning = meaning.model_copy(update={"header": meaning.name, "unit": None, "factor": None})
        columns.append(meaning)
    return Recipe(**dict(recipe) | {"columns": tuple(columns)})


def _as_the_models_sheet(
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


def _absent_columns(
    sheet: Sheet, headers: dict[str, str], predictors: pd.DataFrame, recipe: Recipe
) -> dict[str, list[str]]:
    free = [
        header for header in sheet.table.headers if header not in {*headers.values(), *sheet.headers.values()}
    ]
    free_by_key = {header_key(header): header for header in free}
    absent: dict[str, list[str]] = {}
    for name in predictors.columns[predictors.isna().all()]:
        for source in recipe.sources(name):
            is_from_the_outline = source == derived.VOLUME and recipe.from_mask
            if source in headers or (
                is_from_the_outline and not any(source in suggestions(one) for one in free)
            ):
                continue
            similar = []
            if source in COLUMNS:
                similar = [header for header in free if source in suggestions(header)]
            elif len(absent) < len(COLUMNS):  # Comparing thousands of headers would be slow and of no use.
                similar = [
                    free_by_key[key] for key in get_close_matches(header_key(source), free_by_key, n=2)
                ]
            absent[source] = similar
    return absent


# Reading the values


def _read_values(sheet: Sheet, headers: dict[str, str], needs: Needs) -> dict[str, np.ndarray]:
    """Give the values of the needed columns and of their sources. Those of an absent column are unknown."""
    values = {}
    for name, header in headers.items():
        study = needs.recipe.meaning(name)
        statement = sheet.statement(header)
        if name in BEFORE_TREATMENT:
            meaning = template_meaning(sheet, name)
        else:
            unit: str | None = statement.unit
            if not unit and not image_group(name):
                unit = closing_unit(header) or study.unit
            meaning = study.model_copy(update={"header": header, "unit": unit, "factor": statement.factor})
        values[name] = read_column(
            sheet, meaning, Learnt(study.unit, study.categories, needs.usual.get(name))
        )

    derived.drop_contradicting_doses(values, sheet)
    values = derived.derive(values, needs.recipe.alpha_beta_gy, needs.recipe.on_their_own_scale)
    for name in needs.names:
        if name not in values and needs.recipe.meaning(name).kind == "category":
            values[name] = np.full(len(sheet), None, dtype=object)
        elif name not in values:
            values[name] = np.full(len(sheet), np.nan)
    return values


def _remarks_on_each_row(
    sheet: Sheet, names: RowNames, values: dict[str, np.ndarray]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Give, by row, the reasons for doubt and the other remarks."""
    doubts: dict[str, list[str]] = {name: [] for name in names.index}
    notes: dict[str, list[str]] = {name: [] for name in names.index}
    for cell in sheet.log.odd_cells():
        remarks = doubts if cell.fate == "unusable" else notes
        remarks[names.index[cell.row]].append(str(cell))
    for words, rows in derived.likely_slips(values).items():
        for name in names.index[rows]:
            doubts[name].append(f"Check the values: {words}.")
    for name in names.index[~sheet.is_in_every_file]:
        doubts[name].append("This ID is not in every one of the files that were joined.")

    is_a_copy = copied_rows(sheet, names)
    labels = list(map(loose_id, map(with_lesion, names.ids, names.lesions)))
    rows_with = Counter(label for label, copied in zip(labels, is_a_copy, strict=True) if not copied)
    for row, name in enumerate(names.index):
        if rows_with[labels[row]] > 1:
            doubts[name].append(
                f"The ID {names.ids[row]} is repeated: it stands in {rows_with[labels[row]]} rows with "
                "different values. Correct the IDs, or number a patient's tumours in a column called lesion."
            )
        elif is_a_copy[row]:
            doubts[name].append(f"The ID {names.ids[row]} is repeated: this row is a copy of an earlier one.")
    return doubts, notes
