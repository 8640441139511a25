"""This module reads a study's predictors by its dictionary, and derives those that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radnest.cohort.columns import derived
from radnest.cohort.columns.dictionary import UNKNOWN, ColumnMeaning
from radnest.cohort.columns.proposing import short_feature_names
from radnest.cohort.columns.template import BEFORE_TREATMENT
from radnest.cohort.columns.values import read_column
from radnest.cohort.sheets import Sheet
from radnest.columns import CLINICAL, FeatureGroup, image_group
from radnest.errors import listing

_FEWEST_READY_MADE_FEATURES = 30
_MOST_ODD_VALUES_SHOWN = 20


@dataclass(frozen=True)
class SheetPredictors:
    """These are the predictors that a study takes from its sheet."""

    values: dict[str, np.ndarray]
    groups: dict[str, FeatureGroup]
    dictionary: list[ColumnMeaning]
    """The dictionary, now with what each value counts as, and with the derived predictors."""
    given: list[str]
    """The template's columns from before treatment that the sheet itself fills."""
    from_mask: bool
    """Whether the outline supplies a missing initial volume."""


def read_predictors(
    sheet: Sheet, dictionary: Sequence[ColumnMeaning], baselines_cm3: np.ndarray, with_scans: bool
) -> SheetPredictors:
    """Give the clinical predictors in the template's order, and then the others in the sheet's.

    `baselines_cm3` are the volumes from before treatment that serial volumes may have supplied.
    """
    barred = _barred_template_columns(sheet, dictionary)
    by_header = {meaning.header: meaning for meaning in dictionary}
    read = {}
    for name in BEFORE_TREATMENT:
        if sheet.has(name) and name not in barred:
            read[name] = read_column(sheet, by_header[sheet.headers[name]])
    derived.drop_contradicting_doses(read, sheet)

    clinical = dict(read)
    if not np.isnan(baselines_cm3).all() and derived.VOLUME not in barred:
        stated = clinical.get(derived.VOLUME, baselines_cm3)
        clinical[derived.VOLUME] = np.where(np.isnan(stated), baselines_cm3, stated)
    given = list(clinical)
    from_mask = with_scans and bool(clinical)
    if from_mask:
        clinical.setdefault(derived.VOLUME, np.full(len(sheet), np.nan))
    clinical = derived.derive(clinical, sheet.settings.alpha_beta_gy, set(given) & set(derived.OWN_SCALE))

    unwanted = barred | sheet.names_in("leave_out", sheet.settings.leave_out)
    for meaning in dictionary:
        if meaning.role == "predictor":
            unwanted.discard(meaning.name)
    values = {name: clinical[name] for name in CLINICAL if name in clinical and name not in unwanted}

    completed = []
    for meaning in dictionary:
        if meaning.role == "predictor" and meaning.name not in read:
            values[meaning.name] = read[meaning.name] = read_column(sheet, meaning)
        completed.append(_completed(meaning, read.get(meaning.name), sheet))
    for name in CLINICAL:
        if name in clinical and not sheet.has(name):
            completed.append(_derived_meaning(name, name in values))
    return SheetPredictors(values, _feature_groups(values, sheet, with_scans), completed, given, from_mask)


def _barred_template_columns(sheet: Sheet, dictionary: Sequence[ColumnMeaning]) -> set[str]:
    """Give the names that have another role. They are neither derived nor derived from."""
    barred = set()
    for meaning in dictionary:
        if meaning.name in BEFORE_TREATMENT and meaning.role not in ("predictor", "unused"):
            barred.add(meaning.name)
    name_by_header = {meaning.header: meaning.name for meaning in dictionary}
    for name in BEFORE_TREATMENT:
        if name in sheet.headers and name_by_header.get(sheet.headers[name], name) != name:
            barred.add(name)  # Its column serves as something else, such as the ID or the date.
        if sheet.statement(sheet.headers.get(name, name)).role in ("unused", "after-treatment", "identifier"):
            barred.add(name)
    return barred


def _completed(meaning: ColumnMeaning, values: np.ndarray | None, sheet: Sheet) -> ColumnMeaning:
    """Add what each category or answer counts as. Of numbers, add only those that were not read as typed."""
    if values is None or meaning.role != "predictor":
        return meaning
    column = sheet.table[meaning.header]
    if meaning.name == "total_max_dose_gy":
        meaning = meaning.model_copy(update={"reason": "enters as the maximum dose per fraction"})

    counts_as = {}
    if meaning.kind == "number":
        odd_rows = sheet.log.odd_rows(column)[:_MOST_ODD_VALUES_SHOWN]
        for row in odd_rows:
            counts_as[column.typed[row]] = UNKNOWN if np.isnan(values[row]) else f"{values[row]:g}"
        counts_as.update(sheet.statement(meaning.header).values)
    else:
        for typed, value in sorted(dict(zip(column.typed, values, strict=True)).items()):
            if typed:
                counts_as[typed] = _in_words(value)
    if not counts_as:
        return meaning
    return meaning.model_copy(update={"values": counts_as})


def _in_words(value: str | float | None) -> str:
    if isinstance(value, str):
        return value
    if value is None or np.isnan(value):
        return UNKNOWN
    return "yes" if value else "no"


def _derived_meaning(name: str, is_used: bool) -> ColumnMeaning:
    reason = "taken from the outline, or from the serial volumes"
    if name in derived.DERIVATIONS:
        reason = f"derived from {listing(derived.DERIVATIONS[name].inputs)}"
    if not is_used:
        reason = "you left it out"
    return ColumnMeaning(
        name=name,
        role="predictor" if is_used else "unused",
        kind="yes/no" if name == "hypofractionated" else "number",
        reason=reason,
        entry="automatic",
    )


def _feature_groups(values: dict[str, np.ndarray], sheet: Sheet, with_scans: bool) -> dict[str, FeatureGroup]:
    """Give each predictor's group. Without scans, many unnamed measurements are ready-made image features."""
    unnamed = set()
    fractional = 0
    for name, column in values.items():
        if name not in CLINICAL and column.dtype != object and not image_group(name):
            unnamed.add(name)
            fractional += not sheet.table[name].numbers.are_whole

    ready_made = short_feature_names(sheet)
    if not ready_made and not with_scans and fractional >= _FEWEST_READY_MADE_FEATURES:
        ready_made = unnamed
    groups: dict[str, FeatureGroup] = {}
    for name in values:
        groups[name] = image_group(name) or ("radiomics" if name in ready_made else "clinical")
    return groups
