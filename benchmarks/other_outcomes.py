"""Simulated studies of a time to an event and of a measurement, each judged on many new patients.

Do the nested intervals cover the final model's true C and R²? Are its risks calibrated, do its prediction
intervals hold, and is noise called chance? With --speed, the three kinds are timed on one table.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from simulation import Scenario, train

from radnest.learning.dataset import Dataset
from radnest.learning.validation.evaluation import evaluate
from radnest.learning.validation.limits import for_outcome
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.protocol import Protocol

NEW_PATIENTS = 3000
HORIZON = 24
FAMILIES = {
    "noise": [Scenario("none", 0, 120, 40)],
    "follow-up alone": [Scenario("none", 0, 120, 40)],
    "signal": [Scenario("few", 1, 120, 40), Scenario("spread", 1, 120, 40), Scenario("bent", 1.3, 120, 40)],
    "small and weak": [Scenario("few", 0.5, 60, 40), Scenario("spread", 0.5, 60, 40)],
    "competing or skewed": [Scenario("few", 1, 120, 40), Scenario("spread", 1, 120, 40)],
}


def timed(scenario: Scenario, family: str, random: np.random.Generator, new: bool = False) -> Dataset:
    """Times are whole months, so many are tied. New patients are followed in the same way."""
    data, signal = scenario.draw_with_signal(random, NEW_PATIENTS if new else None)
    event_at = 45 * random.weibull(1.2, len(data)) * np.exp(-signal / 1.2)
    followed = random.uniform(6, 72, len(data))
    if family == "follow-up alone":
        followed = 6 + 66 * data.features["image1"].rank(pct=True).to_numpy()
    competing_at = np.full(len(data), np.inf)
    if family == "competing or skewed":
        competing_at = random.exponential(70, len(data))
    times = np.array([followed, event_at, competing_at])
    outcome = pd.DataFrame(
        {"outcome": times.argmin(axis=0), "months": np.ceil(times.min(axis=0))}, data.features.index
    )
    return replace(data, outcome=outcome, outcome_kind=TimeToEvent(horizon=HORIZON))


def measured(scenario: Scenario, family: str, random: np.random.Generator, new: bool = False) -> Dataset:
    data, signal = scenario.draw_with_signal(random, NEW_PATIENTS if new else None)
    value = signal + random.normal(size=len(data))
    if family == "competing or skewed":
        value = 100 * np.expm1(0.4 * value)  # As a change in volume is.
    return replace(data, outcome=pd.Series(value, data.features.index), outcome_kind=MeasuredOutcome())


def study(kind_name: str, family: str, seed: int) -> dict[str, object]:
    draw = {"time": timed, "measurement": measured}[kind_name]
    scenario = FAMILIES[family][seed % len(FAMILIES[family])]
    random = np.random.default_rng(seed)
    data = draw(scenario, family, random)
    new = draw(scenario, family, random, new=True)
    kind = data.outcome_kind
    protocol = for_outcome(Protocol(seed=seed), kind).changed(
        {"model.classifiers": [], "model.baselines": False}
    )
    evaluation = evaluate(train(data, protocol), data, None, protocol)
    nested = evaluation.performance.iloc[0]
    link = evaluation.final_model.link
    prediction = evaluation.final_model.predict(new.features)
    truth = kind.held_out_once("external", new.y, new.patients, prediction, link).metrics()
    low, high = nested[f"{kind.measure}_low"], nested[f"{kind.measure}_high"]
    row = {
        "kind": kind_name,
        "family": family,
        "true": truth[kind.measure].value,
        "nested": nested[kind.measure],
        "covered": low <= truth[kind.measure].value <= high,
        "beats chance": low > kind.chance,
        "slope": truth["calibration_slope"].value,
        "intercept": truth["calibration_intercept"].value,
    }
    if "coverage" in truth:
        row["in prediction interval"] = truth["coverage"].value
    return row


def compare_speeds() -> None:
    """Time the whole default training of each kind, as a ratio to that of a yes/no outcome."""
    for patients, width in ((60, 20), (150, 150), (200, 1000), (1500, 150)):
        scenario = Scenario("few", 1, patients, width)
        random = np.random.default_rng(0)
        kinds = [scenario.draw(random), timed(scenario, "", random), measured(scenario, "", random)]
        seconds = []
        for data in kinds:
            protocol = for_outcome(Protocol(), data.outcome_kind).changed({"validation.repeats": 1})
            started = time.perf_counter()
            evaluate(train(data, protocol), data, None, protocol)
            seconds.append(time.perf_counter() - started)
        ratios = np.divide(seconds[1:], seconds[0])
        print(
            f"{patients} × {width}: time to an event {ratios[0]:.2f}, measurement {ratios[1]:.2f}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    if arguments.speed:
        compare_speeds()
        return
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.studies)
    cases = [(kind, family) for kind in ("time", "measurement") for family in FAMILIES]
    cases.remove(("measurement", "follow-up alone"))
    rows = Parallel(arguments.jobs)(delayed(study)(*case, seed) for case in cases for seed in seeds)
    groups = pd.DataFrame(rows).groupby(["kind", "family"], sort=False)
    print(groups.mean().assign(slope=groups["slope"].median()).round(3).to_string())


if __name__ == "__main__":
    main()
