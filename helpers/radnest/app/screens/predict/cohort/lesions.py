"""This module asks which of a new patient's lesions is which row, if the model predicts for each."""

from dataclasses import replace

from radnest.app.application import App
from radnest.app.jobs.new_outlines import LesionsAndRows, list_new_lesions
from radnest.app.screens.lesion_card import MatchingCard
from radnest.app.screens.predict.cohort.given import new_sheets, reading_of
from radnest.app.screens.predict.names import names_chosen
from radnest.app.screens.predict.state import GivenCohort, model_stamp
from radnest.app.widgets.parts import Part
from radnest.model.frozen import FrozenModel
from radnest.study.records.lesion_matches import PatientMatch


def unconfirmed_matches(app: App, given: GivenCohort, model: FrozenModel) -> list[PatientMatch]:
    """Give the matches that are only proposed, but for patients left out. This may raise NotReadyError."""
    matches = _matches(given, _listed(app, given, model))
    return [match for match in matches if not match.is_accepted]


def match_questions(app: App, given: GivenCohort, model: FrozenModel) -> list[Part]:
    """Give the proposed matches with their controls. Once they are confirmed, give a way back to them."""
    listed = _listed(app, given, model)
    matches = _matches(given, listed)
    files = {match.key: own.files for match, own in zip(matches, listed.values(), strict=True)}

    def correct(labels: dict[str, str]) -> None:
        app.panel.refuse_if_at_work()
        kept = given.lesion_matches
        given.lesion_matches = replace(kept, typed={**kept.typed, **labels})

    def confirm(shown: list[PatientMatch]) -> None:
        app.panel.refuse_if_at_work()
        kept = given.lesion_matches
        given.lesion_matches = replace(kept, confirmed={**kept.confirmed, **kept.present_labels(shown)})

    return MatchingCard(app.panel, given.memory, matches, files, correct, confirm).draw()


def _listed(app: App, given: GivenCohort, model: FrozenModel) -> dict[str, LesionsAndRows]:
    """Give the lesions and the rows of each scan that is not left out, by its ID."""
    if model.protocol.scans.lesions != "each" or not given.scans or not given.sheets:
        return {}
    if not reading_of(app, given, model).patients:
        return {}
    names = names_chosen(app, model, given)
    sheets = new_sheets(app, given, model)
    key = (model_stamp(app), given.stamp, names, sheets)
    listed = app.panel.ask("new lesions", key, list_new_lesions, model.reading(**names), given.scans, sheets)
    return {scan: own for scan, own in listed.items() if scan not in given.left_out}


def _matches(given: GivenCohort, listed: dict[str, LesionsAndRows]) -> list[PatientMatch]:
    matches = []
    for scan, own in listed.items():
        match = given.lesion_matches.match(scan, own.lesions, own.rows)
        matches.append(replace(match, patient=own.patient))
    return matches
