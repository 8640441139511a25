"""These jobs change a study: they fill it from a form or with an example, and take its steps."""

from contextlib import suppress
from pathlib import Path

from radnest.app.form import Form
from radnest.app.hosts.installing import equip_for_training
from radnest.errors import InputError
from radnest.examples.studies import use_example
from radnest.study.parallel import Workers
from radnest.study.store.folder import Findings
from radnest.study.study import Study


def fill_study(workers: Workers, folder: Path, example: str, form: Form) -> None:
    """Give a study an example's files, if one is named, and apply what is filled in of a form.

    A synthetic example is written again after that, since other settings may call for another outcome, more
    sequences or a second reader.
    """
    study = Study(folder, workers)
    if example and not form.table:
        study.set({}, form.preset)
        use_example(study, example)
    before = study.protocol
    form.apply_to(study)
    if study.inputs.is_synthetic_example and study.protocol != before and not form.table:
        use_example(study, study.inputs.example)
    study.save()


def make_example(workers: Workers, folder: Path, example: str) -> None:
    """Give a study an example's files and prepare its scans, so that only training is left."""
    fill_study(workers, folder, example, Form())
    with suppress(InputError):  # The user has changed the example, and its screens will say what is open.
        run_study(workers, folder, "prepare")


def run_study(
    workers: Workers, folder: Path, until: str, redraw_split: bool = False, confirm_ids: bool = False
) -> Findings:
    """Take a study's steps up to this one. Beyond extract, that trains and scores the test set."""
    study = Study(folder, workers)
    if confirm_ids:
        study.confirm_ids()
    return study.run(until, redraw_split)


def install_and_run(
    workers: Workers,
    folder: Path,
    redraw_split: bool,
    confirm_ids: bool,
    may_install: bool,
    until: str = "report",
) -> Findings:
    """Train a study, after installing what its workflow needs if that is allowed."""
    if may_install:
        equip_for_training(Study(folder, workers).protocol, workers.say)
    return run_study(workers, folder, until, redraw_split, confirm_ids)


def finish_study(workers: Workers, folder: Path, until: str = "report") -> Findings:
    """Explain and report a model that is trained already. Refuse if that would train it again."""
    return Study(folder, workers).run(until, may_train=False)


def has_changed_since_training(workers: Workers, folder: Path) -> bool:
    """Tell whether a study's settings or data are other than those that its model was trained with."""
    try:
        return Study(folder, workers).is_out_of_date("train")
    except InputError:  # As it now stands, the study could not even be run.
        return True
