"""How quickly the app answers in Chromium, on a study of 500 synthetic patients. Use an idle machine.

A click has *answered* when the browser has painted a change in the app, and is *settled* when nothing is
being read or worked out any more. This needs the extras `test` and `lab`, and `chromium`.
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from radnest.examples.studies import use_example
from radnest.study.study import Study

sys.path.append(str(Path(__file__).parents[1]))
from tests.browser.harness import open_app
from tests.browser.working import User

_PATIENTS = 500
_ROUNDS = 5
_STEPS = ("Files", "Columns", "Outcome", "Outlines", "Train", "Results", "Share")
_CLICK_AND_TIME = """async (control) => {
  const app = document.querySelector(".rn-app");
  const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  const isBusy = () => app.querySelector(".rn-stale, .rn-waiting");
  const shown = () => app.querySelector(".rn-body")?.innerText + Boolean(isBusy());
  const before = shown();
  const start = performance.now();
  control.click();
  do await painted(); while (shown() === before);
  const answered = performance.now() - start;
  while (isBusy()) await painted();
  return [answered, performance.now() - start];
}"""

Times = dict[str, list[list[float]]]


def _click(user: User, control: Any, times: Times, name: str) -> None:
    times[name].append(control.evaluate(_CLICK_AND_TIME))
    user.page.wait_for_timeout(300)


def _look_around(user: User, times: Times, when: str, steps: tuple[str, ...]) -> None:
    for _ in range(_ROUNDS):
        for step in steps:
            _click(user, user.button(step), times, f"{when}: open {step}")
            if step == "Outlines":
                _click(user, user.button("Next →"), times, f"{when}: turn the gallery's page")
                _click(user, user.button("Look closer"), times, f"{when}: open the viewer")
                _click(user, user.button("Back to all outlines"), times, f"{when}: close the viewer")


def _time_stop(user: User) -> float:
    start = time.perf_counter()
    user.button("Stop").click()
    user.app.get_by_text("Stopped.").wait_for()
    return time.perf_counter() - start


def main(folder: Path) -> None:
    """Print the median and the longest time of each kind of click, and the times that Stop took."""
    study = Study(folder / "studies/large")
    study.set({"validation.repeats": 1})
    use_example(study, "synthetic", _PATIENTS)
    study.run()
    times: Times = defaultdict(list)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        open_app(folder, folder / "home", browser) as running,
    ):
        user = User(running.page)
        user.press("Carry on", then="The results")
        _look_around(user, times, "At rest", _STEPS)
        user.press("Columns")
        for _ in range(_ROUNDS):
            _click(user, user.app.get_by_label("sex", exact=True), times, "At rest: tick a column")
            user.page.wait_for_timeout(1500)

        user.press("Train")
        user.pick("Repeats of the cross-validation", "10")
        stops = []
        for round_ in range(3):
            user.button("Start training").click()
            user.button("Train again").click()
            user.sees("Training: ")
            if round_ == 0:
                _look_around(user, times, "In training", _STEPS[:5])
            user.page.wait_for_timeout(2000)
            stops.append(_time_stop(user))
            user.wait()

    print("| Click | Answered, median (longest) | Settled, median |\n|---|---|---|")
    for name, pairs in times.items():
        answered, settled = zip(*pairs, strict=True)
        print(
            f"| {name} | {statistics.median(answered):.0f} ({max(answered):.0f}) ms | "
            f"{statistics.median(settled):.0f} ms |"
        )
    print("Stop:", ", ".join(f"{seconds:.2f} s" for seconds in stops))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
