"""This module puts a patient's drawings in the place of the structures that they stand in for."""

from collections.abc import Sequence
from functools import partial

from radnest.imaging.files.drawings import Drawing
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.outlines.canvas import Canvas

_NAME = "drawn in radnest"


def with_drawings(chosen: Sequence[Structure], drawings: Sequence[Drawing]) -> list[Structure]:
    """Give the chosen structures, with each drawing in the place of those that it was made from.

    A drawing counts only if all of those are chosen. So an edited GTV never stands in for the PTV.
    """
    structures = list(chosen)
    for drawing in sorted(drawings, key=lambda one: len(one.replaces), reverse=True):
        replaced = [one for one in structures if one.name in drawing.replaces and not one.drawing]
        if replaced and {one.name for one in replaced} == set(drawing.replaces):
            structures[structures.index(replaced[0])] = as_structure(drawing, replaced[0].has_name)
            structures = [one for one in structures if one not in replaced]
    return structures


def as_structure(drawing: Drawing, has_name: bool = False) -> Structure:
    """Give a drawing as a structure, under the names of those that it replaces."""
    name = " + ".join(drawing.replaces) or _NAME
    return Structure(
        name, _NAME, partial(_paint, drawing), has_name=has_name, origin=drawing.origin, drawing=drawing
    )


def joint_origin(structures: Sequence[Structure]) -> str:
    """Give how the outline that joins these structures came about, or "" if all are as they were given."""
    origins = {structure.origin for structure in structures}
    if "assisted" in origins:
        return "assisted"
    if len(origins) > 1:
        return "edited"
    return next(iter(origins), "")


def _paint(drawing: Drawing, canvas: Canvas) -> None:
    mask, affine = drawing.read()
    name = "that was made in radnest"
    scan = canvas.scan
    canvas.paint(mask > 0, scan.matrix_from(drawing.frame_of_reference, name) @ affine, name)
