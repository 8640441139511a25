"""This module lists the structures of an RTSTRUCT, which stores each as polygons, and paints them."""

from functools import partial

import numpy as np
from pydicom import Dataset

from radnest.imaging.dicom.headers import explain_dicom_errors
from radnest.imaging.dicom.privacy import without_identifiers
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.outlines.contours import paint_contours
from radnest.imaging.volumes import grids

_POLYGON = "CLOSED_PLANAR"
_POLYGON_WITH_OVERLAPS_AS_HOLES = "CLOSEDPLANAR_XOR"


def list_rtstruct_structures(file: str, header: Dataset, registrations: Registrations) -> list[Structure]:
    """Give the structures of an RTSTRUCT.

    Those that have only points and lines, such as the isocentre, are left out. One without any contour is
    kept, so that whoever chooses it is told that it is empty.
    """
    drawn_on = _referenced_series(header)
    contours_by_number = {}
    for item in header.ROIContourSequence:
        contours_by_number[item.ReferencedROINumber] = item.get("ContourSequence", [])

    structures = []
    for roi in header.StructureSetROISequence:
        contours = contours_by_number.get(roi.ROINumber, [])
        polygons = [contour for contour in contours if _is_polygon(contour)]
        if contours and not polygons:
            continue
        typed_name = str(roi.get("ROIName") or roi.ROINumber)
        name = without_identifiers(typed_name, header)
        frame_uid = roi.get("ReferencedFrameOfReferenceUID") or header.get("FrameOfReferenceUID") or ""
        paint = partial(_paint, polygons, str(frame_uid), registrations, f"{name} in {file}")
        structures.append(Structure(name, file, paint, aliases=(typed_name,), drawn_on=drawn_on))
    return structures


def _referenced_series(header: Dataset) -> frozenset[str]:
    """Give the UIDs of the series on which the file says that its structures were drawn."""
    uids = set()
    for frame in header.get("ReferencedFrameOfReferenceSequence", []):
        for study in frame.get("RTReferencedStudySequence", []):
            for series in study.get("RTReferencedSeriesSequence", []):
                uids.add(str(series.get("SeriesInstanceUID")))
    return frozenset(uids)


def _is_polygon(contour: Dataset) -> bool:
    return contour.ContourGeometricType in (_POLYGON, _POLYGON_WITH_OVERLAPS_AS_HOLES)


def _paint(
    contours: list[Dataset], frame_of_reference: str, registrations: Registrations, name: str, canvas: Canvas
) -> None:
    onto_scan = registrations.matrix_onto(canvas.scan, frame_of_reference, name)
    with explain_dicom_errors(f"with {name}"):
        polygons = [grids.transform_points(_read_points(contour), onto_scan) for contour in contours]
    types = [contour.ContourGeometricType for contour in contours]
    paint_contours(canvas, polygons, name, overlaps_are_holes=_POLYGON_WITH_OVERLAPS_AS_HOLES in types)


def _read_points(contour: Dataset) -> np.ndarray:
    """Give a contour's points as rows of x, y and z in millimetres.

    They are parsed from the stored text, which is quicker, and is all that pydicom offers for very long
    contours.
    """
    stored_text = contour.get_item("ContourData").value
    numbers = stored_text.rstrip(b"\0 ").split(b"\\")
    return np.asarray_chkfinite(numbers, float).reshape(-1, 3)
