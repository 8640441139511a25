"""This module finds the CT and PET that release 0.2.0, which knew no modality, measured as if they were MRI.

The study's scans tell what they are. If they are gone, the series' names and the stored images may.
"""

import json
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging.files.filenames import sequence_words
from radnest.imaging.files.sources import Source
from radnest.migrations.stored_reading import ReadFile, StoredReading
from radnest.packing import DamagedError, State, unpack
from radnest.protocol import Protocol
from radnest.protocol.scans import AS_STORED, MODALITY_WORDS

_PATIENTS_LOOKED_AT = 3
_STORED_IMAGES_LOOKED_AT = 12
_LOWEST_MEAN_OF_AN_MRI = -50
"""The air in a CT usually pulls the mean of its z-score below this."""


def review_scans(folder: Path, read: ReadFile, stored: StoredReading) -> tuple[dict[str, str], list[str]]:
    """Give, by label, the modality as which the study goes on, and a sentence for each that was mismeasured.

    A study of MRI gives neither.
    """
    from radnest.measuring.sequences import sequence_prefixes, with_sequences_named

    files = _recorded_files(read)
    try:
        protocol = with_sequences_named(stored.protocol, [own.get("sequences", []) for own in files])
    except InputError:
        return {}, []

    modalities = {}
    faults = []
    for label, prefix in sequence_prefixes(protocol).items():
        names = stored.rows.get(f"{prefix}sequence")
        series_names = set()
        if names is not None:
            series_names = set(names.dropna().astype(str))
        modality = _shown_by_files(files, protocol, label) or _shown_by_results(folder, series_names)
        fault = _describe_fault(modality, protocol)
        if fault:
            modalities[label] = modality
            faults.append(fault)
        elif modality == "mr":
            modalities[label] = "mr"
        else:
            modalities[label] = AS_STORED  # Nothing was wrong, so no setting may change.

    if set(modalities.values()) == {"mr"}:
        return {}, []
    return modalities, list(dict.fromkeys(faults))


def doubts_about_modality(modality: str, protocol: Protocol) -> list[str]:
    """Give a sentence if a model that records no modality is given a scan that it mismeasures."""
    fault = _describe_fault(modality, protocol)
    if not fault:
        return []
    return [
        f"This scan is {MODALITY_WORDS[modality]}, and the model does not record what it learnt from. "
        f"{fault} Run its study again with this release."
    ]


def _describe_fault(modality: str, protocol: Protocol) -> str:
    """Say what these settings did wrong to a scan of this modality, or give "" if nothing."""
    is_z_scored = protocol.preparation.normalisation != "none"
    if modality == "ct" and is_z_scored:
        return "It z-scored CT as if it were MRI, which loses the Hounsfield units."
    if modality == "pet" and is_z_scored:
        return "It z-scored PET as if it were MRI, and did not measure it in SUV."
    if modality == "pet":
        return "It measured PET in the file's own unit, without converting it to SUV."
    return ""


def _recorded_files(read: ReadFile) -> list[State]:
    """Give what the study recorded of each usable pair of scan and outline."""
    files = []
    with suppress(ValueError, KeyError, AttributeError):
        record = json.loads(read("work/scans.json") or b"{}")
        for batch in (*record.get("batches", {}).values(), *record.get("named_in_sheet", {}).values()):
            files += [own for own in batch["patients"].values() if own["scan"] and not own["problem"]]
    return files


def _shown_by_files(files: list[State], protocol: Protocol, label: str) -> str:
    """Give the modality of the first few scans that are still there, or "" if none is."""
    from radnest.imaging.inventory.catalogue import chosen_modality, take_catalogue
    from radnest.imaging.modality import modality_taken_for

    counts: Counter[str] = Counter()
    for own in files:
        scan = Source.from_state(own["scan"])
        mask = Source.from_state(own["mask"])
        if not scan.exists() or not mask.exists():
            continue
        with suppress(InputError, OSError):
            catalogue = take_catalogue(scan, mask, salt="")
            found = chosen_modality(catalogue, protocol.scans.of_sequence(label), scan)
            if found is not None:
                counts[modality_taken_for(found)] += 1
        if counts.total() == _PATIENTS_LOOKED_AT:
            break
    return max(counts, key=lambda modality: counts[modality], default="")


def _shown_by_results(folder: Path, series_names: set[str]) -> str:
    """Give the modality that the series' names show, or else the stored images of those series."""
    from radnest.imaging.modality import has_air_in_hounsfield_units

    words = {word.casefold() for word in sequence_words(" ".join(series_names))}
    if words in ({"pet"}, {"ct"}):
        return words.pop()

    are_like_ct = []
    for images in islice(_stored_images(folder), _STORED_IMAGES_LOOKED_AT):
        if series_names and images["acquisition"].get("sequence") not in series_names:
            continue
        patch = images["patch"]
        has_a_low_mean = patch["scaling"]["centre"] < _LOWEST_MEAN_OF_AN_MRI
        has_air = any(map(has_air_in_hounsfield_units, (patch["scan"], images["picture"]["image"])))
        are_like_ct.append(has_a_low_mean or has_air)
    if sum(are_like_ct) > len(are_like_ct) / 2:
        return "ct"
    return "mr"


def _stored_images(folder: Path) -> Iterator[State]:
    for batch in sorted(folder.glob("prepared/batch-*.zip")):
        with suppress(zipfile.BadZipFile, DamagedError, OSError), zipfile.ZipFile(batch) as archive:
            for name in archive.namelist():
                if name.endswith("-images"):
                    yield unpack(archive.read(name))
