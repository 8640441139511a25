"""This module finds out what kind of scan a series is, and whether it fits the modality that is wanted.

What is *found* is a modality that the headers name, or `LIKE_CT`, or empty text if the files do not say.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.inventory.candidates import Series
from radnest.protocol.scans import AS_STORED, MODALITY_WORDS, ScanSettings

LIKE_CT = "like ct"
"""What is found of a scan whose headers name no modality, but whose values are Hounsfield units."""

_AIR_HU = (-1100, -900)
_BELOW_AIR_HU = (-1400, -1200)
_BETWEEN_AIR_AND_FAT_HU = (-550, -350)
_LEAST_FRACTION_OF_AIR = 0.005
_HEIGHT_OF_THE_PEAK = 2
_SAMPLED_VOXELS = 100_000

_OTHER_SCALE_FACTOR = 30
"""A map's units differ by a factor of 100 or more, which tumours measured in one unit hardly do."""


def found_modality(series: Series, image: sitk.Image) -> str:
    """Give what the headers or the values show of a series that has been read."""
    if series.modality:
        return series.modality
    if has_air_in_hounsfield_units(sitk.GetArrayViewFromImage(image)):
        return LIKE_CT
    return ""


def peek_at_modality(series: Series) -> str:
    """Give the same of a series that has not been read. Only a file that may be a CT is read whole."""
    if series.modality or series.path is None:
        return series.modality
    if _may_have_negative_values(series.path):
        with suppress(InputError):  # Preparing the scan says what is wrong with it.
            return found_modality(series, series.read().image)
    return ""


def modality_taken_for(found: str) -> str:
    """Give the modality as which a scan is measured if the user names none."""
    if found == LIKE_CT:
        return "ct"
    return found or "mr"


def stated_by_label(settings: ScanSettings, found_by_label: Mapping[str, str]) -> dict[str, str]:
    """Give the modality that the user has stated for each sequence, or "" where none is stated.

    A modality without a label passes over the sequences that are found to be something else, so that `pet`
    leaves the CT of a PET/CT alone. If that leaves it no sequence to speak for, it holds for them all.
    """
    labelled_entries = tuple(entry for entry in settings.modality if "=" in entry)
    only_labelled = settings.model_copy(update={"modality": labelled_entries})
    stated = {label: settings.modality_of(label) for label in found_by_label}
    kept = {}
    for label, found in found_by_label.items():
        is_something_else = bool(found) and modality_taken_for(found) != stated[label]
        if is_something_else and stated[label] != AS_STORED:
            kept[label] = only_labelled.modality_of(label)
        else:
            kept[label] = stated[label]

    speaks_for_none = any(modality and modality not in kept.values() for modality in stated.values())
    if speaks_for_none:
        return stated
    return kept


def modality_option(label: str, modality: str) -> str:
    """Write the option that states the modality of the sequence with this label."""
    if not label:
        return f"--modality {modality}"
    return f"--modality {label}={modality}"


def taken_for_mri_advice(label: str) -> str:
    """Give the end of a sentence which says that a sequence is taken for MRI, and how to say otherwise."""
    if not label:
        return "taken for MRI (--modality)."
    return f"taken for MRI. If that is wrong, say so, as in {modality_option(label, 'pet')}."


def modality_misfit(found: str, wanted: str, is_stated: bool, wanted_by: str, label: str = "") -> str:
    """Give the reason why a scan cannot be measured as the wanted modality, or "" if it can.

    `is_stated` says that the user has named the modality, which settles what the headers leave open. But no
    PET has air near -1,000, whatever is stated. `wanted_by` is followed by the modality in the message, as
    in "the model learnt from". `label` is that of the sequence, if there are several.
    """
    if wanted in (AS_STORED, modality_taken_for(found)):
        return ""
    may_be_a_map = {found, wanted} in ({"mr", "map"}, {"ct", "map"})
    is_open = not found or may_be_a_map
    may_only_seem_a_ct = found == LIKE_CT and wanted != "pet"
    if is_stated and (is_open or may_only_seem_a_ct):
        return ""

    if found == LIKE_CT:
        finding = "The scan has air near -1,000, as a CT has"
    elif found:
        finding = f"The scan is {MODALITY_WORDS[found]}"
    else:
        finding = "The file does not say what kind of scan it is"
    advice = "Give the right scan, or name its series (--sequence)."
    if is_open:
        advice = f"Give the right scan or, if this is one, say so ({modality_option(label, wanted)})."
    return f"{finding}, but {wanted_by} {MODALITY_WORDS[wanted]}. {advice}"


def map_level(intensities: np.ndarray | list[float]) -> float:
    """Give the size of a map's values within an outline, by which its unit shows."""
    return float(np.abs(intensities).max())


def scale_misfit(level: float, usual_level: float) -> str:
    """Give the reason why a map seems to have another unit than the usual one, or "" if it does not."""
    if usual_level / _OTHER_SCALE_FACTOR <= level <= usual_level * _OTHER_SCALE_FACTOR:
        return ""
    return (
        f"The map is on another scale: its values in the outline reach {level:.3g}, where the study's "
        f"usually reach about {usual_level:.3g}. Export it in the same unit as the others."
    )


def has_air_in_hounsfield_units(voxels: np.ndarray) -> bool:
    """Tell whether the values have a peak near -1,000. A wide spread that merely covers it does not count."""
    odd_step = (voxels.size // _SAMPLED_VOXELS) | 1  # An even step could land in the same few columns.
    sample = voxels.ravel()[::odd_step]

    def fraction_within(limits: tuple[int, int]) -> float:
        return float(np.mean((sample >= limits[0]) & (sample <= limits[1])))

    air = fraction_within(_AIR_HU)
    beside_air = max(fraction_within(_BELOW_AIR_HU), fraction_within(_BETWEEN_AIR_AND_FAT_HU))
    return air >= _LEAST_FRACTION_OF_AIR and air > _HEIGHT_OF_THE_PEAK * beside_air


def _may_have_negative_values(path: Path) -> bool:
    """Look at a file's type of voxel and its first slice, which takes far less time than reading it all."""
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        if "unsigned" in sitk.GetPixelIDValueAsString(reader.GetPixelID()):
            return False
        columns, rows, *further_axes = reader.GetSize()
        reader.SetExtractSize([columns, rows] + [1] * len(further_axes))
        first_slice = sitk.GetArrayFromImage(reader.Execute())
    except RuntimeError:
        return True
    return bool(first_slice.min() < 0)
