"""These screens take new patients through Files, Columns and Outlines, to predict or to test a model."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from radnest.app.application import App, Screen
from radnest.app.background.questions import NotReadyError
from radnest.app.jobs.intake import check_sheet
from radnest.app.jobs.new_sheets import NewReading, read_new_sheets
from radnest.app.jobs.predicting import (
    BatchPredictions,
    draw_outlines,
    look_at_batch,
    predict_batch,
    validate,
)
from radnest.app.screens.gallery import picture_card
from radnest.app.screens.predict.names import name_controls, names_chosen
from radnest.app.screens.predict.state import GivenCohort, chosen_model, discard, model_stamp, state_of
from radnest.app.screens.sheet_files import size_of
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.new_columns import new_columns
from radnest.app.widgets.file_box import file_box, name_of
from radnest.app.widgets.parts import Part, button, column, folded, heading, paged, piece, row, said
from radnest.cohort.columns.form_fields import fields_for
from radnest.cohort.new_patients import NewSheets
from radnest.cohort.writing import workbook_bytes
from radnest.errors import InputError, counted
from radnest.imaging.loading import NamesInFiles
from radnest.model.frozen import FrozenModel
from radnest.protocol.cohort import TableSettings
from radnest.protocol.typed import option_changes
from radnest.report.plain_words import plain_sentences

_CARDS_A_PAGE = 8
_REPORT_FILES = {
    "report.html": "Download the report",
    "report.docx": "Download it for Word",
    "results/predictions.csv": "Download the predictions",
}


def draw(app: App) -> Screen:
    """Give the screen for the present step."""
    state = state_of(app)
    steps = ["model", *steps_of(app)]
    if state.step not in steps or (state.step != "files" and _what_is_missing(app)):
        state.step = "files"
    draw_step = {"files": _files, "columns": _columns, "outlines": _outlines, "results": _results}[state.step]
    screen = draw_step(app, state.cohorts[state.task], chosen_model(app).model)
    screen.back = partial(setattr, state, "step", steps[steps.index(state.step) - 1])
    return screen


def steps_of(app: App) -> dict[str, str]:
    """Give the steps' labels. Columns needs a sheet, and Outlines needs scans."""
    state = state_of(app)
    given = state.cohorts[state.task]
    steps = {"files": "Files", "columns": "Columns", "outlines": "Outlines", "results": "Results"}
    if given.scans and not given.sheets:
        del steps["columns"]
    if given.sheets and not given.scans:
        del steps["outlines"]
    return steps


def _go_on(app: App) -> None:
    state = state_of(app)
    steps = list(steps_of(app))
    state.step = steps[steps.index(state.step) + 1]


def _what_is_missing(app: App) -> str:
    state = state_of(app)
    given = state.cohorts[state.task]
    model = chosen_model(app).model
    needs_values = any(not field.optional for field in fields_for(model.recipe, model.sheet_columns))
    if model.card.from_scans and not given.scans:
        return "Give the patients' scans and outlines first."
    if not given.sheets and (needs_values or state.task == "test"):
        return "Give the patients' sheet first."
    return ""


# Files


def _files(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    is_a_test = state_of(app).task == "test"

    def go_on() -> None:
        app.panel.refuse_if_busy()
        if _what_is_missing(app):
            raise InputError(_what_is_missing(app))
        _go_on(app)

    parts = [column(*_sheets(app, given, model))]
    if model.card.from_scans:
        parts.append(column(heading("Their scans and outlines"), _scans(app, given)))
    if given.sheets:
        parts.append(folded("More options", given.memory, partial(_further_sheets, app, given)))
    lead = "Your own headers, units and codes will do. The next step matches them to the model's."
    title = "Add the patients whose outcomes you know" if is_a_test else "Add the new patients"
    return Screen(title, lead, parts, button("Continue", go_on, "main"))


def _sheet_box(app: App, given: GivenCohort, key: str, label: str, keep: Callable[[Path], None]) -> Part:
    def take(path: Path) -> None:
        app.panel.start(
            "Reading the sheet",
            check_sheet,
            path,
            then=lambda _: keep(path),
            on_failure=partial(discard, app, path),
        )

    return file_box(app.panel, given.memory, f"{state_of(app).task} {key}", label, app.panel.scratch, take)


def _line(app: App, path: Path, facts: str, state: str, forget: Callable[[], None]) -> Part:
    def take_out() -> None:
        app.panel.refuse_if_busy()
        forget()
        discard(app, path)

    ask = partial(
        app.panel.confirm, f"Take {name_of(path)} out? Any result goes with it.", "Take it out", take_out
    )
    return row(
        piece("item", name_of(path), facts, state),
        button("Take out", ask, key=str(path)),
        classes="rn-item",
        key=str(path),
    )


def _sheets(app: App, given: GivenCohort, model: FrozenModel) -> list[Part]:
    unit = "lesion" if model.protocol.scans.lesions == "each" else "patient"
    if not given.sheets:
        label = f"An Excel or CSV file, with a row for each {unit}"
        empty = button(
            "Download an empty sheet with the columns that are needed",
            partial(_empty_sheet, app, model),
            "link",
        )
        return [
            heading("Their sheet"),
            _sheet_box(app, given, "sheet", label, given.sheets.append),
            row(empty),
        ]

    def forget(path: Path) -> None:
        given.sheets.remove(path)
        given.settings = None

    try:
        tables = _reading(app, given, model).inspection.tables
    except NotReadyError:
        tables = []
    lines = []
    for position, path in enumerate(given.sheets):
        facts, state = "", "waiting"
        if tables:
            facts = size_of(tables[position])
            state = "good"
        lines.append(_line(app, path, facts, state, partial(forget, path)))
    if given.volumes:
        lines.append(
            _line(app, given.volumes, "Follow-up volumes", "", partial(setattr, given, "volumes", None))
        )
    return [heading("Their sheet"), *lines]


def _further_sheets(app: App, given: GivenCohort) -> list[Part]:
    label = "It is joined to the first by the patients' IDs"
    parts = [heading("A further sheet"), _sheet_box(app, given, "further sheet", label, given.sheets.append)]
    if state_of(app).task == "test" and not given.volumes:
        label = "A row for each scan: the ID, the date and the volume"
        parts += [
            heading("Follow-up volumes"),
            _sheet_box(app, given, "volumes", label, partial(setattr, given, "volumes")),
        ]
    return parts


def _empty_sheet(app: App, model: FrozenModel) -> None:
    names = [field.name for field in fields_for(model.recipe, model.sheet_columns) if not field.optional]
    if model.protocol.scans.lesions == "each":
        names.insert(0, "lesion")
    app.panel.download(
        "new_patients.xlsx", workbook_bytes({"Patients": pd.DataFrame(columns=["id", *names])})
    )


def _scans(app: App, given: GivenCohort) -> Part:
    def take(path: Path) -> None:
        def keep(found: dict[str, NamesInFiles]) -> None:
            given.scans = path
            given.memory["names in", path] = found

        app.panel.start(
            "Looking through the scans",
            look_at_batch,
            path,
            then=keep,
            on_failure=partial(discard, app, path),
        )

    def forget() -> None:
        given.scans = None
        given.names.clear()

    if given.scans is None:
        label = "A folder or ZIP, with a folder for each patient that is named with their ID"
        return file_box(
            app.panel, given.memory, f"{state_of(app).task} scans", label, app.panel.scratch, take, True
        )
    facts = f"{counted(len(_names_in_files(app, given)), 'patient')} with a scan and an outline"
    return _line(app, given.scans, facts, "good", forget)


def _names_in_files(app: App, given: GivenCohort) -> dict[str, NamesInFiles]:
    """Give what each patient's files hold. Scans that the form named have not been looked at yet."""
    known = given.memory.get(("names in", given.scans))
    return known or app.panel.ask("batch", given.scans, look_at_batch, given.scans)


# Columns and outlines


def _new_sheets(app: App, given: GivenCohort, model: FrozenModel) -> NewSheets:
    with_outcomes = state_of(app).task == "test"
    settings = given.settings or TableSettings()
    if given.settings is None and with_outcomes:
        study = model.protocol.table
        settings = TableSettings(
            outcome=study.outcome, positive=study.positive, volumes_columns=study.volumes_columns
        )
    return NewSheets(list(given.sheets), settings, with_outcomes, given.volumes)


def _reading(app: App, given: GivenCohort, model: FrozenModel) -> NewReading:
    sheets = _new_sheets(app, given, model)
    return app.panel.ask("new sheets", (model_stamp(app), sheets), read_new_sheets, model, sheets)


def _columns(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    reading = _reading(app, given, model)
    editor = SheetEditor(reading.inspection, partial(setattr, given, "settings"), given.memory)

    def go_on() -> None:
        if reading.inspection.questions:
            raise InputError("Answer the questions at the top first.")
        _go_on(app)

    parts = new_columns(editor, model, reading, with_outcomes=state_of(app).task == "test")
    return Screen(
        "Match the columns",
        "Check that each thing that the model needs has your column for it.",
        parts,
        button("Continue", go_on, "main"),
    )


def _outlines(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    controls = name_controls(model, given, list(_names_in_files(app, given).values()))
    names = names_chosen(app, model, given)

    def gallery() -> list[Part]:
        key = (model_stamp(app), given.scans, names)
        cards = app.panel.ask("new outlines", key, draw_outlines, model.reading(**names), given.scans)
        shown, pages = paged(cards, _CARDS_A_PAGE, given.memory, "outlines")
        return [
            pages,
            column(*(column(picture_card(card), classes="rn-case") for card in shown), classes="rn-gallery"),
        ]

    parts = [column(*controls), app.panel.steady("new outlines", gallery, "Drawing the outlines…")]
    lead = "The orange line should follow the tumour's edge."
    return Screen("Check the outlines", lead, parts, button("Continue", partial(_go_on, app), "main"))


# Results


def _results(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    is_a_test = state_of(app).task == "test"
    sheets = _new_sheets(app, given, model) if given.sheets else None
    names = names_chosen(app, model, given)
    inputs = (model_stamp(app), given.scans, sheets, names)
    result = given.result_for(inputs)
    title = "Does the model hold for your patients?" if is_a_test else "The predictions"

    def start() -> None:
        if sheets and _reading(app, given, model).inspection.questions:
            raise InputError("There are open questions in the step Columns.")
        if not is_a_test:
            arguments = (model.reading(**names), given.scans, sheets)
            app.panel.start(
                "Predicting",
                predict_batch,
                *arguments,
                then=lambda made: setattr(given, "result", (inputs, made)),
            )
            return
        folder = Path(tempfile.mkdtemp(dir=app.panel.scratch))
        test = (chosen_model(app), folder, sheets, given.scans, option_changes(names))
        app.panel.start(
            "Testing the model",
            validate,
            *test,
            then=lambda verdict: setattr(given, "result", (inputs, (verdict, folder))),
        )

    if result is None:
        if sheets:
            _reading(app, given, model)
        lead = "The model is used as it is. Nothing is learnt from these patients."
        return Screen(
            title, lead, main=button("Test the model" if is_a_test else "Predict for all", start, "main")
        )
    parts = _verdict(app, *result) if is_a_test else predictions_shown(app, result)
    if model.card.synthetic:
        parts.insert(0, piece("synthetic"))
    lead = "For research and teaching, not for clinical decisions. Download this now: it is not kept."
    return Screen(title, lead, parts, button("Other patients", partial(_begin_again, app, given), "main"))


def predictions_shown(app: App, batch: BatchPredictions) -> list[Part]:
    """Give the count of the predictions that can be relied on, their table, and its download."""
    total = len(batch.table)
    words = f"There is a prediction for {batch.predicted} of {total}."
    if batch.predicted > batch.reliable:
        words += f" Of those, {batch.predicted - batch.reliable} must not be relied on: the table says why."
    save = button("Download the table", partial(app.panel.download, "predictions.csv", batch.csv))
    return [
        said(words, "good" if batch.reliable == total else "doubt"),
        piece("table", batch.table),
        row(save),
    ]


def _verdict(app: App, verdict: list[str], folder: Path) -> list[Part]:
    def save(name: str) -> None:
        app.panel.download(f"validation_{Path(name).name}", (folder / name).read_bytes())

    buttons = [button(words, partial(save, name)) for name, words in _REPORT_FILES.items()]
    return [said(plain_sentences(verdict), "note"), row(*buttons)]


def _begin_again(app: App, given: GivenCohort) -> None:
    state = state_of(app)

    def empty() -> None:
        discard(app, given.scans, given.volumes, *given.sheets)
        state.cohorts[state.task] = GivenCohort()
        state.step = "files"

    app.panel.confirm(
        "These patients' files and results go. Have you downloaded what you need?", "Empty everything", empty
    )
