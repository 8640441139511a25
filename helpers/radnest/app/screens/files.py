"""This screen takes a study's sheets and scans. Each is read before it is accepted."""

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from radnest.app.application import App, Screen
from radnest.app.background.questions import NotReadyError
from radnest.app.jobs import intake
from radnest.app.screens.outlines import other_id_column, pairing_summary
from radnest.app.screens.scan_batches import batches, read_what_was_given
from radnest.app.screens.sheet_files import further_sheets, main_sheet
from radnest.app.widgets.file_box import file_box, name_of
from radnest.app.widgets.parts import Part, button, card, column, folded, heading, piece, row, said
from radnest.cohort.loading import Cohort
from radnest.errors import InputError, listing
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
        column(heading("Scans and outlines"), *batches(app)),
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
        otherwise = said(
            "If a row is there by mistake, delete it in your sheet and press Replace. Until then, such rows "
            f"have no scan.{_who_has_several_rows(inspection.cohort)}",
            "quiet",
        )
        return [card(said(question), row(each), otherwise, tone="question")]
    if overview.problem:
        return [said(plain(overview.problem), "doubt"), *other_id_column(app, overview.problem)]
    return [
        pairing_summary(app, overview),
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

        read_what_was_given(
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

    read_what_was_given(app, "Reading the settings", intake.check_protocol, path, path=path, then=ask)


def _who_has_several_rows(cohort: Cohort) -> str:
    repeated = [name for name, count in Counter(cohort.names.ids).items() if count > 1]
    if not repeated:
        return ""
    return f" In several rows: {listing(repeated)}."
