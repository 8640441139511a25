"""A first look at every file of a cohort: names, and the start of DICOM headers."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from radnest.errors import InputError
from radnest.imaging.files import filenames
from radnest.imaging.files.entries import Entry
from radnest.imaging.files.layouts import File
from radnest.imaging.files.sources import Source
from radnest.imaging.files.walking import starts_like_dicom, walk


@dataclass
class Survey:
    files: list[File] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """Files that could not be looked into, and why."""
    files_under: Counter[str] = field(default_factory=Counter)
    """For each folder, how many files of any kind lie in or below it."""
    identified: bool = False

    def refuse(self, name: str, error: InputError) -> None:
        self.refused[name] = str(error)


def survey(root: Source) -> Survey:
    seen, volumes = Survey(), []
    for entry in walk(root.path, root.members, seen.refuse):
        folder = entry.name
        while folder := folder.rpartition("/")[0]:
            seen.files_under[folder] += 1
        if filenames.volume_suffix(entry.name):
            volumes.append(entry.name)
        elif filenames.may_be_dicom(entry.name):
            try:
                _look_into(entry, seen)
            except InputError as error:
                seen.refuse(entry.name, error)
    masks = filenames.masks_among(volumes)
    seen.files = _with_outlines_adopted(seen.files)
    seen.files += [File(name, "mask" if name in masks else "scan") for name in volumes]
    return seen


def _look_into(entry: Entry, seen: Survey) -> None:
    with entry.open() as stream:
        if not starts_like_dicom(stream):
            return
        from radnest.imaging.dicom import headers

        with headers.parsing(entry.name):
            header = headers.read_start(stream)
            seen.identified |= headers.is_identified(header)
            if role := headers.role_of(header):
                frame = str(header.get("FrameOfReferenceUID") or "")
                seen.files.append(File(entry.name, role, True, headers.patient_of(header), frame))


def _with_outlines_adopted(files: list[File]) -> list[File]:
    """An outline anonymised apart from its scan goes to the one patient who has its frame of reference."""
    patients = defaultdict(set)
    for file in files:
        if file.role == "scan":
            patients[file.frame].add(file.patient)
    scanned = set().union(*patients.values())
    return [
        replace(file, patient=min(patients[file.frame]))
        if file.patient not in scanned and file.frame and len(patients[file.frame]) == 1
        else file
        for file in files
    ]
