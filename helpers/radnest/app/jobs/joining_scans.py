"""This job adds a further export to the scans of new patients, which are read from a single folder."""

import posixpath
from pathlib import Path, PurePosixPath

from radnest.app.jobs.new_outlines import look_at_batch
from radnest.errors import InputError
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.files.walking import walk
from radnest.imaging.loading import NamesInFiles
from radnest.study.parallel import Workers

SourcesByPatient = dict[str, list[Source]]


def join_exports(
    workers: Workers, earlier: Path, later: Path, joined: Path
) -> tuple[dict[str, NamesInFiles], list[str]]:
    """Copy both exports into a new folder, `joined`. A patient who is in both gets the later files alone.

    Give the names in each patient's files, and the patients whose files were replaced. The copy is refused
    unless it gives every patient exactly the files that they had.
    """
    look_at_batch(workers, later)
    before = _patients_in(earlier)
    added = _patients_in(later)
    patients = before | added
    for name, sources in patients.items():
        _copy(sources, joined / name)
    if _digests(_patients_in(joined)) != _digests(patients):
        raise InputError(
            "These files cannot be joined to the earlier ones. Take those out, and give one folder with a "
            "folder for each patient."
        )
    return look_at_batch(workers, joined), [name for name in added if name in before]


def _patients_in(export: Path) -> SourcesByPatient:
    found = find_patients(export)
    patients = {name: [source] for name, source in found.incomplete.items()}
    return patients | {pair.id: [pair.scan, pair.mask] for pair in found.pairs}


def _copy(sources: list[Source], folder: Path) -> None:
    """Copy one patient's files, without the folders that all of them lie in."""
    folders = [posixpath.dirname(member).strip("/") for source in sources for member in source.members]
    depth = len(PurePosixPath(posixpath.commonpath(folders or [""])).parts)
    for source in sources:
        for entry in walk(source.path, source.members):
            parts = PurePosixPath(entry.name.strip("/")).parts[depth:]
            copy = folder.joinpath(*parts)
            if not copy.resolve().is_relative_to(folder.parent.resolve()):
                raise InputError(
                    f"{entry.name} has a name that leads out of its folder. Zip the files again."
                )
            copy.parent.mkdir(parents=True, exist_ok=True)
            entry.copy_to(copy)


def _digests(patients: SourcesByPatient) -> dict[str, list[str]]:
    return {name: [source.digest() for source in sources] for name, sources in patients.items()}
