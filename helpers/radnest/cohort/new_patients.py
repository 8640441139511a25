"""New patients' predictors, read and derived as the study's were."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from radnest.cohort import cells, clinical, identity
from radnest.cohort.grids import read_grids
from radnest.cohort.recipe import Recipe
from radnest.cohort.sheets import Sheet, as_sheet, choose_grid
from radnest.cohort.tables import Table, as_frame, to_table
from radnest.cohort.vocabulary import BEFORE_TREATMENT, COLUMNS
from radnest.columns import readable_name
from radnest.errors import listing
from radnest.packing import State
from radnest.protocol.cohort import TableSettings


@dataclass(frozen=True)
class NewPatients:
    predictors: pd.DataFrame
    notes: dict[str, list[str]]
    """For every ID, what is missing, unseen or doubtful."""
    has_ids: bool = True
    """False if the rows are named by their place, as ``row-1``."""


@dataclass(frozen=True)
class Field:
    """One question on a form. Its answer goes to `read_new_patients` under `name`."""

    name: str
    label: str
    kind: Literal["number", "choice"]
    choices: tuple[str, ...] = ()
    help: str = ""
    optional: bool = False
    """Whether the outline supplies it when it is left empty."""


def fields_for(recipe: State, needed: Sequence[str]) -> list[Field]:
    """What a form must ask to get those predictors. Whatever can be derived is not asked."""
    how = Recipe.from_state(recipe)
    asked = dict.fromkeys(source for name in needed for source in _sources(name, how))
    ordered = [name for name in BEFORE_TREATMENT if name in asked]
    fields = []
    for name in ordered + [name for name in asked if name not in ordered]:
        choices = ("no", "yes") if _is_yes_no(name, how) else tuple(how.categories.get(name, ()))
        label = "Total maximum dose (Gy)" if name == "total_max_dose_gy" else readable_name(name)
        meaning = COLUMNS[name].meaning if name in ordered else ""
        optional = name == clinical.VOLUME and how.from_mask
        fields.append(Field(name, label, "choice" if choices else "number", choices, meaning, optional))
    return fields


def read_new_patients(
    source: Path | Mapping[str, object],
    recipe: State,
    needed: Sequence[str],
    id_column: str | None = None,
    gaps_reported: Iterable[str] = (),
) -> NewPatients:
    """`source` is a sheet under the study's headers or the template's, or one patient's values by name.

    `gaps_reported` are the columns whose missing values the caller reports itself.
    """
    how = Recipe.from_state(recipe)
    sheet, shared_notes = identity.identified(_open(source, how, needed, id_column))
    table, index = sheet.table, identity.row_ids(sheet)
    own = set(how.given) & set(clinical.OWN_SCALE)
    relevant = {part for name in needed for part in _ingredients(name)} - (set(clinical.OWN_SCALE) - own)
    values = clinical.read_clinical(sheet, [name for name in BEFORE_TREATMENT if name in relevant])
    values = clinical.derive(values, how.alpha_beta_gy, own)
    wanted = set(needed)
    columns = {name: values[name] if name in values else _read(table, name, how, wanted) for name in needed}
    predictors = as_frame(columns, index)
    notes = {name: list(shared_notes) for name in index}
    for words, rows in clinical.doubts(values).items():
        for name in index[rows]:
            notes[name].append(f"Check the values: {words}.")
    outlined = {clinical.VOLUME, clinical.SIZE} - own if how.from_mask else set()
    unremarked = outlined.union(gaps_reported)
    for name, missing in zip(index, predictors.isna().to_numpy(dtype=bool), strict=True):
        if absent := [column for column in predictors.columns[missing] if column not in unremarked]:
            notes[name].append(f"No value for {listing(absent)}.")
    for column in (name for name in needed if name in how.categories):
        for name, value in predictors[column].dropna().items():
            if value not in how.categories[column]:
                usual = listing(how.categories[column]) or "none common"
                notes[name].append(
                    f"The study had few or no patients with {column} '{value}' (it had {usual})."
                )
    return NewPatients(predictors, notes, sheet.has("id"))


def _open(
    source: Path | Mapping[str, object], how: Recipe, needed: Sequence[str], id_column: str | None
) -> Sheet:
    if isinstance(source, Mapping):
        table = Table.of_one(source)
    else:
        expected = [*how.headers.values(), *needed, *filter(None, [id_column])]
        table = to_table(choose_grid(read_grids(source), source, expected), expected)
    found = {name: header for name, header in how.headers.items() if table.find(header)}
    units = (
        {} if isinstance(source, Mapping) else {name: how.units[name] for name in found if name in how.units}
    )
    return as_sheet(table, TableSettings(id=id_column, columns=found, units=units))


def _read(table: Table, name: str, how: Recipe, wanted: set[str]) -> np.ndarray:
    header = None if name in BEFORE_TREATMENT else table.find(name)
    if header != name and header in wanted:  # "Gd-" must not stand in for a missing "Gd+".
        header = None
    if name in how.categories:
        return clinical.categories(table.texts(header) if header else [""] * len(table), name)
    if header is None:
        return np.full(len(table), np.nan)
    if name in how.yes_no and all(cells.answer(text) is not None for text in table.texts(header) if text):
        return table.answers(header)
    return table.numbers(header)


def _is_yes_no(name: str, how: Recipe) -> bool:
    return COLUMNS[name].holds == "yes/no" if name in BEFORE_TREATMENT else name in how.yes_no


def _sources(name: str, how: Recipe) -> list[str]:
    """The columns that the study's sheet had behind a predictor."""
    if name in how.given or name not in clinical.RULES:
        return [name]
    inputs = clinical.RULES[name][0]
    if name == clinical.DOSE:
        return list(inputs)
    return [source for part in inputs for source in _sources(part, how)]


def _ingredients(name: str) -> set[str]:
    """Every column that could contribute to a predictor."""
    found = {name}
    for rule in reversed(clinical.RULES):
        if rule in found:
            found.update(clinical.RULES[rule][0])
    return found
