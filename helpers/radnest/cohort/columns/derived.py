"""This module derives the clinical predictors that follow from others, such as the BED."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from radnest.cohort.sheets import Sheet

FRACTIONS = "fractions"
DOSE = "margin_dose_per_fraction_gy"
TOTAL_DOSE = "total_margin_dose_gy"
VOLUME = "initial_volume_cm3"
SIZE_CLASS = "size_class"

OWN_SCALE = ("bed_gy", "sfed_gy", SIZE_CLASS)
"""A user's own values of these may rest on other definitions, so ours are never mixed in."""

_TOLERATED_ROUNDING = 0.03
_HIGHEST_DOSE_IN_SEVERAL_FRACTIONS_GY = 15
_FEWEST_DOSES_TO_COMPARE = 5
_SLIPPED_DOSE_RATIO = 6
"""A dose this many times the median, or as small a part of it, is taken for a slip of the decimal point."""
_LARGEST_VOLUME_CM3 = 2000


def size_class(volume_cm3: np.ndarray) -> np.ndarray:
    """Give 1 under 4 cm³, 2 from 4 to 10 cm³, and 3 over 10 cm³."""
    classes = 1.0 + (volume_cm3 >= 4) + (volume_cm3 > 10)
    return np.where(np.isnan(volume_cm3), np.nan, classes)


def _biologically_effective_dose(n: np.ndarray, dose: np.ndarray, alpha_beta: float) -> np.ndarray:
    return n * dose * (1 + dose / alpha_beta)


def _single_fraction_dose(n: np.ndarray, dose: np.ndarray, alpha_beta: float) -> np.ndarray:
    """Give the dose d that has the same BED in one fraction, by solving d (1 + d / (α/β)) = BED."""
    bed = _biologically_effective_dose(n, dose, alpha_beta)
    solved = alpha_beta / 2 * (np.sqrt(1 + 4 * bed / alpha_beta) - 1)
    return np.where(n == 1, dose, solved)


class Derivation(NamedTuple):
    """This says how one predictor follows from others."""

    inputs: tuple[str, ...]
    formula: Callable[..., np.ndarray]
    """A function of the inputs, and last of the α/β ratio."""


DERIVATIONS = {
    DOSE: Derivation((FRACTIONS, TOTAL_DOSE), lambda n, total, _: total / n),
    "max_dose_per_fraction_gy": Derivation((FRACTIONS, "total_max_dose_gy"), lambda n, total, _: total / n),
    TOTAL_DOSE: Derivation((FRACTIONS, DOSE), lambda n, dose, _: n * dose),
    "hypofractionated": Derivation((FRACTIONS,), lambda n, _: np.where(np.isnan(n), np.nan, n > 1)),
    "bed_gy": Derivation((FRACTIONS, DOSE), _biologically_effective_dose),
    "sfed_gy": Derivation((FRACTIONS, DOSE), _single_fraction_dose),
    "paddick_index": Derivation(
        ("coverage", "selectivity"), lambda cover, selectivity, _: cover * selectivity
    ),
    SIZE_CLASS: Derivation((VOLUME,), lambda volume, _: size_class(volume)),
}
"""Each may use those above it."""


def derive(values: dict[str, np.ndarray], alpha_beta: float, own: Collection[str]) -> dict[str, np.ndarray]:
    """Give the values with every column and gap that follows from them, apart from the columns in `own`."""
    values = dict(values)
    for name, (inputs, formula) in DERIVATIONS.items():
        if name in own or not all(source in values for source in inputs):
            continue
        derived = formula(*[values[source] for source in inputs], alpha_beta)
        if name in values:
            derived = np.where(np.isnan(values[name]), derived, values[name])
        values[name] = derived
    return values


def ingredients(name: str) -> set[str]:
    """Give every column that could contribute to a predictor, itself included."""
    found = {name}
    for derived in reversed(DERIVATIONS):
        if derived in found:
            found.update(DERIVATIONS[derived].inputs)
    return found


def drop_contradicting_doses(values: dict[str, np.ndarray], sheet: Sheet) -> None:
    """Empty both doses of a row in which the total is not the fractions times the dose per fraction."""
    if not {FRACTIONS, DOSE, TOTAL_DOSE} <= values.keys():
        return
    difference = np.abs(values[FRACTIONS] * values[DOSE] - values[TOTAL_DOSE])
    rows = np.flatnonzero(difference > _TOLERATED_ROUNDING * values[TOTAL_DOSE]).tolist()
    problem = "is not the number of fractions times the dose per fraction"
    sheet.log.reject_cells(sheet.column(TOTAL_DOSE), rows, problem, "Correct one of the three")
    values[DOSE][rows] = np.nan
    values[TOTAL_DOSE][rows] = np.nan


def likely_slips(values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Give words for each thing that is possible but looks like a slip, and the rows where it does."""
    slips: dict[str, np.ndarray] = {}
    if FRACTIONS in values and DOSE in values:
        is_high = values[DOSE] > _HIGHEST_DOSE_IN_SEVERAL_FRACTIONS_GY
        slips["over 15 Gy in each of several fractions may be the total dose"] = is_high & (
            values[FRACTIONS] > 1
        )
    for name in (DOSE, TOTAL_DOSE):
        if name in values and (values[name] > 0).sum() >= _FEWEST_DOSES_TO_COMPARE:
            ratios = values[name] / np.median(values[name][values[name] > 0])
            is_far = (ratios > _SLIPPED_DOSE_RATIO) | (ratios < 1 / _SLIPPED_DOSE_RATIO)
            words = "a margin dose that is so far from the others' may have a misplaced decimal point"
            slips[words] = slips.get(words, False) | is_far
    if VOLUME in values:
        slips["an initial volume over 2,000 cm³ may be in mm³"] = values[VOLUME] > _LARGEST_VOLUME_CM3
    return {words: rows for words, rows in slips.items() if rows.any()}
