"""This screen takes a study's sheets and scans. Each is read before it is accepted."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from radnest.app.application import App, Screen
from radnest.app.background.questions import NotReadyError
from radnest.app.background.tasks import Job
from radnest.app.jobs import intake
from radnest.app.jobs.standing import BatchCount
from radnest.app.screens.sheet_files import further_sheets, main_sheet
from radnest.app.widgets.file_box import file_box, name_of
from radnest.app.widgets.parts import Part, button, card, column, folded, heading, piece, row, said
from radnest.errors import InputError, counted, listing
from radnest.protocol import Protocol
from radnest.report.plain_words import plain, plain_sentences


def draw(app: App) -> Screen:
    """Give the screen."""
    workspace = app.workspace
    study = workspace.study
    title = "Add your files"
    if study.inputs.example:
        parts = [said("This example brings its own files. For yours, go to the start page.", "note")]
        parts += [said(study.inputs.credit, "quiet"), app.panel.steady("pairing", partial(_pairing, app))]
        return Screen(
            "The example's files", "There is nothing to add.", parts, button("Continue", app.go_on, "main")
        )

    remarks = plain_sentences(study.misreadings() + study.remarks_on_files())
    parts = [
        said(remarks, "doubt"),
        column(heading("The sheet of patients"), *main_sheet(app)),
        column(heading("Scans and outlines"), *_batches(app)),
        app.panel.steady("pairing", partial(_pairing, app), "Pairing the sheet with the scans…"),
        folded("More options", workspace.memory, partial(_more_options, app)),
    ]
    lead = (
        "Give the sheet with your patients, and their scans and outlines. Your own files are never changed."
    )
    return Screen(title, lead, parts, button("Continue", partial(_go_on, app), "main"))


def _go_on(app: App) -> None:
    app.panel.refuse_if_busy()
    if app.workspace.study.inputs.table is None:
        raise InputError("Add the sheet of patients first.")
    app.go_on()


def _sheet_ids(app: App) -> list[str]:
    """Give what the sheet's patients may be called, as far as that is known just now."""
    if app.workspace.study.inputs.table:
        with suppress(NotReadyError, InputError):
            cohort = app.workspace.inspection().cohort
            if cohort:
                return list(cohort.names.possible_scan_names)
    return []


def _check(app: App, doing: str, job: Job, *arguments: Any, path: Path, then: Callable[[Any], None]) -> None:
    """Read what was given. An upload that is refused is deleted."""
    app.panel.start(
        doing, job, *arguments, then=then, on_failure=partial(app.workspace.delete_if_unused, path)
    )


# Scans


def _batches(app: App) -> list[Part]:
    workspace = app.workspace
    places = workspace.study.inputs.scans
    lines = [_batch(app, number, place) for number, place in enumerate(places, 1)]
    if not app.panel.is_at_work:
        lines += [_unused_upload(app, path) for path in workspace.unused_uploads()]
    label = (
        "Add a further batch of scans and outlines"
        if places
        else "A folder or ZIP, with a folder for each patient"
    )
    box = file_box(
        app.panel, workspace.memory, "scans", label, workspace.uploads, partial(_take_batch, app), True
    )
    advice = (
        "Name each patient's folder with their ID in the sheet. DICOM with its RTSTRUCT or SEG will do, and "
        "so will NIfTI or NRRD with a mask. No scans are needed if the sheet holds image features already."
    )
    return [column(*lines), box, said("" if places else advice, "quiet")]


def _batch(app: App, number: int, place: str) -> Part:
    workspace = app.workspace
    path = workspace.study.folder.locate(place)
    counts: dict[str, BatchCount] = workspace.memory.setdefault("batch counts", {})
    with suppress(NotReadyError, InputError):
        counts.update(workspace.overview().batches)

    facts = []
    state = "waiting"
    if place in counts:
        count = counts[place]
        facts.append(f"{counted(count.whole, 'patient')} with a scan and an outline")
        state = "good"
        if count.faulty:
            facts.append(f"{count.faulty} with something missing or unreadable")
            state = "doubt"
    added = workspace.notes.added.get(place)
    if added:
        facts.append(f"added on {added.day} {added:%B %Y at %H:%M}")
    if not path.exists():
        facts.append("the files are gone, and the prepared images are kept")
    name = f"Batch {number}: {name_of(path)}"
    take_out = button("Take out", partial(_take_batch_out, app, name, place), key=place)
    return row(piece("item", name, " · ".join(facts), state), take_out, classes="rn-item", key=place)


def _unused_upload(app: App, path: Path) -> Part:
    name = name_of(path)
    delete = partial(
        app.panel.confirm,
        f"Delete the upload {name}?",
        "Delete it",
        partial(app.workspace.delete_if_unused, path),
    )
    buttons = [button("Delete", delete, key=str(path))]
    if path.is_dir() or path.suffix.casefold() == ".zip":
        buttons.insert(0, button("Add as scans", partial(_take_batch, app, path), key=str(path)))
    return row(
        piece("item", name, "Uploaded, but not in the study", "doubt"),
        *buttons,
        classes="rn-item",
        key=str(path),
    )


def _take_batch(app: App, path: Path) -> None:
    workspace = app.workspace
    place = workspace.study.folder.place_of(path)
    if place in workspace.study.inputs.scans:
        workspace.read_again()
        raise InputError(f"{name_of(path)} is in the study already. It has been read again.")

    def add() -> None:
        workspace.change(lambda study: study.add_scans(path))
        workspace.notes.added[place] = datetime.now()
        workspace.save_notes()

    def add_or_ask(known: list[str]) -> None:
        if not known:
            add()
            return
        question = (
            f"The study has scans of {counted(len(known), 'patient')} in this batch already: "
            f"{listing(known)}. Use the new files for them, in place of the earlier ones?"
        )
        app.panel.confirm(question, "Use the new files", add)

    arguments = (workspace.path, path, _sheet_ids(app))
    _check(app, "Looking through the scans", intake.compare_batch, *arguments, path=path, then=add_or_ask)


def _take_batch_out(app: App, name: str, place: str) -> None:
    workspace = app.workspace
    path = workspace.study.folder.locate(place)

    def take_out() -> None:
        workspace.change(lambda study: study.remove_scans(place))
        workspace.delete_if_unused(path)

    question = (
        f"Take “{name}” out of the study? Its patients will have no scans, unless another batch has them."
    )
    if path.is_relative_to(workspace.uploads):
        question += " The uploaded copy is deleted."
    app.panel.confirm(question, "Take the batch out", take_out)


def _pairing(app: App) -> list[Part]:
    inputs = app.workspace.study.inputs
    if inputs.table is None or not inputs.scans:
        return []
    inspection = app.workspace.inspection()
    if inspection.cohort is None:
        return [
            said("The rows are paired with the scans once the next steps' questions are answered.", "note")
        ]
    overview = app.workspace.overview()
    if "scans.lesions=each" in " ".join([overview.problem, *overview.pairing]):
        question = "Some patients have several rows, but one scan. Is each row about one of their lesions?"
        each = button(
            "Yes: measure each lesion on its own", lambda: app.workspace.set({"scans.lesions": "each"})
        )
        otherwise = said("If not, those rows are left without a scan.", "quiet")
        return [card(said(question), row(each), otherwise, tone="question")]
    if overview.problem:
        return [said(plain(overview.problem), "doubt")]
    is_tidy = not overview.pairs["Problem"].any()
    return [
        said(plain_sentences(overview.pairing), "good" if is_tidy else "doubt"),
        piece(
            "folded_table",
            "Who has which files",
            overview.pairs.assign(Problem=overview.pairs["Problem"].map(plain)),
        ),
    ]


# More options


def _more_options(app: App) -> list[Part]:
    workspace = app.workspace
    label = "Their bundle, or their protocol"
    return [
        *further_sheets(app),
        column(heading("A second reader's outlines"), *_second_reader(app)),
        heading("Repeat a colleague's study"),
        file_box(
            app.panel, workspace.memory, "protocol", label, workspace.uploads, partial(_take_protocol, app)
        ),
        heading("Have you changed files that you picked?"),
        row(button("Read the files again", workspace.read_again)),
    ]


def _second_reader(app: App) -> list[Part]:
    workspace = app.workspace
    place = workspace.study.inputs.second_masks

    def take(path: Path) -> None:
        if not _sheet_ids(app):
            workspace.delete_if_unused(path)
            raise InputError("Add the sheet and answer its questions first, so that the patients are known.")

        def use(_: None) -> None:
            workspace.change(lambda study: study.use_second_masks(path))

        _check(
            app,
            "Looking through the outlines",
            intake.check_second_outlines,
            path,
            _sheet_ids(app),
            path=path,
            then=use,
        )

    if not place:
        label = "A folder or ZIP of outlines, named by the patients' IDs"
        return [file_box(app.panel, workspace.memory, "second reader", label, workspace.uploads, take, True)]
    path = workspace.study.folder.locate(place)

    def take_out() -> None:
        workspace.change(lambda study: study.use_second_masks(None))
        workspace.delete_if_unused(path)

    ask = partial(app.panel.confirm, "Take the second reader's outlines out?", "Take them out", take_out)
    return [
        row(piece("item", name_of(path), "", "good"), button("Take out", ask, key=place), classes="rn-item")
    ]


def _take_protocol(app: App, path: Path) -> None:
    workspace = app.workspace

    def ask(protocol: Protocol) -> None:
        workspace.delete_if_unused(path)

        def use() -> None:
            workspace.change(lambda study: setattr(study, "protocol", protocol))
            app.panel.tell(said("The study now has your colleague's settings.", "good"))

        question = (
            "Use your colleague's settings? They replace your choices of columns, outcome and workflow."
        )
        app.panel.confirm(question, "Use their settings", use)

    _check(app, "Reading the settings", intake.check_protocol, path, path=path, then=ask)
