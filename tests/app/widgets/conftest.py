import pytest

from radnest.app.notices import NOTICES
from radnest.app.panel import Panel
from radnest.app.widgets.file_box import file_box
from tests.app.clicking import Page


class BoxPage(Page):
    """A panel that holds one file box, called "scan". `taken` lists what the box has handed on."""

    def __init__(self, uploads):
        self.taken = []
        memory = {}

        def draw():
            return [NOTICES, file_box(panel, memory, "scan", "Scan", uploads, self.taken.append, True)]

        panel = Panel(draw)
        super().__init__(panel)


@pytest.fixture(scope="session")
def box_for():
    return BoxPage
