"""One patient's prediction, and the table in which predictions are printed."""

from collections.abc import Iterable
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

    probabilities: np.ndarray
    """One for each perturbed outline that was large enough to measure."""
    low: float
    high: float
    """With `low`, the range of those probabilities and the drawn outline's."""
    other_calls: int
    """How many of the perturbed outlines give the other predicted class."""
    dice: float
    """The perturbed outlines' median overlap with the drawn one."""


@dataclass(frozen=True)
class Prediction:
    """What a model says of one patient."""

    id: str
    probability: float = np.nan
    """This is NaN if the patient's files could not be used; `doubts` then says why."""
    predicted: int | None = None
    """The predicted class."""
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
    rows = []
    for prediction in predictions:
        reliable = str(prediction.reliable).lower()
        note = " ".join([prediction.full_note, *for_everyone]).strip()
        rows.append((prediction.id, prediction.probability, prediction.predicted, reliable, note))
    columns = ["id", model.card.outcome_kind.prediction_name, "predicted", "reliable", "note"]
    return pd.DataFrame(rows, columns=columns).astype({"predicted": "Int64"})
