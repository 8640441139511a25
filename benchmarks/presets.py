"""Training time of each related workflow at its paper's size, on a simulated table of features.

The tasks are timed one after another, and then dealt out to two workers as the study step would deal them.
"""

import argparse
import heapq
import resource
import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from simulation import CLINICAL, Scenario

from radnest.columns import record_columns
from radnest.learning.dataset import Dataset
from radnest.learning.validation.evaluation import evaluate
from radnest.learning.validation.nested import plan_tasks, run_task
from radnest.learning.validation.reruns import plan_reruns
from radnest.learning.validation.split import draw_split
from radnest.outcomes.yes_no.kind import YesNo
from radnest.protocol import load_preset

LIMIT_SECONDS = 600


@dataclass(frozen=True)
class Size:
    patients: int
    baseline: float
    """Log-odds that give about the paper's share of events."""
    prefixes: tuple[str, ...]
    features_each: int
    categorical: int
    read_twice: int


PAPERS = {
    "cyberknife-sfs": Size(104, 0.9, ("",), 1032, 2, 0),
    "invasion-nomogram": Size(284, 0.7, ("", "rim_"), 1763, 14, 40),
    "metastasis-velocity": Size(256, -1.7, ("", "edge_"), 1246, 6, 256),
    "grade-grid": Size(
        216, -1.7, tuple(f"{one}_{part}" for one in ("T1", "T2", "T1C") for part in ("", "2d_")), 107, 8, 216
    ),
}


def simulated(size: Size) -> Dataset:
    """Nine features in ten pass the ICC filter, so that nearly all reach the costly steps."""
    random, width = np.random.default_rng(0), size.features_each * len(size.prefixes)
    data = Scenario("spread", 2, size.patients, width, size.baseline).draw(random)
    images = [f"{prefix}original_glcm_F{at}" for prefix in size.prefixes for at in range(size.features_each)]
    features = data.features.set_axis([*images, *data.features.columns[-CLINICAL:]], axis=1)
    findings = {
        f"finding{at}": np.array(["none", "mild", "marked"], object)[
            np.digitize(random.normal(size=size.patients) + data.y * (at < 3), [0, 1])
        ]
        for at in range(size.categorical)
    }
    features = pd.concat([features, pd.DataFrame(findings, features.index)], axis=1)
    first = features[images].head(size.read_twice)
    second = first + random.normal(size=first.shape) * np.where(np.arange(width) % 10, 0.1, 2)
    kinds = dict.fromkeys(features, "clinical") | dict.fromkeys(images, "radiomics")
    return replace(
        data,
        features=features,
        records=record_columns(kinds),
        volume=features[images[0]],
        replicates=(second,),
    )


def on_two_workers(seconds: list[float]) -> float:
    busy_until = [0.0, 0.0]
    for one in seconds:
        heapq.heapreplace(busy_until, busy_until[0] + one)
    return max(busy_until)


def timed(preset: str) -> tuple[float, float, float]:
    """CPU seconds in all, seconds on two cores, and the delivered model's nested AUC."""
    data, protocol = simulated(PAPERS[preset]), load_preset(preset)
    side = draw_split(YesNo(), data.outcome, None, None, protocol).assignment
    development, test = (data.subset(side.index[side == name]) for name in ("development", "test"))
    start, results, seconds = time.process_time(), {}, []
    folds = {
        task.name: partial(run_task, task, development, protocol)
        for task in plan_tasks(development, protocol)
    }
    for name, job in (folds | plan_reruns(development, protocol)).items():
        before = time.process_time()
        results[name] = job()
        seconds.append(time.process_time() - before)
    evaluation = evaluate(results, development, test, protocol)
    total = time.process_time() - start
    for note in evaluation.notes:
        print(f"  {note}")
    return total, total - sum(seconds) + on_two_workers(seconds), evaluation.performance.auc[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", help=f"any of {', '.join(PAPERS)}; all by default")
    slowest = 0.0
    for preset in parser.parse_args().presets or PAPERS:
        total, on_two, auc = timed(preset)
        print(f"{preset:20} {total:5.0f} CPU s  {on_two:5.0f} s on 2 cores  nested AUC {auc:.2f}", flush=True)
        slowest = max(slowest, on_two)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    if slowest > LIMIT_SECONDS:
        raise SystemExit(f"A preset took longer than {LIMIT_SECONDS} s.")


if __name__ == "__main__":
    main()
