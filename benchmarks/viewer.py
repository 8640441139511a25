"""How quickly the viewer shows and scrolls a full-size planning T1, in Chromium. Use an idle machine.

    python benchmarks/viewer.py ../shared/data

Each line of the table is one kind of connection. This needs the extras `test` and `lab`, and `chromium`.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from radnest.study.study import Study

sys.path.append(str(Path(__file__).parents[1]))
from tests.browser.harness import open_app
from tests.browser.viewing import Looking
from tests.browser.working import User

_ROUNDS = 5
_LINES = {"On the same computer": (0, -1), "100 ms a message, 2 MB/s": (100, 2e6)}
"""The delay in ms, and the bytes a second."""
_OPEN_AND_TIME = """async (button) => {
  const frame = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  const caption = () => document.querySelector(".rn-caption")?.textContent ?? "loading";
  const start = performance.now();
  button.click();
  do await frame(); while (!document.querySelector(".rn-glass"));
  const untilPicture = performance.now() - start;
  do await frame(); while (caption().includes("loading"));
  return [untilPicture, performance.now() - start];
}"""
_SCROLL_AND_TIME = """async (glass) => {
  const frame = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  const { left, top } = glass.getBoundingClientRect();
  const times = [];
  let sharp = 0;
  for (let step = 0; step < 60; step++) {
    const start = performance.now();
    glass.dispatchEvent(new WheelEvent("wheel", { deltaY: -100, clientX: left + 200, clientY: top + 200 }));
    await frame();
    times.push(performance.now() - start);
    sharp += !document.querySelector(".rn-caption").textContent.includes("loading");
  }
  const stopped = performance.now();
  while (document.querySelector(".rn-caption").textContent.includes("loading")) await frame();
  return [times, sharp, performance.now() - stopped];
}"""


def _make_study(data: Path, folder: Path) -> None:
    """Make a study of the GammaPlan export, which is zipped DICOM of 512 × 512 × 120, and of one other."""
    shutil.copytree(data / "vs_seg_gammaplan", folder / "scans/A")
    shutil.copytree(data / "sts_mr_cohort/STS_001", folder / "scans/B")
    (folder / "studies").mkdir()
    study = Study(folder / "studies/viewed")
    study.use_table(pd.DataFrame({"id": ["A", "B"], "y": [0, 1]}))
    study.set({"table.outcome": "y", "scans.structure": ["TV"]})
    study.add_scans(folder / "scans")
    study.run("prepare")


def _time_line(user: User, delay_ms: int, bytes_a_second: float) -> str:
    network = user.page.context.new_cdp_session(user.page)
    network.send("Network.enable")
    conditions = {"latency": delay_ms, "downloadThroughput": bytes_a_second, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", {"offline": False, **conditions})
    user.page.reload()
    user.wait()
    if user.button("Carry on").count():
        user.press("Carry on")
    user.press("Outlines")
    user.page.wait_for_timeout(5000)  # The app's processes are still loading their libraries.
    pictures, firsts, frames, sharp, settling = [], [], [], [], []
    for _ in range(_ROUNDS):
        user.page.wait_for_timeout(3000)  # The user looks at the gallery, and later at the first picture.
        case = user.app.locator(
            ".rn-case", has=user.page.get_by_text("A", exact=True).and_(user.page.locator("b"))
        )
        picture_ms, viewer_ms = case.get_by_role("button", name="Look closer").evaluate(_OPEN_AND_TIME)
        pictures.append(picture_ms / 1000)
        firsts.append(viewer_ms / 1000)
        user.page.wait_for_timeout(1500)
        first_slice = Looking(user).slice_number()
        times, sharp_count, settled_ms = user.app.locator(".rn-glass").evaluate(_SCROLL_AND_TIME)
        assert Looking(user).slice_number() == first_slice + len(times)
        frames += times
        sharp.append(sharp_count / len(times))
        settling.append(settled_ms / 1000)
        user.press("Back to all outlines")
    return (
        f"{statistics.median(pictures):.1f} s | {statistics.median(firsts):.1f} s ({max(firsts):.1f}) | "
        f"{statistics.median(frames):.0f} ms ({statistics.quantiles(frames, n=20)[-1]:.0f}) | "
        f"{statistics.mean(sharp):.0%} | {statistics.median(settling):.1f} s"
    )


def main(data: Path, folder: Path) -> None:
    """Print the table."""
    _make_study(data, folder)
    print(
        "| Line | First picture | Viewer (longest) | A slice (95th centile) | Sharp at once | Sharp after |"
    )
    print("|---|---|---|---|---|---|")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        open_app(folder, folder / "home", browser) as running,
    ):
        for name, line in _LINES.items():
            print(f"| {name} | {_time_line(User(running.page), *line)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
