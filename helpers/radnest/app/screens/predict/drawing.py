"""This screen shows a new patient's scan in the viewer, where the outline can be drawn or mended."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.jobs.predicting import ChosenModel, scene_of_new_patient
from radnest.app.screens.predict.names import names_chosen
from radnest.app.screens.predict.state import model_stamp, state_of
from radnest.app.viewer.session import viewer_for
from radnest.app.widgets.parts import Part, button, choice, column, piece, row, said
from radnest.errors import listing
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


def drawing_line(app: App) -> Part:
    """Give a line for each accepted outline among the patient's files."""
    patient = state_of(app).patient
    question = "Take out the outline that you made here? It is lost unless you have downloaded it."

    def take_out(drawing: Drawing) -> None:
        patient.drawings = tuple(other for other in patient.drawings if other != drawing)

    lines = []
    for drawing in patient.drawings:
        key = drawing.checksum
        name = "Your outline"
        if len(patient.drawings) > 1:
            name += f" of {listing(given.name for given in drawing.purpose.replaces)}"
        download = partial(app.panel.download, "drawn_mask.nii.gz", drawing.content)
        ask = partial(app.panel.confirm, question, "Take it out", partial(take_out, drawing))
        item = piece("item", name, f"It was {ORIGIN_IN_WORDS[drawing.origin]}.", "good")
        buttons = [button("Download", download, key=key), button("Take out", ask, key=key)]
        lines.append(row(item, *buttons, classes="rn-item", key=key))
    return column(*lines, row(open_button(app, "Look at the outline, or edit it")))


def _scan(app: App, chosen: ChosenModel) -> list[Part]:
    patient = state_of(app).patient
    names = names_chosen(app, chosen.model, patient)
    lesion = patient.memory.get("lesion to draw", "")
    key = (model_stamp(app), patient.stamp, names, patient.drawings, lesion)
    files = (patient.scans, patient.mask or patient.scans)
    scene = app.panel.ask(
        _TOPIC, key, scene_of_new_patient, chosen.model, names, files, patient.drawings, lesion
    )
    viewer = viewer_for(app.panel, scene, patient.memory)

    def accept(drawing: Drawing) -> None:
        others = [other for other in patient.drawings if other not in scene.ground.drawings]
        patient.drawings = (*others, drawing)
        _close(app)

    def show_lesion(name: str) -> None:
        viewer.before_leaving(partial(patient.memory.update, {"lesion to draw": name}))

    controls = []
    if scene.lesion_names:
        shown = lesion if lesion in scene.lesion_names else scene.lesion_names[0]
        controls.append(choice("Lesion", {name: name for name in scene.lesion_names}, shown, show_lesion))
    return [
        row(*controls, classes="rn-fields rn-compact"),
        said(plain_sentences(scene.remarks), "note"),
        viewer.part(accept, chosen.model.protocol.preparation.allows_one_slice),
    ]


def _close(app: App) -> None:
    memory = state_of(app).patient.memory
    memory.pop("drawing", None)
    memory.pop("viewer", None)
    app.panel.questions.forget(_TOPIC)
