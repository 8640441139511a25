"""This module shows one of the two teaching notebooks or, under papermill, prints all of it."""

from collections.abc import Iterator
from functools import partial

from radnest.app.application import App, Screen
from radnest.app.form import Form
from radnest.app.hosts import page
from radnest.app.itinerary import Itinerary
from radnest.app.panel import Panel
from radnest.app.studies import StudyShelf
from radnest.app.teaching import any_paper, calculator, frame, lessons, other_patients, papers
from radnest.app.teaching.frame import Book, Chapter
from radnest.app.widgets.parts import Part, piece
from radnest.study.parallel import Workers

_LESSONS = "08_lessons"
_PUBLISHED_TABLES = Book(
    "Check a published table",
    "part",
    {
        "papers": Chapter("The five papers", papers.draw),
        "any paper": Chapter("Any paper", any_paper.draw),
        "calculator": Chapter("Calculator", calculator.draw),
        "other patients": Chapter("Other patients", other_patients.draw),
    },
)


def show_teaching(notebook: str, form: Form, shelf: StudyShelf) -> None:
    """Show the panel of 07_published_tables or 08_lessons."""
    if page.is_unattended():
        _print_everything(notebook, form, shelf)
        return
    page.close_earlier_panel()
    app = open_teaching(notebook, form, shelf)
    page.show(app.panel, partial(other_patients.last_results, app))


def open_teaching(notebook: str, form: Form, shelf: StudyShelf) -> App:
    """Give the app at its first chapter, or at the one that the form was filled in for."""
    book = lessons.book() if notebook == _LESSONS else _PUBLISHED_TABLES

    def draw() -> list[Part]:
        return frame.draw(app, book)

    places = tuple(book.chapters)
    app = App(Itinerary(places), shelf, form, Panel(draw, form.cores, "rn-teaching"), place=places[0])
    if notebook == _LESSONS:
        if form.table or form.study_folder:
            app.go(lessons.ON_OWN_DATA)
    elif form.preset or form.study_folder:
        app.go("other patients")
        if form.preset:
            app.panel.attempt(partial(other_patients.start_from_the_form, app))
    return app


def _print_everything(notebook: str, form: Form, shelf: StudyShelf) -> None:
    printed = lessons.printed if notebook == _LESSONS else _printed_parts
    for number, screen in enumerate(printed(Workers(form.cores), form, shelf), start=1):
        page.print_parts([piece("title", f"{number}. {screen.title}", screen.lead), *screen.parts])


def _printed_parts(workers: Workers, form: Form, shelf: StudyShelf) -> Iterator[Screen]:
    yield papers.printed(workers)
    yield any_paper.printed()
    yield calculator.printed(workers)
    yield other_patients.printed(workers, form, shelf)
