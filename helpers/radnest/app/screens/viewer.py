"""This screen shows every slice of one patient, in three planes."""

from functools import partial

import numpy as np

from radnest.app.application import App, Screen
from radnest.app.jobs.standing import Outlines
from radnest.app.jobs.viewing import ViewedSequence, load_for_viewing
from radnest.app.screens.gallery import leaving_out
from radnest.app.widgets.parts import Part, button, choice, column, piece, row, said, slider, tick
from radnest.report.figures.slices import PLANES, Plane, slice_svg
from radnest.report.plain_words import plain

_MM3_IN_A_CM3 = 1000


def viewer(app: App, outlines: Outlines) -> Screen:
    """Give the screen for the patient who is being looked at."""
    memory = app.workspace.memory
    name = memory["viewing"]
    cards = {one.id: one for one in outlines.cards if one.id in outlines.images}
    names = list(cards)

    def step(by: int) -> None:
        memory["viewing"] = names[(names.index(name) + by) % len(names)]

    def close() -> None:
        del memory["viewing"]

    unit = app.workspace.overview().unit
    controls = row(
        choice(
            unit.capitalize(),
            {one: one for one in sorted(names)},
            name,
            lambda new: memory.update(viewing=new),
        ),
        button("← Previous", partial(step, -1)),
        button("Next →", partial(step, 1)),
        tick("Show the outline", memory.get("outline", True), lambda is_on: memory.update(outline=is_on)),
        classes="rn-fields rn-compact",
    )
    shown = cards[name]
    parts = [
        controls,
        app.panel.steady(("slices", name), partial(_planes, app, outlines, name), "Loading the scan…"),
        said(plain(shown.doubts), "doubt"),
        said(f"Left out: {shown.left_out}" if shown.left_out else "", "note"),
        column(*leaving_out(app, outlines, shown)),
    ]
    lead = "Move the sliders to go through the slices. The arrow keys work too."
    return Screen(
        f"The outline of {name}", lead, parts, button("Back to all outlines", close, "main"), has_back=False
    )


def _planes(app: App, outlines: Outlines, name: str) -> list[Part]:
    memory = app.workspace.memory
    places = outlines.images[name]
    sequences = app.panel.ask("viewer", places, load_for_viewing, places, outlines.modalities, outlines.units)
    label = memory["sequence"] if memory.get("sequence") in sequences else next(iter(sequences))
    sequence = sequences[label]

    parts = []
    if len(sequences) > 1:
        options = {one: one for one in sequences}
        parts.append(choice("Sequence", options, label, lambda new: memory.update(sequence=new)))
    if memory.get("slices of") != places[label]:
        memory["slices of"] = places[label]
        memory["slices"] = {plane: _fullest_slice(sequence, plane) for plane in PLANES}
    planes = [_plane(sequence, plane, memory["slices"], memory.get("outline", True)) for plane in PLANES]
    volume = sequence.mask.sum() * np.prod(sequence.spacing) / _MM3_IN_A_CM3
    return [
        *parts,
        column(*planes, classes="rn-planes"),
        said(f"The outline holds {volume:,.2f} cm³. {sequence.values}"),
    ]


def _fullest_slice(sequence: ViewedSequence, plane: Plane) -> int:
    """Give the number, from 1, of the slice that holds most of the tumour."""
    other_axes = tuple(axis for axis in range(3) if axis != plane.axis)
    return int(sequence.mask.sum(axis=other_axes).argmax()) + 1


def _plane(sequence: ViewedSequence, plane: Plane, numbers: dict[Plane, int], with_outline: bool) -> Part:
    """Give a slice with its slider. Its number is drawn with it, so that the two always agree."""
    number = numbers[plane]
    count = sequence.grey.shape[plane.axis]
    picture = slice_svg(
        sequence.grey, sequence.mask if with_outline else None, sequence.spacing, plane, number - 1
    )
    move = slider(plane.name, number, 1, count, lambda new: numbers.update({plane: new}), at_once=True)
    return column(piece("slice", picture, f"Slice {number} of {count}"), move, key=plane.name)
