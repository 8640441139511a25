"""Preparing the scans, and looking at every outline."""

import ipywidgets as widgets

from radnest.app.controls import Tone, button, heading, part, row, said, text
from radnest.app.panels.files import freeing_space
from radnest.app.panels.pairs import needs_confirmation
from radnest.app.panels.results import refusal_with_a_way_on
from radnest.app.session import Session
from radnest.app.sheets.wording import plain
from radnest.app.stages import Stage, Waiting
from radnest.app.widgets.viewer import SliceViewer
from radnest.errors import InputError, counted
from radnest.report.pages.gallery import GalleryCard, scan_summary
from radnest.study.records.patients import ExclusionStage
from radnest.study.steps.cohort_table import cohort_table
from radnest.study.steps.prepare import gallery_cards

_A_PAGE = 6


def prepare_panel(session: Session, stage: Stage, what_next: str) -> list[widgets.Widget]:
    session.findings = {}
    needs_confirmation(session, "All is right: go on")
    try:
        findings = session.run("prepare")["prepare"]
    except InputError as error:
        return refusal_with_a_way_on(error, session, stage)
    summary = scan_summary(cohort_table(session.patients()))
    exclusions = session.patients().exclusions().values()
    tone: Tone = "doubt" if any(one.stage is ExclusionStage.UNUSABLE for one in exclusions) else "good"
    parts = [said(map(plain, findings), tone), *([part("table", summary)] if len(summary) else [])]
    return [*parts, *freeing_space(session, stage), said(what_next, "note")]


def gallery_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    shown = _cards(session)
    pages = -(-len(shown) // _A_PAGE)
    page = min(stage.memory.get("page", 0), pages - 1)

    def turn(by: int) -> None:
        stage.memory["page"] = (page + by) % pages
        stage.redraw()

    doubtful = sum(bool(card.problem or card.doubts) for card in shown)
    where = f"Page {page + 1} of {pages}. " + (
        f"Shown first: {counted(doubtful, 'doubtful case')}." if doubtful else "No case looks doubtful."
    )
    grid = widgets.GridBox(
        [_with_button(session, stage, card) for card in shown[page * _A_PAGE :][:_A_PAGE]],
        layout={"grid_template_columns": "repeat(auto-fill, minmax(370px, 1fr))", "grid_gap": "12px"},
    )
    return [
        row(button("← Previous page", lambda: turn(-1)), button("Next page →", lambda: turn(1)), said(where)),
        grid,
    ]


def viewer_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    ids = [card.id for card in _cards(session) if card.picture]
    patients = session.patients()
    return [
        heading("Every slice of one patient"),
        SliceViewer(
            lambda name: patients.images(name).view(), sorted(ids), patients.protocol.scans.modality_of("")
        ),
    ]


def _cards(session: Session) -> list[GalleryCard]:
    if "prepare" not in session.findings:
        raise Waiting("The pictures appear here once the scans are prepared.")
    patients = session.patients()
    if not patients.with_scans:
        raise Waiting("This study has no scans to look at.")
    return gallery_cards(patients, cohort_table(patients))


def _with_button(session: Session, stage: Stage, card: GalleryCard) -> widgets.Widget:
    study, reason = session.study, text("Why? It goes into the flow diagram", width="250px")

    def change() -> None:
        if card.id in study.exclusions().reasons:
            study.include(card.id)
        else:
            study.exclude(card.id, reason.value.strip())
        study.save()
        stage.stages.draw_again("prepare", stage)

    if card.id in study.exclusions().reasons:
        return widgets.VBox([part("card", card), button("Take back in", change)])
    return widgets.VBox(
        [part("card", card), *([] if card.left_out else [row(reason, button("Leave out", change))])]
    )
