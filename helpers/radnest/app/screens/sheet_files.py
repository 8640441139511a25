"""This module has the parts of the screen of files that are about sheets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from radnest.app.application import App
from radnest.app.background.questions import NotReadyError
from radnest.app.jobs.intake import check_sheet
from radnest.app.widgets.file_box import file_box
from radnest.app.widgets.parts import Part, button, column, heading, piece, row, said
from radnest.cohort.inspection import Inspection
from radnest.cohort.log import Question
from radnest.cohort.reading.tables import Table
from radnest.cohort.templates import write_templates
from radnest.errors import InputError, counted
from radnest.protocol.cohort import TableSettings
from radnest.report.plain_words import plain, plain_sentences
from radnest.study.records.inputs import KeptSheet
from radnest.study.study import Study


def main_sheet(app: App) -> list[Part]:
    """Give the study's sheets of patients, each with what was read of it, or else the box for the first."""
    workspace = app.workspace
    inputs = workspace.study.inputs
    if inputs.table is None:
        template = button(
            "No sheet yet? Download ours and fill it in", partial(_download_template, app), "link"
        )
        return [
            _box(app, "sheet", "An Excel or CSV file, with a row for each patient or lesion", _use_main),
            row(template),
        ]

    inspection = _reading(app)
    lines = [_line(app, inputs.table, 0, inspection, _take_main_out)]
    for position, sheet in enumerate(inputs.further_tables, 1):
        lines.append(_line(app, sheet, position, inspection, partial(_take_further_out, sheet)))
    if inputs.volumes:
        lines.append(_line(app, inputs.volumes, None, inspection, lambda study: study.use_volumes(None)))
    parts = [column(*lines), said(plain_sentences(inspection.notes_on_files) if inspection else [], "note")]
    if workspace.memory.get("replacing"):
        parts.append(_box(app, "sheet", "The corrected sheet. Your choices of columns are kept", _use_main))
    return parts


def further_sheets(app: App) -> list[Part]:
    """Give the boxes for a sheet that is joined by ID, and for serial volumes."""
    if app.workspace.study.inputs.table is None:
        return []
    parts = [
        heading("A further sheet about the same patients"),
        _box(app, "further sheet", "It is joined to the first by the patients' IDs", Study.add_table),
    ]
    if app.workspace.study.inputs.volumes is None:
        parts += [
            heading("Follow-up volumes in a sheet of their own"),
            _box(app, "volumes", "A row for each scan: the ID, the date and the volume", Study.use_volumes),
        ]
    return parts


def _reading(app: App) -> Inspection | None:
    try:
        return app.workspace.inspection()
    except NotReadyError:
        return None
    except InputError as error:  # The sheet is gone, and can be replaced or taken out.
        return Inspection(app.workspace.study.protocol.table, questions=[Question("", str(error))])


def _box(app: App, key: str, label: str, use: Callable[[Study, Path], None]) -> Part:
    workspace = app.workspace

    def accept(path: Path) -> None:
        earlier = [workspace.study.folder.locate(sheet.place) for sheet in workspace.study.inputs.sheets]
        workspace.change(lambda study: use(study, path))
        workspace.notes.unseen_steps = {"columns", "outcome"}
        workspace.save_notes()
        if workspace.memory.pop("replacing", None):
            news = f"The study now reads your new {path.name}."
            if workspace.study.folder.has_run("train"):
                news += " If any value in use differs, the model has to be trained again."
            app.panel.tell(said(news, "good"))
        for old in earlier:
            workspace.delete_if_unused(old)

    def take(path: Path) -> None:
        discard = partial(workspace.delete_if_unused, path)
        app.panel.start(
            "Reading the sheet", check_sheet, path, then=lambda _: accept(path), on_failure=discard
        )

    return file_box(app.panel, workspace.memory, key, label, workspace.uploads, take)


def _use_main(study: Study, path: Path) -> None:
    others = [sheet for sheet in study.inputs.further_tables if sheet.place != study.folder.place_of(path)]
    study.use_table(path)
    study.inputs = study.inputs.but(further_tables=tuple(others))


def _take_main_out(study: Study) -> None:
    study.inputs = study.inputs.but(table=None, further_tables=())
    study.protocol = study.protocol.model_copy(update={"table": TableSettings()})


def _take_further_out(sheet: KeptSheet, study: Study) -> None:
    others = [other for other in study.inputs.further_tables if other.place != sheet.place]
    study.inputs = study.inputs.but(further_tables=tuple(others))


def _line(
    app: App,
    sheet: KeptSheet,
    position: int | None,
    inspection: Inspection | None,
    take_out: Callable[[Study], None],
) -> Part:
    """Give one sheet's line. `position` is its place among the joined sheets, or None for the volumes."""
    workspace = app.workspace
    path = workspace.study.folder.locate(sheet.place)
    is_main = position == 0

    def remove() -> None:
        earlier = [workspace.study.folder.locate(one.place) for one in workspace.study.inputs.sheets]
        workspace.change(take_out)
        workspace.memory.pop("replacing", None)
        for old in earlier:
            workspace.delete_if_unused(old)

    def replace() -> None:
        workspace.memory["replacing"] = not workspace.memory.get("replacing")

    question = f"Take {path.name} out of the study?"
    if is_main:
        question += (
            " Your choices of columns and outcome go with it, and so does any sheet that is joined to it."
        )
    buttons = [
        button(
            "Take out", partial(app.panel.confirm, question, "Take the sheet out", remove), key=sheet.place
        )
    ]
    if is_main:
        buttons.insert(0, button("Keep it" if workspace.memory.get("replacing") else "Replace", replace))
    facts, state = _what_was_read(position, inspection)
    return row(piece("item", path.name, facts, state), *buttons, classes="rn-item", key=sheet.place)


def _what_was_read(position: int | None, inspection: Inspection | None) -> tuple[str, str]:
    """Give a sentence on a sheet, and "good" only if its table was found and understood."""
    if inspection is None:
        return "Reading…", "waiting"
    table = None
    if position is None and inspection.serial_volumes:
        table = inspection.serial_volumes.table
    elif position is not None and inspection.tables:
        table = inspection.tables[position]
    if table is None:
        reasons = [plain(question.text) for question in inspection.questions if not question.column]
        if inspection.files:
            reasons = [*reasons[:1], "The next steps ask how to read it."]
        return " ".join(reasons), "doubt"
    size = size_of(table)
    if position is None:
        serial = inspection.serial_volumes
        if not (serial and serial.has("scan_date") and serial.has("volume_cm3")):
            return (
                f"{size}, but no dates and volumes were recognised. The step Outcome asks for them.",
                "doubt",
            )
        return f"Follow-up volumes: {size}", "good"
    return size, "good"


def size_of(table: Table) -> str:
    """Give the number of a table's rows and columns, in words."""
    return f"{counted(len(table), 'row')} and {counted(len(table.headers), 'column')}"


def _download_template(app: App) -> None:
    template = write_templates(app.panel.scratch / "templates")[0]
    app.panel.download(template.name, template.read_bytes())
