"""Many patients' predictions in one table, for a person to read."""

from collections.abc import Collection, Sequence

import pandas as pd

from radnest.model.frozen import FrozenModel
from radnest.model.prediction import Prediction
from radnest.outcomes.kind import OutcomeKind
from radnest.report.pages.model_description import describe_model
from radnest.report.pages.rendering import render_paragraphs
from radnest.report.plain_words import plain_sentences
from radnest.report.words import DASH, capital

_OTHER_OUTLINES = "With other outlines"
_REMARKS = "Why, and notes"
_OUTLINE = "Its outline"


def batch_table(
    model: FrozenModel, predictions: Sequence[Prediction], said_above: Collection[str] = ()
) -> pd.DataFrame:
    """Give a row for each patient or lesion. As on its own page, one that is doubted gets no predicted class.

    Remarks that are `said_above` the table are not repeated in it.
    """
    kind = model.card.outcome_kind
    rows = []
    for prediction in predictions:
        remarks = plain_sentences(prediction.doubts + outline_warnings(prediction) + prediction.notes)
        remarks = [remark for remark in remarks if remark not in said_above]
        row = {"Patient": prediction.id}
        if model.protocol.scans.lesions == "each":
            row = {"Lesion": prediction.id, _OUTLINE: _outline_in_words(prediction)}
        row |= _result(kind, prediction)
        for heading, words in kind.further_predictions(model.predictor.link, prediction.value).items():
            row[heading] = words if prediction.reliable else DASH
        row |= {
            "Warning": _warning(prediction),
            _REMARKS: " ".join(remarks),
        }
        rows.append(row)
    table = pd.DataFrame(rows)
    if not any(prediction.spread for prediction in predictions):
        return table.drop(columns=_OTHER_OUTLINES, errors="ignore")
    return table


def _result(kind: OutcomeKind, prediction: Prediction) -> dict[str, str]:
    """Give the cells with the prediction, its range over other outlines, and its class or its interval."""
    cells = {capital(kind.what_is_predicted): DASH, _OTHER_OUTLINES: DASH, kind.heading_beside: DASH}
    if prediction.was_made:
        cells[capital(kind.what_is_predicted)] = kind.show(prediction.value)
    if prediction.spread:
        cells[_OTHER_OUTLINES] = _range(kind, prediction.spread.low, prediction.spread.high)
    if prediction.reliable and prediction.predicted is not None:
        cells[kind.heading_beside] = kind.sides[prediction.predicted]
    elif prediction.reliable:
        cells[kind.heading_beside] = _range(kind, prediction.low, prediction.high)
    return cells


def lesion_summary(model: FrozenModel, predictions: Sequence[Prediction]) -> pd.DataFrame:
    """Give a short row for each of one patient's lesions. The reasons are left to each lesion's own page."""
    table = batch_table(model, predictions).drop(columns=["Patient", "Lesion", _REMARKS], errors="ignore")
    table.insert(0, "Lesion", [lesion_name(prediction) for prediction in predictions])
    return table


def lesion_name(prediction: Prediction) -> str:
    """Give what one patient's lesion is called: as in the sheet if that names it, or else as outlined."""
    label = prediction.lesion_label
    is_a_row_of_its_own = prediction.sheet_row == prediction.id
    if is_a_row_of_its_own or not label:
        return prediction.id
    if label.isdigit():
        return f"lesion {label}"
    return label


def remarks_about_all(model: FrozenModel) -> list[str]:
    """Give the remarks that are about the model, and so stand beside every prediction."""
    validation = model.card.validation
    return plain_sentences(validation.doubts + validation.warnings)


def how_to_read(model: FrozenModel) -> list[str]:
    """Say what stands beside each prediction, such as its class, and give the model's weaknesses."""
    sentences = render_paragraphs("how_to_read.txt", card=model.card, link=model.predictor.link)
    said_of_all = remarks_about_all(model)
    return sentences + [caution for caution in describe_model(model).cautions if caution not in said_of_all]


def tone_of(prediction: Prediction) -> str:
    """Give how a prediction's row is to stand out: as a "problem", as a "doubt", or not at all."""
    if prediction.was_made and not prediction.reliable:
        return "problem"
    if not prediction.was_made or outline_warnings(prediction):
        return "doubt"
    return ""


def _outline_in_words(prediction: Prediction) -> str:
    """Give a lesion's volume and place, and the outline's own name for it if its ID does not hold that."""
    lesion = prediction.lesion
    if lesion is None:
        return DASH
    size = f"{lesion.volume_cm3:.3g} cm³"
    if lesion.has_name and lesion.name != prediction.lesion_label:
        size = lesion.describe()
    return ", ".join(filter(None, [size, prediction.lesion_place]))


def outline_warnings(prediction: Prediction) -> list[str]:
    """Give a sentence if another outline changes the prediction markedly, and otherwise none."""
    spread = prediction.spread
    if spread is None or not spread.other_calls:
        return []
    what = "The prediction" if prediction.predicted is None else "The predicted class"
    return [
        f"{what} depends on how the outline is drawn: it changes with {spread.other_calls} of "
        f"{len(spread.values)} slightly different outlines."
    ]


def _range(kind: OutcomeKind, low: float, high: float) -> str:
    return " to ".join(dict.fromkeys([kind.show(low), kind.show(high)]))


def _warning(prediction: Prediction) -> str:
    if prediction.why_left_out:
        return "left out"
    if not prediction.was_made:
        return "no prediction"
    if not prediction.reliable:
        return "DO NOT RELY ON IT"
    if outline_warnings(prediction):
        return "depends on the outline"
    return "no warning"
