"""All that is kept of a patient's scan once it is prepared."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from radnest.imaging.preparation.patch import Patch
from radnest.packing import State
from radnest.region import Region


@dataclass(frozen=True)
class Prepared:
    regions: dict[str, Region]
    picture: Region
    """The tumour and its surroundings as scanned, with LPS axes."""
    patch: Patch
    volume_cm3: float
    """Of the outline as drawn."""
    notes: list[str]
    flags: list[str]
    structure: str = ""
    acquisition: dict[str, str | float] = field(default_factory=dict)

    def view(self) -> tuple[np.ndarray, np.ndarray, tuple[float, ...]]:
        """Image, mask and spacing for pictures, in z, y, x order."""
        return self.picture.image.astype(np.float32), self.picture.mask, self.picture.spacing

    def to_state(self) -> State:
        regions = {name: dict(vars(region)) for name, region in self.regions.items()}
        return {
            **vars(self),
            "regions": regions,
            "picture": dict(vars(self.picture)),
            "patch": self.patch.to_state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        restored: State = {
            "regions": {name: _region(stored) for name, stored in state["regions"].items()},
            "picture": _region(state["picture"]),
            "patch": Patch.from_state(state["patch"]),
        }
        return cls(**state | restored)


def _region(state: State) -> Region:
    return Region(state["image"], state["mask"], state["outline"], tuple(state["spacing"]))
