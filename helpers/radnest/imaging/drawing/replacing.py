"""This module puts a patient's drawings in the place of the structures that they stand in for."""

from collections.abc import Sequence
from functools import partial

from radnest.errors import InputError, listing
from radnest.imaging.files.drawings import Drawing, GivenStructure
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.inventory.choosing import normalise_name
from radnest.imaging.outlines.canvas import Canvas

_NAME = "drawn in radnest"


def with_drawings(
    chosen: Sequence[Structure], among: Sequence[Structure], drawings: Sequence[Drawing]
) -> list[Structure]:
    """Give the structures that were chosen among the files', with each drawing in the place of its own.

    A drawing counts only if all of those are chosen. So an edited GTV never stands in for the PTV.
    """
    structures = list(chosen)
    for drawing in sorted(drawings, key=lambda one: len(one.purpose.replaces), reverse=True):
        still_given = [one for one in structures if not one.drawing]
        matches = [
            [one for one in still_given if _is(one, given, among)] for given in drawing.purpose.replaces
        ]
        if not matches or not all(matches):
            continue
        replaced = [one for one in still_given if any(one in match for match in matches)]
        name = " + ".join(one.name for one in replaced)
        structures[structures.index(replaced[0])] = _as_structure(drawing, name, replaced[0].has_name)
        structures = [one for one in structures if one not in replaced]
    return structures


def drawn_from_nothing(drawings: Sequence[Drawing], wanted: Sequence[str]) -> Structure | None:
    """Give the drawing for files that offer none of the wanted structures, or None if there is none.

    One that was drawn while other structures were wanted shows something else, and is refused.
    """
    candidates = [drawing for drawing in drawings if not drawing.purpose.replaces]
    for drawing in candidates:
        shared_names = set(map(normalise_name, drawing.purpose.drawn_as)) & set(map(normalise_name, wanted))
        if shared_names or not drawing.purpose.drawn_as or not wanted:
            return _as_structure(drawing, _NAME, has_name=False)
    if candidates:
        drawn_as = listing(candidates[0].purpose.drawn_as)
        raise InputError(
            f"The outline was drawn as {drawn_as}, but {listing(wanted)} is to be "
            "measured now. Draw that one too."
        )
    return None


def joint_origin(structures: Sequence[Structure]) -> str:
    """Give how the outline that joins these structures came about, or "" if all are as they were given."""
    origins = {structure.origin for structure in structures}
    if "assisted" in origins:
        return "assisted"
    if len(origins) > 1:
        return "edited"
    return next(iter(origins), "")


def _is(structure: Structure, given: GivenStructure, among: Sequence[Structure]) -> bool:
    """Tell whether this is that structure. Once further masks are added, it may be called after its file."""
    if structure.name == given.name:
        return True
    if structure.file != given.file:
        return False
    is_alone_in_its_file = sum(other.file == structure.file for other in among) == 1
    return is_alone_in_its_file or structure.name.rpartition(": ")[2] == given.name.rpartition(": ")[2]


def _as_structure(drawing: Drawing, name: str, has_name: bool) -> Structure:
    paint = partial(_paint, drawing)
    return Structure(name, _NAME, paint, has_name=has_name, origin=drawing.origin, drawing=drawing)


def _paint(drawing: Drawing, canvas: Canvas) -> None:
    mask, affine = drawing.read()
    name = "that was made in radnest"
    scan = canvas.scan
    canvas.paint(mask > 0, scan.matrix_from(drawing.purpose.frame_of_reference, name) @ affine, name)
