"""Running the steps in order, so that no result is stale and bad input costs none."""

from collections.abc import Callable, Sequence
from functools import partial

from radnest.errors import InputError, listing
from radnest.study.parallel import Workers
from radnest.study.records.patients import Patients
from radnest.study.steps import explain, extract, prepare, report, robustness, train
from radnest.study.store.folder import STEPS, Findings


def run_steps(
    patients: Patients, wanted: Sequence[str], redraw_split: bool, workers: Workers, save: Callable[[], None]
) -> Findings:
    """`save` stores the study's settings. A study with results gets it only once its input has passed."""
    folder = patients.folder
    nothing_to_lose = folder.published("extract") is None and not (folder.path / "model.radnest").exists()
    if nothing_to_lose:
        save()
    try:
        _process_scans(patients, wanted, redraw_split, workers)
    except InputError:
        if nothing_to_lose:
            prepare.publish(patients)  # cohort.csv gives every patient's reason.
        raise
    save()
    training = train.StudyTraining(patients, redraw_split)
    if "train" in wanted or redraw_split:
        training.split.save(folder)
    keys = _keys(training)
    for step, key in keys.items():
        folder.retire_unless(step, key)
    publishers = {
        "extract": partial(extract.publish, patients),
        "train": partial(train.publish, training, workers),
        "explain": partial(explain.publish, training, workers),
        "report": partial(report.publish, training, workers),
    }
    findings = {"prepare": prepare.publish(patients)}
    for step in wanted[1:]:
        findings[step] = folder.published(step, keys[step]) or publishers[step]()
    if "extract" in findings:
        findings["extract"] += extract.unused_columns(patients)
    return findings


def _process_scans(patients: Patients, wanted: Sequence[str], redraw_split: bool, workers: Workers) -> None:
    """This only adds to the stores, and refuses what can be refused before the long work as well as after."""

    def refuse_unworkable() -> None:
        prepare.refuse_if_nobody_is_left(patients)
        if "train" in wanted:
            train.StudyTraining(patients, redraw_split).refuse_too_few()

    if unknown := [name for name in patients.inputs.excluded if name not in patients.cohort.rows.index]:
        workers.say(f"To be left out, but not in the sheet: {listing(unknown)}.")
    for sentence in [*patients.enrolment.describe(), *patients.cohort.notes]:
        workers.say(sentence)
    prepare.refuse_if_files_are_gone(patients)
    refuse_unworkable()
    prepare.prepare_scans(patients, workers)
    if "extract" in wanted:
        extract.measure_scans(patients, workers)
    refuse_unworkable()
    if "train" in wanted:
        robustness.perturb_outlines(
            patients, train.StudyTraining(patients, redraw_split).development_ids, workers
        )


def _keys(training: train.StudyTraining) -> dict[str, str]:
    keys = dict.fromkeys(STEPS[1:], "") | {"extract": extract.key(training.patients)}
    try:
        return keys | {
            "train": training.key,
            "explain": explain.key(training),
            "report": report.key(training),
        }
    except InputError:  # The split cannot stand, so nothing that rests on it can.
        return keys
