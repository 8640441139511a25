"""Uploads and downloads in Chromium, over a line that loses and damages messages, and on a slow computer."""

import random

import pytest
from playwright.sync_api import expect

from tests.browser.working import User

pytestmark = [pytest.mark.browser, pytest.mark.slow]

PANEL = """
from pathlib import Path
from radnest.app.hosts import page
from radnest.app.notices import NOTICES
from radnest.app.panel import Panel
from radnest.app.widgets.file_box import file_box
from radnest.app.widgets.parts import button, column, said

arrived, memory = [], {}

def draw():
    box = file_box(panel, memory, "files", "Any files", Path("uploads"), arrived.append, folders=True)
    save = button("Download", lambda: panel.download("results.zip", Path("results.zip").read_bytes()))
    news = said([f"Number {number} has arrived." for number, _ in enumerate(arrived, 1)])
    return [NOTICES, column(box, save, news, classes="rn-screen")]

page.close_earlier_panel()
panel = Panel(draw)
page.show(panel)
"""
BUSY = "import time\nwhile Path('busy').exists(): time.sleep(0.1)"

# `trouble` maps the number of a chunk, counted as they are sent, to what befalls it.
BAD_LINE = """
window.chunks = 0; window.trouble = {}; window.dead = false; window.largest = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  const bytes = typeof message === "string" ? new TextEncoder().encode(message) : new Uint8Array(message);
  largest = Math.max(largest, bytes.length);
  const fate = bytes.length > 100000 && trouble[++chunks];
  if (fate === "dead") dead = true;
  if (fate === "lost" || dead) return;
  if (fate === "cut") return this.close(4000);
  if (fate === "damaged") {
    bytes[50000] = bytes[50000] === 65 ? 66 : 65;
    message = typeof message === "string" ? new TextDecoder().decode(bytes) : bytes.buffer;
  }
  send.call(this, message);
};
// While `slowStarts` lasts, the bridge's first module takes longer to start than anywidget allows.
window.slowStarts = 0;
const RealBlob = Blob;
window.Blob = function (parts, options) {
  const isLoader = String(parts?.[0]).includes("radnestBridges");
  if (isLoader && slowStarts-- > 0) parts = ["await new Promise((go) => setTimeout(go, 2500));", ...parts];
  return new RealBlob(parts, options);
};
window.Blob.prototype = RealBlob.prototype;
"""


@pytest.fixture(scope="module")
def notebook(jupyter):
    with jupyter.open(jupyter.write("work/bridge.ipynb", PANEL, BUSY), BAD_LINE) as opened:
        yield opened


@pytest.fixture
def uploads(jupyter):
    return jupyter.folder / "work/uploads"


@pytest.fixture
def user(notebook):
    set_trouble(notebook, {})
    notebook.run_cell(0)
    user = User(notebook.page)
    user.wait()
    assert notebook.errors() == []
    return user


def set_trouble(notebook, trouble):
    notebook.page.evaluate("given => { trouble = given; chunks = 0; dead = false; }", trouble)


def random_file(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(random.Random(path.name).randbytes(size))
    return path


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def last_upload(uploads):
    last = max(uploads.glob("upload-*"), key=lambda path: int(path.name.removeprefix("upload-")))
    return contents(last / "your upload") or contents(last)


def test_folders_keep_their_layout_whether_dropped_or_chosen(user, uploads, tmp_path):
    for number in range(110):
        random_file(tmp_path / "Études 1" / "P1" / "T1" / f"IM{number}", 500)
    random_file(tmp_path / "Études 1" / "P2" / "scan.nii.gz", 2 * 256 * 1024)
    random_file(tmp_path / "Études 1" / "P2" / "empty", 0)
    user.choose("files", "Choose a folder", tmp_path / "Études 1")
    user.sees("Number 1 has arrived")
    assert last_upload(uploads) == contents(tmp_path)

    user.drop("files", tmp_path / "Études 1", random_file(tmp_path / "sheet.csv", 10))
    user.sees("Number 2 has arrived")
    assert last_upload(uploads) == contents(tmp_path)
    assert user.page.evaluate("largest") < 400_000


def test_lost_and_damaged_chunks_and_a_cut_connection_mend_themselves(notebook, user, uploads, tmp_path):
    set_trouble(notebook, {2: "lost", 4: "damaged", 15: "cut"})
    user.drop("files", random_file(tmp_path / "scan.nii", 6_000_000))
    user.sees("Number 1 has arrived")
    user.wait()
    assert notebook.page.evaluate("chunks") >= 23 + 3
    assert last_upload(uploads) == contents(tmp_path)
    expect(user.app).not_to_contain_text("Number 2")


def test_a_dead_line_is_named_and_the_upload_resumes_in_a_new_panel(notebook, user, uploads, tmp_path):
    scan = random_file(tmp_path / "scan.nii", 20 * 256 * 1024)
    set_trouble(notebook, {13: "dead"})
    user.drop("files", scan)
    user.sees("radnest is not answering")

    notebook.page.evaluate("() => { trouble = {}; dead = false; }")
    notebook.run_cell(0)
    user.wait()
    user.drop("files", scan)
    user.sees("Number 1 has arrived")
    assert notebook.page.evaluate("chunks") < 2 * 20
    assert last_upload(uploads) == contents(tmp_path)


def test_a_failure_is_named_and_an_upload_waits_for_a_running_cell(notebook, user, uploads, tmp_path):
    scan = random_file(tmp_path / "<i>scan.nii", 200_000)
    set_trouble(notebook, dict.fromkeys(range(1, 5), "damaged"))
    user.drop("files", scan)
    user.sees("<i>scan.nii keeps arriving damaged")

    set_trouble(notebook, {})
    (uploads.parent / "busy").touch()
    notebook.run_cell(1, wait=False)
    user.drop("files", scan)
    notebook.page.wait_for_timeout(500)
    (uploads.parent / "busy").unlink()
    user.sees("Number 1 has arrived")
    assert last_upload(uploads) == contents(tmp_path)


def test_a_download_arrives_whole(user, uploads):
    results = random_file(uploads.parent / "results.zip", 700_000)
    name, path = user.download(user.button("Download"))
    assert (name, path.read_bytes()) == ("results.zip", results.read_bytes())


def test_a_bridge_that_starts_too_slowly_says_so_and_is_replaced(notebook, uploads, tmp_path):
    set_trouble(notebook, {})
    notebook.page.evaluate("slowStarts = 1")
    notebook.run_cell(0)
    user = User(notebook.page)
    user.sees("The upload box is starting")
    user.wait()
    assert notebook.page.evaluate("slowStarts") < 1
    user.drop("files", random_file(tmp_path / "scan.nii", 1000))
    user.sees("Number 1 has arrived")
    assert last_upload(uploads) == contents(tmp_path)
