"""The part of a scan that is kept, so that regions can be cut again for a slightly different outline."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from radnest.imaging.preparation.intensity import Scaling
from radnest.imaging.volumes.grids import affine_of_box
from radnest.packing import State
from radnest.protocol.measuring import PreparationSettings
from radnest.region import Box, bounding_box, spanning, whole, widened

REACH_MM = 4.0
"""How far another outline may lie outside the drawn one."""

# Further voxels that are kept on every side, for the interpolating spline to draw on.
_SPLINE_VOXELS = 4


@dataclass(frozen=True)
class Patch:
    """A scan, or a part of one, with its masks. All arrays lie on the scan's own grid."""

    scan: np.ndarray
    """The intensities, after any bias correction but before scaling."""
    tumour: np.ndarray
    brain: np.ndarray | None
    """The mask that a grown rim or edge must keep within, if there is one."""
    rim: np.ndarray | None
    """A rim that was edited by hand, which replaces the grown one."""
    spacing: np.ndarray
    scaling: Scaling
    corner: tuple[int, ...] = (0, 0, 0)
    """The voxel of the whole scan at which the arrays begin."""
    affine: np.ndarray | None = None
    """It takes an x, y, z index to a position in the patient. Earlier releases did not store it."""

    def cropped(self, tumour_box: Box, settings: PreparationSettings) -> Self:
        """Give a copy of only what is needed to cut the regions of any outline within reach of this one."""
        if settings.padding is None:
            box = whole(self.scan)
        else:
            drawn_box = tumour_box
            if self.rim is not None:
                drawn_box = spanning(tumour_box, bounding_box(self.rim))
            padding_mm = settings.padding * target_spacing(self.spacing, settings)
            needed_mm = np.maximum(_outward_growth_mm(settings) + padding_mm, settings.rescale_within_mm or 0)
            margins = (REACH_MM + needed_mm) / self.spacing + _SPLINE_VOXELS
            box = widened(drawn_box, margins, self.scan.shape)
        affine = None
        if self.affine is not None:
            affine = affine_of_box(self.affine, box)
        return replace(
            self,
            scan=np.array(self.scan[box], order="C"),
            tumour=np.ascontiguousarray(self.tumour[box] > 0),
            brain=_cropped_mask(self.brain, box),
            rim=_cropped_mask(self.rim, box),
            corner=tuple(side.start for side in box),
            affine=affine,
        )

    def to_state(self) -> State:
        """Give the patch as plain data. Studies store this, so its keys must not change."""
        return {
            "scan": self.scan,
            "tumour": self.tumour,
            "brain": self.brain,
            "rim": self.rim,
            "spacing": self.spacing,
            "scaling": asdict(self.scaling),
            "corner": self.corner,
            "affine": self.affine,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a patch from what `to_state` gave."""
        return cls(
            scan=state["scan"],
            tumour=state["tumour"],
            brain=state["brain"],
            rim=state["rim"],
            spacing=state["spacing"],
            scaling=Scaling(**state["scaling"]),
            corner=tuple(state["corner"]),
            affine=state.get("affine"),
        )


def target_spacing(scan_spacing: np.ndarray, settings: PreparationSettings) -> np.ndarray:
    """Give the voxel size after resampling, in z, y, x order. An axis set to 0 keeps the scan's size."""
    if settings.spacing_mm is None:
        return scan_spacing
    wanted = np.array(settings.spacing_mm[::-1], float)
    return np.where(wanted > 0, wanted, scan_spacing)


def _outward_growth_mm(settings: PreparationSettings) -> float:
    """Give how far the widest of the regions reaches out from the tumour."""
    growth = 0.0
    if "rim" in settings.regions:
        growth = max(growth, settings.rim_mm)
    if "edge" in settings.regions:
        growth = max(growth, settings.edge_outside_mm)
    return growth


def _cropped_mask(mask: np.ndarray | None, box: Box) -> np.ndarray | None:
    if mask is None:
        return None
    return np.ascontiguousarray(mask[box] > 0)
