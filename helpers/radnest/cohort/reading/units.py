"""This module knows the units that sheets use, their spellings, and how to convert between them."""

from typing import NamedTuple

import numpy as np

DAYS_A_MONTH = 365.25 / 12


class UnitDefinition(NamedTuple):
    """This defines one unit."""

    quantity: str
    in_one_base_unit: float
    """How many of this unit make the first unit of its quantity."""
    spellings: str


UNITS = {
    "Gy": UnitDefinition("dose", 1, "gy gray"),
    "cGy": UnitDefinition("dose", 100, "cgy"),
    "cm3": UnitDefinition("volume", 1, "cm3 ccm cc ml"),
    "mm3": UnitDefinition("volume", 1000, "mm3"),
    "months": UnitDefinition("time", 1, "months month mo mos monate mois meses mesi maanden"),
    "days": UnitDefinition("time", DAYS_A_MONTH, "days day tage jours días dias giorni dagen"),
    "weeks": UnitDefinition("time", DAYS_A_MONTH / 7, "weeks week wk wks wochen semaines semanas"),
    "years": UnitDefinition("time", 1 / 12, "years year yrs yr y jahre ans años anos anni jaar 歳 岁"),
    "mm": UnitDefinition("length", 1, "mm"),
    "cm": UnitDefinition("length", 0.1, "cm"),
    "%": UnitDefinition("percentage", 1, "% percent pct prozent"),
}

_UNIT_BY_SPELLING = {}
for _name, _definition in UNITS.items():
    _UNIT_BY_SPELLING.update(dict.fromkeys(_definition.spellings.split(), _name))


def unit_spelt(word: str) -> str | None:
    """Give the unit that a word such as ``cc`` or ``yrs.`` stands for, or None."""
    plain = word.casefold().replace("³", "3").replace("^", "").removesuffix(".")
    return _UNIT_BY_SPELLING.get(plain)


def units_of(quantity: str) -> list[str]:
    """Give the units of a quantity such as "dose"."""
    return [name for name, definition in UNITS.items() if definition.quantity == quantity]


def are_convertible(unit: str, other: str) -> bool:
    """Tell whether two units measure the same quantity."""
    return UNITS[unit].quantity == UNITS[other].quantity


def converted(values: np.ndarray, unit: str, into: str) -> np.ndarray:
    """Convert values from one unit into another of the same quantity."""
    if unit == into:
        return values
    return values / UNITS[unit].in_one_base_unit * UNITS[into].in_one_base_unit
