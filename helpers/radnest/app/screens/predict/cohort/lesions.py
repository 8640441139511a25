"""This module asks which of a new patient's lesions is which row, if the model predicts for each."""

from dataclasses import replace

from radnest.app.application import App
from radnest.app.jobs.new_outlines import list_new_lesions
from radnest.app.screens.lesions import proposed_matches
from radnest.app.screens.predict.cohort.given import new_sheets, reading_of
from radnest.app.screens.predict.names import names_chosen
from radnest.app.screens.predict.state import GivenCohort, model_stamp
from radnest.app.widgets.parts import Part, button, row, said
from radnest.lesion import Lesion
from radnest.model.frozen import FrozenModel
from radnest.study.records.lesion_matches import LesionMatches, PatientMatch


def unconfirmed_matches(app: App, given: GivenCohort, model: FrozenModel) -> list[PatientMatch]:
    """Give the matches that are only proposed, but for patients left out. This may raise NotReadyError."""
    if model.protocol.scans.lesions != "each" or not given.scans or not given.sheets:
        return []
    if not reading_of(app, given, model).patients:
        return []
    names = names_chosen(app, model, given)
    sheets = new_sheets(app, given, model)
    key = (model_stamp(app), given.stamp, names, sheets)
    listed = app.panel.ask("new lesions", key, list_new_lesions, model.reading(**names), given.scans, sheets)
    waiting = []
    for scan, own in listed.items():
        match = given.lesion_matches.match(scan, own.lesions, own.rows)
        if not match.is_accepted and scan not in given.left_out:
            waiting.append(replace(match, patient=own.patient))
    return waiting


def match_questions(app: App, given: GivenCohort, model: FrozenModel) -> list[Part]:
    """Give the proposed matches with their controls. Once they are confirmed, give a way back to them."""
    waiting = unconfirmed_matches(app, given, model)
    kept = given.lesion_matches

    def keep(matches: LesionMatches) -> None:
        app.panel.refuse_if_at_work()
        given.lesion_matches = matches

    def correct(match: PatientMatch, labels: dict[Lesion, str]) -> None:
        typed = dict(given.lesion_matches.typed)
        for lesion, label in labels.items():
            typed[match.codes[lesion]] = label
        keep(replace(kept, typed=typed))

    def confirm() -> None:
        confirmed = dict(kept.confirmed)
        for match in waiting:
            for lesion, label in match.labels.items():
                confirmed[match.codes[lesion]] = label
        keep(replace(kept, confirmed=confirmed))

    def reopen() -> None:
        keep(replace(kept, confirmed={}))

    if kept.confirmed and not waiting:
        done = said("You have confirmed which lesion is which row of the sheet.", "quiet")
        return [row(done, button("Check the matches again", reopen, "link"))]
    return proposed_matches(waiting, given.memory, correct, confirm)
