"""This module takes the names that could identify someone out of a protocol that is to leave its study."""

import re
from collections.abc import Sequence

import pandas as pd

from radnest.cohort.columns.dictionary import ColumnMeaning, dictionary_table
from radnest.cohort.columns.header_cues import says_after_treatment
from radnest.cohort.loading import Cohort
from radnest.cohort.reading.headers import header_key
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.imaging.files.filenames import has_only_usual_words
from radnest.imaging.inventory.choosing import normalise_name
from radnest.protocol import Protocol
from radnest.protocol.scans import label_of
from radnest.study.records.patients import Patients
from radnest.study.sharing.picked_rows import shareable_choice_of_rows

NamesByPatient = list[list[str]]
"""For each patient, the names of the structures or of the series in their files."""


def without_private_names(protocol: Protocol, patients: Patients) -> Protocol:
    """Give the protocol without the names of the workbook's tabs, and without rare names from the scans.

    A structure or a series that few patients have may be named after one of them, as in "GTV Smith". So a
    spelling stays only if enough patients' files have it, or if it is made of usual words, as "GTV_2" is.
    """
    structures, series = _names_in_the_files(patients)
    scans = protocol.scans
    changes: dict[str, object] = {"table.sheet": None, "table.volumes_sheet": None, "table.day_zero": None}
    changes.update(_without_private_columns(protocol, patients))
    for setting in ("structure", "brain", "rim"):
        changes[f"scans.{setting}"] = _harmless(getattr(scans, setting), structures)
    if not scans.wants_all:
        changes["scans.sequence"] = _harmless_sequences(protocol, series)
    return protocol.changed(changes)


def shareable_columns(cohort: Cohort) -> pd.DataFrame:
    """Give columns.csv without the columns that identify, and with only the common categories."""
    shown = []
    for meaning in cohort.dictionary:
        if not _is_private(meaning):
            shown.append(meaning.model_copy(update={"values": _common_values(meaning, cohort)}))
    return dictionary_table(shown)


def _common_values(meaning: ColumnMeaning, cohort: Cohort) -> dict[str, str]:
    """Give the common categories as they are read. A spelling of one may be a single patient's."""
    categories = cohort.recipe.meaning(meaning.name).categories
    return {category: category for category in categories}


def _is_private(meaning: ColumnMeaning) -> bool:
    """Tell whether a column identifies people. The user may have left it out without saying why."""
    if meaning.role in ("id", "patient", "identifier", "path"):
        return True
    stays_out_by_itself = meaning.role == "unused" and meaning.entry == "doubtful"
    return stays_out_by_itself and not says_after_treatment(meaning.header)


def _without_private_columns(protocol: Protocol, patients: Patients) -> dict[str, object]:
    """Give the changes that drop what was said and found of identifiers, and rows that were picked by one."""
    private = {header_key(meaning.header) for meaning in patients.cohort.dictionary if _is_private(meaning)}
    table = protocol.table.model_dump(mode="json")
    for entry in table["dictionary"].values():
        values = entry.get("values", {}).items()
        entry["values"] = {value: said for value, said in values if value in patients.cohort.harmless_values}
    changes: dict[str, object] = {"table.proposed": {}, "table.kept_readings": {}}
    changes["table.leave_out"] = [name for name in table["leave_out"] if header_key(name) not in private]
    table["keep_rows"] = shareable_choice_of_rows(protocol.table, patients)
    for setting in ("dictionary", "keep_rows"):
        entries = table[setting].items()
        changes[f"table.{setting}"] = {
            name: entry for name, entry in entries if header_key(name) not in private
        }
    return changes


def _names_in_the_files(patients: Patients) -> tuple[NamesByPatient, NamesByPatient]:
    """Give the names of the structures, and those of the series. A patient's lesions count together."""
    groups = patients.cohort.rows["group"]
    structures: dict[str, list[str]] = {}
    series: dict[str, list[str]] = {}
    for name, files in patients.joined.files.items():
        patient = groups.get(name) or name
        structures.setdefault(patient, []).extend(files.structures)
        series.setdefault(patient, []).extend(files.sequences)
    return list(structures.values()), list(series.values())


def _harmless_sequences(protocol: Protocol, series: NamesByPatient) -> list[str]:
    """Give the entries of `scans.sequence` with their harmless spellings. Each keeps its label."""
    entries = []
    for label, entry in zip(protocol.scans.labels, protocol.scans.sequence, strict=False):
        (all_spellings,) = protocol.scans.of_sequence(label).sequence
        spellings = all_spellings.split("|")
        harmless = _harmless(spellings, series)
        if harmless == spellings:
            entries.append(entry)
        elif label:
            entries.append(f"{label_of(entry)}={'|'.join(harmless) or label}")
        elif harmless:
            entries.append("|".join(harmless))
    return entries


def _harmless(spellings: Sequence[str], names_by_patient: NamesByPatient) -> list[str]:
    kept = []
    for spelling in spellings:
        patient_count = sum(_occurs_in(spelling, names) for names in names_by_patient)
        is_numbered = re.search(r" #\d+$", spelling)  # One patient's "T1 #2" says nothing about another's.
        if patient_count >= FEWEST_PATIENTS or (has_only_usual_words(spelling) and not is_numbered):
            kept.append(spelling)
    return kept


def _occurs_in(spelling: str, names: list[str]) -> bool:
    """Tell whether all the text of a spelling, apart from any wildcards, is found in these names."""
    text = normalise_name("|".join(names))
    return all(part in text for part in normalise_name(spelling).split("*"))
