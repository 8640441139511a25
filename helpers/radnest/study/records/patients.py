"""This module knows each patient's state in a study: whether they take part, and what is done for them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from statistics import median_low

from radnest.cohort.counting import A_COPY, A_COPY_UNDER_ANOTHER_ID, NOT_IN_EVERY_FILE
from radnest.cohort.loading import Cohort
from radnest.cohort.recognition import PresentRows
from radnest.errors import InputError, counted
from radnest.imaging.modality import map_level, scale_misfit
from radnest.imaging.preparation.prepared import Prepared
from radnest.learning.validation.limits import for_outcome
from radnest.measuring.scan import EXTRACT_ALGORITHM
from radnest.measuring.sequences import labelled_remark, protocol_for_sequence, with_sequences_named
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.study.records.exclusions import RowFinder, UserExclusions
from radnest.study.records.inputs import Inputs
from radnest.study.records.joining import JoinedCohort
from radnest.study.records.late_scans import DatedScan, late_scan_problem
from radnest.study.records.modalities import CohortModalities, settle_modalities
from radnest.study.records.same_scans import as_one_patient
from radnest.study.records.scan_keys import ScanKeyMaker
from radnest.study.store.batches import Store
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of
from radnest.study.store.measurements import ReaderResults, ScanKey


def is_synthetic(ids: Iterable[str]) -> bool:
    """Tell whether any patient is invented. Their IDs show it, wherever their files are taken."""
    return any(name.upper().startswith("SYNTHETIC") for name in ids)


class ExclusionStage(StrEnum):
    """This says where a patient left the study. The stages are in the order of the flow diagram."""

    NO_ROW = "no row in the sheet"
    NOT_JOINED = "no row in one of the joined files"
    COPY = "a repeated row"
    NO_OUTCOME = "no usable outcome"
    NO_SCAN = "no scan"
    BY_USER = "left out by the investigator"
    UNUSABLE = "scan or outline unusable"


@dataclass(frozen=True)
class Exclusion:
    """This says where and why one patient left the study."""

    stage: ExclusionStage
    reason: str


class Patients:
    """These are a study's patients under one protocol. A patient's `name` is their row's ID in the sheet."""

    def __init__(self, folder: Folder, protocol: Protocol, inputs: Inputs, joined: JoinedCohort) -> None:
        self.folder = folder
        self.inputs = inputs
        self.joined = joined
        self.with_scans = joined.with_scans
        scan_of_row = joined.former_scans | {name: files.row_digest for name, files in joined.files.items()}
        self.present = PresentRows(joined.cohort, joined.with_scans, scan_of_row)
        self.by_the_user = UserExclusions(inputs, RowFinder(self.present, folder))
        self._protocol_as_given = protocol
        self._usual_map_levels: dict[str, float] = {}
        self._dated_scans: dict[str, DatedScan] = {}
        self._linked_cohort: Cohort | None = None

    @property
    def cohort(self) -> Cohort:
        """The sheet's rows, in which those with the same prepared scan are one patient's."""
        if self._linked_cohort is None:
            self.link_same_scans()
        return self._linked_cohort or self.joined.cohort

    def link_same_scans(self) -> list[str]:
        """Make one patient of rows whose prepared scans have the same voxels, and say who they are."""
        fingerprints = []
        with suppress(InputError):  # The sequences may still have to be named.
            for name in self.joined.files:
                for sequence in self.summary(name).get("sequences", {}).values():
                    fingerprints.append((name, sequence.get("fingerprint", "")))
        self._linked_cohort, notes = as_one_patient(self.joined.cohort, fingerprints, "the same scan")
        return notes

    @cached_property
    def protocol(self) -> Protocol:
        """The study's protocol, with the sequences named if all were asked for, each one's modality, and
        models that suit the kind of outcome.
        """
        protocol = for_outcome(self._protocol_with_sequences, self.joined.cohort.outcome_kind)
        if not self.with_scans:
            return protocol
        return protocol.model_copy(update={"scans": protocol.scans.with_modalities(self.modalities.by_label)})

    @cached_property
    def modalities(self) -> CohortModalities:
        """The modality of each sequence, and the patients whose scans have another."""
        return settle_modalities(self._protocol_with_sequences.scans, self.joined.files)

    @cached_property
    def sequence_protocols(self) -> dict[str, Protocol]:
        """The protocol by which each sequence is prepared and measured, by its label."""
        return {label: protocol_for_sequence(self.protocol, label) for label in self.protocol.scans.labels}

    @cached_property
    def _protocol_with_sequences(self) -> Protocol:
        series_by_patient = [files.sequences for files in self.joined.files.values() if not files.problem]
        return with_sequences_named(self._protocol_as_given, series_by_patient)

    @property
    def synthetic(self) -> bool:
        """Whether the study is marked as synthetic, for which one invented patient is enough."""
        return is_synthetic(self.cohort.rows.index)

    # Who takes part

    def included(self) -> list[str]:
        """Give those who take part, in the sheet's order. Those still to be prepared or measured count."""
        sheet_reasons = self.cohort.rows["reason"]
        return [name for name, reason in sheet_reasons.items() if not self._exclusion(name, reason)]

    def exclusions(self) -> dict[str, Exclusion]:
        """Give everyone who does not take part, with the reason."""
        exclusions = {}
        for name in self.joined.only_in_scans:
            exclusions[name] = Exclusion(ExclusionStage.NO_ROW, "The sheet has no row with this ID.")
        for name, sheet_reason in self.cohort.rows["reason"].items():
            exclusion = self._exclusion(name, sheet_reason)
            if exclusion:
                exclusions[name] = exclusion
        return exclusions

    def count(self, names: list[str]) -> str:
        """Say how many these rows are: "40 patients", or "99 cases from 33 patients"."""
        patients = counted(self._count_patients(names), "patient")
        if self.unit_of(names) == "patient":
            return patients
        return f"{len(names):,} cases from {patients}"

    def unit_of(self, names: list[str]) -> str:
        """Give the word for one of these rows: "patient", or "case" if any patient has several."""
        if self._count_patients(names) == len(names):
            return "patient"
        return "case"

    def _count_patients(self, names: list[str]) -> int:
        group_of = self.cohort.rows["group"].to_dict()
        return len({group_of[name] or name for name in names})

    def scan_problem(self, name: str) -> str:
        """Give the reason why the patient's files cannot be used, or "" if none is known."""
        if name not in self.joined.files:
            return ""
        problem = self.joined.files[name].problem or self.modalities.misfits.get(name)
        return (
            problem
            or self.first_reader.problem(name)
            or self._scale_problem(name)
            or self._date_problem(name)
        )

    def usual_map_levels(self) -> dict[str, float]:
        """Give, for each sequence that is a map, about how high its values reach in a tumour."""
        labels = [label for label, modality in self.modalities.by_label.items() if modality == "map"]
        if not labels or self._usual_map_levels:
            return self._usual_map_levels
        names = [name for name in self.first_reader.scan_keys if name not in self.modalities.misfits]
        prepared = [name for name in names if self.first_reader.has_images(name)]
        if not prepared:
            return {}
        usual = {}
        for label in labels:
            median = median_low(self._map_level(name, label) for name in prepared)
            usual[label] = float(f"{median:.1g}")  # A model holds this, so it is no patient's own value.
        if not any(map(self.first_reader.unprepared, names)):
            self._usual_map_levels = usual
        return usual

    def _map_level(self, name: str, label: str) -> float:
        return map_level(self.summary(name)["sequences"][label]["intensities"])

    def _scale_problem(self, name: str) -> str:
        if not self.first_reader.has_images(name):
            return ""
        for label, usual in self.usual_map_levels().items():
            misfit = scale_misfit(self._map_level(name, label), usual)
            if misfit:
                return labelled_remark(label, misfit)
        return ""

    def _date_problem(self, name: str) -> str:
        scan = self._dated_scan(name)
        if scan is None:
            return ""
        return late_scan_problem(scan, filter(None, map(self._dated_scan, self.joined.files)))

    def _dated_scan(self, name: str) -> DatedScan | None:
        """Give the dates of the patient's latest sequence, if it is prepared and both are known."""
        treated = self.joined.cohort.likely_treatment_dates.get(self.joined.sheet_rows.get(name, name))
        if treated and name not in self._dated_scans:
            sequences = self.summary(name).get("sequences", {}).values()
            days = [date.fromisoformat(sequence["day"]) for sequence in sequences if sequence.get("day")]
            if days:
                self._dated_scans[name] = DatedScan(max(days), treated)
        return self._dated_scans.get(name)

    def _exclusion(self, name: str, sheet_reason: str) -> Exclusion | None:
        if sheet_reason == NOT_IN_EVERY_FILE:
            return Exclusion(ExclusionStage.NOT_JOINED, sheet_reason)
        if sheet_reason in (A_COPY, A_COPY_UNDER_ANOTHER_ID):
            return Exclusion(ExclusionStage.COPY, sheet_reason)
        if sheet_reason:
            return Exclusion(ExclusionStage.NO_OUTCOME, sheet_reason)
        if self.with_scans and name not in self.joined.files:
            return Exclusion(ExclusionStage.NO_SCAN, "No scan with this ID was found.")
        if name in self.by_the_user.reasons:
            return Exclusion(ExclusionStage.BY_USER, self.by_the_user.reasons[name])
        problem = self.scan_problem(name)
        if problem:
            return Exclusion(ExclusionStage.UNUSABLE, problem)
        return None

    # What is done for them

    def summary(self, name: str) -> State:
        """Give what preparing the patient's scan found. It is empty while that is not done."""
        return self.first_reader.summary(name)

    def images(self, name: str, label: str | None = None) -> Prepared:
        """Give the patient's prepared scan: of the first sequence, unless another's label is given."""
        return self.first_reader.images(name, label or self.protocol.scans.labels[0])

    def measurement(self, name: str) -> State:
        """Give the patient's row of features. It is empty while that is not measured."""
        return self.first_reader.measurement(name)

    @cached_property
    def first_reader(self) -> ReaderResults:
        """The results for the study's own outlines."""
        return self._results_under(self._key_maker.first_reader_keys())

    @cached_property
    def second_reader(self) -> ReaderResults:
        """The results for a second reader's outlines, for the patients who have one."""
        return self._results_under(self._key_maker.second_reader_keys(self.first_reader.scan_keys))

    @cached_property
    def prepared(self) -> Store:
        """The store of prepared scans."""
        return Store(self.folder.path / "prepared")

    @cached_property
    def measured(self) -> Store:
        """The store of rows of features."""
        return Store(self.folder.path / "work/features")

    @cached_property
    def _key_maker(self) -> ScanKeyMaker:
        return ScanKeyMaker(self.joined, self.protocol, self.prepared)

    def _results_under(self, keys: dict[str, dict[str, ScanKey]]) -> ReaderResults:
        extraction_keys = {}
        for label, protocol in self.sequence_protocols.items():
            extraction_keys[label] = key_of(EXTRACT_ALGORITHM, protocol.extraction)
        return ReaderResults(keys, extraction_keys, self.prepared, self.measured)
