"""How the models were validated, built and judged, in words."""

from radnest.outcomes.kind import NESTED_INFLATION
from radnest.report.document.parts import Block, Paragraph
from radnest.report.evidence import Evidence
from radnest.report.methods.models import candidates_table, learners_run, model_methods
from radnest.report.methods.selection import selection_methods
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS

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
    if learners:
        blocks.append(candidates_table(evidence, learners))
    return blocks
