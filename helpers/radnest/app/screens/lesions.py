"""This module asks which outlined lesion is which row of the sheet, where names do not settle it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from radnest.app.application import App
from radnest.app.jobs.standing import Outlines
from radnest.app.screens.columns import editor_for
from radnest.app.sheets.headers import header_lines
from radnest.app.widgets.parts import Part, button, card, choice, heading, paged, row, said
from radnest.cohort.writing import csv_text
from radnest.errors import InputError, counted
from radnest.lesion import Lesion
from radnest.report.plain_words import plain
from radnest.report.words import approximately
from radnest.study.records.lesion_matches import LESIONS_FILE, PatientMatch, lesions_table

_PATIENTS_A_PAGE = 6

_Correct = Callable[[PatientMatch, dict[Lesion, str]], None]
"""A function that keeps the user's labels for one patient's lesions."""


def lesion_questions(app: App, outlines: Outlines) -> list[Part]:
    """Give the question about lesions, with the controls that answer it, or nothing if there is none."""
    if outlines.lesion_question:
        return [
            card(
                said(plain(outlines.lesion_question)),
                *header_lines(editor_for(app), ["lesion"]),
                tone="question",
            )
        ]

    def correct(match: PatientMatch, labels: dict[Lesion, str]) -> None:
        _write(app, [replace(own, labels=labels) if own is match else own for own in outlines.lesion_matches])

    def confirm() -> None:
        _write(app, outlines.lesion_matches)
        app.workspace.study.confirm_lesions()

    return proposed_matches(outlines.unconfirmed_matches, app.workspace.memory, correct, confirm)


def proposed_matches(
    waiting: list[PatientMatch], memory: dict[str, Any], correct: _Correct, confirm: Callable[[], None]
) -> list[Part]:
    """Give a list of rows for each lesion and a button that confirms them all, or nothing if none waits."""
    if not waiting:
        return []

    def check_and_confirm() -> None:
        mistakes = [match.mistake for match in waiting if match.mistake]
        if mistakes:
            raise InputError(mistakes[0])
        confirm()

    shown, pages = paged(waiting, _PATIENTS_A_PAGE, memory, "patients")
    parts = [
        said(
            f"For {counted(len(waiting), 'patient')}, names do not say which outlined lesion is which row of "
            "the sheet. These matches are proposed from the volumes or the order. Check them, and correct "
            "any."
        )
    ]
    for match in shown:
        choices = [_choice(correct, match, lesion) for lesion in match.codes]
        parts += [heading(match.patient), row(*choices, classes="rn-fields"), said(match.mistake, "problem")]
    return [
        card(*parts, pages, row(button("All these matches are right", check_and_confirm)), tone="question")
    ]


def _choice(correct: _Correct, match: PatientMatch, lesion: Lesion) -> Part:
    volumes = {sheet_row.label: sheet_row.volume_cm3 for sheet_row in match.rows_in_sheet}
    options = {"": "It has no row"}
    for label, volume in volumes.items():
        options[label] = f"The sheet's lesion {label}"
        if volume > 0:
            options[label] += f" ({approximately(volume)} cm³)"
    words = ", ".join(filter(None, [lesion.describe(), lesion.place_among(match.codes)]))
    choose = partial(_rematch, correct, match, lesion)
    return choice(words, options, match.labels[lesion], choose, key=match.codes[lesion])


def _rematch(correct: _Correct, match: PatientMatch, lesion: Lesion, label: str) -> None:
    """Give a lesion another row. The lesion that had that row gets this one's."""
    labels = dict(match.labels)
    for other, own in match.labels.items():
        if label and own == label:
            labels[other] = match.labels[lesion]
    labels[lesion] = label
    correct(match, labels)


def _write(app: App, matches: list[PatientMatch]) -> None:
    app.panel.refuse_if_at_work()
    app.workspace.study.folder.write(LESIONS_FILE, csv_text(lesions_table(matches)).encode())
