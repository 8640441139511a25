"""This module moves outlines between DICOM frames of reference, by the registrations of an export.

A frame of reference is a coordinate system, known by its UID. Two series have different ones if the patient
may have moved between them, as between a planning CT and an MRI.
"""

from collections import defaultdict, deque
from functools import reduce

import numpy as np
from pydicom import Dataset

from radnest.errors import InputError
from radnest.imaging.volumes.scan import Scan

_SAME_MATRIX_TOLERANCE = 0.01

_Link = list[np.ndarray]
"""Every matrix that the export gives for going from one frame straight to another. Most have just one."""


class Registrations:
    """This collects the rigid and affine registrations of an export. Deformable ones are not applied."""

    def __init__(self) -> None:
        self._links: dict[str, dict[str, _Link]] = defaultdict(lambda: defaultdict(list))

    def add(self, header: Dataset) -> None:
        """Take in a REG file. Each of its items has the matrices that take a frame into the file's own."""
        target = header.get("FrameOfReferenceUID")
        for item in header.get("RegistrationSequence", []):
            source = item.get("FrameOfReferenceUID")
            if not source or not target or source == target:
                continue
            steps = []
            for step in item.MatrixRegistrationSequence[0].MatrixSequence:
                steps.append(np.array(step.FrameOfReferenceTransformationMatrix, float).reshape(4, 4))
            matrix = _compose(steps)
            self._links[source][target].append(matrix)
            self._links[target][source].append(np.linalg.inv(matrix))

    def matrix_onto(
        self, scan: Scan, frame_of_reference: str, drawn_on: frozenset[str], name: str
    ) -> np.ndarray:
        """Give the 4 × 4 matrix that takes positions of the outline `name` from its frame onto the scan.

        If either frame is not stated, they are taken to be the same. That, or any move, is noted on the scan.
        `drawn_on` holds the UIDs of the series that the outline refers to. If that is the scan alone, an
        unknown frame is taken for the scan's, since anonymisers often renumber frames file by file.
        """
        if not scan.position.is_stated or scan.position.other_affines:
            raise InputError(
                f"The scan's header gives no position, or two that differ, so {name} cannot be placed on it. "
                "Give the DICOM series that was outlined."
            )
        if frame_of_reference == scan.frame_of_reference:
            return np.eye(4)
        if not frame_of_reference or not scan.frame_of_reference:
            scan.notes.append(
                f"The files do not say whether {name} was drawn in the scan's coordinates; it is taken to be."
            )
            return np.eye(4)

        route = self._shortest_route(frame_of_reference, scan.frame_of_reference)
        if route is None and drawn_on == {scan.series_uid}:
            scan.notes.append(
                f"The outline {name} gives another frame of reference than the scan's, but refers to this "
                "very series, so its positions were trusted."
            )
            return np.eye(4)
        if route is None:
            raise InputError(
                f"The outline {name} was drawn in another frame of reference than the scan's, and the export "
                "has no rigid registration between them. Export the registration (REG) too, or choose the "
                "series that was outlined."
            )
        for link in route:
            largest_disagreement = np.ptp(link, axis=0).max()
            if largest_disagreement > _SAME_MATRIX_TOLERANCE:
                raise InputError(
                    f"The export has registrations that disagree on where {name} lies on the scan. "
                    "Keep only the one that the plan used."
                )
        scan.notes.append(f"The outline {name} was moved onto the scan by the export's registration.")
        return _compose([link[0] for link in route])

    def _shortest_route(self, start: str, goal: str) -> list[_Link] | None:
        """Find the fewest links that lead from one frame to another, by a breadth-first search."""
        route_to: dict[str, list[_Link]] = {start: []}
        waiting = deque([start])
        while waiting:
            reached = waiting.popleft()
            for neighbour, link in self._links[reached].items():
                if neighbour not in route_to:
                    route_to[neighbour] = [*route_to[reached], link]
                    waiting.append(neighbour)
        return route_to.get(goal)


def _compose(matrices: list[np.ndarray]) -> np.ndarray:
    """Give the one matrix that applies these from first to last, which is their product in reverse order."""
    return reduce(np.matmul, reversed(matrices))
