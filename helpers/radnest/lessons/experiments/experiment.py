"""What every experiment has: a few settings, and the words and pictures that follow from them."""

from abc import abstractmethod
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from pydantic import BaseModel, Field


def slider(label: str, start: int, low: int, high: int) -> Any:
    """Declare a setting that is shown as a slider over the whole numbers from `low` to `high`."""
    return Field(default=start, title=label, ge=low, le=high)


def seed_slider(label: str = "Another draw of patients") -> Any:
    """Declare the seed of an experiment's random numbers, as a slider."""
    return slider(label, start=1, low=1, high=20)


class Experiment(BaseModel, frozen=True, extra="forbid", arbitrary_types_allowed=True):
    """An experiment at one position of its controls. The same settings always give the same result.

    Each field with a title is the learner's to change: by a slider, or from a list if its type is a Literal.
    """

    @property
    def synthetic(self) -> bool:
        """Whether the patients are invented, so that the figures must be marked as such."""
        return True

    @abstractmethod
    def sentences(self) -> list[str]:
        """Say what came out."""

    @abstractmethod
    def figures(self) -> dict[str, Figure]:
        """Draw the figures, each under the words that describe it to a reader who cannot see it."""

    def table(self) -> pd.DataFrame | None:
        """Give the table that is shown under the figures, if the experiment has one."""
        return None
