"""Each patient's state in a study: what is done for them, and whether they take part."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.scan import EXTRACT_ALGORITHM, PREPARE_ALGORITHM
from radnest.measuring.sequences import with_sequences_named
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.scans import ScanSettings
from radnest.study.records.enrolment import Enrolment
from radnest.study.records.inputs import Inputs
from radnest.study.records.scan_files import Files
from radnest.study.spellings import equivalent_choices
from radnest.study.store.batches import Store
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of
from radnest.study.store.measurements import Reading, images_key


def is_synthetic(ids: Iterable[str]) -> bool:
    """Invented patients are known by their IDs, wherever their files are taken. One marks the whole study."""
    return any(name.upper().startswith("SYNTHETIC") for name in ids)


class ExclusionStage(StrEnum):
    """Where a patient left the study, in the order of the flow diagram."""

    NO_ROW = "no row in the sheet"
    NO_OUTCOME = "no usable outcome"
    NO_SCAN = "no scan"
    BY_USER = "left out by the investigator"
    UNUSABLE = "scan or outline unusable"


@dataclass(frozen=True)
class Exclusion:
    stage: ExclusionStage
    reason: str


class Patients:
    def __init__(self, folder: Folder, protocol: Protocol, inputs: Inputs, enrolment: Enrolment) -> None:
        self.folder, self.inputs, self.enrolment = folder, inputs, enrolment
        self._asked_for = protocol
        self.cohort = enrolment.cohort

    @cached_property
    def protocol(self) -> Protocol:
        """With the sequences named, where all were asked for."""
        held = [files.sequences for files in self.enrolment.files.values() if not files.problem]
        return with_sequences_named(self._asked_for, held)

    @cached_property
    def first(self) -> Reading:
        """Of the study's own outlines."""
        scans = self.protocol.scans
        settings = {label: scans.of_sequence(label) for label in scans.labels}
        keys = {
            name: {label: self._preparation_key(files, own) for label, own in settings.items()}
            for name, files in self.enrolment.files.items()
            if not files.problem
        }
        return Reading(keys, self._extraction, self.prepared, self.measured)

    @cached_property
    def second(self) -> Reading:
        """Of a second reader's outlines, for the patients who have one."""
        keys = {
            name: {label: key_of(key, self.enrolment.second[name].digest) for label, key in own.items()}
            for name, own in self.first.preparation_keys.items()
            if name in self.enrolment.second
        }
        return Reading(keys, self._extraction, self.prepared, self.measured)

    @property
    def _extraction(self) -> str:
        return key_of(EXTRACT_ALGORITHM, self.protocol.extraction)

    @cached_property
    def prepared(self) -> Store:
        return Store(self.folder.path / "prepared")

    @cached_property
    def measured(self) -> Store:
        return Store(self.folder.path / "work/features")

    @property
    def synthetic(self) -> bool:
        return is_synthetic(self.cohort.rows.index)

    def summary(self, name: str) -> State:
        return self.first.summary(name)

    def images(self, name: str, label: str | None = None) -> Prepared:
        """Of the first sequence, unless another's label is given."""
        return self.first.images(name, label or self.protocol.scans.labels[0])

    def measurement(self, name: str) -> State:
        return self.first.measurement(name)

    def exclusions(self) -> dict[str, Exclusion]:
        strays = {
            name: Exclusion(ExclusionStage.NO_ROW, "The sheet has no row with this ID.")
            for name in self.enrolment.strays
        }
        found = {name: self._exclusion(name, reason) for name, reason in self.cohort.rows["reason"].items()}
        return strays | {name: exclusion for name, exclusion in found.items() if exclusion}

    def included(self) -> list[str]:
        """In the sheet's order. Those whose scans are still to be processed count."""
        return [
            name for name, reason in self.cohort.rows["reason"].items() if not self._exclusion(name, reason)
        ]

    def scan_problem(self, name: str) -> str:
        files = self.enrolment.files.get(name)
        return (files.problem or self.first.problem(name)) if files else ""

    def _preparation_key(self, files: Files, scans: ScanSettings) -> str:
        """A spelling added for a later batch does not call for an earlier batch's files, if they are gone."""

        def key_for(settings: ScanSettings) -> str:
            spellings = settings.model_copy(update={"structure": tuple(sorted(settings.structure))})
            return key_of(PREPARE_ALGORITHM, files.digest, spellings, self.protocol.preparation)

        key = key_for(scans)
        if key in self.prepared or files.are_there():
            return key
        earlier = map(key_for, equivalent_choices(scans, files.structures, files.sequences))
        return next((other for other in earlier if images_key(other) in self.prepared), key)

    def _exclusion(self, name: str, sheet_reason: str) -> Exclusion | None:
        if sheet_reason:
            return Exclusion(ExclusionStage.NO_OUTCOME, sheet_reason)
        if self.enrolment.with_scans and name not in self.enrolment.files:
            return Exclusion(ExclusionStage.NO_SCAN, "No scan with this ID was found.")
        if name in self.inputs.excluded:
            return Exclusion(ExclusionStage.BY_USER, self.inputs.excluded[name])
        problem = self.scan_problem(name)
        return Exclusion(ExclusionStage.UNUSABLE, problem) if problem else None
