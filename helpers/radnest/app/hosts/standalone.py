"""This module serves the app in a browser tab of its own, with Voilà, to this computer alone.

Voilà is given a temporary folder that holds a notebook of one cell, so it has no file of the user's to serve.
Each tab gets its own kernel, which ends when the tab is closed.
"""

import asyncio
import errno
import logging
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.netutil import bind_sockets
from tornado.web import RequestHandler
from traitlets.config import Config
from voila.app import Voila

from radnest.errors import InputError

LOOPBACK = "127.0.0.1"
_ANY_FREE_PORT = 0
_TOKEN_BYTES = 24
_CELL = """\
import os
from pathlib import Path

from radnest.app.cell import show_alone

os.chdir({folder!r})
show_alone(Path({folder!r}) / "studies")
"""
_EXTENSIONS = [
    "anywidget",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager7",
    "@voila-dashboards/widgets-manager8",
]
"""The page loads these of the installed Jupyter extensions, and no others."""
_ONLY_FROM_HERE = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'"
"""With this policy, the browser itself refuses to fetch anything from another address."""


def serve(folder: Path, port: int | None, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve the app until Ctrl-C. Its studies lie in ``studies`` under `folder`.

    Without a `port`, any free one is taken. `announce` is given the address once it can be opened.
    """
    listeners = _bind(port)
    token = secrets.token_hex(_TOKEN_BYTES)
    address = f"http://{LOOPBACK}:{listeners[0].getsockname()[1]}/?token={token}"
    logging.getLogger("tornado").setLevel(logging.ERROR)

    with tempfile.TemporaryDirectory(prefix="radnest-app-") as temporary:
        private = Path(temporary)

        def when_listening() -> None:
            announce(address)
            if open_browser:
                _open_in_browser(address, private)

        server = _AppServer(config=_settings(_write_notebook(folder.absolute(), private), token))
        server.listeners = listeners
        server.when_listening = when_listening
        server.initialize([])
        server.template_paths.insert(0, str(Path(__file__).parent / "templates"))
        server.start()


def _bind(port: int | None) -> list[socket.socket]:
    """Take a port on the loopback address, which no other computer can reach."""
    try:
        return bind_sockets(port or _ANY_FREE_PORT, LOOPBACK)
    except OSError as error:
        problem = f"cannot be used ({error.strerror})"
        if error.errno == errno.EADDRINUSE:
            problem = "is in use, perhaps by another radnest app"
        raise InputError(f"Port {port} {problem}. Choose another, or leave out --port.") from None


def _write_notebook(folder: Path, private: Path) -> Path:
    """Write the notebook that shows the app, alone in a folder under `private`, and give its path."""
    cell = nbformat.v4.new_code_cell(_CELL.format(folder=str(folder)))
    kernel = {"name": "radnest", "display_name": "radnest", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"title": "radnest", "kernelspec": kernel})
    path = private / "served" / "radnest.ipynb"
    path.parent.mkdir()
    nbformat.write(notebook, path)
    return path


def _settings(notebook: Path, token: str) -> Config:
    """Give all of Voilà's settings. None is read from a file."""
    settings = Config()
    settings.Voila.config_file_paths = []  # Voilà would run any voila.py that lay in the working folder.
    settings.Voila.notebook_path = str(notebook)
    settings.Voila.token = token
    settings.Voila.log_level = logging.ERROR
    settings.Voila.tornado_settings = {
        "allow_remote_access": False,
        "headers": {"Content-Security-Policy": _ONLY_FROM_HERE},
    }
    settings.VoilaConfiguration.kernel_spec_manager_class = _ThisPython
    settings.VoilaConfiguration.prelaunch_hook = _set_xsrf_cookie
    settings.VoilaConfiguration.file_allowlist = []
    settings.VoilaConfiguration.extension_allowlist = _EXTENSIONS
    settings.VoilaConfiguration.allow_template_override = "NO"
    settings.VoilaConfiguration.allow_theme_override = "NO"
    settings.ZMQChannelsWebsocketConnection.limit_rate = False  # A large screen is a burst of messages.
    return settings


def _set_xsrf_cookie(request: RequestHandler, **_about_the_notebook: Any) -> None:
    """Give the page the cookie without which it may not end its kernel when the tab closes."""
    _ = request.xsrf_token  # Reading it sets the cookie.


def _open_in_browser(address: str, private: Path) -> None:
    """Open the address by way of a private file, since other users can read a program's command line."""
    page = private / "open.html"
    page.write_text(f'<meta http-equiv="refresh" content="0; url={address}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


class _ThisPython(KernelSpecManager):
    """The only kernel on offer is the Python that runs the command, whatever others are installed."""

    def find_kernel_specs(self) -> dict[str, str]:
        return {"radnest": ""}

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=ERROR"]
        command.append("--HistoryManager.enabled=False")
        # The working folder may be a stranger's study, so neither the kernel nor its workers import from it.
        command.append("--InteractiveShellApp.ignore_cwd=True")
        environment = {"PYTHONSAFEPATH": "1"}
        return KernelSpec(argv=command, env=environment, display_name="radnest", language="python")


class _Refusal(RequestHandler):
    """A visitor without the token is sent here, in place of Jupyter's page that asks for a password."""

    def get(self) -> None:
        self.set_status(403)
        self.finish("<title>radnest</title>Open the whole address that the command “radnest app” printed.")


class _AppServer(Voila):
    """This is Voilà on a port that is already bound, with a quiet ending."""

    listeners: list[socket.socket]
    when_listening: Callable[[], None]

    def init_handlers(self) -> list[Any]:
        return [("/login", _Refusal), *super().init_handlers()]

    def listen(self) -> None:
        """Answer requests until the command is interrupted, and then end the kernels."""
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        self.ioloop = IOLoop.current()
        for interruption in (signal.SIGINT, signal.SIGTERM):
            signal.signal(interruption, lambda *_: loop.call_soon_threadsafe(loop.stop))
        HTTPServer(self.app).add_sockets(self.listeners)
        self.when_listening()
        loop.run_forever()

        signal.signal(signal.SIGINT, signal.SIG_IGN)  # A second Ctrl-C must not leave a kernel behind.
        self.stop()
