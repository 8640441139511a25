"""Bringing a scan's arbitrary intensities to a common scale."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from radnest.errors import InputError
from radnest.imaging.preparation.shells import surroundings
from radnest.protocol.measuring import PreparationSettings
from radnest.region import Box, whole

_BODY_SHARE_OF_MEAN = 0.1
_VOXELS_IN_CACHE = 2**16


@dataclass(frozen=True)
class Scaling:
    """(x − centre) × gain, clipped at ± limit; then (that − low) × stretch."""

    centre: float = 0.0
    gain: float = 1.0
    limit: float = np.inf
    low: float = 0.0
    stretch: float = 1.0

    def __call__(self, voxels: np.ndarray) -> np.ndarray:
        scores = (np.array(voxels, np.float64, order="C") - self.centre) * self.gain
        if np.isfinite(self.limit):
            scores = scores.clip(-self.limit, self.limit)
        return scores if (self.low, self.stretch) == (0, 1) else (scores - self.low) * self.stretch


def find_scaling(
    scan: np.ndarray, tumour: np.ndarray, spacing: np.ndarray, settings: PreparationSettings
) -> Scaling:
    """Only statistics are taken from the whole scan; the scaling is then applied to small crops."""
    scaling = Scaling()
    if settings.normalisation != "none":
        mean, sd = _body_statistics(scan) if settings.normalisation == "body" else _statistics(scan)
        _require_contrast(sd)
        scaling = Scaling(mean, settings.scale / sd, (settings.clip_sd or np.inf) * settings.scale)
    return stretched(scaling, scan, tumour, spacing, settings)


def stretched(
    scaling: Scaling, scan: np.ndarray, tumour: np.ndarray, spacing: np.ndarray, settings: PreparationSettings
) -> Scaling:
    """With the stretch that the settings ask for, in place of any earlier one."""
    if settings.rescale_to is None:
        return scaling
    scaling = replace(scaling, low=0.0, stretch=1.0)
    if settings.rescale_within_mm is not None:
        box, near = surroundings(tumour, spacing, settings.rescale_within_mm)
        scan = scan[box][near]
    low, high = scaling(np.array([scan.min(), scan.max()]))
    _require_contrast(high - low)
    return replace(scaling, low=low, stretch=settings.rescale_to / (high - low))


def without_padding(scan: np.ndarray) -> Box:
    """The box that is left when outer planes of one single value are peeled off."""
    box = list(whole(scan))
    before = None
    while box != before:
        before = list(box)
        for axis in range(scan.ndim):
            planes = np.moveaxis(scan[tuple(box)], axis, 0)
            first, last = 0, len(planes) - 1
            while first < last and _is_blank(planes[first]):
                first += 1
            while first < last and _is_blank(planes[last]):
                last -= 1
            box[axis] = slice(box[axis].start + first, box[axis].start + last + 1)
    return tuple(box)


def body_threshold(scan: np.ndarray) -> float:
    """The body is brighter than this: 10% of the mean, both counted from the minimum."""
    lowest, total = np.inf, 0.0
    for piece in _pieces(scan):
        lowest = min(lowest, float(piece.min()))
        total += np.einsum("i->", piece.astype(np.float64))
    return lowest + _BODY_SHARE_OF_MEAN * (total / scan.size - lowest)


def _body_statistics(scan: np.ndarray) -> tuple[float, float]:
    unpadded = scan[without_padding(scan)]
    mean, sd = _statistics(unpadded, above=body_threshold(unpadded))
    # A phantom of one value has no spread, yet its shape can be measured.
    return (mean, sd) if sd > 1e-6 * abs(mean) else _statistics(scan)


def _statistics(scan: np.ndarray, above: float | None = None) -> tuple[float, float]:
    """Mean and sample SD. The sums are exact for integers, so the order of storage does not matter."""
    count, total, squares = 0, 0.0, 0.0
    if above is not None and scan.dtype.kind in "iu":
        above = int(np.floor(above))
    for piece in _pieces(scan):
        if above is None:
            count += piece.size
        else:
            counted = piece > above
            count += int(np.count_nonzero(counted))
            piece = piece * counted
        values = piece.astype(np.float64)
        total += np.einsum("i->", values)
        squares += float(values @ values)
    if count < 2:
        return 0.0, 0.0
    return total / count, np.sqrt(max(squares - total**2 / count, 0.0) / (count - 1))


def _pieces(scan: np.ndarray) -> Iterator[np.ndarray]:
    """All voxels, in the order of memory and in pieces that stay in the processor's cache."""
    forwards = np.flip(scan, tuple(axis for axis, stride in enumerate(scan.strides) if stride < 0))
    for plane in forwards.transpose(np.argsort(forwards.strides)[::-1]):
        voxels = plane.ravel()
        for start in range(0, voxels.size, _VOXELS_IN_CACHE):
            yield voxels[start : start + _VOXELS_IN_CACHE]


def _is_blank(plane: np.ndarray) -> bool:
    middle = plane[len(plane) // 2]
    return bool((middle == middle[0]).all() and (plane == middle[0]).all())


def _require_contrast(spread: float) -> None:
    if not np.isfinite(spread):
        raise InputError("The scan holds voxels that are not numbers. Export it again from the original.")
    if spread <= 0:
        raise InputError(
            "The scan has the same value everywhere, so its intensities cannot be scaled. "
            "Check that the right file was exported."
        )
