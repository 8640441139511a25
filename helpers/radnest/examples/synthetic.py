"""A cohort of invented patients, written as a clinic would bring it: scans, outlines and a sheet."""

import csv
import gzip
import zlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from radnest.errors import InputError, listing
from radnest.examples import findings, heads
from radnest.examples.patients import Patient, follow_up, gaps, invent, newcomers, treatment

EXTRAS = ("sequences", "second_reader", "site", "semantic", "pathology", "metastases", "survival")
NEW_SCANS, NEW_TABLE = "new_scans", "new_patients.csv"

_NIFTI_HEADER_BYTES = 348
_MARK = "SYNTHETIC, not a patient."
_READ_TWICE = 30
_ALGORITHM = 1  # raised when the images change, so that those of an older version are redone
_README = """SYNTHETIC DATA

radnest made everything in this folder from random numbers (seed {seed}). No patient is real.
The link between scans and outcomes was planted, so results on it say nothing about medicine.

scans/            a folder a patient: the contrast-enhanced scan (T1C) and the tumour's outline (mask)
clinical.csv      a row a patient: treatment and follow-up
new_scans/        three more patients, for trying out a prediction
new_patients.csv  what was known of them on the day of treatment

Where the study's settings call for them, there are also T2 and FLAIR scans, further columns, and
second_reader/ with another outline of some tumours.
"""


@dataclass(frozen=True)
class SyntheticCohort:
    scans: Path
    table: Path
    new_scans: Path
    new_table: Path
    second_masks: Path | None
    """The second reader's outlines of the first patients, if they were asked for."""


def write_cohort(
    folder: Path,
    patients: int = 120,
    seed: int = 0,
    progress: Callable[[Iterable], Iterable] = iter,
    extras: Collection[str] = (),
    needed_months: float = 12,
) -> SyntheticCohort:
    """Write what is missing or damaged. `extras`, from `EXTRAS`, add files and columns and change none."""
    if unknown := sorted(set(extras) - set(EXTRAS)):
        raise InputError(f"The synthetic cohort has no {listing(unknown)}. It offers {listing(EXTRAS)}.")
    cohort = SyntheticCohort(
        scans=folder / "scans",
        table=folder / "clinical.csv",
        new_scans=folder / NEW_SCANS,
        new_table=folder / NEW_TABLE,
        second_masks=folder / "second_reader" if "second_reader" in extras else None,
    )
    treated = [invent(number, seed) for number in range(1, patients + 1)]
    new = newcomers(seed)
    sequences = list(heads.SEQUENCES) if "sequences" in extras else [heads.USUAL_SEQUENCE]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "README.txt").write_text(_README.format(seed=seed), encoding="utf-8")

    written: set[Path] = set()
    for patient in progress(treated + new):
        scans = cohort.new_scans if patient in new else cohort.scans
        second = cohort.second_masks if patient in treated[:_READ_TWICE] else None
        written.update(_write_images(patient, sequences, scans, second))
    _remove_leftovers(folder, written)
    _write_sheet(cohort.table, [_whole_row(patient, extras, needed_months) for patient in treated])
    _write_sheet(cohort.new_table, [_first_visit(patient, extras) for patient in new])
    return cohort


def _first_visit(patient: Patient, extras: Collection[str]) -> dict[str, object]:
    return treatment(patient) | _extra_columns(patient, findings.KNOWN_BEFORE_TREATMENT, extras)


def _whole_row(patient: Patient, extras: Collection[str], needed_months: float) -> dict[str, object]:
    outcomes = follow_up(patient, needed_months) | _extra_columns(patient, findings.OUTCOMES, extras)
    return _first_visit(patient, extras) | gaps(patient) | outcomes


def _extra_columns(
    patient: Patient, offered: dict[str, Callable[[Patient], findings.Columns]], extras: Collection[str]
) -> findings.Columns:
    return {
        column: value
        for name, make in offered.items()
        if name in extras
        for column, value in make(patient).items()
    }


def _write_sheet(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _write_images(patient: Patient, sequences: list[str], scans: Path, second: Path | None) -> list[Path]:
    tumour = cache(partial(heads.grow_tumour, patient))

    def scan(sequence: str) -> np.ndarray:
        return heads.scan(patient, tumour(), sequence)

    makers: dict[Path, Callable[[], np.ndarray]] = {
        scans / patient.id / f"{sequence}.nii.gz": partial(scan, sequence) for sequence in sequences
    }
    makers[scans / patient.id / "mask.nii.gz"] = lambda: heads.outline(tumour())
    if second:
        makers[second / patient.id / "mask.nii.gz"] = lambda: heads.second_outline(patient, tumour())
    description = f"{_MARK} radnest {_ALGORITHM}, seed {patient.key[0]}."
    for path, make in makers.items():
        if not _is_whole(path, description):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_nifti(make(), heads.spacing_mm(patient), description))
    return list(makers)


def _nifti(array: np.ndarray, spacing: np.ndarray, description: str) -> bytes:
    import nibabel

    steps = spacing[::-1] * [-1, -1, 1]  # NIfTI's axes are RAS
    affine = nibabel.affines.from_matvec(np.diag(steps), -steps * (np.array(array.T.shape) - 1) / 2)
    image = nibabel.Nifti1Image(array.T, affine)
    image.set_qform(affine, code="scanner")
    image.header.set_xyzt_units("mm")
    image.header["descrip"] = description
    return gzip.compress(image.to_bytes(), compresslevel=1, mtime=0)


def _is_whole(path: Path, description: str) -> bool:
    try:
        return description.encode() in gzip.decompress(path.read_bytes())[:_NIFTI_HEADER_BYTES]
    except (OSError, EOFError, zlib.error):
        return False


def _remove_leftovers(folder: Path, wanted: set[Path]) -> None:
    """An earlier call may have asked for more. Only files that carry our mark are removed."""
    for path in set(folder.glob("*/SYNTHETIC-*/*.nii.gz")) - wanted:
        if _is_whole(path, _MARK):
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
