"""A real Jupyter in a real browser: JupyterLab where it is installed, else the classic Notebook.

`open_app` does the same for `radnest app`.
"""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import nbformat

import radnest

WIDTH, HEIGHT = 1100, 1400


@dataclass(frozen=True)
class FrontEnd:
    """How to start one Jupyter, and JavaScript expressions that drive it."""

    arguments: tuple[str, ...]
    address: str
    cell: str
    ready: str
    run_all: str
    run_cell: str
    idle: str
    cells: str
    save: str


_PANEL = "window.jupyterapp?.shell.currentWidget"
_KERNEL = f"{_PANEL}?.sessionContext?.session?.kernel"
LAB = FrontEnd(
    arguments=(
        "jupyterlab",
        "--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ),
    address="lab/workspaces/{workspace}/tree/{path}",
    cell=".jp-Notebook .jp-Cell",
    ready=f"{_KERNEL}?.connectionStatus === 'connected' && {_KERNEL}.status === 'idle'",
    run_all="{ jupyterapp.shell.collapseLeft(); jupyterapp.commands.execute('notebook:run-all-cells'); }",
    run_cell="{ jupyterapp.shell.currentWidget.content.activeCellIndex = index; "
    "jupyterapp.commands.execute('notebook:run-cell'); }",
    idle=f"{_KERNEL}.status === 'idle' && {_PANEL}.content.widgets.every("
    "cell => cell.model.executionState !== 'running')",
    cells=f"{_PANEL}.content.model.toJSON().cells",
    save="{ jupyterapp.commands.execute('docmanager:save'); }",
)
CLASSIC = FrontEnd(
    arguments=("notebook", "--NotebookApp.token={token}", "--no-mathjax", "--NotebookApp.show_banner=False"),
    address="notebooks/{path}",
    cell="#notebook .cell",
    ready="window.Jupyter?.notebook?._fully_loaded && Jupyter.notebook.kernel?.is_connected() "
    "&& Jupyter.notebook.kernel.info_reply.status && Jupyter.notebook.kernel.widget_manager",
    run_all="{ Jupyter.notebook.execute_all_cells(); }",
    run_cell="{ Jupyter.notebook.execute_cells([index]); }",
    idle="!Jupyter.notebook.kernel_busy && !document.querySelector('.cell.running')",
    cells="Jupyter.notebook.toJSON().cells",
    save="{ Jupyter.notebook.save_notebook(); }",
)
_LAB_SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


class Notebook:
    """One open notebook. `page`, `cell()` and `output()` are Playwright's, for clicking and reading."""

    def __init__(self, page, front_end):
        self.page = page
        self.front_end = front_end

    def cell(self, index):
        return self.page.locator(self.front_end.cell).nth(index)

    def output(self, index):
        return self.cell(index).locator(".jp-OutputArea, .output").first

    def run_all(self, seconds=120, wait=True):
        self.page.evaluate(f"() => {self.front_end.run_all}")
        if wait:
            self.wait_until_idle(seconds)

    def run_cell(self, index, seconds=120, wait=True):
        self.page.evaluate(f"index => {self.front_end.run_cell}", index)
        if wait:
            self.wait_until_idle(seconds)

    def wait_until_idle(self, seconds=120):
        """Until no cell is running or queued and no widget's callback is at work, twice in a row."""
        for _ in range(2):
            self.page.wait_for_timeout(300)
            self.page.wait_for_function(self.front_end.idle, timeout=1000 * seconds, polling=200)

    def outputs(self):
        """The visible text under each cell, widgets included."""
        return self.page.locator(self.front_end.cell).evaluate_all(
            "cells => cells.map(cell => [...cell.querySelectorAll('.jp-OutputArea-output, .output_subarea')]"
            ".map(output => output.innerText).join('\\n').trim())"
        )

    def errors(self):
        """The cells' tracebacks and whatever they wrote to standard error."""
        cells = self.page.evaluate(f"() => {self.front_end.cells}")
        return [
            "".join(output.get("traceback") or output.get("text", ""))
            for cell in cells
            for output in cell.get("outputs", [])
            if output["output_type"] == "error" or output.get("name") == "stderr"
        ]

    def save(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PUT" and ".ipynb" in response.url
        ):
            self.page.evaluate(f"() => {self.front_end.save}")


class Jupyter:
    """A running server. Notebooks under `folder` can be opened."""

    def __init__(self, folder, browser, front_end, url, token, home):
        self.folder, self._home = folder, home
        self._browser, self._front_end, self._url, self._token = browser, front_end, url, token

    def write(self, name, *cells):
        """A notebook of these code cells."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        code = [nbformat.v4.new_code_cell(cell) for cell in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": kernel}), path)
        return path

    def address_of(self, path):
        relative = quote(path.relative_to(self.folder).as_posix())
        address = self._front_end.address.format(path=relative, workspace=secrets.token_hex(4))
        return f"{self._url}/{address}?token={self._token}"

    @contextmanager
    def open(self, path, init_script=""):
        """The notebook in a fresh window, with a kernel that ends when the window closes."""
        with self._browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}) as context:
            context.set_default_timeout(90_000)
            context.add_init_script(init_script)
            page = context.new_page()
            page.goto(self.address_of(path))
            page.wait_for_function(f"Boolean({self._front_end.ready})", polling=200)
            try:
                yield Notebook(page, self._front_end)
            finally:
                self._end_session(context.request, path)

    @contextmanager
    def as_colab(self, cloud, chosen=()):
        """Each notebook that is opened meanwhile gets a new Colab machine, whose Drive is the folder `cloud`.

        This gives a function that lists the stand-in's violations so far. `chosen` is for files.upload.
        """
        log = self._home / "violations.txt"
        log.unlink(missing_ok=True)  # The stand-in makes it, so one that failed to start is noticed.
        code = [
            f"import sys; sys.path.append({str(Path(__file__).parents[1] / 'app')!r})",
            "from colab_stand_in import install",
            f"install({str(cloud)!r}, {str(log)!r}, {[str(path) for path in chosen]!r})",
        ]
        start_up_file = _run_at_start_up(self._home, "\n".join(code))
        try:
            yield lambda: log.read_text(encoding="utf-8").splitlines()
        finally:
            start_up_file.unlink()

    def _end_session(self, request, path):
        headers = {"Authorization": f"token {self._token}"}
        for session in request.get(f"{self._url}/api/sessions", headers=headers).json():
            if self.folder / session["path"] == path:
                request.delete(f"{self._url}/api/sessions/{session['id']}", headers=headers)


@contextmanager
def serve(folder, home, browser):
    """Start this environment's Jupyter on loopback. Its settings and its log, server.log, go under `home`."""
    front_end = LAB if find_spec("jupyterlab") else CLASSIC
    token = secrets.token_hex(16)
    command = [sys.executable, "-m", *(word.format(token=token) for word in front_end.arguments)]
    command += ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={_free_port()}"]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=_environment(home), stdout=log, stderr=log)
    try:
        yield Jupyter(folder, browser, front_end, _wait_for_address(server, home), token, home)
    finally:
        server.terminate()
        server.wait(60)


@dataclass(frozen=True)
class RunningApp:
    """`radnest app`, its printed address, Playwright's page, and every address that the page asked for."""

    process: subprocess.Popen
    address: str
    page: object
    requested: list


@contextmanager
def open_app(folder, home, browser, start_up="", **context_options):
    """Start `radnest app` in `folder`, and open it. What it says goes to server.log under `home`.

    `start_up` is code that each kernel runs first. `context_options` are Playwright's, such as color_scheme.
    """
    _run_at_start_up(home, start_up)
    command = [Path(sys.executable).with_name("radnest"), "app", "--no-browser"]
    with (home / "server.log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=_environment(home), stdout=subprocess.PIPE, stderr=log, text=True
        )
    try:
        address = process.stdout.readline().strip()
        assert address, (home / "server.log").read_text()
        options = {"viewport": {"width": WIDTH, "height": HEIGHT}} | context_options
        with browser.new_context(**options) as context:
            context.set_default_timeout(90_000)
            requested = []
            context.on("request", lambda request: requested.append(request.url))
            page = context.new_page()
            page.goto(address)
            yield RunningApp(process, address, page, requested)
    finally:
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)


def _run_at_start_up(home, code):
    path = home / "ipython" / "profile_default" / "startup" / "for_the_test.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(code, encoding="utf-8")
    return path


def _environment(home):
    for name, settings in _LAB_SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    return {name: value for name, value in os.environ.items() if name != "MPLBACKEND"} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(Path(radnest.__file__).parents[1]),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_for_address(server, home):
    """The server says where it listens, in case another program took the port meanwhile."""
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        said = any((home / "runtime").glob("*server-*-open.html"))  # written after the JSON file
        if said:
            port = json.loads(next((home / "runtime").glob("*server-*.json")).read_text())["port"]
            return f"http://127.0.0.1:{port}"
        time.sleep(0.2)
    raise RuntimeError(f"Jupyter did not start:\n{(home / 'server.log').read_text()}")
