"""Giving the study its sheet and its scans."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path, PureWindowsPath

import ipywidgets as widgets

from radnest.app.controls import button, row, said
from radnest.app.session import Session
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.picking_rows import row_controls
from radnest.app.sheets.wording import plain
from radnest.app.stages import Stage, Waiting
from radnest.app.widgets.download import DownloadButton
from radnest.app.widgets.file_input import FileInput
from radnest.cohort.templates import write_templates
from radnest.errors import InputError, counted
from radnest.protocol.cohort import TableSettings
from radnest.study.records.inputs import KeptSheet
from radnest.study.sharing.bundle import read_shared_protocol

UPLOADS = "uploads"


def files_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    study = session.study
    if study.inputs.example:
        return [
            said("The example brings its own files. For yours, press “Start a study on my own files” above.")
        ]
    uploads, inputs = study.folder.path / UPLOADS, study.inputs
    sheets = widgets.VBox()
    batches = widgets.VBox()

    def refresh() -> None:
        sheets.children = _sheets(session, stage, refresh)
        batches.children = _batches(session, stage)

    def taking(use: Callable[[Path], None]) -> Callable[[Path], None]:
        def take(path: Path) -> None:
            use(path)
            session.changed(stage, itself=False)

        return take

    def use_table(path: Path) -> None:
        _refuse_a_folder(path)
        further_tables = study.inputs.further_tables
        study.use_table(path)
        others = [sheet for sheet in further_tables if sheet.place != study.folder.place_of(path)]
        study.inputs = study.inputs.but(further_tables=tuple(others))

    def add_table(path: Path) -> None:
        _refuse_a_folder(path)
        study.add_table(path)

    table, volumes = (
        study.folder.locate(sheet.place) if sheet else None for sheet in (inputs.table, inputs.volumes)
    )

    def use_protocol(path: Path) -> None:
        study.protocol = read_shared_protocol(path)

    def further(label: str, use: Callable[[Path], None], given: Path | None = None) -> FileInput:
        return FileInput(label, uploads, taking(use), given)

    serial = partial(further, "Serial volumes, a row a scan", study.use_volumes, volumes)
    reader = partial(
        further, "A second reader's outlines (a folder or ZIP, named by patient ID)", study.use_second_masks
    )
    shared = partial(
        further, "Their bundle.zip or protocol.yaml. It replaces the choices below", use_protocol
    )
    joined = partial(further, "A further sheet, which is joined to the first by patient ID", add_table)
    session.refresh_files = refresh
    refresh()
    return [
        *(said(remark, "doubt") for remark in study.misreadings() + study.remarks_on_files()),
        FileInput("The sheet of patients (Excel or CSV)", uploads, taking(use_table), table),
        row(
            said("No sheet yet? Fill in ours:"),
            DownloadButton(write_templates(study.folder.path / "work/templates")[0]),
        ),
        _on_request("I have a further sheet about these patients", joined),
        sheets,
        FileInput("Scans and outlines (a folder or ZIP)", uploads, taking(study.add_scans)),
        batches,
        serial() if volumes else _on_request("I have follow-up volumes in a second sheet", serial),
        _second_reader(session, stage) or _on_request("I have a second reader's outlines", reader),
        _on_request("I want to repeat a colleague's study", shared),
    ]


def _refuse_a_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError("Give one sheet at a time here. Scans go in the box for scans.")


def _sheets(session: Session, stage: Stage, refresh: Callable[[], None]) -> list[widgets.Widget]:
    """List the further sheets, say who is in only one of the files, and offer the choice of rows."""
    study = session.study

    def take_out(sheet: KeptSheet) -> None:
        others = [other for other in study.inputs.further_tables if other.place != sheet.place]
        study.inputs = study.inputs.but(further_tables=tuple(others))
        session.changed(stage)

    parts = []
    for sheet in study.inputs.further_tables:
        words = said(f"Further sheet: {PureWindowsPath(sheet.place).name}")
        parts.append(row(words, button("Take this sheet out", partial(take_out, sheet))))
    try:
        inspection = session.inspection()
    except (Waiting, InputError, OSError):  # The panel of columns says why.
        return parts

    def save(settings: TableSettings) -> None:
        session.choose_table(stage, inspection.settings, settings, itself=False)

    if inspection.notes_on_files:
        is_everyone_matched = inspection.sheet is not None and inspection.sheet.is_in_every_file.all()
        parts.append(said(map(plain, inspection.notes_on_files), "note" if is_everyone_matched else "doubt"))
    return parts + row_controls(SheetEditor(inspection, save, refresh, stage.memory))


def _on_request(words: str, make: Callable[[], widgets.Widget]) -> widgets.Widget:
    box = widgets.VBox()
    box.children = (button(words, lambda: setattr(box, "children", (make(),))),)
    return box


def _second_reader(session: Session, stage: Stage) -> widgets.Widget | None:
    def forget() -> None:
        session.study.use_second_masks(None)
        session.changed(stage)

    if place := session.study.inputs.second_masks:
        return row(said(f"Second reader: {Path(place).name}"), button("Take the second reader out", forget))
    return None


def _batches(session: Session, stage: Stage) -> list[widgets.Widget]:
    study = session.study

    def forget(place: str) -> None:
        study.remove_scans(place)
        session.changed(stage)

    lines = []
    for place in study.inputs.scans:
        state = "" if study.folder.locate(place).exists() else " (files gone; prepared images kept)"
        words = said(f"Batch of scans: {Path(place).name}{state}")
        lines.append(row(words, button("Take out of the study", lambda place=place: forget(place))))  # type: ignore[misc]
    return lines or [said("No scans are needed if the sheet already holds image features.", "quiet")]


def freeing_space(session: Session, stage: Stage) -> list[widgets.Widget]:
    """Offer to delete the uploaded copies. Files that were picked where they lie are never touched."""
    study, patients = session.study, session.patients()
    uploads = (study.folder.path / UPLOADS).absolute()
    sheets = [study.folder.locate(sheet.place) for sheet in study.inputs.sheets]
    copies = [
        path
        for path in map(study.folder.locate, study.inputs.scans)
        if path.exists() and path.resolve().is_relative_to(uploads.resolve())
        if not any(sheet.is_relative_to(path) for sheet in sheets)
    ]
    if not copies:
        return []

    def delete() -> None:
        for path in copies:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        session.patients(afresh=True)
        stage.redraw()

    unused = len(patients.joined.only_in_scans) + sum(
        map(bool, map(patients.scan_problem, patients.joined.files))
    )
    caution = f" So would {counted(unused, 'patient')} who could not be prepared." if unused else ""
    words = f"Short of space? Delete the uploads. Another structure or preset would need them again.{caution}"
    return [row(said(words, "quiet"), button("Delete the uploaded scans", delete))]
