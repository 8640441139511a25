"""All that is kept of a patient's scan once it is prepared."""

from dataclasses import dataclass, field
from datetime import date
from typing import Self

import numpy as np

from radnest.imaging.preparation.patch import Patch
from radnest.packing import State
from radnest.region import Region


@dataclass(frozen=True)
class Prepared:
    """One prepared sequence of one patient. With it, the original files are no longer needed."""

    regions: dict[str, Region]
    """The scaled and resampled regions that are to be measured, by name."""
    picture: Region
    """The tumour and its surroundings as they were scanned, with LPS axes, for showing to a person."""
    patch: Patch
    """What is needed to cut the regions again for a perturbed outline."""
    volume_cm3: float
    """The volume of the outline as it was drawn."""
    notes: list[str]
    """Harmless things that were done to read and prepare the scan."""
    flags: list[str]
    """Doubts that a person should look at."""
    structure: str = ""
    """What was outlined, in the file's own words."""
    acquisition: dict[str, str | float] = field(default_factory=dict)
    """The voxel sizes and, from DICOM, the scanner's settings."""
    fingerprint: str = ""
    """What the whole scan is known by, whatever file it came from. It is not stored with the images."""
    day: date | None = None
    """The day on which the scan was taken, if its headers say. It is not stored with the images."""
    found_modality: str = ""
    """What the scan's files showed it to be. A study knows that from its catalogue, so it is not stored."""
    outline_origin: str = ""
    """How the outline came about, if it was made in radnest. It is not stored with the images."""

    def view(self) -> tuple[np.ndarray, np.ndarray, tuple[float, ...]]:
        """Give the image, the mask and the spacing for drawing pictures, in z, y, x order."""
        return self.picture.image.astype(np.float32), self.picture.mask, self.picture.spacing

    def to_state(self) -> State:
        """Give everything as plain data. Studies store this, so its keys must not change."""
        return {
            "regions": {name: _region_to_state(region) for name, region in self.regions.items()},
            "picture": _region_to_state(self.picture),
            "patch": self.patch.to_state(),
            "volume_cm3": self.volume_cm3,
            "notes": self.notes,
            "flags": self.flags,
            "structure": self.structure,
            "acquisition": self.acquisition,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a prepared scan from what `to_state` gave."""
        return cls(
            regions={name: _region_from_state(region) for name, region in state["regions"].items()},
            picture=_region_from_state(state["picture"]),
            patch=Patch.from_state(state["patch"]),
            volume_cm3=state["volume_cm3"],
            notes=state["notes"],
            flags=state["flags"],
            structure=state["structure"],
            acquisition=state["acquisition"],
        )


def _region_to_state(region: Region) -> State:
    return {
        "image": region.image,
        "mask": region.mask,
        "outline": region.outline,
        "spacing": region.spacing,
        "affine": region.affine,
    }


def _region_from_state(state: State) -> Region:
    affine = state.get("affine")  # Earlier releases did not store it.
    return Region(state["image"], state["mask"], state["outline"], tuple(state["spacing"]), affine)
