"""How much predictions depend on the outline, with `model.steadiness` off and at its default.

Models are steadied against radnest's perturbed outlines, and judged here on two other families: the synthetic
second reader's, and outlines that are redrawn slice by slice. Synthetic cohorts are judged on further
synthetic patients. The sarcomas (--sarcomas FOLDER) are judged out of fold.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk
from joblib import Parallel, delayed
from scipy import ndimage

import radnest
from radnest.examples import heads
from radnest.examples.patients import invent_patient
from radnest.examples.synthetic import write_cohort
from radnest.model.steadiness import Steadiness
from radnest.protocol import Protocol
from radnest.stats.auc import auc
from radnest.stats.icc import icc
from radnest.stats.overlap import dice

UNSEEN_SEED = 9000
SETTINGS = {"off": 0, "default": Protocol().model.steadiness}
QUICK = {"model.classifiers": [], "model.baselines": False, "model.small_model": False}


def redraw_slice_by_slice(mask: sitk.Image, random: np.random.Generator) -> np.ndarray:
    """Move each slice's outline, and widen or tighten it, by about 4% of the tumour's radius or 0.7 mm."""
    drawn = sitk.GetArrayFromImage(mask) > 0
    spacing = np.array(mask.GetSpacing()[::-1])
    across = int(spacing.argmax())
    in_plane = np.delete(spacing, across)
    radius_mm = (0.75 * drawn.sum() * spacing.prod() / np.pi) ** (1 / 3)
    error_mm = max(0.04 * radius_mm, 0.7)
    habit_mm = random.normal(0, error_mm / 2)
    redrawn = drawn.copy()
    for plane in np.moveaxis(redrawn, across, 0):
        if plane.any():
            outside_mm = ndimage.distance_transform_edt(~plane, in_plane)
            outside_mm -= ndimage.distance_transform_edt(plane, in_plane)
            moved = ndimage.shift(
                outside_mm, random.normal(0, error_mm, 2) / in_plane, order=1, mode="nearest"
            )
            plane[:] = moved < habit_mm + random.normal(0, error_mm)
    return redrawn


def write_mask(array: np.ndarray, like: sitk.Image, path: Path) -> Path:
    image = sitk.GetImageFromArray(array.astype(np.uint8))
    image.CopyInformation(like)
    path.parent.mkdir(parents=True, exist_ok=True)
    sitk.WriteImage(image, path)
    return path


def measure_unseen(number: int, scans: Path) -> dict[str, pd.Series]:
    """Give one further patient's features under each family of outlines, with the Dice coefficient."""
    patient = invent_patient(number, UNSEEN_SEED)
    folder = scans / patient.id
    mask = sitk.ReadImage(folder / "mask.nii.gz")
    outlines = {
        "drawn": sitk.GetArrayFromImage(mask),
        "second reader": heads.draw_second_outline(patient, heads.grow_tumour(patient)),
        "slice by slice": redraw_slice_by_slice(mask, np.random.default_rng(number)),
    }
    rows = {}
    for family, outline in outlines.items():
        path = write_mask(outline, mask, folder / "other.nii.gz")
        rows[family] = radnest.measure(folder / "T1C.nii.gz", path).rename(patient.id)
        rows[family]["dice"] = dice(outlines["drawn"], outline)
    return rows


def unseen_patients(folder: Path, count: int) -> tuple[dict[str, pd.DataFrame], np.ndarray]:
    """Give the further patients' predictors for each family of outlines, and their outcomes."""
    cohort = write_cohort(folder / "cohort", count, UNSEEN_SEED)
    study = radnest.Study(folder / "study")
    study.use_table(cohort.table)
    sheet = study.cohort()
    outcome = sheet.rows["outcome"].dropna()
    measured = Parallel(-1)(delayed(measure_unseen)(number, cohort.scans) for number in range(1, count + 1))
    tables = {}
    for family in measured[0]:
        features = pd.DataFrame([rows[family] for rows in measured])
        tables[family] = features.join(sheet.predictors).loc[outcome.index]
    return tables, outcome.to_numpy(int)


def judge_synthetic(folder: Path, seeds: list[int], unseen_count: int) -> pd.DataFrame:
    tables, y = unseen_patients(folder / "unseen", unseen_count)
    rows = []
    for seed in seeds:
        cohort = write_cohort(folder / f"cohort{seed}", 120, seed)
        study = radnest.Study(folder / f"study{seed}")
        study.use_table(cohort.table)
        study.add_scans(cohort.scans)
        for name, steadiness in SETTINGS.items():
            study.set(QUICK | {"table.date": "treatment_date", "model.steadiness": steadiness})
            study.run("train")
            model = radnest.load_model(study.folder.path)
            drawn = model.predictor.predict(tables["drawn"])
            for family in ("second reader", "slice by slice"):
                redrawn = model.predictor.predict(tables[family])
                row = {
                    "outlines": family,
                    "seed": seed,
                    "steadiness": name,
                    "dice": tables[family]["dice"].median(),
                    "icc": float(icc(np.array([drawn, redrawn])).value),
                    "changed": model.predictor.link.differ_markedly(drawn, redrawn).mean(),
                    "auc_drawn": auc(y, drawn),
                    "auc_redrawn": auc(y, redrawn),
                    "auc_nested": model.card.validation.estimates[0].value,
                }
                rows.append(row)
    return pd.DataFrame(rows)


def judge_sarcomas(folder: Path, data: Path, seeds: list[int]) -> pd.DataFrame:
    for number, path in enumerate(sorted(data.glob("*/*_mask.nii.gz"))):
        mask = sitk.ReadImage(path)
        redrawn = redraw_slice_by_slice(mask, np.random.default_rng(number))
        write_mask(redrawn, mask, folder / "redrawn" / path.parent.name / "mask.nii.gz")
    study = radnest.Study(folder / "study")
    study.use_table(data / "labels.csv")
    study.add_scans(data)
    study.use_second_masks(folder / "redrawn")
    rows = []
    for seed in seeds:
        for name, steadiness in SETTINGS.items():
            study.set(QUICK | {"table.outcome": "LungMets", "seed": seed, "model.steadiness": steadiness})
            study.run("train")
            validation = radnest.load_model(study.folder.path).card.validation
            assert isinstance(validation.steadiness, Steadiness)
            table = pd.read_csv(study.folder.path / "results/steadiness.csv")
            y = study.predictions().set_index("id").loc[table["id"], "outcome"].to_numpy()
            row = {
                "outlines": "slice by slice",
                "seed": seed,
                "steadiness": name,
                "dice": table["dice"].median(),
                "icc": validation.steadiness.icc,
                "changed": validation.steadiness.fraction_changed,
                "auc_drawn": auc(y, table["probability_as_drawn"].to_numpy()),
                "auc_redrawn": auc(y, table["probability"].to_numpy()),
                "auc_nested": validation.estimates[0].value,
            }
            rows.append(row)
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, *range(31, 39)], help="0 is the demo")
    parser.add_argument("--unseen", type=int, default=400, help="how many further patients to invent")
    parser.add_argument("--sarcomas", type=Path, help="the folder of the sarcoma cohort")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.sarcomas:
            results = judge_sarcomas(Path(folder), options.sarcomas, options.seeds)
        else:
            results = judge_synthetic(Path(folder), options.seeds, options.unseen)
    by_seed = results.set_index(["outlines", "seed", "steadiness"]).sort_index()
    print(by_seed.round(3).to_string())
    print(by_seed.groupby(["outlines", "steadiness"]).mean().round(3).to_string())


if __name__ == "__main__":
    main()
