"""Opening DICOM files, and keeping what identifies the patient out of everything shown."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
from pydicom import Dataset, dcmread, uid
from pydicom.filereader import read_partial
from pydicom.pixels import pixel_array

from radnest.errors import InputError
from radnest.imaging import limits
from radnest.imaging.volumes.silence import silenced

Role = Literal["scan", "mask", "registration"]

_ROLES: dict[str, Role] = {"RTSTRUCT": "mask", "SEG": "mask", "REG": "registration"}
_NOT_SCANS = {"RTDOSE", "RTPLAN", "RTIMAGE", "RTRECORD", "SR", "PR", "KO", "DOC", "RWV", "FID"}
_FRAME_OF_REFERENCE = 0x00200052
_PLACEHOLDER = re.compile(r"anon|unknown|removed|de-?id|redacted|^(none|patient|x+)$", re.IGNORECASE)
_IDENTIFIERS = (
    "PatientName",
    "OtherPatientNames",
    "PatientBirthName",
    "PatientID",
    "OtherPatientIDs",
    "PatientBirthDate",
    "AccessionNumber",
    "ReferringPhysicianName",
    "PerformingPhysicianName",
    "OperatorsName",
)


@contextmanager
def parsing(name: str) -> Iterator[None]:
    """pydicom parses on first use, fails in many ways, and quotes header values when it complains."""
    logger = logging.getLogger("pydicom")
    level = logger.level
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
        logger.setLevel(level)


def read_start(stream: IO[bytes]) -> Dataset:
    """Enough of a header to sort the file; all of it for an outline that states its frame later on."""
    header = read_partial(stream, lambda tag, *_: tag > _FRAME_OF_REFERENCE, force=True)  # type: ignore[arg-type]
    if header.get("Modality") == "RTSTRUCT" and not header.get("FrameOfReferenceUID"):
        stream.seek(0)
        for item in dcmread(stream, force=True).get("StructureSetROISequence", [])[:1]:
            header.FrameOfReferenceUID = item.get("ReferencedFrameOfReferenceUID")
    return header


def read_header(path: Path) -> Dataset:
    header = dcmread(path, force=True, stop_before_pixels=True)
    for element in header.values():
        value: Any = element.value
        if element.is_raw and len(value or b"") < element.length < 0xFFFFFFFF:  # type: ignore[union-attr]
            raise EOFError
    return header


@silenced()
def read_pixels(path: Path, name: str) -> np.ndarray:
    """Stored values as frames, rows and columns."""
    with parsing(name):
        dataset = dcmread(path, force=True)
        dataset.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian)
        limits.check_voxels((dataset.get("NumberOfFrames") or 1, dataset.Rows, dataset.Columns), name)
        return pixel_array(dataset).reshape(-1, dataset.Rows, dataset.Columns)


def role_of(header: Dataset) -> Role | None:
    modality = header.get("Modality")
    return None if not modality or modality in _NOT_SCANS else _ROLES.get(modality, "scan")


def patient_of(header: Dataset) -> str:
    """For sorting files. Never to be shown."""
    return str(header.get("PatientID") or header.get("PatientName") or "").strip()


def is_identified(header: Dataset) -> bool:
    """Whether there is what looks like a real name or birth date, rather than a study code."""
    name, born = str(header.get("PatientName") or "").strip("^ "), str(header.get("PatientBirthDate") or "")
    is_code = "^" not in name and (name == header.get("PatientID") or re.search(r"\d", name))
    has_name = bool(name) and not is_code and not _PLACEHOLDER.search(name)
    return has_name or (
        bool(born) and not born.endswith("0101") and header.get("PatientIdentityRemoved") != "YES"
    )


def without_identifiers(text: object, header: Dataset) -> str:
    """Free text, with * wherever someone typed the patient's name, number or birth date into it."""
    values = [str(header.get(keyword) or "") for keyword in _IDENTIFIERS]
    words = {
        word for value in values for word in (value, *re.split(r"[\s^=,'\[\]]+", value)) if len(word) > 2
    }
    patterns = [
        rf"(?<![^\W\d_]){re.escape(word)}(?![^\W\d_])" if len(word) < 5 else re.escape(word)
        for word in sorted(words, key=len, reverse=True)
    ]
    if born := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", str(header.get("PatientBirthDate") or "")):
        year, month, day = born.groups()
        patterns += [
            r"\W?".join(order) for order in ((year, month, day), (day, month, year), (month, day, year))
        ]
    shown = str(text or "").strip()
    return re.sub("|".join(patterns), "*", shown, flags=re.IGNORECASE) if patterns else shown
