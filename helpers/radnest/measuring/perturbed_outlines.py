"""Measuring a patient again under perturbed outlines, from the patches that preparation kept."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from radnest.errors import InputError
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.perturbation import outline_seed, perturbed_masks
from radnest.measuring.scan import features_of_patch
from radnest.measuring.sequences import join_columns, protocol_for_sequence
from radnest.protocol.whole import Protocol
from radnest.stats.overlap import dice

# This is part of the keys of stored results. Raise it whenever a change here changes a result.
PERTURB_ALGORITHM = 1


@dataclass(frozen=True)
class Perturbation:
    """What one perturbed outline gave."""

    features: dict[str, float]
    """The row of features. It is empty if the outline became too small to measure."""
    dice: float
    """The outline's Dice coefficient with the drawn one, on the first sequence."""


def measure_perturbed_outlines(
    patches: Mapping[str, Patch], protocol: Protocol, count: int
) -> list[Perturbation]:
    """Measure `count` perturbed outlines, given each sequence's patch by its label.

    All sequences get the same seed, so that a perturbation moves the border alike on all of them.
    """
    first_label = next(iter(patches))
    drawn = patches[first_label].tumour
    seed = (protocol.seed, outline_seed(drawn))
    border_mm = protocol.robustness.border_mm
    supplies = {label: _perturbed_patches(patch, border_mm, seed, count) for label, patch in patches.items()}

    results = []
    for _ in range(count):
        perturbed = {label: next(supply) for label, supply in supplies.items()}
        features = _features_or_nothing(perturbed, protocol)
        results.append(Perturbation(features, dice(drawn, perturbed[first_label].tumour)))
    return results


def _perturbed_patches(patch: Patch, border_mm: float, seed: tuple[int, int], count: int) -> Iterator[Patch]:
    """Yield the patch with each perturbed outline. An edited rim was drawn by hand too, so it also moves."""
    tumours = perturbed_masks(patch.tumour, patch.spacing, border_mm, seed, count)
    if patch.rim is None:
        for tumour in tumours:
            yield replace(patch, tumour=tumour)
    else:
        rims = perturbed_masks(patch.rim, patch.spacing, border_mm, seed, count)
        for tumour, rim in zip(tumours, rims, strict=True):
            yield replace(patch, tumour=tumour, rim=rim)


def _features_or_nothing(patches: Mapping[str, Patch], protocol: Protocol) -> dict[str, float]:
    features = {}
    for label, patch in patches.items():
        try:
            features[label] = features_of_patch(patch, protocol_for_sequence(protocol, label))
        except InputError:
            return {}
    return join_columns(features)
