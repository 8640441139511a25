"""The one path from a scan, a mask and a protocol to a row of features, for training and prediction alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import SimpleITK as sitk

from radnest.columns import family, image_kind
from radnest.errors import InputError, counted, listing
from radnest.features.extraction import in_one_slice, region_features
from radnest.features.filters import filtered
from radnest.features.levels import discretise
from radnest.imaging.case import Case
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.prepared import Prepared
from radnest.imaging.preparation.steps import prepare_case, regions_of_patch
from radnest.imaging.threads import one_thread
from radnest.protocol.measuring import ExtractionSettings
from radnest.protocol.whole import Protocol
from radnest.region import WORDS, Region, bounding_box, whole
from radnest.stats.overlap import dice

PREPARE_ALGORITHM = 2
EXTRACT_ALGORITHM = 1

_FEWEST_LEVELS, _MOST_LEVELS = 8, 1000


@dataclass(frozen=True)
class Measurement:
    features: dict[str, float]
    """NaN where a feature is undefined; the notes say why."""
    notes: list[str]
    """With those of the case."""
    flags: list[str]
    """With those of the case."""
    volume_cm3: float
    """Of the outline as drawn."""
    grey_levels: int
    """Bins from the darkest voxel to the brightest, in the first region's unfiltered image."""


def measure(case: Case, protocol: Protocol) -> Measurement:
    return extract(prepare(case, protocol), protocol)


def prepare(case: Case, protocol: Protocol) -> Prepared:
    with one_thread():
        prepared = prepare_case(case, protocol.preparation)
    return replace(prepared, structure=case.structure, acquisition=case.acquisition)


def prepare_files(scan: Source, mask: Source, protocol: Protocol) -> Prepared:
    """Read and prepare one sequence of one patient, in training and in prediction."""
    prepared = prepare(_read(scan, mask, protocol), protocol)
    return replace(
        prepared,
        notes=prepared.notes + ["The edited rim is measured."] * (prepared.patch.rim is not None),
        flags=prepared.flags + doubts_about_brain(prepared, protocol),
    )


def prepare_second_outline(
    scan: Source, mask: Source, second: Source, protocol: Protocol
) -> tuple[Prepared, float]:
    """Another reader's outline of the same scan, and its Dice coefficient with the first.

    It keeps to the first reader's brain mask. Beside an edited rim, only another edited rim counts.
    """
    first, case = _read(scan, mask, protocol), _read(scan, second, protocol)
    prepared = prepare(replace(case, brain=first.brain), protocol)
    if first.rim is not None and case.rim is None:
        prepared.regions.pop("rim", None)
    return prepared, dice(*map(sitk.GetArrayViewFromImage, (first.mask, case.mask)))


def extract(prepared: Prepared, protocol: Protocol) -> Measurement:
    features: dict[str, float] = {}
    notes, flags, levels = list(prepared.notes), list(prepared.flags), []
    for name, region in prepared.regions.items():
        found, settings = _features(name, region, protocol), _settings_for(name, protocol)
        features |= found
        levels.append(int(discretise(region.image[region.mask], settings.for_filter("original")).max()))
        flags += doubts_about_levels(WORDS[name], levels[-1])
        notes += _reasons_for_gaps(WORDS[name], region, found)
    return Measurement(features, notes, flags, prepared.volume_cm3, levels[0] if levels else 0)


def features_of_patch(patch: Patch, protocol: Protocol) -> dict[str, float]:
    """For a patch whose outline was changed."""
    with one_thread():
        regions = regions_of_patch(patch, protocol.preparation)
    found = [_features(name, region, protocol) for name, region in regions.items()]
    return {column: value for part in found for column, value in part.items()}


def doubts_about_brain(prepared: Prepared, protocol: Protocol) -> list[str]:
    grown = set(prepared.regions) & ({"rim", "edge"} if prepared.patch.rim is None else {"edge"})
    if not (protocol.scans.brain and grown) or prepared.patch.brain is not None:
        return []
    return [
        f"No outline is called {' or '.join(protocol.scans.brain)}, "
        f"so nothing keeps {listing(WORDS[name] for name in sorted(grown))} within the brain."
    ]


def feature_image(
    prepared: Prepared, protocol: Protocol, column: str
) -> tuple[np.ndarray, np.ndarray, tuple[float, ...]]:
    """The filtered image that a feature was taken from, its region's mask, and the spacing (z, y, x)."""
    name = next((name for name in prepared.regions if column.startswith(f"{name}_")), "tumour")
    if region := prepared.regions.get(name):
        wanted, settings = column.removeprefix(_prefix(name)), _settings_for(name, protocol)
        if wanted.startswith("original_") or image_kind(wanted) == "fractal":
            return region.image, region.mask, region.spacing
        for kind in settings.filters:
            if wanted.replace("-", "").lower().startswith(kind):
                for image_name, image in filtered(
                    region, kind, settings.for_filter(kind), whole(region.image)
                ):
                    if wanted.startswith(f"{image_name}_"):
                        return image, region.mask, region.spacing
    raise InputError(f"{column} is not an image feature of this protocol.")


def count_grey_levels(intensities: Sequence[float], protocol: Protocol) -> int:
    """Bins from the darkest intensity to the brightest."""
    return int(discretise(np.asarray(intensities), protocol.extraction.for_filter("original")).max())


def _read(scan: Source, mask: Source, protocol: Protocol) -> Case:
    return load_case(scan, mask, protocol.scans, allow_flat=protocol.preparation.allows_one_slice)


def _features(name: str, region: Region, protocol: Protocol) -> dict[str, float]:
    with one_thread():
        found = region_features(region, _settings_for(name, protocol))
    return {_prefix(name) + column: value for column, value in found.items()}


def _prefix(region_name: str) -> str:
    return "" if region_name == "tumour" else f"{region_name}_"


def _settings_for(region_name: str, protocol: Protocol) -> ExtractionSettings:
    return in_one_slice(protocol.extraction) if region_name == "2d" else protocol.extraction


def doubts_about_levels(subject: str, levels: int) -> list[str]:
    if _FEWEST_LEVELS <= levels <= _MOST_LEVELS:
        return []
    amount, cause = ("few", "wide") if levels < _FEWEST_LEVELS else ("many", "narrow")
    return [
        f"{subject.capitalize()} has {counted(levels, 'grey level')}, too {amount} for reliable texture "
        f"features: the bins are too {cause} for its range of intensities. Check the scan; if most patients "
        "are flagged, change extraction.bin_width."
    ]


def _reasons_for_gaps(subject: str, region: Region, features: dict[str, float]) -> list[str]:
    missing = [column for column, value in features.items() if np.isnan(value)]
    if not missing:
        return []
    longest = max(region.mask[bounding_box(region.mask)].shape)
    if any(column.endswith("_yint") for column in missing):
        cause = f"it is only {longest} voxels across, and a fit needs three box sizes up to half of that"
    else:
        cause = "their formulas divide by zero here, as for a uniform region or voxels without neighbours"
    families = listing(dict.fromkeys(family(column).lower() for column in missing))
    return [
        f"{subject.capitalize()} has no value for {counted(len(missing), 'feature')} ({families}): {cause}."
    ]
