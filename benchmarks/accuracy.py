"""The delivered model's nested AUC under `recommended` and under the paper's preset, on the same folds."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from simulation import Scenario, train

from radnest.columns import record_columns
from radnest.learning.dataset import Dataset
from radnest.learning.validation.evaluation import evaluate
from radnest.protocol.files import load_preset

TABLES = Path(__file__).resolve().parents[2] / "shared/data/radmlbench"
SIGNAL = ["Meningioma-SEG-CLASS", "Deng2023", "WORC-Lipo", "WORC-Liver", "Arita2018"]
CHANCE = ["Ahn2021", "WORC-Melanoma", "noise"]
PRESETS = ["recommended", "gamma-knife-consensus"]


def dataset(name: str, seed: int) -> Dataset:
    if name == "noise":
        return Scenario("none", 0).draw(np.random.default_rng(seed))
    table = pd.read_csv(TABLES / f"{name}.csv.gz", dtype={"ID": str}).set_index("ID")
    features = table.loc[:, (table.columns != "Target") & ~table.columns.str.contains("diagnostics_")]
    return Dataset(
        features.astype(float).copy(), table.Target, record_columns(dict.fromkeys(features, "radiomics"))
    )


def nested_aucs(name: str, seed: int, repeats: int) -> dict[str, object]:
    """The paper's preset chooses among Table 2's models, so one training serves both presets."""
    changes = {
        "seed": seed,
        "validation.repeats": repeats,
        "model.feature_sets": ["all"],
        "model.baselines": False,
    }
    changes["model.classifiers"] = ["naive_bayes", "extra_trees", "logistic", "sgd"]
    data, protocols = (
        dataset(name, seed),
        {preset: load_preset(preset).changed(changes) for preset in PRESETS},
    )
    results = train(data, protocols["recommended"])
    found = {
        preset: evaluate(results, data, None, one).performance.auc[0] for preset, one in protocols.items()
    }
    return {"table": name, **found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=SIGNAL + CHANCE)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1)
    asked = parser.parse_args()
    runs = (
        delayed(nested_aucs)(name, seed, asked.repeats)
        for name in asked.tables
        for seed in range(asked.seeds)
    )
    table = pd.DataFrame(Parallel(asked.jobs)(runs)).groupby("table", sort=False).mean()
    table.loc["mean with signal"] = table[table.index.isin(SIGNAL)].mean()
    print(table.assign(gain=table[PRESETS[0]] - table[PRESETS[1]]).round(3).to_string())


if __name__ == "__main__":
    main()
