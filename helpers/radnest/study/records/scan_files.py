"""This module remembers whose scans a study has been given, also after the original files are gone.

Looking through files takes long, so it is done again only where their *stamp* has changed: the names, sizes
and times of all files in a batch. A stamp is no part of any key.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import BaseModel, PrivateAttr, ValidationError

from radnest.cohort.patients.matching import id_finder
from radnest.errors import InputError
from radnest.imaging.files.pairing import PairingResult, ScanOutlinePair, find_patients
from radnest.imaging.files.second_outlines import find_outlines
from radnest.imaging.files.sources import Source
from radnest.imaging.files.volume_files import with_voxel_file
from radnest.imaging.inventory.catalogue import Catalogue, choose_from, take_catalogue
from radnest.imaging.loading import list_lesions
from radnest.lesion import Lesion
from radnest.packing import State
from radnest.protocol.scans import ScanSettings
from radnest.study.parallel import Crashed, Job, Workers, guarded
from radnest.study.records.patient_files import LOOKING, PatientFiles, inspect_lone_scans, inspect_pairs
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of

_FILE = "work/scans.json"


class OutlinedLesions(BaseModel, frozen=True):
    """These are the lesions in one patient's files, or the reason why they cannot be listed."""

    lesions: list[Lesion] = []
    problem: str = ""


class ScanBatch(BaseModel, frozen=True):
    """This is what was found in one folder or ZIP of scans, by the ID that the files give each patient."""

    stamp: str = ""
    patients: dict[str, PatientFiles] = {}
    notes: list[str] = []
    lone_files: dict[str, str] = {}
    """The digest of each scan or outline that lies there without the other. It is "" once that is gone."""
    moved: dict[str, str] = {}
    """The digest of the files that an ID had until they turned up under another."""
    lone_scans: dict[str, PatientFiles] | None = None
    """The scans that have or had no usable outline. It is None if they were not looked at."""

    def is_current(self, stamp: str) -> bool:
        """Tell whether another look at files with this stamp would find nothing new."""
        if self.lone_files and self.lone_scans is None:
            return False
        return stamp == self.stamp and not any(files.may_pass for files in self.patients.values())

    def with_lone_scans(self, is_drawn_on: Callable[[PatientFiles], bool]) -> dict[str, PatientFiles]:
        """Give the patients. One without a usable pair gets their scan, if an outline is drawn on it."""
        patients = dict(self.patients)
        for name, scan in (self.lone_scans or {}).items():
            listed = patients.get(name)
            if listed and listed.digest:
                continue
            if is_drawn_on(scan):
                patients[name] = scan
            elif listed and not scan.are_gone:
                patients[name] = listed.model_copy(update={"lone_scan": scan})
        return patients


class SecondOutline(BaseModel, frozen=True):
    """This is a second reader's outline of one patient."""

    files: State
    digest: str

    @property
    def source(self) -> Source:
        """Where the outline lies."""
        return Source.from_state(self.files)


class SecondOutlineBatch(BaseModel, frozen=True):
    """This is what was found in one folder or ZIP of a second reader's outlines, by the sheet's ID."""

    stamp: str = ""
    patients: dict[str, SecondOutline] = {}
    notes: list[str] = []


class ScanRecord(BaseModel):
    """This is every scan and outline that the study has ever looked at, whether it is in use now or not."""

    batches: dict[str, ScanBatch] = {}
    """By the place of the folder or ZIP."""
    named_in_sheet: dict[str, ScanBatch] = {}
    """A batch of one for each row whose files the sheet names, by the row's ID."""
    second_masks: dict[str, SecondOutlineBatch] = {}
    """By the place of the folder or ZIP."""
    second_catalogues: dict[str, Catalogue | None] = {}
    """What a scan and a second outline offer together, by the key of both digests. None if refused."""
    lesions: dict[str, OutlinedLesions] = {}
    """The lesions in a pair of files, by the key of their digest and of what is chosen from them."""
    _on_disk: dict[str, State] = PrivateAttr(default_factory=dict)
    """Each of those fields as it was last read or saved."""

    @classmethod
    def read(cls, folder: Folder) -> Self:
        """Read a study's record. If it has none or it is damaged, the files are looked at again."""
        try:
            return cls.model_validate_json(folder.read_record(_FILE) or b"{}")
        except ValidationError:
            return cls()

    def catch_up(self, folder: Folder, new_places: Mapping[str, str]) -> None:
        """Take over what is on disk now, but for the entries that this object has renewed and not saved.

        What is known of a batch goes with it to its new place, since some of its files may be long deleted.
        """
        for name, saved_entries in self.read(folder):
            earlier_entries = self._on_disk.get(name, {})
            entries = dict(saved_entries)
            for key, entry in getattr(self, name).items():
                if key not in earlier_entries or entry != earlier_entries[key]:
                    entries[key] = entry
            setattr(self, name, entries)
            self._on_disk[name] = saved_entries

        for old, new in new_places.items():
            if old in self.batches:
                self.batches.setdefault(new, self.batches[old])
            if old in self.second_masks:
                self.second_masks.setdefault(new, self.second_masks[old])

    @property
    def has_news(self) -> bool:
        """Whether files have been looked at since the record was last read or saved."""
        return any(entries != self._on_disk.get(name, {}) for name, entries in self)

    def write(self, folder: Folder) -> None:
        """Save the record, which must just have caught up with what is on disk."""
        if not self.batches and not self.named_in_sheet:
            return
        folder.write_record(_FILE, self.model_dump_json().encode())
        self._on_disk = {name: dict(entries) for name, entries in self}

    def every_source(self) -> Iterator[tuple[str, tuple[Source, ...]]]:
        """Yield the digest of each usable pair and each second outline, with where its files lay."""
        for batch in (*self.batches.values(), *self.named_in_sheet.values()):
            for files in (*batch.patients.values(), *(batch.lone_scans or {}).values()):
                if files.digest:
                    yield files.digest, files.sources
        for outlines in self.second_masks.values():
            for outline in outlines.patients.values():
                yield outline.digest, (outline.source,)

    def partly_deleted(self) -> set[str]:
        """Give the digests of the pairs of which some series were deleted."""
        digests: set[str] = set()
        for batch in (*self.batches.values(), *self.named_in_sheet.values()):
            digests.update(files.when_whole.digest for files in batch.patients.values() if files.when_whole)
        return digests

    def look_at_batch(self, place: str, path: Path, sheet_ids: Iterable[str], workers: Workers) -> None:
        """Note the patients of a folder or ZIP, with those whose files were there once and are now gone."""
        known = self.batches.get(place, ScanBatch())
        if not path.exists():
            if place not in self.batches:
                raise InputError(f"The scans at {path} are no longer there. Give the study its scans again.")
            self.batches[place] = known.model_copy(update={"lone_files": dict.fromkeys(known.lone_files, "")})
            return
        ids = sorted(sheet_ids)
        stamp = key_of(_file_stamps(path), ids)
        if known.is_current(stamp):
            return

        try:
            found = find_patients(path, ids)
        except InputError as error:
            if not known.patients:
                raise
            found = PairingResult(notes=[f"{error} The patients read from there earlier are kept."])

        patients = {}
        for name, files in known.patients.items():
            if files.digest and not all(_lies_in(path, source) for source in files.sources):
                patients[name] = files.model_copy(update={"are_gone": True})
        for name, problem in found.problems.items():
            # A user who frees space may delete the scan and keep its outline. The patient stays all the same.
            was_partly_deleted = name in patients and name in found.incomplete
            if not was_partly_deleted:
                patients[name] = PatientFiles(problem=problem)
        inspected = inspect_pairs({pair.id: pair for pair in found.pairs}, workers)
        for name in inspected.keys() & known.patients.keys():
            inspected[name] = inspected[name].after(known.patients[name])
        self.batches[place] = ScanBatch(
            stamp=stamp,
            patients=patients | inspected,
            notes=found.notes,
            lone_files={name: _digest_if_readable(source) for name, source in found.incomplete.items()},
            moved=known.moved,
            lone_scans=inspect_lone_scans(found, inspected, known.lone_scans or {}, workers),
        )

        arrivals = {}
        for name, files in inspected.items():
            if files.digest and files.digest != known.patients.get(name, PatientFiles()).digest:
                arrivals[files.digest] = name
        self._note_moves(arrivals)

    def _note_moves(self, arrivals: Mapping[str, str]) -> None:
        """Take from its old name each vanished pair that has arrived under another. They go by digest."""
        for place, batch in self.batches.items():
            staying = {}
            moved = dict(batch.moved)
            for name, files in batch.patients.items():
                has_another_name = arrivals.get(files.digest, name) != name
                if has_another_name and (files.are_gone or not files.are_there()):
                    moved[name] = files.digest
                else:
                    staying[name] = files
            self.batches[place] = batch.model_copy(update={"patients": staying, "moved": moved})

    def look_at_named_files(
        self, pairs: Mapping[str, ScanOutlinePair], workers: Workers
    ) -> dict[str, PatientFiles]:
        """Give the files of the rows that give their own paths, by the row's ID."""
        stamps = {}
        changed = {}
        for name, pair in pairs.items():
            sources = (pair.scan, pair.mask)
            stamps[name] = key_of([(_file_stamps(source.path), source.members) for source in sources])
            known = self.named_in_sheet.get(name)
            if known and known.is_current(stamps[name]):
                continue
            if known and _were_deleted(known.patients[name], pair):
                lone_digest = _digest_if_readable(pair.scan) or _digest_if_readable(pair.mask)
                files = known.patients[name].beside(lone_digest)
                self.named_in_sheet[name] = ScanBatch(stamp=stamps[name], patients={name: files})
            else:
                changed[name] = pair
        for name, files in inspect_pairs(changed, workers).items():
            if name in self.named_in_sheet:
                files = files.after(self.named_in_sheet[name].patients[name])
            self.named_in_sheet[name] = ScanBatch(stamp=stamps[name], patients={name: files})
        return {name: self.named_in_sheet[name].patients[name] for name in pairs}

    def look_at_second_outlines(self, place: str, path: Path, sheet_ids: Iterable[str]) -> SecondOutlineBatch:
        """Give a second reader's outlines, with those that were there once and are now gone."""
        known = self.second_masks.get(place, SecondOutlineBatch())
        ids = sorted(sheet_ids)
        stamp = key_of(_file_stamps(path), ids)
        if stamp == known.stamp:
            return known
        if not path.exists():
            if known.patients:
                return known
            raise InputError(f"The second reader's outlines at {path} are no longer there. Give them again.")

        outlines = {}
        for name, outline in known.patients.items():
            if not _lies_in(path, outline.source):
                outlines[name] = outline
        try:
            found, notes = find_outlines(path, id_finder(ids))
        except InputError:
            if not outlines:
                raise
            found = {}
            notes = []
        for name, source in found.items():
            try:
                outlines[name] = SecondOutline(files=source.to_state(), digest=source.digest())
            except InputError as error:
                notes.append(str(error))
        self.second_masks[place] = SecondOutlineBatch(stamp=stamp, patients=outlines, notes=notes)
        return self.second_masks[place]

    def catalogue_second_outlines(
        self, files: Mapping[str, PatientFiles], outlines: Mapping[str, SecondOutline], workers: Workers
    ) -> dict[str, Catalogue | None]:
        """Give, by ID, what each scan and its second outline offer together, or None if that is not known."""
        keys = {name: key_of(files[name].digest, outline.digest) for name, outline in outlines.items()}
        jobs: dict[str, Job] = {}
        for name, outline in outlines.items():
            if keys[name] in self.second_catalogues or files[name].catalogue is None:
                continue
            scan, _ = files[name].sources
            if scan.exists() and outline.source.exists():
                jobs[name] = partial(guarded, take_catalogue, scan, outline.source, keys[name])

        for name, result in workers.run(LOOKING, jobs, jobs.__getitem__):
            if isinstance(result, Catalogue):
                self.second_catalogues[keys[name]] = result
            elif not isinstance(result, Crashed):
                self.second_catalogues[keys[name]] = None  # Preparing the outline will give the reason.
        return {name: self.second_catalogues.get(key) for name, key in keys.items()}

    def look_at_lesions(
        self, files: Mapping[str, PatientFiles], settings: ScanSettings, workers: Workers
    ) -> dict[str, OutlinedLesions]:
        """Give the lesions in each row's files, on the one sequence that the settings name.

        A row is left out if its files are unusable, or went before their lesions were listed.
        """
        found = {}
        keys = {}
        jobs: dict[str, Job] = {}
        for name, own in files.items():
            if own.problem:
                continue
            chosen: object = settings
            if own.drawings:
                chosen = [settings, sorted(drawing.checksum for drawing in own.drawings)]
            if own.catalogue:
                choice = choose_from(own.catalogue, settings, *own.sources)
                if choice.names is None:
                    found[name] = OutlinedLesions(problem=choice.refusal)
                    continue
                chosen = [choice.names, bool(settings.structure)]
            keys[name] = key_of(own.digest, chosen)
            if keys[name] not in self.lesions and own.are_there():
                jobs[keys[name]] = partial(guarded, list_lesions, *own.sources, settings)

        crashes = {}
        for key, result in workers.run(LOOKING, jobs, jobs.__getitem__):
            if isinstance(result, Crashed):
                crashes[key] = OutlinedLesions(problem=result.reason)
            elif isinstance(result, list):
                self.lesions[key] = OutlinedLesions(lesions=result)
            else:
                self.lesions[key] = OutlinedLesions(problem=result["refusal"])
        known = self.lesions | crashes
        return found | {name: known[key] for name, key in keys.items() if key in known}


def _lies_in(batch: Path, source: Source) -> bool:
    """Tell whether files are still in a batch. Those of the batch that it was copied from do not count."""
    return source.path.is_relative_to(batch) and source.exists()


def _were_deleted(known: PatientFiles, pair: ScanOutlinePair) -> bool:
    """Tell whether the pair is gone, and has the same file names as the one that was read earlier."""
    if pair.scan.exists() and pair.mask.exists():
        return False
    scan, mask = known.sources
    return scan.path.name == pair.scan.path.name and mask.path.name == pair.mask.path.name


def _digest_if_readable(source: Source) -> str:
    with suppress(InputError, OSError):
        if source.exists():
            return source.digest()
    return ""


def _file_stamps(path: Path) -> list[tuple[str, int, int, int]]:
    """Give the name, the size and the times of a file, or of every file in a folder."""
    files = with_voxel_file(path)
    if path.is_dir():
        files = sorted(path.rglob("*"))
    stamps = []
    for file in files:
        if file.is_file():
            status = file.stat()
            stamps.append((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamps
