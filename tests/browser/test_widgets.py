"""The widgets in Chromium. One notebook serves all tests, a cell each, since opening it is the slow part."""

import filecmp
import random
import re
import zipfile

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]

CELLS = {
    "imports": """
import time
from pathlib import Path
import numpy as np
from radnest.errors import InputError
from radnest.app.hosts.colab import download
from radnest.app.widgets.file_input import FileInput
from radnest.app.widgets.upload import Upload
from radnest.app.widgets.viewer import SliceViewer

def box(name):
    def done(files):
        with open(name + ".log", "a") as log:
            print(len(files), file=log)
    return Upload(Path(name), "Scans and outlines", done)
""",
    "big": "box('big')",
    "tree": "box('tree')",
    "shaky": "box('shaky')",
    "resumed": "box('resumed')",
    "retried": "box('retried')",
    "input": """
def check(path):
    if path.suffix != ".csv":
        raise InputError(f"{path.name} is not a sheet.")
FileInput("Clinical sheet", Path("input"), check)
""",
    "viewer": """
def load(patient):
    z, y, x = np.indices((20, 60, 50))
    distance = np.sqrt((3 * (z - 12)) ** 2 + (y - 20) ** 2 + (x - 35) ** 2)
    return -distance, distance < (10 if patient == "A" else 5), (3.0, 1.0, 1.0)
SliceViewer(load, ["A", "<b>B</b>"])
""",
    "download": "download(Path('../results.zip'))",
    "busy": "while Path('busy').exists(): time.sleep(0.1)\nprint('free')",
}

# A bad line: `trouble` maps the number of a chunk, counted as they are sent, to what befalls it.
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
"""


@pytest.fixture(scope="module")
def notebook(jupyter):
    (jupyter.folder / "results.zip").write_bytes(random.Random(0).randbytes(700_000))
    with jupyter.open(jupyter.write("work/widgets.ipynb", *CELLS.values()), BAD_LINE) as opened:
        opened.run_all()
        assert opened.errors() == []
        yield opened


@pytest.fixture
def work(jupyter):
    return jupyter.folder / "work"


def output(notebook, name):
    return notebook.output(list(CELLS).index(name))


def set_trouble(notebook, trouble):
    notebook.page.evaluate("given => { trouble = given; chunks = 0; dead = false; }", trouble)


def choose(notebook, box, words, *paths):
    with notebook.page.expect_file_chooser() as dialogue:
        box.get_by_text(words).click()
    dialogue.value.set_files(paths)


def random_file(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(random.Random(path.name).randbytes(size))
    return path


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_zip_arrives_intact(notebook, work, tmp_path):
    with zipfile.ZipFile(tmp_path / "scans.zip", "w") as archive:
        for number in range(2):
            archive.writestr(f"P{number}/scan.nii", random.Random(number).randbytes(10_000_000))
    box = output(notebook, "big")
    choose(notebook, box, "Choose files", tmp_path / "scans.zip")
    expect(box).to_contain_text("Received and checked: scans.zip (20.0 MB)", timeout=600_000)
    assert filecmp.cmp(tmp_path / "scans.zip", work / "big" / "scans.zip", shallow=False)
    assert [path.name for path in (work / "big").iterdir()] == ["scans.zip"]
    assert notebook.page.evaluate("largest") < 400_000
    for folder in (tmp_path, work / "big"):
        (folder / "scans.zip").unlink()


def test_folders_keep_their_layout_whether_dropped_or_chosen(notebook, work, tmp_path):
    for number in range(110):
        random_file(tmp_path / "Études 1" / "P1" / "T1" / f"IM{number}", 500)
    random_file(tmp_path / "Études 1" / "P2" / "scan.nii.gz", 2 * 256 * 1024)
    random_file(tmp_path / "Études 1" / "P2" / "empty", 0)
    box = output(notebook, "tree")
    sheet = random_file(tmp_path / "sheet.csv", 10)
    notebook.drop(box.locator(".radnest-zone"), tmp_path / "Études 1", sheet)
    expect(box).to_contain_text("Received and checked: 113 files")
    assert contents(work / "tree") == contents(tmp_path)

    for name in ("a/scan.nii", "b/scan.nii"):
        random_file(tmp_path / "more" / name, 100)
    choose(notebook, box, "Choose a folder", tmp_path / "more")
    expect(box).to_contain_text("Received and checked: 2 files")
    assert contents(work / "tree") == contents(tmp_path)


def test_lost_and_damaged_chunks_and_a_cut_connection_mend_themselves(notebook, work, tmp_path):
    scan = random_file(tmp_path / "scan.nii", 6_000_000)
    set_trouble(notebook, {2: "lost", 4: "damaged", 15: "cut"})
    box = output(notebook, "shaky")
    notebook.drop(box.locator(".radnest-zone"), scan)
    expect(box).to_contain_text("Received and checked")
    notebook.wait_until_idle()
    assert notebook.page.evaluate("chunks") >= 23 + 3
    assert contents(work / "shaky") == contents(tmp_path)
    assert (work / "shaky.log").read_text() == "1\n"


def test_an_abandoned_upload_resumes_in_a_new_box(notebook, work, tmp_path):
    scan = random_file(tmp_path / "scan.nii", 20 * 256 * 1024)
    set_trouble(notebook, {13: "dead"})
    box = output(notebook, "resumed")
    notebook.drop(box.locator(".radnest-zone"), scan)
    expect(box).to_contain_text("Waiting for the notebook")
    box.get_by_text("Stop", exact=True).click()
    expect(box.get_by_text("Try again")).to_be_visible()
    assert not (work / "resumed" / "scan.nii").exists()

    set_trouble(notebook, {})
    notebook.run_cell(list(CELLS).index("resumed"))
    notebook.drop(box.locator(".radnest-zone"), scan)
    expect(box).to_contain_text("Received and checked")
    assert notebook.page.evaluate("chunks") == 20 - 12
    assert contents(work / "resumed") == contents(tmp_path)


def test_try_again_after_a_failure_and_while_a_cell_runs(notebook, work, tmp_path):
    set_trouble(notebook, dict.fromkeys(range(1, 5), "damaged"))
    box = output(notebook, "retried")
    notebook.drop(box.locator(".radnest-zone"), random_file(tmp_path / "scan.nii", 200_000))
    expect(box).to_contain_text("scan.nii keeps arriving damaged")

    set_trouble(notebook, {})
    (work / "busy").touch()
    notebook.run_cell(list(CELLS).index("busy"), wait=False)
    box.get_by_text("Try again").click()
    expect(box).to_contain_text(re.compile("Waiting for the notebook|Received"))
    (work / "busy").unlink()
    expect(box).to_contain_text("Received and checked")
    notebook.wait_until_idle()
    assert notebook.outputs()[-1] == "free"
    assert notebook.page.evaluate("chunks") == 1
    assert contents(work / "retried") == contents(tmp_path)


def test_a_file_is_uploaded_refused_or_picked_and_its_name_stays_text(notebook, work, tmp_path):
    box = output(notebook, "input")
    notebook.drop(box.locator(".radnest-zone"), random_file(tmp_path / "<i>scan.png", 10))
    expect(box).to_contain_text("<i>scan.png is not a sheet.")
    notebook.drop(box.locator(".radnest-zone"), random_file(tmp_path / "sheet.csv", 10))
    expect(box).to_contain_text("Using the uploaded file sheet.csv")

    sheet = random_file(work / "<i>mine" / "<i>sheet.csv", 10)
    box.get_by_text("Or pick it").click()
    box.locator("option", has_text="<i>mine").click()
    box.locator("option", has_text="<i>sheet.csv").click()
    box.get_by_text("Use this file").click()
    expect(box).to_contain_text(f"Using {sheet}")
    expect(box).not_to_contain_text("Received", use_inner_text=True)


def test_the_viewer_follows_its_controls_and_draws_a_ball_round(notebook):
    box = output(notebook, "viewer")
    expect(box.locator(".widget-html svg path")).to_have_count(3)
    for outline in box.locator(".widget-html svg path").all():
        width, height = outline.evaluate(
            "it => { const b = it.getBoundingClientRect(); return [b.width, b.height] }"
        )
        assert width / height == pytest.approx(1, abs=0.15)
    box.locator(".ui-slider-handle, .noUi-handle").first.press("ArrowRight")
    expect(box.get_by_role("img", name="Axial slice 14")).to_be_visible()
    box.get_by_text("Next").click()
    expect(box).to_contain_text("<b>B</b>: the outline holds")
    box.get_by_text("Show the outline").click()
    expect(box.locator(".widget-html svg path[d='']")).to_have_count(3)


def test_a_file_downloads_from_outside_the_notebooks_folder(notebook, work):
    with notebook.page.expect_download() as download:
        output(notebook, "download").get_by_text("Download results.zip").click()
    assert download.value.suggested_filename == "results.zip"
    assert download.value.path().read_bytes() == (work.parent / "results.zip").read_bytes()
