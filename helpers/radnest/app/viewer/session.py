"""This module answers the viewer's requests, and holds the user's draft of an outline until it is accepted.

The browser does the drawing and the undoing. It sends its draft whenever the user pauses, so that nothing is
lost when the page is drawn anew, and before each thing that Python is to do with it.
"""

import base64
import secrets
import zlib
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from radnest.app.background.tasks import BackgroundTask
from radnest.app.jobs.drawing import load_the_network, suggest_in_scene
from radnest.app.panel import Panel
from radnest.app.viewer.packed import pack_crop, pack_values, preview_steps, step_of, unpack_crop
from radnest.app.viewer.scene import Crop, Scene
from radnest.app.widgets.bridge import Message, chunk_of
from radnest.app.widgets.parts import Part, column, piece
from radnest.errors import InputError
from radnest.extras import can_suggest_outlines
from radnest.imaging.files.drawings import Drawing
from radnest.imaging.outlines.lesions import MIN_LESION_VOXELS, OutlinePieces

_SLICES_KEPT_PACKED = 16
_HAS_GAPS = (
    "The outline has empty slices between slices that you drew on, and would be measured as separate pieces. "
    "Choose Cancel, and then “Fill between slices”."
)


class Viewer:
    """This is one scene on the screen."""

    def __init__(self, panel: Panel, scene: Scene) -> None:
        self.scene = scene
        self.has_changes = False
        """Whether there is a draft that differs from the outline in use."""
        self._panel = panel
        self._ticket = secrets.token_hex(8)
        self._part = column()
        self._accept: Callable[[Drawing], None] = lambda _: None
        self._allows_one_slice = False
        self._draft = scene.outline
        self._draft_notes: Message = {}
        """What the browser wants back with the draft: its origin, and the slices still to be looked at."""
        self._arriving: dict[int, bytes] = {}
        self._result: Crop | None = None
        """The draft as filling or a suggestion has left it."""
        self._loading_network: BackgroundTask | None = None
        """This is started at the first box, while the user is still drawing the others."""
        self._map: Crop | None = None
        self._map_ticket = ""
        self._packed = lru_cache(_SLICES_KEPT_PACKED)(self._pack)

    # What screens call

    def part(self, accept: Callable[[Drawing], None], allows_one_slice: bool, picture: str = "") -> Part:
        """Give the viewer. `picture` is our own SVG, which is shown instead where WebGL is missing."""
        self._accept = accept
        self._allows_one_slice = allows_one_slice
        self._panel.answer_viewer = self.answer
        shown = piece(
            "viewer",
            self._ticket,
            self._map_ticket,
            self.scene,
            can_suggest_outlines(),
            picture,
            template="viewer.html",
        )
        self._part = column(shown, key="viewer")
        return self._part

    def show_map(self, levels: Crop | None) -> None:
        """Lay a feature's map over the scan, as levels from 1 to 255. None takes it away."""
        self._map = levels
        self._map_ticket = "" if levels is None else str(zlib.crc32(levels.voxels))

    def before_leaving(self, act: Callable[[], None]) -> None:
        """Do something that closes the viewer, but first ask if a draft would be lost."""
        self._panel.refuse_if_at_work()
        if self.has_changes:
            self._panel.confirm("You have not accepted your changes to the outline.", "Discard them", act)
        else:
            act()

    # What the browser asks

    def answer(self, request: Message) -> Message:
        """Answer one of the viewer's requests."""
        if request["ticket"] != self._ticket:
            raise InputError("Another scan is being shown now.")
        match request["want"]:
            case "scene":
                return self._description()
            case "values":
                return chunk_of(self._packed(request["sequence"], *request["slice"]), request)
            case "crop":
                return chunk_of(pack_crop(self._crop_called(request["name"])), request)
            case "changed":
                self.has_changes = True
            case "boxed" if not self._loading_network:
                self._loading_network = BackgroundTask(load_the_network, (), None, "network")
            case "put":
                self._arriving[request["index"]] = base64.b64decode(request["data"])
            case "draft":
                self._take_draft(request)
            case "fill":
                self._result = _filled(self._draft, self.scene.spacing, request["axis"])
            case "suggest" if not self._panel.is_at_work:
                self._result = None
                self._panel.act_under(self._part, partial(self._suggest, request["axis"], request["boxes"]))
            case "accept":
                self._panel.act_under(self._part, self._check_and_accept)
        return {"is_at_work": self._panel.is_at_work, "has_result": self._result is not None}

    def _description(self) -> Message:
        scene = self.scene
        sequences = []
        for one in scene.sequences:
            sequences.append(
                {
                    "label": one.label,
                    "low": one.limits[0],
                    "step": step_of(one),
                    "window": one.window,
                    "unit": one.unit,
                }
            )
        return {
            "shape": scene.shape,
            "spacing": scene.spacing,
            "start": scene.start,
            "preview_steps": preview_steps(scene.shape, scene.spacing),
            "sequences": sequences,
            "has_second": scene.second_outline is not None,
            "origin": scene.origin,
            "draft": self._draft_notes if self.has_changes else None,
        }

    def _pack(self, sequence: int, axis: int | None = None, index: int = 0) -> bytes:
        """Give one slice of a sequence or, if no axis is named, the preview of all of it."""
        shape = self.scene.shape
        if axis is None:
            steps = preview_steps(shape, self.scene.spacing)
            box = [slice(0, length, step) for length, step in zip(shape, steps, strict=True)]
        else:
            box = [slice(0, length, 1) for length in shape]
            box[axis] = slice(index, index + 1, 1)
        return pack_values(self.scene.sequences[sequence], tuple(box), is_preview=axis is None)

    def _crop_called(self, name: str | int) -> Crop:
        """Give a mask or the map. A number means the outline on that sequence."""
        crops: dict[Any, Crop | None] = {
            "second": self.scene.second_outline,
            "draft": self._draft,
            "result": self._result,
            "map": self._map,
        }
        crops.update(enumerate(sequence.outline for sequence in self.scene.sequences))
        return crops[name] or Crop.of(np.zeros((0, 0, 0)))

    def _take_draft(self, request: Message) -> None:
        self._draft = unpack_crop(b"".join(self._arriving[index] for index in range(request["chunks"])))
        self._draft_notes = request["notes"]
        self.has_changes = request["has_changes"]

    def _suggest(self, axis: int, boxes: list[list[int]]) -> None:
        """Start the suggestion. Each box is a slice's index with its first and last column and row."""
        self._panel.start(
            "Suggesting the outline",
            suggest_in_scene,
            self.scene.sequences[0].voxels,
            self.scene.spacing,
            self._draft,
            axis,
            {index: corners for index, *corners in boxes},
            then=partial(setattr, self, "_result"),
            lane="network",
        )

    def _check_and_accept(self) -> None:
        draft = self._draft
        assert self.scene.ground
        if np.count_nonzero(draft.voxels) < MIN_LESION_VOXELS:
            raise InputError(f"The outline has fewer than {MIN_LESION_VOXELS} voxels. Draw the tumour first.")
        if min(draft.voxels.shape) == 1 and not self._allows_one_slice:
            raise InputError(
                "The outline lies in one slice, but the tumour is measured in three dimensions. Draw on its "
                "first and its last slice too, and then choose “Fill between slices”."
            )
        accept = partial(self._accept, self.scene.ground.drawing_of(draft, self._draft_notes["origin"]))
        new_pieces = _describe_new_pieces(draft, self.scene)
        if _has_slices_to_fill(draft):
            self._panel.confirm(_HAS_GAPS, "Accept it with the gaps", accept)
        elif new_pieces:
            self._panel.confirm(new_pieces, "Accept it in pieces", accept)
        else:
            accept()


def viewer_for(panel: Panel, scene: Scene, memory: dict[str, Any]) -> Viewer:
    """Give the viewer for a scene. `memory` keeps it, with its draft, for as long as the scene stays."""
    if "viewer" not in memory or memory["viewer"].scene is not scene:
        memory["viewer"] = Viewer(panel, scene)
    return memory["viewer"]


def _filled(draft: Crop, spacing: tuple[float, ...], axis: int) -> Crop:
    from radnest.imaging.drawing.filling import fill_between_slices  # The app starts without SciPy's filters.

    return Crop(draft.corner, fill_between_slices(draft.voxels, spacing, axis).astype(np.uint8))


def _describe_new_pieces(draft: Crop, scene: Scene) -> str:
    """Ask about a draft in more pieces than the outline had, since one stray click changes shape features."""
    pieces = OutlinePieces(draft.voxels, scene.spacing)
    if pieces.count <= max(1, OutlinePieces(scene.outline.voxels, scene.spacing).count):
        return ""
    _, box = pieces.crop(pieces.count)
    axial, coronal, sagittal = (side.start + first + 1 for side, first in zip(box, draft.corner, strict=True))
    return (
        f"The outline has {pieces.describe()}. The smallest piece begins at axial slice {axial}, coronal "
        f"{coronal} and sagittal {sagittal}. A stray piece changes what is measured, so if it is a slip, "
        "choose Cancel and erase it."
    )


def _has_slices_to_fill(draft: Crop) -> bool:
    from radnest.imaging.drawing.filling import has_a_lone_slice_beside_a_gap

    return any(has_a_lone_slice_beside_a_gap(draft.voxels, axis) for axis in range(3))
