"""This module says of each step whether it is done, and what keeps a later one from being taken."""

from contextlib import suppress
from typing import Literal

from radnest.app.background.questions import NotReadyError
from radnest.app.jobs.standing import Outlines
from radnest.app.sheets.outcome_source import awaits_the_time
from radnest.app.sheets.questions import asks_for_an_outcome, is_about_the_outcome
from radnest.app.workspace import Workspace
from radnest.errors import InputError
from radnest.study.records.joining import NO_ID_MATCHES

StepState = Literal["done", "open", "attention"]
_PREPARATION = ("files", "columns", "outcome", "outlines")


def state_of(step: str, workspace: Workspace) -> StepState:
    """Give a step's state. This may raise NotReadyError."""
    if workspace.study.inputs.table is None:
        return "open"
    if step == "files":
        return _files(workspace)
    if step in ("columns", "outcome"):
        return _sheet(step, workspace)

    overview = workspace.overview()
    if step == "outlines":
        if overview.plan is None:
            return "open"
        return "done" if are_outlines_checked(workspace) else "open"
    is_done = {"features": overview.is_measured, "train": overview.is_trained}.get(step, overview.is_reported)
    if is_done:
        return "done"
    if overview.had_results and not overview.is_trained:
        return "attention"
    return "open"


def mark_of(step: str, workspace: Workspace) -> StepState:
    """Give the state that the user is shown. A sheet that raises no question is still to be looked over."""
    state = state_of(step, workspace)
    if state == "done" and step in workspace.notes.unseen_steps:
        return "open"
    if state == "done" and step == "files" and workspace.study.inputs.scans:
        with suppress(NotReadyError):
            if workspace.overview().problem.startswith(NO_ID_MATCHES):
                return "attention"
    return state


def first_unfinished(workspace: Workspace, before: str) -> str | None:
    """Give the first step of the preparation that comes before this one and is not done, if any."""
    for step in _PREPARATION:
        if step == before:
            break
        if state_of(step, workspace) != "done":
            return step
    return None


def are_outlines_checked(workspace: Workspace) -> bool:
    """Tell whether the user has accepted every outline in use. An example's need no check."""
    overview = workspace.overview()
    outlines: Outlines | None = overview.outlines
    if outlines is None or workspace.study.inputs.example or overview.is_trained:
        return True
    if outlines.lesion_question or outlines.unconfirmed_matches or not outlines.fingerprints:
        return False
    return outlines.fingerprints <= workspace.notes.checked_outlines


def _files(workspace: Workspace) -> StepState:
    """A sheet that can be opened is enough, since the questions about it belong to the next steps."""
    try:
        return "done" if workspace.inspection().files else "attention"
    except InputError:
        return "attention"


def _sheet(step: str, workspace: Workspace) -> StepState:
    inspection = workspace.inspection()
    about_the_outcome = [is_about_the_outcome(question, inspection) for question in inspection.questions]
    if step == "columns":
        return "done" if all(about_the_outcome) else "attention"
    if inspection.cohort is None or any(map(asks_for_an_outcome, inspection.questions)):
        return "open"
    if awaits_the_time(inspection, workspace.memory):
        return "open"
    if any(about_the_outcome):
        return "attention"
    return "done" if inspection.cohort.outcomes_differ else "open"
