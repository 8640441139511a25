"""From one scan, its outline and a protocol to a row of features, in two steps: prepare, then extract.

A study stores the result of each step, so that other features can be extracted after the scans are gone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import SimpleITK as sitk

from radnest.columns import feature_family
from radnest.errors import InputError, counted, listing
from radnest.features.extraction import region_features, settings_for_one_slice
from radnest.features.levels import discretise
from radnest.imaging.case import Case
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.imaging.modality import LIKE_CT, modality_misfit, modality_taken_for
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.prepared import Prepared
from radnest.imaging.preparation.steps import prepare_case, regions_of_patch
from radnest.imaging.threads import one_thread
from radnest.imaging.volumes.fingerprint import fingerprint_of
from radnest.lesion import Lesion
from radnest.protocol.measuring import ExtractionSettings
from radnest.protocol.modalities import with_modality
from radnest.protocol.scans import IN_OWN_UNIT
from radnest.protocol.whole import Protocol
from radnest.region import WORDS, Region, bounding_box
from radnest.stats.overlap import dice

# These are part of the keys of stored results. Raise one whenever a change to its step changes a result.
PREPARE_ALGORITHM = 2
EXTRACT_ALGORITHM = 1

# A region with a number of grey levels outside this range is flagged.
_FEWEST_LEVELS = 8
_MOST_LEVELS = 1000

_HIGHEST_SUV = 500


@dataclass(frozen=True)
class Measurement:
    """A patient's row of features, with what was noticed while reading, preparing and measuring the scan."""

    features: dict[str, float]
    """The values by column name. One that is undefined is NaN, and the notes say why."""
    notes: list[str]
    """Harmless things that were done or found."""
    flags: list[str]
    """Doubts that a person should look at."""
    volume_cm3: float
    """The volume of the outline as it was drawn."""
    grey_levels: int
    """The number of bins from the darkest voxel to the brightest, in the first region's unfiltered image."""


def measure(case: Case, protocol: Protocol) -> Measurement:
    """Prepare a scan that has been read, and extract its features."""
    return extract(prepare(case, protocol), protocol)


def prepare(case: Case, protocol: Protocol) -> Prepared:
    """Prepare a scan that has been read. One thread does it, so that every machine gives the same values."""
    is_as_pyradiomics = protocol.preparation.orientation == "stored"
    with one_thread():
        if protocol.scans.modality_of("") in IN_OWN_UNIT and not is_as_pyradiomics:
            # Resampling cuts a scan of whole numbers to whole numbers, so the file's type would matter.
            case = replace(case, image=sitk.Cast(case.image, sitk.sitkFloat32))
        return prepare_case(case, protocol.preparation)


def prepare_files(scan: Source, mask: Source, protocol: Protocol, lesion: Lesion | None = None) -> Prepared:
    """Read and prepare one sequence of one patient, or of one of their lesions."""
    case = _read_case(scan, mask, protocol, lesion)
    protocol = protocol_for_scan(protocol, case.found_modality)
    is_measured_as_pet = protocol.scans.modality == ("pet",)
    if is_measured_as_pet and case.found_modality == LIKE_CT:
        raise InputError(modality_misfit(LIKE_CT, "pet", True, "it should be"))
    prepared = prepare(case, protocol)
    if is_measured_as_pet and case.found_modality != "pet":
        _refuse_unless_suv(prepared.patch, scan)
    notes = list(prepared.notes)
    if prepared.patch.rim is not None:
        notes.append("The edited rim is measured.")
    flags = prepared.flags + brain_mask_flags(prepared, protocol)
    return replace(prepared, notes=notes, flags=flags, fingerprint=fingerprint_of(case.image))


def protocol_for_scan(protocol: Protocol, found_modality: str) -> Protocol:
    """Give one sequence's protocol, for the modality that it names or else for the one that was found."""
    return with_modality(protocol, protocol.scans.modality_of("") or modality_taken_for(found_modality))


def prepare_second_outline(
    scan: Source, mask: Source, second: Source, protocol: Protocol, lesion: Lesion | None = None
) -> tuple[Prepared, float]:
    """Prepare a scan with a second reader's outline, and give that outline's Dice coefficient with the first.

    The first reader's brain mask is used. If the first reader edited the rim and the second did not, the two
    rims cannot be compared, so the second's is left out.
    """
    first_case = _read_case(scan, mask, protocol, lesion)
    second_case = _read_case(scan, second, protocol, lesion)
    prepared = prepare(replace(second_case, brain=first_case.brain), protocol)
    if first_case.rim is not None and second_case.rim is None:
        prepared.regions.pop("rim", None)
    overlap = dice(sitk.GetArrayViewFromImage(first_case.mask), sitk.GetArrayViewFromImage(second_case.mask))
    return prepared, overlap


def extract(prepared: Prepared, protocol: Protocol) -> Measurement:
    """Extract the features of every region of a prepared scan."""
    features: dict[str, float] = {}
    notes = list(prepared.notes)
    flags = list(prepared.flags)
    level_counts = []
    for name, region in prepared.regions.items():
        found = _columns_of_region(name, region, protocol)
        level_count = count_grey_levels(region.image[region.mask], protocol)
        features |= found
        level_counts.append(level_count)
        flags += grey_level_flags(WORDS[name], level_count)
        notes += _notes_on_missing_values(WORDS[name], region, found)

    features |= _uptake_columns(prepared.patch, protocol)

    # A second reader's outline can be left without any region.
    levels_of_first_region = next(iter(level_counts), 0)
    return Measurement(features, notes, flags, prepared.volume_cm3, levels_of_first_region)


def features_of_patch(patch: Patch, protocol: Protocol) -> dict[str, float]:
    """Extract the features of a kept patch whose outline was changed."""
    with one_thread():
        regions = regions_of_patch(patch, protocol.preparation)
    features: dict[str, float] = {}
    for name, region in regions.items():
        features |= _columns_of_region(name, region, protocol)
    return features | _uptake_columns(patch, protocol)


def count_grey_levels(intensities: Sequence[float] | np.ndarray, protocol: Protocol) -> int:
    """Count the bins from the darkest of these unfiltered intensities to the brightest."""
    return int(discretise(np.asarray(intensities), protocol.extraction.for_filter("original")).max())


def grey_level_flags(subject: str, levels: int) -> list[str]:
    """Give a flag if a region, which `subject` names, has too few or too many grey levels for textures."""
    if levels < _FEWEST_LEVELS:
        amount = "few"
        cause = "wide"
    elif levels > _MOST_LEVELS:
        amount = "many"
        cause = "narrow"
    else:
        return []
    return [
        f"{subject.capitalize()} has {counted(levels, 'grey level')}, too {amount} for reliable texture "
        f"features: the bins are too {cause} for its range of intensities. Check the scan; if most patients "
        "are flagged, change extraction.bin_width."
    ]


def brain_mask_flags(prepared: Prepared, protocol: Protocol) -> list[str]:
    """Give a flag if a region was grown without the brain mask that the protocol asks for."""
    if not protocol.scans.brain or prepared.patch.brain is not None:
        return []
    grown_regions = []
    if "edge" in prepared.regions:
        grown_regions.append(WORDS["edge"])
    if "rim" in prepared.regions and prepared.patch.rim is None:
        grown_regions.append(WORDS["rim"])
    if not grown_regions:
        return []
    return [
        f"No outline is called {' or '.join(protocol.scans.brain)}, "
        f"so nothing keeps {listing(grown_regions)} within the brain."
    ]


def _read_case(scan: Source, mask: Source, protocol: Protocol, lesion: Lesion | None) -> Case:
    return load_case(
        scan, mask, protocol.scans, allow_flat=protocol.preparation.allows_one_slice, lesion=lesion
    )


def _refuse_unless_suv(patch: Patch, scan: Source) -> None:
    """Refuse a file without PET's headers whose values are too high to be SUV."""
    highest = patch.scan[patch.tumour].max()
    if highest > _HIGHEST_SUV:
        raise InputError(
            f"{scan.label} reaches {highest:,.0f} in the outline, so its values are not SUV. "
            "Give the PET's DICOM files, or export it in body-weight SUV."
        )


def _uptake_columns(patch: Patch, protocol: Protocol) -> dict[str, float]:
    if not protocol.extraction.uptake:
        return {}
    from radnest.features.uptake import uptake_features  # Other scans do without SciPy's filters.

    return uptake_features(patch.scan, patch.tumour, patch.spacing)


def _columns_of_region(name: str, region: Region, protocol: Protocol) -> dict[str, float]:
    with one_thread():
        features = region_features(region, settings_for_region(name, protocol))
    prefix = _column_prefix(name)
    return {prefix + feature: value for feature, value in features.items()}


def _column_prefix(region_name: str) -> str:
    """Give what a region's columns begin with. The tumour's have PyRadiomics' plain names."""
    if region_name == "tumour":
        return ""
    return f"{region_name}_"


def settings_for_region(region_name: str, protocol: Protocol) -> ExtractionSettings:
    """Give the settings by which the region of this name is measured."""
    if region_name == "2d":
        return settings_for_one_slice(protocol.extraction)
    return protocol.extraction


def _notes_on_missing_values(subject: str, region: Region, features: dict[str, float]) -> list[str]:
    """Give a note that says why some features of a region, which `subject` names, have no value."""
    missing = [column for column, value in features.items() if np.isnan(value)]
    if not missing:
        return []
    # A fractal fit lacks its intercept only if it had too few box sizes.
    if any(column.endswith("_yint") for column in missing):
        longest_side = max(region.mask[bounding_box(region.mask)].shape)
        cause = f"it is only {longest_side} voxels across, and a fit needs three box sizes up to half of that"
    else:
        cause = "their formulas divide by zero here, as for a uniform region or voxels without neighbours"
    families = listing(dict.fromkeys(feature_family(column).lower() for column in missing))
    return [
        f"{subject.capitalize()} has no value for {counted(len(missing), 'feature')} ({families}): {cause}."
    ]
