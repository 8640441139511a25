"""One patient's prediction, for a person to read and to print.

The words are in `templates/prediction_parts.html`, which takes those that depend on the kind of outcome from
a file named after the kind, such as `yes_no_prediction.html`. The look is in `templates/prediction.css`.
"""

from dataclasses import dataclass
from datetime import date

from radnest.columns import DOSE_CAVEAT, is_dose
from radnest.fitted.links import Link
from radnest.imaging.case import VOXEL_COLUMNS
from radnest.imaging.files.drawings import ORIGIN_IN_WORDS
from radnest.lesion import without_piece_number
from radnest.model.frozen import FrozenModel, ModelCard
from radnest.model.prediction import RESEARCH_ONLY, Prediction, Spread
from radnest.model.spread import outline_spread
from radnest.protocol.scans import MODALITY_WORDS
from radnest.report.figures.slices import close_ups
from radnest.report.pages.model_description import ModelDescription, describe_model
from radnest.report.pages.reasons import Reason, main_reasons, values_given
from radnest.report.pages.rendering import render
from radnest.report.plain_words import plain_sentences
from radnest.report.words import approximately


@dataclass(frozen=True)
class ShownSequence:
    """One measured sequence of the patient's scan."""

    label: str
    """This is empty unless the model measures several sequences."""
    description: str
    """The modality, the series' name and the size of the voxels."""
    pictures: list[str]
    """Our own SVG markup of the three planes."""


@dataclass(frozen=True)
class PredictionView:
    """All that the screen and the printed page show of one prediction."""

    card: ModelCard
    model: ModelDescription
    name: str
    """What the user calls the patient. Like the other names, it may be empty."""
    scan_name: str
    model_name: str
    trained_on: date | None
    predicted_on: date
    prediction: Prediction
    link: Link
    unit: str
    """What the model predicts for: "patient" or "lesion"."""
    doubts: list[str]
    """Why the prediction is not to be relied on."""
    is_like_the_study: bool
    """Whether nothing about the patient raises a doubt. The model itself still may."""
    notes: list[str]
    structure: str
    """What was outlined, in the file's own words."""
    outline_origin: str
    """In words, how the outline came about if it was made in radnest."""
    sequences: list[ShownSequence]
    spread: Spread | None
    reasons: list[Reason]
    dose_caveat: str
    """This is empty unless a dose is among the reasons."""
    clinical_values: list[str]
    research_only: str = RESEARCH_ONLY


def prediction_view(
    model: FrozenModel,
    prediction: Prediction,
    name: str,
    *,
    scan_name: str = "",
    model_name: str = "",
    trained_on: date | None = None,
    predicted_on: date | None = None,
) -> PredictionView:
    """Gather what is shown of a prediction that succeeded.

    The keyword arguments are for the printed page. `scan_name` is that of the scan's file or folder. A
    model's file holds neither a name nor a date, so the caller gives those that it knows. `predicted_on` is
    today unless it is given.

    For a scan this measures the tumour again within slightly different outlines, which takes some seconds.
    """
    assert prediction.row is not None
    reasons = main_reasons(model, prediction.row)
    dose_caveat = ""
    if any(is_dose(reason.column) for reason in reasons):
        dose_caveat = DOSE_CAVEAT

    validation = model.card.validation
    study = validation.estimates[0]
    unit = "patient"
    if study.rows > study.patients or model.protocol.scans.lesions == "each":
        unit = "lesion"

    structure = ""
    outline_origin = ""
    if prediction.scanned:
        structure = without_piece_number(prediction.scanned.structure)
        outline_origin = ORIGIN_IN_WORDS.get(prediction.scanned.outline_origin, "")

    return PredictionView(
        card=model.card,
        model=describe_model(model),
        name=name,
        scan_name=scan_name,
        model_name=model_name,
        trained_on=trained_on,
        predicted_on=predicted_on or date.today(),
        prediction=prediction,
        link=model.predictor.link,
        unit=unit,
        doubts=plain_sentences(prediction.doubts),
        is_like_the_study=set(prediction.doubts) <= set(validation.doubts),
        notes=plain_sentences(prediction.notes),
        structure=structure,
        outline_origin=outline_origin,
        sequences=_shown_sequences(prediction),
        spread=prediction.spread or outline_spread(model, prediction),
        reasons=reasons,
        dose_caveat=dose_caveat,
        clinical_values=values_given(model, prediction.row),
    )


def prediction_fragment(view: PredictionView) -> str:
    """Give the prediction as HTML to put into another page. It has its own styles, and no script or ID."""
    return render("prediction_fragment.html", view=view)


def prediction_page(view: PredictionView) -> str:
    """Give the prediction as an HTML page that prints on one or two sheets of A4."""
    return render("prediction.html", view=view)


def _shown_sequences(prediction: Prediction) -> list[ShownSequence]:
    scanned = prediction.scanned
    if scanned is None:
        return []
    sequences = []
    for label, region in scanned.pictures.items():
        modality = scanned.modalities[label]
        acquisition = scanned.acquisitions[label]
        facts = []
        if modality in MODALITY_WORDS:
            facts.append(MODALITY_WORDS[modality])
        if acquisition.get("sequence"):
            facts.append(f"series “{acquisition['sequence']}”")
        voxel_sides = [approximately(float(acquisition[side])) for side in VOXEL_COLUMNS]
        facts.append(f"voxels of {' × '.join(voxel_sides)} mm")
        pictures = close_ups(region.image, region.mask, region.spacing, modality)
        sequences.append(ShownSequence(label, ", ".join(facts), pictures))
    return sequences
