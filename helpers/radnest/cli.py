"""The command line. Each command imports what it needs, so that `--help` and `predict` start quickly."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from radnest import __version__
from radnest.errors import InputError, listing

if TYPE_CHECKING:
    from radnest.study.study import Study

app = typer.Typer(
    help="From MRI scans, tumour outlines and a spreadsheet to a leakage-free prediction model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyFolder = Annotated[Path, Argument(metavar="STUDY", help="The study's folder. It is made if need be.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="recommended, or a published workflow.")]
Structure = Annotated[
    list[str] | None, Option(metavar="NAME", help="The outline's name or label. Repeatable.")
]
Sequence = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The series to measure. Repeat it for several, or give all."),
]
Brain = Annotated[
    str | None, Option(metavar="NAME", help="A brain mask among the outlines; it clips the rim.")
]
Rim = Annotated[str | None, Option(metavar="NAME", help="An edited rim among the outlines.")]
Until = Annotated[str, Option(metavar="STEP", help="prepare, extract, train, explain or report.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting of the protocol.")
]
TestShare = Annotated[
    float | None, Option(metavar="SHARE", help="Share held out; 0 for nested validation alone.")
]
Repeats = Annotated[int | None, Option(metavar="N", help="Repeats of the nested validation.")]
Seed = Annotated[int | None, Option(metavar="N", help="Fixes every random choice.")]
Redraw = Annotated[bool, Option("--redraw-split", help="Draw the test set anew. The report will say so.")]


def _column(words: str) -> typer.models.OptionInfo:
    return Option(metavar="COLUMN", help=words)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"radnest {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def demo(
    folder: StudyFolder,
    preset: Preset = None,
    example: Annotated[str, Option(metavar="NAME", help="synthetic, sarcoma or meningioma.")] = "synthetic",
    patients: Annotated[
        int, Option(min=1, max=5000, metavar="N", help="Size of the synthetic cohort.")
    ] = 120,
    outcome: Annotated[str | None, _column("Another outcome, such as high_grade or brain_invasion.")] = None,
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


@app.command()
def run(
    folder: StudyFolder,
    table: Annotated[
        Path | None, Option(metavar="FILE", help="The clinical sheet, or ready-made features.")
    ] = None,
    outcome: Annotated[
        str | None, _column("A yes/no outcome. Without it, one is derived from volumes.")
    ] = None,
    scans: Annotated[
        list[Path] | None, Option(metavar="FOLDER_OR_ZIP", help="Adds a batch of scans.")
    ] = None,
    volumes: Annotated[Path | None, Option(metavar="FILE", help="Serial volumes, a row a scan.")] = None,
    id_: Annotated[str | None, Option("--id", metavar="COLUMN", help="Patient IDs.")] = None,
    positive: Annotated[
        str | None, Option(metavar="VALUE", help="The outcome that counts as the event.")
    ] = None,
    date: Annotated[str | None, _column("Treatment dates. The latest patients become the test set.")] = None,
    group: Annotated[str | None, _column("The patient, where one has several rows.")] = None,
    site: Annotated[str | None, _column("The hospital or scanner.")] = None,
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


@app.command()
def measure(
    scan: Annotated[Path, Argument(help="A NIfTI, NRRD or MHA file, or a DICOM folder or ZIP.")],
    mask: Annotated[
        Path | None, Argument(help="A mask, RTSTRUCT, DICOM SEG or Slicer segmentation, if not in SCAN.")
    ] = None,
    structure: Structure = None,
    sequence: Sequence = None,
    brain: Brain = None,
    rim: Rim = None,
    preset: Preset = None,
    params: Annotated[Path | None, Option(metavar="YAML", help="A PyRadiomics parameter file.")] = None,
    settings: Settings = None,
) -> None:
    """Print one scan's features as CSV."""
    from radnest.imaging.sources import Source
    from radnest.protocol import load_preset
    from radnest.protocol.pyradiomics import from_parameter_file
    from radnest.protocol.typed import reading_changes, typed_changes
    from radnest.sequences import extract_sequences, prepare_sequences

    if preset and params:
        raise InputError("Give either --preset or --params: each says how to measure.")
    protocol = from_parameter_file(params) if params else load_preset(preset or "recommended")
    reading = reading_changes(structure=structure, sequence=sequence, brain=brain, rim=rim)
    protocol = protocol.changed(reading | typed_changes(settings or ()))
    found = extract_sequences(prepare_sequences(Source.at(scan), Source.at(mask or scan), protocol), protocol)
    _say(*found.notes, *found.flags, f"Volume {found.volume_cm3:.3f} cm³; {found.grey_levels} grey levels.")
    print("feature,value", *(f"{name},{float(value)!r}" for name, value in found.features.items()), sep="\n")


@app.command()
def predict(
    model: Annotated[Path, Argument(help="A model.radnest file, or a study or bundle that holds one.")],
    scan: Annotated[
        Path | None, Option(metavar="PATH", help="One patient's scan, or their folder or ZIP.")
    ] = None,
    mask: Annotated[Path | None, Option(metavar="PATH", help="Its outline, if not in --scan.")] = None,
    scans: Annotated[Path | None, Option(metavar="FOLDER_OR_ZIP", help="Several patients' files.")] = None,
    table: Annotated[
        Path | None, Option(metavar="FILE", help="Clinical values, or ready-made features.")
    ] = None,
    patient: Annotated[
        str | None, Option(metavar="ID", help="Which row of the table --scan belongs to.")
    ] = None,
    structure: Structure = None,
    sequence: Sequence = None,
    brain: Brain = None,
    rim: Rim = None,
    perturbations: Annotated[
        int, Option(min=0, max=200, metavar="N", help="Add the range over N slightly different outlines.")
    ] = 0,
) -> None:
    """Print new patients' probabilities as CSV. Given only the model, say what it needs."""
    from radnest.cohort.new_patients import fields_for
    from radnest.cohort.writing import csv_text
    from radnest.model import predict as predicting
    from radnest.model.frozen import load_model

    if (mask and not scan) or (scan and scans) or (scan and not mask and _is_one_volume(scan)):
        raise InputError(
            "Give one patient's --scan together with its --mask, or several patients' as --scans."
        )
    frozen = load_model(model).reading(structure=structure, sequence=sequence, brain=brain, rim=rim)
    columns = [field.name for field in fields_for(frozen.recipe, frozen.sheet_columns)]
    sheet = [f"a sheet (--table) with the columns {listing(['id', *columns], 40)}"] * bool(columns)
    if scan:
        predictions = [predicting.predict_one(frozen, scan, mask or scan, table, patient)]
    elif scans:
        from tqdm import tqdm

        predictions = predicting.predict_scans(frozen, scans, table, tqdm)
    elif table:
        predictions = predicting.predict_table(frozen, table)
    else:
        needs = ["a scan and its outline (--scan and --mask, or --scans)"] * frozen.card.from_scans
        raise InputError(f"Nothing to predict from. This model needs {' and '.join(needs + sheet)}.")
    if sheet and not table:
        _say(f"This model also needs {sheet[0]}.")
    _say(
        f"The probability is that of “{frozen.card.labels[1]}”. Threshold: {frozen.predictor.threshold:.3f}."
    )
    shown = predicting.as_table(frozen, predictions)
    if perturbations:
        from radnest.model.spread import spread_table

        shown = shown.join(spread_table(frozen, predictions, perturbations))
    print(csv_text(shown), end="")


@app.command()
def notebooks(folder: Annotated[Path, Argument(help="Where to put them. It is made if need be.")]) -> None:
    """Copy the notebooks and the sheet templates out of the installed package."""
    from radnest.notebook.building import copy_out

    if present := copy_out(folder):
        _say(f"Already there, and left as they are: {listing(path.name for path in present)}.")
    _say(f"The notebooks and templates are in {folder}. Start with 00_whole_study.ipynb.")


@app.command()
def bundle(
    folder: Annotated[Path, Argument(metavar="STUDY", help="A study that has a model.")],
    file: Annotated[
        Path | None, Argument(help="The ZIP to write; bundle.zip in the study if not given.")
    ] = None,
) -> None:
    """Pack a study's protocol, model and aggregate tables for sharing, without patient data."""
    from radnest.study.bundle import write_bundle

    _say(f"The bundle is {write_bundle(_open(folder), file)}. Its README.txt says how to use it.")


@app.command()
def validate(
    model: Annotated[Path, Argument(help="A model.radnest file, or a study or bundle that holds one.")],
    folder: Annotated[Path, Argument(help="Where the results go. It is made if need be.")],
    table: Annotated[Path, Option(metavar="FILE", help="The new patients, with their outcomes.")],
    scans: Annotated[Path | None, Option(metavar="FOLDER_OR_ZIP", help="Their scans and outlines.")] = None,
    outcome: Annotated[str | None, _column("A yes/no outcome. Without it, as in the model's study.")] = None,
    positive: Annotated[
        str | None, Option(metavar="VALUE", help="The outcome that counts as the event.")
    ] = None,
    volumes: Annotated[Path | None, Option(metavar="FILE", help="Serial volumes, a row a scan.")] = None,
    id_: Annotated[str | None, Option("--id", metavar="COLUMN", help="Patient IDs.")] = None,
    group: Annotated[str | None, _column("The patient, where one has several rows.")] = None,
    structure: Structure = None,
    sequence: Sequence = None,
    brain: Brain = None,
    rim: Rim = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="How to read the sheet (table.*).")
    ] = None,
) -> None:
    """Test a frozen model on a new cohort with known outcomes. Nothing is refitted."""
    from radnest.protocol.typed import reading_changes, typed_changes
    from radnest.study.external import validate_externally
    from radnest.study.parallel import Workers

    columns = {"table.outcome": outcome, "table.positive": positive, "table.id": id_, "table.group": group}
    changes = {key: text for key, text in columns.items() if text}
    changes |= reading_changes(structure=structure, sequence=sequence, brain=brain, rim=rim)
    changes |= typed_changes(settings or ())
    _say(*validate_externally(model, folder, table, scans, volumes, changes, Workers()))
    _say(f"The results are in {folder}.")


def main() -> None:
    try:
        app(prog_name="radnest")
    except InputError as error:
        _say(str(error))
        sys.exit(2)
    except OSError as error:
        _say(f"{error.filename or 'A file'} could not be used: {error.strerror}. Finished work is kept.")
        sys.exit(2)


def _is_one_volume(path: Path) -> bool:
    from radnest.imaging.filenames import volume_suffix

    return volume_suffix(path.name) is not None


def _open(folder: Path, jobs: int | None = None, scheduler: str | None = None) -> "Study":
    from radnest.study.parallel import Workers
    from radnest.study.study import Study

    return Study(folder, Workers(jobs, scheduler=scheduler))


def _run(study: "Study", until: str, redraw_split: bool) -> None:
    for step, sentences in study.run(until, redraw_split).items():
        _say("", step.capitalize(), *(f"  {sentence}" for sentence in sentences))
    _say("", *filter(None, [study.inputs.credit]), f"The results are in {study.folder.path}.")


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
