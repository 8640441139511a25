"""This module joins the folders that hold one patient's visits, such as `P7/plan` and `P7/follow-up`.

Each holds a scan and an outline, so by its files alone it would pass for a patient.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from radnest.ids import IdIndex
from radnest.imaging.files import filenames
from radnest.imaging.files.layouts import FileGroup, are_numbered_alike
from radnest.imaging.files.patient_ids import FORGIVEN, common_folders, header_id_of

_NAME_OF_A_VISIT = re.compile(
    r"(19|20)\d\d[ _.-]?[01]\d|(19|20)\d\d$|visit|fu(?![a-z])|follow|time|tp", re.IGNORECASE
)


def join_visits(groups: Sequence[FileGroup], sheet_ids: Sequence[str]) -> list[FileGroup]:
    """Join the groups that have one DICOM patient number and a day each.

    They stay apart if the sheet may have a row for each, as `P7_1` and `P7_2` would be, or if the number may
    be one that anonymising gave to several patients.
    """
    with_header_id = defaultdict(list)
    for group in groups:
        if all(file.is_dicom for file in group.files) and header_id_of(group):
            with_header_id[header_id_of(group)].append(group)

    sheet = IdIndex(sheet_ids, FORGIVEN)
    joined = list(groups)
    for header_id, visits in with_header_id.items():
        if not _have_a_day_each(visits):
            continue
        files = [file for visit in visits for file in visit.files]
        shared = [filenames.stem(folder) for folder in common_folders([file.folders for file in files])]
        own = [filenames.stem("".join(visit.files[0].folders[len(shared) :][:1])) for visit in visits]
        is_named_by_the_sheet = any(map(sheet.find, shared))
        if _may_have_a_row_each([*shared[-1:], header_id], own, sheet, sheet_ids):
            continue
        if is_named_by_the_sheet or not _may_be_several_patients(header_id, own):
            joined = [group for group in joined if group not in visits] + [FileGroup(files)]
    return joined


def _have_a_day_each(visits: Sequence[FileGroup]) -> bool:
    days = [{file.day for file in visit.files if file.role == "scan"} for visit in visits]
    every_day = [day for own in days for day in own]
    return len(visits) > 1 and all(days) and all(every_day) and len(set(every_day)) == len(every_day)


def _may_have_a_row_each(
    patient_names: list[str], own_folders: list[str], sheet: IdIndex, sheet_ids: Sequence[str]
) -> bool:
    """Tell whether the sheet has a visit's folder for an ID, or an ID that goes on after the patient's."""
    if any(map(sheet.find, own_folders)):
        return True
    longer_id = re.compile(rf"({'|'.join(map(re.escape, patient_names))})\D", re.IGNORECASE)
    return any(map(longer_id.match, sheet_ids))


def _may_be_several_patients(header_id: str, own_folders: list[str]) -> bool:
    """Tell whether the number looks made up, or the folders are numbered as patients' are."""
    if not re.search(r"[1-9]", header_id) or "anon" in header_id.casefold():
        return True
    return are_numbered_alike([name for name in own_folders if not _NAME_OF_A_VISIT.match(name)])
