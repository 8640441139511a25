"""The verdict, in plain language, ahead of everything else."""

from collections.abc import Sequence

from radnest.model.prediction import RESEARCH_ONLY
from radnest.report.document.parts import Block, Paragraph, Section
from radnest.report.evidence import Evidence
from radnest.report.verdict import calibration_in_words, verdict
from radnest.report.words import estimate

HOW_TO_READ_AN_AUC = (
    "The AUC is the chance that the model ranks a patient with the event above one without: 0.5 is a coin "
    "toss and 1 is perfect. Ranges are 95% intervals."
)


def summary(evidence: Evidence, results: Sequence[Section]) -> Section:
    validation, table = evidence.model.card.validation, evidence.table("performance")
    headline, *details = verdict(validation, evidence.table("comparisons"), synthetic=False)
    row = table[(table["classifier"] == "delivered") & (table["split"] == validation.deciding.split)].iloc[0]
    calls = (
        f"In {validation.deciding.name} its sensitivity for “{evidence.event}” was "
        f"{estimate(row, 'sensitivity')} and its specificity {estimate(row, 'specificity')}."
    )
    cautions = [caution for section in results for caution in section.cautions]
    cautions.append("This report holds no validation on an independent cohort.")
    blocks: list[Block] = [
        Paragraph(" ".join(details), "good" if validation.beats_chance else "doubt", lead=headline),
        Paragraph(f"{calls} {calibration_in_words(row)}"),
        Paragraph(" ".join(cautions), lead="Bear in mind."),
        Paragraph(
            f"{HOW_TO_READ_AN_AUC} Nested cross-validation scores each patient with a model that was built "
            f"from the others alone. {RESEARCH_ONLY}",
            "quiet",
        ),
    ]
    return Section("Verdict", blocks)
