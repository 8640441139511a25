"""Suggesting an outline outside the app, for `radnest.suggest_outline`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import SimpleITK as sitk

from radnest.imaging.drawing import suggestion
from radnest.imaging.drawing.opening import open_scan
from radnest.imaging.files.sources import Source
from radnest.protocol.scans import ScanSettings


def suggest_outline(
    image: sitk.Image | str | Path,
    boxes: Mapping[int, Sequence[float]],
    axis: int = 2,
    bar: Callable[..., Iterable] | None = None,
) -> sitk.Image:
    """Suggest a tumour's outline from boxes around it on a few slices, as a mask on the scan's grid.

    Box the tumour's first and last slices, and about three between them, as tightly as you can. The outline
    covers the slices from the first box to the last, so a single box gives an outline on its slice alone.
    Check the result by eye before you measure it. This needs the extra `outline`, and downloads the network
    SAM 2.1 (156 MB) the first time. The scan does not leave the computer.

    Args:
        image: A 3D SimpleITK image, or the path of a NIfTI, NRRD or MHA file or of one DICOM series.
        boxes: For each boxed slice, two opposite corners (x0, y0, x1, y1) as voxel indices that count from
            0. Both corners belong to the box.
        axis: The image's index axis that numbers the slices. x and y are the other two, in ascending order.
        bar: Shows the progress, if given: `tqdm`, or anything that is called like it.
    """
    if isinstance(image, str | Path):
        source = Source.at(image)
        image = open_scan(source, source, ScanSettings()).scan.image
    return suggestion.suggest_outline(image, boxes, axis, bar)
