"""Whose scans the study has been given. It remembers patients whose original files are gone."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from radnest.cohort.matching import id_finder
from radnest.errors import InputError
from radnest.imaging.files.pairing import Found, Pair, find_patients
from radnest.imaging.files.second_outlines import find_outlines
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import contents
from radnest.packing import State
from radnest.study.parallel import Crashed, Workers, guarded
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of

_NAME = "work/scans.json"


class Files(BaseModel, frozen=True):
    """One patient's scan and outline, or why there is no such pair."""

    scan: State = {}
    mask: State = {}
    digest: str = ""
    structures: list[str] = []
    sequences: list[str] = []
    identified: bool = False
    problem: str = ""
    may_pass: bool = False
    """Whether the problem was no fault of the files, so that the next run looks at them again."""

    @property
    def sources(self) -> tuple[Source, Source]:
        return Source.from_state(self.scan), Source.from_state(self.mask)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(source.label for source in self.sources) if self.scan else ("", "")

    def are_there(self) -> bool:
        return all(source.exists() for source in self.sources)


class Batch(BaseModel, frozen=True):
    stamp: str = ""
    """Sizes and times of the files when they were last read. It only saves reading them again."""
    patients: dict[str, Files] = {}
    notes: list[str] = []

    def is_current(self, stamp: str) -> bool:
        return stamp == self.stamp and not any(files.may_pass for files in self.patients.values())


class Outline(BaseModel, frozen=True):
    files: State
    digest: str

    @property
    def source(self) -> Source:
        return Source.from_state(self.files)


class OutlineBatch(BaseModel, frozen=True):
    stamp: str = ""
    patients: dict[str, Outline] = {}
    notes: list[str] = []


class Roster(BaseModel):
    batches: dict[str, Batch] = {}
    named_in_sheet: dict[str, Batch] = {}
    """For each row whose files the sheet names."""
    second_masks: dict[str, OutlineBatch] = {}

    @classmethod
    def read(cls, folder: Folder) -> "Roster":
        with suppress(ValidationError):
            return cls.model_validate_json(folder.read_record(_NAME) or b"{}")
        return cls()

    def write(self, folder: Folder) -> None:
        if self.batches or self.named_in_sheet:
            folder.write_record(_NAME, self.model_dump_json().encode())

    def batch(self, place: str, path: Path, sheet_ids: Iterable[str], workers: Workers) -> Batch:
        known = self.batches.get(place, Batch())
        if not path.exists():
            if place not in self.batches:
                raise InputError(f"The scans at {path} are no longer there. Give the study its scans again.")
            return known
        ids = sorted(sheet_ids)
        stamp = key_of(_stamp(path), ids)
        if not known.is_current(stamp):
            found = _found(partial(find_patients, path, ids), may_be_empty=bool(known.patients))
            patients = {name: files for name, files in known.patients.items() if not _still_there(files)}
            patients |= {name: Files(problem=problem) for name, problem in found.problems.items()}
            patients |= _inspected({pair.id: pair for pair in found.pairs}, workers)
            self.batches[place] = Batch(stamp=stamp, patients=patients, notes=found.notes)
        return self.batches[place]

    def outlines(self, place: str, path: Path, sheet_ids: Iterable[str]) -> OutlineBatch:
        """A second reader's, by the sheet's IDs."""
        known, ids = self.second_masks.get(place, OutlineBatch()), sorted(sheet_ids)
        stamp = key_of(_stamp(path), ids)
        if stamp == known.stamp or (known.patients and not path.exists()):
            return known
        if not path.exists():
            raise InputError(f"The second reader's outlines at {path} are no longer there. Give them again.")
        gone = {name: one for name, one in known.patients.items() if not one.source.exists()}
        try:
            found, notes = find_outlines(path, id_finder(ids))
        except InputError:
            if not gone:
                raise
            found, notes = {}, []
        fresh = {}
        for name, source in found.items():
            try:
                fresh[name] = Outline(files=source.to_state(), digest=source.digest())
            except InputError as error:
                notes.append(str(error))
        self.second_masks[place] = OutlineBatch(stamp=stamp, patients=gone | fresh, notes=notes)
        return self.second_masks[place]

    def named(self, pairs: Mapping[str, Pair], workers: Workers) -> dict[str, Files]:
        """The files of rows that give their own paths."""
        stamps, changed = {}, {}
        for name, pair in pairs.items():
            known = self.named_in_sheet.get(name)
            stamps[name] = key_of(
                [(_stamp(source.path), source.members) for source in (pair.scan, pair.mask)]
            )
            is_gone = not (pair.scan.exists() and pair.mask.exists())
            if not known or (
                not known.is_current(stamps[name]) and not (is_gone and _is_at(known.patients[name], pair))
            ):
                changed[name] = pair
        for name, files in _inspected(changed, workers).items():
            self.named_in_sheet[name] = Batch(stamp=stamps[name], patients={name: files})
        return {name: self.named_in_sheet[name].patients[name] for name in pairs}


def _found(search: Callable[[], Found], may_be_empty: bool) -> Found:
    try:
        return search()
    except InputError as error:
        if not may_be_empty:
            raise
        return Found(notes=[f"{error} The patients read from there earlier are kept."])


def _still_there(files: Files) -> bool:
    return not files.digest or files.are_there()


def _is_at(files: Files, pair: Pair) -> bool:
    return [source.path.name for source in files.sources] == [pair.scan.path.name, pair.mask.path.name]


def _stamp(path: Path) -> list[Any]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    states = [(file, file.stat()) for file in files if file.is_file()]
    return [(str(file), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for file, state in states]


def _inspected(pairs: Mapping[str, Pair], workers: Workers) -> dict[str, Files]:
    jobs = workers.run("Looking at the files", pairs, lambda name: partial(guarded, _inspect, pairs[name]))
    done: dict[str, State] = {
        name: {"refusal": found.reason, "may_pass": True} if isinstance(found, Crashed) else found
        for name, found in jobs
    }
    return {
        name: Files(
            scan=pair.scan.to_state(),
            mask=pair.mask.to_state(),
            problem=done[name].pop("refusal", ""),
            **done[name],
        )
        for name, pair in pairs.items()
    }


def _inspect(pair: Pair) -> State:
    return {**vars(contents(pair.scan, pair.mask)), "digest": key_of(pair.scan.digest(), pair.mask.digest())}
