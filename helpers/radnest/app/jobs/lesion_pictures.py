"""This job draws each of a patient's lesions on the whole scan, so that they can be told apart by eye."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from radnest.imaging.files.sources import Source
from radnest.imaging.loading import lesion_masks
from radnest.imaging.preparation.orientation import Orientation
from radnest.protocol.scans import ScanSettings
from radnest.report.figures.slices import PLANES, ringed_slice, to_grey
from radnest.study.parallel import Job, Workers, guarded

_AXIAL_AND_CORONAL = PLANES[:2]
_NEAR_THE_MIDDLE_MM = 15
"""A patient seldom lies in the very middle of a scan, so no side is named for a lesion this close to it."""


@dataclass(frozen=True)
class LesionFiles:
    """These are the files that hold one patient's lesions, and the settings by which they are read."""

    scan: Source
    mask: Source
    settings: ScanSettings
    """The lesions are drawn on the first of its sequences, where they were listed."""


@dataclass(frozen=True)
class LesionPicture:
    """This shows where one lesion lies."""

    planes: str
    """Our own SVG markup of the axial and the coronal slice."""
    side: str


def draw_lesions(workers: Workers, files: Mapping[str, LesionFiles]) -> dict[str, dict[int, LesionPicture]]:
    """Give each patient's pictures by the lesion's number. There are none if the files cannot be read."""

    def job_for(name: str) -> Job:
        return partial(guarded, _pictures, files[name])

    drawn = {}
    for name, pictures in workers.run("Drawing the lesions", files, job_for):
        drawn[name] = dict(pictures) if isinstance(pictures, list) else {}
    return drawn


def _pictures(files: LesionFiles) -> list[tuple[int, LesionPicture]]:
    label = files.settings.labels[0]
    pictures = []
    for lesion, scan, mask in lesion_masks(files.scan, files.mask, files.settings.of_sequence(label)):
        lps = Orientation.to_lps(scan)
        spacing = tuple(lps.spacing(scan))
        inside = lps.voxels(mask) > 0
        if not inside.any():
            continue
        grey = to_grey(lps.voxels(scan), inside, files.settings.modality_of(label))
        planes = [ringed_slice(grey, inside, spacing, plane) for plane in _AXIAL_AND_CORONAL]
        pictures.append((lesion.number, LesionPicture("".join(planes), _side(inside, spacing[-1]))))
    return pictures


def _side(inside: np.ndarray, voxel_width_mm: float) -> str:
    """Say on which side of the scan's middle a mask lies. Its last axis runs to the patient's left."""
    voxels_in_column = inside.sum(axis=(0, 1))
    columns = np.arange(len(voxels_in_column))
    centre = np.average(columns, weights=voxels_in_column)
    to_the_left_mm = (centre - columns.mean()) * voxel_width_mm
    if to_the_left_mm > _NEAR_THE_MIDDLE_MM:
        return "on the patient's left"
    if to_the_left_mm < -_NEAR_THE_MIDDLE_MM:
        return "on the patient's right"
    return "near the middle"
