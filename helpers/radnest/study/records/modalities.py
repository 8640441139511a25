"""This module settles the modality of each of a study's sequences, and finds the scans that do not fit it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from radnest.errors import listing
from radnest.imaging.inventory.catalogue import chosen_modality
from radnest.imaging.modality import (
    LIKE_CT,
    modality_misfit,
    modality_option,
    modality_taken_for,
    stated_by_label,
    taken_for_mri_advice,
)
from radnest.measuring.sequences import labelled_remark
from radnest.protocol.scans import AS_STORED, MODALITY_WORDS, ScanSettings
from radnest.study.records.patient_files import PatientFiles


@dataclass(frozen=True)
class CohortModalities:
    """This is what the user's settings and the patients' files say of the modalities."""

    by_label: dict[str, str]
    misfits: dict[str, str]
    """For each patient who has a scan of another modality, the reason why it is not used."""
    remarks: list[str]
    """A sentence for each sequence that is not simply known to be MRI."""
    guessed: list[str]
    """The labels of the sequences that are taken for MRI only because their files do not say."""


def settle_modalities(settings: ScanSettings, files: Mapping[str, PatientFiles]) -> CohortModalities:
    """Take each sequence for what the user says, or else for what most patients' files are."""
    settled = CohortModalities({}, {}, [], [])
    found_by_label = {}
    for label in settings.labels:
        found_by_label[label] = _found_by_patient(settings.of_sequence(label), files)
    usual_by_label = {label: _usual_finding(found) for label, found in found_by_label.items()}

    for label, stated in stated_by_label(settings, usual_by_label).items():
        found = found_by_label[label]
        commonest = _commonest_modality(found, files)
        modality = stated or commonest
        settled.by_label[label] = modality

        for name, one in found.items():
            # What the user says of the cohort does not cover the odd CT among its scans.
            is_an_odd_ct = one == LIKE_CT and commonest != "ct"
            is_stated = bool(stated) and not is_an_odd_ct
            misfit = modality_misfit(one, modality, is_stated, "the study measures", label)
            if misfit:
                settled.misfits.setdefault(name, labelled_remark(label, misfit))

        findings = Counter(found.values())
        if modality == "mr" and not stated and findings[""] > findings["mr"]:
            settled.guessed.append(label)
        elif modality not in ("mr", AS_STORED):
            remark = f"Each scan is measured as {MODALITY_WORDS[modality]}."
            settled.remarks.append(labelled_remark(label, remark))
        if modality == "mr" and commonest == "ct":
            option = modality_option(label, "ct")
            remark = f"Most scans seem to be CT, but the study is set to measure MRI. For CT, say {option}."
            settled.remarks.append(labelled_remark(label, remark))

    if settled.guessed:
        advice = taken_for_mri_advice(settled.guessed[-1])
        remark = f"The files do not say what kind of scans they are, so they are {advice}"
        settled.remarks.append(labelled_remark(listing(settled.guessed), remark))
    return settled


def _usual_finding(found: Mapping[str, str]) -> str:
    """Give the modality that the patients' files show most often, or "" if more of them do not say."""
    counts = Counter(modality_taken_for(one) for one in found.values() if one)
    counts[""] = list(found.values()).count("")
    return max(sorted(counts), key=lambda modality: counts[modality])


def _commonest_modality(found: Mapping[str, str], files: Mapping[str, PatientFiles]) -> str:
    """Give the modality as which most patients would be measured if the user named none."""
    counts = Counter(modality_taken_for(one) for one in found.values())
    for own in files.values():
        if own.catalogue is None and not own.problem:
            counts["mr"] += 1  # It was prepared as MRI, and a later batch must fit that.
    return max(sorted(counts), key=lambda modality: counts[modality], default="mr")


def _found_by_patient(settings: ScanSettings, files: Mapping[str, PatientFiles]) -> dict[str, str]:
    """Give what is found of the series that the settings choose, for the patients of whom that is known."""
    found = {}
    for name, own in files.items():
        if own.catalogue is None or own.problem:
            continue
        modality = chosen_modality(own.catalogue, settings, own.sources[0])
        if modality is not None:
            found[name] = modality
    return found
