"""Settings that say what to read from a patient's files.

An entry of `sequence` such as ``T1C=T1+C|t1_gd`` has two parts. Its *label*, T1C, begins the names of that
sequence's columns. Its *spellings* are the names under which it is looked for among a patient's files. An
entry without ``=`` is all spellings, and its label is the letters and digits of the first one.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from radnest.errors import InputError, listing
from radnest.protocol.section import Settings

MODALITY_WORDS = {"mr": "MRI", "ct": "CT", "pet": "PET", "map": "a quantitative map"}
IN_OWN_UNIT = ("ct", "pet", "map")
"""The modalities whose values have a unit."""
AS_STORED = "stored"
"""This stands in place of a modality where values are read as stored, and no setting follows from them."""

_ALL = "all"
_LABELLED_ENTRY = re.compile(r"\s*(?P<label>[A-Za-z0-9]+)\s*=\s*(?P<spellings>\S.*)")
_UNUSABLE_LABELS = {"", "rim", "edge", "2d", "original"}
"""At the start of a column's name, these words already mean a region or a filter."""


class ScanSettings(Settings):
    """These settings say which series and which outlines are read from each patient's files."""

    structure: tuple[str, ...] = ()
    """The names or label values of the outlines to measure, in which `*` stands for any text. If a patient
    has several of them, they are joined."""
    sequence: tuple[str, ...] = ()
    """The series to measure, each written as `T1C` or `T1C=spelling|spelling`; or `all` for every sequence
    that the cohort has."""
    lesions: Literal["together", "largest", "each"] = "together"
    """What to measure when an outline falls into separate pieces. `each` gives a row to each piece, or to
    each of several structures."""
    visit: Literal["planning", "latest"] = "planning"
    """Which visit to measure where a patient's DICOM files hold several with outlines, and the sheet's
    treatment date does not settle it: the earliest, taken for the `planning` scan, or the `latest`."""
    brain: tuple[str, ...] = ()
    """The names that the brain's mask has among a patient's outlines. The rim and the edge keep within it."""
    rim: tuple[str, ...] = ()
    """The names that an edited rim has among a patient's outlines. It replaces the automatic rim."""
    modality: tuple[str, ...] = ()
    """What the scans are, for files that do not say: `mr`, `ct`, `pet` or `map`, or `ADC=map` for one of
    several sequences. With `stored`, values are read as they are stored, and no setting follows from the
    modality. When empty, the files decide."""
    per_modality: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """The settings of `preparation` and `extraction` that differ for one modality, as in
    `{pet: {extraction.bin_width: 0.5}}`."""
    keep_settings: tuple[str, ...] = ()
    """The settings that hold for every modality although they have the preset's value. One that you set with
    `--set` is entered here by itself."""

    @property
    def wants_all(self) -> bool:
        """Tell whether every sequence of the cohort is asked for."""
        return len(self.sequence) == 1 and _means_all(self.sequence[0])

    @property
    def spellings(self) -> str | None:
        """Give the spellings of the first sequence, separated by `|`, or None if no sequence is named."""
        if not self.sequence or self.wants_all:
            return None
        return _spellings_of(self.sequence[0])

    @property
    def labels(self) -> list[str]:
        """Give the label of each sequence. A lone sequence needs none, so its label is empty."""
        if len(self.sequence) <= 1:
            return [""]
        return [label_of(entry) for entry in self.sequence]

    def of_sequence(self, label: str) -> Self:
        """Give the settings that read just the sequence with this label.

        They do not depend on which other sequences are measured, so its stored features stay valid when
        another one is added.
        """
        entry = self.spellings
        if label:
            entry = self.sequence[self.labels.index(label)]
        own: dict[str, tuple[str, ...]] = {"sequence": (), "modality": ()}
        if entry:
            own["sequence"] = (_spellings_of(entry),)
        if self.modality_of(label):
            own["modality"] = (self.modality_of(label),)
        return self.model_copy(update=own)

    def modality_of(self, label: str) -> str:
        """Give the modality that is set for the sequence with this label, or "" if none is."""
        labels = [label_of(entry).casefold() for entry in self.sequence]
        wanted = label.casefold()
        if not label and labels:
            wanted = labels[0]

        modality_by_label = {}
        for entry in self.modality:
            named, _, modality = entry.rpartition("=")
            if named and named.casefold() not in labels and not self.wants_all:
                raise InputError(
                    f"The modality is given as {entry}, but no sequence is called {named} (--sequence)."
                )
            modality_by_label[named.casefold()] = modality
        return modality_by_label.get(wanted) or modality_by_label.get("", "")

    def with_modalities(self, modality_by_label: Mapping[str, str]) -> Self:
        """Give the settings with a modality for each sequence. One that holds for all needs no label."""
        modalities = set(modality_by_label.values())
        if len(modalities) == 1 and len(modality_by_label) >= len(self.labels):
            return self.model_copy(update={"modality": tuple(modalities)})
        entries = [f"{label}={modality}".removeprefix("=") for label, modality in modality_by_label.items()]
        return self.model_copy(update={"modality": tuple(entries)})

    def with_other_spellings(self, entries: Sequence[str]) -> list[str]:
        """Give the entries for the same sequences, under the names that other files give them.

        This serves a model that is used on new scans. Its labels stay, since its columns are named by them.
        A sequence that `entries` does not mention keeps its spellings, and `all` changes nothing.
        """
        labels = self.labels
        if len(labels) == 1:
            if len(entries) > 1:
                raise InputError("This model was trained on one sequence. Name just that one (--sequence).")
            if not entries or _means_all(entries[0]):
                return list(self.sequence)
            return list(entries)

        folded_labels = [label.casefold() for label in labels]
        respelt = list(self.sequence)
        for entry in entries:
            if _means_all(entry):
                continue
            folded_label = label_of(entry).casefold()
            if folded_label not in folded_labels:
                raise InputError(
                    f"This model measures {listing(labels)}. Say which of them {entry} is, "
                    f"as in --sequence '{labels[0]}={_spellings_of(entry)}'."
                )
            position = folded_labels.index(folded_label)
            respelt[position] = f"{labels[position]}={_spellings_of(entry)}"
        return respelt

    @field_validator("sequence", "modality", mode="before")
    @classmethod
    def _accept_a_lone_entry(cls, given: Any) -> Any:
        if isinstance(given, str | int) and given != "":
            return [given]
        return given or ()

    @field_validator("modality")
    @classmethod
    def _check_the_modalities(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        modality_by_label: dict[str, str] = {}
        for entry in entries:
            named, _, word = entry.rpartition("=")
            modality = word.strip().casefold().replace("mri", "mr")
            if modality not in (*MODALITY_WORDS, AS_STORED):
                raise ValueError("it should be mr, ct, pet, map or stored")
            if modality_by_label.setdefault(label_of(named), modality) != modality:
                raise ValueError("say which sequence each modality belongs to, as in CT=ct, PET=pet")
        return tuple(f"{label}={word}".removeprefix("=") for label, word in modality_by_label.items())

    @field_validator("per_modality")
    @classmethod
    def _check_the_settings_of_each_modality(
        cls, given: dict[str, dict[str, Any]]
    ) -> dict[str, dict[str, Any]]:
        for modality, changes in given.items():
            if modality not in MODALITY_WORDS:
                raise ValueError(f"{modality} is none of mr, ct, pet and map")
            for name in changes:
                if not name.startswith(("preparation.", "extraction.")):
                    raise ValueError(f"{name} is no setting of preparation or extraction")
        return given

    @field_validator("sequence")
    @classmethod
    def _check_that_labels_differ(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        if len(entries) <= 1:
            return entries
        labels = {label_of(entry).casefold() for entry in entries}
        if _ALL in labels:
            raise ValueError("all cannot be listed beside other sequences")
        if len(labels - _UNUSABLE_LABELS) < len(entries):
            raise ValueError(
                "each sequence needs its own name of letters and digits for its columns, "
                "which can be given as in T1C=T1+C"
            )
        return entries


def label_of(entry: str) -> str:
    """Give the label of an entry of `sequence`: T1C for both ``T1C=t1_gd`` and ``T1+C|t1_gd``."""
    labelled = _LABELLED_ENTRY.fullmatch(entry)
    if labelled:
        return labelled["label"]
    first_spelling = entry.split("|")[0]
    return re.sub(r"[^A-Za-z0-9]", "", first_spelling)


def _spellings_of(entry: str) -> str:
    labelled = _LABELLED_ENTRY.fullmatch(entry)
    if labelled:
        return labelled["spellings"]
    return entry


def _means_all(entry: str) -> bool:
    return entry.casefold() == _ALL
