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
from tests.imaging.scan_files import SHAPE, save
from tests.learning.studies import RELATED, smaller
from tests.studies import QUICK, feature_table, opened, table_study


def write_scans(folder, numbers):
    """Synthetic: a noisy ball, brighter in odd-numbered patients. Returns their sheet."""
    z, y, x = np.indices(SHAPE)
    for number in numbers:
        random, place = np.random.default_rng(number), folder / f"SYNTHETIC-{number:02}"
        ball = (2 * z - 13) ** 2 + (y - 13) ** 2 + (0.8 * x - 12) ** 2 < random.uniform(5, 8) ** 2
        save(
            (100 + ball * (random.integers(60, size=SHAPE) + 40 * (number % 2))).astype("i2"),
            place / "T1.nii.gz",
        )
        save(ball.astype("u1"), place / "mask.nii.gz")
    rows = [(f"SYNTHETIC-{n:02}", 40 + n, "fm"[n % 3 % 2], n % 2) for n in numbers]
    return pd.DataFrame(rows, columns=["id", "age", "sex", "y"])


def write_study(target, work):
    """Its scans are deleted, as a user's may be."""
    study, _ = opened(work / "study", {**QUICK, "table.outcome": "y", "split.test_share": 0.2})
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
        expected[preset] = [one.probability for one in predict_table(load_model(model), target / "rows.csv")]
    pd.DataFrame(expected).to_csv(target / "expected_rows.csv", index=False)


if __name__ == "__main__":
    target, work = Path(sys.argv[1]), Path(sys.argv[2])
    write_study(target, work)
    write_models(target, work)
