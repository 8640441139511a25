"""Testing a frozen model on patients whose outcomes are known."""

import tempfile
from pathlib import Path

import ipywidgets as widgets

from radnest.cohort.inspection import describe_columns
from radnest.errors import InputError
from radnest.notebook.controls import button, choice, row, said
from radnest.notebook.panels.predicting import Predicting
from radnest.notebook.stages import Stage
from radnest.notebook.widgets.download import DownloadButton
from radnest.notebook.widgets.file_input import FileInput
from radnest.protocol.cohort import TableSettings
from radnest.study.sharing.external import validate_externally


def validation_panel(predicting: Predicting, stage: Stage) -> list[widgets.Widget]:
    model, memory, folder = predicting.model, stage.memory, predicting.folder
    if not memory.get("opened"):
        return [button("Test the model on my patients", lambda: _remember(stage, opened=True))]
    parts: list[widgets.Widget] = [
        FileInput(
            "Their sheet, with outcomes", folder, lambda path: _new_sheet(stage, path), memory.get("table")
        )
    ]
    if model.card.from_scans:
        words = "Their scans and outlines (a folder or ZIP)"
        parts.append(FileInput(words, folder, lambda path: _remember(stage, scans=path), memory.get("scans")))
    if "table" not in memory:
        return parts
    try:
        parts += _columns(stage)
        if memory.pop("asked", False):
            parts += _validated(predicting, stage)
    except InputError as error:
        parts.append(stage.refuse(error))
    return [*parts, button("Test the model", lambda: _remember(stage, asked=True), main=True)]


def _remember(stage: Stage, **choices: object) -> None:
    stage.memory.update(choices)
    stage.redraw()


def _new_sheet(stage: Stage, path: Path) -> None:
    _remember(stage, table=path, id=None, outcome=None, positive=None)


def _columns(stage: Stage) -> list[widgets.Widget]:
    memory = stage.memory
    columns = {column.header: column for column in describe_columns(memory["table"], TableSettings())}
    usual: dict[str | None, str] = {None: "(as in the model's study)"}
    headers = usual | {header: header for header in columns}
    parts = [
        choice("Patient ID", headers, memory["id"], lambda name: _remember(stage, id=name)),
        choice(
            "Outcome", headers, memory["outcome"], lambda name: _remember(stage, outcome=name, positive=None)
        ),
    ]
    if memory["outcome"]:
        values = usual | {value: value for value in columns[memory["outcome"]].values}
        parts.append(
            choice("The event is", values, memory["positive"], lambda one: _remember(stage, positive=one))
        )
    return parts


def _validated(predicting: Predicting, stage: Stage) -> list[widgets.Widget]:
    memory, results = stage.memory, Path(tempfile.mkdtemp(dir=predicting.folder))
    changes = {f"table.{name}": memory[name] for name in ("id", "outcome", "positive") if memory[name]}
    workers = predicting.session.workers
    verdict = validate_externally(
        predicting.path, results, memory["table"], memory.get("scans"), None, changes, workers
    )
    files = ("report.html", "report.docx", "results/predictions.csv")
    return [said(verdict, "note"), row(*(DownloadButton(results / name) for name in files))]
