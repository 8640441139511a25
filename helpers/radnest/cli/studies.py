"""The commands that work on a study folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from radnest.cli.shared import (
    Brain,
    Jobs,
    Preset,
    Redraw,
    Repeats,
    Rim,
    Scheduler,
    Seed,
    Sequence,
    Settings,
    Structure,
    StudyFolder,
    TestShare,
    Until,
    column,
    say,
)

if TYPE_CHECKING:
    from radnest.study.study import Study


def demo(
    folder: StudyFolder,
    preset: Preset = None,
    example: Annotated[str, Option(metavar="NAME", help="synthetic, sarcoma or meningioma.")] = "synthetic",
    patients: Annotated[
        int, Option(min=1, max=5000, metavar="N", help="Size of the synthetic cohort.")
    ] = 120,
    outcome: Annotated[str | None, column("Another outcome, such as high_grade or brain_invasion.")] = None,
    sequence: Sequence = None,
    test_share: TestShare = None,
    repeats: Repeats = None,
    seed: Seed = None,
    until: Until = "report",
    redraw_split: Redraw = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    settings: Settings = None,
) -> None:
    """Run a whole study on a synthetic cohort, or on a public example."""
    from radnest.examples.studies import use_example
    from radnest.study.options import apply_options

    study = _open(folder, jobs, scheduler)
    apply_options(
        study, preset, assignments=settings or (), outcome=outcome, sequence=",".join(sequence or ()),
        test_share=test_share, repeats=repeats, seed=seed,
    )  # fmt: skip
    use_example(study, example, patients)
    _run(study, until, redraw_split)


def run(
    folder: StudyFolder,
    table: Annotated[
        Path | None, Option(metavar="FILE", help="The clinical sheet, or ready-made features.")
    ] = None,
    outcome: Annotated[
        str | None, column("A yes/no outcome. Without it, one is derived from volumes.")
    ] = None,
    scans: Annotated[
        list[Path] | None, Option(metavar="FOLDER_OR_ZIP", help="Adds a batch of scans.")
    ] = None,
    volumes: Annotated[Path | None, Option(metavar="FILE", help="Serial volumes, a row a scan.")] = None,
    id_: Annotated[str | None, Option("--id", metavar="COLUMN", help="Patient IDs.")] = None,
    positive: Annotated[
        str | None, Option(metavar="VALUE", help="The outcome that counts as the event.")
    ] = None,
    date: Annotated[str | None, column("Treatment dates. The latest patients become the test set.")] = None,
    group: Annotated[str | None, column("The patient, where one has several rows.")] = None,
    site: Annotated[str | None, column("The hospital or scanner.")] = None,
    predictors: Annotated[
        str | None, Option(metavar="all|COLUMN,...", help="Further columns to use.")
    ] = None,
    structure: Structure = None,
    sequence: Sequence = None,
    brain: Brain = None,
    rim: Rim = None,
    second_masks: Annotated[
        Path | None, Option(metavar="FOLDER_OR_ZIP", help="A second reader's outlines, of some or all.")
    ] = None,
    no_second_masks: Annotated[
        bool, Option("--no-second-masks", help="Take those out of the study.")
    ] = False,
    exclude: Annotated[list[str] | None, Option(metavar="ID[:REASON]", help="Leave a patient out.")] = None,
    include: Annotated[list[str] | None, Option(metavar="ID", help="Take a left-out patient back.")] = None,
    preset: Preset = None,
    protocol: Annotated[
        Path | None, Option(metavar="FILE", help="Another study's protocol.yaml or bundle, to repeat it.")
    ] = None,
    test_share: TestShare = None,
    repeats: Repeats = None,
    seed: Seed = None,
    until: Until = "report",
    redraw_split: Redraw = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    settings: Settings = None,
) -> None:
    """Run a study, or carry one on. Options that are left out keep the study's own settings."""
    from radnest.study.options import apply_options

    study = _open(folder, jobs, scheduler)
    if no_second_masks:
        study.use_second_masks(None)
    apply_options(
        study, preset, table, volumes, scans or (), exclude or (), include or (), settings or (),
        id=id_, outcome=outcome, positive=positive, date=date, group=group, site=site, predictors=predictors,
        structure=",".join(structure or ()), sequence=",".join(sequence or ()),
        brain=brain, rim=rim, second_masks=second_masks,
        test_share=test_share, repeats=repeats, seed=seed, protocol=protocol,
    )  # fmt: skip
    _run(study, until, redraw_split)


def bundle(
    folder: Annotated[Path, Argument(metavar="STUDY", help="A study that has a model.")],
    file: Annotated[
        Path | None, Argument(help="The ZIP to write; bundle.zip in the study if not given.")
    ] = None,
) -> None:
    """Pack a study's protocol, model and aggregate tables for sharing, without patient data."""
    from radnest.study.sharing.bundle import write_bundle

    say(f"The bundle is {write_bundle(_open(folder), file)}. Its README.txt says how to use it.")


def _open(folder: Path, jobs: int | None = None, scheduler: str | None = None) -> "Study":
    from radnest.study.parallel import Workers
    from radnest.study.study import Study

    return Study(folder, Workers(jobs, scheduler=scheduler))


def _run(study: "Study", until: str, redraw_split: bool) -> None:
    for step, sentences in study.run(until, redraw_split).items():
        say("", step.capitalize(), *(f"  {sentence}" for sentence in sentences))
    say("", *filter(None, [study.inputs.credit]), f"The results are in {study.folder.path}.")
