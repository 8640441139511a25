"""This module gives an ID to each patient whose files have been found.

Patients are named after their folders or files. The number in a DICOM header may be a hospital number, so it
becomes the ID only if the user's own sheet already has it as one.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import mode

from radnest.ids import IdIndex, Simplify
from radnest.imaging.files import filenames
from radnest.imaging.files.layouts import FileGroup, has_scan_and_outline


def assign_ids(
    groups: Sequence[FileGroup], sheet_ids: Iterable[str], lone_patient_folder: str | None
) -> tuple[list[str], int]:
    """Give a different ID for each group, and count the IDs that came from a DICOM header.

    The ID is the first of these that exists:

    1. a name of the patient's folders or files that is in the sheet;
    2. the sheet's ID for the number in the patient's headers, unless another patient has that number too;
    3. the likeliest name of the patient's folders or files.

    `lone_patient_folder` names the folder or ZIP that was searched if it holds just one patient, and may thus
    be named after them. Otherwise it is None.
    """
    sheet = IdIndex(sheet_ids, FORGIVEN)
    paths = [common_folders([file.folders for file in group.files]) for group in groups]
    own_folders = _own_folders(groups, paths)
    header_ids = [header_id_of(group) for group in groups]
    patients_with_header_id = Counter(header_ids)

    ids = []
    matched_by_header = 0
    for group, folders, header_id in zip(groups, own_folders, header_ids, strict=True):
        names = _possible_names(group, folders, lone_patient_folder)
        names_in_sheet = [name for name in names if sheet.find(name)]
        id_from_header = sheet.find(header_id)
        if names_in_sheet:
            ids.append(names_in_sheet[0])
        elif id_from_header and patients_with_header_id[header_id] == 1:
            ids.append(id_from_header)
            matched_by_header += 1
        elif names:
            ids.append(names[0])
        else:
            ids.append(_name_of_first_file(group))
    return _number_repeats(_lengthen_repeats(ids, paths)), matched_by_header


def _without_case(name: str) -> str:
    return name.strip().casefold()


def _without_case_or_padding(name: str) -> str:
    return _without_case(name).lstrip("0")


FORGIVEN: list[Simplify] = [str.strip, _without_case, _without_case_or_padding]
"""Most names tried here are not meant as IDs, so separators are not forgiven as they are elsewhere."""


def header_id_of(group: FileGroup) -> str:
    """Give the patient number in a group's DICOM headers, or "" if it has none."""
    for file in group.files:
        if file.is_dicom:
            return file.header_id
    return ""


def _possible_names(group: FileGroup, own_folders: list[str], lone_patient_folder: str | None) -> list[str]:
    """Give what a patient may be called, the likeliest first. Folders such as `images` come last."""
    named_folders = [folder for folder in own_folders if filenames.patient_in_name(folder)]
    if lone_patient_folder is None:
        likely_names = [*named_folders, group.name]
    else:
        # Every folder is a lone patient's own, so the names nearest to the files say most.
        likely_names = [group.name, *reversed(named_folders), lone_patient_folder]
    return [name for name in likely_names if name] + own_folders


def _name_of_first_file(group: FileGroup) -> str:
    """Give the stem of the group's first outline or, if it has none, of its first file."""
    names = [file.name for file in group.files if file.role == "mask"]
    if not names:
        names = [file.name for file in group.files]
    return filenames.stem(min(names))


def common_folders(paths: list[list[str]]) -> list[str]:
    """Give the folders that all the paths begin with."""
    common = []
    for folders_at_depth in zip(*paths, strict=False):
        if len(set(folders_at_depth)) > 1:
            break
        common.append(folders_at_depth[0])
    return common


def _own_folders(groups: Sequence[FileGroup], paths: list[list[str]]) -> list[list[str]]:
    """Give for each patient the folders of their path that hold nobody else's files.

    The folder at the depth where the cohort usually has its patients comes first.
    """
    own_depths = _depths_of_own_folders(groups, paths)
    outermost_depths = [depths[0] for depths in own_depths if depths]
    usual_depth = mode(outermost_depths or [0])

    complete_patients_at: Counter[tuple[str, ...]] = Counter()
    for group, path in zip(groups, paths, strict=True):
        if has_scan_and_outline(group.files):
            complete_patients_at[tuple(path)] += 1

    own_folders = []
    for group, path, depths in zip(groups, paths, own_depths, strict=True):
        is_nameless = not depths and not group.name
        is_only_complete_one = has_scan_and_outline(group.files) and complete_patients_at[tuple(path)] == 1
        if path and is_nameless and is_only_complete_one:
            depths.append(len(path) - 1)  # The folder's other files are strays, such as an outside CT.
        if usual_depth in depths:
            depths.remove(usual_depth)
            depths.insert(0, usual_depth)
        own_folders.append([filenames.stem(path[depth]) for depth in depths])
    return own_folders


def _depths_of_own_folders(groups: Sequence[FileGroup], paths: list[list[str]]) -> list[list[int]]:
    """Give for each patient the depths, in rising order, from which their path is theirs alone."""
    patients_under: Counter[tuple[str, ...]] = Counter()
    for group in groups:
        folders_used: set[tuple[str, ...]] = set()
        for folder in {tuple(file.folders) for file in group.files}:
            folders_used.update(folder[: depth + 1] for depth in range(len(folder)))
        patients_under.update(folders_used)

    own_depths = []
    for path in paths:
        depths = [depth for depth in range(len(path)) if patients_under[tuple(path[: depth + 1])] == 1]
        own_depths.append(depths)
    return own_depths


def _lengthen_repeats(ids: list[str], paths: list[list[str]]) -> list[str]:
    """Put their folders in front of a name that several patients have: `P1_baseline` for `baseline`."""
    counts = Counter(ids)
    common_depth = len(common_folders(paths))
    lengthened = []
    for patient_id, path in zip(ids, paths, strict=True):
        if counts[patient_id] == 1:
            lengthened.append(patient_id)
            continue
        folders = [filenames.stem(folder) for folder in path[common_depth:]]
        each_part_once = dict.fromkeys([*folders, patient_id])
        lengthened.append("_".join(each_part_once))
    return lengthened


def _number_repeats(ids: list[str]) -> list[str]:
    """Number the IDs that are still the same: `mask (1)` and `mask (2)`."""
    counts = Counter(ids)
    counts_so_far: Counter[str] = Counter()
    numbered = []
    for patient_id in ids:
        counts_so_far[patient_id] += 1
        if counts[patient_id] == 1:
            numbered.append(patient_id)
        else:
            numbered.append(f"{patient_id} ({counts_so_far[patient_id]})")
    return numbered
