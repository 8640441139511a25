"""This module sorts a cohort's files into patients, by folders, file names and DICOM headers.

Going down from the top, a folder that holds both a scan and an outline is taken for one or more patients of
its own. Files that no such folder accounts for are sorted by the patient in their names. Where there is
doubt, files stay apart: one patient's scan must never be paired with another's outline.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from radnest.imaging.files import filenames
from radnest.imaging.files.survey import SurveyedFile

_NNUNET_CHANNEL = re.compile(r"_000\d$")  # nnU-Net numbers a patient's sequences: P7_0000, P7_0001
_PATIENT_CODE = re.compile(r"[^\W\d_]\D*\d+|\d{3,}")  # P7, VS-SEG-001 or 007
_FOLDER_WITHIN_EXPORT = re.compile(r"(st|se|study|series|t)[ _-]?\d", re.IGNORECASE)  # ST0, Series 3 or T1
_SEPARATOR_BEFORE_NON_DIGIT = re.compile(r"[ _.-]+(?=\D)")


@dataclass(frozen=True)
class FileGroup:
    """A group holds the files of one patient."""

    files: list[SurveyedFile]
    name: str = ""
    """The patient according to the files' names, for use where no folder is theirs alone."""


def has_scan_and_outline(files: Iterable[SurveyedFile]) -> bool:
    """Tell whether there are both a scan and an outline among the files."""
    roles = {file.role for file in files}
    return "scan" in roles and "mask" in roles


def group_by_patient(files: Sequence[SurveyedFile]) -> list[FileGroup]:
    """Sort files into patients. If all are DICOM, the patient numbers in their headers sort them first."""
    if not all(file.is_dicom for file in files):
        return _group_by_folders(list(files), depth=0)
    groups = []
    for files_of_number in _partition(files, lambda file: file.header_id).values():
        groups += _group_by_folders(files_of_number, depth=0)
    return groups


def _partition(
    files: Iterable[SurveyedFile], key: Callable[[SurveyedFile], str]
) -> dict[str, list[SurveyedFile]]:
    """Collect the files that have the same key, in the order in which the keys first occur."""
    parts = defaultdict(list)
    for file in files:
        parts[key(file)].append(file)
    return dict(parts)


# Sorting by folders


def _group_by_folders(files: list[SurveyedFile], depth: int) -> list[FileGroup]:
    """Give the patients among files whose first `depth` folders are the same."""
    by_subfolder = _partition(files, lambda file: _folder_at(depth, file))
    if len(by_subfolder) == 1 and "" not in by_subfolder:
        return _group_by_folders(files, depth + 1)
    complete_folders = [name for name, held in by_subfolder.items() if name and has_scan_and_outline(held)]

    headers_say_one_patient = all(file.is_dicom for file in files) and _count_header_ids(files) == 1
    possible_patient_folders = [name for name in by_subfolder if not _FOLDER_WITHIN_EXPORT.match(name)]
    if complete_folders and are_numbered_alike(possible_patient_folders):
        headers_say_one_patient = False  # Anonymising can give every patient the same number.

    # Folders such as T1/ and T2/ are not patients, even if each is complete.
    has_patient_folders = any(not _names_only_a_sequence(name) for name in complete_folders)
    is_one_export = headers_say_one_patient and len(complete_folders) == 1
    if not has_patient_folders or is_one_export:
        return _group_by_names(files, depth, may_join=True, headers_say_one_patient=headers_say_one_patient)

    groups = []
    other_files = []
    for name, held in by_subfolder.items():
        if name and has_scan_and_outline(held):
            groups += _group_by_folders(held, depth + 1)
        else:
            other_files += held
    return groups + _group_by_names(other_files, depth, may_join=False)


def _folder_at(depth: int, file: SurveyedFile) -> str:
    """Give the folder at this depth of a file's path, or empty text if the file does not lie so deep."""
    folders = file.folders
    if depth < len(folders):
        return folders[depth]
    return ""


def _count_header_ids(files: Iterable[SurveyedFile]) -> int:
    return len({file.header_id for file in files})


def _names_only_a_sequence(folder: str) -> bool:
    names_a_patient = filenames.patient_in_name(filenames.stem(folder))
    return not names_a_patient and bool(filenames.sequence_words(folder))


# Sorting by names


def _group_by_names(
    files: list[SurveyedFile], depth: int, may_join: bool, headers_say_one_patient: bool = False
) -> list[FileGroup]:
    """Give the patients that the paths name, leaving aside the first `depth` folders.

    If `may_join`, files whose names differ are still taken for one patient's, where nothing points to two.
    """
    dicom_files = [file for file in files if file.is_dicom]
    if _count_header_ids(dicom_files) > 1 and has_scan_and_outline(dicom_files):
        # This is a PACS export of several patients, which their headers sort better than their names.
        other_files = [file for file in files if not file.is_dicom]
        return group_by_patient(dicom_files) + _group_by_names(other_files, depth, may_join=False)

    names = _with_matching_spellings(_patient_names(files, depth))
    if may_join and _differ_only_from_sequence_on(set(names.values())):
        return [FileGroup(files)]

    groups = []
    for files_of_name in _partition(files, lambda file: names[file].casefold()).values():
        groups.append(FileGroup(files_of_name, names[files_of_name[0]]))
    paired_groups = [group for group in groups if group.name and has_scan_and_outline(group.files)]
    if not may_join or len(paired_groups) > 1:
        return groups

    if not headers_say_one_patient and not _names_fit_one_patient(files, names, bool(paired_groups)):
        return groups
    if paired_groups:
        return [FileGroup(files, paired_groups[0].name)]
    return [FileGroup(files)]


def _patient_names(files: Sequence[SurveyedFile], depth: int) -> dict[SurveyedFile, str]:
    """Give for each file the first name on its path that says more than its role, or else empty text."""
    stems_by_file = {}
    for file in files:
        stems = filenames.stems_along(file.name)[depth:]
        if file.is_dicom and file.role != "mask":
            stems = stems[:-1]  # A DICOM slice's own name says nothing.
        stems_by_file[file] = stems
    whole_paths = {" ".join(stems) for stems in stems_by_file.values() if stems}
    ignored_words = filenames.mask_words_in_every_name(whole_paths)

    names = {}
    for file, stems in stems_by_file.items():
        names[file] = ""
        for stem in stems:
            names[file] = filenames.patient_in_name(stem, ignored_words)
            if names[file]:
                break
    return names


def _with_matching_spellings(names: dict[SurveyedFile, str]) -> dict[SurveyedFile, str]:
    """Shorten the patient name of a scan where that makes it an outline's, and the other way round."""
    outline_names = set()
    scan_names = set()
    for file, name in names.items():
        if file.role == "mask":
            outline_names.add(name.casefold())
        elif file.role == "scan":
            scan_names.add(_NNUNET_CHANNEL.sub("", name).casefold())

    matched = {}
    for file, name in names.items():
        without_channel = _NNUNET_CHANNEL.sub("", name)
        if file.role == "mask":
            matched[file] = _shorten_to_match(name, scan_names)
        elif name.casefold() in outline_names:
            matched[file] = name
        elif file.role == "scan" and without_channel.casefold() in outline_names:
            matched[file] = without_channel
        else:
            matched[file] = _shorten_to_match(name, outline_names)
    return matched


def _shorten_to_match(name: str, other_names: set[str]) -> str:
    """Give P7 for P7_axial if the other names have a P7. P7_2 stays, because it may be another treatment."""
    if name.casefold() in other_names:
        return name
    separators = list(_SEPARATOR_BEFORE_NON_DIGIT.finditer(name))
    for separator in reversed(separators):
        shortened = name[: separator.start()]
        if shortened.casefold() in other_names:
            return shortened
    return name


def _names_fit_one_patient(
    files: Sequence[SurveyedFile], names: dict[SurveyedFile, str], has_named_pair: bool
) -> bool:
    """Tell whether the names, such as T1 and mask, leave no room for a second patient.

    `has_named_pair` says that a scan and an outline already have a patient's name in common.
    """
    dicom_scans = [file for file in files if file.is_dicom and file.role == "scan"]
    if _count_header_ids(dicom_scans) > 1:
        return False

    scan_names = {names[file].casefold() for file in files if file.role == "scan"}
    outline_names = {names[file].casefold() for file in files if file.role == "mask"}
    if "" in outline_names or len(scan_names | outline_names) == 1:
        return True
    if has_named_pair or not scan_names or are_numbered_alike(scan_names):
        return False
    for scan_name in scan_names:
        for outline_name in outline_names:
            if are_numbered_alike({scan_name, outline_name}):
                return False
    lie_in_one_folder = len({tuple(file.folders) for file in files}) == 1
    return len(scan_names) == 1 or lie_in_one_folder


def _differ_only_from_sequence_on(names: Collection[str]) -> bool:
    """Tell whether the names are the same up to where they give different sequences: t1_mpr and t2_tse."""
    sequences = set()
    starts = set()
    for name in names:
        if not name:
            continue
        start = name
        words = filenames.sequence_words(name)
        if words:
            sequences.add(words[0].casefold())
            start = name.partition(words[0])[0]
        starts.add(start.strip(filenames.SEPARATORS))
    return len(sequences) > 1 and len(starts) == 1 and not are_numbered_alike(names)


def are_numbered_alike(names: Collection[str]) -> bool:
    """Tell whether two names, or the codes that they start with, differ only in numbers, as patients' do."""
    codes = set()
    for name in names:
        code = _PATIENT_CODE.match(filenames.without_sequence_words(name))
        if code:
            codes.add(code[0])
    return _any_differ_only_in_numbers(names) or _any_differ_only_in_numbers(codes)


def _any_differ_only_in_numbers(texts: Collection[str]) -> bool:
    with_numbers_blanked = {re.sub(r"\d+", "0", text) for text in texts}
    return len(with_numbers_blanked) < len(texts)
