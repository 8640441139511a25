"""The settings that follow from a sequence's modality, and how they give way to the user's own.

A preset's image settings are those for MRI. For another modality they are replaced by its starting point,
except where the user has set them. Stored models are measured by these starting points, so none may change.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from radnest.protocol.files import preset_settings
from radnest.protocol.whole import Protocol

_UNSCALED = {
    "preparation.bias_correction": False,
    "preparation.normalisation": "none",
    "preparation.rescale_to": None,
}
_STARTING_POINTS: dict[str, dict[str, Any]] = {
    "ct": _UNSCALED | {"preparation.spacing_mm": [1, 1, 1], "extraction.bin_width": 25},
    "pet": _UNSCALED
    | {"preparation.spacing_mm": [3, 3, 3], "extraction.bin_width": 0.25, "extraction.uptake": True},
    # No file says a map's unit, and a number of bins suits every unit.
    "map": _UNSCALED | {"extraction.bin_count": 32},
}
UNITS = {"ct": "HU", "pet": "SUV"}
SETTINGS_BY_MODALITY = tuple(sorted(set().union(*_STARTING_POINTS.values())))
"""The names of the settings that a modality may change."""


def with_modality(protocol: Protocol, modality: str) -> Protocol:
    """Give the protocol by which one sequence of this modality is prepared and measured."""
    changes: dict[str, Any] = {}
    if modality in _STARTING_POINTS:
        own = _own_settings(protocol)
        if "extraction.bin_width" in own | set(protocol.scans.per_modality.get(modality, ())):
            own.add("extraction.bin_count")  # A number of bins would override the user's width.
        for name, value in _STARTING_POINTS[modality].items():
            if name not in own:
                changes[name] = value
    changes.update(protocol.scans.per_modality.get(modality, {}))
    if changes:
        protocol = protocol.changed(changes)
    scans = protocol.scans.model_copy(update={"modality": (modality,)})
    return protocol.model_copy(update={"scans": scans})


def intensity_units(protocol: Protocol) -> dict[str, str]:
    """Give, by label, the unit of each sequence whose values are still HU or SUV when they are measured."""
    units = {}
    for label in protocol.scans.labels:
        modality = protocol.scans.modality_of(label)
        preparation = with_modality(protocol, modality).preparation
        if modality in UNITS and preparation.normalisation == "none" and preparation.rescale_to is None:
            units[label] = UNITS[modality]
    return units


def with_choices_kept(protocol: Protocol, names_set: Iterable[str]) -> Protocol:
    """Note which of the settings that the user has just set have the preset's value.

    Nothing else would show that they were chosen, as when 1 mm is wanted for PET.
    """
    chosen = set(names_set).intersection(SETTINGS_BY_MODALITY) - _own_settings(protocol)
    if not chosen:
        return protocol
    return protocol.changed({"scans.keep_settings": sorted({*protocol.scans.keep_settings, *chosen})})


def _own_settings(protocol: Protocol) -> set[str]:
    """Give the names of the settings that the user made, of those that a modality may change."""
    own = set(protocol.scans.keep_settings)
    settings = protocol.flat()
    of_the_preset = _cached_preset_settings(protocol.preset)
    for name in SETTINGS_BY_MODALITY:
        if settings[name] != of_the_preset[name]:
            own.add(name)
    return own


_cached_preset_settings = cache(preset_settings)
