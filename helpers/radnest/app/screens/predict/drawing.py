"""This screen shows a new patient's scan in the viewer, where the outline can be drawn or mended."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.jobs.predicting import ChosenModel, scene_of_new_patient
from radnest.app.screens.predict.names import names_chosen
from radnest.app.screens.predict.state import model_stamp, state_of
from radnest.app.viewer.session import viewer_for
from radnest.app.widgets.parts import Part, button, piece, row, said
from radnest.imaging.files.drawings import ORIGIN_IN_WORDS, Drawing
from radnest.report.plain_words import plain_sentences

_TOPIC = "new patient's viewer"


def drawing_screen(app: App, chosen: ChosenModel) -> Screen:
    """Give the screen."""
    memory = state_of(app).patient.memory

    def back() -> None:
        if "viewer" in memory:
            memory["viewer"].before_leaving(partial(_close, app))
        else:
            _close(app)

    lead = "Outline the whole tumour, as was done in the model's study. Nothing counts until you accept it."
    scan = app.panel.steady(_TOPIC, partial(_scan, app, chosen), "Loading the scan…")
    return Screen("The tumour's outline", lead, [scan], back=back)


def open_button(app: App, words: str) -> Part:
    """Give a button that leads to this screen."""
    made = button(words, partial(state_of(app).patient.memory.update, drawing=True))
    made.classes += ("rn-may-draw",)
    return made


def drawing_line(app: App, drawing: Drawing) -> Part:
    """Give the line that stands for an accepted outline among the patient's files."""
    patient = state_of(app).patient
    question = "Take out the outline that you made here? It is lost unless you have downloaded it."
    take_out = partial(app.panel.confirm, question, "Take it out", partial(setattr, patient, "drawing", None))
    return row(
        piece("item", "Your outline", f"It was {ORIGIN_IN_WORDS[drawing.origin]}.", "good"),
        open_button(app, "Look or edit"),
        button("Download", partial(app.panel.download, "drawn_mask.nii.gz", drawing.content)),
        button("Take out", take_out, key="drawing"),
        classes="rn-item",
        key="drawing",
    )


def _scan(app: App, chosen: ChosenModel) -> list[Part]:
    patient = state_of(app).patient
    names = names_chosen(app, chosen.model, patient)
    key = (model_stamp(app), patient.stamp, names, patient.drawings)
    files = (patient.scans, patient.mask or patient.scans)
    scene = app.panel.ask(_TOPIC, key, scene_of_new_patient, chosen.model, names, files, patient.drawings)

    def accept(drawing: Drawing) -> None:
        patient.drawing = drawing
        _close(app)

    allows_one_slice = chosen.model.protocol.preparation.allows_one_slice
    shown = viewer_for(app.panel, scene, patient.memory).part(accept, allows_one_slice)
    return [said(plain_sentences(scene.remarks), "note"), shown]


def _close(app: App) -> None:
    memory = state_of(app).patient.memory
    memory.pop("drawing", None)
    memory.pop("viewer", None)
    app.panel.questions.forget(_TOPIC)
