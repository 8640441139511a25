"""This screen ends a notebook: it makes sure of the study on Drive, and names the next notebook."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.hosts import colab
from radnest.app.widgets.parts import Part, button, piece, said


def draw(app: App) -> Screen:
    """Give the screen."""
    title = "This notebook is done"
    if colab.is_on_drive(app.workspace.path):
        lead = "Google Drive stores files with a delay. Press the button, or the next notebook may miss some."
        return Screen(
            title,
            lead,
            [said(_what_next(app), "note")],
            button("Save to Drive and finish", partial(leave, app), "main"),
        )
    if colab.on_colab():
        words = (
            "This study is on Colab's temporary disk, where the next notebook cannot find it. To go through "
            "the notebooks one by one, tick use_drive in the form and begin again. Or use 00_whole_study."
        )
        return Screen(title, "But the study is not on your Google Drive.", [said(words, "doubt")])
    return Screen(title, "Everything is saved.", [said(_what_next(app), "note")])


def leave(app: App) -> None:
    """Have Drive store all that was written. That disconnects it, so the app can then do nothing more."""
    app.panel.refuse_if_busy()
    app.panel.questions.stop()
    app.panel.after_drawing = lambda: None  # From here on, nothing may look at Drive.
    app.memory["flush"] = colab.DriveFlush()
    app.go("left")


def after_leaving(app: App) -> list[Part]:
    """Give what is shown while Drive stores the study, and once it has."""
    flush = app.memory["flush"]
    if not flush.finished.is_set():
        app.panel.look_again_soon()
        return [
            piece("title", "Saving to Drive", "Keep this tab open."),
            piece("waiting", "This may take minutes…"),
        ]
    if flush.has_failed:
        words = "Drive did not confirm that it has everything. Wait some minutes before you close this tab."
        return [
            piece("title", "Drive did not answer", ""),
            said([words, "To go on, choose Run all."], "problem"),
        ]
    return [
        piece("title", "The study is safe on your Drive", "You can close this tab."),
        said(_what_next(app), "note"),
        said("To go on here after all, choose Run all.", "quiet"),
    ]


def _what_next(app: App) -> str:
    if not app.itinerary.following:
        return ""
    return f"Next, open the notebook {app.itinerary.following}. It finds this study by itself."
