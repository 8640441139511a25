"""The part of a scan that is kept so that regions can be cut again for a slightly different outline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from radnest.imaging.preparation.intensity import Scaling
from radnest.packing import State
from radnest.protocol.measuring import PreparationSettings
from radnest.region import Box, bounding_box, spanning, whole, widened

REACH_MM = 4.0
"""How far another outline may lie outside the drawn one."""
_SPLINE_VOXELS = 4


@dataclass(frozen=True)
class Patch:
    """All arrays lie on the scan's own grid. Intensities are corrected for bias, but not yet scaled."""

    scan: np.ndarray
    tumour: np.ndarray
    brain: np.ndarray | None
    rim: np.ndarray | None
    """An edited one."""
    spacing: np.ndarray
    scaling: Scaling
    corner: tuple[int, ...] = (0, 0, 0)
    """Where the arrays begin in the scan."""

    def cropped(self, drawn: Box, settings: PreparationSettings) -> Self:
        """To what any outline within reach needs. `drawn` is the tumour's box."""
        if self.rim is not None:
            drawn = spanning(drawn, bounding_box(self.rim))
        box = whole(self.scan)
        if settings.padding is not None:
            outward = {"rim": settings.rim_mm, "edge": settings.edge_outside_mm}
            voxel = np.array((settings.spacing_mm or (0, 0, 0))[::-1])
            padding = settings.padding * np.where(voxel > 0, voxel, self.spacing)
            grown = max(outward.get(name, 0) for name in settings.regions)
            margin = REACH_MM + np.maximum(grown + padding, settings.rescale_within_mm or 0)
            box = widened(drawn, margin / self.spacing + _SPLINE_VOXELS, self.scan.shape)
        return replace(
            self,
            scan=np.array(self.scan[box], order="C"),
            tumour=np.ascontiguousarray(self.tumour[box] > 0),
            brain=None if self.brain is None else np.ascontiguousarray(self.brain[box] > 0),
            rim=None if self.rim is None else np.ascontiguousarray(self.rim[box] > 0),
            corner=tuple(side.start for side in box),
        )

    def to_state(self) -> State:
        return {**vars(self), "scaling": dict(vars(self.scaling))}

    @classmethod
    def from_state(cls, state: State) -> Self:
        restored: State = {"scaling": Scaling(**state["scaling"]), "corner": tuple(state["corner"])}
        return cls(**state | restored)
