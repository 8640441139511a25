"""The final model for a time to an event, against scikit-survival's nested LASSO-Cox on the same folds.

Give the folder that holds `hn1_survival` and `tcga_lgg_survival`. Both are read as they are.
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

import radnest
from radnest.study.parallel import Workers

TABLES = {
    "hn1_survival": (
        ["HN_ClinicalData.csv", "HN_Radiomics.csv"],
        {
            "table.keep_rows": {"Structure": "GTV-1"},
            "table.outcome": "event_overall_survival",
            "table.time": "overall_survival_in_days",
        },
    ),
    "tcga_lgg_survival": (
        ["TCGA_clinical_INFO.csv", "T1CE_features.csv"],
        {
            "table.outcome": "death01",
            "table.time": "daystolastordeath",
            "table.dictionary": {"radVar*": {"role": "predictor"}},
        },
    ),
}


def c_index(y: np.ndarray, score: np.ndarray) -> float:
    return concordance_index_censored(y["event"], y["time"], score)[0]


def lasso_scores(x: np.ndarray, y: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Choose the LASSO's strength by the C of five inner folds, refit it, and score the unseen rows."""

    def path(rows: np.ndarray, alphas: np.ndarray | None) -> tuple:
        scaler = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(x[rows])
        lasso = CoxnetSurvivalAnalysis(l1_ratio=1, alphas=alphas, n_alphas=20, alpha_min_ratio=0.1)
        return scaler, lasso.fit(scaler.transform(x[rows]), y[rows])

    scaler, whole = path(np.arange(len(x)), None)
    alphas = whole.alphas_[1:]
    by_fold = []
    for training, held_out in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y["event"]):
        inner_scaler, inner = path(training, alphas)
        scaled = inner_scaler.transform(x[held_out])
        by_fold.append([c_index(y[held_out], inner.predict(scaled, alpha)) for alpha in alphas])
    return whole.predict(scaler.transform(unseen), alphas[np.mean(by_fold, axis=0).argmax()])


def compare(folder: Path, name: str, seed: int) -> dict[str, object]:
    files, settings = TABLES[name]
    with tempfile.TemporaryDirectory() as place:
        study = radnest.Study(place, Workers(1, say=lambda *_: None))
        study.use_table(*[folder / name / file for file in files])
        study.set(
            settings
            | {"seed": seed, "split.test_share": 0, "model.classifiers": [], "model.baselines": False}
        )
        started = time.perf_counter()
        study.run("train")
        our_seconds = time.perf_counter() - started
        features = pd.read_csv(Path(place, "features.csv"), index_col="id").select_dtypes("number")
        predictions = pd.read_csv(Path(place, "results/fold_predictions.csv"), index_col="id")

    ours = []
    theirs = []
    started = time.perf_counter()
    for _, rows in predictions.groupby("repeat"):
        x = features.loc[rows.index].to_numpy()
        y = Surv.from_arrays(rows["outcome"] == 1, rows["months"])
        for fold in rows["fold"].unique():
            held_out = (rows["fold"] == fold).to_numpy()
            ours.append(c_index(y[held_out], rows["probability"].to_numpy()[held_out]))
            theirs.append(c_index(y[held_out], lasso_scores(x[~held_out], y[~held_out], x[held_out])))
    return {
        "table": name,
        "seed": seed,
        "features": features.shape[1],
        "radnest": np.mean(ours),
        "LASSO-Cox": np.mean(theirs),
        "their time / ours": (time.perf_counter() - started) / our_seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = [compare(arguments.folder, name, seed) for name in TABLES for seed in range(arguments.seeds)]
    table = pd.DataFrame(rows)
    print(table.round(3).to_string(index=False))
    print(table.drop(columns="seed").groupby("table").mean().round(3).to_string())


if __name__ == "__main__":
    main()
