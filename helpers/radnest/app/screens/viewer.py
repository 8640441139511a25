"""This screen shows one of a study's patients in the viewer, where their outline can be drawn or mended."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from radnest.app.application import App, Screen
from radnest.app.background.questions import NotReadyError
from radnest.app.background.tasks import FaultError
from radnest.app.jobs.running import run_study
from radnest.app.jobs.standing import Outlines
from radnest.app.jobs.viewing import load_scene
from radnest.app.screens.gallery import leaving_out
from radnest.app.screens.viewer_maps import features_with_a_map, map_legend
from radnest.app.viewer.scene import Scene
from radnest.app.viewer.session import Viewer, viewer_for
from radnest.app.widgets.parts import Part, button, choice, column, piece, row, said
from radnest.errors import InputError, listing
from radnest.imaging.files.drawings import ORIGIN_IN_WORDS, Drawing
from radnest.report.pages.gallery import GalleryCard
from radnest.report.plain_words import plain, plain_sentences
from radnest.study.study import Study

_TOPICS = ("a scene", "another scene")
_BLINDED = "Judge by the images alone, never by the outcome."
_AFTER_TRAINING = (
    "The study has been trained. Changing an outline now puts its results out of date, and the Methods will "
    "say that it was changed afterwards."
)


def viewer(app: App, outlines: Outlines) -> Screen:
    """Give the screen for the patient who is being looked at."""
    memory = app.workspace.memory
    name = memory["viewing"]
    cards = {one.id: one for one in outlines.cards if one.id in outlines.to_view}
    names = list(cards)

    def show(other: str) -> None:
        _before_leaving(app, partial(memory.update, viewing=other))

    def step(by: int) -> None:
        show(names[(names.index(name) + by) % len(names)])

    def show_sequence(label: str) -> None:
        _before_leaving(app, partial(memory.update, sequence=label, map=""))

    def show_map(feature: str) -> None:
        if feature and features[feature].label != label:
            _before_leaving(app, partial(memory.update, map=feature))
        else:
            memory.update(map=feature, sequence=label)

    def close() -> None:
        del memory["viewing"]
        memory.pop("map", None)
        forget_scenes(app)
        app.go(memory.pop("came_from", "outlines"))

    labels = outlines.settings.labels
    label = memory["sequence"] if memory.get("sequence") in labels else labels[0]
    features = features_with_a_map(app)
    feature = memory["map"] if memory.get("map") in features else ""
    if feature:
        label = features[feature].label
    controls = [
        choice(app.workspace.overview().unit.capitalize(), {one: one for one in sorted(names)}, name, show),
        button("← Previous", partial(step, -1)),
        button("Next →", partial(step, 1)),
    ]
    if len(labels) > 1:
        controls.append(choice("Sequence", {one: one for one in labels}, label, show_sequence))
    if features:
        options = {"": "(none)"} | {key: one.readable_name for key, one in features.items()}
        controls.append(choice("Map of a leading feature", options, feature, show_map))
    shown = cards[name]
    first_look = piece("first_look", shown.picture, template="viewer.html")
    parts = [
        row(*controls, classes="rn-fields rn-compact"),
        app.panel.steady(("scan", name), partial(_scan, app, outlines, shown, label, feature), first_look),
        said(plain(shown.doubts), "doubt"),
        said(f"Left out: {shown.left_out}" if shown.left_out and not shown.problem else "", "note"),
        column(*leaving_out(app, outlines, shown)),
    ]
    words = "Back to the results" if "came_from" in memory else "Back to all outlines"
    back = button(words, partial(_before_leaving, app, close))
    return Screen(f"The outline of {name}", _BLINDED, parts, back, has_back=False)


def _before_leaving(app: App, act: Callable[[], None]) -> None:
    """Do what closes the viewer, unless the user would rather keep the draft in it."""
    memory = app.workspace.memory

    def leave() -> None:
        memory.pop("viewer", None)
        act()

    if "viewer" in memory:
        memory["viewer"].before_leaving(leave)
    else:
        act()


def _scene(app: App, outlines: Outlines, name: str, label: str) -> Scene:
    """Give the patient's scene, and then have the next patient's read while this one is looked at.

    A topic holds one answer, so two take turns: the one that has read this patient ahead goes on with them.
    """
    topics = app.workspace.memory.setdefault("viewer's topics", {})
    names = [one.id for one in outlines.cards if one.id in outlines.to_view]
    following = names[(names.index(name) + 1) % len(names)]
    own_topic, other_topic = _TOPICS
    if topics.get(other_topic) == name:
        own_topic, other_topic = other_topic, own_topic

    def ask(topic: str, patient: str) -> Scene:
        topics[topic] = patient
        files = outlines.to_view[patient]
        settings = outlines.settings
        return app.panel.ask(topic, (files.stamp, settings, label), load_scene, files, settings, label)

    scene = ask(own_topic, name)
    if following != name:
        with suppress(NotReadyError, InputError, FaultError):  # That is shown when it is their turn.
            ask(other_topic, following)
    return scene


def forget_scenes(app: App) -> None:
    """Let go of the scans that were read for the viewer."""
    for topic in _TOPICS:
        app.panel.questions.forget(topic)


def _scan(app: App, outlines: Outlines, card: GalleryCard, label: str, feature: str) -> list[Part]:
    workspace = app.workspace
    scene = _scene(app, outlines, card.id, label)
    shown = viewer_for(app.panel, scene, workspace.memory)

    shown.show_map(None)
    legend = column(key="map")
    if feature:
        draw_legend = partial(map_legend, app, shown, card.id, feature)
        legend = app.panel.steady("map", draw_legend, "Working out the map…")

    accept = partial(_accept, app, outlines, shown, card.id)
    allows_one_slice = workspace.study.protocol.preparation.allows_one_slice
    parts = [
        said(plain_sentences(scene.remarks), "note"),
        legend,
        shown.part(accept, allows_one_slice, card.picture),
        said(scene.sequences[0].describe_values()),
        column(*_about_the_drawing(app, outlines, shown, card.id)),
    ]
    if scene.ground and workspace.overview().had_results:
        parts.append(said(_AFTER_TRAINING, "quiet"))
    return parts


def _about_the_drawing(app: App, outlines: Outlines, shown: Viewer, name: str) -> list[Part]:
    """Say how the outline came about if it was made here, and offer to download it or to take it back."""
    ground = shown.scene.ground
    files = outlines.files[name]
    if ground is None or not shown.scene.origin:
        return []
    parts = [said(f"This outline was {ORIGIN_IN_WORDS[shown.scene.origin]}.", "good")]
    drawings = ground.drawings
    if not drawings:
        return parts

    def take_back() -> None:
        _refuse_if_lesions_could_be_mixed_up(outlines, name)
        app.workspace.change(lambda study: study.take_back_drawings(drawings, files))
        if ground.purpose.replaces:
            _prepare_the_change(app, outlines)

    def download() -> None:
        drawing = ground.drawing_of(shown.scene.outline, drawings[0].origin)
        app.panel.download(f"{name}_mask.nii.gz", drawing.content)

    question = "Take this outline away? The patient then has none."
    if ground.purpose.replaces:
        question = "Go back to the outline in the patient's own files?"
    undo = button("Take it back", partial(app.panel.confirm, question, "Yes, take it back", take_back))
    return [*parts, row(button("Download this outline", download), undo)]


def _accept(app: App, outlines: Outlines, shown: Viewer, name: str, drawing: Drawing) -> None:
    files = outlines.files[name]

    def exchange(study: Study) -> None:
        assert shown.scene.ground
        study.take_back_drawings(shown.scene.ground.drawings, files)
        study.use_drawing(drawing, files, name)

    _refuse_if_lesions_could_be_mixed_up(outlines, name)
    app.workspace.change(exchange)
    shown.has_changes = False
    _prepare_the_change(app, outlines)


def _refuse_if_lesions_could_be_mixed_up(outlines: Outlines, name: str) -> None:
    """The pieces of one outline are numbered by size, so a change could pass an exclusion on to another."""
    digest = outlines.files[name].digest
    left_out = []
    for other in outlines.left_out_by_user:
        files = outlines.files.get(other)
        lesion = files.lesion if files and files.digest == digest else None
        if lesion and not lesion.has_name and not lesion.is_alone:
            left_out.append(other)
    if left_out:
        raise InputError(
            f"Changing this outline can number its lesions anew, and you have left out {listing(left_out)}. "
            "Take that back in first. After the change, look again at which lesion is to be left out."
        )


def _prepare_the_change(app: App, outlines: Outlines) -> None:
    """Prepare the changed outline at once, unless other scans are still waiting to be prepared."""
    if not outlines.unprepared:
        start_preparing(app, "Preparing the new outline")


def start_preparing(app: App, doing: str) -> None:
    """Prepare whatever is not yet prepared, under a bar with these words."""
    workspace = app.workspace
    app.panel.start(
        doing,
        run_study,
        workspace.path,
        "prepare",
        False,
        workspace.are_ids_confirmed,
        then=lambda _: workspace.read_again(),
    )
