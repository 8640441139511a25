"""This module opens DICOM files, and tells what role each one has."""

import logging
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
from pydicom import Dataset, dcmread, uid
from pydicom.dataelem import RawDataElement
from pydicom.filereader import read_partial
from pydicom.pixels import pixel_array

from radnest.errors import InputError
from radnest.imaging.files import limits
from radnest.imaging.files.entries import FileRole
from radnest.imaging.volumes.silence import silence_stderr

ROLE_BY_MODALITY: dict[str, FileRole] = {"RTSTRUCT": "mask", "SEG": "mask", "REG": "registration"}
UNUSED_MODALITIES = {"RTDOSE", "RTPLAN", "RTIMAGE", "RTRECORD", "SR", "PR", "KO", "DOC", "RWV", "FID"}
_FRAME_OF_REFERENCE_TAG = 0x00200052
_BITS_PER_BYTE = 8
_UNDEFINED_LENGTH = 0xFFFFFFFF


@contextmanager
def explain_dicom_errors(name: str) -> Iterator[None]:
    """Turn any failure within the block into a message that the named file is damaged.

    pydicom parses a value on its first use, so any code that reads a header needs this. It fails in many
    ways, and its errors, warnings and log quote header values, so all three are kept from the user.
    """
    logger = logging.getLogger("pydicom")
    level_before = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception:
        raise InputError(
            f"The DICOM file {name} is damaged, incomplete or compressed in an unknown way. "
            "Export or copy it again, uncompressed if there is a choice."
        ) from None
    finally:
        logger.setLevel(level_before)


def read_start_of_header(stream: IO[bytes]) -> Dataset:
    """Read a header up to its frame of reference, which is enough to sort the file.

    Some RTSTRUCTs state their frame only with each structure. The first structure's is then filled in.
    """

    def is_past_frame_of_reference(tag: int, *_: object) -> bool:
        return tag > _FRAME_OF_REFERENCE_TAG

    header = read_partial(stream, is_past_frame_of_reference, force=True)  # type: ignore[arg-type]
    if header.get("Modality") == "RTSTRUCT" and not header.get("FrameOfReferenceUID"):
        stream.seek(0)
        structures = dcmread(stream, force=True).get("StructureSetROISequence", [])
        if structures:
            header.FrameOfReferenceUID = structures[0].get("ReferencedFrameOfReferenceUID")
    return header


def read_header(path: Path) -> Dataset:
    """Read all of a file but its pixels. A value that was cut short, which pydicom accepts, is an error."""
    header = dcmread(path, force=True, stop_before_pixels=True)
    for element in header.values():
        if isinstance(element, RawDataElement) and element.length != _UNDEFINED_LENGTH:
            bytes_present = len(element.value or b"")
            if bytes_present < element.length:
                raise EOFError
    return header


@silence_stderr()
def read_pixels(path: Path, name: str) -> np.ndarray:
    """Give a file's stored values, not yet rescaled, as an array of frames, rows and columns."""
    with explain_dicom_errors(name):
        dataset = dcmread(path, force=True)
        dataset.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian)
        frame_count = dataset.get("NumberOfFrames") or 1
        limits.check_voxels((frame_count, dataset.Rows, dataset.Columns), name)
        if dataset.file_meta.TransferSyntaxUID == uid.RLELossless and dataset.BitsAllocated == 1:
            return _decode_single_bit_rle(dataset)
        return pixel_array(dataset).reshape(-1, dataset.Rows, dataset.Columns)


def _decode_single_bit_rle(dataset: Dataset) -> np.ndarray:
    """Decode a binary SEG with run-length encoding, which pydicom 3.0 does only for whole bytes.

    Some writers encode a byte for each pixel, and others eight pixels in each byte.
    """
    shape = (-1, dataset.Rows, dataset.Columns)
    pixel_count = dataset.Rows * dataset.Columns
    dataset.BitsAllocated = dataset.BitsStored = _BITS_PER_BYTE
    with suppress(RuntimeError):
        return pixel_array(dataset, decoding_plugin="pydicom").reshape(shape)
    byte_count = math.ceil(pixel_count / _BITS_PER_BYTE)
    dataset.Rows, dataset.Columns = 1, byte_count
    packed = pixel_array(dataset, decoding_plugin="pydicom").reshape(-1, byte_count)
    return np.unpackbits(packed, axis=1, count=pixel_count, bitorder="little").reshape(shape)


def role_of(header: Dataset) -> FileRole | None:
    """Give a file's role, or None for a dose, a plan, a report and other files that are of no use here."""
    modality = header.get("Modality")
    if not modality or modality in UNUSED_MODALITIES:
        return None
    return ROLE_BY_MODALITY.get(modality, "scan")


def patient_number(header: Dataset) -> str:
    """Give the patient's number or, failing that, name. It is for sorting files, and must never be shown."""
    return str(header.get("PatientID") or header.get("PatientName") or "").strip()
