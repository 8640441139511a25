"""The note that goes with a bundle. Its words are in `templates/bundle_readme.txt`."""

import textwrap

from radnest.cohort.columns.form_fields import fields_for
from radnest.model.frozen import FrozenModel
from radnest.model.prediction import RESEARCH_ONLY
from radnest.report.figures.style import SYNTHETIC
from radnest.report.methods.outcome import outcome_methods
from radnest.report.pages.rendering import render_paragraphs

_LINE_LENGTH = 100


def bundle_readme(model: FrozenModel, credit: str) -> str:
    """Give the text of a bundle's README.txt: how to use the model, what it is, and how good it is."""
    card = model.card
    fields = fields_for(model.recipe, model.sheet_columns)
    paragraphs = render_paragraphs(
        "bundle_readme.txt",
        card=card,
        outcome_definition=outcome_methods(model.protocol, card.outcome_kind),
        threshold=model.predictor.link.threshold,
        sheet_columns=[field.name for field in fields if not field.optional],
        credit=credit,
        synthetic_mark=SYNTHETIC,
        research_only=RESEARCH_ONLY,
    )
    lines = "\n\n".join(paragraphs).split("\n")
    return "\n".join(textwrap.fill(line, _LINE_LENGTH) for line in lines) + "\n"
