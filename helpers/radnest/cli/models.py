"""The commands that use a frozen model."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radnest.cli.shared import (
    Brain,
    Jobs,
    Rim,
    Scheduler,
    Sequence,
    Structure,
    column,
    say,
)
from radnest.errors import InputError, listing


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
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Print new patients' probabilities as CSV. Given only the model, say what it needs."""
    from radnest.cohort.new_patients import fields_for
    from radnest.cohort.writing import csv_text
    from radnest.model import predict as predicting
    from radnest.model.frozen import load_model
    from radnest.model.prediction import prediction_table
    from radnest.model.spread import spread_table, with_spread

    if (mask and not scan) or (scan and scans) or (scan and not mask and _is_one_volume(scan)):
        raise InputError(
            "Give one patient's --scan together with its --mask, or several patients' as --scans."
        )
    frozen = load_model(model).reading(structure=structure, sequence=sequence, brain=brain, rim=rim)
    columns = [field.name for field in fields_for(frozen.recipe, frozen.sheet_columns)]
    sheet = [f"a sheet (--table) with the columns {listing(['id', *columns], 40)}"] * bool(columns)
    finish = partial(with_spread, count=perturbations)
    if scan:
        predictions = [finish(frozen, predicting.predict_one(frozen, scan, mask or scan, table, patient))]
    elif scans:
        from radnest.study.batch_prediction import on_workers
        from radnest.study.parallel import Workers

        run = partial(on_workers, Workers(jobs, scheduler=scheduler))
        predictions = predicting.predict_scans(frozen, scans, table, run, finish)
    elif table:
        predictions = predicting.predict_table(frozen, table)
    else:
        needs = ["a scan and its outline (--scan and --mask, or --scans)"] * frozen.card.from_scans
        raise InputError(f"Nothing to predict from. This model needs {' and '.join(needs + sheet)}.")
    if sheet and not table:
        say(f"This model also needs {sheet[0]}.")
    target, threshold = frozen.card.outcome_kind.target, frozen.predictor.link.threshold
    say(f"The probability is that of “{target}”. Threshold: {threshold:.3f}.")
    shown = prediction_table(frozen, predictions)
    if perturbations:
        shown = shown.join(spread_table(predictions))
    print(csv_text(shown), end="")


def validate(
    model: Annotated[Path, Argument(help="A model.radnest file, or a study or bundle that holds one.")],
    folder: Annotated[Path, Argument(help="Where the results go. It is made if need be.")],
    table: Annotated[Path, Option(metavar="FILE", help="The new patients, with their outcomes.")],
    scans: Annotated[Path | None, Option(metavar="FOLDER_OR_ZIP", help="Their scans and outlines.")] = None,
    outcome: Annotated[str | None, column("A yes/no outcome. Without it, as in the model's study.")] = None,
    positive: Annotated[
        str | None, Option(metavar="VALUE", help="The outcome that counts as the event.")
    ] = None,
    volumes: Annotated[Path | None, Option(metavar="FILE", help="Serial volumes, a row a scan.")] = None,
    id_: Annotated[str | None, Option("--id", metavar="COLUMN", help="Patient IDs.")] = None,
    group: Annotated[str | None, column("The patient, where one has several rows.")] = None,
    structure: Structure = None,
    sequence: Sequence = None,
    brain: Brain = None,
    rim: Rim = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="How to read the sheet (table.*).")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Test a frozen model on a new cohort with known outcomes. Nothing is refitted."""
    from radnest.protocol.typed import reading_changes, typed_changes
    from radnest.study.parallel import Workers
    from radnest.study.sharing.external import validate_externally

    columns = {"table.outcome": outcome, "table.positive": positive, "table.id": id_, "table.group": group}
    changes = {key: text for key, text in columns.items() if text}
    changes |= reading_changes(structure=structure, sequence=sequence, brain=brain, rim=rim)
    changes |= typed_changes(settings or ())
    say(
        *validate_externally(
            model, folder, table, scans, volumes, changes, Workers(jobs, scheduler=scheduler)
        )
    )
    say(f"The results are in {folder}.")


def _is_one_volume(path: Path) -> bool:
    from radnest.imaging.files.filenames import volume_suffix

    return volume_suffix(path.name) is not None
