"""The commands that use a frozen model: `predict` and `validate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from radnest import options
from radnest.cli.shared import say, with_options
from radnest.errors import InputError, listing

if TYPE_CHECKING:
    from radnest.model.frozen import FrozenModel

ModelArgument = Annotated[Path, Argument(help="A model.radnest file, or a study or bundle that holds one.")]

_MOST_COLUMNS_LISTED = 40
_HOW_TO_READ = replace(options.SETTINGS, help="How to read the sheet (table.*).")
_COLUMN_OF_A_NEW_SHEET = replace(
    options.COLUMN, help='Say what a column is: "Alter: age", "Volume: mm3", "Ki67: x100", "Sex: 1=male".'
)


@with_options(
    options.SCAN,
    options.MASK,
    replace(options.SCANS, help="Several patients' scans and outlines."),
    options.TABLES,
    options.ID,
    _COLUMN_OF_A_NEW_SHEET,
    options.KEEP_ROWS,
    _HOW_TO_READ,
    options.PATIENT,
    *options.SCAN_NAME_OPTIONS,
    options.PERTURBATIONS,
    options.JOBS,
    options.SCHEDULER,
)
def predict(
    model: ModelArgument,
    *,
    scan: Path | None,
    mask: Path | None,
    scans: Path | None,
    table: list[Path] | None,
    id: str | None,
    column: list[str] | None,
    keep_rows: list[str] | None,
    settings: list[str] | None,
    patient: str | None,
    perturbations: int,
    jobs: int | None,
    scheduler: str | None,
    **names_in_files: Any,
) -> None:
    """Print new patients' predictions as CSV. Given only the model, say what it needs."""
    from radnest.api.predicting import new_sheets, predict_batch, predict_patient, tabulate_predictions
    from radnest.cohort.writing import csv_text
    from radnest.model.frozen import load_model
    from radnest.model.predict import predict_table

    _check_scan_options(scan, mask, scans)
    frozen = load_model(model, say).reading(**names_in_files)
    sheets = new_sheets(frozen, table or [], column or [], _reading_changes({"id": id}, keep_rows, settings))
    if scan:
        predictions = predict_patient(frozen, scan, mask or scan, sheets, patient, perturbations)
    elif scans:
        predictions = predict_batch(frozen, scans, sheets, perturbations, jobs, scheduler)
    elif sheets:
        predictions = predict_table(frozen, sheets)
    else:
        raise InputError(f"Nothing to predict from. This model needs {_describe_needs(frozen)}.")

    needed_sheet = _describe_needed_sheet(frozen)
    if needed_sheet and not table:
        say(f"This model also needs {needed_sheet}.")
    say(frozen.card.outcome_kind.explain_columns(frozen.predictor.link))
    print(csv_text(tabulate_predictions(frozen, predictions, perturbations)), end="")


@with_options(
    replace(
        options.TABLES, help="The new patients, with their outcomes. Several are joined by ID.", required=True
    ),
    options.SCANS,
    replace(options.OUTCOME, help="The column with the outcome. Without it, as in the model's study."),
    options.POSITIVE,
    *options.TIME_OPTIONS,
    replace(options.DATE, help="The column of treatment dates, from which other dates are counted."),
    options.VOLUMES,
    options.ID,
    options.GROUP,
    *options.SCAN_NAME_OPTIONS,
    _COLUMN_OF_A_NEW_SHEET,
    options.KEEP_ROWS,
    _HOW_TO_READ,
    options.JOBS,
    options.SCHEDULER,
)
def validate(
    model: ModelArgument,
    folder: Annotated[Path, Argument(help="Where the results go. It is made if need be.")],
    *,
    table: list[Path],
    column: list[str] | None,
    keep_rows: list[str] | None,
    scans: Path | None,
    volumes: Path | None,
    settings: list[str] | None,
    jobs: int | None,
    scheduler: str | None,
    **setting_options: Any,
) -> None:
    """Test a frozen model on a new cohort with known outcomes. Nothing is refitted."""
    from radnest.report.external import external_verdict
    from radnest.study.parallel import Workers
    from radnest.study.sharing.external import validate_externally

    changes = _reading_changes(setting_options, keep_rows, settings)
    workers = Workers(jobs, scheduler=scheduler)
    validation = validate_externally(model, folder, table, scans, volumes, changes, workers, column or [])
    verdict = external_verdict(validation)
    say(*verdict)
    say(f"The results are in {folder}.")


def _reading_changes(
    setting_options: dict[str, Any], keep_rows: list[str] | None, settings: list[str] | None
) -> dict[str, Any]:
    """Give the settings that the options stand for."""
    from radnest.cohort.columns.statements import rows_to_keep
    from radnest.protocol.typed import option_changes, typed_changes

    changes = option_changes(setting_options) | typed_changes(settings or ())
    if keep_rows:
        changes["table.keep_rows"] = rows_to_keep(keep_rows)
    return changes


def _check_scan_options(scan: Path | None, mask: Path | None, scans: Path | None) -> None:
    """Refuse a mask without its scan, a scan without its mask, and one scan together with a batch."""
    if scan is None:
        fit_together = mask is None
    elif scans:
        fit_together = False
    else:
        # A folder or a ZIP may hold the outline too. A single volume cannot.
        fit_together = mask is not None or not _is_one_volume(scan)
    if not fit_together:
        raise InputError(
            "Give one patient's --scan together with its --mask, or several patients' as --scans."
        )


def _is_one_volume(path: Path) -> bool:
    from radnest.imaging.files.filenames import volume_suffix

    return volume_suffix(path.name) is not None


def _describe_needs(model: "FrozenModel") -> str:
    """Say what a prediction with this model needs: scans, a sheet, or both."""
    needs = []
    if model.card.from_scans:
        needs.append("a scan and its outline (--scan and --mask, or --scans)")
    needed_sheet = _describe_needed_sheet(model)
    if needed_sheet:
        needs.append(needed_sheet)
    return " and ".join(needs)


def _describe_needed_sheet(model: "FrozenModel") -> str:
    """Say which columns the model needs in a sheet, or give "" if it needs none beside the outline."""
    from radnest.cohort.columns.form_fields import fields_for

    columns = [field.name for field in fields_for(model.recipe, model.sheet_columns) if not field.optional]
    if not columns:
        return ""
    return f"a sheet (--table) with the columns {listing(['id', *columns], _MOST_COLUMNS_LISTED)}"
