"""Mapping a feature in one scan outside a study, for `radnest.feature_map` and the command `map`."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from radnest.api.measuring import chosen_protocol, prepare_given_files
from radnest.errors import InputError, counted, listing
from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.local_features import LocalFeature
from radnest.measuring.maps import map_region, region_of
from radnest.measuring.scan import count_grey_levels, grey_level_flags
from radnest.measuring.sequences import protocols_of_prepared
from radnest.protocol import Protocol
from radnest.protocol.maps import MapSettings, checked_radius
from radnest.protocol.pyradiomics import IMAGE_TYPES, map_settings_from_parameter_file
from radnest.protocol.typed import option_changes
from radnest.region import WORDS


@dataclass(frozen=True)
class ScanMap:
    """A feature's map, with what was noticed while it was made."""

    image: sitk.Image
    summary: str
    notes: list[str]
    flags: list[str]


def feature_map(
    scan: str | Path,
    mask: str | Path | None = None,
    *,
    feature: str,
    kernel_radius: int | None = None,
    structure: str | int | Iterable[str] | None = None,
    sequence: str | Iterable[str] | None = None,
    brain: str | None = None,
    rim: str | None = None,
    modality: str | Iterable[str] | None = None,
    preset: str | None = None,
    params: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> sitk.Image:
    """Give an image in which each voxel of the tumour holds a feature's value in the cube around it.

    The image has the voxels of the prepared scan, and lies where the tumour does in the patient. Outside the
    tumour it holds NaN or, with `params`, that file's `initValue`, which PyRadiomics takes to be 0. A doubt
    about the scan or its outline is raised as a warning. The arguments not listed here are `measure`'s.

    Args:
        feature: An intensity or texture feature, named as a column is, such as "original_glcm_Contrast".
        kernel_radius: How many voxels the cube reaches from its centre. If not given, it is the
            `kernelRadius` of `params`, or else 1.
    """
    names = {"structure": structure, "sequence": sequence, "brain": brain, "rim": rim, "modality": modality}
    changes = option_changes(names)
    changes.update(settings or {})
    made = map_files(scan, mask, feature, kernel_radius, preset, params, changes)
    for flag in made.flags:
        warnings.warn(flag, stacklevel=2)
    return made.image


def map_files(
    scan: str | Path,
    mask: str | Path | None,
    name: str,
    kernel_radius: int | None,
    preset: str | None,
    params: str | Path | None,
    changes: Mapping[str, Any],
) -> ScanMap:
    """Map the feature of this name, in a scan that is prepared as `measure_files` prepares it."""
    feature = LocalFeature.named(name)
    protocol = chosen_protocol(preset, params, changes)
    settings = MapSettings()
    if params:
        _require_image_type(feature, protocol)
        settings = map_settings_from_parameter_file(Path(params).expanduser())
    if kernel_radius is not None:
        settings = replace(settings, kernel_radius=checked_radius(kernel_radius, "The kernel's radius"))

    by_label, protocol = prepare_given_files(scan, mask, _preparing_for(feature, settings, protocol))
    prepared = _sequence_of(feature, by_label)
    protocol = protocols_of_prepared(by_label, protocol)[feature.label]
    region = region_of(feature, prepared)
    mapped = map_region(feature, region, protocol, settings)

    values = mapped.values[region.mask[mapped.box]]
    notes = list(prepared.notes)
    undefined_count = int(np.isnan(values).sum())
    if undefined_count:
        notes.append(f"The map is NaN at {counted(undefined_count, 'voxel')}, whose kernels hold too little.")
    level_count = count_grey_levels(region.image[region.mask], protocol)
    flags = prepared.flags + grey_level_flags(WORDS[feature.region], level_count)
    kernel = " × ".join(str(side) for side in reversed(mapped.kernel_shape))
    summary = f"The map covers {counted(len(values), 'voxel')}, each with a kernel of {kernel}."
    assert region.affine is not None  # Only a region that an earlier release stored has none.
    return ScanMap(mapped.as_image(region.affine), summary, notes, flags)


def _require_image_type(feature: LocalFeature, protocol: Protocol) -> None:
    """Refuse a filter that a parameter file lacks, since PyRadiomics crops the scan otherwise for filters."""
    if feature.filter_name == "original" or feature.filter_name in protocol.extraction.filters:
        return
    (image_type,) = (key for key, name in IMAGE_TYPES.items() if name == feature.filter_name)
    raise InputError(
        f"The parameter file makes no image called {feature.image}. Add {image_type} under its imageType."
    )


def _preparing_for(feature: LocalFeature, settings: MapSettings, protocol: Protocol) -> Protocol:
    """Give the protocol that cuts out just the feature's region."""
    changes: dict[str, Any] = {"preparation.regions": [feature.region]}
    preparation = protocol.preparation
    if preparation.spacing_mm is None and preparation.padding is not None and feature.image == "original":
        # Where PyRadiomics does not resample, its kernels reach as far into the scan as they need.
        changes["preparation.padding"] = max(preparation.padding, settings.kernel_radius)
    return protocol.changed(changes)


def _sequence_of(feature: LocalFeature, by_label: Mapping[str, Prepared]) -> Prepared:
    if feature.label in by_label:
        return by_label[feature.label]
    if "" in by_label:
        raise InputError(
            f"The feature's name begins with {feature.label}_, as if there were several sequences, but only "
            "one is measured. Leave that part out."
        )
    raise InputError(
        f"The sequences are {listing(by_label)}. Begin the feature's name with one of them and an underscore."
    )
