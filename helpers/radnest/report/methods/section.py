"""The Methods of the manuscript and of the supplement, written from the record of what ran."""

import math
import platform
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version

import pandas as pd
import yaml

from radnest.columns import FeatureGroup, readable_name
from radnest.errors import counted
from radnest.learning.validation.limits import for_outcome
from radnest.outcomes.kind import OutcomeKind
from radnest.protocol import Protocol
from radnest.protocol.workflows import WORKFLOWS
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.diagrams import steps_figure
from radnest.report.manuscript.displays import Displays
from radnest.report.methods.checklists import describe_checklists
from radnest.report.methods.images import image_methods, modalities_measured
from radnest.report.methods.learning import further_learning_methods, statistics_methods, validation_methods
from radnest.report.methods.models import final_model_methods
from radnest.report.methods.outcome import outcome_methods
from radnest.report.prose import Prose
from radnest.report.words import model_name

_PROSE = Prose(__name__)
_GROUP_WORDS: dict[FeatureGroup, str] = {
    "radiomics": "radiomic",
    "fractal": "fractal, lacunarity and further shape",
    "clinical": "clinical",
}
_EQUIVALENT_DOSES = {"bed_gy", "sfed_gy"}
_LEARNING_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "matplotlib")
_IMAGE_LIBRARIES = ("SimpleITK", "scikit-image", "PyWavelets", "pydicom")
_SETTINGS_ABOUT_FILES = ("table.", "scans.structure", "scans.sequence", "scans.brain", "scans.rim")
"""Settings that begin like this say where things are in the user's files, and may name patients."""
_SETTINGS_IN_THE_TEXT = (
    "preset",
    "model.candidates",
    "model.chains",
    "model.named",
    "model.selection",
    "scans.modality",
    "scans.keep_settings",
)


def main_methods(evidence: Evidence, results: Sequence[Section], displays: Displays) -> Section:
    """Write the manuscript's Methods. Some sections of results add a paragraph, before the statistics."""
    workflow = WORKFLOWS.get(evidence.protocol.preset)
    design = _PROSE.write("design", displays=displays, workflow=workflow)
    design += " " + describe_checklists(displays.labels)
    outcome = outcome_methods(evidence.protocol, evidence.outcome_kind)
    blocks: list[Block] = [
        Paragraph(design, lead="Design and patients."),
        *displays.shown("pipeline"),
        Paragraph(f"{outcome} {_PROSE.write('outcome_to_add')}", lead="Outcome."),
        *_images(evidence),
        _predictors(evidence),
        validation_methods(evidence),
        Paragraph(final_model_methods(evidence, displays.cite("table_candidates")), lead="Final model."),
    ]
    for section in results:
        blocks += section.main_methods
    blocks.append(statistics_methods(evidence))
    return Section("Methods", blocks)


def further_methods(evidence: Evidence, results: Sequence[Section]) -> Section:
    """Write the supplement's Methods. They also hold the diagram, until the manuscript takes that."""
    blocks: list[Block] = [_diagram_of_steps(evidence), *further_learning_methods(evidence)]
    for section in results:
        blocks += section.methods
    blocks.append(_software(evidence))
    blocks.append(_departures_from_defaults(evidence.protocol, evidence.outcome_kind))
    return Section("Further methods", blocks)


def _diagram_of_steps(evidence: Evidence) -> Picture:
    """Draw the analysis from top to bottom. Each step is a list of lines."""
    source = "Table read"
    if evidence.model.card.from_scans:
        source = "Scans and outlines prepared and measured"
    folds = evidence.protocol.validation
    nested_validation = [
        f"Nested cross-validation of {evidence.describe_size(evidence.ids_in('development'))}",
        f"{folds.outer_folds} outer folds, {counted(folds.repeats, 'repeat')}; within each training set, "
        f"{folds.inner_folds} inner folds",
        "From training patients alone: imputing, scaling, selection, fitting, calibration",
        "Compared: " + ", ".join(model_name(model).lower() for model in evidence.models_compared),
    ]
    if len(evidence.models_compared) == 1:
        nested_validation.pop()

    steps = [[source, f"Predictors: {_count_by_group(evidence)}"]]
    if evidence.has_test_set:
        steps.append(["Test set put aside", evidence.describe_size(evidence.ids_in("test"))])
    if "steadying" in evidence.steps_run:
        steps.append(
            [
                "Outlines of development patients perturbed",
                "To train the models, and to test their steadiness",
            ]
        )
    steps.append(nested_validation)
    steps.append(["Final model fixed", "The same steps on the whole development set"])
    if evidence.has_test_set:
        steps.append(["Final model scored on the test set"])
    caption = _PROSE.write("steps_caption")
    return Picture.of("pipeline", "Steps of the analysis", caption, steps_figure(steps), evidence.synthetic)


def _images(evidence: Evidence) -> list[Block]:
    """Say how the image features came about, as far as radnest knows, and ask the author for the rest."""
    if evidence.model.card.from_scans:
        text = _PROSE.write(
            "images",
            evidence=evidence,
            series=_describe_series(evidence),
            measuring=image_methods(evidence.protocol),
            brain_masks=_count_rows_with(evidence, "brain_mask"),
            edited_rims=_count_rows_with(evidence, "edited_rim"),
        )
        to_add = _PROSE.write("imaging_to_add", modalities=modalities_measured(evidence.protocol))
        return [
            Paragraph(
                " ".join(filter(None, [to_add, _describe_drawn_outlines(evidence), text])), lead="Images."
            )
        ]
    if evidence.has_image_features:
        return [Paragraph(_PROSE.write("features_from_a_table"), lead="Images.")]
    return []


def _describe_drawn_outlines(evidence: Evidence) -> str:
    """Say how many outlines were drawn, suggested or edited in radnest, if any was."""
    origins = evidence.fact("outline")
    if origins is None or (origins == "given").all():
        return ""
    after_training = _count_rows_with(evidence, "outline_after_training")
    drawn_anew = int(evidence.rows["outline_replaces_given"][origins != "edited"].sum())
    return _PROSE.write(
        "drawn_outlines",
        counts=Counter(origins),
        unit=evidence.unit,
        after_training=after_training,
        drawn_anew=drawn_anew,
    )


def _describe_series(evidence: Evidence) -> str:
    """Say which series were measured, with the names that they had in the files."""
    names_by_label = evidence.model.card.sequences
    if len(names_by_label) == 1:
        (names,) = names_by_label.values()
        return _PROSE.write("one_series", names=names)
    sequences = []
    for label, names in names_by_label.items():
        if names in ([], [label]):
            sequences.append(label)
        else:
            sequences.append(f"{label} (named {' or '.join(names)})")
    return _PROSE.write("several_sequences", sequences=sequences)


def _count_rows_with(evidence: Evidence, drawn_region: str) -> int:
    """Count the rows for which the user supplied this region."""
    was_supplied = evidence.fact(drawn_region)
    if was_supplied is None:
        return 0
    return int(was_supplied.sum())


def _count_by_group(evidence: Evidence) -> str:
    """Give the numbers of candidate predictors, as in "107 radiomic; 14 clinical"."""
    counts = Counter(evidence.data.records[name].group for name in evidence.data.features)
    phrases = []
    for group, words in _GROUP_WORDS.items():
        if counts[group]:
            phrases.append(f"{counts[group]:,} {words}")
    return "; ".join(phrases)


def _predictors(evidence: Evidence) -> Paragraph:
    features = evidence.data.features
    given_in_the_sheet = set(evidence.model.recipe.given)
    derived_doses = _EQUIVALENT_DOSES.intersection(evidence.clinical) - given_in_the_sheet
    text = _PROSE.write(
        "predictors",
        evidence=evidence,
        count=features.shape[1],
        by_group=_count_by_group(evidence),
        clinical=[readable_name(name) for name in evidence.clinical],
        derived_doses=derived_doses,
        incomplete_rows=int(features.isna().any(axis=1).sum()),
    )
    return Paragraph(text, lead="Predictors.")


def _software(evidence: Evidence) -> Paragraph:
    names = list(_LEARNING_LIBRARIES)
    if evidence.model.card.from_scans:
        names += _IMAGE_LIBRARIES
    text = _PROSE.write(
        "software",
        card=evidence.model.card,
        protocol=evidence.protocol,
        python=platform.python_version(),
        libraries=[f"{name} {version(name)}" for name in names],
    )
    return Paragraph(text, lead="Software.")


def _departures_from_defaults(protocol: Protocol, kind: OutcomeKind) -> Block:
    """List the settings that differ from the defaults, so that none is missed for lack of a sentence."""
    defaults = for_outcome(Protocol(), kind).flat()
    lines = []
    for name, value in protocol.flat().items():
        is_left_out = name.startswith(_SETTINGS_ABOUT_FILES + _SETTINGS_IN_THE_TEXT)
        if value != defaults[name] and not is_left_out:
            lines.append((name, _as_yaml(value), _as_yaml(defaults[name])))
    if not lines:
        return Paragraph("All settings of the analysis were radnest's defaults.")
    table = pd.DataFrame(lines, columns=["Setting", "This study", "Default"])
    note = "All other settings of the analysis were radnest's defaults."
    return ReportTable("table_settings", "Settings that differ from the defaults", table, note)


def _as_yaml(value: object) -> str:
    """Give a value on one line, as it could be written in protocol.yaml."""
    if value is None:
        return "not set"
    # A value on its own would be followed by YAML's mark for the end of a document, so it goes in a list.
    as_list = yaml.safe_dump(
        [value], default_flow_style=True, width=math.inf, allow_unicode=True, sort_keys=False
    )
    return as_list.strip().removeprefix("[").removesuffix("]")
