"""Writes the fixtures of the present formats: python -m tests.formats.make tests/formats/vN SCRATCH_FOLDER

Run it once for a new format version. Never write a released version's fixtures again.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans, predict_table
from radnest.model.prediction import prediction_table
from radnest.protocol import preset_names
from tests.imaging.scan_files import placed, save
from tests.learning.studies import RELATED, smaller
from tests.studies import QUICK, feature_table, opened, table_study

SHAPE = (8, 10, 10)


def write_scans(folder, numbers):
    """Write synthetic scans of a noisy ball, which is brighter in odd-numbered patients. Give their sheet."""
    z, y, x = np.indices(SHAPE)
    squared_distance = (z - 3.5) ** 2 + (y - 4.5) ** 2 + (x - 4.5) ** 2
    rows = []
    for number in numbers:
        name = f"SYNTHETIC-{number:02}"
        outcome = number % 2
        random = np.random.default_rng(number)
        ball = squared_distance < random.uniform(2.3, 3.2) ** 2
        scan = 100 + ball * (random.integers(60, size=SHAPE) + 40 * outcome)
        save(placed(scan.astype("i2"), spacing=(1, 1, 1)), folder / name / "T1.nii.gz")
        save(placed(ball.astype("u1"), spacing=(1, 1, 1)), folder / name / "mask.nii.gz")
        rows.append((name, 40 + number, "fm"[number % 3 % 2], outcome))
    return pd.DataFrame(rows, columns=["id", "age", "sex", "y"])


def write_study(target, work):
    """Its scans are deleted, as a user's may be."""
    settings = {"table.outcome": "y", "split.test_share": 0.2, "robustness.perturbations": 1}
    study, _ = opened(work / "study", QUICK | settings | {"robustness.patients": 10})
    write_scans(work / "study/scans", range(31)).to_csv(work / "study/sheet.csv", index=False)
    study.use_table(work / "study/sheet.csv")
    study.add_scans(work / "study/scans")
    study.exclude("SYNTHETIC-30", "Motion")
    study.run("train")
    shutil.rmtree(work / "study/scans")
    shutil.make_archive(target / "study", "zip", work / "study")
    write_scans(target / "new_scans", [50, 51]).drop(columns="y").to_csv(target / "new.csv", index=False)
    model = load_model(work / "study")
    found = prediction_table(model, predict_scans(model, target / "new_scans", target / "new.csv"))
    found[["id", "probability"]].to_csv(target / "expected.csv", index=False)


def write_models(target, work):
    table = feature_table(90).assign(id=lambda rows: "SYNTHETIC-" + rows["id"], age=np.arange(90) % 40 + 30)
    table.head(4).drop(columns="y").to_csv(target / "rows.csv", index=False)
    expected = {}
    for preset in preset_names():
        study, _ = table_study(work / preset, table)
        if preset in RELATED:
            study.protocol = type(study.protocol)()
        study.set((smaller(preset) if preset in RELATED else {}) | {"table.outcome": "y"}, preset)
        study.run("train")
        model = shutil.copy(work / preset / "model.radnest", target / f"{preset}.radnest")
        expected[preset] = [one.value for one in predict_table(load_model(model), target / "rows.csv")]
    pd.DataFrame(expected).to_csv(target / "expected_rows.csv", index=False)


if __name__ == "__main__":
    target, work = Path(sys.argv[1]), Path(sys.argv[2])
    write_study(target, work)
    write_models(target, work)
