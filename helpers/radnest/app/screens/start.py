"""This screen is where the app begins: an example, one's own files, an earlier study, or a prediction."""

import shutil
from datetime import datetime
from functools import partial
from pathlib import Path

from radnest.app.application import App, Screen
from radnest.app.itinerary import notebook_for
from radnest.app.jobs.running import make_example
from radnest.app.screens.predict.state import begin_predicting
from radnest.app.widgets.parts import (
    Part,
    button,
    card,
    column,
    folded,
    heading,
    paged,
    piece,
    row,
    said,
    text,
)
from radnest.study.records.setup import PROTOCOL_FILE

_STUDIES_A_PAGE = 6
_EXAMPLES = {
    "synthetic": ("Try the synthetic example", "120 invented meningiomas, made on the spot."),
    "sarcoma": ("Try the sarcoma scans", "49 public MRI scans, which are downloaded."),
    "meningioma": ("Try the meningioma table", "A public table of features, which is downloaded."),
}
_OTHER_OUTCOMES = {
    "synthetic-time": ("Try a time to an event", "The invented meningiomas: how long until they progress?"),
    "synthetic-measurement": ("Try a measurement", "The invented meningiomas: how much do they shrink?"),
}


def draw(app: App) -> Screen:
    """Give the screen."""
    if not app.itinerary.starts_studies:
        advice = f"To begin a new one, open the notebook {notebook_for('files')}."
        return Screen("Choose a study", advice, _earlier_studies(app) or [said("There is none yet.", "note")])

    ways = [_own_files(app), _examples(app)]
    if app.itinerary.predicts:
        predict = button("Predict with a model", partial(begin_predicting, app))
        words = said("For a new patient, with one of your models or with one that you were sent.")
        ways.append(card(heading("Predict"), words, row(predict), tone="plain"))
    lead = "From scans, outlines and a sheet to a validated prediction model. For research and teaching."
    return Screen(
        "What would you like to do?", lead, [column(*ways, classes="rn-ways"), *_earlier_studies(app)]
    )


def _own_files(app: App) -> Part:
    def begin() -> None:
        app.open(app.shelf.new(app.memory.get("new name", "")), "files")
        app.workspace.change(lambda _: None)

    def type_name(name: str) -> None:
        app.memory["new name"] = name

    return card(
        heading("Start on my own files"),
        said("You need a sheet with a row for each patient or lesion, and their scans and outlines."),
        row(
            text("Name of the study", app.memory.get("new name", ""), type_name, "Meningiomas 2024"),
            button("Start a study", begin, "main"),
            classes="rn-fields",
        ),
        tone="plain",
    )


def _examples(app: App) -> Part:
    def try_out(name: str) -> None:
        path = app.shelf.example(name)
        app.panel.refuse_if_busy()
        app.panel.start("Getting the example ready", make_example, path, name, then=lambda _: app.open(path))

    def offer(examples: dict[str, tuple[str, str]]) -> list[Part]:
        lines = []
        for name, (words, what) in examples.items():
            start = button(words, partial(try_out, name))
            lines.append(row(start, said(what, "quiet"), classes="rn-example"))
        return lines

    more = folded("Outcomes other than yes or no", app.memory, partial(offer, _OTHER_OUTCOMES))
    return card(heading("Try an example"), *offer(_EXAMPLES), more, tone="plain")


def _earlier_studies(app: App) -> list[Part]:
    studies, pages = paged(app.shelf.paths(), _STUDIES_A_PAGE, app.memory, "studies")
    if not studies:
        return []
    lines = []
    for path in studies:
        changed = datetime.fromtimestamp((path / PROTOCOL_FILE).stat().st_mtime)
        buttons = [button("Carry on", partial(app.open, path), key=path.name)]
        if app.itinerary.starts_studies:
            buttons.append(button("Delete", partial(_delete, app, path), "link", key=path.name))
        facts = piece("item", path.name, f"Last changed on {changed.day} {changed:%B %Y}", "")
        lines.append(row(facts, *buttons, classes="rn-item", key=path.name))
    return [heading("Carry on a study"), column(*lines), pages]


def _delete(app: App, path: Path) -> None:
    def delete() -> None:
        app.panel.refuse_if_busy()
        app.panel.questions.stop()
        app.close_study()
        if path.is_symlink():
            path.unlink()
        else:
            shutil.rmtree(path)

    question = (
        f"Delete the study “{path.name}” for good? All that is in its folder goes: your uploads, your "
        "choices, the model and the results. Files that you picked elsewhere stay where they are."
    )
    app.panel.confirm(question, "Delete the study", delete)
