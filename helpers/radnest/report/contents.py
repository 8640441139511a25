"""The study's report: which sections of results it has, and how they are parted between its two documents.

To add a section, write a function from the `Evidence` to a `Section` in `sections/`, and list it in
`_result_writers`. It then stands in the supplement. Its cautions reach the verdict and the limitations, its
methods the Methods, and its answers the checklists.
"""

import pandas as pd

from radnest.outcomes.kind import OutcomeKind
from radnest.protocol.workflows import WORKFLOWS
from radnest.report.document.parts import Report
from radnest.report.evidence import Evidence
from radnest.report.manuscript.common import supplement
from radnest.report.manuscript.displays import displays_of_a_study
from radnest.report.manuscript.draft import Draft, describe_source
from radnest.report.manuscript.study import study_manuscript
from radnest.report.methods.checklists import checklists_of_a_study
from radnest.report.methods.section import further_methods
from radnest.report.sections.baselines import baselines
from radnest.report.sections.confounding import confounding
from radnest.report.sections.examples import examples
from radnest.report.sections.feature_images import feature_images
from radnest.report.sections.feature_map import feature_map
from radnest.report.sections.feature_relations import correlations, feature_factors
from radnest.report.sections.features import features
from radnest.report.sections.fold_means import fold_means
from radnest.report.sections.grid import grid
from radnest.report.sections.kind import SectionWriter
from radnest.report.sections.named_models import named_models
from radnest.report.sections.patients import patients
from radnest.report.sections.performance import performance
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.sections.reruns import permutation_test, random_splits
from radnest.report.sections.robustness import robustness
from radnest.report.sections.sample_size import sample_size
from radnest.report.sections.scorings import scorings
from radnest.report.sections.small_model import small_model
from radnest.report.sections.subgroups import subgroups
from radnest.report.sections.summary import summary
from radnest.report.sections.survival import survival
from radnest.report.sections.volumes import volumes
from radnest.report.verdict_card import verdict_card


def study_report(evidence: Evidence) -> Report:
    """Write the whole report: the verdict, the manuscript and the supplement."""
    results = []
    numbers: dict[str, pd.DataFrame] = {}
    cautions = []
    saved_only = []
    for write in _result_writers(evidence.outcome_kind):
        section = write(evidence)
        if section is not None:
            results.append(section)
            numbers.update(section.numbers)
            cautions += section.cautions
            saved_only += section.saved_only

    checklists = checklists_of_a_study(evidence, results)
    workflow = WORKFLOWS.get(evidence.protocol.preset, WORKFLOWS["recommended"])
    is_small_model_useful = bool(evidence.small_model and evidence.small_model.card.validation.beats_chance)
    sections = [further_methods(evidence, results), *results, checklists]
    displays = displays_of_a_study(sections, workflow, is_small_model_useful)
    card = verdict_card(
        evidence.model,
        evidence.table("comparisons"),
        numbers.get("sample_size"),
        evidence.read("small_model"),
    )

    title = f"Predicting “{evidence.outcome_kind.target}” from {describe_source(evidence)}"
    size = evidence.describe_size(evidence.rows.index)
    return Report(
        title=title,
        subtitle=f"Development and internal validation of a prediction model in {size}",
        verdict=summary(evidence, card, cautions),
        manuscript=study_manuscript(Draft(evidence, results, numbers, card, displays)),
        supplement=supplement(title, displays.supplement),
        synthetic=evidence.synthetic,
        credit=evidence.credit,
        numbers=numbers | dict(checklists.numbers),
        cautions=cautions,
        saved_only=saved_only,
    )


def _result_writers(kind: OutcomeKind) -> list[SectionWriter]:
    """Give the functions that write the results, in the order in which their sections appear."""
    parts = REPORT_PARTS[kind.name]
    return [
        patients,
        *parts.opening_sections,
        volumes,
        performance,
        baselines,
        fold_means,
        named_models,
        grid,
        random_splits,
        permutation_test,
        robustness,
        subgroups,
        confounding,
        features,
        feature_map,
        examples,
        feature_images,
        correlations,
        feature_factors,
        small_model,
        *parts.regression_sections,
        survival,
        sample_size,
        scorings,
    ]
