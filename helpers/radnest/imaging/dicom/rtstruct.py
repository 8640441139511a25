"""This module lists the structures of an RTSTRUCT, which stores each as polygons, and paints them."""

from collections import defaultdict
from functools import partial

import numpy as np
from pydicom import Dataset

from radnest.errors import InputError, counted, listing
from radnest.imaging.dicom.headers import explain_dicom_errors
from radnest.imaging.dicom.privacy import without_identifiers
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.inventory.candidates import Structure
from radnest.imaging.outlines.acquired_slices import follow_slices
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.outlines.contours import paint_contours
from radnest.imaging.volumes import grids

_POINT = "POINT"
_OPEN_LINE = "OPEN_PLANAR"
_POLYGON_WITH_OVERLAPS_AS_HOLES = "CLOSEDPLANAR_XOR"
_POLYGONS = ("CLOSED_PLANAR", "INTERPOLATED_PLANAR", _POLYGON_WITH_OVERLAPS_AS_HOLES)
"""The second is not in the standard. Some planning systems write it for contours that they filled in."""


def list_rtstruct_structures(file: str, header: Dataset, registrations: Registrations) -> list[Structure]:
    """Give the structures of an RTSTRUCT.

    Those that have only points, such as the isocentre, are left out unless there is nothing else. Any other
    is kept even if it cannot be measured, so that whoever chooses it is told why.
    """
    series_by_frame = _referenced_series(header)
    drawn_on = frozenset().union(*series_by_frame.values())
    contours_by_number = defaultdict(list)
    for item in header.ROIContourSequence:
        contours_by_number[item.ReferencedROINumber].extend(item.get("ContourSequence", []))

    structures = []
    markers = []
    for roi in header.StructureSetROISequence:
        contours = contours_by_number[roi.ROINumber]
        typed_name = str(roi.get("ROIName") or roi.ROINumber)
        name = without_identifiers(typed_name, header)
        frame_uid = str(roi.get("ReferencedFrameOfReferenceUID") or header.get("FrameOfReferenceUID") or "")
        own_series = frozenset(series_by_frame.get(frame_uid, drawn_on))
        paint = partial(_paint, contours, frame_uid, own_series, registrations, f"{name} in {file}")
        structure = Structure(name, file, paint, aliases=(typed_name,), drawn_on=drawn_on)
        if _are_only_points(contours):
            markers.append(structure)
        else:
            structures.append(structure)
    return structures or markers


def _referenced_series(header: Dataset) -> dict[str, set[str]]:
    """Give, for each frame of reference, the UIDs of the series on which the structures were drawn."""
    uids: dict[str, set[str]] = {}
    for frame in header.get("ReferencedFrameOfReferenceSequence", []):
        in_frame = uids.setdefault(str(frame.get("FrameOfReferenceUID")), set())
        for study in frame.get("RTReferencedStudySequence", []):
            for series in study.get("RTReferencedSeriesSequence", []):
                in_frame.add(str(series.get("SeriesInstanceUID")))
    return uids


def _type_of(contour: Dataset) -> str:
    return str(contour.get("ContourGeometricType") or "unstated")


def _are_only_points(contours: list[Dataset]) -> bool:
    return {_type_of(contour) for contour in contours} == {_POINT}


def _paint(
    contours: list[Dataset],
    frame_of_reference: str,
    drawn_on: frozenset[str],
    registrations: Registrations,
    name: str,
    canvas: Canvas,
) -> None:
    onto_scan = registrations.matrix_onto(canvas.scan, frame_of_reference, drawn_on, name)
    if _are_only_points(contours):
        raise InputError(
            f"{name} has only contours of type POINT, and no volume. Export the tumour's outline."
        )
    with explain_dicom_errors(f"with {name}"):
        polygons = [grids.transform_points(_read_points(contour), onto_scan) for contour in contours]
    types = [_type_of(contour) for contour in contours]
    _check_closed(polygons, types, name)
    polygons = follow_slices(polygons, canvas.scan)
    paint_contours(canvas, polygons, name, overlaps_are_holes=_POLYGON_WITH_OVERLAPS_AS_HOLES in types)


def _check_closed(polygons: list[np.ndarray], types: list[str], name: str) -> None:
    """Refuse open lines and unknown types of contour. A line in a plane that ends at its start is closed."""
    unusable = []
    for points, contour_type in zip(polygons, types, strict=True):
        is_loop = contour_type == _OPEN_LINE and np.allclose(points[0], points[-1])
        if contour_type not in (*_POLYGONS, _POINT) and not is_loop:
            unusable.append(contour_type)
    if unusable:
        raise InputError(
            f"{name} has {counted(len(unusable), 'contour')} of type {listing(sorted(set(unusable)))}, and "
            "only closed contours enclose a volume. Close or delete them, and export the outline again."
        )


def _read_points(contour: Dataset) -> np.ndarray:
    """Give a contour's points as rows of x, y and z in millimetres.

    They are parsed from the stored text, which is quicker, and is all that pydicom offers for very long
    contours.
    """
    stored_text = contour.get_item("ContourData").value
    numbers = stored_text.rstrip(b"\0 ").split(b"\\")
    return np.asarray_chkfinite(numbers, float).reshape(-1, 3)
