"""How the models were validated, built and judged, in words."""

from radnest.classifiers.registry import CLASSIFIERS
from radnest.learning.candidate_models import enlargement_of, learners_in
from radnest.outcomes.kind import NESTED_INFLATION
from radnest.report.document.parts import Block, Paragraph
from radnest.report.evidence import Evidence
from radnest.report.methods.models import candidates_table, learners_run, model_methods
from radnest.report.methods.selection import selection_methods
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import approximately

_PROSE = Prose(__name__)


def validation_methods(evidence: Evidence) -> Paragraph:
    """Write how the patients were divided, for the manuscript."""
    return Paragraph(_PROSE.write("validation", evidence=evidence), lead="Validation.")


def statistics_methods(evidence: Evidence) -> Paragraph:
    """Write by which measures the models were judged, for the manuscript."""
    parts = REPORT_PARTS[evidence.outcome_kind.name]
    text = _PROSE.write("statistics", evidence=evidence, parts=parts, inflation=NESTED_INFLATION)
    return Paragraph(text, lead="Statistics.")


def further_learning_methods(evidence: Evidence) -> list[Block]:
    """Write how features were selected and which further models were fitted, for the supplement."""
    learners = learners_run(evidence)
    blocks: list[Block] = [Paragraph(selection_methods(evidence, learners), lead="Feature selection.")]
    models = model_methods(evidence, learners)
    if models:
        blocks.append(Paragraph(models, lead="Models."))
    blocks.append(Paragraph(_details_of_the_models(evidence), lead="Details."))
    parts = REPORT_PARTS[evidence.outcome_kind.name]
    intervals = _PROSE.write("nested_intervals", evidence=evidence, parts=parts, inflation=NESTED_INFLATION)
    blocks.append(Paragraph(intervals, lead="Intervals."))
    if learners:
        blocks.append(candidates_table(evidence, learners))
    return blocks


def _details_of_the_models(evidence: Evidence) -> str:
    """Put figures to the words in which the manuscript describes the final model and the small one."""
    learners = learners_in(evidence.models.final_parts)
    if evidence.small_model and evidence.models.small:
        learners.append(evidence.models.small)
    enlargements = []
    for learner in filter(enlargement_of, learners):
        name = (
            "the small model" if learner is evidence.models.small else CLASSIFIERS[learner.classifier].title
        )
        enlargements.append(f"{approximately(enlargement_of(learner))} for {name}")
    return _PROSE.write("details", evidence=evidence, learners=learners, enlargements=enlargements)
