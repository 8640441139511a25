"""Finding each patient's scan and outline in a folder or ZIP."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from statistics import mode

from radnest.errors import InputError, counted, listing
from radnest.imaging.files import filenames
from radnest.imaging.files.layouts import Group, group_files, is_complete
from radnest.imaging.files.sources import Source
from radnest.imaging.files.survey import Survey, survey


@dataclass(frozen=True)
class Pair:
    id: str
    scan: Source
    mask: Source


@dataclass
class Found:
    pairs: list[Pair] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """Patients without a usable pair, and why."""
    notes: list[str] = field(default_factory=list)
    identified: bool = False
    """Whether any DICOM header still names its patient."""


def find_patients(folder_or_zip: Path, sheet_ids: Iterable[str] = ()) -> Found:
    """Patients are named after their folders or files, never after a DICOM header.

    Where a header's patient number is among `sheet_ids` and no such name is, the sheet's ID is used.
    """
    root = Source.at(folder_or_zip)
    seen = survey(root)
    if not seen.files and not seen.refused:
        raise InputError(
            f"No scans were found in {root.label}. They must be DICOM, NIfTI, NRRD or MHA files; "
            "pictures such as PNG or JPEG cannot be measured."
        )
    groups = group_files(seen.files) if seen.files else []
    found = Found(identified=seen.identified)
    ids = _ids(groups, root, _Sheet(sheet_ids), found.notes, alone=len(groups) + len(seen.refused) == 1)
    for id_, group in sorted(zip(ids, groups, strict=True), key=lambda pair: pair[0]):
        if is_complete(group.files):
            scans = [file.name for file in group.files if file.role == "scan"]
            masks = [file.name for file in group.files if file.role != "scan"]
            found.pairs.append(Pair(id_, _source(root, scans, seen), _source(root, masks, seen)))
        else:
            found.problems[id_] = _what_is_missing(group, root, seen)
    _add_refusals(found, seen.refused, ids)
    return found


class _Sheet:
    """Looks a name up among the sheet's IDs. Zero padding is forgiven where that leaves one match."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.exact = {id_.strip().casefold(): id_ for id_ in ids}
        counts = Counter(key.lstrip("0") for key in self.exact)
        self.unpadded = {
            key.lstrip("0"): id_ for key, id_ in self.exact.items() if counts[key.lstrip("0")] == 1
        }

    def find(self, name: str) -> str | None:
        key = name.strip().casefold()
        return (self.exact.get(key) or self.unpadded.get(key.lstrip("0"))) if key else None


def _ids(groups: Sequence[Group], root: Source, sheet: _Sheet, notes: list[str], alone: bool) -> list[str]:
    paths = [_shared_start(file.folders for file in group.files) for group in groups]
    numbers = [next((file.patient for file in group.files if file.is_dicom), "") for group in groups]
    ids, by_header, bearers = [], 0, Counter(numbers)
    for group, folders, number in zip(groups, _own_folders(groups, paths), numbers, strict=True):
        telling = [name for name in folders if filenames.owner(name)]
        names = (
            [group.owner, *telling[::-1], filenames.stem(root.label)] if alone else [*telling, group.owner]
        )
        names = [*filter(None, names), *folders]
        named = next(filter(sheet.find, names), None)
        numbered = sheet.find(number) if bearers[number] == 1 else None
        by_header += bool(numbered and not named)
        ids.append(named or numbered or [*names, _first_file(group)][0])
    if by_header:
        notes.append(f"{counted(by_header, 'patient')} matched the sheet by the number in the DICOM headers.")
    return _unique(ids, paths)


def _own_folders(groups: Sequence[Group], paths: list[list[str]]) -> list[list[str]]:
    """The folders that hold each patient and nobody else; first the one at the cohort's usual depth."""
    users: Counter[tuple[str, ...]] = Counter()
    for group in groups:
        folders = {tuple(file.folders) for file in group.files}
        users.update({folder[:n] for folder in folders for n in range(1, len(folder) + 1)})
    own = [[n for n in range(len(path)) if users[tuple(path[: n + 1])] == 1] for path in paths]
    usual = mode([depths[0] for depths in own if depths] or [0])
    paired = [path if is_complete(group.files) else [] for path, group in zip(paths, groups, strict=True)]
    pairs_at = Counter(map(tuple, paired))
    for depths, path, group in zip(own, paired, groups, strict=True):
        if path and not depths and not group.owner and pairs_at[tuple(path)] == 1:
            depths.append(len(path) - 1)  # It shares the folder only with strays, such as an outside CT.
    return [
        [filenames.stem(path[depth]) for depth in sorted(depths, key=lambda depth: depth != usual)]
        for path, depths in zip(paths, own, strict=True)
    ]


def _shared_start(paths: Iterable[list[str]]) -> list[str]:
    levels = zip(*paths, strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


def _first_file(group: Group) -> str:
    return filenames.stem(min(group.files, key=lambda file: (file.role != "mask", file.name)).name)


def _unique(ids: list[str], paths: list[list[str]]) -> list[str]:
    """A name that several patients share, such as `baseline`, gets their folders in front."""
    counts = Counter(ids)
    skipped = len(_shared_start(paths))
    longer = [
        "_".join(dict.fromkeys([*map(filenames.stem, path[skipped:]), id_])) if counts[id_] > 1 else id_
        for id_, path in zip(ids, paths, strict=True)
    ]
    numbers = {id_: count(1) for id_, times in Counter(longer).items() if times > 1}
    return [f"{id_} ({next(numbers[id_])})" if id_ in numbers else id_ for id_ in longer]


def _source(root: Source, names: list[str], seen: Survey) -> Source:
    """A folder stands for its files when they are all meant, which keeps the list short."""
    counts = Counter(name.rpartition("/")[0] for name in names)
    whole = {folder for folder, held in counts.items() if folder and 1 < held == seen.files_under[folder]}
    members = sorted(whole | {name for name in names if name.rpartition("/")[0] not in whole})
    return Source(root.path, tuple(members))


def _what_is_missing(group: Group, root: Source, seen: Survey) -> str:
    source = _source(root, [file.name for file in group.files], seen)
    where = listing(source.members, 3)
    if any(file.role == "scan" for file in group.files):
        return (
            f"No outline was found for {where}. Export the RTSTRUCT or DICOM SEG with it, "
            "or add a mask whose name ends in _mask."
        )
    return f"No scan was found for {where}. Put it in the same folder, or give both the same name."


def _add_refusals(found: Found, refused: dict[str, str], ids: list[str]) -> None:
    """A file that could not be looked into is the problem of the patient whom its path names."""
    for name, reason in refused.items():
        parts = [filenames.stem(part) for part in name.split("/")]
        known = [id_ for id_ in (*parts, *map(filenames.owner, parts)) if id_ in ids]
        owners = [owner for part in reversed(parts) if (owner := filenames.owner(part))]
        id_ = (known or owners or parts)[0]
        if any(pair.id == id_ for pair in found.pairs):
            found.notes.append(reason)
        else:
            found.problems[id_] = reason
