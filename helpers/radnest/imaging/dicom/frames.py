"""Single slices, whether each has a file of its own or many share one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset

_GROUPS = {
    "ImagePositionPatient": "PlanePositionSequence",
    "ImageOrientationPatient": "PlaneOrientationSequence",
    "PixelSpacing": "PixelMeasuresSequence",
    "SliceThickness": "PixelMeasuresSequence",
    "SpacingBetweenSlices": "PixelMeasuresSequence",
    "RescaleSlope": "PixelValueTransformationSequence",
    "RescaleIntercept": "PixelValueTransformationSequence",
    "RepetitionTime": "MRTimingAndRelatedParametersSequence",
    "FlipAngle": "MRTimingAndRelatedParametersSequence",
    "EffectiveEchoTime": "MREchoSequence",
    "FrameType": "MRImageFrameTypeSequence",
    "DiffusionBValue": "MRDiffusionSequence",
    "TemporalPositionIndex": "FrameContentSequence",
    "ReferencedSegmentNumber": "SegmentIdentificationSequence",
}


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    file: str
    path: Path
    header: Dataset
    index: int

    def get(self, *keywords: str) -> Any:
        """The first of these attributes that has a value: the frame's own, else its file's."""
        for keyword in keywords:
            holders = self._groups if keyword in _GROUPS else []
            groups = [group[0] for own in holders if (group := own.get(_GROUPS[keyword]))]
            for holder in (*groups, self.header):
                if (value := holder.get(keyword)) not in (None, ""):
                    return value
        return None

    @cached_property
    def _groups(self) -> list[Dataset]:
        own = self.header.get("PerFrameFunctionalGroupsSequence")
        return [*([own[self.index]] if own else []), *self.header.get("SharedFunctionalGroupsSequence", [])]

    @cached_property
    def affine(self) -> np.ndarray:
        """From (column, row, millimetres along the normal) to a position."""
        across, down = np.array(self.get("ImageOrientationPatient"), float).reshape(2, 3)
        between_rows, between_columns = map(float, self.get("PixelSpacing"))
        normal = np.cross(across, down)
        affine = np.eye(4)
        affine[:3, 0], affine[:3, 1] = across * between_columns, down * between_rows
        affine[:3, 2] = normal / np.linalg.norm(normal)
        affine[:3, 3] = np.array(self.get("ImagePositionPatient"), float)
        if not abs(np.linalg.det(affine)) > 0:
            raise ValueError("The slice has no extent.")
        return affine

    @property
    def position(self) -> np.ndarray:
        return self.affine[:3, 3]

    @property
    def normal(self) -> np.ndarray:
        return self.affine[:3, 2]

    @property
    def is_placed(self) -> bool:
        return all(map(self.get, ("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing", "Rows")))

    @property
    def thickness(self) -> float:
        return abs(float(self.get("SpacingBetweenSlices", "SliceThickness") or 1))


def frames_of(file: str, path: Path, header: Dataset) -> list[Frame]:
    count = len(header.get("PerFrameFunctionalGroupsSequence", [])) or 1
    return [Frame(file, path, header, index) for index in range(count)]


def heights(frames: list[Frame]) -> np.ndarray:
    """Each frame's position along the first one's normal."""
    return np.array([frame.position for frame in frames]) @ frames[0].normal
