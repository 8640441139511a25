"""The browser tab's memory and the rate while 1 GB is uploaded, with and without DICOM to strip.

Each case has a new Chromium with JupyterLab, on the same Linux machine as the kernel. Memory is given before
the upload and at its highest, sampled every 50 ms. The resident size adds to a process's private memory what
it shares with others, which is mostly Chromium's own code. The browser's main process holds blobs.
"Not DICOM" has the same files with a byte put before each, so that they go as they are.

This needs the extras `test` and `lab`, `chromium`, and 4 GB of disk. Arguments pick cases by their names.
"""

import io
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from pydicom import dcmread

sys.path.append(str(Path(__file__).parents[1]))
from tests.browser.harness import LAB, Notebook, serve
from tests.browser.test_bridge import PANEL
from tests.browser.working import User
from tests.imaging.dicom_files import write_series

_SIDE = 512
_PATIENTS = 16
_SLICES = 128
"""All patients together have 2,048 slices of 512 × 512 voxels, which is 1.07 GB."""
_MB = 1e6
_LONGEST_SECONDS = 900


def _noise(frames: int, random: np.random.Generator) -> bytes:
    """Give 12-bit noise, which a ZIP shrinks only a little, so that the ZIP too is of nearly 1 GB."""
    return random.integers(0, 4096, (frames, _SIDE, _SIDE), np.uint16).tobytes()


def _dicom_files(count: int, frames: int) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        dataset = dcmread(write_series(Path(folder), PatientName="Doe^Jane")[0])
    dataset.update({"Rows": _SIDE, "Columns": _SIDE, "NumberOfFrames": frames})
    for offset in range(200):  # A scanner's header has a few hundred fields.
        dataset.private_block(0x0019, "SCANNER", create=True).add_new(offset, "LO", "a setting")
    random = np.random.default_rng(0)
    for _ in range(count):
        dataset.PixelData = _noise(frames, random)
        stream = io.BytesIO()
        dataset.save_as(stream)
        yield stream.getvalue()


def _loose_slices(folder: Path, prefix: bytes = b"") -> Path:
    for number, content in enumerate(_dicom_files(_PATIENTS * _SLICES, frames=1)):
        path = folder / "cohort" / f"P{number // _SLICES}" / f"IM{number}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(prefix + content)
    return folder / "cohort"


def _one_file(folder: Path, prefix: bytes = b"") -> Path:
    (content,) = _dicom_files(1, frames=_PATIENTS * _SLICES)
    (folder / "volume").write_bytes(prefix + content)
    return folder / "volume"


def _zipped(folder: Path) -> Path:
    """Replace a folder by a ZIP of it."""
    archive = folder.with_suffix(".zip")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for path in sorted(folder.rglob("*")):
            packed.write(path, path.relative_to(folder))
    shutil.rmtree(folder)
    return archive


def _one_zip(folder: Path, prefix: bytes = b"") -> Path:
    return _zipped(_loose_slices(folder, prefix))


def _zip_of_zips(folder: Path) -> Path:
    cohort = _loose_slices(folder)
    for patient in list(cohort.iterdir()):
        _zipped(patient)
    return _zipped(cohort)


_CASES: dict[str, Callable[[Path], Path]] = {
    "loose DICOM": _loose_slices,
    "loose, not DICOM": partial(_loose_slices, prefix=b"-"),
    "ZIP of DICOM": _one_zip,
    "ZIP, not DICOM": partial(_one_zip, prefix=b"-"),
    "ZIP of ZIPs of DICOM": _zip_of_zips,
    "one multi-frame file": _one_file,
    "one file, not DICOM": partial(_one_file, prefix=b"-"),
}


def _megabytes(processes: list[psutil.Process]) -> np.ndarray:
    """Give the largest private memory among the processes, and the largest resident size."""
    sizes = [(0, 0)]
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_info()
            sizes.append((memory.rss - memory.shared, memory.rss))
    return np.max(sizes, axis=0) / _MB


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes if process.is_running())


@contextmanager
def _chromium(profile: Path) -> Iterator[str]:
    """Start Chromium, and give the address at which it takes orders."""
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0"]
    command = ["chromium", *options, f"--user-data-dir={profile}", "about:blank"]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        port_file = profile / "DevToolsActivePort"
        while process.poll() is None and not (port_file.exists() and port_file.read_text()):
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port_file.read_text().split()[0]}"
    finally:
        process.terminate()
        process.wait()


def _measure(given: Path, folder: Path) -> str:
    """Upload a file or folder, and give the figures as cells of a table."""
    size = sum(path.stat().st_size for path in [given, *given.rglob("*")] if path.is_file()) / _MB
    (folder / "home").mkdir()
    (folder / "work").mkdir()
    with _chromium(folder / "profile") as address, serve(folder / "work", folder / "home", None) as jupyter:
        # Playwright has the tab copy every message to it, so it leaves as soon as the files are dropped.
        with sync_playwright() as playwright:
            browser = playwright.chromium.connect_over_cdp(address)
            page = browser.contexts[0].pages[0]
            page.goto(jupyter.address_of(jupyter.write("box.ipynb", PANEL)))
            page.wait_for_function(f"Boolean({LAB.ready})", polling=200, timeout=90_000)
            Notebook(page, LAB).run_cell(0)
            User(page).wait()
            listed = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
            tabs = [psutil.Process(one["id"]) for one in listed if one["type"] == "renderer"]
            main = [psutil.Process(one["id"]) for one in listed if one["type"] == "browser"]
            tab_before = tab_peak = _megabytes(tabs)
            main_before = main_peak = _megabytes(main)
            start, cpu_before = time.perf_counter(), _cpu_seconds(tabs)
            User(page).drop("files", given)

        while not any(folder.glob("work/uploads/upload-*")):
            tab_peak = np.maximum(tab_peak, _megabytes(tabs))
            main_peak = np.maximum(main_peak, _megabytes(main))
            time.sleep(0.05)
            if time.perf_counter() - start > _LONGEST_SECONDS:
                raise TimeoutError(f"{given.name} has not arrived.")
        seconds, cpu_seconds = time.perf_counter() - start, _cpu_seconds(tabs) - cpu_before
    private, resident = (
        f"{before:.0f} → {peak:.0f}" for before, peak in zip(tab_before, tab_peak, strict=True)
    )
    memory = f"{private} | {resident} | {main_before[0]:.0f} → {main_peak[0]:.0f}"
    return f"{size:,.0f} | {size / seconds:.1f} | {cpu_seconds:.0f} | {memory}"


def main() -> None:
    print("| Upload | MB | MB/s | Tab, CPU s | Tab, private MB | Tab, resident MB | Main, private MB |")
    print("|---|---|---|---|---|---|---|")
    for name in sys.argv[1:] or _CASES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            given = _CASES[name](Path(folder))
            print(f"| {name} | {_measure(given, Path(folder))} |", flush=True)


if __name__ == "__main__":
    main()
