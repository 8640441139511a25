"""A first look at every file of a cohort: names, and the start of DICOM headers."""

from collections import Counter
from dataclasses import dataclass, field

from radnest.errors import InputError
from radnest.imaging import filenames
from radnest.imaging.layouts import File
from radnest.imaging.sources import Source
from radnest.imaging.walking import walk


@dataclass
class Survey:
    files: list[File] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """Files that could not be looked into, and why."""
    files_under: Counter[str] = field(default_factory=Counter)
    """For each folder, how many files of any kind lie in or below it."""


def survey(root: Source) -> Survey:
    seen, volumes = Survey(), []

    def refuse(name: str, error: InputError) -> None:
        seen.refused[name] = str(error)

    for entry in walk(root.path, root.members, refuse):
        folder = entry.name
        while folder := folder.rpartition("/")[0]:
            seen.files_under[folder] += 1
        if filenames.volume_suffix(entry.name):
            volumes.append(entry.name)
    masks = filenames.masks_among(volumes)
    seen.files += [File(name, "mask" if name in masks else "scan") for name in volumes]
    return seen
