"""This screen runs a paper's workflow on other patients, and shows its tables beside the paper's."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from radnest.app.application import App, Screen
from radnest.app.form import Form
from radnest.app.hosts import colab
from radnest.app.jobs.results import pack
from radnest.app.screens import finish
from radnest.app.studies import StudyShelf
from radnest.app.teaching.frame import WROTE_TO_DRIVE, prose
from radnest.app.teaching.jobs import WorkflowRun, run_workflow
from radnest.app.widgets.parts import Part, button, choice, column, heading, html, piece, row, said
from radnest.errors import InputError, listing
from radnest.examples.studies import YES_NO_EXAMPLES
from radnest.lessons.published.layouts import LAYOUTS
from radnest.protocol.workflows import WORKFLOWS
from radnest.report.plain_words import plain_sentences
from radnest.study.parallel import Workers
from radnest.study.sharing.results_zip import write_results_zip
from radnest.study.study import Study

_NOT_ON_DRIVE = "These results are on Colab's temporary disk. Download them before you leave."


@dataclass
class _Rerun:
    """This is the choice of patients and workflow, and the run that was made with that very choice."""

    folder: Path
    preset: str
    run: WorkflowRun | None = None

    @classmethod
    def named_in(cls, form: Form, shelf: StudyShelf) -> Self:
        """Give what a form asks for, or else the first paper's workflow on the synthetic example."""
        folder = shelf.example("synthetic")
        if form.study_folder:
            folder = shelf.root / Path(form.study_folder).expanduser()
        if form.preset not in LAYOUTS:
            return cls(folder, next(iter(LAYOUTS)))
        return cls(folder, form.preset)

    def choose(self, what: str, value: Any) -> None:
        setattr(self, what, value)
        self.run = None


def draw(app: App) -> Screen:
    """Give the screen."""
    chosen = _chosen(app)
    titles = {preset: WORKFLOWS[preset].title for preset in LAYOUTS}
    controls = [
        choice(
            "Patients", _patients(app.shelf, chosen.folder), chosen.folder, partial(chosen.choose, "folder")
        ),
        choice("Workflow", titles, chosen.preset, partial(chosen.choose, "preset")),
    ]
    for control in controls:
        control.enabled = not app.panel.is_at_work
    screen = _screen(
        [column(row(*controls, classes="rn-fields"), piece("workflow", WORKFLOWS[chosen.preset]))]
    )

    if chosen.run is None:
        is_free = not app.panel.is_at_work
        screen.main = button("Run it on these patients", partial(_start, app), "main", enabled=is_free)
        return screen
    screen.parts = [*screen.parts, *_results(chosen.run)]
    download = partial(_download, app, chosen.run)
    download_words = "Download the report and all results"
    if colab.is_on_drive(chosen.folder):
        screen.parts.append(row(button(download_words, download)))
        screen.main = button("Save to Drive and finish", partial(finish.leave, app), "main")
        return screen
    if colab.on_colab():
        screen.parts.append(said(_NOT_ON_DRIVE, "doubt"))
    screen.main = button(download_words, download, "main")
    return screen


def start_from_the_form(app: App) -> None:
    """Start the workflow that the form names, without a click."""
    if app.form.preset not in LAYOUTS:
        raise InputError("The workflow that the form names follows no paper. Choose one below.")
    _start(app)


def last_results(app: App) -> list[Part]:
    """Give the tables of the finished run, if there is one, for a notebook that is saved."""
    run = _chosen(app).run
    if run is None:
        return []
    return _results(run)


def printed(workers: Workers, form: Form, shelf: StudyShelf) -> Screen:
    """Run the workflow that a form names, if it names one, and give its tables."""
    presets = listing(LAYOUTS, len(LAYOUTS))
    if not form.preset:
        return _screen([said(f"To run a workflow, give one of these as preset: {presets}.", "note")])
    if form.preset not in LAYOUTS:
        raise InputError(f"{form.preset} follows no paper. Choose one of {presets}.")
    folder = _Rerun.named_in(form, shelf).folder
    run = run_workflow(workers, folder, _example_in(folder, shelf), form.preset, form, colab.on_colab())
    archive = write_results_zip(Study(run.folder, workers))
    return _screen([*_results(run), said(f"The report is in {run.folder}, and in {archive}.", "quiet")])


def _screen(parts: list[Part]) -> Screen:
    lead = (
        "Run one of the five workflows on an example or on your own study, and get the paper's tables in its "
        "layout, beside the published ones."
    )
    return Screen("A paper's workflow on other patients", lead, [prose("other_patients"), *parts])


def _chosen(app: App) -> _Rerun:
    chosen: _Rerun = app.memory.setdefault("rerun", _Rerun.named_in(app.form, app.shelf))
    return chosen


def _patients(shelf: StudyShelf, chosen: Path) -> dict[Path, str]:
    """Give the words for each example and each study, by its folder."""
    words = {shelf.example(name): f"The {name} example" for name in YES_NO_EXAMPLES}
    for folder in [*sorted(shelf.paths()), chosen]:
        words.setdefault(folder, f"My study {folder.name}")
    return words


def _example_in(folder: Path, shelf: StudyShelf) -> str:
    """Give the example whose folder this is, or else empty text."""
    names = {shelf.example(name): name for name in YES_NO_EXAMPLES}
    return names.get(folder, "")


def _start(app: App) -> None:
    chosen = _chosen(app)

    def keep(run: WorkflowRun) -> None:
        chosen.run = run

    example = _example_in(chosen.folder, app.shelf)
    arguments = (chosen.folder, example, chosen.preset, app.form, colab.on_colab())
    app.panel.start("Running the workflow", run_workflow, *arguments, then=keep)
    if colab.is_on_drive(chosen.folder):  # Even a run that is stopped leaves finished work there.
        app.memory[WROTE_TO_DRIVE] = True


def _download(app: App, run: WorkflowRun) -> None:
    def send(archive: tuple[str, bytes]) -> None:
        app.panel.download(*archive)

    app.panel.start("Packing the results", pack, run.folder, "results", then=send)


def _results(run: WorkflowRun) -> list[Part]:
    return [
        html(run.tables),
        heading("What your run found"),
        said(plain_sentences(run.findings)),
        said(run.remarks, "quiet"),
    ]
