"""`radnest app` as a server. A small panel takes the app's place, and says where it runs."""

import signal
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]

SMALL_PANEL = """
import os, sys, types
import anywidget, ipywidgets
from IPython.display import display

class Greeting(anywidget.AnyWidget):
    _esm = "export default { render({ el }) { el.textContent = 'Drawn by anywidget'; } }"

def show_alone(studies):
    button, label = ipywidgets.Button(description="Where?"), ipywidgets.Label()
    where = f"{studies}|{os.getcwd()}|{sys.executable}|{'' in sys.path}"
    button.on_click(lambda _: setattr(label, "value", where))
    display(ipywidgets.VBox([Greeting(), button, label]))

sys.modules["radnest.app.cell"] = types.SimpleNamespace(show_alone=show_alone)
"""


@pytest.fixture
def folder(tmp_path):
    """The folder in which the command is typed."""
    (tmp_path / "work" / "studies").mkdir(parents=True)
    (tmp_path / "work" / "studies" / "scan.png").write_text("private")
    (tmp_path / "work" / "voila.py").write_text("raise SystemExit('The working folder was read.')")
    return tmp_path / "work"


def test_it_shows_widgets_and_no_code_and_ends_cleanly(open_app, folder, tmp_path):
    with open_app(folder, start_up=SMALL_PANEL) as app:
        page = app.page
        expect(page.get_by_text("Drawn by anywidget")).to_be_visible()
        page.get_by_role("button", name="Where?").click()
        expect(page.locator(".widget-label")).to_contain_text("|")
        studies, working, python, imports_from_there = page.locator(".widget-label").inner_text().split("|")
        assert (Path(studies), Path(working)) == (folder / "studies", folder)
        assert Path(python).parent == Path(sys.executable).parent
        assert imports_from_there == "False"
        assert page.title() == "radnest"
        assert "show_alone" not in page.content()
        hosts = {urlsplit(address).hostname for address in app.requested if address.startswith("http")}
        assert hosts == {"127.0.0.1"}

        for scheme, colour in {"dark": "rgb(255, 255, 255)", "light": "rgba(0, 0, 0, 0.87)"}.items():
            page.emulate_media(color_scheme=scheme)
            expect(page.get_by_text("Drawn by anywidget")).to_have_css("color", colour, timeout=10_000)

        (first_kernel,) = psutil.Process(app.process.pid).children()
        page.reload()
        expect(page.get_by_text("Drawn by anywidget")).to_be_visible()
        first_kernel.wait(60)

        kernels = psutil.Process(app.process.pid).children(recursive=True)
        app.process.send_signal(signal.SIGINT)
        assert app.process.wait(60) == 0
        assert kernels and not any(kernel.is_running() for kernel in kernels)
    first, last = (tmp_path / "home" / "server.log").read_text().splitlines()
    assert str(folder / "studies") in first
    assert last == "The app has ended. Finished work is kept."


def test_it_answers_only_this_computer_with_the_token_and_serves_no_files(open_app, folder, browser):
    with open_app(folder, start_up=SMALL_PANEL) as app, browser.new_context() as stranger:
        server = psutil.Process(app.process.pid)
        listening = [found.laddr for found in server.net_connections() if found.status == "LISTEN"]
        assert listening == [("127.0.0.1", urlsplit(app.address).port)]

        root = app.address.split("?")[0]
        for address in (root, f"{root}?token=wrong"):
            answer = stranger.request.get(address)
            assert answer.status == 403
            assert "Open the whole address" in answer.text()
        assert len(server.children()) == 1  # No kernel was started for those.

        for path in ("studies/scan.png", "voila/files/studies/scan.png", "voila/files/radnest.ipynb"):
            assert app.page.request.get(root + path).status == 403


def test_a_reload_during_work_is_asked_about_and_only_a_yes_ends_the_kernel(open_app, folder):
    at_work = SMALL_PANEL.replace("ipywidgets.Label()", "ipywidgets.Label(_dom_classes=['rn-progress'])")
    with open_app(folder, start_up=at_work) as app:
        page = app.page
        expect(page.get_by_text("Drawn by anywidget")).to_be_visible()
        page.get_by_text("Drawn by anywidget").click()  # A browser asks only on a page that has been used.
        (kernel,) = psutil.Process(app.process.pid).children()
        shutdowns = []
        page.on("request", lambda request: "shutdown" in request.url and shutdowns.append(request))
        page.once("dialog", lambda dialog: dialog.dismiss())
        with page.expect_event("dialog"):
            page.evaluate("setTimeout(() => location.reload())")
        page.get_by_role("button", name="Where?").click()
        expect(page.locator(".widget-label")).to_contain_text("|")
        assert kernel.is_running() and not shutdowns

        page.once("dialog", lambda dialog: dialog.accept())
        page.reload()
        kernel.wait(60)
        assert not kernel.is_running()
