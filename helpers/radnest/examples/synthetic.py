"""A cohort of invented patients, written as a clinic would bring it: scans, outlines and a sheet."""

import csv
import gzip
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader

from radnest.errors import InputError, listing
from radnest.examples import heads
from radnest.examples.extra_columns import KNOWN_BEFORE_TREATMENT, OUTCOMES, CellMaker
from radnest.examples.patients import (
    SheetCells,
    SyntheticPatient,
    empty_cells,
    follow_up,
    invent_new_patients,
    invent_patient,
    treatment,
)
from radnest.examples.serial_volumes import follow_scan_by_scan

EXTRAS = ("sequences", "second_reader", "site", "semantic", "pathology", "metastases", "survival")
"""What can be added to the plain cohort. The first two are files, and the others are columns."""
NEW_SCANS = "new_scans"
NEW_TABLE = "new_patients.csv"

_MASK = "mask.nii.gz"
_PATIENTS_OUTLINED_TWICE = 30
_NIFTI_HEADER_BYTES = 348
_MARK = "SYNTHETIC, not a patient."
"""The words with which the description in every image's header begins."""
_ALGORITHM = 1
"""Raise this when the images change, so that those of an older version are made again."""


@dataclass(frozen=True)
class SyntheticCohort:
    """The places of a synthetic cohort's files."""

    scans: Path
    table: Path
    new_scans: Path
    """The scans of three further patients, to try a prediction on."""
    new_table: Path
    second_masks: Path | None
    """The second reader's outlines of the first patients, if they were asked for."""
    volumes: Path | None
    """The sheet of serial volumes, if it was asked for."""


def write_cohort(
    folder: Path,
    patients: int = 120,
    seed: int = 0,
    progress: Callable[[Iterable], Iterable] = iter,
    extras: Collection[str] = (),
    needed_months: float = 12,
    serial: bool = False,
) -> SyntheticCohort:
    """Write a synthetic cohort into `folder`. Images that are already there and undamaged are kept.

    The same arguments give the same bytes. `extras`, from `EXTRAS`, add files and columns and change none.
    All but a few patients are followed for longer than `needed_months`. With `serial`, the same patients
    have another follow-up instead: a volume at every scan, in a sheet of its own, and dates of death.
    """
    unknown = sorted(set(extras) - set(EXTRAS))
    if unknown:
        raise InputError(f"The synthetic cohort has no {listing(unknown)}. It offers {listing(EXTRAS)}.")

    second_masks = None
    if "second_reader" in extras:
        second_masks = folder / "second_reader"
    volumes = None
    if serial:
        volumes = folder / "volumes.csv"
    sequences = [heads.USUAL_SEQUENCE]
    if "sequences" in extras:
        sequences = list(heads.SEQUENCES)
    cohort = SyntheticCohort(
        scans=folder / "scans",
        table=folder / "clinical.csv",
        new_scans=folder / NEW_SCANS,
        new_table=folder / NEW_TABLE,
        second_masks=second_masks,
        volumes=volumes,
    )
    treated = [invent_patient(number, seed) for number in range(1, patients + 1)]
    new = invent_new_patients(seed)

    folder.mkdir(parents=True, exist_ok=True)
    _write_readme(folder, seed, serial)
    images: list[Path] = []
    for patient in progress(treated + new):
        if patient in new:
            images += _write_images(patient, sequences, cohort.new_scans, None)
        elif patient in treated[:_PATIENTS_OUTLINED_TWICE]:
            images += _write_images(patient, sequences, cohort.scans, cohort.second_masks)
        else:
            images += _write_images(patient, sequences, cohort.scans, None)
    _remove_other_images(folder, set(images))
    _write_follow_up(cohort, treated, extras, needed_months)
    _write_sheet(cohort.new_table, [_row_at_treatment(patient, extras) for patient in new])
    return cohort


def _write_readme(folder: Path, seed: int, serial: bool) -> None:
    environment = Environment(loader=PackageLoader("radnest.examples"), keep_trailing_newline=True)
    text = environment.get_template("synthetic_readme.txt").render(seed=seed, serial=serial)
    (folder / "README.txt").write_text(text, encoding="utf-8")


def _row_at_treatment(patient: SyntheticPatient, extras: Collection[str]) -> SheetCells:
    return treatment(patient) | _extra_cells(patient, KNOWN_BEFORE_TREATMENT, extras)


def _write_follow_up(
    cohort: SyntheticCohort, treated: list[SyntheticPatient], extras: Collection[str], needed_months: float
) -> None:
    """Write the sheet of the treated patients, and that of their serial volumes if the cohort has one."""
    rows = []
    scans = []
    for patient in treated:
        row = _row_at_treatment(patient, extras)
        row.update(empty_cells(patient))
        if cohort.volumes:
            course = follow_scan_by_scan(patient)
            row.update(course.cells)
            scans += course.scans
        else:
            row.update(follow_up(patient, needed_months))
        row.update(_extra_cells(patient, OUTCOMES, extras))
        rows.append(row)
    _write_sheet(cohort.table, rows)
    if cohort.volumes:
        _write_sheet(cohort.volumes, scans)


def _extra_cells(
    patient: SyntheticPatient, makers: Mapping[str, CellMaker], extras: Collection[str]
) -> SheetCells:
    """Give the cells of those `makers` that are named in `extras`."""
    cells: SheetCells = {}
    for extra, make_cells in makers.items():
        if extra in extras:
            cells.update(make_cells(patient))
    return cells


def _write_sheet(path: Path, rows: list[SheetCells]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _write_images(
    patient: SyntheticPatient, sequences: list[str], scans: Path, second_masks: Path | None
) -> list[Path]:
    """Write those of a patient's scans and outlines that are missing or damaged. Give the paths of all."""
    sequence_of = {scans / patient.id / f"{sequence}.nii.gz": sequence for sequence in sequences}
    mask_path = scans / patient.id / _MASK
    paths = [*sequence_of, mask_path]
    if second_masks is not None:
        paths.append(second_masks / patient.id / _MASK)

    description = f"{_MARK} radnest {_ALGORITHM}, seed {patient.key[0]}."
    to_write = [path for path in paths if not _is_intact(path, description)]
    if not to_write:
        return paths

    tumour = heads.grow_tumour(patient)
    for path in to_write:
        if path in sequence_of:
            image = heads.draw_scan(patient, tumour, sequence_of[path])
        elif path == mask_path:
            image = heads.draw_outline(tumour)
        else:
            image = heads.draw_second_outline(patient, tumour)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_as_nifti(image, heads.spacing_mm(patient), description))
    return paths


def _as_nifti(array: np.ndarray, spacing_mm: np.ndarray, description: str) -> bytes:
    """Give a z, y, x array as a compressed NIfTI file with its centre at the origin, and no time stamp."""
    import nibabel

    # NIfTI's axes are in x, y, z order, and point right, anterior and superior.
    voxels = array.T
    steps_mm = spacing_mm[::-1] * [-1, -1, 1]
    first_voxel_mm = -steps_mm * (np.array(voxels.shape) - 1) / 2
    affine = nibabel.affines.from_matvec(np.diag(steps_mm), first_voxel_mm)

    image = nibabel.Nifti1Image(voxels, affine)
    image.set_qform(affine, code="scanner")
    image.header.set_xyzt_units("mm")
    image.header["descrip"] = description
    return gzip.compress(image.to_bytes(), compresslevel=1, mtime=0)


def _is_intact(path: Path, description: str) -> bool:
    """Say whether an image is there, passes gzip's checksum, and has these words in its header."""
    try:
        content = gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error):
        return False
    return description.encode() in content[:_NIFTI_HEADER_BYTES]


def _remove_other_images(folder: Path, wanted: set[Path]) -> None:
    """Remove what an earlier, larger cohort left behind. Only files that carry our mark are removed."""
    for path in set(folder.glob("*/SYNTHETIC-*/*.nii.gz")) - wanted:
        if not _is_intact(path, _MARK):
            continue
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
