"""TRIPOD+AI, CLEAR and METRICS, answered from the record. What it cannot back stays open for the author.

An item is named as in "METRICS 14". checklist_items.yaml has the items, and checklist_answers.yaml the
answers that are the same for all studies.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import pandas as pd
import yaml

from radnest.classifiers.registry import CLASSIFIERS
from radnest.learning.candidate_models import learners_in
from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section, for_the_author
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose

_PROSE = Prose(__name__)
_SELECTIONS_THAT_KEEP_ALL = ("none", "weighted")


def checklists_of_a_study(evidence: Evidence, results: Sequence[Section]) -> Section:
    """Fill in the checklists. A section of results has the last word on the items that it answers."""
    answers = _standing_answers("every report") | _standing_answers("a study")
    if evidence.model.card.from_scans:
        answers.update(_standing_answers("a study of scans"))
        answers["METRICS 23"] = _answer_on_sequences(evidence)
    answers.update(_answers_on_the_study(evidence))
    for section in results:
        answers.update(section.answers)
    return _checklists(answers)


def checklists_of_a_validation(with_scans: bool) -> Section:
    """Fill in the checklists for an external validation, in which radnest did or did not measure scans."""
    answers = _standing_answers("every report") | _standing_answers("an external validation")
    if with_scans:
        answers.update(_standing_answers("an external validation of scans"))
    return _checklists(answers)


def describe_checklists(labels: Mapping[str, str]) -> str:
    """Give the manuscript's sentence on where the checklists are."""
    return _PROSE.write("where", labels=labels)


def _checklists(answers: Mapping[str, Answer]) -> Section:
    tripod = _fill_in("TRIPOD+AI", answers)
    metrics = _fill_in("METRICS", answers)
    clear = _fill_in("CLEAR", answers)
    applicable = metrics[metrics["Answer"] != "n/a"]
    weight_by_answer = applicable.groupby("Answer")["Weight"].sum()
    fractions = weight_by_answer / weight_by_answer.sum()
    score = _PROSE.write(
        "score",
        backed=fractions.get("Yes", 0),
        undecided=fractions.get("Draft", 0) + fractions.get("Open", 0),
    )

    numbers = pd.DataFrame(
        {"item": metrics["No."].astype(int), "weight": metrics["Weight"], "answer": metrics["Answer"]}
    )
    metrics["Weight"] = metrics["Weight"].map("{:.4f}".format)
    blocks: list[Block] = [
        Paragraph(_PROSE.write("sources")),
        for_the_author(f"{_PROSE.write('how_to_read')} {score}"),
        ReportTable("table_tripod", "TRIPOD+AI: reporting a prediction model", tripod, grouped_by=("Topic",)),
        ReportTable("table_metrics", "METRICS: quality of the methods", metrics, grouped_by=("Topic",)),
        ReportTable("table_clear", "CLEAR: completeness of the report", clear, grouped_by=("Topic",)),
    ]
    return Section("Checklists", blocks, {"metrics": numbers}, on_a_new_page=True)


@cache
def _read(file_name: str) -> dict:
    return yaml.safe_load((files(__package__) / file_name).read_text(encoding="utf-8"))


def _fill_in(checklist: str, answers: Mapping[str, Answer]) -> pd.DataFrame:
    """Give a row for each item of a checklist, with its answer, and its weight if it has one."""
    lines = []
    for topic, items in _read("checklist_items.yaml")[checklist].items():
        for number, item in items.items():
            answer = answers.get(f"{checklist} {number}", Answer("Open"))
            line = {"Topic": topic, "No.": str(number), "Item": item["item"]}
            if "weight" in item:
                line["Weight"] = item["weight"]
            line["Answer"] = answer.status
            line["Evidence"] = answer.evidence
            lines.append(line)
    return pd.DataFrame(lines)


def _standing_answers(studies: str) -> dict[str, Answer]:
    """Give the answers under one heading of checklist_answers.yaml, by item."""
    answers = {}
    for entry in _read("checklist_answers.yaml")[studies]:
        status, evidence = entry["answer"]
        for item in entry["items"]:
            answers[item] = Answer(status, evidence)
    return answers


def _answers_on_the_study(evidence: Evidence) -> dict[str, Answer]:
    """Answer the items on the centres, follow-up, redundancy, test set and clinical predictors."""
    answers = {"METRICS 15": _answer_on_redundancy(evidence)}

    site = evidence.fact("site")
    if site is not None and site.nunique() > 1:
        answers["METRICS 4"] = Answer("Draft", f"{site.nunique()} sites. Confirm that they are institutions.")
        answers["TRIPOD+AI 12d"] = answers["TRIPOD+AI 23b"] = Answer("Draft", "Supplement: Subgroups")
    if evidence.fact("follow_up_months") is not None:
        advice = "Results: Patients. Add the time from scan to treatment."
        answers["METRICS 7"] = Answer("Draft", advice)

    if evidence.has_test_set:
        answers["METRICS 26"] = Answer("Yes", "A held-out test set")
        answers["TRIPOD+AI 16"] = Answer("Draft", "Results: Patients. Add any change in care over time.")
        answers["TRIPOD+AI 20c"] = Answer("Yes", "Results: Patients")
    else:
        answers["METRICS 26"] = Answer("Draft", "Nested cross-validation, without a held-out test set.")

    if evidence.clinical:
        answers["CLEAR 17"] = Answer("Draft", "Methods: Predictors")
    else:
        answers["CLEAR 17"] = Answer("n/a", "None used.")
    if "age" in evidence.clinical and "sex" in evidence.clinical:
        answers["CLEAR 44"] = Answer("Yes", "Results: Patients")
    if evidence.outcome_kind.has_two_classes:
        answers["CLEAR 30"] = answers["TRIPOD+AI 13"] = Answer("Yes", "Methods: Final model")
    return answers


def _answer_on_sequences(evidence: Evidence) -> Answer:
    """Answer whether one sequence was used. Series under several names may be several sequences."""
    names_by_label = evidence.model.card.sequences
    if len(names_by_label) > 1:
        return Answer("Draft", "Several sequences. Show that they beat a single one.")
    (names,) = names_by_label.values()
    if len(names) > 1:
        return Answer("Draft", "One series a patient, under several names.")
    return Answer("Yes", "One series a patient")


def _answer_on_redundancy(evidence: Evidence) -> Answer:
    """Answer whether redundant features were dropped. Every part of the final model must have done so."""
    learners = [learner for learner in learners_in(evidence.models.final_parts) if learner.features]
    if not any(learner.selection in _SELECTIONS_THAT_KEEP_ALL for learner in learners):
        return Answer("Yes", "Supplement: Further methods")
    if all(CLASSIFIERS[learner.classifier].selects_as_it_fits for learner in learners):
        return Answer("Draft", "The final model's penalty drops features, though not for redundancy as such.")
    if evidence.models.table_3_model:
        return Answer("Draft", "The consensus drops them; the final model keeps all, under a penalty.")
    return Answer("Draft", "The final model keeps all, under a penalty.")
