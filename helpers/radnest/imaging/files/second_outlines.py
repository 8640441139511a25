"""This module finds each patient's outline in a folder or ZIP without scans, such as a second reader's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from radnest.errors import InputError, counted, listing
from radnest.imaging.files import filenames
from radnest.imaging.files.sources import Source
from radnest.imaging.files.survey import SurveyedFile, survey_files

_SEPARATOR_BEFORE_WORD = re.compile(r"[ _.-]+(?=[^\d _.-])")


def find_outlines(
    folder_or_zip: Path, id_of: Callable[[str], str | None]
) -> tuple[dict[str, Source], list[str]]:
    """Give the outlines by patient ID, and notes on the files that were left out.

    `id_of` gives the sheet's ID that a name stands for, or None. If no outline fits any patient, the folder
    is refused.
    """
    root = Source.at(folder_or_zip)
    survey = survey_files(root)
    files_by_id = defaultdict(list)
    files_of_nobody = []
    for file in survey.files:
        patient_id = _find_patient(file, id_of)
        if patient_id:
            files_by_id[patient_id].append(file)
        else:
            files_of_nobody.append(file)

    sources = {}
    for patient_id, files in files_by_id.items():
        paths = _outline_paths(files)
        if paths:
            sources[patient_id] = Source(root.path, tuple(sorted(paths)))

    strays = _outline_paths(files_of_nobody)
    if not sources:
        held = listing(strays, most=3) or "no outlines"
        raise InputError(
            f"No outline in {root.label} belongs to a patient of the sheet. It holds {held}. "
            "Name each file, or its folder, by the patient's ID."
        )
    notes = []
    if strays:
        outlines = counted(len(strays), "outline")
        notes.append(f"{outlines} in {root.label} fit no patient: {listing(strays, most=4)}.")
    notes.extend(survey.refused.values())
    return sources, notes


def _find_patient(file: SurveyedFile, id_of: Callable[[str], str | None]) -> str | None:
    for name in _possible_names(file):
        patient_id = id_of(name)
        if patient_id:
            return patient_id
    return None


def _possible_names(file: SurveyedFile) -> Iterator[str]:
    """Give the names of those whom a file may belong to, the likeliest first.

    Words are dropped from the end of a name, but numbers are not: P7_reader2 may be P7's, whereas P7_2 is
    another case.
    """
    stems = filenames.stems_along(file.name)
    yield from stems
    for stem in stems:
        separators = list(_SEPARATOR_BEFORE_WORD.finditer(stem))
        for separator in reversed(separators):
            yield stem[: separator.start()]
        yield filenames.patient_in_name(stem)
    yield file.header_id


def _outline_paths(files: list[SurveyedFile]) -> list[str]:
    """Give the outlines among the files. If no name marks one, any NIfTI, NRRD or MHA file may be one."""
    if any(file.role == "mask" for file in files):
        return [file.name for file in files if file.role != "scan"]
    return [file.name for file in files if not file.is_dicom]
