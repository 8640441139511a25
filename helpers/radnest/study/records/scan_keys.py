"""This module gives the keys under which patients' scans are prepared.

A key holds the content of the files, the settings of preparing, and the series and the structures that were
really chosen from those files. It does not hold the spellings that chose them. So a spelling that is added
for a later batch of patients does not call for an earlier batch's files, which may be deleted by then.
"""

from collections.abc import Container
from functools import partial

from radnest.imaging.inventory.catalogue import ScanChoice, choose_from
from radnest.measuring.scan import PREPARE_ALGORITHM
from radnest.measuring.sequences import protocol_for_sequence
from radnest.migrations.study import preparation_key_in_use
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.keyed import keyed_settings
from radnest.protocol.scans import IN_OWN_UNIT, ScanSettings
from radnest.study.records.joining import JoinedCohort
from radnest.study.records.patient_files import PatientFiles
from radnest.study.store.keys import key_of
from radnest.study.store.measurements import ScanKey

_SETTINGS_WITH_SPELLINGS = ("structure", "sequence", "brain", "rim")


class ScanKeyMaker:
    """This makes the keys for one protocol. `prepared` holds the keys of what is already stored."""

    def __init__(self, joined: JoinedCohort, protocol: Protocol, prepared: Container[str]) -> None:
        self._joined = joined
        self._prepared = prepared
        self._preparations = {label: _preparation_of(protocol, label) for label in protocol.scans.labels}
        self._settings = {label: protocol.scans.of_sequence(label) for label in protocol.scans.labels}
        self._other_scan_settings = keyed_settings(protocol.scans)
        for name in _SETTINGS_WITH_SPELLINGS:
            del self._other_scan_settings[name]

    def first_reader_keys(self) -> dict[str, dict[str, ScanKey]]:
        """Give the keys for the study's own outlines, by patient and then by the sequence's label."""
        keys: dict[str, dict[str, ScanKey]] = {}
        for name, files in self._joined.files.items():
            if not files.problem:
                keys[name] = {label: self._first_key(files, label) for label in self._settings}
        return keys

    def second_reader_keys(self, first_keys: dict[str, dict[str, ScanKey]]) -> dict[str, dict[str, ScanKey]]:
        """Give the keys for a second reader's outlines, for the patients who have one."""
        keys: dict[str, dict[str, ScanKey]] = {}
        for name, by_label in first_keys.items():
            if name in self._joined.second_outlines:
                keys[name] = {label: self._second_key(name, label, key) for label, key in by_label.items()}
        return keys

    def _first_key(self, files: PatientFiles, label: str) -> ScanKey:
        settings = self._settings[label]
        key_by_spellings = partial(self._key_by_spellings, files, label)
        if files.catalogue is None:
            key = key_by_spellings(settings)
            remarks = None
        else:
            choice = choose_from(files.catalogue, settings, *files.sources)
            chosen = [choice.names, self._other_scan_settings]
            key = key_of(PREPARE_ALGORITHM, files.row_digest, chosen, self._preparations[label])
            remarks = _remarks_of(choice)

        key_in_use = preparation_key_in_use(key, key_by_spellings, settings, files, self._prepared)
        if key_in_use != key:
            remarks = None
        return ScanKey(key_in_use, (files.digest,), remarks)

    def _key_by_spellings(self, files: PatientFiles, label: str, settings: ScanSettings) -> str:
        """Give the key for files of which it is not known what the spellings choose from them."""
        in_order = settings.model_copy(update={"structure": tuple(sorted(settings.structure))})
        drawings = sorted(drawing.checksum for drawing in files.drawings)
        return key_of(PREPARE_ALGORITHM, files.row_digest, in_order, self._preparations[label], *drawings)

    def _second_key(self, name: str, label: str, first: ScanKey) -> ScanKey:
        """Add the second outline, and what is chosen from it, to the key of the patient's first outline."""
        outline = self._joined.second_outlines[name]
        catalogue = self._joined.second_catalogues[name]
        settings = self._settings[label]
        digests = (*first.digests, outline.digest)
        if first.choice_remarks is None:  # The first key holds the spellings themselves.
            return ScanKey(key_of(first.key, outline.digest), digests, None)
        if catalogue is None:
            return ScanKey(key_of(first.key, outline.digest, settings), digests, None)

        scan, _ = self._joined.files[name].sources
        choice = choose_from(catalogue, settings, scan, outline.source)
        return ScanKey(key_of(first.key, outline.digest, choice.names), digests, _remarks_of(choice))


def _preparation_of(protocol: Protocol, label: str) -> State:
    """Give all that decides how one sequence is prepared."""
    preparation = keyed_settings(protocol_for_sequence(protocol, label).preparation)
    modality = protocol.scans.modality_of(label)
    if modality in IN_OWN_UNIT:
        preparation["modality"] = modality
    return preparation


def _remarks_of(choice: ScanChoice) -> State:
    return {"notes": choice.notes, "flags": choice.flags, "refusal": choice.refusal}
