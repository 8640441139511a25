"""This screen hands over what a study has made, each with whom it is for and whether it names patients."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.jobs.results import pack
from radnest.app.screens.predict.state import begin_predicting
from radnest.app.screens.results import screen_without_results
from radnest.app.widgets.parts import Part, button, column, piece, row
from radnest.model.frozen import MODEL_FILE, SMALL_MODEL_FILE
from radnest.study.sharing.study_ids import KEY_FILE

_NAMES_NOBODY = "It names no patient."
_WITH_STUDY_IDS = " Your sheet's IDs are replaced by study IDs. After the download, their key is here."
_WITH_OWN_IDS = " It has the IDs that are in your sheet, so pass it on only if those identify nobody."
_NOT_IN_EVERY_STUDY = ("supplement.docx", SMALL_MODEL_FILE)
_OFFERS = {
    "report.docx": (
        "The manuscript, for Word",
        f"The draft of your paper. What only you can know is marked in yellow. {_NAMES_NOBODY}",
    ),
    "supplement.docx": (
        "Its supplement, for Word",
        f"Further methods and results, and the checklists that journals ask for. {_NAMES_NOBODY}",
    ),
    "report.html": ("Both, for a browser", f"For anyone who is only to read them. {_NAMES_NOBODY}"),
    "results/tables.xlsx": ("The tables, for Excel", f"For making tables of your own. {_NAMES_NOBODY}"),
    "figures": ("The figures, for print", f"Each as a PNG at 300 dpi and as an SVG. {_NAMES_NOBODY}"),
    MODEL_FILE: (
        "The model",
        "For predicting in another notebook, or on another computer. It holds no patient's data.",
    ),
    SMALL_MODEL_FILE: (
        "The small model",
        "The few predictors whose equation is in the manuscript. Send this file if a colleague is to use it.",
    ),
    "bundle": (
        "The bundle",
        "Send this to a colleague: the model, with its settings and summary tables. It holds no patient's "
        "data.",
    ),
    "results": (
        "The full results",
        "For your records and your statistician: all tables and figures, with a row for each patient.",
    ),
}


def draw(app: App) -> Screen:
    """Give the screen."""
    waiting = screen_without_results(app, "Share")
    if waiting:
        return waiting
    key = app.workspace.path / KEY_FILE
    cohort = app.workspace.inspection().cohort
    are_ids_replaced = key.is_file() or (cohort is not None and cohort.ids_identify)
    lines = []
    for what, (title, words) in _OFFERS.items():
        if what in _NOT_IN_EVERY_STUDY and not (app.workspace.path / what).is_file():
            continue
        if what == "results":
            words += _WITH_STUDY_IDS if are_ids_replaced else _WITH_OWN_IDS
        lines.append(_line(title, words, button("Download", partial(download, app, what), key=what)))
    if key.is_file():
        words = "It says who is who in the full results, and so NAMES PATIENTS. Share it with nobody."
        save = button("Download", lambda: _save(app, key.name, key.read_bytes()), key=KEY_FILE)
        lines.append(_line("The key to the study IDs", words, save))

    main = button("Finish", app.go_on, "main")
    if app.itinerary.predicts:
        main = button("Predict for a new patient", partial(begin_predicting, app), "main")
    return Screen("Take your results home", "Each line says whom it is for.", [column(*lines)], main)


def download(app: App, what: str) -> None:
    """Pack one of the things that `pack` knows, and have the browser save it."""
    app.panel.start("Packing", pack, app.workspace.path, what, then=lambda packed: _save(app, *packed))


def _save(app: App, name: str, content: bytes) -> None:
    """Download a file under a name that begins with the study's, so that two studies' are told apart."""
    beginning = f"{app.workspace.name}_"
    app.panel.download(beginning + name.removeprefix(beginning), content)


def _line(title: str, words: str, save: Part) -> Part:
    return row(piece("item", title, words, ""), save, classes="rn-item", key=title)
