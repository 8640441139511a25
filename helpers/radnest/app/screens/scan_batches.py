"""This module has the parts of the screen of files that are about batches of scans."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from radnest.app.application import App
from radnest.app.background.questions import NotReadyError
from radnest.app.background.tasks import Job
from radnest.app.jobs import intake
from radnest.app.jobs.standing import BatchCount
from radnest.app.widgets.file_box import file_box, name_of, upload_of
from radnest.app.widgets.parts import Part, button, card, column, folded, paged, piece, row, said
from radnest.app.widgets.receiver import unused_folder
from radnest.app.widgets.uploads import LOOSE_FILES
from radnest.errors import InputError, counted, listing
from radnest.imaging.files.filenames import is_document_or_picture
from radnest.study.study import Study

_FILES_A_PAGE = 10
_MOST_FILES_NAMED = 3


def read_what_was_given(
    app: App, doing: str, job: Job, *arguments: Any, path: Path, then: Callable[[Any], None]
) -> None:
    """Read what was given. An upload that is refused is deleted."""
    app.panel.start(
        doing, job, *arguments, then=then, on_failure=partial(app.workspace.delete_if_unused, path)
    )


def batches(app: App) -> list[Part]:
    """Give a line for each batch, and the box for another."""
    workspace = app.workspace
    places = workspace.study.inputs.scans
    lines = []
    as_added = sorted(places, key=lambda place: workspace.notes.added.get(place, datetime.min))
    for number, place in enumerate(as_added, 1):
        lines.append(_batch(app, number, place))
        lines += _dropped_together(app, number, place)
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
    buttons = []
    state = "waiting"
    if place in counts:
        count = counts[place]
        facts.append(f"{counted(count.whole, 'patient')} with a scan and an outline")
        state = "good"
        if count.faulty:
            facts.append(f"{count.faulty} with something missing or unreadable")
            state = "doubt"
        if count.replaced:
            facts.append(f"another batch's files are used for {listing(count.replaced, _MOST_FILES_NAMED)}")
            others = [other for other in workspace.study.inputs.scans if other != place]
            prefer = partial(_use_batches, app, [*others, place])
            buttons.append(button("Use this batch's files", prefer, key=place))
    documents = [entry.name for entry in _dropped_files(app, place) if is_document_or_picture(entry.name)]
    if documents:
        facts.append(f"not used, being neither scan nor outline: {listing(documents, _MOST_FILES_NAMED)}")
    added = workspace.notes.added.get(place)
    if added:
        facts.append(f"added on {added.day} {added:%B %Y at %H:%M}")
    if not path.exists():
        facts.append("the files are gone, and the prepared images are kept")
    name = f"Batch {number}: {name_of(path)}"
    take_out = button("Take out", partial(_take_batch_out, app, name, place), key=place)
    return row(
        piece("item", name, " · ".join(facts), state), *buttons, take_out, classes="rn-item", key=place
    )


def _use_batches(app: App, places: Sequence[str]) -> None:
    """Give the study these batches, in this order. Where several have a patient's files, the last counts."""

    def exchange(study: Study) -> None:
        for place in study.inputs.scans:
            study.remove_scans(place)
        for place in places:
            study.add_scans(study.folder.locate(place))

    app.workspace.change(exchange)


def _dropped_files(app: App, place: str) -> list[Path]:
    """Give the files and folders of a batch that were dropped together, or nothing for any other batch."""
    path = app.workspace.study.folder.locate(place)
    if path.name != LOOSE_FILES or not upload_of(path, app.workspace.uploads) or not path.is_dir():
        return []
    return sorted(path.iterdir())


def _dropped_together(app: App, number: int, place: str) -> list[Part]:
    """Give a fold in which each of the things that were dropped together can be taken out."""
    entries = _dropped_files(app, place)
    if len(entries) < 2:
        return []

    def lines() -> list[Part]:
        shown, pages = paged(entries, _FILES_A_PAGE, app.workspace.memory, f"files of batch {number}")
        listed = []
        for entry in shown:
            question = f"Take {entry.name} out of batch {number}? The uploaded copy is deleted."
            ask = partial(app.panel.confirm, question, "Take it out", partial(_take_file_out, app, entry))
            take_out = button("Take out", ask, key=str(entry))
            listed.append(row(piece("item", entry.name, "", ""), take_out, classes="rn-item", key=entry.name))
        return [column(*listed), pages]

    return [folded(f"The files of batch {number}", app.workspace.memory, lines)]


def _take_file_out(app: App, entry: Path) -> None:
    """Make a new batch of the other files, in the old one's position.

    Deleting the file would not do: a study keeps the patients whose files vanish, so that space can be freed.
    """
    workspace = app.workspace
    folder = workspace.study.folder
    app.panel.refuse_if_busy()
    old_path = entry.parent
    new_path = unused_folder(workspace.uploads) / LOOSE_FILES
    old_place = folder.place_of(old_path)
    places = list(workspace.study.inputs.scans)
    places[places.index(old_place)] = folder.place_of(new_path)

    new_path.parent.mkdir()
    old_path.rename(new_path)
    try:
        _use_batches(app, places)
    except Exception:
        new_path.rename(old_path)
        raise
    (new_path / entry.name).rename(old_path.parent / entry.name)
    workspace.delete_if_unused(old_path)
    if old_place in workspace.notes.added:
        workspace.notes.added[folder.place_of(new_path)] = workspace.notes.added.pop(old_place)
        workspace.save_notes()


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

    def add(has_the_say: bool = True) -> None:
        earlier = workspace.study.inputs.scans
        _use_batches(app, [*earlier, place] if has_the_say else [place, *earlier])
        workspace.notes.added[place] = datetime.now()
        workspace.save_notes()

    def add_or_ask(known: pd.DataFrame) -> None:
        if known.empty:
            add()
            return
        question = (
            f"The study has scans of {counted(len(known), 'patient')} in this batch already: "
            f"{listing(known['ID'])}. Use the new files if they correct the earlier ones, but not if they "
            "are from a later visit. The batch's other patients are added either way, and you can change "
            "your mind."
        )
        answers = row(
            button("Use the new files", add),
            button("Keep the earlier files", partial(add, False)),
            button("Cancel", lambda: None),
        )
        app.panel.tell(card(said(question), piece("table", known), answers, tone="question"))

    read_what_was_given(
        app,
        "Looking through the scans",
        intake.compare_batch,
        workspace.path,
        path,
        path=path,
        then=add_or_ask,
    )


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
