"""How a study's predictors were read and derived, so that a new patient's are the same."""

from collections import Counter
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, ValidationError

from radnest.cohort.predictors import Chosen
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.packing import State
from radnest.protocol.cohort import Unit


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
    def of(cls, sheet: Sheet, chosen: Chosen, groups: list[str]) -> Self:
        kept = ("id", "lesion", *chosen.given)
        return cls(
            headers={name: header for name, header in sheet.headers.items() if name in kept},
            units=sheet.settings.units,
            alpha_beta_gy=sheet.settings.alpha_beta_gy,
            given=chosen.given,
            from_mask=chosen.from_mask,
            categories={
                name: _common(column, groups)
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


def _common(column: Iterable[str | None], groups: list[str]) -> list[str]:
    """The categories that enough patients have. A row without a group is a patient of its own."""
    held = {(level, groups[row] or row) for row, level in enumerate(column) if level}
    counts = Counter(level for level, _ in held)
    return sorted(level for level, count in counts.items() if count >= FEWEST_PATIENTS)
