"""This module takes a first look at every file of a cohort: its name, and the start of a DICOM header."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import IO

from radnest.errors import InputError
from radnest.imaging.files import filenames, volume_files
from radnest.imaging.files.entries import FileEntry, FileRole
from radnest.imaging.files.sources import Source
from radnest.imaging.files.walking import walk

_DICOM_PREAMBLE_BYTES = 128
_DICOM_MARKER = b"DICM"
_DICOM_FIRST_GROUPS = (b"\x02\0", b"\x08\0")  # A header opens with a tag of group 0002 or 0008.


@dataclass(frozen=True)
class SurveyedFile:
    """A surveyed file holds a scan or a slice of one, an outline, or a registration."""

    name: str
    """Its path from the top of the cohort, through any ZIPs."""
    role: FileRole
    is_dicom: bool = False
    header_id: str = field(default="", repr=False)
    """The patient number in its DICOM header, which serves to sort files and is never shown."""
    frame_of_reference: str = field(default="", repr=False)
    """The UID of its DICOM coordinate system."""
    day: str = field(default="", repr=False)
    """Its DICOM study date, as it is written."""

    @property
    def folders(self) -> list[str]:
        """Give the folders and ZIPs that it lies in, the outermost first."""
        return self.name.split("/")[:-1]


@dataclass
class Survey:
    """A survey records what a folder or ZIP holds, before the files are sorted into patients."""

    files: list[SurveyedFile] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """The files that could not be looked into, each with the reason."""
    file_counts: Counter[str] = field(default_factory=Counter)
    """For each folder, how many files of any kind lie in or below it."""
    identified: bool = False
    """Whether any DICOM header still names its patient."""

    def refuse(self, name: str, error: InputError) -> None:
        """Record that a file could not be looked into."""
        self.refused[name] = str(error)


def survey_files(root: Source) -> Survey:
    """Find the role of every file: a DICOM file's from its header, and any other's from its name."""
    survey = Survey()
    volumes = []
    for entry in walk(root.path, root.members, survey.refuse):
        folder = entry.name.rpartition("/")[0]
        while folder:
            survey.file_counts[folder] += 1
            folder = folder.rpartition("/")[0]

        try:
            if volume_files.is_volume(entry):
                volumes.append(entry.name)
            elif filenames.may_be_dicom(entry.name):
                _add_if_dicom(entry, survey)
        except InputError as error:
            # Bare voxels may begin like a DICOM header by chance.
            if not filenames.may_hold_bare_voxels(entry.name):
                survey.refuse(entry.name, error)
    survey.files = _reunite_outlines_with_scans(survey.files)

    masks = filenames.masks_among(volumes)
    for name in volumes:
        if name in masks:
            survey.files.append(SurveyedFile(name, "mask"))
        else:
            survey.files.append(SurveyedFile(name, "scan"))
    return survey


def starts_like_dicom(stream: IO[bytes]) -> bool:
    """Tell whether a file is DICOM, and leave the stream at its start.

    The standard's marker decides or, as older planning systems leave that out, the first tag.
    """
    start = stream.read(_DICOM_PREAMBLE_BYTES + len(_DICOM_MARKER))
    stream.seek(0)
    return start[_DICOM_PREAMBLE_BYTES:] == _DICOM_MARKER or start.startswith(_DICOM_FIRST_GROUPS)


def _add_if_dicom(entry: FileEntry, survey: Survey) -> None:
    """Add a file to the survey if it is a DICOM scan, outline or registration."""
    with entry.open() as stream:
        if not starts_like_dicom(stream):
            return
        from radnest.imaging.dicom import headers, privacy  # A cohort without DICOM does without pydicom.

        with headers.explain_dicom_errors(entry.name):
            header = headers.read_start_of_header(stream)
            survey.identified |= privacy.is_identified(header)
            role = headers.role_of(header)
            if role is None:
                return
            file = SurveyedFile(
                entry.name,
                role,
                is_dicom=True,
                header_id=headers.patient_number(header),
                frame_of_reference=str(header.get("FrameOfReferenceUID") or ""),
                day=str(header.get("StudyDate") or ""),
            )
            survey.files.append(file)


def _reunite_outlines_with_scans(files: list[SurveyedFile]) -> list[SurveyedFile]:
    """Give an outline that was anonymised apart from its scan the patient number of that scan.

    This is done where the file's own number has no scan, and just one patient has its frame of reference.
    """
    ids_with_scans = set()
    ids_by_frame = defaultdict(set)
    for file in files:
        if file.role == "scan":
            ids_with_scans.add(file.header_id)
            ids_by_frame[file.frame_of_reference].add(file.header_id)

    reunited = []
    for file in files:
        possible_ids = ids_by_frame[file.frame_of_reference]
        if file.header_id not in ids_with_scans and file.frame_of_reference and len(possible_ids) == 1:
            (only_id,) = possible_ids
            reunited.append(replace(file, header_id=only_id))
        else:
            reunited.append(file)
    return reunited
