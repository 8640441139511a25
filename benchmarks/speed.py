"""Whole commands on two cores, from a cold start, with their peers beside them. Use an idle machine."""

import argparse
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk
from jupyter_client.manager import run_kernel
from processes import Cost, radnest
from simulation import CLINICAL, Scenario

from radnest.examples.synthetic import write_cohort
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings

# Imported before any kernel is timed: IPython then puts a `tests` package of its own on the path.
sys.path.append(str(Path(__file__).parents[1]))
from tests.imaging.dicom_files import write_export

DATA = Path(__file__).resolve().parents[2] / "shared/data"
_NOBODY = "SYNTHETIC-0000"
Rows = Iterator[tuple[str, object]]


def starting(folder: Path) -> Rows:
    yield "radnest --help", f"{min(radnest('--help').seconds for _ in range(3)):.2f} s"
    yield "The import in a notebook's new kernel", f"{min(_import_in_a_kernel() for _ in range(3)):.2f} s"


def _import_in_a_kernel() -> float:
    with run_kernel(stderr=subprocess.DEVNULL) as kernel:
        start = time.perf_counter()
        reply = kernel.execute_interactive("import radnest.app.cell")
        assert reply["content"]["status"] == "ok"
        return time.perf_counter() - start


def demo(folder: Path) -> Rows:
    yield "radnest demo", radnest("demo", folder / "study", "--jobs", 2)


def table_2(folder: Path) -> Rows:
    from stock import one_training_set

    table = _feature_table(folder, 204, 151)
    cost = _train(folder, "--preset", "gamma-knife-consensus", "--test-share", 0)
    yield "Table 2, 204 × 151", cost
    widths, rows = (115, 121, 145, 151), table.head(131)  # An inner training set, the smallest there is.
    each = [one_training_set(rows.iloc[:, :width].to_numpy(), rows["y"].to_numpy()) for width in widths]
    stock = sum(each) * 16 * 6
    yield (
        "The same with stock libraries",
        f"{stock / 3600:.1f} CPU h, {stock / cost.cpu_seconds:.0f} times radnest",
    )


def full_size(folder: Path) -> Rows:
    """One real planning T1 with 204 invented outlines, and the synthetic cohort's invented sheet."""
    export = [DATA / "vs_seg_gammaplan" / f"VS-SEG-001_{end}" for end in ("T1_dicom.zip", "RTSTRUCT.dcm")]
    case = load_case(*map(Source.at, export), ScanSettings(structure=("TV",)))
    sitk.WriteImage(case.image, folder / "T1C.nii.gz")
    sheet = pd.read_csv(write_cohort(folder / "synthetic", 204).table).drop(columns="initial_volume_cm3")
    sheet.assign(y=np.arange(204) % 4 == 0).to_csv(folder / "sheet.csv", index=False)
    _write_patients(folder / "T1C.nii.gz", list(sheet["id"]), folder / "scans")
    given = ["--table", folder / "sheet.csv", "--outcome", "y", "--scans", folder / "scans", "--jobs", 2]
    yield "The default study of 204 full-size scans", radnest("run", folder / "study", *given)
    patient = folder / "scans" / sheet["id"][0]
    files = [
        "--scan",
        patient / "T1C.nii.gz",
        "--mask",
        patient / "mask.nii.gz",
        "--table",
        folder / "sheet.csv",
    ]
    yield (
        "radnest predict",
        f"{min(radnest('predict', folder / 'study', *files).seconds for _ in range(3)):.2f} s",
    )


def many_scans(folder: Path) -> Rows:
    scan = next(write_cohort(folder / "synthetic", 1).scans.glob("*/T1C.nii.gz"))
    yield from _growing(folder, "small scans in folders", "scans", partial(_write_patients, scan))


def many_exports(folder: Path) -> Rows:
    export = write_export(folder / "export", PatientID=_NOBODY, PatientName="")
    files = {file.relative_to(export): file.read_bytes() for file in export.rglob("*") if file.is_file()}

    def write(ids: list[str], path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file in product(ids, files):
                archive.writestr(f"{name}/{file}", files[file].replace(_NOBODY.encode(), name.encode()))

    yield from _growing(folder, f"DICOM exports of {len(files)} files in one ZIP", "scans.zip", write)


def _growing(folder: Path, what: str, scans: str, write: Callable[[list[str], Path], None]) -> Rows:
    for count in (200, 2000):
        ids, place = [f"SYNTHETIC-{number + 1:04}" for number in range(count)], folder / str(count)
        place.mkdir()
        write(ids, place / scans)
        pd.DataFrame({"id": ids, "y": np.arange(count) % 2}).to_csv(place / "sheet.csv", index=False)
        given = ["--table", place / "sheet.csv", "--outcome", "y", "--scans", place / scans, "--jobs", 2]
        yield f"Extraction, {count:,} {what}", radnest("run", place / "study", *given, "--until", "extract")


def large_table(folder: Path) -> Rows:
    _feature_table(folder, 2000, 2000, only_radiomics=True)
    yield "Training on 2,000 × 2,000", _train(folder)


def _feature_table(folder: Path, patients: int, features: int, only_radiomics: bool = False) -> pd.DataFrame:
    data = Scenario("spread", 2, patients, features - CLINICAL).draw(np.random.default_rng(0))
    names = [f"original_glcm_F{number}" for number in range(features)]
    if not only_radiomics:
        names[-30 - CLINICAL :] = [*(f"shape3D_F{number}" for number in range(30)), *"abcdef"]
    table = data.features.set_axis(names, axis=1).assign(y=data.y)
    table.to_csv(folder / "table.csv", index_label="id")
    return table


def _train(folder: Path, *options: object) -> Cost:
    given = ["--table", folder / "table.csv", "--outcome", "y", "--predictors", "all", "--jobs", 2]
    return radnest("run", folder / "study", *given, "--until", "train", *options)


def _write_patients(scan: Path, ids: list[str], folder: Path) -> None:
    """Each gets the scan, and an ellipsoid of 2 to 20 cm³ near its middle in a mask of the scan's size.

    Each copy is a grey level brighter than the last, since radnest takes equal scans for one patient's.
    """
    image, random = sitk.ReadImage(scan), np.random.default_rng(0)
    shape, spacing = np.array(image.GetSize()[::-1]), np.array(image.GetSpacing()[::-1])
    for number, name in enumerate(ids):
        radii = random.uniform(8, 17) * random.uniform(0.8, 1.2, 3) / spacing
        centre = shape / 2 + random.uniform(-15, 15, 3) / spacing
        box = tuple(
            slice(int(at - reach), int(at + reach) + 2) for at, reach in zip(centre, radii, strict=True)
        )
        voxels = np.zeros(shape, np.uint8)
        voxels[box] = (((np.moveaxis(np.mgrid[box], 0, -1) - centre) / radii) ** 2).sum(axis=-1) < 1
        mask = sitk.GetImageFromArray(voxels)
        mask.CopyInformation(image)
        (folder / name).mkdir(parents=True)
        sitk.WriteImage(mask, folder / name / "mask.nii.gz")
        sitk.WriteImage(image + number, folder / name / "T1C.nii.gz")


def extraction(folder: Path) -> Rows:
    import extraction

    yield from extraction.measured(DATA).items()


PARTS: dict[str, Callable[[Path], Rows]] = {
    part.__name__: part
    for part in (starting, extraction, demo, table_2, full_size, many_scans, many_exports, large_table)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            for work, result in PARTS[name](Path(folder)):
                print(f"{work:60} {result}", flush=True)


if __name__ == "__main__":
    main()
