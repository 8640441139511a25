"""Small synthetic studies whose results are pinned in `expected/`. They use documented names alone.

The expected files were written by release 0.2.0:  python -m tests.pinned.cases SCRATCH_FOLDER
Write a case again only when its result is meant to change, and say why in CHANGELOG.md.
"""

import sys
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd

from radnest.study.study import Study
from tests.learning.studies import RELATED, smaller
from tests.studies import opened

EXPECTED = Path(__file__).parent / "expected"
PRESETS = ["recommended", "gamma-knife-consensus", *RELATED]
TRAINING_FILES = [
    "split.csv",
    "results/predictions.csv",
    "results/performance.csv",
    "results/comparisons.csv",
    "results/importance.csv",
    "results/delivered_importance.csv",
]
FEW_FOLDS = {"validation.repeats": 2, "validation.outer_folds": 3, "validation.inner_folds": 3}


def synthetic_table(rows=90):
    """Features of three regions, fractal and clinical columns, gaps, and two lesions for some patients."""
    random = np.random.default_rng(13)
    outcome = random.permutation(np.arange(rows) % 5 < 2).astype(int)
    table = {"id": [f"SYNTHETIC-{number:03}" for number in range(rows)], "y": outcome}
    features = [
        "firstorder_Mean",
        "firstorder_Skewness",
        "glcm_Contrast",
        "glrlm_RunEntropy",
        "shape_Flatness",
    ]
    for region in ("", "rim_", "edge_"):
        for feature, effect in zip(features, [1.2, 0, -0.8, 0, 0.3], strict=True):
            table[f"{region}original_{feature}"] = random.normal(size=rows) + effect * outcome
    table["binROI3D_Db_D"] = 2.4 + 0.1 * random.normal(size=rows) + 0.08 * outcome
    table["gray3D_lac_nonoverlap_mean"] = np.where(
        random.random(rows) < 0.1, np.nan, random.lognormal(size=rows)
    )
    table["age"] = np.round(55 + 9 * random.normal(size=rows) + 6 * outcome)
    table["sex"] = random.choice(["female", "male"], rows)
    table["initial_volume_cm3"] = random.lognormal(1, 0.5, rows)
    severity = np.digitize(random.normal(size=rows) + 1.5 * outcome, [0, 1.2])
    table["oedema"] = np.array(["none", "mild", "marked"])[severity]
    return pd.DataFrame(table).round(6)


def write_scans(folder, count, sequences=("T1C",)):
    """Write a textured ellipsoid in a small head under a bias field for each patient. Give their sheet."""
    x, y, z = np.indices((40, 40, 24))
    affine = np.diag([0.9, 0.9, 1.5, 1])
    head = ((x - 20) / 19) ** 2 + ((y - 20) / 19) ** 2 + ((z - 12) / 11.5) ** 2 < 1
    rows = []
    for number in range(count):
        random, outcome = np.random.default_rng([13, number]), number % 2
        a, b, c = random.uniform([7, 7, 4], [10, 10, 6])
        tumour = ((x - 19) / a) ** 2 + ((y - 21) / b) ** 2 + ((z - 12) / c) ** 2 < 1
        place = folder / f"SYNTHETIC-{number:02}"
        place.mkdir(parents=True)
        for sequence in sequences:
            texture = random.normal(0, 12 + 3 * outcome + 8 * random.random(), head.shape)
            scan = head * (200 + x) + tumour * (90 + 20 * random.normal() + 20 * outcome + texture)
            nibabel.save(nibabel.Nifti1Image(scan.astype("i2"), affine), place / f"{sequence}.nii.gz")
        nibabel.save(nibabel.Nifti1Image(tumour.astype("u1"), affine), place / "mask.nii.gz")
        rows.append((place.name, int(random.integers(40, 80)), outcome))
    return pd.DataFrame(rows, columns=["id", "age", "y"])


def study_of(folder: Path, sheet, preset, changes) -> Study:
    folder.mkdir(exist_ok=True, parents=True)
    sheet.to_csv(folder / "sheet.csv", index=False)
    study, _ = opened(folder / "study")
    study.set({"table.outcome": "y", "table.predictors": "all"} | changes, preset)
    study.use_table(folder / "sheet.csv")
    return study


def read(study, names):
    return {Path(name).stem: pd.read_csv(study.folder.path / name) for name in names}


def features_of(preset, folder):
    """Two patients' features under the preset's own preparation, regions and filters."""
    sequences = ("T1C", "T2") if preset == "grade-grid" else ("T1C",)
    study = study_of(folder, write_scans(folder / "scans", 2, sequences), preset, {})
    study.add_scans(folder / "scans")
    study.run("extract")
    table = read(study, ["features.csv"])["features"]
    return {"features": table.set_index("id").T.rename_axis("feature").reset_index()}


def training_of(preset, folder):
    changes = smaller(preset) if preset in RELATED else FEW_FOLDS
    study = study_of(folder, synthetic_table(), preset, changes | {"split.test_share": 0.25})
    study.run("explain")
    return read(study, TRAINING_FILES)


def training_with_lesions_and_sites(folder):
    table = synthetic_table()
    table["owner"] = [f"P{number * 2 // 3}" for number in range(len(table))]
    table["hospital"] = ["North" if number * 2 // 3 % 2 else "South" for number in range(len(table))]
    changes = {"table.group": "owner", "table.site": "hospital", "model.combat": True, "split.test_share": 0}
    fewer = {"model.classifiers": ["logistic"], "validation.repeats": 1, "validation.permutations": 1}
    study = study_of(folder, table, "recommended", FEW_FOLDS | changes | fewer)
    study.run("explain")
    return read(study, [*TRAINING_FILES, "results/permutations.csv"])


def training_from_scans(folder):
    fewer = {"model.classifiers": ["logistic"], "model.feature_sets": ["all"], "validation.repeats": 1}
    changes = FEW_FOLDS | fewer | {"split.test_share": 0.25, "robustness.patients": 10, "model.steadiness": 0}
    study = study_of(folder, write_scans(folder / "scans", 40), "recommended", changes)
    study.add_scans(folder / "scans")
    study.run("explain")
    return read(study, [*TRAINING_FILES, "results/outlines.csv"])


CASES = {"lesions-and-sites": training_with_lesions_and_sites, "from-scans": training_from_scans}
for _preset in PRESETS:
    CASES[f"features-{_preset}"] = lambda folder, preset=_preset: features_of(preset, folder)
    CASES[f"training-{_preset}"] = lambda folder, preset=_preset: training_of(preset, folder)

if __name__ == "__main__":
    for case in sys.argv[2:] or CASES:
        (EXPECTED / case).mkdir(parents=True, exist_ok=True)
        for name, table in CASES[case](Path(sys.argv[1], case)).items():
            table.to_csv(EXPECTED / case / f"{name}.csv", index=False, float_format="%.9g")
