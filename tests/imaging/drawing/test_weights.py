"""Fetching the network, from a server of the test's own that stands in for the model hub."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from radnest.imaging.drawing.weights import MODEL, REVISION, weights_folder
from tests.imaging.drawing.network import needs_the_extra

pytestmark = [needs_the_extra, pytest.mark.slow]

LOAD = """
from radnest.errors import InputError
from radnest.imaging.drawing.sam import load_network
try:
    load_network()
except InputError as error:
    print(error)
"""


@pytest.fixture
def hub_that_is_down():
    requests = []

    class Unavailable(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self)
            self.send_error(503)

        do_GET = do_POST = do_HEAD

    server = HTTPServer(("127.0.0.1", 0), Unavailable)
    Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}", requests
    server.shutdown()
    server.server_close()


def message_on_loading(address, cache):
    settings = {"HF_ENDPOINT": address, "HF_HOME": str(cache), "HF_HUB_CACHE": str(cache)}
    settings.update(HF_TOKEN="made-up", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    run = subprocess.run(
        [sys.executable, "-c", LOAD], env=os.environ | settings, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_a_failed_download_is_reported_after_one_request_without_login_or_telemetry(
    hub_that_is_down, tmp_path
):
    address, requests = hub_that_is_down
    assert "could not be downloaded" in message_on_loading(address, tmp_path)
    assert [request.path for request in requests] == [f"/{MODEL}/resolve/{REVISION}/config.json"]
    assert "authorization" not in requests[0].headers
    assert "torch" not in requests[0].headers["user-agent"]


def test_stored_weights_need_no_request_and_damage_to_them_is_reported(hub_that_is_down, tmp_path):
    address, requests = hub_that_is_down
    real = weights_folder()
    copy = tmp_path / real.relative_to(real.parents[2])
    copy.mkdir(parents=True)
    for name in ("config.json", "model.safetensors"):
        with (real / name).open("rb") as stream:
            (copy / name).write_bytes(stream.read(1_000_000))
    assert f"Delete the folder {copy.parents[1]}," in message_on_loading(address, tmp_path)
    assert requests == []
