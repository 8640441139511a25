"""Testing a frozen model on patients whose outcomes are known."""

import tempfile
from pathlib import Path

import ipywidgets as widgets

from radnest.app.controls import button, row, said
from radnest.app.panels.predicting import Predicting, fill
from radnest.app.sheets.new_columns import NewColumns
from radnest.app.stages import Stage
from radnest.app.widgets.download import DownloadButton
from radnest.app.widgets.file_input import FileInput
from radnest.cohort.new_patients import NewSheets
from radnest.errors import InputError
from radnest.study.sharing.external import validate_externally


def validation_panel(predicting: Predicting, stage: Stage) -> list[widgets.Widget]:
    """Take a cohort's files, match its columns to the model's, and give the verdict and the report."""
    model = predicting.model

    def unfold() -> None:
        stage.memory["opened"] = True
        stage.redraw()

    if not stage.memory.get("opened"):
        return [button("Test the model on my patients", unfold)]
    result = widgets.VBox()

    def outdated() -> None:
        result.children = ()

    def new_files(_: Path) -> None:
        outdated()
        columns.show(table.value)

    columns = NewColumns(model, with_outcomes=True, on_change=outdated)
    table = FileInput("Their sheet, with outcomes", predicting.folder, new_files)
    scans = FileInput("Their scans and outlines (a folder or ZIP)", predicting.folder, new_files)

    def validated() -> list[widgets.Widget]:
        if table.value is None or columns.sheets is None:
            raise InputError("Give the patients' sheet first.")
        if columns.has_questions:
            raise InputError("Answer the questions above first.")
        return _validated(predicting, columns.sheets, scans.value)

    files = [table]
    if model.card.from_scans:
        files.append(scans)
    return [*files, columns, button("Test the model", lambda: fill(result, validated), main=True), result]


def _validated(predicting: Predicting, sheets: NewSheets, scans: Path | None) -> list[widgets.Widget]:
    settings = sheets.settings
    stated = settings.model_dump(mode="json", exclude_defaults=True)
    stated["outcome"] = settings.outcome
    if settings.outcome in (None, predicting.model.protocol.table.outcome):
        stated["positive"] = settings.positive  # Under another header, the event must be named anew.
    changes = {f"table.{name}": value for name, value in stated.items()}

    results = Path(tempfile.mkdtemp(dir=predicting.folder))
    workers = predicting.session.workers
    verdict = validate_externally(predicting.path, results, sheets.paths, scans, None, changes, workers)
    files = ("report.html", "report.docx", "results/predictions.csv")
    return [said(verdict, "note"), row(*(DownloadButton(results / name) for name in files))]
