"""The stand-in for google.colab inside a real kernel."""

import pytest
from playwright.sync_api import expect

from tools.make_notebooks import setup_code

pytestmark = [pytest.mark.browser, pytest.mark.slow]

PANEL = """
import threading, ipywidgets
from google.colab import drive, files, output
from IPython.display import HTML, display

def in_background(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()

def save(_):
    (KEPT.parent / "saved").touch()
    in_background(drive.flush_and_unmount)
    note.update(HTML("Flushed"))

def misbehave(_):
    in_background(lambda: setattr(label, "value", "Lost"))
    note.update(HTML("Tried"))
    files.upload()

label = ipywidgets.Label("Untouched")
buttons = [ipywidgets.Button(description=name) for name in ("Save", "Misbehave")]
buttons[0].on_click(save)
buttons[1].on_click(misbehave)
output.enable_custom_widget_manager()
display(ipywidgets.VBox([label, *buttons]))
note = display(HTML("Not saved"), display_id=True)
"""


def test_it_allows_what_colab_does_and_drops_the_rest(jupyter, tmp_path):
    later = "label.value = 'Lost too'\nipywidgets.Label()"
    path = jupyter.write("colab/panel.ipynb", "use_drive = True", setup_code(), PANEL, later)
    with jupyter.as_colab(tmp_path / "cloud") as violations, jupyter.open(path) as notebook:
        for index in range(3):
            notebook.run_cell(index)
        panel = notebook.output(2)
        panel.get_by_role("button", name="Save").click()
        expect(panel).to_contain_text("Flushed")
        assert (tmp_path / "cloud" / "saved").exists()
        assert violations() == notebook.errors() == []

        panel.get_by_role("button", name="Misbehave").click()
        expect(panel).to_contain_text("Tried")
        notebook.run_cell(3)
        expect(panel).to_contain_text("Untouched")
        assert violations() == [
            "A message of Label was sent from a background thread",
            "files.upload was called outside a running cell",
            "A panel was updated from a later cell",
            "A second panel was displayed",
        ]
