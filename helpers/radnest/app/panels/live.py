"""A result that follows the controls above it, which stay as they are."""

import ipywidgets as widgets

from radnest.app.stages import Draw, Stage


class Live(widgets.VBox):
    """The old result stays in view until the new one is ready, so that the page does not jump."""

    def __init__(self, stage: Stage, draw: Draw) -> None:
        super().__init__()
        self._stage, self._hidden = stage, Stage(stage.stages, draw)
        self.refresh()

    def refresh(self) -> None:
        self._hidden.draw()
        self.children, self._stage.refusal = self._hidden.box.children, self._hidden.refusal
