"""This screen prepares the scans, and has the user look at every outline before anything is trained."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.jobs.standing import Outlines, Overview
from radnest.app.screens.columns import editor_for
from radnest.app.screens.gallery import gallery
from radnest.app.screens.lesions import lesion_questions
from radnest.app.screens.scan_choices import further_choices, scan_choices, what_is_not_chosen
from radnest.app.screens.viewer import forget_scenes, start_preparing, viewer
from radnest.app.sheets.settings import setting_controls
from radnest.app.widgets.file_box import delete_upload
from radnest.app.widgets.parts import Part, button, card, column, folded, heading, piece, row, said
from radnest.errors import InputError, counted, listing
from radnest.report.plain_words import plain, plain_sentences
from radnest.study.records.joining import NO_ID_MATCHES

_TITLE = "Check the outlines"
_MOST_PROBLEMS_SHOWN = 3
_LEAST_PAIRED = 0.5
"""Where fewer of the rows than this have a scan, the user is asked before going on."""


def draw(app: App) -> Screen:
    """Give the screen."""
    workspace = app.workspace
    overview = workspace.overview()
    outlines = overview.outlines
    if overview.problem and outlines is None:
        to_files = button("Go to Files", partial(app.go, "files"), "main")
        parts = [
            said(plain(overview.problem), "problem"),
            *other_id_column(app, overview.problem),
            *_a_row_for_each_lesion(app, overview.problem),
        ]
        return Screen(_TITLE, "The sheet's rows could not be paired with the scans.", parts, to_files)
    if outlines is None:
        words = said("This study has no scans. The model will learn from the sheet's columns alone.", "note")
        return Screen(_TITLE, "There is nothing to check.", [words], button("Continue", app.go_on, "main"))
    if workspace.memory.get("viewing") in outlines.to_view:
        return viewer(app, outlines)

    protocol = workspace.study.protocol
    choices = scan_choices(protocol, outlines, workspace.memory, workspace.set)
    questions = [said(plain(overview.problem), "problem"), *lesion_questions(app, outlines)]
    parts = [column(*choices), column(*questions, *shifted_ids(app, overview))]
    more = folded("More options", workspace.memory, partial(_more_options, app, outlines))
    if outlines.lesion_question:
        lead = "The sheet's rows cannot be matched to the outlined lesions yet."
        return Screen(_TITLE, lead, parts, button("Prepare the scans", partial(_prepare, app), "main"))
    if outlines.unprepared or not outlines.is_any_prepared:
        lead = "Say what to measure. The scans are then prepared, and you see each outline on its scan."
        problems = dict.fromkeys(plain(f"{one.id}: {one.problem}") for one in outlines.cards if one.problem)
        parts += [
            column(
                pairing_summary(app, overview),
                piece("folded_list", "Files that cannot be used", list(problems)),
                *_offer_to_draw(app, outlines),
            ),
            more,
        ]
        return Screen(_TITLE, lead, parts, button("Prepare the scans", partial(_prepare, app), "main"))

    lead = "The orange line should follow the tumour's edge. Judge by the images alone, never by the outcome."
    second_reader = said(plain_sentences(outlines.second_reader), "note")
    parts += [column(_who_takes_part(overview), second_reader, *gallery(app, outlines)), more]
    return Screen(
        _TITLE, lead, parts, button("The outlines are right: continue", partial(_accept, app), "main")
    )


def pairing_summary(app: App, overview: Overview) -> Part:
    """Say how the rows and the scans pair off and, if files that were found cannot be used, why."""
    sentences = plain_sentences(overview.pairing)
    outlines = overview.outlines
    refused = [one for one in outlines.cards if one.problem] if outlines else []
    if outlines and refused and what_is_not_chosen(app.workspace.study.protocol, outlines) == "structure":
        rows = counted(overview.row_count, "row")
        where = "above" if app.place == "outlines" else "in the step Outlines"
        found = (
            f"Files were found for {len(outlines.cards)} of the sheet's {rows}. You see which can be used "
            f"once you have ticked the tumour's names, {where}."
        )
        return said([found, *sentences[1:]], "note")
    problems = [plain(f"{one.id}: {one.problem}") for one in refused[:_MOST_PROBLEMS_SHOWN]]
    if len(refused) > _MOST_PROBLEMS_SHOWN:
        problems.append(
            f"The files of {listing(one.id for one in refused[_MOST_PROBLEMS_SHOWN:])} cannot be used either."
        )
    if (
        outlines
        and app.place != "outlines"
        and any(one.lacks_an_outline for one in outlines.to_view.values())
    ):
        problems.append("You can also draw a missing outline, in the step Outlines.")
    sentences[1:1] = problems
    return said(sentences, "doubt" if overview.pairs["Problem"].any() else "good")


def _offer_to_draw(app: App, outlines: Outlines) -> list[Part]:
    """Offer to draw on the scans that came without a usable outline."""
    lone_scans = [name for name, files in outlines.to_view.items() if files.lacks_an_outline]
    if not lone_scans:
        return []
    words = f"You can draw the outline here for {listing(lone_scans)}."
    draw = button("Draw the missing outlines", partial(app.workspace.memory.update, viewing=lone_scans[0]))
    return [said(words), row(draw, classes="rn-may-draw")]


def shifted_ids(app: App, overview: Overview) -> list[Part]:
    """Give the warning that the IDs may have slipped against the scans, unless the user has answered it."""
    workspace = app.workspace
    if not overview.shifted_ids or workspace.are_ids_confirmed:
        return []
    confirm = button("The IDs are right as they are now", workspace.confirm_ids)
    return [card(said(plain(overview.shifted_ids)), row(confirm), tone="question")]


def other_id_column(app: App, problem: str) -> list[Part]:
    """Give the list of columns for the ID, if the problem is that no ID matches a scan."""
    if not problem.startswith(NO_ID_MATCHES):
        return []
    return [row(*setting_controls(editor_for(app), "id"), classes="rn-fields")]


def _a_row_for_each_lesion(app: App, problem: str) -> list[Part]:
    if "scans.lesions=each" not in problem:
        return []
    return [
        row(button("Measure each lesion on its own", lambda: app.workspace.set({"scans.lesions": "each"})))
    ]


def _who_takes_part(overview: Overview) -> Part:
    words = f"{overview.taking_part} can be used."
    if overview.left_out:
        counts = "; ".join(f"{stage} ({count})" for stage, count in overview.left_out.items())
        words += f" Not used: {counts}."
    assert overview.outlines
    is_any_doubtful = any(card.doubts and not card.left_out for card in overview.outlines.cards)
    return said(words, "doubt" if overview.outlines.unusable or is_any_doubtful else "good")


def _refuse_open_questions(app: App, overview: Overview, outlines: Outlines) -> None:
    is_asked_about_ids = overview.shifted_ids and not app.workspace.are_ids_confirmed
    if outlines.lesion_question or outlines.unconfirmed_matches or is_asked_about_ids:
        raise InputError("Answer the question above first.")
    if not overview.included_count:
        raise InputError("No patient can be used as things stand. See the reasons above.")


def _prepare(app: App) -> None:
    workspace = app.workspace
    overview = workspace.overview()
    assert overview.outlines
    not_chosen = what_is_not_chosen(workspace.study.protocol, overview.outlines)
    if not_chosen:
        raise InputError(f"Tick the {not_chosen} to measure first.")
    _refuse_open_questions(app, overview, overview.outlines)

    def start() -> None:
        forget_scenes(app)
        start_preparing(app, "Preparing the scans")

    if overview.paired_count >= _LEAST_PAIRED * overview.row_count:
        start()
        return
    question = (
        f"Only {overview.paired_count} of the sheet's {counted(overview.row_count, 'row')} have a scan and "
        "an outline. If you expected more, go back to Files to see who lacks what."
    )
    app.panel.confirm(question, f"Go on with {overview.paired_count}", start)


def _accept(app: App) -> None:
    workspace = app.workspace
    overview = workspace.overview()
    assert overview.outlines
    _refuse_open_questions(app, overview, overview.outlines)
    workspace.notes.checked_outlines |= overview.outlines.fingerprints
    workspace.save_notes()
    app.go_on()


def _more_options(app: App, outlines: Outlines) -> list[Part]:
    workspace = app.workspace
    parts = further_choices(workspace.study.protocol, outlines, workspace.set)
    if len(outlines.summary):
        parts += [heading("The scans in numbers"), piece("table", outlines.summary)]
    if outlines.identified:
        who = counted(outlines.identified, "patient")
        words = (
            f"The DICOM files of {who} still name them. That reaches no result, but do not share those files."
        )
        parts.append(said(words, "note"))
    if not outlines.unprepared:
        parts += _freeing_space(app, outlines)
    return parts


def _freeing_space(app: App, outlines: Outlines) -> list[Part]:
    """Offer to delete the uploaded scans. Files that were picked where they lie are never touched."""
    workspace = app.workspace
    study = workspace.study
    copies = []
    for path in map(study.folder.locate, study.inputs.scans):
        if path.exists() and path.is_relative_to(workspace.uploads) and not workspace.shares_an_upload(path):
            copies.append(path)
    if not copies:
        return []

    def delete() -> None:
        app.panel.refuse_if_busy()
        for path in copies:
            delete_upload(path, workspace.uploads)

    question = (
        "Delete the uploaded scans? The small prepared images stay, and the study goes on with them. To "
        "measure another structure, or to use another workflow, you would have to upload the scans again."
    )
    if outlines.unusable:
        question += " The files that could not be prepared go too."
    ask = button("Delete the uploaded scans", partial(app.panel.confirm, question, "Delete them", delete))
    return [heading("Short of space?"), row(ask)]
