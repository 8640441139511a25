"""Moving outlines between DICOM frames of reference."""

from collections import defaultdict
from functools import reduce

import numpy as np
from pydicom import Dataset

from radnest.errors import InputError
from radnest.imaging.outlines.canvas import Scan

_SAME_MATRIX = 0.01


class Registrations:
    """The spatial registrations of an export. Deformable ones are not applied."""

    def __init__(self) -> None:
        self._links: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))

    def add(self, header: Dataset) -> None:
        """Each item's matrices, applied first to last, take its frame into that of the file."""
        target = header.get("FrameOfReferenceUID")
        for item in header.get("RegistrationSequence", []):
            source = item.get("FrameOfReferenceUID")
            if source and target and source != target:
                steps = item.MatrixRegistrationSequence[0].MatrixSequence
                matrices = [
                    np.array(s.FrameOfReferenceTransformationMatrix, float).reshape(4, 4) for s in steps
                ]
                matrix = reduce(np.matmul, reversed(matrices))
                self._links[source][target].append(matrix)
                self._links[target][source].append(np.linalg.inv(matrix))

    def into(self, scan: Scan, frame: str, name: str) -> np.ndarray:
        """The matrix that takes positions in `frame` onto the scan, by the fewest registrations."""
        if frame == scan.frame:
            return np.eye(4)
        if not frame or not scan.frame:
            scan.notes.append(
                f"The files do not say whether {name} was drawn in the scan's coordinates; it is taken to be."
            )
            return np.eye(4)
        routes: dict[str, list[list[np.ndarray]]] = {frame: []}
        queue = [frame]
        for reached in queue:
            for target, matrices in self._links[reached].items():
                if target not in routes:
                    routes[target] = [*routes[reached], matrices]
                    queue.append(target)
        if scan.frame not in routes:
            raise InputError(
                f"The outline {name} was drawn in another frame of reference than the scan's, and the export "
                "has no rigid registration between them. Export the registration (REG) too, or choose the "
                "series that was outlined."
            )
        if any(np.ptp(matrices, axis=0).max() > _SAME_MATRIX for matrices in routes[scan.frame]):
            raise InputError(
                f"The export has registrations that disagree on where {name} lies on the scan. "
                "Keep only the one that the plan used."
            )
        scan.notes.append(f"The outline {name} was moved onto the scan by the export's registration.")
        return reduce(np.matmul, [matrices[0] for matrices in reversed(routes[scan.frame])])
