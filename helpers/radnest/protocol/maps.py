"""The settings of a feature map. They change no result of a study, so they are no part of its protocol."""

from dataclasses import dataclass
from math import nan

from radnest.errors import InputError

_LARGEST_RADIUS = 20


@dataclass(frozen=True)
class MapSettings:
    """These settings say what each voxel's value is computed from."""

    kernel_radius: int = 1
    """How many voxels the kernel reaches from its centre, so that 1 gives a cube of 3 × 3 × 3."""
    is_kernel_masked: bool = True
    """Whether a kernel holds only voxels of the region. If not, it sees the region's surroundings too."""
    outside_value: float = nan
    """What the map holds outside the region."""


def checked_radius(radius: object, name: str) -> int:
    """Give a kernel's radius, or raise InputError. `name` is what the user called it."""
    if isinstance(radius, bool) or not isinstance(radius, int) or not 1 <= radius <= _LARGEST_RADIUS:
        raise InputError(
            f"{name} cannot be {radius!r}: it should be a whole number of voxels from 1 to {_LARGEST_RADIUS}."
        )
    return radius
