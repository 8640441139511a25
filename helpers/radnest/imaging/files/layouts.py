"""Sorting a cohort's files into patients, by folders, file names and DICOM headers."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from radnest.imaging.files import filenames

_Key = TypeVar("_Key", bound=Hashable)
_CHANNEL = re.compile(r"_000\d$")  # nnU-Net numbers a patient's sequences
_CODE = re.compile(r"[^\W\d_]\D*\d+|\d{3,}")
_PART_OF_EXPORT = re.compile(r"(st|se|study|series|t)[ _-]?\d", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    name: str
    role: Literal["scan", "mask", "registration"]
    is_dicom: bool = False
    patient: str = field(default="", repr=False)
    """The number in its DICOM header, which serves to sort files and is never shown."""
    frame: str = field(default="", repr=False)

    @property
    def folders(self) -> list[str]:
        return self.name.split("/")[:-1]


@dataclass(frozen=True)
class Group:
    """One patient's files."""

    files: list[File]
    owner: str = ""
    """The patient according to the files' names, where no folder is theirs alone."""


def is_complete(files: Iterable[File]) -> bool:
    return {"scan", "mask"} <= {file.role for file in files}


def group_files(files: Sequence[File]) -> list[Group]:
    if all(file.is_dicom for file in files):
        return [group for part in _by(files, lambda file: file.patient).values() for group in _split(part, 0)]
    return _split(list(files), 0)


def _by(files: Iterable[File], key: Callable[[File], _Key]) -> dict[_Key, list[File]]:
    parts = defaultdict(list)
    for file in files:
        parts[key(file)].append(file)
    return dict(parts)


def _split(files: list[File], depth: int) -> list[Group]:
    """The patients among files that share their first `depth` folders."""
    children = _by(files, lambda file: "".join(file.folders[depth : depth + 1]))
    if len(children) == 1 and "" not in children:
        return _split(files, depth + 1)
    complete = [name for name, part in children.items() if name and is_complete(part)]
    is_one_person = all(file.is_dicom for file in files) and len({file.patient for file in files}) == 1
    if complete and _are_numbered_alike([name for name in children if not _PART_OF_EXPORT.match(name)]):
        is_one_person = False  # Anonymising can give every patient the same number.
    are_sequences = all(_names_a_sequence(name) for name in complete)
    if are_sequences or (is_one_person and len(complete) == 1):
        return _by_names(files, depth, is_one_person)
    groups = [group for name in complete for group in _split(children.pop(name), depth + 1)]
    rest = [file for part in children.values() for file in part]
    return groups + (_by_names(rest, depth, is_one_person=False, may_join=False) if rest else [])


def _names_a_sequence(folder: str) -> bool:
    return not filenames.owner(filenames.stem(folder)) and bool(filenames.sequence_words(folder))


def _by_names(files: list[File], depth: int, is_one_person: bool, may_join: bool = True) -> list[Group]:
    dicom = [file for file in files if file.is_dicom]
    if len({file.patient for file in dicom}) > 1 and is_complete(dicom):
        others = [file for file in files if not file.is_dicom]
        return group_files(dicom) + _by_names(others, depth, is_one_person=False, may_join=False)
    owners = _owners(files, depth)
    if may_join and _differ_in_sequence(set(owners.values())):
        return [Group(files)]
    groups = [
        Group(part, owners[part[0]]) for part in _by(files, lambda file: owners[file].casefold()).values()
    ]
    paired = [group for group in groups if group.owner and is_complete(group.files)]
    if may_join and len(paired) < 2 and (is_one_person or _are_one_patient(files, owners, bool(paired))):
        return [Group(files, paired[0].owner if paired else "")]
    return groups


def _owners(files: Sequence[File], depth: int) -> dict[File, str]:
    """The first name on each file's path that says more than its role. A DICOM slice's own says nothing."""
    names = {
        file: [filenames.stem(part) for part in file.name.split("/")[depth:]][
            : -1 if file.is_dicom and file.role != "mask" else None
        ]
        for file in files
    }
    ignored = filenames.shared_mask_words({" ".join(parts) for parts in names.values() if parts})
    owners = {
        file: next(filter(None, (filenames.owner(part, ignored) for part in parts)), "")
        for file, parts in names.items()
    }
    outlined = {owner.casefold() for file, owner in owners.items() if file.role == "mask"}
    scanned = {_CHANNEL.sub("", owner).casefold() for file, owner in owners.items() if file.role == "scan"}
    return {
        file: _shortened(owner, scanned if file.role == "mask" else outlined, file.role == "scan")
        if owner.casefold() not in outlined or file.role == "mask"
        else owner
        for file, owner in owners.items()
    }


def _shortened(owner: str, others: set[str], is_scan: bool) -> str:
    """P7 for P7_0000 or P7_axial, if the other side has a P7. P7_2 stays: it may be another treatment."""
    if is_scan and _CHANNEL.sub("", owner).casefold() in others:
        return _CHANNEL.sub("", owner)
    cuts = [len(owner), *(match.start() for match in reversed(list(re.finditer(r"[ _.-]+(?=\D)", owner))))]
    return next((owner[:cut] for cut in cuts if owner[:cut].casefold() in others), owner)


def _are_one_patient(files: Sequence[File], owners: dict[File, str], paired: bool) -> bool:
    """Whether the names, such as T1 and mask, leave no room for a second patient."""
    if len({file.patient for file in files if file.is_dicom and file.role == "scan"}) > 1:
        return False
    scans = {owners[file].casefold() for file in files if file.role == "scan"}
    masks = {owners[file].casefold() for file in files if file.role == "mask"}
    if "" in masks or len(scans | masks) == 1:
        return True
    side_by_side = len({tuple(file.folders) for file in files}) == 1
    alike = _are_numbered_alike(scans) or any(
        _are_numbered_alike({scan, mask}) for scan in scans for mask in masks
    )
    return not paired and not alike and bool(scans) and (len(scans) == 1 or side_by_side)


def _differ_in_sequence(names: Collection[str]) -> bool:
    """Whether the names are the same up to where they give different sequences: t1_mpr and t2_tse."""
    words = {name: found[0] for name in names if (found := filenames.sequence_words(name))}
    starts = {name.partition(words[name])[0] if name in words else name for name in names if name}
    several = len({word.casefold() for word in words.values()}) > 1
    return several and len({start.strip(" _-.") for start in starts}) == 1 and not _are_numbered_alike(names)


def _are_numbered_alike(names: Collection[str]) -> bool:
    """Whether two of the names, or codes that they start with, differ only in numbers, as patients' do."""
    codes = {code[0] for name in names if (code := _CODE.match(filenames.without_sequence_words(name)))}
    return any(len({re.sub(r"\d+", "0", name) for name in some}) < len(some) for some in (names, codes))
