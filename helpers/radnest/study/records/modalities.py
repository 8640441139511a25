"""This module settles the modality of each of a study's sequences, and finds the scans that do not fit it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from radnest.imaging.inventory.catalogue import chosen_modality
from radnest.imaging.modality import LIKE_CT, modality_misfit, modality_taken_for
from radnest.measuring.sequences import labelled_remark
from radnest.protocol.scans import AS_STORED, MODALITY_WORDS, ScanSettings
from radnest.study.records.scan_files import PatientFiles

_TAKEN_FOR_MRI = "The files do not say what kind of scans they are, so they are taken for MRI (--modality)."
_CT_TAKEN_FOR_MRI = "Most scans seem to be CT, but the study is set to measure MRI (--modality)."


@dataclass(frozen=True)
class CohortModalities:
    """This is what the user's settings and the patients' files say of the modalities."""

    by_label: dict[str, str]
    misfits: dict[str, str]
    """For each patient who has a scan of another modality, the reason why it is not used."""
    remarks: list[str]
    """A sentence for each sequence that is not simply known to be MRI."""


def settle_modalities(settings: ScanSettings, files: Mapping[str, PatientFiles]) -> CohortModalities:
    """Take each sequence for what the user says, or else for what most patients' files are."""
    settled = CohortModalities({}, {}, [])
    for label in settings.labels:
        found = _found_by_patient(settings.of_sequence(label), files)
        counts = Counter(modality_taken_for(one) for one in found.values())
        for own in files.values():
            if own.catalogue is None and not own.problem:
                counts["mr"] += 1  # It was prepared as MRI, and a later batch must fit that.
        commonest = max(sorted(counts), key=lambda modality: counts[modality], default="mr")
        stated = settings.modality_of(label)
        modality = stated or commonest
        settled.by_label[label] = modality

        for name, one in found.items():
            # What the user says of the cohort does not cover the odd CT among its scans.
            is_an_odd_ct = one == LIKE_CT and commonest != "ct"
            is_stated = bool(stated) and not is_an_odd_ct
            misfit = modality_misfit(one, modality, is_stated, "the study measures")
            if misfit:
                settled.misfits.setdefault(name, labelled_remark(label, misfit))

        if found and not stated and not any(found.values()):
            settled.remarks.append(_TAKEN_FOR_MRI)
        elif modality not in ("mr", AS_STORED):
            settled.remarks.append(
                labelled_remark(label, f"Each scan is measured as {MODALITY_WORDS[modality]}.")
            )
        if modality == "mr" and commonest == "ct":
            settled.remarks.append(labelled_remark(label, _CT_TAKEN_FOR_MRI))
    return settled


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
