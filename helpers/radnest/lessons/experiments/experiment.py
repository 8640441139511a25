"""What every experiment has: a few settings, and words and pictures that follow from them."""

from abc import abstractmethod
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from pydantic import BaseModel, Field


def dial(label: str, start: int, low: int, high: int) -> Any:
    """A setting that is shown as a slider."""
    return Field(default=start, title=label, ge=low, le=high)


def another_draw() -> Any:
    return dial("Another draw of patients", 1, 1, 20)


class Experiment(BaseModel, frozen=True, extra="forbid", arbitrary_types_allowed=True):
    """The fields with a title are the learner's to change. The same settings give the same result."""

    @property
    def synthetic(self) -> bool:
        return True

    @abstractmethod
    def sentences(self) -> list[str]:
        """What came out."""

    @abstractmethod
    def figures(self) -> dict[str, Figure]:
        """Each under the words that stand in for it."""

    def table(self) -> pd.DataFrame | None:
        return None
