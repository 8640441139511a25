"""This job draws each of a patient's lesions on the whole scan, so that they can be told apart by eye."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from radnest.imaging.files.sources import Source
from radnest.imaging.loading import lesion_masks
from radnest.imaging.preparation.orientation import Orientation
from radnest.protocol.scans import ScanSettings
from radnest.report.figures.slices import PLANES, ringed_slice, to_grey
from radnest.study.parallel import Job, Workers, guarded

_AXIAL_AND_CORONAL = PLANES[:2]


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
    place: str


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
    for lesion, place, scan, mask in lesion_masks(files.scan, files.mask, files.settings.of_sequence(label)):
        lps = Orientation.to_lps(scan)
        spacing = tuple(lps.spacing(scan))
        inside = lps.voxels(mask) > 0
        if not inside.any():
            continue
        grey = to_grey(lps.voxels(scan), inside, files.settings.modality_of(label))
        planes = [ringed_slice(grey, inside, spacing, plane) for plane in _AXIAL_AND_CORONAL]
        pictures.append((lesion.number, LesionPicture("".join(planes), place)))
    return pictures
