"""The 14 clinical predictors: read from the sheet, or derived from what it has."""

from collections.abc import Callable, Collection

import numpy as np

from radnest.cohort.cells import folded
from radnest.cohort.sheets import Sheet
from radnest.cohort.vocabulary import BEFORE_TREATMENT, COLUMNS

N, DOSE, TOTAL = "fractions", "margin_dose_per_fraction_gy", "total_margin_dose_gy"
VOLUME, SIZE = "initial_volume_cm3", "size_class"

OWN_SCALE = ("bed_gy", "sfed_gy", SIZE)
"""A user's own values of these may rest on other definitions, so ours are never mixed in."""

_SEXES = {
    **dict.fromkeys(("f", "female", "woman", "w"), "female"),
    **dict.fromkeys(("m", "male", "man"), "male"),
}


def size_class(volume_cm3: np.ndarray) -> np.ndarray:
    """1 under 4 cm³, 2 from 4 to 10, 3 over 10."""
    return np.where(np.isnan(volume_cm3), np.nan, 1.0 + (volume_cm3 >= 4) + (volume_cm3 > 10))


def _bed(n: np.ndarray, dose: np.ndarray, ratio: float) -> np.ndarray:
    return n * dose * (1 + dose / ratio)


def _sfed(n: np.ndarray, dose: np.ndarray, ratio: float) -> np.ndarray:
    return np.where(n == 1, dose, ratio / 2 * (np.sqrt(1 + 4 * _bed(n, dose, ratio) / ratio) - 1))


# Each rule's inputs, and its formula of them and α/β. A rule may use those above it.
RULES: dict[str, tuple[tuple[str, ...], Callable[..., np.ndarray]]] = {
    DOSE: ((N, TOTAL), lambda n, total, _: total / n),
    "max_dose_per_fraction_gy": ((N, "total_max_dose_gy"), lambda n, total, _: total / n),
    TOTAL: ((N, DOSE), lambda n, dose, _: n * dose),
    "hypofractionated": ((N,), lambda n, _: np.where(np.isnan(n), np.nan, n > 1)),
    "bed_gy": ((N, DOSE), _bed),
    "sfed_gy": ((N, DOSE), _sfed),
    "paddick_index": (("coverage", "selectivity"), lambda coverage, selectivity, _: coverage * selectivity),
    SIZE: ((VOLUME,), lambda volume, _: size_class(volume)),
}


def categories(texts: list[str], name: str) -> np.ndarray:
    """Text in one spelling a category, None where missing."""
    spellings = _SEXES if name == "sex" else {}
    return np.array([spellings.get(text, text) or None for text in map(folded, texts)], dtype=object)


def read_clinical(sheet: Sheet, names: Collection[str] = BEFORE_TREATMENT) -> dict[str, np.ndarray]:
    """Those of the template's pre-treatment columns that the sheet fills."""
    values = {
        name: categories(sheet.texts(name), name)
        if COLUMNS[name].holds == "category"
        else sheet.numbers(name)
        for name in names
        if sheet.has(name)
    }
    if {N, DOSE, TOTAL} <= values.keys():
        wrong = np.abs(values[N] * values[DOSE] - values[TOTAL]) > 0.03 * values[TOTAL]
        if wrong.any():
            problem = "is not the number of fractions times the dose per fraction. Correct one of the three"
            raise sheet.table.refusal(sheet.headers[TOTAL], int(wrong.argmax()), problem)
    return values


def derive(values: dict[str, np.ndarray], alpha_beta: float, own: Collection[str]) -> dict[str, np.ndarray]:
    """`values` with every column and gap that follows from them, except the columns in `own`."""
    values = dict(values)
    for name, (inputs, formula) in RULES.items():
        if name not in own and all(source in values for source in inputs):
            derived = formula(*(values[source] for source in inputs), alpha_beta)
            values[name] = (
                np.where(np.isnan(values[name]), derived, values[name]) if name in values else derived
            )
    return values


def doubts(values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Words for each thing that looks like a slip, and the rows where it does."""
    found = {}
    if N in values and DOSE in values:
        found["over 15 Gy in each of several fractions may be the total dose"] = (values[N] > 1) & (
            values[DOSE] > 15
        )
    if VOLUME in values:
        found["an initial volume over 2,000 cm³ may be in mm³"] = values[VOLUME] > 2000
    if "age" in values:
        found["an age over 120 may be a slip or a code for unknown"] = values["age"] > 120
    return {words: rows for words, rows in found.items() if rows.any()}
