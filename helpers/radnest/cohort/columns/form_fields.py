"""This module says what a form must ask about a new patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from radnest.cohort.columns.derived import VOLUME
from radnest.cohort.columns.recipe import Recipe
from radnest.cohort.columns.template import BEFORE_TREATMENT, COLUMNS
from radnest.cohort.reading.headers import closing_unit
from radnest.columns import readable_category, readable_name


@dataclass(frozen=True)
class Field:
    """This is one question on a form. Its answer goes to `read_new_patients` under `name`."""

    name: str
    label: str
    kind: Literal["number", "choice"]
    choices: tuple[str, ...] = ()
    help: str = ""
    optional: bool = False
    """Whether the outline supplies it when it is left empty."""


def fields_for(recipe: Recipe, needed: Sequence[str]) -> list[Field]:
    """Give the questions that yield those predictors. Whatever can be derived is not asked."""
    asked: dict[str, None] = {}
    for name in needed:
        asked.update(dict.fromkeys(recipe.sources(name)))
    in_order = [name for name in BEFORE_TREATMENT if name in asked]
    in_order += [name for name in asked if name not in BEFORE_TREATMENT]
    return [_field(name, recipe) for name in in_order]


def _field(name: str, recipe: Recipe) -> Field:
    meaning = recipe.meaning(name)
    label = readable_name(name)
    explanation = ""
    is_yes_no = meaning.kind == "yes/no"
    if name in BEFORE_TREATMENT:
        explanation = COLUMNS[name].meaning
        is_yes_no = COLUMNS[name].holds == "yes/no"
    elif meaning.unit and not closing_unit(name):
        label = f"{label} ({meaning.unit})"
    if name == "total_max_dose_gy":
        label = "Total maximum dose (Gy)"

    choices = ("no", "yes") if is_yes_no else _as_shown(meaning.categories)
    kind: Literal["number", "choice"] = "choice" if choices else "number"
    return Field(name, label, kind, choices, explanation, optional=name == VOLUME and recipe.from_mask)


def _as_shown(categories: tuple[str, ...]) -> tuple[str, ...]:
    """Give the categories with their capitals. An answer's case is ignored, unless it tells them apart."""
    if any(category != category.casefold() for category in categories):
        return categories
    return tuple(map(readable_category, categories))
