"""This module asks which of a study's outlined lesions is which row, where names do not settle it."""

from radnest.app.application import App
from radnest.app.jobs.standing import Outlines
from radnest.app.screens.columns import editor_for
from radnest.app.screens.lesion_card import MatchingCard
from radnest.app.sheets.headers import header_lines
from radnest.app.widgets.parts import Part, card, said
from radnest.report.plain_words import plain
from radnest.study.records.lesion_matches import LesionMatches, PatientMatch, confirm_labels, write_matches


def lesion_questions(app: App, outlines: Outlines) -> list[Part]:
    """Give the question about lesions, with the controls that answer it, or nothing if there is none."""
    if outlines.lesion_question:
        question = said(plain(outlines.lesion_question))
        return [card(question, *header_lines(editor_for(app), ["lesion"]), tone="question")]
    folder = app.workspace.study.folder

    # A click may come before the screen has caught up with the last one, so the labels are read afresh.
    def correct(labels: dict[str, str]) -> None:
        app.panel.refuse_if_at_work()
        typed = dict(LesionMatches.of(folder).typed) | labels
        write_matches(folder, [match.as_typed(typed) for match in outlines.lesion_matches])

    def confirm(matches: list[PatientMatch]) -> None:
        app.panel.refuse_if_at_work()
        confirm_labels(folder, LesionMatches.of(folder).present_labels(matches))

    memory = app.workspace.memory
    return MatchingCard(
        app.panel, memory, outlines.lesion_matches, outlines.lesion_files, correct, confirm
    ).draw()
