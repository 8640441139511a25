"""How a study's predictors were read and derived, so that a new patient's are the same."""

from collections import Counter
from typing import Self

from pydantic import BaseModel, ValidationError

from radnest.cohort.predictors import Chosen
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError
from radnest.packing import State
from radnest.protocol.cohort import Unit

_FEWEST_PATIENTS_A_CATEGORY = 5


class Recipe(BaseModel):
    """Holds headers and common categories, and nothing about any one patient."""

    headers: dict[str, str] = {}
    units: dict[str, Unit] = {}
    alpha_beta_gy: float = 3.76
    given: list[str] = []
    """The template's columns that the study's sheet filled."""
    from_mask: bool = False
    """Whether the outline supplies a missing initial volume."""
    categories: dict[str, list[str]] = {}
    yes_no: list[str] = []

    @classmethod
    def of(cls, sheet: Sheet, chosen: Chosen) -> Self:
        kept = ("id", "lesion", *chosen.given)
        return cls(
            headers={name: header for name, header in sheet.headers.items() if name in kept},
            units=sheet.settings.units,
            alpha_beta_gy=sheet.settings.alpha_beta_gy,
            given=chosen.given,
            from_mask=chosen.from_mask,
            categories={
                name: sorted(
                    level
                    for level, rows in Counter(column).items()
                    if level and rows >= _FEWEST_PATIENTS_A_CATEGORY
                )
                for name, column in chosen.values.items()
                if column.dtype == object
            },
            yes_no=[
                name
                for name, column in chosen.values.items()
                if column.dtype != object and set(column[column == column]) == {0, 1}
            ],
        )

    @classmethod
    def from_state(cls, state: State) -> Self:
        try:
            return cls.model_validate(state)
        except ValidationError:
            raise InputError(
                "The model's record of its clinical columns is damaged. Copy the file again."
            ) from None
