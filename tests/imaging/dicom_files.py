"""Synthetic DICOM exports."""

import numpy as np
from pydicom import Dataset, FileMetaDataset, dcmread, uid

from tests.imaging.scan_files import array, grey, placed

FRAME = "1.2.3.4"
CENTRE = np.array([1.1, 19.3, 43.0])


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


def write(path, sop_class, **attributes):
    defaults = {
        "SOPInstanceUID": uid.generate_uid(),
        "StudyInstanceUID": "1.2.3",
        "SeriesInstanceUID": uid.generate_uid(),
        "FrameOfReferenceUID": FRAME,
        "PatientID": "CODE-1",
        "PatientName": "CODE-1",
    }
    dataset = item(SOPClassUID=sop_class, **(defaults | attributes))
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.file_meta = FileMetaDataset(item(TransferSyntaxUID=uid.ExplicitVRLittleEndian))
    dataset.save_as(path, enforce_file_format=True)
    return path


def text(numbers):
    return [f"{number:.8g}" for number in np.ravel(numbers)]


def write_series(folder, image=None, prefix="IM", **attributes):
    """File names run against the order of the slices and have no extension."""
    image = placed(grey()) if image is None else image
    voxels, axes = array(image), np.reshape(image.GetDirection(), (3, 3)).T
    shared = {
        "Modality": "MR",
        "SeriesDescription": "t1_mprage",
        "SeriesInstanceUID": uid.generate_uid(),
        "ImageOrientationPatient": text(axes[:2]),
        "PixelSpacing": text(image.GetSpacing()[1::-1]),
        "SliceThickness": image.GetSpacing()[2],
        "Rows": voxels.shape[1],
        "Columns": voxels.shape[2],
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": 16,
        "BitsStored": 16,
        "HighBit": 15,
        "PixelRepresentation": 1,
    }
    return [
        write(
            folder / f"{prefix}{len(voxels) - n:03}",
            uid.MRImageStorage,
            ImagePositionPatient=text(image.TransformIndexToPhysicalPoint((0, 0, n))),
            PixelData=plane.astype("<i2").tobytes(),
            **(shared | attributes),
        )
        for n, plane in enumerate(voxels)
    ]


def edit(paths, change):
    for path in paths:
        dataset = dcmread(path)
        change(dataset)
        dataset.save_as(path)


def move_slices(paths, positions):
    for path, position in zip(paths, positions, strict=True):
        dataset = dcmread(path)
        dataset.ImagePositionPatient = text(position)
        dataset.save_as(path)


def write_rtstruct(path, structures=None, frame=FRAME, drawn_on=None, kind="CLOSED_PLANAR", **attributes):
    structures = {"GTV": ball(CENTRE, 7, 2.0)} if structures is None else structures
    rois, outlines = [], []
    for number, (name, polygons) in enumerate(structures.items(), 1):
        rois.append(item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=frame))
        contours = [
            item(ContourGeometricType=kind if len(points) > 1 else "POINT", ContourData=text(points))
            for points in polygons
        ]
        outlines.insert(0, item(ReferencedROINumber=number, ContourSequence=contours))
    if drawn_on:
        study = item(RTReferencedSeriesSequence=[item(SeriesInstanceUID=drawn_on)])
        attributes["ReferencedFrameOfReferenceSequence"] = [item(RTReferencedStudySequence=[study])]
    attributes |= {"StructureSetROISequence": rois, "ROIContourSequence": outlines}
    return write(
        path, uid.RTStructureSetStorage, Modality="RTSTRUCT", FrameOfReferenceUID=frame, **attributes
    )


def write_registration(path, source, target, *matrices):
    def entry(frame, matrices):
        steps = [item(FrameOfReferenceTransformationMatrix=text(matrix)) for matrix in matrices]
        return item(FrameOfReferenceUID=frame, MatrixRegistrationSequence=[item(MatrixSequence=steps)])

    entries = [entry(target, [np.eye(4)]), entry(source, matrices)]
    return write(
        path,
        uid.SpatialRegistrationStorage,
        Modality="REG",
        FrameOfReferenceUID=target,
        RegistrationSequence=entries,
    )


def write_export(folder, **attributes):
    write_series(folder / "MR", **attributes)
    write_rtstruct(folder / "RS.dcm", **attributes)
    return folder


def write_visits(folder, days, seed=0):
    """Write a scan and its own outline for each day. The outlines' radii are 5, 6 and 7 mm, in that order."""
    for number, day in enumerate(days):
        own = folder / f"visit{number}"
        series = f"1.2.3.{seed + number + 1}"
        write_series(
            own, placed(grey(seed + number)), StudyDate=day, SeriesInstanceUID=series, PatientID=folder.name
        )
        write_rtstruct(
            own / "RS.dcm", {"GTV": ball(CENTRE, 5 + number, 2.0)}, drawn_on=series, PatientID=folder.name
        )
    return folder


def circle(centre, radius, axes=None):
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    flat = radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return centre + (flat if axes is None else flat @ axes.T)


def ball(centre, radius, step, axes=None):
    """A sphere's contours, half a step either side of its centre and so on outwards."""
    normal = (np.eye(3) if axes is None else axes)[:, 2]
    heights = [height for height in (np.arange(-50, 50) + 0.5) * step if abs(height) < radius]
    return [circle(centre + height * normal, np.sqrt(radius**2 - height**2), axes) for height in heights]


def polygon_measures(polygons, step):
    """Volume and centroid of axial polygons by the shoelace formula."""
    areas, centres = [], []
    for points in polygons:
        following = np.roll(points, -1, axis=0)
        cross = points[:, 0] * following[:, 1] - following[:, 0] * points[:, 1]
        areas.append(abs(cross.sum()) / 2)
        centres.append([*(cross @ (points + following)[:, :2] / (3 * cross.sum())), points[0, 2]])
    return sum(areas) * step, np.average(centres, axis=0, weights=areas)
