"""The commands that work on a study's folder: `demo`, `run` and `bundle`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from radnest import options
from radnest.cli.shared import say, with_options

if TYPE_CHECKING:
    from radnest.study.study import Study

StudyArgument = Annotated[Path, Argument(metavar="STUDY", help="The study's folder. It is made if need be.")]

_RUNNING_OPTIONS = (options.UNTIL, options.REDRAW_SPLIT, options.JOBS, options.SCHEDULER)


@with_options(
    options.PRESET,
    options.EXAMPLE,
    options.PATIENTS,
    replace(options.OUTCOME, help="Another outcome, such as high_grade or brain_invasion."),
    options.SEQUENCE,
    *options.VALIDATION_OPTIONS,
    *_RUNNING_OPTIONS,
    options.SETTINGS,
)
def demo(
    folder: StudyArgument,
    *,
    example: str,
    patients: int,
    until: str,
    redraw_split: bool,
    jobs: int | None,
    scheduler: str | None,
    **study_options: Any,
) -> None:
    """Run a whole study on a synthetic cohort, or on a public example."""
    from radnest.examples.studies import use_example
    from radnest.study.options import apply_options

    study = _open_study(folder, jobs, scheduler)
    apply_options(study, **study_options)
    use_example(study, example, patients)
    _run_study(study, until, redraw_split)


@with_options(
    options.TABLES,
    replace(options.SCANS, help="Add a batch of scans and outlines.", repeatable=True),
    options.VOLUMES,
    *options.COLUMN_OPTIONS,
    options.COLUMN,
    options.KEEP_ROWS,
    *options.SCAN_NAME_OPTIONS,
    options.SECOND_MASKS,
    options.NO_SECOND_MASKS,
    options.EXCLUDE,
    options.INCLUDE,
    options.CONFIRM_IDS,
    options.CONFIRM_LESIONS,
    options.PRESET,
    options.PROTOCOL,
    *options.VALIDATION_OPTIONS,
    *_RUNNING_OPTIONS,
    options.SETTINGS,
)
def run(
    folder: StudyArgument,
    *,
    until: str,
    redraw_split: bool,
    jobs: int | None,
    scheduler: str | None,
    **study_options: Any,
) -> None:
    """Run a study, or carry one on. Options that are left out keep the study's own settings."""
    from radnest.study.options import apply_options

    study = _open_study(folder, jobs, scheduler)
    apply_options(study, **study_options)
    _run_study(study, until, redraw_split)


def bundle(
    folder: Annotated[Path, Argument(metavar="STUDY", help="A study that has a model.")],
    file: Annotated[
        Path | None, Argument(help="The ZIP to write; bundle.zip in the study if not given.")
    ] = None,
) -> None:
    """Pack a study's protocol, model and aggregate tables for sharing, without patient data."""
    from radnest.study.sharing.bundle import write_bundle

    written = write_bundle(_open_study(folder), file)
    say(f"The bundle is {written}. Its README.txt says how to use it.")


def _open_study(folder: Path, jobs: int | None = None, scheduler: str | None = None) -> "Study":
    from radnest.study.parallel import Workers
    from radnest.study.study import Study

    return Study(folder, Workers(jobs, scheduler=scheduler))


def _run_study(study: "Study", until: str, redraw_split: bool) -> None:
    """Run the study, and then say what each step found and where the results are."""
    findings = study.run(until, redraw_split)
    said_already = study.remarks_on_files()
    for step, sentences in findings.items():
        say("", step.capitalize())
        for sentence in sentences:
            if sentence not in said_already:
                say(f"  {sentence}")
    say("")
    if study.inputs.credit:
        say(study.inputs.credit)
    say(f"The results are in {study.folder.path}.")
