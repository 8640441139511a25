"""This module reads what has been given for a cohort, and says which steps it needs."""

from radnest.app.application import App
from radnest.app.jobs.new_outlines import look_at_batch
from radnest.app.jobs.new_sheets import NewReading, read_new_sheets
from radnest.app.screens.predict.state import GivenCohort, chosen_model, model_stamp, state_of
from radnest.app.stamps import stamp_of
from radnest.cohort.columns.form_fields import fields_for
from radnest.cohort.new_patients import NewSheets
from radnest.imaging.loading import NamesInFiles
from radnest.model.frozen import FrozenModel
from radnest.protocol.cohort import OUTCOME_SETTINGS, TableSettings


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


def what_is_missing(app: App) -> str:
    """Give a sentence on the files that are still needed, or "" if there are none."""
    state = state_of(app)
    given = state.cohorts[state.task]
    model = chosen_model(app).model
    needs_values = any(not field.optional for field in fields_for(model.recipe, model.sheet_columns))
    if model.card.from_scans and not given.scans:
        return "Give the patients' scans and outlines first."
    if not given.sheets and (needs_values or state.task == "test"):
        return "Give the patients' sheet first."
    return ""


def names_in_files(app: App, given: GivenCohort) -> dict[str, NamesInFiles]:
    """Give what each patient's files hold. Scans that the form named have not been looked at yet."""
    known = given.memory.get(("names in", given.scans))
    return known or app.panel.ask("batch", given.scans, look_at_batch, given.scans)


def new_sheets(app: App, given: GivenCohort, model: FrozenModel) -> NewSheets:
    """Give the sheets with how they are read. A test begins with the outcome of the model's study."""
    with_outcomes = state_of(app).task == "test"
    settings = given.settings or TableSettings()
    if given.settings is None and with_outcomes:
        settings = TableSettings(**model.protocol.table.model_dump(include=set(OUTCOME_SETTINGS)))
    return NewSheets(list(given.sheets), settings, with_outcomes, given.volumes)


def reading_of(app: App, given: GivenCohort, model: FrozenModel) -> NewReading:
    """Give how far the sheets can be read. This may raise NotReadyError."""
    sheets = new_sheets(app, given, model)
    key = (model_stamp(app), sheets, stamp_of([*given.sheets, given.volumes]))
    return app.panel.ask("new sheets", key, read_new_sheets, model, sheets)
