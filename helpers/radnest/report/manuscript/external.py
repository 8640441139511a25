"""The report of an external validation: its verdict, its manuscript and its supplement."""

import pandas as pd

from radnest.columns import image_group, readable_name
from radnest.errors import counted
from radnest.fitted.encoder import Term
from radnest.learning.dataset import number_patients
from radnest.model.prediction import RESEARCH_ONLY
from radnest.report.document.parts import (
    Block,
    Paragraph,
    Picture,
    Report,
    ReportTable,
    Section,
    Tone,
    for_the_author,
)
from radnest.report.external import BY_THE_INVESTIGATOR, ExternalValidation, external_card, external_verdict
from radnest.report.figures.diagrams import flow_figure
from radnest.report.manuscript import common
from radnest.report.manuscript.displays import Displays
from radnest.report.methods.checklists import checklists_of_a_validation, describe_checklists
from radnest.report.methods.images import image_methods
from radnest.report.methods.outcome import outcome_methods
from radnest.report.plain_words import plain_sentences
from radnest.report.prose import Prose
from radnest.report.sections.kind import calibration_faults, is_calibration_unknown
from radnest.report.sections.patients import exclusion_lines
from radnest.report.tables.characteristics import characteristics
from radnest.report.tables.main_paper import measures_table
from radnest.report.words import DASH, quantity

_PROSE = Prose(__name__)
_IN_THE_MANUSCRIPT = ("flow", "table_patients", "table_performance", "performance")
_MOST_PREDICTORS = 25


def external_report(validation: ExternalValidation) -> Report:
    """Write the whole report, in the form that a study's has."""
    figures = validation.parts.external_figures(
        validation.predictions, validation.performance, validation.kind_in_the_new_words, validation.synthetic
    )
    measures = ReportTable(
        "table_performance",
        "Performance in the new cohort",
        measures_table(validation.performance, validation.outcome_kind),
        validation.parts.prose.write("external_note", threshold=validation.measures["threshold"]),
    )
    results = Section(
        "Further results", [_flow(validation), _patients(validation), measures, *figures.pictures]
    )
    checklists = checklists_of_a_validation(validation.with_scans)
    displays = Displays.parted([results, checklists], _IN_THE_MANUSCRIPT)

    calibration = {
        "faults": calibration_faults(validation.measures),
        "is_unknown": is_calibration_unknown(validation.measures),
    }

    def write(passage: str) -> str:
        return _PROSE.write(passage, validation=validation, displays=displays, calibration=calibration)

    abstract = {heading: write(f"abstract_{heading.lower()}") for heading in common.ABSTRACT_HEADINGS}
    key_points = [write("findings"), write("own_study"), "Nothing was refitted or recalibrated."]
    own_study = validation.model.card.validation
    net_benefit = ""
    if validation.beats_chance:
        net_benefit = common.describe_net_benefit(figures.numbers.get("decision_curve"))
    shown = [
        Paragraph(write("patients"), lead="Patients."),
        *displays.shown("flow", "table_patients"),
        Paragraph(
            " ".join(filter(None, [write("performance"), net_benefit, write("own_study")])),
            lead="Performance.",
        ),
        *displays.shown("table_performance", "performance"),
    ]
    sections = [
        *common.abstract(abstract, key_points, ["prediction model", "external validation"]),
        common.introduction(write("aim")),
        _methods(validation, f"{write('design')} {describe_checklists(displays.labels)}"),
        Section("Results", shown),
        common.discussion(write("findings"), _limitations(validation), abstract["Conclusion"], own_study),
    ]
    title = f"External validation of a model for “{validation.outcome_kind.target}”"
    return Report(
        title=title,
        subtitle=f"A frozen model, applied unchanged to {validation.size}",
        verdict=_verdict(validation),
        manuscript=common.manuscript(f"{title} in [Author: the disease and its treatment]", sections),
        supplement=common.supplement(title, displays.supplement),
        synthetic=validation.synthetic,
        numbers=figures.numbers | dict(checklists.numbers),
        saved_only=figures.panels,
    )


def _verdict(validation: ExternalValidation) -> Section:
    headline, *details = external_verdict(validation)
    tone: Tone = "good" if external_card(validation).grade == "good" else "doubt"
    how_to_read = validation.parts.prose.write("how_to_read_the_measure")
    blocks: list[Block] = [
        Paragraph(" ".join(details), tone, lead=headline),
        Paragraph(f"{how_to_read} {RESEARCH_ONLY}", "quiet"),
    ]
    return Section("Verdict", blocks)


def _methods(validation: ExternalValidation, design: str) -> Section:
    model = validation.model
    outcome = outcome_methods(model.protocol, validation.kind_in_the_new_words)
    blocks: list[Block] = [
        Paragraph(design, lead="Design and patients."),
        Paragraph(f"{outcome} {_PROSE.write('outcome_to_add')}", lead="Outcome."),
    ]
    if validation.with_scans:
        blocks.append(
            Paragraph(_PROSE.write("images", measuring=image_methods(model.protocol)), lead="Images.")
        )
    elif any(map(image_group, model.predictor.columns)):
        blocks.append(Paragraph(_PROSE.write("features_from_a_table"), lead="Images."))
    statistics = validation.parts.prose.write(
        "external_statistics",
        has_repeated_patients=validation.has_repeated_patients,
        kind=validation.outcome_kind,
    )
    blocks += [
        Paragraph(_PROSE.write("model", card=model.card), lead="Model."),
        Paragraph(_PROSE.write("sample_size"), lead="Sample size."),
        Paragraph(statistics, lead="Statistics."),
    ]
    return Section("Methods", blocks)


def _limitations(validation: ExternalValidation) -> list[Block]:
    absent = list(map(readable_name, validation.absent_columns))
    text = _PROSE.write("limitations", validation=validation, absent=absent)
    blocks: list[Block] = [Paragraph(text, lead="Limitations.")]
    doubts = plain_sentences([*validation.model.card.validation.caveats, *validation.outcome_cautions])
    if doubts:
        blocks.append(for_the_author(f"Settle this before you submit. {' '.join(doubts)}"))
    return blocks


def _flow(validation: ExternalValidation) -> Picture:
    assessed = [
        f"Assessed: {counted(len(validation.predictions) + len(validation.left_out), validation.unit)}"
    ]
    # Only the investigator's reasons are known to name nobody.
    rows = validation.left_out
    shown = rows.assign(reason=rows["reason"].where(rows["stage"] == BY_THE_INVESTIGATOR, ""))
    excluded = exclusion_lines(shown.groupby(["stage", "reason"]).size().reset_index(name="n"))
    figure = flow_figure(assessed, excluded, [f"Included: {validation.size}"], sides=[])
    return Picture.of("flow", "Flow of patients", "In the new cohort.", figure, validation.synthetic)


def _patients(validation: ExternalValidation) -> ReportTable:
    """Describe the clinical predictors and the leading features, beside the model's own medians."""
    model = validation.model
    names = sorted(model.card.applicability.key_columns, key=lambda name: bool(image_group(name)))
    names = [name for name in names if name not in validation.absent_columns][:_MOST_PREDICTORS]
    medians: dict[Term, float] = {}
    for member in model.predictor.members:
        medians.update(zip(member.encoder.terms, member.encoder.fill, strict=True))

    ids = validation.predictions.index
    patients = pd.Series(number_patients(ids, validation.predictions["group"]), ids)
    columns = {readable_name(name): validation.predictors[name] for name in names}
    table = characteristics(columns, {"New cohort": ids}, patients)
    in_own_study = {}
    for name in names:
        if (name, None) in medians:
            size = validation.predictors[name].abs().quantile(0.75)
            in_own_study[readable_name(name)] = quantity(medians[name, None], size)
    table["Median in the model's development set"] = table["Characteristic"].map(in_own_study).fillna(DASH)
    return ReportTable(
        "table_patients", "The model's main predictors in the new cohort", table, _PROSE.write("note")
    )
