"""This module has the one call that each notebook makes, and the one for the app's own tab."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from radnest.app import frame, unattended
from radnest.app.application import App
from radnest.app.form import Form
from radnest.app.hosts import colab, page
from radnest.app.itinerary import ITINERARIES, WHOLE_STUDY, Itinerary
from radnest.app.jobs.running import fill_study
from radnest.app.panel import Panel
from radnest.app.screens.results import last_results
from radnest.app.studies import StudyShelf, is_study
from radnest.app.widgets.parts import Part
from radnest.errors import InputError


def show(notebook: str, variables: Mapping[str, Any]) -> None:
    """Show a notebook's part of the app or, under papermill, do its work. `variables` hold its form."""
    with page.plain_errors():
        form = Form.read(variables)
        shelf = StudyShelf(colab.study_root(form.use_drive))
        if notebook not in ITINERARIES:
            from radnest.app.teaching.notebooks import show_teaching

            show_teaching(notebook, form, shelf)
            return
        if page.is_unattended():
            unattended.run(notebook, form, shelf)
            return
        if form.upload_first:
            colab.ask_for_files()
        page.close_earlier_panel()
        app = open_app(ITINERARIES[notebook], form, shelf)
        page.show(app.panel, partial(last_results, app))


def show_alone(studies: Path) -> None:
    """Show the whole app, in a tab of its own."""
    app = open_app(WHOLE_STUDY, Form(), StudyShelf(studies), look="rn-alone")
    page.show(app.panel)


def open_app(itinerary: Itinerary, form: Form, shelf: StudyShelf, look: str = "") -> App:
    """Give the app, on the study that the form names or that was last worked on. Nothing is trained."""

    def draw() -> list[Part]:
        return frame.draw(app)

    app = App(itinerary, shelf, form, Panel(draw, form.cores, look))
    if not itinerary.steps:
        app.go("predict")
    app.panel.attempt(partial(_open_study, app))
    return app


def _open_study(app: App) -> None:
    path, example = app.shelf.named_in(app.form, app.itinerary.starts_studies)
    if path is None:
        return
    if not is_study(path) and not app.itinerary.starts_studies:
        raise InputError(f"There is no study called “{path.name}”.")
    if not app.itinerary.steps:  # The form of the notebook that predicts is about new patients.
        app.open(path, "predict")
    elif example or app.form.changes_a_study:
        app.panel.start(
            "Opening the study", fill_study, path, example, app.form, then=lambda _: app.open(path)
        )
    else:
        app.open(path)
        if not is_study(path):
            app.workspace.change(lambda _: None)
