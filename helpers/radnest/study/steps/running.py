"""This module runs the steps in order, such that no result is left stale and bad input costs none."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from radnest.errors import InputError, listing
from radnest.model.frozen import MODEL_FILE
from radnest.study.parallel import Workers
from radnest.study.records.columns_file import write_columns_file
from radnest.study.records.lesion_matches import write_matches_and_refuse_unconfirmed
from radnest.study.records.patients import Patients
from radnest.study.records.scorings import restore_log
from radnest.study.steps import explain, extract, prepare, report, robustness, train
from radnest.study.steps.retiring import retire_outdated_results
from radnest.study.steps.train import StudyTraining
from radnest.study.store.folder import OUT_OF_DATE, Findings, Folder


@dataclass(frozen=True)
class FinishedRun:
    """This is what a successful run did."""

    findings: Findings
    """For each step that was asked for, what it found."""
    training: StudyTraining
    started_at: float
    """In seconds, as `time.time` gives them."""


def run_steps(
    patients: Patients,
    steps: Sequence[str],
    redraw_split: bool,
    workers: Workers,
    save: Callable[[], None],
    may_train: bool = True,
) -> FinishedRun:
    """Do what is not yet done of the steps, which begin with prepare.

    `save` stores the study's settings. In a study that has results, it is called only once the new input has
    passed every check, so that a mistake leaves the study as it was. Unless `may_train`, a study whose model
    does not stand is refused.
    """
    started_at = time.time()
    folder = patients.folder
    has_results = folder.published("extract") is not None or (folder.path / MODEL_FILE).exists()

    def save_with_columns() -> None:
        save()
        write_columns_file(folder, patients.cohort.dictionary)

    if not has_results:
        save_with_columns()
    try:
        _process_scans(patients, steps, redraw_split, workers)
    except InputError:
        if not has_results:
            prepare.publish(patients)  # cohort.csv gives every patient's reason.
        raise
    save_with_columns()

    training = StudyTraining(patients, redraw_split)
    if not may_train and not folder.published("train", training.key):
        raise InputError(OUT_OF_DATE)
    if "train" in steps or redraw_split:
        training.split.save(patients)
    keys = _present_keys(training)
    remarks = _put_results_in_order(folder, keys, workers)

    publishers = {
        "extract": partial(extract.publish, patients),
        "train": partial(train.publish, training, workers),
        "explain": partial(explain.publish, training, workers),
        "report": partial(report.publish, training, workers),
    }
    findings = {"prepare": prepare.publish(patients)}
    for step in steps[1:]:
        findings[step] = folder.published(step, keys[step]) or publishers[step]()
    if "extract" in steps:
        findings["extract"] += extract.describe_unused_columns(patients)
    findings[steps[-1]] += remarks + _describe_missing_named_files(patients)
    return FinishedRun(findings, training, started_at)


def is_out_of_date(patients: Patients, step: str) -> bool:
    """Tell whether a step's numbers were made from other settings or data than the present ones."""
    if step == "extract":
        return patients.folder.published_key("extract") != extract.key(patients)
    return patients.folder.published_key("train") != StudyTraining(patients).key


def _put_results_in_order(folder: Folder, keys: dict[str, str], workers: Workers) -> list[str]:
    """Retire the results that are out of date, and restore the others. Say what became of edited files."""
    try:
        retire_outdated_results(folder, keys)
        for step in keys:
            folder.restore(step)
        restore_log(folder)
    finally:
        remarks = folder.take_remarks()
        for remark in remarks:
            workers.say(remark)
    return remarks


def _process_scans(patients: Patients, steps: Sequence[str], redraw_split: bool, workers: Workers) -> None:
    """Do the long work on the scans, which only adds to the stores and replaces no result.

    Too few patients are refused before that work, and again after it, since it may leave some out.
    """

    def refuse_too_few_patients() -> None:
        prepare.refuse_if_nobody_is_left(patients)
        if "train" in steps:
            StudyTraining(patients, redraw_split).refuse_too_few()

    if patients.joined.lesion_question:
        raise InputError(patients.joined.lesion_question)
    unknown = patients.by_the_user.not_in_the_sheet
    if unknown:
        workers.say(f"To be left out, but not in the sheet: {listing(unknown)}.")
    for sentence in patients.joined.describe() + patients.cohort.notes + patients.cohort.leakage.warnings:
        workers.say(sentence)

    write_matches_and_refuse_unconfirmed(patients.folder, patients.joined.lesion_matches)
    prepare.refuse_if_files_are_gone(patients)
    refuse_too_few_patients()
    prepare.prepare_scans(patients, workers)
    if "extract" in steps:
        extract.measure_scans(patients, workers)
    refuse_too_few_patients()
    if "train" in steps:
        development_ids = StudyTraining(patients, redraw_split).development_ids
        robustness.perturb_outlines(patients, development_ids, workers)


def _describe_missing_named_files(patients: Patients) -> list[str]:
    """Name the rows whose own paths lead nowhere now, as full paths do after a move."""
    paths = patients.cohort.rows["scan"].fillna("")
    gone = []
    for name, files in patients.joined.files.items():
        if paths[name] and files.digest and not files.are_there():
            gone.append(name)
    if not gone:
        return []
    return [
        f"The files that the sheet names are no longer there for {listing(gone)}, so the study uses the "
        "images that it prepared from them. If you have moved or corrected them, mend the sheet's paths."
    ]


def _present_keys(training: StudyTraining) -> dict[str, str]:
    """Give the key that each step's results must have in order to stand."""
    extract_key = extract.key(training.patients)
    try:
        return {
            "extract": extract_key,
            "train": training.key,
            "explain": explain.key(training),
            "report": report.key(training),
        }
    except InputError:
        # The split cannot stand, so nothing that rests on it can.
        return {"extract": extract_key, "train": "", "explain": "", "report": ""}
