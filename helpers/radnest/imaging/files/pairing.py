"""This module finds each patient's scan and outline in a folder or ZIP."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from radnest.errors import InputError, counted, listing
from radnest.imaging.files import filenames
from radnest.imaging.files.layouts import FileGroup, group_by_patient, has_scan_and_outline
from radnest.imaging.files.patient_ids import assign_ids
from radnest.imaging.files.sources import Source
from radnest.imaging.files.survey import Survey, survey_files
from radnest.imaging.files.visit_folders import join_visits

_MOST_FILES_NAMED = 3


@dataclass(frozen=True)
class ScanOutlinePair:
    """A pair says where one patient's scan and outline lie."""

    id: str
    scan: Source
    mask: Source
    """The outlines, together with any DICOM registrations."""


@dataclass
class PairingResult:
    """This is what the search of a folder or ZIP for patients gave."""

    pairs: list[ScanOutlinePair] = field(default_factory=list)
    """The patients who have both a scan and an outline, in order of ID."""
    problems: dict[str, str] = field(default_factory=dict)
    """The patients without a usable pair, each with the reason."""
    incomplete: dict[str, Source] = field(default_factory=dict)
    """Those of them whose only problem is that the scan or the outline is absent, with the other one."""
    without_outline: dict[str, Source] = field(default_factory=dict)
    """Those of them who have a scan, with that."""
    notes: list[str] = field(default_factory=list)
    identified: bool = False
    """Whether any DICOM header still names its patient."""


def find_patients(folder_or_zip: Path, sheet_ids: Iterable[str] = ()) -> PairingResult:
    """Find the patients in a folder or ZIP, and pair each one's scan with their outline.

    Patients are named after their folders or files, never after a DICOM header. The exception is a patient
    whose header number is among `sheet_ids` while no such name is: they get the sheet's ID.
    """
    root = Source.at(folder_or_zip)
    survey = survey_files(root)
    if not survey.files and not survey.refused:
        raise InputError(
            f"No scans were found in {root.label}. They must be DICOM, NIfTI, NRRD or MHA files; "
            "pictures such as PNG or JPEG cannot be measured."
        )
    sheet_ids = list(sheet_ids)
    groups = join_visits(group_by_patient(survey.files), sheet_ids)

    lone_patient_folder = None
    if len(groups) + len(survey.refused) == 1:
        lone_patient_folder = filenames.stem(root.label)
    ids, matched_by_header = assign_ids(groups, sheet_ids, lone_patient_folder)

    result = PairingResult(identified=survey.identified)
    if matched_by_header:
        patients = counted(matched_by_header, "patient")
        result.notes.append(
            f"In {root.label}, {patients} matched the sheet by the number in the DICOM headers."
        )
    for patient_id, group in sorted(zip(ids, groups, strict=True), key=lambda patient: patient[0]):
        if has_scan_and_outline(group.files):
            result.pairs.append(_make_pair(patient_id, group, root, survey))
        else:
            result.incomplete[patient_id] = _source_of([file.name for file in group.files], root, survey)
            result.problems[patient_id] = _say_what_is_missing(group, result.incomplete[patient_id])
            if any(file.role == "scan" for file in group.files):
                result.without_outline[patient_id] = result.incomplete[patient_id]

    # A file that could not be looked into is a patient's problem only if they have no pair without it.
    for path, reason in survey.refused.items():
        patient_id = _patient_of_refused_file(path, ids)
        if any(pair.id == patient_id for pair in result.pairs):
            result.notes.append(reason)
        else:
            result.problems[patient_id] = reason
            result.incomplete.pop(patient_id, None)
            result.without_outline.pop(patient_id, None)
    return result


def _make_pair(patient_id: str, group: FileGroup, root: Source, survey: Survey) -> ScanOutlinePair:
    scan_paths = [file.name for file in group.files if file.role == "scan"]
    outline_paths = [file.name for file in group.files if file.role != "scan"]
    return ScanOutlinePair(
        patient_id, _source_of(scan_paths, root, survey), _source_of(outline_paths, root, survey)
    )


def _source_of(paths: list[str], root: Source, survey: Survey) -> Source:
    """Give the source of these files. A folder stands for its files if all are meant, to keep it short."""
    folders = [path.rpartition("/")[0] for path in paths]
    whole_folders = set()
    for folder, count in Counter(folders).items():
        if folder and count > 1 and count == survey.file_counts[folder]:
            whole_folders.add(folder)
    single_files = {path for path, folder in zip(paths, folders, strict=True) if folder not in whole_folders}
    return Source(root.path, tuple(sorted(whole_folders | single_files)))


def _say_what_is_missing(group: FileGroup, source: Source) -> str:
    where = listing(source.members, most=_MOST_FILES_NAMED)
    if len(source.members) > _MOST_FILES_NAMED:
        where = f"the {len(group.files)} files in {source.label}"
    if any(file.role == "scan" for file in group.files):
        return (
            f"No outline was found for {where}. Export the RTSTRUCT or DICOM SEG with it, "
            "or add a mask whose name ends in _mask."
        )
    return f"No scan was found for {where}. Put it in the same folder, or give both the same name."


def _patient_of_refused_file(path: str, known_ids: list[str]) -> str:
    """Give the patient whom a path names: a known one if possible, or else the name nearest to the file."""
    stems = filenames.stems_along(path)
    patient_names = [filenames.patient_in_name(stem) for stem in stems]
    for name in stems + patient_names:
        if name in known_ids:
            return name
    for name in reversed(patient_names):
        if name:
            return name
    return stems[0]
