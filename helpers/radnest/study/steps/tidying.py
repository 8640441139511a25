"""This module removes the stored work that nothing refers to, at the end of a successful run.

Features and folds can always be made again from the prepared scans. A prepared scan cannot once its files are
deleted, so it is removed only where nothing is at stake. docs/formats.md states the rules for users.
"""

import shutil
from collections import defaultdict
from contextlib import suppress
from functools import cache

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.packing import State
from radnest.study.records.earlier_rows import remove_unused_rows
from radnest.study.records.inputs import SHEET_COPIES, read_inputs
from radnest.study.records.patients import Patients
from radnest.study.records.scan_files import ScanRecord
from radnest.study.steps.robustness import perturbation_key
from radnest.study.steps.running import FinishedRun
from radnest.study.store.disk import UNFINISHED_FILES
from radnest.study.store.folder import Folder
from radnest.study.store.measurements import images_key, summary_keys

_FOLDERS_THAT_STEPS_WRITE = ("prepared", "previous", "results", "work")


def remove_leftovers(run: FinishedRun, record: ScanRecord) -> None:
    """Remove what the steps of this run no longer need. What belongs to later steps is left alone.

    The results are complete by now, so a full or read-only disk only puts the tidying off until the next run.
    """
    patients = run.training.patients
    with suppress(InputError, OSError):
        _remove_unfinished_files(patients.folder, run.started_at)
        with patients.folder.changing_records():
            _remove_old_sheets(patients.folder)
            exclusions = read_inputs(patients.folder).excluded_rows.values()
            remove_unused_rows(patients.folder, {exclusion.sheet for exclusion in exclusions})
        _remove_replaced_scans(patients, record)
        if "extract" in run.findings:
            patients.measured.keep_only(_feature_keys(patients))
            patients.measured.remove_damaged_batches()
        if "train" in run.findings:
            run.training.folds.keep_only(run.training.every_fold_key())
            run.training.folds.remove_damaged_batches()


def _remove_unfinished_files(folder: Folder, run_started_at: float) -> None:
    """Delete the temporary files of killed runs. A newer one may be another notebook's, which is saving."""
    paths = list(folder.path.glob(UNFINISHED_FILES))
    for name in _FOLDERS_THAT_STEPS_WRITE:
        paths += (folder.path / name).rglob(UNFINISHED_FILES)
    for path in paths:
        if path.stat().st_mtime < run_started_at and folder.holds(path):
            path.unlink()


def _remove_old_sheets(folder: Folder) -> None:
    """Delete the copies of sheets other than the present ones. Each copy has a folder of its own."""
    in_use = set()
    for sheet in read_inputs(folder).sheets:
        in_use.add(folder.locate(sheet.copy_place).parent)
        in_use.add(folder.locate(sheet.place).parent)
    for path in folder.locate(SHEET_COPIES).glob("*"):
        if path.is_dir() and path not in in_use and folder.holds(path):
            shutil.rmtree(path)


def _feature_keys(patients: Patients) -> set[str]:
    """Give the keys of everyone's features under the present settings, whether they take part or not."""
    keys: set[str] = set()
    for reader in (patients.first_reader, patients.second_reader):
        for by_label in reader.extraction_keys.values():
            keys.update(by_label.values())
    for name in patients.first_reader.extraction_keys:
        keys.add(perturbation_key(patients, name))
    return keys


def _remove_replaced_scans(patients: Patients, record: ScanRecord) -> None:
    """Remove each prepared scan that a newer one has replaced, unless its files are gone."""
    in_use: set[str] = set()
    for reader in (patients.first_reader, patients.second_reader):
        for by_label in reader.preparation_keys.values():
            in_use.update(by_label.values())

    sources_by_digest: dict[str, list[tuple[Source, ...]]] = defaultdict(list)
    for digest, sources in record.every_source():
        sources_by_digest[digest].append(sources)

    partly_deleted = record.partly_deleted()

    @cache
    def were_deleted(digest: str) -> bool:
        """Tell whether files are gone. Those that the user overwrote, as with a mended outline, are not."""
        if digest not in sources_by_digest:
            return digest in partly_deleted
        return not any(_all_exist(sources) for sources in sources_by_digest[digest])

    nobody_could_need_another = (
        bool(sources_by_digest)
        and not partly_deleted
        and not any(map(were_deleted, sources_by_digest))
        and all(map(patients.first_reader.has_images, patients.cohort.rows.index))
    )

    def may_go(summary: State) -> bool:
        if "owner" not in summary:  # It could be anyone's.
            return nobody_could_need_another
        owner = summary["owner"]
        return _has_replacement(patients, owner) and not any(map(were_deleted, owner["digests"]))

    kept = set()
    for key in summary_keys(patients.prepared):
        if key in in_use or not may_go(patients.prepared[key]):
            kept.update([key, images_key(key)])
    patients.prepared.keep_only(kept)


def _all_exist(sources: tuple[Source, ...]) -> bool:
    return all(source.exists() for source in sources)


def _has_replacement(patients: Patients, owner: State) -> bool:
    """Tell whether the patient has usable prepared images, of the same reader, under the present settings."""
    is_second_outline = len(owner["digests"]) > 1
    if is_second_outline:
        return patients.second_reader.has_images(owner["patient"])
    return patients.first_reader.has_images(owner["patient"])
