"""This screen takes a cohort's sheets and scans."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from radnest.app.application import App, Screen
from radnest.app.background.questions import NotReadyError
from radnest.app.jobs.intake import check_sheet
from radnest.app.jobs.joining_scans import join_exports
from radnest.app.jobs.new_outlines import look_at_batch
from radnest.app.screens.predict.cohort.given import (
    names_in_files,
    reading_of,
)
from radnest.app.screens.predict.cohort.moving_on import main_button
from radnest.app.screens.predict.state import GivenCohort, discard, state_of
from radnest.app.screens.sheet_files import size_of
from radnest.app.widgets.file_box import file_box, name_of
from radnest.app.widgets.parts import Part, button, column, folded, heading, piece, row, said
from radnest.app.widgets.receiver import unused_folder
from radnest.cohort.columns.form_fields import fields_for
from radnest.cohort.writing import workbook_bytes
from radnest.errors import counted, listing
from radnest.imaging.loading import NamesInFiles
from radnest.model.frozen import FrozenModel


def draw(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    """Give the screen."""
    is_a_test = state_of(app).task == "test"

    parts = [column(*_sheets(app, given, model))]
    if model.card.from_scans:
        parts.append(column(heading("Their scans and outlines"), _scans(app, given)))
    if given.sheets:
        parts.append(folded("More options", given.memory, partial(_further_sheets, app, given)))
    lead = "Your own headers, units and codes will do. The next step matches them to the model's."
    title = "Add the patients whose outcomes you know" if is_a_test else "Add the new patients"
    return Screen(title, lead, parts, main_button(app, given, model))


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
        tables = reading_of(app, given, model).inspection.tables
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
        given.note_new_scans()
        given.left_out.clear()

    if given.scans is None:
        label = "A folder or ZIP, with a folder for each patient that is named with their ID"
        return file_box(
            app.panel, given.memory, f"{state_of(app).task} scans", label, app.panel.scratch, take, True
        )
    facts = f"{counted(len(names_in_files(app, given)), 'patient')} with a scan and an outline"
    return column(_line(app, given.scans, facts, "good", forget), _further_scans(app, given, given.scans))


def _further_scans(app: App, given: GivenCohort, earlier: Path) -> Part:
    def take(later: Path) -> None:
        joined = unused_folder(app.panel.scratch) / "Your exports"

        def keep(result: tuple[dict[str, NamesInFiles], list[str]]) -> None:
            names, replaced = result
            given.scans = joined
            given.memory["names in", joined] = names
            for name in replaced:
                given.left_out.pop(name, None)
            discard(app, earlier, later)
            if replaced:
                app.panel.tell(said(f"The new files are now used for {listing(replaced)}.", "good"))

        give_up = partial(discard, app, later, joined)
        app.panel.start(
            "Adding the scans",
            join_exports,
            earlier,
            later,
            joined,
            then=keep,
            on_failure=give_up,
            on_stop=give_up,
        )

    label = "Add further patients, or a patient's corrected export in place of the earlier one"
    return file_box(
        app.panel, given.memory, f"{state_of(app).task} more scans", label, app.panel.scratch, take, True
    )
