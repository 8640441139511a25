"""METRICS and CLEAR, answered from the record. What the record cannot back stays open for the author."""

from collections.abc import Mapping, Sequence

import pandas as pd

from radnest.learning.candidate_models import learners_in
from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.methods.checklist_items import CLEAR, METRICS

_OPEN = Answer("Open")


def checklists(evidence: Evidence, results: Sequence[Section]) -> Section:
    answers = _always(evidence) | _about_images(evidence) | _about_the_study(evidence)
    for section in results:
        answers |= section.answers
    numbers = pd.DataFrame(
        [
            (number, weight, answers.get(f"METRICS {number}", _OPEN).status)
            for number, (_, _, weight) in enumerate(METRICS, 1)
        ],
        columns=["item", "weight", "answer"],
    )
    weights = numbers[numbers["answer"] != "n/a"].groupby("answer")["weight"].sum()
    shares = (weights / weights.sum()).reindex(["Yes", "Draft", "Open"], fill_value=0)
    metrics = _answered("METRICS", METRICS, answers)
    metrics.insert(3, "Weight", [f"{weight:.4f}" for weight in numbers["weight"]])
    blocks: list[Block] = [
        Paragraph(
            "“Yes” is backed by the record of what ran. “Draft” is begun in this report, for the author to "
            "complete. “Open” is for the author alone. The items are in radnest's words; see the originals "
            "(CC BY 4.0) for their full meaning: METRICS (Kocak 2024) and CLEAR (Kocak 2023)."
        ),
        Paragraph(
            f"The record alone backs {shares['Yes']:.0%} of the METRICS weight that applies. Another "
            f"{shares['Draft'] + shares['Open']:.0%} depends on the author's answers, so this is not yet the "
            "study's score."
        ),
        ReportTable("table_metrics", "METRICS: quality of the methods", metrics, grouped_by=("Topic",)),
        ReportTable(
            "table_clear",
            "CLEAR: completeness of the report",
            _answered("CLEAR", CLEAR, answers),
            grouped_by=("Topic",),
        ),
    ]
    return Section("Checklists", blocks, {"metrics": numbers}, on_a_new_page=True)


def _answered(name: str, items: Sequence[tuple], answers: Mapping[str, Answer]) -> pd.DataFrame:
    rows = [
        (topic, str(number), words, *answers.get(f"{name} {number}", _OPEN))
        for number, (topic, words, *_) in enumerate(items, 1)
    ]
    return pd.DataFrame(rows, columns=["Topic", "No.", "Item", "Answer", "Evidence"])


def _each(items: str, answer: Answer) -> dict[str, Answer]:
    return dict.fromkeys(items.split(", "), answer)


def _always(evidence: Evidence) -> dict[str, Answer]:
    not_compared = Answer("No", "No such model was fitted.")
    return {
        **_each("METRICS 1, CLEAR 7", Answer("Draft", "These checklists, once completed.")),
        "METRICS 9": Answer("n/a", "Applies only if the outlines were drawn by a program."),
        **_each("METRICS 14, CLEAR 31", Answer("No", "No second outline or scan was analysed.")),
        "METRICS 17": Answer("n/a", "No deep learning was used."),
        **_each("METRICS 18, CLEAR 15, CLEAR 29, CLEAR 38", Answer("Yes", "Methods: Validation")),
        **_each("METRICS 20, CLEAR 39, CLEAR 47", Answer("Yes", "Table 2; Methods: Statistics")),
        **_each("METRICS 21, CLEAR 40", Answer("Yes", "95% intervals throughout")),
        "METRICS 22": Answer("Yes", "Table 2 and the calibration figure"),
        **_each("METRICS 24, METRICS 25, CLEAR 41, CLEAR 42, CLEAR 48", not_compared),
        "METRICS 27": Answer(
            "Open", "Not in this study. radnest validate tests the model on another cohort."
        ),
        **_each("METRICS 28, CLEAR 54", Answer("Draft", "features.csv, if you may share it.")),
        **_each("METRICS 29, CLEAR 55, CLEAR 56", Answer("Draft", "Publish the bundle, and cite radnest.")),
        **_each(
            "METRICS 30, CLEAR 57, CLEAR 58", Answer("Draft", "radnest predict runs the bundle's model.")
        ),
        "CLEAR 2": Answer("Draft", "The verdict gives the main results."),
        "CLEAR 12": Answer("Yes", "The figure of the steps, under Methods"),
        "CLEAR 17": Answer("Draft", "Methods: Predictors")
        if evidence.clinical
        else Answer("n/a", "None used."),
        "CLEAR 18": Answer("Draft", "Methods: Outcome. Say who assessed it, and how."),
        "CLEAR 27": Answer("Yes", "Methods: Predictors"),
        **_each("CLEAR 30, CLEAR 34, CLEAR 35, CLEAR 37", Answer("Yes", "Methods: Models")),
        **_each("CLEAR 32, CLEAR 33", Answer("Yes", "Methods: Feature selection, and Models")),
        **_each("CLEAR 43, CLEAR 46", Answer("Yes", "Table 3 and its figures")),
        "CLEAR 45": Answer("Draft", "The flow diagram. Add those screened out beforehand."),
    }


def _about_images(evidence: Evidence) -> dict[str, Answer]:
    if not evidence.model.card.from_scans:
        return {}
    sequences, *others = evidence.model.card.sequences.values()
    return {
        **_each("METRICS 6, CLEAR 16", Answer("Draft", "Table 1 has what the files record. Add the rest.")),
        **_each(
            "METRICS 11, METRICS 13, CLEAR 21, CLEAR 22, CLEAR 23, CLEAR 24, CLEAR 25, CLEAR 26",
            Answer("Yes", "Methods: Images"),
        ),
        "METRICS 12": Answer("Yes", "PyRadiomics' definitions. Fractal features lie outside any standard."),
        "METRICS 23": Answer("Draft", "Several sequences. Show that they beat a single one.")
        if others
        else Answer("Yes", "One series a patient")
        if len(sequences) <= 1
        else Answer("Draft", "One series a patient, under several names."),
        "CLEAR 28": Answer("Yes", "Methods: Software"),
        "CLEAR 53": Answer("Draft", "Share scans and outlines only if you may."),
    }


def _about_redundancy(evidence: Evidence) -> Answer:
    learners = [one for one in learners_in(evidence.models.final_parts) if one.features]
    if all(one.selection not in ("none", "weighted") for one in learners):
        return Answer("Yes", "Methods: Feature selection")
    vote = "The consensus drops them; the" if evidence.models.table_3_model else "The"
    return Answer("Draft", f"{vote} delivered model keeps all, with restraint.")


def _about_the_study(evidence: Evidence) -> dict[str, Answer]:
    site = evidence.fact("site")
    answers = {
        "METRICS 15": _about_redundancy(evidence),
        "METRICS 26": Answer("Yes", "A held-out test set")
        if evidence.has_test_set
        else Answer("Draft", "Nested cross-validation, without a held-out test set."),
    }
    if site is not None and site.nunique() > 1:
        answers["METRICS 4"] = Answer("Draft", f"{site.nunique()} sites. Confirm that they are institutions.")
    if evidence.fact("follow_up_months") is not None:
        answers["METRICS 7"] = Answer(
            "Draft", "Follow-up is in Table 1. Add the time from scan to treatment."
        )
    if {"age", "sex"} <= set(evidence.clinical):
        answers["CLEAR 44"] = Answer("Yes", "Table 1")
    return answers
