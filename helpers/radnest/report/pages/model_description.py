"""What a model predicts, for whom, and how well. The words are in `templates/model_description.txt`."""

import math
from dataclasses import dataclass

from radnest.cohort.columns.derived import VOLUME
from radnest.model.frozen import FrozenModel
from radnest.protocol.scans import MODALITY_WORDS
from radnest.report.methods.outcome import outcome_methods
from radnest.report.pages.rendering import render_paragraphs
from radnest.report.plain_words import plain_sentences
from radnest.report.prose import Prose
from radnest.report.verdict_card import BASELINE_WORDS

_PROSE = Prose(__name__)
_ENOUGH_FOR_CALIBRATION = 100
"""A usual rule of thumb asks for this many patients with each outcome before probabilities are trusted."""


@dataclass(frozen=True)
class ModelDescription:
    """What someone should know before choosing a model. All of it is plain text, which a page must escape."""

    predicts: str
    """The outcome and its definition."""
    for_whom: str
    """The patients and the kind of scan that the model learnt from."""
    how_well: str
    cautions: list[str]
    """The gravest come first."""
    is_usable: bool
    """This is False if none of the model's predictions can be relied on."""


def describe_model(model: FrozenModel) -> ModelDescription:
    """Say what a model predicts, for whom, and how well."""
    card = model.card
    validation = card.validation
    cautions = plain_sentences(validation.doubts + validation.warnings)
    if card.synthetic:
        cautions.insert(0, _PROSE.write("synthetic"))
    weaknesses = plain_sentences(validation.outcome_cautions)
    study = validation.estimates[0]
    if study.fewest_in_a_stratum < _ENOUGH_FOR_CALIBRATION:
        weaknesses.append(_PROSE.write("few_patients", card=card, study=study))
    if validation.unbeaten_baselines and validation.beats_chance:
        rivals = [BASELINE_WORDS[name] for name in validation.unbeaten_baselines]
        weaknesses.append(_PROSE.write("not_better", rivals=rivals))

    for_whom = _PROSE.write(
        "for_whom",
        card=card,
        scans=_kinds_of_scan(model),
        age=card.applicability.ranges.get("age"),
        volume=card.applicability.ranges.get(VOLUME),
    )
    return ModelDescription(
        predicts=_PROSE.write("predicts", card=card, definition=_outcome_definition(model)),
        for_whom=for_whom,
        how_well=" ".join(render_paragraphs("model_validation.txt", card=card)),
        cautions=cautions + weaknesses,
        is_usable=not validation.doubts,
    )


def _outcome_definition(model: FrozenModel) -> str:
    """Give the outcome's definition as the Methods do. A rule with a logarithm gets an example."""
    protocol = model.protocol
    definition = outcome_methods(protocol, model.card.outcome_kind)
    endpoint = protocol.endpoint
    if protocol.table.outcome or endpoint.kind != "log-rate":
        return definition
    months = endpoint.at_months or endpoint.min_months
    shrinkage = -endpoint.rate * math.log(months)
    if not 0 < shrinkage < 1:
        return definition
    return f"{definition} {_PROSE.write('log_rate_example', shrinkage=shrinkage, months=months)}"


def _kinds_of_scan(model: FrozenModel) -> list[str]:
    """Give words such as "MRI (T1C)" for each sequence. A model that was trained on a table has none."""
    if not model.card.from_scans:
        return []
    kinds = []
    for label, usual_names in model.card.sequences.items():
        kind = MODALITY_WORDS.get(model.protocol.scans.modality_of(label), "scans")
        name = label or " or ".join(usual_names)
        if name and name != kind:
            kind += f" ({name})"
        kinds.append(kind)
    return kinds
