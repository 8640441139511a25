"""One patient's prediction, and the table in which predictions are printed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from radnest.lesion import Lesion
from radnest.model.frozen import FrozenModel

if TYPE_CHECKING:
    from radnest.model.scans import MeasuredScan

RESEARCH_ONLY = "For research and teaching, not for clinical decisions."
LEFT_OUT = "Left out by the investigator: "
"""These words stand before the reason why the user wanted no prediction for someone."""
_SYNTHETIC = "The model was trained on SYNTHETIC data."


@dataclass(frozen=True)
class Spread:
    """How a prediction varies over outlines that differ a little from the drawn one."""

    values: np.ndarray
    """One for each perturbed outline that was large enough to measure."""
    low: float
    high: float
    """With `low`, the range of those predictions and the drawn outline's."""
    other_calls: int
    """How many of the perturbed outlines give a markedly different prediction, such as the other class."""
    dice: float
    """The perturbed outlines' median overlap with the drawn one."""


@dataclass(frozen=True)
class Prediction:
    """What a model says of one patient."""

    id: str
    value: float = np.nan
    """The probability, the risk or the measured value. It is NaN if the patient's files could not be
    used; `doubts` then says why."""
    predicted: int | None = None
    """The predicted class, if the kind of outcome has classes."""
    doubts: list[str] = field(default_factory=list)
    """The reasons why the prediction should not be relied on."""
    notes: list[str] = field(default_factory=list)
    sheet_row: str = ""
    """For one of several lesions that share their patient's row, the name of that row."""
    lesion: Lesion | None = None
    """Which lesion this is about, if the model predicts for each."""
    lesion_label: str = ""
    """What the sheet calls that lesion or, if it names none, what its ID ends in."""
    lesion_place: str = ""
    """Where it lies, as in ``on the left, highest``."""
    row: pd.DataFrame | None = None
    """The values that the model was given."""
    scanned: "MeasuredScan | None" = None
    spread: Spread | None = None
    low: float = np.nan
    high: float = np.nan
    """With `low`, the 95% prediction interval, if the kind of outcome has one."""

    @property
    def was_made(self) -> bool:
        """Whether there is a prediction at all."""
        return not np.isnan(self.value)

    @property
    def reliable(self) -> bool:
        """Whether nothing casts doubt on the prediction."""
        return not self.doubts

    @property
    def full_note(self) -> str:
        """All doubts and notes in one text. It says which lesion is meant, since a file has no picture."""
        which_lesion = []
        if self.lesion:
            which_lesion.append(f"This is {self.lesion.describe()} at {self.lesion.position}.")
        return " ".join(self.doubts + which_lesion + self.notes)

    @property
    def why_left_out(self) -> str:
        """The user's reason for leaving this patient out, or "" if they did not."""
        if self.doubts and self.doubts[0].startswith(LEFT_OUT):
            return self.doubts[0].removeprefix(LEFT_OUT)
        return ""


def prediction_table(model: FrozenModel, predictions: Iterable[Prediction]) -> pd.DataFrame:
    """Give the table that `radnest predict` prints, with a row for each patient."""
    for_everyone = [RESEARCH_ONLY]
    if model.card.synthetic:
        for_everyone.insert(0, _SYNTHETIC)
    predictions = list(predictions)
    return prediction_columns(model, predictions).assign(
        reliable=[str(one.reliable).lower() for one in predictions],
        note=[" ".join([one.full_note, *for_everyone]).strip() for one in predictions],
    )


def prediction_columns(model: FrozenModel, predictions: Sequence[Prediction]) -> pd.DataFrame:
    """Give each `id` with its prediction, and with its class or its interval."""
    kind = model.card.outcome_kind
    table = pd.DataFrame({"id": [one.id for one in predictions]})
    table[kind.prediction_name] = np.array([one.value for one in predictions], float)
    for name in kind.printed_beside:
        column_type = "Int64" if name == "predicted" else float
        table[name] = pd.Series([getattr(one, name) for one in predictions], dtype=column_type)
    return table
