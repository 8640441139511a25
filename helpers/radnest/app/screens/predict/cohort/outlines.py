"""This screen shows a cohort's outlines, and lets a patient be left out."""

from dataclasses import replace
from functools import partial

from radnest.app.application import App, Screen
from radnest.app.jobs.new_outlines import draw_outlines
from radnest.app.screens.gallery import leave_out_controls, picture_card, take_back_button
from radnest.app.screens.predict.cohort.given import (
    names_in_files,
    new_sheets,
    reading_of,
)
from radnest.app.screens.predict.cohort.lesions import match_questions
from radnest.app.screens.predict.cohort.moving_on import main_button
from radnest.app.screens.predict.names import name_controls, names_chosen
from radnest.app.screens.predict.state import GivenCohort, model_stamp, state_of
from radnest.app.widgets.parts import Part, column, paged, row, said
from radnest.model.frozen import FrozenModel
from radnest.report.pages.gallery import GalleryCard

_CARDS_A_PAGE = 8


def draw(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    """Give the screen."""
    controls = name_controls(model, given, list(names_in_files(app, given).values()))
    gallery = app.panel.steady("new outlines", partial(_gallery, app, given, model), "Drawing the outlines…")
    lead = "The orange line should follow the tumour's edge. Leave out a patient for whom it does not."
    return Screen("Check the outlines", lead, [column(*controls), gallery], main_button(app, given, model))


def _gallery(app: App, given: GivenCohort, model: FrozenModel) -> list[Part]:
    names = names_chosen(app, model, given)
    sheets = None
    if given.sheets and reading_of(app, given, model).patients:
        sheets = new_sheets(app, given, model)
    key = (model_stamp(app), given.stamp, names, sheets)
    cards = app.panel.ask("new outlines", key, draw_outlines, model.reading(**names), given.scans, sheets)
    shown, pages = paged(list(cards), _CARDS_A_PAGE, given.memory, "outlines")
    cases = [column(*_case(app, given, scan, cards[scan]), classes="rn-case", key=scan) for scan in shown]

    warning = ""
    if state_of(app).task == "test" and frozenset(names_in_files(app, given)) in state_of(app).first_tests:
        warning = (
            "The model has been tested on these patients. If you now change who is left out, the report "
            "will say so."
        )
    matches = column(*match_questions(app, given, model))
    return [said(warning, "note"), matches, pages, column(*cases, classes="rn-gallery")]


def _case(app: App, given: GivenCohort, scan: str, card: GalleryCard) -> list[Part]:
    def exclude(reason: str) -> None:
        app.panel.refuse_if_at_work()
        given.left_out[scan] = reason

    def include() -> None:
        app.panel.refuse_if_at_work()
        del given.left_out[scan]

    if scan in given.left_out:
        card = replace(card, left_out=given.left_out[scan])
        return [picture_card(card), row(take_back_button(card.id, include))]
    if card.problem:
        return [picture_card(card)]
    counted_in = "The report" if state_of(app).task == "test" else ""
    return [picture_card(card), *leave_out_controls(given.memory, card.id, exclude, counted_in)]
