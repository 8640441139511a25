"""This module gives the injected dose and the half-life of a PET tracer."""

import math
from typing import NamedTuple

from pydicom import uid

from radnest.imaging.dicom.suv_header import PetHeader, as_number, field_name

_BQ_PER_MBQ = 1e6
_LOWEST_DOSE_BQ, _HIGHEST_DOSE_BQ = 1e6, 1e10
_HIGHEST_DOSE_IN_MILLICURIES = 25
_HALF_LIFE_TOLERANCE = 0.05


class _Radionuclide(NamedTuple):
    """This is a radionuclide, with its present and its former SNOMED code (DICOM PS3.16 CID 4020)."""

    name: str
    codes: tuple[str, str]
    half_life_s: float


_RADIONUCLIDES = (
    _Radionuclide("carbon-11", ("40565003", "C-105A1"), 1_222),
    _Radionuclide("nitrogen-13", ("21576001", "C-107A1"), 598),
    _Radionuclide("oxygen-15", ("129504001", "C-B1038"), 122.2),
    _Radionuclide("fluorine-18", ("77004003", "C-111A1"), 6_586.2),
    _Radionuclide("copper-64", ("3932008", "C-127A2"), 45_724),
    _Radionuclide("gallium-68", ("35337001", "C-131A3"), 4_063),
    _Radionuclide("germanium-68", ("53315004", "C-128A2"), 23_410_000),
    _Radionuclide("rubidium-82", ("79197006", "C-159A2"), 75.5),
    _Radionuclide("zirconium-89", ("63360001", "C-168A4"), 282_280),
    _Radionuclide("iodine-124", ("40937006", "C-114A5"), 360_810),
)


def injected_dose_bq(header: PetHeader) -> float:
    """Give the dose at injection. DICOM has it in Bq or in MBq, and its size tells which."""
    dose_field = field_name("RadionuclideTotalDose")
    dose = header.positive("RadionuclideTotalDose")
    tracers = header.get("RadiopharmaceuticalInformationSequence") or []
    injections = [tracer for tracer in tracers if tracer.get("RadionuclideTotalDose")]
    if any(injection != injections[0] for injection in injections):
        raise header.refusal(f"{dose_field} is stated for several injections")

    is_stated_in_mbq = header.get("SOPClassUID") == uid.EnhancedPETImageStorage
    if dose <= _HIGHEST_DOSE_IN_MILLICURIES and not is_stated_in_mbq:
        raise header.refusal(f"{dose_field} is so small that it may be in mCi or in MBq")
    if dose * _BQ_PER_MBQ <= _HIGHEST_DOSE_BQ:
        dose *= _BQ_PER_MBQ
        header.note("the dose was stated in MBq, and was converted")
    if not _LOWEST_DOSE_BQ <= dose <= _HIGHEST_DOSE_BQ:
        raise header.refusal(f"{dose_field} is not a plausible dose in Bq or in MBq")
    return dose


def half_life_s(header: PetHeader) -> float:
    """Give the half-life that the header states, or else that of the radionuclide that it names."""
    stated = as_number(header.get("RadionuclideHalfLife"))
    radionuclide = _named_radionuclide(header)
    if radionuclide is None:
        return header.positive("RadionuclideHalfLife")
    if not stated:
        header.note(f"the half-life was missing, and that of {radionuclide.name} was used")
        return radionuclide.half_life_s
    if not math.isclose(stated, radionuclide.half_life_s, rel_tol=_HALF_LIFE_TOLERANCE):
        raise header.refusal(
            f"{field_name('RadionuclideHalfLife')} is not that of {radionuclide.name}, which the header names"
        )
    return stated


def _named_radionuclide(header: PetHeader) -> _Radionuclide | None:
    for code in header.get("RadionuclideCodeSequence") or []:
        for radionuclide in _RADIONUCLIDES:
            if code.get("CodeValue") in radionuclide.codes:
                return radionuclide
    return None
