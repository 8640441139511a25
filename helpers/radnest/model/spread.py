"""How far one patient's prediction moves when the outline is drawn a little differently."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from radnest.model.frozen import FrozenModel
from radnest.model.predict import Prediction

PERTURBATIONS = 6


@dataclass(frozen=True)
class Spread:
    probabilities: np.ndarray
    """One for each perturbed outline that was large enough to measure."""
    low: float
    high: float
    """With `low`, the range of those and of the drawn outline's."""
    other_calls: int
    """How many fall on the other side of the threshold."""
    dice: float
    """The perturbed outlines' median overlap with the drawn one."""


def outline_spread(model: FrozenModel, prediction: Prediction, count: int = PERTURBATIONS) -> Spread | None:
    """None unless the prediction rests on a scan. Clinical values stay as they are."""
    if prediction.scanned is None or prediction.row is None or not model.card.image_columns:
        return None
    from radnest.measuring.perturbed_outlines import perturbations

    found = [one for one in perturbations(prediction.scanned.patches, model.protocol, count) if one.features]
    if not found:
        return None
    measured = pd.DataFrame([one.features for one in found]).reindex(columns=model.card.image_columns)
    rest = prediction.row.drop(columns=measured.columns).iloc[[0] * len(found)].reset_index(drop=True)
    probabilities = model.predictor.probability(measured.join(rest)[prediction.row.columns])
    every = [prediction.probability, *probabilities]
    other_calls = (probabilities >= model.predictor.threshold) != prediction.predicted
    dice = np.median([one.dice for one in found])
    return Spread(probabilities, float(min(every)), float(max(every)), int(other_calls.sum()), float(dice))


def with_spread(model: FrozenModel, prediction: Prediction, count: int) -> Prediction:
    """In place of the images that it takes."""
    return replace(
        prediction, scanned=None, spread=outline_spread(model, prediction, count) if count else None
    )


def spread_table(predictions: list[Prediction]) -> pd.DataFrame:
    """Columns to stand beside the predictions."""
    spreads = (one.spread for one in predictions)
    rows = [
        (one.low, one.high, len(one.probabilities), one.other_calls) if one else (np.nan,) * 4
        for one in spreads
    ]
    table = pd.DataFrame(rows, columns=["probability_low", "probability_high", "outlines", "other_calls"])
    return table.astype({"outlines": "Int64", "other_calls": "Int64"})
