"""Each patient's state in a study: what is done for them, and whether they take part."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from radnest.imaging.preparation.prepared import Prepared
from radnest.measure import EXTRACT_ALGORITHM, PREPARE_ALGORITHM
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.scans import ScanSettings
from radnest.study.enrolment import Enrolment
from radnest.study.folder import Folder
from radnest.study.inputs import Inputs
from radnest.study.keys import key_of
from radnest.study.roster import Files
from radnest.study.spellings import equivalent_choices
from radnest.study.store import Store


def is_synthetic(ids: Iterable[str]) -> bool:
    """Invented patients are known by their IDs, wherever their files are taken. One marks the whole study."""
    return any(name.upper().startswith("SYNTHETIC") for name in ids)


class Stage(StrEnum):
    """Where a patient left the study, in the order of the flow diagram."""

    NO_ROW = "no row in the sheet"
    NO_OUTCOME = "no usable outcome"
    NO_SCAN = "no scan"
    BY_USER = "left out by the investigator"
    UNUSABLE = "scan or outline unusable"


@dataclass(frozen=True)
class Exclusion:
    stage: Stage
    reason: str


class Patients:
    def __init__(self, folder: Folder, protocol: Protocol, inputs: Inputs, enrolment: Enrolment) -> None:
        self.folder, self.protocol, self.inputs, self.enrolment = folder, protocol, inputs, enrolment
        self.cohort = enrolment.cohort
        self.failures: dict[str, str] = {}
        """What went wrong in this run for reasons that may pass, and so is tried again in the next."""
        self._read: dict[str, State] = {}

    @cached_property
    def preparation_keys(self) -> dict[str, str]:
        files = self.enrolment.files
        return {name: self._preparation_key(found) for name, found in files.items() if not found.problem}

    @cached_property
    def extraction_keys(self) -> dict[str, str]:
        settings = key_of(EXTRACT_ALGORITHM, self.protocol.extraction)
        return {name: key_of(key, settings) for name, key in self.preparation_keys.items()}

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
        """What preparing found, or its `refusal`. Empty while it is not done."""
        key = self.preparation_keys.get(name, "")
        if key not in self._read and key in self.prepared:
            self._read[key] = self.prepared[key]
        return self._read.get(key, {})

    def images_key(self, name: str) -> str:
        return f"{self.preparation_keys[name]}-images"

    def images(self, name: str) -> Prepared:
        return Prepared.from_state(self.prepared[self.images_key(name)])

    def measurement(self, name: str) -> State:
        key = self.extraction_keys.get(name, "")
        if key not in self._read and key in self.measured:
            state = self.measured[key]
            if "columns" in state:  # One copy of the names serves thousands of patients.
                state["columns"] = [sys.intern(column) for column in state["columns"]]
            self._read[key] = state
        return self._read.get(key, {})

    def exclusions(self) -> dict[str, Exclusion]:
        strays = {
            name: Exclusion(Stage.NO_ROW, "The sheet has no row with this ID.")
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
        refusal = self.summary(name).get("refusal") or self.measurement(name).get("refusal")
        return (files and files.problem) or refusal or self.failures.get(name, "")

    def _preparation_key(self, files: Files) -> str:
        """A spelling added for a later batch does not call for an earlier batch's files, if they are gone."""

        def key_for(settings: ScanSettings) -> str:
            spellings = settings.model_copy(update={"structure": tuple(sorted(settings.structure))})
            return key_of(PREPARE_ALGORITHM, files.digest, spellings, self.protocol.preparation)

        key = key_for(self.protocol.scans)
        if key in self.prepared or files.are_there():
            return key
        earlier = map(key_for, equivalent_choices(self.protocol.scans, files.structures, files.sequences))
        return next((other for other in earlier if f"{other}-images" in self.prepared), key)

    def _exclusion(self, name: str, sheet_reason: str) -> Exclusion | None:
        if sheet_reason:
            return Exclusion(Stage.NO_OUTCOME, sheet_reason)
        if self.enrolment.with_scans and name not in self.enrolment.files:
            return Exclusion(Stage.NO_SCAN, "No scan with this ID was found.")
        if name in self.inputs.excluded:
            return Exclusion(Stage.BY_USER, self.inputs.excluded[name])
        problem = self.scan_problem(name)
        return Exclusion(Stage.UNUSABLE, problem) if problem else None
