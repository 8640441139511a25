"""The note that goes with a bundle."""

import textwrap

from radnest.cohort.new_patients import fields_for
from radnest.errors import listing
from radnest.model.frozen import FrozenModel
from radnest.model.prediction import RESEARCH_ONLY
from radnest.report.figures.style import SYNTHETIC
from radnest.report.methods.outcome import outcome_methods
from radnest.report.words import rounded


def how_to(model: FrozenModel, credit: str) -> str:
    card = model.card
    scans, sheet = " --scans SCANS" * card.from_scans, " --table SHEET"
    needed = [field.name for field in fields_for(model.recipe, model.sheet_columns)]
    paragraphs = [
        f"A prediction model for “{card.outcome_kind.target}”, made with radnest {card.made_with}",
        f"{SYNTHETIC}." * card.synthetic,
        outcome_methods(model.protocol, card.outcome_kind.labels),
        f"{card.description} It predicts the event from a probability of "
        f"{rounded(model.predictor.link.threshold)}.",
        f"It had {listing(card.validation.estimates)}."
        + " That is no better than chance." * (not card.validation.beats_chance),
        f"It needs each patient's scan and outline{', and a sheet' * bool(needed)}." * card.from_scans,
        f"The sheet's columns: {listing(needed, 30)}." * bool(needed),
        f"To predict for new patients:\n    radnest predict bundle.zip{scans}{sheet * bool(needed)}",
        "To test this model, unchanged, on patients whose outcomes you know:\n"
        f"    radnest validate bundle.zip validation{scans}{sheet}",
        "To repeat the whole study on your own cohort, and get a model of your own:\n"
        f"    radnest run my_study --protocol bundle.zip{scans}{sheet}",
        "Without a command line: give bundle.zip to the notebook 05_predict for the first two, and to "
        "00_whole_study for the third.",
        "Where your names differ from the study's, give yours with --id, --outcome, --positive, --structure "
        "or --sequence. radnest run --help lists the rest.",
        "protocol.yaml holds every setting, model.radnest the model, and results/ the study's aggregate "
        "tables. There are no patient IDs, rows or images here, and opening the model runs no code.",
        credit,
        RESEARCH_ONLY,
    ]
    wrapped = [
        "\n".join(textwrap.fill(line, 100) for line in text.split("\n")) for text in paragraphs if text
    ]
    return "\n\n".join(wrapped) + "\n"
