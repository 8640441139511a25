"""This module holds the part of the dictionary that a model carries, so that new patients are read alike."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd
from pydantic import BaseModel

from radnest.cohort.columns.derived import DERIVATIONS, DOSE, OWN_SCALE
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.reading.cells import value_key
from radnest.cohort.sheets import Sheet
from radnest.fitted.privacy import FEWEST_PATIENTS

_LONGEST_CODE = 4


class Recipe(BaseModel, frozen=True, extra="forbid"):
    """This says how a study's predictors were read and derived. It holds nothing about any one patient."""

    columns: tuple[ColumnMeaning, ...] = ()
    """The ID, the lesion, and what the predictors come from. A predictor that is absent is a plain number."""
    alpha_beta_gy: float = 3.76
    given: tuple[str, ...] = ()
    """The template's columns that the study's sheet filled."""
    from_mask: bool = False
    """Whether the outline supplies a missing initial volume."""

    def meaning(self, name: str) -> ColumnMeaning:
        """Give the meaning of a column, by what results call it."""
        return self._by_name.get(name) or ColumnMeaning(
            header=name, name=name, role="predictor", kind="number"
        )

    @property
    def on_their_own_scale(self) -> set[str]:
        """The predictors that could be derived, but whose values the study's sheet gave in its own way."""
        return set(self.given) & set(OWN_SCALE)

    def sources(self, name: str) -> list[str]:
        """Give the columns that the study's sheet had behind a predictor."""
        if name in self.given or name not in DERIVATIONS:
            return [name]
        inputs = DERIVATIONS[name].inputs
        if name == DOSE:  # The dose and the total dose each follow from the other.
            return list(inputs)
        sources = []
        for part in inputs:
            sources += self.sources(part)
        return sources

    def with_sites(self, header: str, sites: Iterable[str]) -> "Recipe":
        """Give the recipe of a model that also needs each patient's site."""
        site = ColumnMeaning(
            header=header, name=header, role="site", kind="category", categories=tuple(sites)
        )
        return Recipe(**dict(self) | {"columns": (*self.columns, site)})

    @cached_property
    def _by_name(self) -> dict[str, ColumnMeaning]:
        return {meaning.name: meaning for meaning in self.columns}


def columns_for_a_model(
    sheet: Sheet,
    dictionary: Sequence[ColumnMeaning],
    given: Sequence[str],
    predictors: pd.DataFrame,
    patients: pd.Series,
) -> tuple[ColumnMeaning, ...]:
    """Give the entries that new patients are read by. Of the values, only harmless statements stay.

    `patients` names each row's patient, for the categories that enough of them have.
    """
    kept = []
    for meaning in dictionary:
        is_the_templates = meaning.name in ("id", "lesion", *given) and meaning.name in sheet.headers
        needs_an_entry = meaning.role == "predictor" and meaning.header and not meaning.is_plain_predictor
        if not (is_the_templates or needs_an_entry):
            continue
        categories: tuple[str, ...] = ()
        if meaning.kind == "category" and meaning.name in predictors:
            patients_with = patients.groupby(predictors[meaning.name]).nunique()
            categories = tuple(sorted(patients_with.index[patients_with >= FEWEST_PATIENTS]))
        own_values = harmless_values(sheet, meaning.header, patients)
        kept.append(meaning.model_copy(update={"values": own_values, "categories": categories, "reason": ""}))
    return tuple(kept)


def harmless_values(sheet: Sheet, header: str, patients: pd.Series) -> dict[str, str]:
    """Give what the user said of a column's short codes and common values. A rare text may name someone."""
    stated = sheet.statement(header).values
    if not stated:
        return {}
    keys = pd.Series(map(value_key, sheet.table[header].typed), patients.index)
    patients_with = patients.groupby(keys).nunique()
    harmless = {}
    for value, counts_as in stated.items():
        is_a_short_code = len(value) <= _LONGEST_CODE and not (len(value) > 1 and value.isalpha())
        if is_a_short_code or patients_with.get(value_key(value), 0) >= FEWEST_PATIENTS:
            harmless[value] = counts_as
    return harmless
