"""Any patient's scan in three planes, with the outline."""

from collections.abc import Callable, Iterable, Sequence

import ipywidgets as widgets
import numpy as np

from radnest.app.widgets.text import line
from radnest.errors import InputError
from radnest.report.figures.slices import PLANES, Plane, slice_svg, to_grey

Load = Callable[[str], tuple[np.ndarray, np.ndarray, Sequence[float]]]


class SliceViewer(widgets.VBox):
    """`load` gives a patient's image, mask and voxel size in mm, in z, y, x order with LPS axes."""

    def __init__(self, load: Load, ids: Iterable[str], modality: str = "mr") -> None:
        self._modality = modality
        self._load = load
        self._grey: np.ndarray | None = None
        self.patient = widgets.Dropdown(options=list(ids), description="Patient")
        self.patient.style.description_width = "initial"
        self.previous = widgets.Button(description="← Previous", layout={"width": "100px"})
        self.next = widgets.Button(description="Next →", layout={"width": "100px"})
        self.outline = widgets.Checkbox(True, description="Show the outline", indent=False)
        self.outline.layout.width = "auto"
        self.outline.layout.margin = "4px 12px"
        self.message = widgets.HTML()
        self.pictures = [widgets.HTML() for _ in PLANES]
        self.sliders = [_slider(plane) for plane in PLANES]
        share = {"flex": "1 1 0", "min_width": "0"}
        self._planes = widgets.HBox(
            [widgets.VBox(pair, layout=share) for pair in zip(self.pictures, self.sliders, strict=True)]
        )
        choosing = [self.patient, self.previous, self.next] if len(self.patient.options) > 1 else []
        controls = widgets.HBox([*choosing, self.outline], layout={"flex_flow": "row wrap"})
        super().__init__([controls, self._planes, self.message], layout={"max_width": "960px"})

        self.patient.observe(lambda _: self._open(), "value")
        self.previous.on_click(lambda _: self._step(-1))
        self.next.on_click(lambda _: self._step(1))
        self.outline.observe(lambda _: self._draw(*PLANES), "value")
        for plane, slider in zip(PLANES, self.sliders, strict=True):
            slider.observe(lambda _, plane=plane: self._draw(plane), "value")
        self._open()

    def _step(self, by: int) -> None:
        self.patient.index = (self.patient.index + by) % len(self.patient.options)

    def _open(self) -> None:
        """Start on the slices with most of the tumour. The last patient's are never left on show."""
        self._grey = None
        for shown in self.pictures:
            shown.layout.visibility = "hidden"
        if self.patient.value is None:
            self._say("There is no scan to show yet.")
            return
        try:
            image, mask, spacing = self._load(self.patient.value)
        except InputError as error:
            self._say(str(error))
            return
        self._mask, self._spacing = mask > 0, tuple(spacing)
        for plane, slider in zip(PLANES, self.sliders, strict=True):
            areas = self._mask.sum(axis=tuple({0, 1, 2} - {plane.axis}))
            slider.max = len(areas)
            slider.value = 1 + int(areas.argmax() if areas.any() else len(areas) // 2)
        self._grey = to_grey(image, self._mask, self._modality)
        self._draw(*PLANES)
        for shown in self.pictures:
            shown.layout.visibility = "visible"
        self._planes.layout.display = "flex"
        volume = self._mask.sum() * np.prod(spacing) / 1000
        self.message.value = line(f"{self.patient.value}: the outline holds {volume:,.2f} cm³.")

    def _say(self, problem: str) -> None:
        self._planes.layout.display = "none"
        self.message.value = line(problem, "problem")

    def _draw(self, *planes: Plane) -> None:
        if self._grey is None:
            return
        mask = self._mask if self.outline.value else None
        for plane in planes:
            index = self.sliders[plane.axis].value - 1
            self.pictures[plane.axis].value = slice_svg(self._grey, mask, self._spacing, plane, index)


def _slider(plane: Plane) -> widgets.IntSlider:
    style = {"description_width": "initial"}
    return widgets.IntSlider(1, min=1, description=plane.name, style=style, layout={"width": "auto"})
