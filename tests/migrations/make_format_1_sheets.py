"""Write format_1_sheets.zip: small synthetic studies of tables, as release 0.2.0 stored them.

It was run once, with that release on the path: `PYTHONPATH=RELEASE/helpers python make_format_1_sheets.py`.
Each study has its sheet in its own folder, and in `predicted.json` what its model predicted for that sheet.
"""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from radnest.study.parallel import Workers
from radnest.study.study import Study

ROWS = 60
SETTINGS = {
    "validation.repeats": 1,
    "validation.outer_folds": 3,
    "validation.inner_folds": 2,
    "model.classifiers": ["logistic"],
    "model.feature_sets": ["all"],
    "model.blend": [{"classifier": "logistic"}],
    "model.baselines": False,
    "split.test_share": 0.2,
}
READY_OUTCOME = {"table.outcome": "y"}
EVERY_COLUMN = READY_OUTCOME | {"table.predictors": "all"}
SHORT_NAMES = (
    "Sphericity Elongation Flatness Skewness Kurtosis Entropy Uniformity Contrast Busyness Coarseness"
)

random = np.random.default_rng(0)
y = random.permutation(np.arange(ROWS) % 2)
ids = [f"P{number:03}" for number in range(ROWS)]
features = pd.DataFrame(random.normal(size=(ROWS, 6))).add_prefix("original_glcm_F")
features["original_glcm_F0"] += 2 * y
features = features.round(3)
plain = features.assign(id=ids, y=y)
ages = random.integers(30, 85, ROWS)


def sound_sheets():
    short = pd.DataFrame(random.normal(size=(ROWS, 10)).round(2), columns=SHORT_NAMES.split())
    spelt = features.assign(
        Kennung=ids,
        y=y,
        Location=random.choice(["frontal", "skull base", "Skull-base"], ROWS),
        Smoker=random.choice(["yes", "no"], ROWS),
        pretreatment_score=random.normal(size=ROWS).round(2),
    )
    ticked = plain.join(short).assign(prior_recurrence=random.integers(0, 2, ROWS), Alter=ages)
    own_headers = {"table.predictors": ["prior_recurrence"], "table.columns": {"age": "Alter"}}
    return {
        "defaults": (spelt.join(short), EVERY_COLUMN),
        "ticked": (ticked, READY_OUTCOME | own_headers),
        "no_ids": (features.assign(y=y), READY_OUTCOME),
    }


def misread_sheets():
    half = ROWS // 2
    words = np.where(y, "yes", "no").astype(object)
    words[:10] = "lost to follow-up"
    numbered = plain.sort_values("y").assign(**{"S.No": range(1, ROWS + 1)}).sort_index()
    numbered["Hospital No"] = random.integers(1_000_000, 5_000_000, ROWS) + 2_000_000 * y
    numbered["post_original_shape_MeshVolume"] = (random.normal(size=ROWS) + 2 * y).round(2)
    numbered.loc[[0, 1, 2, 3], "y"] = 1 - y[:4]
    gaps = plain.assign(coverage=np.where(random.random(ROWS) < 0.1 + 0.7 * y, np.nan, 0.9 + ages / 1000))
    return {
        "lesions": (
            plain.assign(MRN=[f"K{7000000 + 137 * (row // 2)}" for row in range(ROWS)]),
            READY_OUTCOME,
        ),
        "twins": (pd.concat([plain[:half], plain[:half].assign(id=ids[half:])]), READY_OUTCOME),
        "lost": (
            plain.assign(
                y=words,
                age=np.where(np.isin(np.arange(ROWS), np.flatnonzero(1 - y)[-10:]), -99, ages + 15 * y),
            ),
            READY_OUTCOME | {"table.positive": "yes"},
        ),
        "numbers": (numbered, EVERY_COLUMN),
        "gaps": (gaps, READY_OUTCOME),
        "site": (
            plain.assign(Hospital=np.where(y, "North", "South")),
            READY_OUTCOME | {"table.site": "Hospital"},
        ),
        "dates": (plain.assign(treatment_date=half_converted_dates()), READY_OUTCOME),
    }


def half_converted_dates():
    """Give day-first dates as an Excel that expects the month first leaves them."""
    cells = []
    for day in pd.Timestamp("2015-01-01") + pd.to_timedelta(11 * np.arange(ROWS), "D"):
        if day.day <= 12:
            cells.append(day.replace(month=day.day, day=day.month).to_pydatetime())
        else:
            cells.append(day.strftime("%d/%m/%Y"))
    return cells


def make_study(folder, sheet, settings):
    folder.mkdir()
    if "treatment_date" in sheet:
        path = folder / "sheet.xlsx"
        sheet.to_excel(path, index=False)
    else:
        path = folder / "sheet.csv"
        sheet.to_csv(path, index=False)
    study = Study(folder, Workers(1))
    study.use_table(path)
    study.set(SETTINGS | settings)
    if "id" not in sheet:
        study.exclude("row-5", "moved away")
    study.run("train")
    predicted = [prediction.probability for prediction in predict_table(load_model(folder), path)]
    (folder / "predicted.json").write_text(json.dumps(predicted))


def main():
    target = Path(__file__).with_name("format_1_sheets.zip")
    with tempfile.TemporaryDirectory() as root, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, (sheet, settings) in (sound_sheets() | misread_sheets()).items():
            folder = Path(root, name)
            make_study(folder, sheet, settings)
            for path in sorted(folder.rglob("*.*")):
                is_needed = "spare" not in path.parts and (
                    name in ("defaults", "no_ids") or "folds" not in path.parts
                )
                if is_needed:
                    archive.write(path, path.relative_to(root))


if __name__ == "__main__":
    main()
