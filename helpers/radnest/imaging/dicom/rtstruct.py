"""The structures of an RTSTRUCT."""

from functools import partial

import numpy as np
from pydicom import Dataset

from radnest.imaging import grids
from radnest.imaging.candidates import Structure
from radnest.imaging.dicom.headers import parsing, without_identifiers
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.outlines.contours import paint_contours

_EXCLUSIVE = "CLOSEDPLANAR_XOR"


def structures_of(file: str, header: Dataset, registrations: Registrations) -> list[Structure]:
    """Points and lines, such as the isocentre, are left out."""
    drawn_on = frozenset(
        str(series.get("SeriesInstanceUID"))
        for frame in header.get("ReferencedFrameOfReferenceSequence", [])
        for study in frame.get("RTReferencedStudySequence", [])
        for series in study.get("RTReferencedSeriesSequence", [])
    )
    outlines = {
        item.ReferencedROINumber: item.get("ContourSequence", []) for item in header.ROIContourSequence
    }
    structures = []
    for roi in header.StructureSetROISequence:
        closed = [
            contour
            for contour in outlines.get(roi.ROINumber, [])
            if contour.ContourGeometricType in ("CLOSED_PLANAR", _EXCLUSIVE)
        ]
        if closed or not outlines.get(roi.ROINumber):
            typed = str(roi.get("ROIName") or roi.ROINumber)
            name = without_identifiers(typed, header)
            frame = str(roi.get("ReferencedFrameOfReferenceUID") or header.get("FrameOfReferenceUID") or "")
            paint = partial(_paint, closed, frame, registrations, f"{name} in {file}")
            structures.append(Structure(name, file, paint, (typed,), drawn_on=drawn_on))
    return structures


def _paint(
    contours: list[Dataset], frame: str, registrations: Registrations, name: str, canvas: Canvas
) -> None:
    matrix = registrations.into(canvas.scan, frame, name)
    with parsing(f"with {name}"):
        polygons = [grids.moved(_points(contour), matrix) for contour in contours]
    exclusive = any(contour.ContourGeometricType == _EXCLUSIVE for contour in contours)
    paint_contours(canvas, polygons, name, exclusive)


def _points(contour: Dataset) -> np.ndarray:
    """From the stored text, which is quicker, and is all that pydicom offers for very long contours."""
    stored = contour.get_item("ContourData").value
    return np.asarray_chkfinite(stored.rstrip(b"\0 ").split(b"\\"), float).reshape(-1, 3)
