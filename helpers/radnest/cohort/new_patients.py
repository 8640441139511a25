"""This module takes new patients in, for predictions and for an external validation.

Their sheet goes through the same steps as a study's. Only the meanings are not proposed: they are the
model's.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort.columns import derived
from radnest.cohort.columns.recipe import Recipe
from radnest.cohort.columns.template import BEFORE_TREATMENT
from radnest.cohort.columns.values import Learnt, read_column, template_meaning
from radnest.cohort.log import ReadingLog
from radnest.cohort.new_sheets import (
    absent_columns,
    as_the_models_sheet,
    pick_rows,
    recipe_for_a_form,
    wanted_columns,
    with_the_studys_follow_up,
)
from radnest.cohort.patients.identity import RowNames, copied_rows, with_lesion
from radnest.cohort.patients.matching import loose_id
from radnest.cohort.patients.several_files import PatientTable
from radnest.cohort.reading.headers import closing_unit
from radnest.cohort.reading.tables import Table, as_frame
from radnest.cohort.sheets import OpenedFiles, Sheet
from radnest.columns import image_group
from radnest.protocol.cohort import TableSettings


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
    with_scans: bool = False
    """Whether outlines come with the sheet. They may then supply the volume."""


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
    wanted = wanted_columns(needs.names, needs.recipe)
    serial_volumes = None
    if isinstance(source, NewSheets):
        files = OpenedFiles.of(source.paths)
        expected = [*needs.names, *(meaning.header for meaning in needs.recipe.columns)]
        rows = pick_rows(
            files.tables(source.settings, log, expected), source.settings, needs.study, needs.recipe, log
        )
        settings = source.settings
        if with_outcomes:
            settings = with_the_studys_follow_up(settings, needs.study, rows.table)
        sheet, headers = as_the_models_sheet(rows, settings, wanted, needs.recipe, log)
        if with_outcomes:
            serial_volumes = files.serial_volumes(sheet, source.volumes)
    else:
        table = Table.of_one(source)
        rows = PatientTable.of(table, table.find("id"), log)
        sheet, headers = as_the_models_sheet(
            rows, TableSettings(), wanted, recipe_for_a_form(needs.recipe), log
        )

    names = RowNames.of(sheet)
    values = _read_values(sheet, headers, needs)
    if not with_outcomes:
        log.raise_questions()
    predictors = as_frame({name: values[name] for name in needs.names}, names.index)
    doubts, notes = _remarks_on_each_row(sheet, names, values)
    absent = absent_columns(sheet, headers, predictors, needs.recipe, needs.with_scans)
    return NewPatients(predictors, names, doubts, notes, headers, absent, sheet, serial_volumes)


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
