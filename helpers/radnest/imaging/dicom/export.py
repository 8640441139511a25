"""The series and structures among one patient's DICOM files."""

from collections.abc import Mapping
from pathlib import Path

from radnest.errors import InputError
from radnest.imaging.candidates import Inventory
from radnest.imaging.dicom import headers
from radnest.imaging.dicom.frames import Frame, frames_of
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.dicom.rtstruct import structures_of
from radnest.imaging.dicom.segmentation import segments_of
from radnest.imaging.dicom.series import series_from


def read_export(files: Mapping[str, Path], registrations: Registrations) -> Inventory:
    """Registrations that are met are added to the given ones. A damaged file is noted and passed over."""
    found = Inventory()
    frames: list[Frame] = []
    outlines_seen = set()
    for file, path in files.items():
        try:
            with headers.parsing(file):
                header = headers.read_header(path)
                role = headers.role_of(header)
                found.identified |= headers.is_identified(header)
                if role == "scan":
                    frames += _placed(frames_of(file, path, header))
                elif role == "registration":
                    registrations.add(header)
                elif role == "mask" and (content := path.read_bytes()) not in outlines_seen:
                    outlines_seen.add(content)
                    found.structures += (
                        segments_of(frames_of(file, path, header), registrations)
                        if header.Modality == "SEG"
                        else structures_of(file, header, registrations)
                    )
        except InputError as error:
            found.damaged.append(str(error))
    if frames:
        with headers.parsing(frames[0].file):
            found.series = series_from(frames)
    return found


def _placed(frames: list[Frame]) -> list[Frame]:
    """Screenshots and reports have no position. Asking for the affine brings out a faulty one now."""
    return [frame for frame in frames if frame.is_placed and frame.affine.any()]
