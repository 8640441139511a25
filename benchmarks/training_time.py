"""CPU time and memory of training under `recommended`: Table 2, delivered model and baselines."""

import argparse
import resource
import time
from dataclasses import replace

import numpy as np
from simulation import CLINICAL, Scenario, train

from radnest.learning.evaluation import evaluate
from radnest.learning.importance import explain
from radnest.learning.nested import plan_tasks, run_task
from radnest.protocol import Protocol


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=204)
    parser.add_argument("--features", type=int, default=151)
    parser.add_argument("--one-task", action="store_true", help="time the widest task alone")
    asked = parser.parse_args()
    data = Scenario("spread", 2, asked.patients, asked.features - CLINICAL).draw(np.random.default_rng(0))
    kinds = {**data.kinds, **dict.fromkeys(data.features.columns[:30], "fractal")}
    data, protocol = replace(data, kinds=kinds, volume=data.features.image0), Protocol()
    if asked.one_task:
        tasks = plan_tasks(data, protocol)
        run_task(tasks[0], data, protocol)
        print(f"1 of {len(tasks)} tasks  {time.process_time():7.1f} CPU s")
    else:
        results = train(data, protocol)
        print(f"train     {time.process_time():7.1f} CPU s")
        for step in (evaluate, explain):
            start = time.process_time()
            step(results, data, None, protocol)
            print(f"{step.__name__:9} {time.process_time() - start:7.1f} CPU s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
