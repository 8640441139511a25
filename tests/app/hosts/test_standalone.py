import socket

import pytest

from radnest.cli import tools
from radnest.errors import InputError


def test_a_missing_extra_is_named_with_its_command(monkeypatch):
    monkeypatch.setattr(tools, "is_installed", lambda package: False)
    with pytest.raises(InputError, match=r'lab extra.*Run: pip install "voila'):
        tools.serve_app()


def test_a_busy_port_gets_a_plain_message():
    pytest.importorskip("voila")
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            tools.serve_app(port, no_browser=True)
