"""This module gives single slices, which DICOM calls frames, whether each has its own file or not."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset

SAME_PLACE_MM = 0.02
"""Slices that lie no further apart than this are at one position."""

_FUNCTIONAL_GROUP_OF = {
    "ImagePositionPatient": "PlanePositionSequence",
    "ImageOrientationPatient": "PlaneOrientationSequence",
    "PixelSpacing": "PixelMeasuresSequence",
    "SliceThickness": "PixelMeasuresSequence",
    "SpacingBetweenSlices": "PixelMeasuresSequence",
    "RescaleSlope": "PixelValueTransformationSequence",
    "RescaleIntercept": "PixelValueTransformationSequence",
    "FrameAcquisitionDuration": "FrameContentSequence",
    "MeasurementUnitsCodeSequence": "RealWorldValueMappingSequence",
    "RealWorldValueSlope": "RealWorldValueMappingSequence",
    "RealWorldValueIntercept": "RealWorldValueMappingSequence",
    "RepetitionTime": "MRTimingAndRelatedParametersSequence",
    "FlipAngle": "MRTimingAndRelatedParametersSequence",
    "EffectiveEchoTime": "MREchoSequence",
    "FrameType": "MRImageFrameTypeSequence",
    "DiffusionBValue": "MRDiffusionSequence",
    "TemporalPositionIndex": "FrameContentSequence",
    "FrameAcquisitionDateTime": "FrameContentSequence",
    "FrameReferenceDateTime": "FrameContentSequence",
    "NominalCardiacTriggerDelayTime": "CardiacSynchronizationSequence",
    "RescaleType": "PixelValueTransformationSequence",
    "ReferencedSegmentNumber": "SegmentIdentificationSequence",
}
"""Where a multi-frame file keeps the attributes that may differ from frame to frame."""

PLACING_KEYWORDS = ("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing", "Rows")


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A frame is one slice of a scan or a SEG. It has no repr, because its header may name the patient."""

    file: str
    """What messages call its file."""
    path: Path
    header: Dataset
    index: int
    """Its place among the frames of its file, from 0."""

    def get(self, *keywords: str) -> Any:
        """Give the value of the first of these attributes that has one, or else None.

        The frame's own value comes before one that all frames share, and that before the file's.
        """
        for keyword in keywords:
            for dataset in self._datasets_that_may_hold(keyword):
                value = dataset.get(keyword)
                if value not in (None, ""):
                    return value
        return None

    def _datasets_that_may_hold(self, keyword: str) -> list[Dataset]:
        datasets = []
        if keyword == "RealWorldValueMappingSequence":  # This is a functional group in itself.
            datasets += self._functional_groups
        if keyword in _FUNCTIONAL_GROUP_OF:
            for groups in self._functional_groups:
                group = groups.get(_FUNCTIONAL_GROUP_OF[keyword])
                if group:
                    datasets.append(group[0])
        datasets.append(self.header)
        return datasets + self._converted_attributes

    @cached_property
    def _converted_attributes(self) -> list[Dataset]:
        """Give the attributes that were left over when single slices were converted to a multi-frame file."""
        datasets = []
        for groups in self._functional_groups:
            datasets += groups.get("UnassignedPerFrameConvertedAttributesSequence", [])
            datasets += groups.get("UnassignedSharedConvertedAttributesSequence", [])
        return datasets

    @cached_property
    def _functional_groups(self) -> list[Dataset]:
        """Give the frame's own groups, and then the shared ones. A single-frame file has neither."""
        groups = []
        groups_by_frame = self.header.get("PerFrameFunctionalGroupsSequence")
        if groups_by_frame:
            groups.append(groups_by_frame[self.index])
        groups.extend(self.header.get("SharedFunctionalGroupsSequence", []))
        return groups

    @cached_property
    def affine(self) -> np.ndarray:
        """Give the affine from a column, a row and millimetres along the slice's normal to a position."""
        along_row, down_column = np.array(self.get("ImageOrientationPatient"), float).reshape(2, 3)
        between_rows_mm, between_columns_mm = map(float, self.get("PixelSpacing"))
        normal = np.cross(along_row, down_column)
        affine = np.eye(4)
        affine[:3, 0] = along_row * between_columns_mm
        affine[:3, 1] = down_column * between_rows_mm
        affine[:3, 2] = normal / np.linalg.norm(normal)
        affine[:3, 3] = np.array(self.get("ImagePositionPatient"), float)
        has_extent = abs(np.linalg.det(affine)) > 0  # This is false for NaN too.
        if not has_extent:
            raise ValueError("The slice has no extent.")
        return affine

    @property
    def position(self) -> np.ndarray:
        """Give the position of the centre of the first pixel, in millimetres."""
        return self.affine[:3, 3]

    @property
    def normal(self) -> np.ndarray:
        """Give the unit vector that is perpendicular to the slice."""
        return self.affine[:3, 2]

    @property
    def has_position(self) -> bool:
        """Tell whether the header places the frame in space. That of a screenshot or report does not."""
        return all(self.get(keyword) for keyword in PLACING_KEYWORDS)

    @property
    def stated_spacing_mm(self) -> float:
        """Give the distance between slices that the header states, or else their thickness, or else 1."""
        return abs(float(self.get("SpacingBetweenSlices", "SliceThickness") or 1))

    @property
    def frame_of_reference(self) -> str:
        """Give the UID of the coordinate system that positions are in, or empty text if it is not stated."""
        return str(self.get("FrameOfReferenceUID") or "")


def frames_of(file: str, path: Path, header: Dataset) -> list[Frame]:
    """Give the frames of one file."""
    count = len(header.get("PerFrameFunctionalGroupsSequence", [])) or 1
    return [Frame(file, path, header, index) for index in range(count)]


def heights_of(frames: list[Frame]) -> np.ndarray:
    """Give each frame's position along the first frame's normal, in millimetres."""
    positions = np.array([frame.position for frame in frames])
    return positions @ frames[0].normal


def group_by_position(frames: list[Frame]) -> list[list[Frame]]:
    """Give the frames that lie at each position, from the lowest position up."""
    heights = heights_of(frames)
    from_lowest = np.argsort(heights, kind="stable")
    starts = np.flatnonzero(np.diff(heights[from_lowest]) > SAME_PLACE_MM) + 1
    groups = []
    for members in np.split(from_lowest, starts):
        groups.append([frames[member] for member in members])
    return groups
