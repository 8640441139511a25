"""The study's report: which sections it has, and in what order.

To add a section, write a function from the `Evidence` to a `Section` in `sections/`, and list it in
`_result_writers`. Its cautions then reach the verdict, its methods the Methods, and its answers the
checklists.
"""

from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Document
from radnest.report.evidence import Evidence
from radnest.report.methods.checklists import checklists
from radnest.report.methods.images import name_modalities
from radnest.report.methods.section import methods
from radnest.report.sections.baselines import baselines
from radnest.report.sections.confounding import confounding
from radnest.report.sections.feature_images import feature_images
from radnest.report.sections.feature_relations import correlations, feature_factors
from radnest.report.sections.features import features
from radnest.report.sections.fold_means import fold_means
from radnest.report.sections.grid import grid
from radnest.report.sections.kind import SectionWriter
from radnest.report.sections.named_models import named_models
from radnest.report.sections.patients import patients
from radnest.report.sections.performance import performance
from radnest.report.sections.references import references
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.sections.reruns import permutation_test, random_splits
from radnest.report.sections.robustness import robustness
from radnest.report.sections.sample_size import sample_size
from radnest.report.sections.scorings import scorings
from radnest.report.sections.subgroups import subgroups
from radnest.report.sections.summary import summary
from radnest.report.sections.survival import survival
from radnest.report.sections.volumes import volumes


def study_report(evidence: Evidence) -> Document:
    """Write the whole report: the verdict, the results, the Methods, the references and the checklists."""
    results = []
    for write in _result_writers(evidence.outcome_kind):
        section = write(evidence)
        if section is not None:
            results.append(section)
    body = [summary(evidence, results), *results, methods(evidence, results)]
    appendix = checklists(evidence, results)

    source = "a table of features"
    if evidence.model.card.from_scans:
        source = name_modalities(evidence.protocol)
    size = evidence.describe_size(evidence.rows.index)
    return Document(
        title=f"Predicting “{evidence.outcome_kind.target}” from {source}",
        subtitle=f"Development and internal validation of a prediction model in {size}",
        sections=[*body, references([*body, appendix]), appendix],
        synthetic=evidence.synthetic,
        credit=evidence.credit,
    )


def _result_writers(kind: OutcomeKind) -> list[SectionWriter]:
    """Give the functions that write the results, in the order in which their sections appear."""
    parts = REPORT_PARTS[kind.name]
    return [
        patients,
        volumes,
        *parts.opening_sections,
        performance,
        fold_means,
        named_models,
        grid,
        *parts.regression_sections,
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
