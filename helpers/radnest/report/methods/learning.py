"""How the models were validated, built and judged, in words."""

from radnest.outcomes.kind import NESTED_INFLATION
from radnest.report.document.parts import Block, Paragraph
from radnest.report.evidence import Evidence
from radnest.report.methods.models import candidates_table, learners_run, model_methods
from radnest.report.methods.selection import selection_methods
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS

_PROSE = Prose(__name__)


def learning_methods(evidence: Evidence) -> list[Block]:
    """Write the paragraphs on validation, feature selection, the models and the statistics."""
    learners = learners_run(evidence)
    blocks: list[Block] = [
        Paragraph(_PROSE.write("validation", evidence=evidence), lead="Validation."),
        Paragraph(selection_methods(evidence, learners), lead="Feature selection."),
        Paragraph(model_methods(evidence, learners), lead="Models."),
    ]
    if learners:
        blocks.append(candidates_table(evidence, learners))
    statistics = _PROSE.write(
        "statistics",
        evidence=evidence,
        parts=REPORT_PARTS[evidence.outcome_kind.name],
        inflation=NESTED_INFLATION,
    )
    blocks.append(Paragraph(statistics, lead="Statistics."))
    return blocks
