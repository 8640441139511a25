"""CPU seconds until each lesson's experiment answers, words and pictures included.

Cold: a new Python that has imported nothing, with no compiled kernel on disk. Then the same process with
every slider at its low end, and at its high end.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise


def measure(name: str) -> None:
    from radnest.app.teaching.jobs import run_experiment
    from radnest.lessons.experiments import load_experiment
    from radnest.study.parallel import Workers

    kind = load_experiment(name)
    sliders = {key: field.metadata for key, field in kind.model_fields.items() if field.metadata}
    lowest = {key: low.ge for key, (low, _) in sliders.items()}
    highest = {key: high.le for key, (_, high) in sliders.items()}
    seconds = [0.0]
    for settings in ({}, lowest, highest):
        run_experiment(Workers(1), kind, settings)
        seconds.append(time.process_time())
    print(f"{name:12}", *(f"{later - earlier:6.1f}" for earlier, later in pairwise(seconds)))


def main() -> None:
    from radnest.lessons.experiments import NAMES

    print(f"{'lesson':12}   cold    low   high", flush=True)
    for name in NAMES:
        with tempfile.TemporaryDirectory() as empty:
            subprocess.run(
                [sys.executable, __file__, name], env=os.environ | {"NUMBA_CACHE_DIR": empty}, check=True
            )


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
