"""A patient's features under perturbed outlines, from the prepared patches alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import repeat

from radnest.errors import InputError
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.perturbation import fingerprint, perturbed
from radnest.measuring.scan import features_of_patch
from radnest.measuring.sequences import columns_of
from radnest.protocol.whole import Protocol
from radnest.stats.overlap import dice

PERTURB_ALGORITHM = 1


@dataclass(frozen=True)
class Perturbation:
    features: dict[str, float]
    """Empty if the outline became too small to measure."""
    dice: float
    """With the drawn outline, on the first sequence."""


def perturbations(patches: Mapping[str, Patch], protocol: Protocol, count: int) -> list[Perturbation]:
    """`patches` are by sequence. Each perturbation moves the border alike on all of them."""
    first = next(iter(patches.values()))
    seed = (protocol.seed, fingerprint(first.tumour))
    variants = [_variants(patch, protocol.robustness.border_mm, seed, count) for patch in patches.values()]
    return [
        Perturbation(
            _features(dict(zip(patches, others, strict=True)), protocol), dice(first.tumour, others[0].tumour)
        )
        for others in zip(*variants, strict=True)
    ]


def _variants(patch: Patch, border_mm: float, seed: tuple[int, int], count: int) -> Iterator[Patch]:
    """An edited rim is drawn by hand too, so it moves as well."""
    tumours = perturbed(patch.tumour, patch.spacing, border_mm, seed, count)
    rims = repeat(None) if patch.rim is None else perturbed(patch.rim, patch.spacing, border_mm, seed, count)
    for tumour, rim in zip(tumours, rims, strict=False):
        yield replace(patch, tumour=tumour, rim=rim)


def _features(patches: Mapping[str, Patch], protocol: Protocol) -> dict[str, float]:
    try:
        return columns_of({label: features_of_patch(patch, protocol) for label, patch in patches.items()})
    except InputError:
        return {}
