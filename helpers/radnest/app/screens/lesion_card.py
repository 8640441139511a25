"""This card shows each outlined lesion, and asks which row of the sheet it is.

A study and a batch of new patients both use it. Only the patients on the screen are ever confirmed.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

from radnest.app.jobs.lesion_pictures import LesionFiles, LesionPicture, draw_lesions
from radnest.app.panel import Panel
from radnest.app.widgets.parts import Part, button, card, choice, column, heading, paged, piece, row, said
from radnest.cohort.patients.lesion_matching import MatchBasis, SheetLesion, volumes_differ
from radnest.errors import InputError, counted, listing
from radnest.lesion import Lesion
from radnest.report.words import capital
from radnest.study.records.lesion_matches import PatientMatch

_PATIENTS_A_PAGE = 4
_IS_REOPENED = "checking the lesions again"
_HOW_TO_READ = (
    "Each picture rings one lesion. R and L are the patient's right and left, and a lesion's side is "
    "counted from the middle of the scan."
)
_NO_PICTURES = (
    "This patient's scan can no longer be read, so there are no pictures. Give it again to see them."
)
_ONLY_A_GUESS = (
    "This is only a guess, and may well be wrong: the sheet's first row is taken for the largest lesion. A "
    "wrong match gives a lesion another's values and outcome. Check each against your records."
)
_BASES = {
    MatchBasis.NAMES: "Matched by the names.",
    MatchBasis.ONLY_ONE: "",
    MatchBasis.VOLUME: "Matched by the volumes in the sheet.",
    MatchBasis.PLACES: "Matched by the places in the names.",
    MatchBasis.NUMBERS: "Matched by the numbers in the names.",
    MatchBasis.SIZE_ORDER: "",
    MatchBasis.USER: "As you corrected it.",
}


@dataclass(frozen=True)
class MatchingCard:
    """These are the patients' matches, and the ways to keep what the user says of them."""

    panel: Panel
    memory: dict[Any, Any]
    matches: Sequence[PatientMatch]
    files: Mapping[str, LesionFiles]
    """By each match's key."""
    correct: Callable[[dict[str, str]], None]
    """This keeps the user's labels for one patient's lesions, which are given by their codes."""
    confirm: Callable[[list[PatientMatch]], None]

    def draw(self) -> list[Part]:
        """Give the matches that wait to be confirmed or, if none does, a way back to them all."""
        waiting = [match for match in self.matches if not match.is_accepted]
        with_a_choice = [match for match in self.matches if _has_a_choice(match)]
        if self.memory.get(_IS_REOPENED) and with_a_choice:
            words = "A match that you change must be confirmed again."
            close = button("Close", partial(self._reopen, False))
            return [self._card(with_a_choice, words, close)]
        if waiting:
            words = (
                f"For {counted(len(waiting), 'patient')}, it is not certain which outlined lesion is which "
                "row of the sheet. Check each proposed match by its picture, and correct any that is wrong."
            )
            return [self._card(waiting, words)]
        if not with_a_choice:
            return []
        done = said("It is settled which lesion is which row of the sheet.", "quiet")
        return [row(done, button("Check the matches again", partial(self._reopen, True), "link"))]

    def _reopen(self, is_open: bool) -> None:
        self.memory[_IS_REOPENED] = is_open
        self.memory.pop("page of patients", None)

    def _card(self, matches: list[PatientMatch], words: str, *buttons: Part) -> Part:
        shown, pages = paged(matches, _PATIENTS_A_PAGE, self.memory, "patients")
        # The name changes with the patients, so that the last page's button never stands in for this one's.
        name = ("lesions", *(match.key for match in shown))
        patients = self.panel.steady(name, partial(self._patients, shown), "Drawing the lesions…")
        top = [heading("Which lesion is which row?"), said(words), said(_HOW_TO_READ, "quiet")]
        return card(*top, patients, row(pages, *buttons), tone="question", key="lesions")

    def _patients(self, shown: Sequence[PatientMatch]) -> list[Part]:
        files = {match.key: self.files[match.key] for match in shown}
        codes = [list(match.codes.values()) for match in shown]
        pictures = self.panel.ask("lesion pictures", (files, codes), draw_lesions, files)
        parts = [self._patient(match, pictures[match.key]) for match in shown]
        waiting = [match for match in shown if not match.is_accepted and not _is_a_guess(match)]
        if waiting:
            names = listing(dict.fromkeys(match.patient for match in waiting))
            confirm = partial(self._check_and_confirm, waiting)
            parts.append(row(button(f"These matches are right: {names}", confirm)))
        return parts

    def _check_and_confirm(self, waiting: list[PatientMatch]) -> None:
        for match in waiting:
            if match.mistake:
                raise InputError(match.mistake)
        self.confirm(waiting)

    def _patient(self, match: PatientMatch, pictures: Mapping[int, LesionPicture]) -> Part:
        lesions = [self._lesion(match, lesion, pictures.get(lesion.number)) for lesion in match.codes]
        left_over = [own.row for own in match.rows_in_sheet if own not in match.match.rows.values()]
        doubts = []
        if left_over:
            doubts.append(f"Without a lesion, and so not used: {listing(left_over)}.")
        if match.match.basis is MatchBasis.VOLUME and _could_be_swapped(match):
            doubts.append("Some of these lesions are of much the same size, so the volumes do not settle it.")
        if not pictures:
            doubts.append(_NO_PICTURES)
        own_button = []
        if _is_a_guess(match):  # A guess is never confirmed along with other patients' matches.
            doubts.append(_ONLY_A_GUESS)
            confirm = partial(self._check_and_confirm, [match])
            own_button.append(
                row(button(f"I have checked the guess for {match.patient}", confirm, key=match.key))
            )
        return column(
            heading(match.patient),
            said(_BASES[match.match.basis], "quiet"),
            column(*lesions, classes="rn-lesions"),
            said(doubts, "doubt"),
            said(match.mistake, "problem"),
            *own_button,
            key=match.key,
        )

    def _lesion(self, match: PatientMatch, lesion: Lesion, picture: LesionPicture | None) -> Part:
        options = {own.label: _row_in_words(own) for own in match.rows_in_sheet}
        options[""] = "It has no row"
        words = lesion.describe()
        if not lesion.has_name or lesion.name.isdigit():
            words = capital(words)
        if picture:
            words += f" {picture.place}"
        choose = partial(self._rematch, match, lesion)
        code = match.codes[lesion]
        return column(
            piece("lesion", picture.planes if picture else ""),
            choice(words, options, match.labels[lesion], choose, key=code),
            said(_doubt_about_volumes(lesion, match.match.rows.get(lesion)), "doubt"),
            key=code,
        )

    def _rematch(self, match: PatientMatch, lesion: Lesion, label: str) -> None:
        """Give a lesion another row. The lesion that had that row gets this one's."""
        labels = dict(match.labels)
        for other, own in match.labels.items():
            if label and own == label:
                labels[other] = match.labels[lesion]
        labels[lesion] = label
        self.correct(replace(match, labels=labels).labels_by_code)


def _is_a_guess(match: PatientMatch) -> bool:
    return match.match.basis is MatchBasis.SIZE_ORDER and not match.is_accepted


def _has_a_choice(match: PatientMatch) -> bool:
    return match.match.basis is not MatchBasis.ONLY_ONE


def _could_be_swapped(match: PatientMatch) -> bool:
    """Tell whether two lesions would fit each other's volume in the sheet as well."""
    for (one, its_row), (other, others_row) in combinations(match.match.rows.items(), 2):
        if not volumes_differ(one, others_row) and not volumes_differ(other, its_row):
            return True
    return False


def _row_in_words(row_in_sheet: SheetLesion) -> str:
    """Give a row's name, as on every other screen, with what the sheet says of its size and its place."""
    facts = []
    if row_in_sheet.volume_cm3 > 0:
        facts.append(f"{row_in_sheet.volume_cm3:.3g} cm³")
    if row_in_sheet.location:
        facts.append(row_in_sheet.location)
    if row_in_sheet.diameter:
        facts.append(row_in_sheet.diameter)
    if not facts:
        return row_in_sheet.row
    return f"{row_in_sheet.row} (sheet: {', '.join(facts)})"


def _doubt_about_volumes(lesion: Lesion, row_in_sheet: SheetLesion | None) -> str:
    if row_in_sheet and volumes_differ(lesion, row_in_sheet):
        return "The sheet's volume is far from this outline's."
    return ""
