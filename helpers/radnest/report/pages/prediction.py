"""One patient's prediction, for a person to read and to print.

The words are in `templates/prediction_parts.html`, which takes those that depend on the kind of outcome from
a file named after the kind, such as `yes_no_prediction.html`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from radnest.columns import CLINICAL, DOSE_CAVEAT, is_dose, readable_name
from radnest.model.applicability import Range
from radnest.model.frozen import FrozenModel, ModelCard
from radnest.model.prediction import RESEARCH_ONLY, Prediction, Spread
from radnest.model.spread import outline_spread
from radnest.protocol.modalities import intensity_units
from radnest.report.pages.gallery import by_sequence, three_planes
from radnest.report.pages.rendering import render, render_paragraphs
from radnest.report.words import DASH, approximately, capital, probability_in_words

_MOST_REASONS = 6


@dataclass(frozen=True)
class Reason:
    """One of the features that weigh most in this patient's prediction."""

    name: str
    value: str
    standing: str
    """How the value compares with those of the study's patients, such as "high"."""
    towards: int
    """This is 1 if the feature raises the prediction, and 0 if it lowers it."""
    weight: float
    """Its |SHAP value|, as a fraction of the largest."""


@dataclass(frozen=True)
class PredictionView:
    """All that the page shows of one prediction."""

    card: ModelCard
    name: str
    """What the user calls the patient. It may be empty."""
    prediction: Prediction
    threshold: float
    picture: str
    """Our own SVG markup of the scan and its outline. It is empty if there is no scan."""
    spread: Spread | None
    reasons: list[Reason]
    dose_caveat: str
    """This is empty unless a dose is among the reasons."""
    clinical_values: list[str]
    validation: list[str]
    """Sentences on how good the model is."""
    research_only: str = RESEARCH_ONLY


def prediction_view(model: FrozenModel, prediction: Prediction, name: str) -> PredictionView:
    """Gather what the page shows of a prediction that succeeded.

    For a scan this measures the tumour again within slightly different outlines, which takes some seconds.
    """
    assert prediction.row is not None
    values = prediction.row.iloc[0]
    shap_values = _largest(model.predictor.shap_values(prediction.row).iloc[0])

    dose_caveat = ""
    if any(is_dose(column) for column in shap_values.index):
        dose_caveat = DOSE_CAVEAT
    clinical_values = []
    for column, words in CLINICAL.items():
        if column in values:
            clinical_values.append(f"{words}: {_describe_value(values, column)}")

    return PredictionView(
        card=model.card,
        name=name,
        prediction=prediction,
        threshold=model.predictor.link.threshold,
        picture=_scan_pictures(prediction),
        spread=outline_spread(model, prediction),
        reasons=_reasons(shap_values, values, model),
        dose_caveat=dose_caveat,
        clinical_values=clinical_values,
        validation=_validation_sentences(model.card),
    )


def prediction_page(view: PredictionView) -> str:
    """Give the prediction as an HTML page that prints on one sheet."""
    return render("prediction.html", view=view)


def model_summary(model: FrozenModel) -> list[str]:
    """Give a few sentences on what a model predicts, what it needs and how good it is."""
    card = model.card
    return render_paragraphs("model_summary.txt", card=card) + _validation_sentences(card)


def batch_table(model: FrozenModel, predictions: Sequence[Prediction]) -> pd.DataFrame:
    """Lay out many patients' predictions for a reader. One whose files could not be used gets dashes."""
    kind = model.card.outcome_kind
    rows = []
    for prediction in predictions:
        predicted_value = DASH
        predicted_class = DASH
        if prediction.predicted is not None:
            predicted_value = probability_in_words(prediction.probability)
            predicted_class = kind.labels[prediction.predicted]
        reliable = "NO"
        if prediction.reliable:
            reliable = "yes"
        remarks = " ".join(prediction.doubts + prediction.notes)
        rows.append((prediction.id, predicted_value, predicted_class, reliable, remarks))
    value_heading = f"{capital(kind.prediction_name)} of “{kind.target}”"
    headings = ["Patient", value_heading, "Predicted class", "Reliable", "Why not, and notes"]
    return pd.DataFrame(rows, columns=headings)


def _largest(shap_values: pd.Series) -> pd.Series:
    """Keep the SHAP values that are largest in size, in that order. None that is 0 is kept."""
    sizes = shap_values.abs()
    return shap_values[sizes[sizes > 0].nlargest(_MOST_REASONS).index]


def _reasons(shap_values: pd.Series, values: pd.Series, model: FrozenModel) -> list[Reason]:
    units = intensity_units(model.protocol)
    largest = shap_values.abs().max()
    reasons = []
    for column, shap_value in shap_values.items():
        reason = Reason(
            name=readable_name(column, units),
            value=_describe_value(values, column),
            standing=_describe_standing(values[column], model.card.applicability.ranges.get(column)),
            towards=int(shap_value > 0),
            weight=abs(shap_value) / largest,
        )
        reasons.append(reason)
    return reasons


def _scan_pictures(prediction: Prediction) -> str:
    if prediction.scanned is None:
        return ""
    planes = {}
    for sequence, shown in prediction.scanned.pictures.items():
        planes[sequence] = three_planes(
            shown.image, shown.mask, shown.spacing, prediction.scanned.modalities[sequence]
        )
    return by_sequence(planes)


def _validation_sentences(card: ModelCard) -> list[str]:
    return render_paragraphs("model_validation.txt", card=card)


def _describe_value(values: pd.Series, column: str) -> str:
    value = values[column]
    if pd.isna(value):
        return "missing"
    if column == "hypofractionated":
        if value:
            return "yes"
        return "no"
    if isinstance(value, str):
        return value
    return approximately(value)


def _describe_standing(value: float, usual: Range | None) -> str:
    """Say where a value lies among the study's. A category or a rare column has no `usual` range."""
    if usual is None or pd.isna(value):
        return DASH
    if value < usual.low:
        return "very low"
    if value > usual.high:
        return "very high"
    if value < usual.lower_third:
        return "low"
    if value > usual.upper_third:
        return "high"
    return "typical"
