"""The Methods section, written from the protocol and the record of what ran."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version

import pandas as pd
import yaml

from radnest.columns import readable_name
from radnest.errors import counted, listing
from radnest.protocol import Protocol
from radnest.protocol.image_methods import image_methods
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section, for_the_author
from radnest.report.evidence import Evidence
from radnest.report.figures.diagrams import steps_figure
from radnest.report.methods.learning import learning_methods
from radnest.report.methods.outcome import outcome_methods

_KINDS = {"radiomics": "radiomic", "fractal": "fractal, lacunarity and further shape", "clinical": "clinical"}
_FOR_LEARNING = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "matplotlib")
_FOR_IMAGES = ("SimpleITK", "scikit-image", "PyWavelets", "pydicom")
_ABOUT_THE_FILES = (
    "table.",
    "scans.structure",
    "scans.sequence",
    "scans.brain",
    "scans.rim",
    "preset",
    "model.candidates",
    "model.chains",
    "model.named",
    "model.selection",
)
"""Settings that say where things are in the user's files, and may name patients; or that the text gives."""


def methods(evidence: Evidence, results: Sequence[Section]) -> Section:
    blocks: list[Block] = [
        for_the_author(
            "Add the design, setting and dates, ethical approval and consent, and the eligibility criteria. "
            "The rest of this section is written from what ran."
        ),
        _pipeline(evidence),
        Paragraph(
            outcome_methods(evidence.protocol, evidence.model.card.outcome_kind.labels), lead="Outcome."
        ),
        *_images(evidence),
        Paragraph(_predictors(evidence), lead="Predictors."),
        *learning_methods(evidence),
        *(paragraph for section in results for paragraph in section.methods),
        Paragraph(_software(evidence), lead="Software."),
        *_departures(evidence.protocol),
    ]
    return Section("Methods", blocks, on_a_new_page=True)


def _images(evidence: Evidence) -> list[Block]:
    card, protocol = evidence.model.card, evidence.protocol
    if not card.from_scans:
        if len(evidence.clinical) == evidence.data.features.shape[1]:
            return []
        return [
            Paragraph("The image features were supplied as a table; radnest read no images.", lead="Images."),
            for_the_author("Describe the scans, the outlines, and how the features were computed."),
        ]
    pieces = {"together": "all were measured together", "largest": "only the largest was measured"}
    sentences = [
        *_series(card.sequences),
        f"Where an outline had separate pieces, {pieces[protocol.scans.lesions]}.",
        image_methods(protocol),
        *_drawn_regions(evidence),
        "The radiomic features are defined by PyRadiomics (van Griethuysen 2017), which departs from the "
        "IBSI standard in its kurtosis, bin edges and resampling grid.",
        *["N4 is described by Tustison 2010."] * protocol.preparation.bias_correction,
    ]
    return [
        Paragraph(" ".join(sentences), lead="Images."),
        for_the_author(
            "Add the imaging protocol, the time from scan to treatment, and who drew the outlines and how."
        ),
    ]


def _series(names: Mapping[str, list[str]]) -> list[str]:
    if len(names) == 1:
        return [f"The series measured was named {listing(own)}." for own in names.values() if own]
    described = (
        label + f" (named {' or '.join(own)})" * (own not in ([], [label])) for label, own in names.items()
    )
    return [
        f"Every feature was measured on each of {len(names)} sequences: {listing(described, 20)}. The "
        "outline was carried to each by the coordinates in the files; radnest did not register the images."
    ]


def _drawn_regions(evidence: Evidence) -> list[str]:
    words = {
        "brain_mask": "Outside the tumour, regions were kept within a brain mask",
        "edited_rim": "An edited rim replaced the grown one",
    }
    return [
        f"{words[name]} in {counted(int(given.sum()), evidence.unit)}."
        for name in words
        if (given := evidence.fact(name)) is not None and given.sum()
    ]


def _counts(evidence: Evidence) -> str:
    kinds = Counter[str](evidence.data.records[name].group for name in evidence.data.features)
    return "; ".join(f"{kinds[kind]:,} {words}" for kind, words in _KINDS.items() if kinds[kind])


def _predictors(evidence: Evidence) -> str:
    features, clinical = evidence.data.features, evidence.clinical
    sentences = [f"There were {counted(features.shape[1], 'candidate predictor')} ({_counts(evidence)})."]
    if clinical:
        sentences.append(f"The clinical ones were: {listing(map(readable_name, clinical), 40)}.")
    if {"bed_gy", "sfed_gy"} & (set(clinical) - set(evidence.model.recipe.get("given", ()))):
        ratio = evidence.protocol.table.alpha_beta_gy
        sentences.append(f"Equivalent doses follow the linear-quadratic model with α/β = {ratio:g} Gy.")
    gaps = int(features.isna().any(axis=1).sum())
    sentences.append(
        f"At least one value was missing in {counted(gaps, evidence.unit)}."
        if gaps
        else "No value was missing."
    )
    return " ".join(sentences)


def _pipeline(evidence: Evidence) -> Picture:
    folds, held = evidence.protocol.validation, evidence.has_test_set
    source = "Scans and outlines prepared and measured" if evidence.model.card.from_scans else "Table read"
    steps = [
        [source, f"Predictors: {_counts(evidence)}"],
        *[["Test set put aside", evidence.size(evidence.side("test"))]] * held,
        [
            f"Nested cross-validation of {evidence.size(evidence.side('development'))}",
            f"{folds.outer_folds} outer folds, {counted(folds.repeats, 'repeat')}; within each training set, "
            f"{folds.inner_folds} inner folds",
            "From training patients alone: imputing, scaling, selection, tuning, calibration, threshold",
        ],
        ["Final model frozen", "The same steps on the whole development set"],
        *[["Frozen model scored on the test set"]] * held,
    ]
    caption = "No step that learns from patients sees those on whom it is then judged."
    return Picture.of("pipeline", "Steps of the analysis", caption, steps_figure(steps), evidence.synthetic)


def _software(evidence: Evidence) -> str:
    card, protocol = evidence.model.card, evidence.protocol
    libraries = [f"{name} {version(name)}" for name in _FOR_LEARNING + _FOR_IMAGES * card.from_scans]
    return (
        f"The analysis ran in radnest {card.made_with} from its preset {protocol.preset}, with the random "
        f"seed {protocol.seed}. The installation that wrote this report had Python "
        f"{platform.python_version()}, {listing(libraries, len(libraries))}. Every setting is in "
        "protocol.yaml. The frozen model (model.radnest) predicts for new patients, fills in missing values "
        "as in training, and marks a prediction as unreliable if its inputs are missing or unlike the "
        "training patients'."
    )


def _departures(protocol: Protocol) -> list[Block]:
    usual, rows = Protocol().flat(), []
    for name, value in protocol.flat().items():
        if value != usual[name] and not name.startswith(_ABOUT_THE_FILES):
            rows.append((name, _in_yaml(value), _in_yaml(usual[name])))
    if not rows:
        return [Paragraph("All settings of the analysis were radnest's defaults.")]
    frame = pd.DataFrame(rows, columns=["Setting", "This study", "Default"])
    note = "All other settings of the analysis were radnest's defaults."
    return [ReportTable("table_settings", "Settings that differ from the defaults", frame, note)]


def _in_yaml(value: object) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, width=10**6, allow_unicode=True, sort_keys=False)
    return "not set" if value is None else text.strip()[1:-1]
