"""This module explains the field's terms in the steps that use them."""

from functools import cache
from pathlib import Path

import yaml

from radnest.app.widgets.parts import Part, piece


@cache
def glossary_for(step: str) -> Part:
    """Give a fold with the meanings of a step's terms."""
    glossary = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    meanings = {term: glossary["meanings"][term] for term in glossary["steps"][step]}
    return piece("folded_facts", "What the words mean", meanings)
