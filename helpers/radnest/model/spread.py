"""How far one patient's prediction moves when the outline is drawn a little differently."""

from dataclasses import replace

import numpy as np
import pandas as pd

from radnest.model.frozen import FrozenModel
from radnest.model.prediction import Prediction, Spread

PERTURBATIONS = 6


def outline_spread(model: FrozenModel, prediction: Prediction, count: int = PERTURBATIONS) -> Spread | None:
    """Predict again for `count` perturbed outlines, with the clinical values as they are.

    Give None unless the prediction rests on a scan.
    """
    if prediction.scanned is None or prediction.row is None or not model.card.image_columns:
        return None
    from radnest.measuring.perturbed_outlines import measure_perturbed_outlines

    tried = measure_perturbed_outlines(prediction.scanned.patches, model.protocol, count)
    outlines = [outline for outline in tried if outline.features]
    if not outlines:
        return None
    measured = pd.DataFrame([outline.features for outline in outlines])
    measured = measured.reindex(columns=model.card.image_columns)
    unchanged = prediction.row.drop(columns=measured.columns)
    rows = measured.merge(unchanged, how="cross")

    values = model.predictor.predict(rows[prediction.row.columns])
    with_drawn = np.append(values, prediction.value)
    differs = model.predictor.link.differ_markedly(values, np.array(prediction.value))
    return Spread(
        values=values,
        low=float(with_drawn.min()),
        high=float(with_drawn.max()),
        other_calls=int(differs.sum()),
        dice=float(np.median([outline.dice for outline in outlines])),
    )


def with_spread(model: FrozenModel, prediction: Prediction, count: int) -> Prediction:
    """Give the prediction with its spread over `count` outlines, and without the images that this took."""
    if count:
        prediction = replace(prediction, spread=outline_spread(model, prediction, count))
    return replace(prediction, scanned=None)


def spread_table(predictions: list[Prediction], name: str = "probability") -> pd.DataFrame:
    """Give the columns that stand beside the table of predictions. Without a spread they are empty.

    `name` is what that table calls a prediction.
    """
    columns = [f"{name}_low", f"{name}_high", "outlines", "other_calls"]
    rows = []
    for prediction in predictions:
        spread = prediction.spread
        if spread:
            rows.append([spread.low, spread.high, len(spread.values), spread.other_calls])
        else:
            rows.append([np.nan] * len(columns))
    return pd.DataFrame(rows, columns=columns).astype({"outlines": "Int64", "other_calls": "Int64"})
