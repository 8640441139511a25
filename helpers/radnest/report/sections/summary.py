"""The verdict, in plain language, ahead of everything else."""

from collections.abc import Sequence

from radnest.columns import FINAL_MODEL
from radnest.model.prediction import RESEARCH_ONLY
from radnest.report.document.parts import Block, Paragraph, Section, Tone
from radnest.report.evidence import Evidence
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.verdict import verdict
from radnest.report.verdict_card import VerdictCard

_WHAT_NESTED_MEANS = (
    "Nested cross-validation scores each patient with a model that was built from the others alone."
)


def summary(evidence: Evidence, card: VerdictCard, cautions: Sequence[str]) -> Section:
    """Write the verdict on the final model, with every caution that the sections of results raised."""
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    validation = evidence.model.card.validation
    # The document itself warns of synthetic data, on every page.
    headline, *details = verdict(
        validation,
        evidence.table("comparisons"),
        synthetic=False,
        kind=kind,
        small_model=evidence.read("small_model"),
    )
    tone: Tone = "doubt"
    if card.grade == "good":
        tone = "good"

    performance = evidence.table("performance")
    of_final_model = performance[performance["classifier"] == FINAL_MODEL]
    measures = of_final_model[of_final_model["split"] == validation.deciding.split].iloc[0]
    further_measures = parts.prose.write(
        "further_measures", source=validation.deciding.name, kind=kind, measures=measures
    )

    cautions = [*cautions, "This report holds no validation on an independent cohort."]
    how_to_read = parts.prose.write("how_to_read_the_measure")
    blocks: list[Block] = [
        Paragraph(" ".join(details), tone, lead=headline),
        Paragraph(f"{further_measures} {parts.describe_calibration(measures)}"),
        Paragraph(" ".join(cautions), lead="Bear in mind."),
        Paragraph(f"{how_to_read} {_WHAT_NESTED_MEANS} {RESEARCH_ONLY}", "quiet"),
    ]
    return Section("Verdict", blocks)
