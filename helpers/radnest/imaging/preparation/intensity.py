"""Bringing a scan's arbitrary intensities to a common scale.

Only a few statistics are taken from the whole scan. The scaling that follows from them is later applied to
small crops, which is much faster than scaling the scan.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from radnest.errors import InputError
from radnest.imaging.preparation.shells import surroundings
from radnest.protocol.measuring import PreparationSettings
from radnest.region import Box, whole

_BODY_FRACTION_OF_MEAN = 0.1
# An SD below this fraction of the mean is only rounding.
_SD_ROUNDING = 1e-6
_VOXELS_IN_CACHE = 2**16


@dataclass(frozen=True)
class Scaling:
    """A change of intensities in two steps, of which the defaults change nothing.

    The z-score step is (x - centre) × gain, clipped at ± limit. The rescaling step is (that - low) × stretch.
    """

    centre: float = 0.0
    gain: float = 1.0
    limit: float = np.inf
    low: float = 0.0
    stretch: float = 1.0

    def apply(self, voxels: np.ndarray) -> np.ndarray:
        """Give the scaled intensities as a new array of doubles."""
        scaled = (np.array(voxels, np.float64, order="C") - self.centre) * self.gain
        if np.isfinite(self.limit):
            scaled = scaled.clip(-self.limit, self.limit)
        if self.low != 0 or self.stretch != 1:
            scaled = (scaled - self.low) * self.stretch
        return scaled


def find_scaling(
    scan: np.ndarray,
    tumour: np.ndarray,
    spacing: np.ndarray,
    settings: PreparationSettings,
    is_measured: np.ndarray | None = None,
) -> Scaling:
    """Work out the scaling that the settings ask for. A scan without any contrast is refused.

    If the scan has padding, `is_measured` marks the other voxels, and only those count.
    """
    if settings.normalisation == "none":
        return with_rescaling(Scaling(), scan, tumour, spacing, settings)

    if settings.normalisation == "body":
        mean, sd = _mean_and_sd_of_body(scan, is_measured)
    else:
        mean, sd = _mean_and_sd(_measured_voxels(scan, is_measured, whole(scan)))
    _require_contrast(sd)
    limit = np.inf
    if settings.clip_sd is not None:
        limit = settings.clip_sd * settings.scale
    z_score = Scaling(centre=mean, gain=settings.scale / sd, limit=limit)
    return with_rescaling(z_score, scan, tumour, spacing, settings)


def with_rescaling(
    scaling: Scaling, scan: np.ndarray, tumour: np.ndarray, spacing: np.ndarray, settings: PreparationSettings
) -> Scaling:
    """Give the scaling with the rescaling step that the settings ask for, in place of any earlier one.

    That step makes the intensities of the scan, or of the tumour and its surroundings, run from 0 to
    `settings.rescale_to`.
    """
    if settings.rescale_to is None:
        return scaling
    voxels = scan
    if settings.rescale_within_mm is not None:
        box, is_near = surroundings(tumour, spacing, settings.rescale_within_mm)
        voxels = scan[box][is_near]
    z_score = replace(scaling, low=0.0, stretch=1.0)
    low, high = z_score.apply(np.array([voxels.min(), voxels.max()]))
    _require_contrast(high - low)
    return replace(z_score, low=low, stretch=settings.rescale_to / (high - low))


def box_without_padding(scan: np.ndarray) -> Box:
    """Give the box that is left when outer planes of one single value are peeled off the scan.

    Peeling along one axis can leave a blank plane along another, so it goes on until nothing changes.
    """
    box = list(whole(scan))
    previous_box = None
    while box != previous_box:
        previous_box = list(box)
        for axis in range(scan.ndim):
            planes = np.moveaxis(scan[tuple(box)], axis, 0)
            first = 0
            last = len(planes) - 1
            while first < last and _is_blank(planes[first]):
                first += 1
            while first < last and _is_blank(planes[last]):
                last -= 1
            start = box[axis].start
            box[axis] = slice(start + first, start + last + 1)
    return tuple(box)


def body_threshold(scan: np.ndarray) -> float:
    """Give the intensity above which a voxel is body and not air: 10% of the way from minimum to mean."""
    lowest = np.inf
    total = 0.0
    for piece in _pieces(scan):
        lowest = min(lowest, float(piece.min()))
        total += _fast_sum(piece.astype(np.float64))
    mean = total / scan.size
    return lowest + _BODY_FRACTION_OF_MEAN * (mean - lowest)


def _measured_voxels(scan: np.ndarray, is_measured: np.ndarray | None, box: Box) -> np.ndarray:
    """Give the voxels of the box that count. If some do not, the others are given as one plane."""
    if is_measured is None:
        return scan[box]
    return scan[box][is_measured[box]][np.newaxis]


def _mean_and_sd_of_body(scan: np.ndarray, is_measured: np.ndarray | None) -> tuple[float, float]:
    unpadded = _measured_voxels(scan, is_measured, box_without_padding(scan))
    mean, sd = _mean_and_sd(unpadded, above=body_threshold(unpadded))
    if sd > _SD_ROUNDING * abs(mean):
        return mean, sd
    # A phantom of one value has no spread, yet its shape can be measured. So its air is counted too.
    return _mean_and_sd(_measured_voxels(scan, is_measured, whole(scan)))


def _mean_and_sd(scan: np.ndarray, above: float | None = None) -> tuple[float, float]:
    """Give the mean and the sample SD of all voxels, or of those above a threshold.

    For whole numbers the sums are exact, so the order in which the scan is stored does not matter.
    """
    if above is not None and scan.dtype.kind in "iu":
        # This picks the same voxels, without converting each of them for the comparison.
        above = int(np.floor(above))
    count = 0
    total = 0.0
    total_of_squares = 0.0
    for piece in _pieces(scan):
        if above is None:
            count += piece.size
        else:
            is_counted = piece > above
            count += int(np.count_nonzero(is_counted))
            # Setting the others to 0 is faster than picking these out.
            piece = piece * is_counted
        values = piece.astype(np.float64)
        total += _fast_sum(values)
        total_of_squares += float(values @ values)
    if count < 2:
        return 0.0, 0.0
    squared_deviations = max(total_of_squares - total**2 / count, 0.0)
    return total / count, np.sqrt(squared_deviations / (count - 1))


def _fast_sum(values: np.ndarray) -> float:
    return np.einsum("i->", values)


def _pieces(scan: np.ndarray) -> Iterator[np.ndarray]:
    """Yield all voxels in the order in which they lie in memory, in pieces that fit the processor's cache."""
    reversed_axes = tuple(axis for axis, stride in enumerate(scan.strides) if stride < 0)
    forwards = np.flip(scan, reversed_axes)
    slowest_axis_first = np.argsort(forwards.strides)[::-1]
    for plane in forwards.transpose(slowest_axis_first):
        voxels = plane.ravel()
        for start in range(0, voxels.size, _VOXELS_IN_CACHE):
            yield voxels[start : start + _VOXELS_IN_CACHE]


def _is_blank(plane: np.ndarray) -> bool:
    """Say whether a plane holds one single value. Its middle row is tried first, which mostly settles it."""
    middle_row = plane[len(plane) // 2]
    value = middle_row[0]
    return bool((middle_row == value).all() and (plane == value).all())


def _require_contrast(spread: float) -> None:
    if not np.isfinite(spread):
        raise InputError("The scan holds voxels that are not numbers. Export it again from the original.")
    if spread <= 0:
        raise InputError(
            "The scan has the same value everywhere, so its intensities cannot be scaled. "
            "Check that the right file was exported."
        )
