"""Simulated studies: does the nested interval cover the delivered model's AUC on new patients?

Numba imports any module called ``coverage`` that it can find, so this script cannot have that name.
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from simulation import Scenario, train

from radnest.learning.validation.evaluation import evaluate
from radnest.protocol import Protocol
from radnest.protocol.files import load_preset
from radnest.stats.auc import Auc, auc
from radnest.stats.calibration import calibration_slope
from radnest.stats.classification import classification_metrics

NEW_PATIENTS = 5000
FAMILIES = {
    "images matter": [
        Scenario("few", 2.2, 120, 40),
        Scenario("spread", 2.6, 120, 40),
        Scenario("bent", 4, 120, 40),
    ],
    "clinical only": [Scenario("clinical", 1.9, 120, 40)],
    "small and weak": [Scenario("few", 1, 60, 40, -0.5), Scenario("spread", 1, 60, 40, -0.5)],
}


def study(family: str, seed: int, protocol: Protocol) -> dict[str, object]:
    scenario, random = FAMILIES[family][seed % len(FAMILIES[family])], np.random.default_rng(seed)
    data, new = scenario.draw(random), scenario.draw(random, NEW_PATIENTS)
    protocol = protocol.changed({"seed": seed, "model.baselines": scenario.signal == "clinical"})
    evaluation = evaluate(train(data, protocol), data, None, protocol)
    nested, model = evaluation.performance.iloc[0], evaluation.final_model
    probability = model.predict(new.features)
    metrics = classification_metrics(new.y, probability, probability >= model.link.threshold, new.patients)
    truth = {"auc": auc(new.y, probability)} | {name: estimate.value for name, estimate in metrics.items()}
    _, low, high = Auc.of(data.y, evaluation.predictions.probability.to_numpy()).delong()
    paired = evaluation.comparisons
    return {
        "family": family,
        "true AUC": truth["auc"],
        "nested AUC": nested.auc,
        "width over DeLong's": (nested.auc_high - nested.auc_low) / (high - low),
        "calibration slope": calibration_slope(new.y, probability).value,
        "said to beat clinical": ((paired.difference > 0) & (paired.p < 0.05)).mean(),
        **{
            f"covers {name}": nested[f"{name}_low"] <= value <= nested[f"{name}_high"]
            for name, value in truth.items()
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--preset", default="recommended")
    parser.add_argument("--jobs", type=int, default=1)
    asked = parser.parse_args()
    protocol = load_preset(asked.preset).changed({"validation.repeats": asked.repeats})
    if protocol.model.delivered == "blend":
        protocol = protocol.changed({"model.classifiers": []})
    runs = (
        delayed(study)(family, seed, protocol) for family in asked.families for seed in range(asked.studies)
    )
    studies = pd.DataFrame(Parallel(asked.jobs)(runs)).groupby("family", sort=False)
    table = studies.mean().assign(**{"calibration slope": studies["calibration slope"].median()})
    print(table.T.astype(float).round(3).to_string())
    print("Means over the studies; the calibration slope, on new patients, is the median.")


if __name__ == "__main__":
    main()
