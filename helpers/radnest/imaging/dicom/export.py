"""This module lists the series and structures among one patient's DICOM files."""

from collections.abc import Mapping
from pathlib import Path

from pydicom import Dataset

from radnest.errors import InputError
from radnest.imaging.dicom import headers, privacy
from radnest.imaging.dicom.frames import Frame, frames_of
from radnest.imaging.dicom.registration import Registrations
from radnest.imaging.dicom.rtstruct import list_rtstruct_structures
from radnest.imaging.dicom.segmentation import list_segments
from radnest.imaging.dicom.series import sort_into_series
from radnest.imaging.inventory.candidates import Inventory, Structure


def read_export(files: Mapping[str, Path], registrations: Registrations) -> Inventory:
    """List what the files hold, from their headers alone. `files` maps each file's name to its path.

    Any registrations among the files are added to `registrations`. A damaged file is recorded and passed
    over, and a second copy of an outline's file is ignored.
    """
    inventory = Inventory(matrix_onto=registrations.matrix_onto)
    frames: list[Frame] = []
    outline_files_seen: set[bytes] = set()
    for file, path in files.items():
        try:
            with headers.explain_dicom_errors(file):
                header = headers.read_header(path)
                role = headers.role_of(header)
                inventory.identified |= privacy.is_identified(header)
                if role == "scan":
                    frames += _frames_with_position(file, path, header)
                elif role == "registration":
                    registrations.add(header)
                elif role == "mask":
                    content = path.read_bytes()
                    if content not in outline_files_seen:
                        outline_files_seen.add(content)
                        inventory.structures += _list_structures(file, path, header, registrations)
        except InputError as error:
            inventory.damaged.append(str(error))

    if frames:
        with headers.explain_dicom_errors(frames[0].file):
            inventory.series = sort_into_series(frames)
    return inventory


def _frames_with_position(file: str, path: Path, header: Dataset) -> list[Frame]:
    """Give the frames of a file that are slices of a scan, which screenshots and reports are not."""
    frames = [frame for frame in frames_of(file, path, header) if frame.has_position]
    for frame in frames:
        _ = frame.affine  # Faulty geometry must fail now, while the message can still name its file.
    return frames


def _list_structures(file: str, path: Path, header: Dataset, registrations: Registrations) -> list[Structure]:
    if header.Modality == "SEG":
        return list_segments(frames_of(file, path, header), registrations)
    return list_rtstruct_structures(file, header, registrations)
