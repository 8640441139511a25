"""These jobs read the files that a user has given, before and after they become a study's."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from radnest.cohort.inspection import Inspection, inspect_study
from radnest.cohort.sheets import OpenedFiles
from radnest.errors import InputError, listing
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.second_outlines import find_outlines
from radnest.protocol import Protocol
from radnest.report.plain_words import plain
from radnest.study.parallel import Workers
from radnest.study.records.patient_files import PatientFiles
from radnest.study.records.scan_files import ScanRecord
from radnest.study.study import Study


def check_sheet(workers: Workers, path: Path) -> None:
    """Raise InputError unless the file is a sheet with several rows and columns."""
    if path.is_dir():
        raise InputError("That is a folder, or several files. Give one sheet here: an Excel or a CSV file.")
    sheets = OpenedFiles.of(path).grids[0].values()
    if not any(len(sheet.rows) > 1 and max(map(len, sheet.rows)) > 1 for sheet in sheets):
        raise InputError(f"{path.name} holds no table of patients. Give an Excel or a CSV file.")


def read_sheets(workers: Workers, folder: Path) -> Inspection:
    """Read a study's sheets as far as that can be done."""
    study = Study(folder, workers)
    return inspect_study(study.table_paths, study.protocol, bool(study.inputs.scans), study.volumes_path)


def patients_in_batch(workers: Workers, path: Path, sheet_ids: Sequence[str]) -> list[str]:
    """Give the patients who have a scan and an outline in a folder or ZIP. Refuse one without any."""
    found = find_patients(path, sheet_ids)
    if not found.pairs and not found.incomplete:
        reasons = [*found.problems.values(), *found.notes, "Give a folder or a ZIP with a folder for each."]
        raise InputError(f"No patient's scan was found there. {reasons[0]}")
    return [pair.id for pair in found.pairs] + list(found.problems)


def compare_batch(workers: Workers, folder: Path, path: Path) -> pd.DataFrame:
    """Check a new batch, and give a line for each of its patients for whom the study has other usable files.

    What a patient is called depends on the sheet, so the earlier batches are looked through with today's.
    """
    study = Study(folder, workers)
    sheet_ids: Sequence[str] = ()
    with suppress(InputError):
        sheet_ids = study.draft().names.possible_scan_names
    newcomers = patients_in_batch(workers, path, sheet_ids)
    record = ScanRecord.read(study.folder)
    present: dict[str, PatientFiles] = {}
    for place in study.inputs.scans:
        with suppress(InputError):
            record.look_at_batch(place, study.folder.locate(place), sheet_ids, workers)
            present |= {name: files for name, files in record.batches[place].patients.items() if files.digest}

    lines = []
    if not present.keys().isdisjoint(newcomers):
        place = study.folder.place_of(path)
        record.look_at_batch(place, path, sheet_ids, workers)
        for name, files in record.batches[place].patients.items():
            if name in present and _differ(files, present[name]):
                lines.append((name, _in_words(present[name]), _in_words(files)))
    return pd.DataFrame(lines, columns=["ID", "The earlier files", "The new files"])


def _differ(one: PatientFiles, other: PatientFiles) -> bool:
    """Tell whether two pairs differ in content, or in the names by which something is chosen from them."""
    return (one.digest, one.structures, one.sequences) != (other.digest, other.structures, other.sequences)


def _in_words(files: PatientFiles) -> str:
    if not files.digest:
        return plain(files.problem)
    scan, _ = files.labels
    names = files.names_to_offer
    return f"{scan} (series: {listing(names.sequences)}; structures: {listing(names.structures)})"


def check_second_outlines(workers: Workers, path: Path, sheet_ids: Sequence[str]) -> None:
    """Raise InputError unless a folder or ZIP holds outlines of the sheet's patients."""
    from radnest.cohort.patients.matching import id_finder

    outlines, notes = find_outlines(path, id_finder(sorted(sheet_ids)))
    if not outlines:
        raise InputError(" ".join(["No outline there is named after a patient in the sheet.", *notes[:1]]))


def check_protocol(workers: Workers, path: Path) -> Protocol:
    """Give the settings in a colleague's bundle or protocol."""
    from radnest.study.sharing.bundle import read_shared_protocol

    return read_shared_protocol(path)
