"""The study's report: which sections it has, and in what order."""

from collections.abc import Callable, Sequence

from radnest.report.document.parts import Document, Paragraph, Section
from radnest.report.evidence import Evidence
from radnest.report.methods.checklists import checklists
from radnest.report.methods.section import methods
from radnest.report.sections.baselines import baselines
from radnest.report.sections.confounding import confounding
from radnest.report.sections.feature_images import feature_images
from radnest.report.sections.feature_relations import correlations, feature_factors
from radnest.report.sections.features import features
from radnest.report.sections.fold_means import fold_means
from radnest.report.sections.grid import grid
from radnest.report.sections.named_models import named_models
from radnest.report.sections.nomogram import nomogram
from radnest.report.sections.patients import patients
from radnest.report.sections.performance import performance
from radnest.report.sections.references import cited_in
from radnest.report.sections.regressions import concordance, odds_ratios
from radnest.report.sections.reruns import permutation_test, random_splits
from radnest.report.sections.robustness import robustness
from radnest.report.sections.sample_size import sample_size
from radnest.report.sections.scorings import scorings
from radnest.report.sections.subgroups import subgroups
from radnest.report.sections.summary import summary
from radnest.report.sections.survival import survival

RESULTS: list[Callable[[Evidence], Section | None]] = [
    patients,
    performance,
    fold_means,
    named_models,
    grid,
    odds_ratios,
    nomogram,
    concordance,
    survival,
    random_splits,
    permutation_test,
    features,
    feature_images,
    correlations,
    feature_factors,
    robustness,
    subgroups,
    baselines,
    confounding,
    sample_size,
    scorings,
]
"""One that has nothing to say, as when `Evidence.read` finds no table for it, returns None."""


def study_report(evidence: Evidence) -> Document:
    results = [section for make in RESULTS if (section := make(evidence))]
    body = [summary(evidence, results), *results, methods(evidence, results)]
    appendix = checklists(evidence, results)
    source = "MRI" if evidence.model.card.from_scans else "a table of features"
    return Document(
        f"Predicting “{evidence.event}” from {source}",
        f"Development and internal validation of a prediction model in {evidence.size(evidence.rows.index)}",
        [*body, references([*body, appendix]), appendix],
        evidence.synthetic,
        evidence.credit,
    )


def references(sections: Sequence[Section]) -> Section:
    paragraphs = [block for section in sections for block in section.blocks if isinstance(block, Paragraph)]
    works = cited_in(" ".join(paragraph.text for paragraph in paragraphs))
    return Section("References", [Paragraph(work, "quiet") for work in works])
