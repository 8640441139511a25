"""Many patients' predictions in one table, for a person to read."""

from collections.abc import Sequence

import pandas as pd

from radnest.model.frozen import FrozenModel
from radnest.model.prediction import Prediction
from radnest.report.plain_words import plain_sentences
from radnest.report.words import DASH, capital, probability_in_words

_OTHER_OUTLINES = "With other outlines"
_REMARKS = "Why, and notes"


def batch_table(model: FrozenModel, predictions: Sequence[Prediction]) -> pd.DataFrame:
    """Give a row for each patient. As on their own page, one who is doubted gets no predicted class."""
    kind = model.card.outcome_kind
    rows = []
    for prediction in predictions:
        predicted_value = DASH
        predicted_class = DASH
        if prediction.predicted is not None:
            predicted_value = probability_in_words(prediction.probability)
            if prediction.reliable:
                predicted_class = kind.labels[prediction.predicted]
        remarks = plain_sentences(prediction.doubts + outline_warnings(prediction) + prediction.notes)
        row = {
            "Patient": prediction.id,
            f"{capital(kind.prediction_name)} of “{kind.target}”": predicted_value,
            _OTHER_OUTLINES: _range(prediction),
            "Predicted class": predicted_class,
            "Warning": _warning(prediction),
            _REMARKS: " ".join(remarks),
        }
        rows.append(row)
    table = pd.DataFrame(rows)
    if not any(prediction.spread for prediction in predictions):
        return table.drop(columns=_OTHER_OUTLINES, errors="ignore")
    return table


def lesion_summary(model: FrozenModel, predictions: Sequence[Prediction]) -> pd.DataFrame:
    """Give a short row for each of one patient's lesions. The reasons are left to each lesion's own page."""
    lesions = [prediction.lesion for prediction in predictions if prediction.lesion]
    names = []
    positions = []
    for prediction in predictions:
        lesion = prediction.lesion
        names.append(lesion.describe() if lesion else prediction.id)
        where = lesion.place_among(lesions) if lesion else ""
        positions.append(where or DASH)
    table = batch_table(model, predictions).drop(columns=["Patient", _REMARKS])
    table.insert(0, "Lesion", names)
    table.insert(1, "Where", positions)
    return table


def outline_warnings(prediction: Prediction) -> list[str]:
    """Give a sentence if another outline changes the predicted class, and otherwise none."""
    spread = prediction.spread
    if spread is None or not spread.other_calls:
        return []
    return [
        f"The predicted class depends on how the outline is drawn: it changes with {spread.other_calls} of "
        f"{len(spread.probabilities)} slightly different outlines."
    ]


def _range(prediction: Prediction) -> str:
    if prediction.spread is None:
        return DASH
    low = probability_in_words(prediction.spread.low)
    high = probability_in_words(prediction.spread.high)
    if low == high:
        return low
    return f"{low} to {high}"


def _warning(prediction: Prediction) -> str:
    if prediction.why_left_out:
        return "left out"
    if prediction.predicted is None:
        return "no prediction"
    if not prediction.reliable:
        return "DO NOT RELY ON IT"
    if outline_warnings(prediction):
        return "depends on the outline"
    return "no warning"
