"""One patient's prediction, for a person to read and to print."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from radnest.columns import CLINICAL, DOSE_CAVEAT, is_dose, readable_name
from radnest.errors import counted
from radnest.model.applicability import Range
from radnest.model.frozen import FrozenModel, ModelCard
from radnest.model.prediction import RESEARCH_ONLY, Prediction, Spread
from radnest.model.spread import outline_spread
from radnest.report.pages.gallery import by_sequence, three_planes
from radnest.report.pages.rendering import render

_REASONS = 6


@dataclass(frozen=True)
class Reason:
    name: str
    value: str
    standing: str
    towards: int
    weight: float
    """As a share of the weightiest reason's."""


@dataclass(frozen=True)
class View:
    card: ModelCard
    name: str
    probability: float
    percent: str
    predicted: int
    threshold: float
    prevalence: float
    doubts: list[str]
    notes: list[str]
    picture: str
    spread: Spread | None
    steadiness: str
    outline: str
    reasons: list[Reason]
    caveat: str
    entered: str
    validation: list[str]
    small_print: str


def prediction_view(model: FrozenModel, prediction: Prediction, name: str) -> View:
    assert prediction.row is not None and prediction.predicted is not None
    card, values, scanned = model.card, prediction.row.iloc[0], prediction.scanned
    pushes = model.predictor.shap_values(prediction.row).iloc[0]
    sizes = pushes.abs().loc[lambda size: size > 0].nlargest(_REASONS)
    reasons = [
        Reason(
            readable_name(column),
            _value(values, column),
            _standing(values[column], card.applicability.ranges.get(column)),
            int(pushes[column] > 0),
            size / sizes.max(),
        )
        for column, size in sizes.items()
    ]
    spread = outline_spread(model, prediction)
    nested = card.validation.estimates[0]
    return View(
        card=card,
        name=name,
        probability=prediction.probability,
        percent=percent(prediction.probability),
        predicted=prediction.predicted,
        threshold=model.predictor.link.threshold,
        prevalence=nested.rows_by_stratum[1] / nested.rows,
        doubts=prediction.doubts,
        notes=prediction.notes,
        picture=by_sequence(
            {
                label: three_planes(shown.image, shown.mask, shown.spacing)
                for label, shown in (scanned.pictures if scanned else {}).items()
            }
        ),
        spread=spread,
        steadiness=_steadiness(spread) if spread else "",
        outline=f"The outline holds {scanned.measurement.volume_cm3:.1f} cm³." if scanned else "",
        reasons=reasons,
        caveat=DOSE_CAVEAT if any(map(is_dose, sizes.index)) else "",
        entered="; ".join(
            f"{CLINICAL[column]}: {_value(values, column)}" for column in CLINICAL if column in values
        ),
        validation=_validation(card),
        small_print=f"{RESEARCH_ONLY} The model was made with radnest {card.made_with}.",
    )


def prediction_page(view: View) -> str:
    return render("prediction.html", view=view)


def model_summary(model: FrozenModel) -> list[str]:
    card = model.card
    synthetic = ["Trained on SYNTHETIC data: no real patients."] * card.synthetic
    several = [f"It needs these sequences in one folder or ZIP: {', '.join(card.sequences)}."]
    return [
        *synthetic,
        f"It predicts “{card.outcome_kind.target}” against “{card.outcome_kind.labels[0]}”.",
        *several * (len(card.sequences) > 1),
        *_validation(card),
    ]


def batch_table(model: FrozenModel, predictions: Sequence[Prediction]) -> pd.DataFrame:
    labels = model.card.outcome_kind.labels
    rows = [
        (
            one.id,
            "–" if one.predicted is None else percent(one.probability),
            "–" if one.predicted is None else labels[one.predicted],
            "yes" if one.reliable else "NO",
            " ".join([*one.doubts, *one.notes]),
        )
        for one in predictions
    ]
    return pd.DataFrame(
        rows, columns=["Patient", f"Probability of “{labels[1]}”", "Call", "Reliable", "Why not, and notes"]
    )


def percent(probability: float) -> str:
    """No model is ever certain."""
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _steadiness(spread: Spread) -> str:
    tried = counted(len(spread.probabilities), "slightly different outline")
    calls = (
        f"With {spread.other_calls} of them the call would be the other one."
        if spread.other_calls
        else "The call stays the same."
    )
    return (
        f"With {tried} (median overlap {spread.dice:.0%}), the probability runs from "
        f"{percent(spread.low)} to {percent(spread.high)}. {calls}"
    )


def _validation(card: ModelCard) -> list[str]:
    deciding = card.validation.deciding
    return [
        f"It had {' and '.join(map(str, card.validation.estimates))}.",
        f"In {deciding.name} its call was right for {deciding.further['sensitivity']:.0%} of those who were "
        f"“{card.outcome_kind.target}”, and {deciding.further['specificity']:.0%} of the others."
        if card.validation.beats_chance
        else "That is no better than chance.",
    ]


def _value(values: pd.Series, column: str) -> str:
    value = values[column]
    if pd.isna(value):
        return "missing"
    if column == "hypofractionated":
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{float(f'{value:.3g}'):,g}"


def _standing(value: float, usual: Range | None) -> str:
    if usual is None or pd.isna(value):
        return "–"
    if not usual.low <= value <= usual.high:
        return "very low" if value < usual.low else "very high"
    return "low" if value < usual.lower_third else "high" if value > usual.upper_third else "typical"
