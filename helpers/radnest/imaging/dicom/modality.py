"""This module tells from a DICOM header whether a series is an MRI, a CT, a PET or a quantitative map."""

import re

from pydicom import uid

from radnest.imaging.dicom.frames import Frame

_MODALITY_BY_CODE = {"MR": "mr", "CT": "ct", "PT": "pet"}
_QUANTITY = re.compile(
    r"\b([DE]?ADC|APPARENT DIFFUSION|FA(?! ?\d)|FRACTIONAL ANISO\w*|R?CB[FV]|MTT|TTP|KTRANS"
    r"|[TR][12] ?(STAR )?MAP)\b"
)
"""What scanners call their maps. FA before a number is a flip angle."""


def modality_of(frame: Frame) -> str:
    """Give "mr", "ct", "pet" or "map", or empty text for any other kind of image.

    A map is a Parametric Map, or an MRI or CT whose image type names a quantity such as ADC. The series'
    description counts only for a derived image, since the images that a map is made from may share its name.
    """
    if frame.get("SOPClassUID") == uid.ParametricMapStorage:
        return "map"
    modality = _MODALITY_BY_CODE.get(str(frame.get("Modality")), "")
    if modality not in ("mr", "ct"):
        return modality

    words = _words(frame.get("FrameType", "ImageType"))
    if modality == "mr" and "DERIVED" in words and "TRACEW" not in words:
        words += _words(frame.get("SeriesDescription"))
    if _QUANTITY.search(" ".join(words)):
        return "map"
    return modality


def _words(value: object) -> list[str]:
    return re.findall(r"[A-Z0-9]+", str(value).upper())
