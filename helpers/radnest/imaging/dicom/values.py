"""This module turns the numbers that a slice stores into true values, and finds the pixels that have none.

The rules are those of DICOM PS3.3: C.11.1 for the rescaling and the modality LUT, C.7.6.16.2.11 for
real-world value maps, and C.7.5.1.1.2 for padding. Windows and MONOCHROME1 say only how a slice is to be
shown, so they change no value.
"""

import numpy as np
from pydicom import Dataset
from pydicom.pixels import apply_modality_lut
from scipy import ndimage

from radnest.imaging.dicom.frames import Frame

_PADDING_KEYWORDS = ("PixelPaddingValue", "FloatPixelPaddingValue", "DoubleFloatPixelPaddingValue")
_PADDING_LIMIT_KEYWORDS = (
    "PixelPaddingRangeLimit",
    "FloatPixelPaddingRangeLimit",
    "DoubleFloatPixelPaddingRangeLimit",
)


def true_values(stored: np.ndarray, frame: Frame) -> np.ndarray:
    """Give a slice's true values as 32-bit floats. Values that are stored as they are keep their type.

    A real-world value map starts from the stored values, so it replaces the rescaling and never follows it.
    """
    slope = float(frame.get("RescaleSlope") or 1)
    intercept = float(frame.get("RescaleIntercept") or 0)
    value_maps = _value_maps(frame)
    if len(value_maps) == 1 and "RealWorldValueSlope" in value_maps[0]:
        slope = float(value_maps[0].RealWorldValueSlope)
        intercept = float(value_maps[0].RealWorldValueIntercept)
    elif value_maps:
        return _apply_value_maps(stored, value_maps)
    elif frame.header.get("ModalityLUTSequence"):
        # In 16 bits, the distance from the table's first entry could overflow.
        return apply_modality_lut(stored.astype(np.int64), frame.header).astype(np.float32)

    if slope == 1 and intercept == 0:
        native_type = stored.dtype.newbyteorder("=")
        return stored.astype(native_type, copy=False)
    return (stored * slope + intercept).astype(np.float32)


def _value_maps(frame: Frame) -> list[Dataset]:
    """Give the parts of the frame's first real-world value map. Maps to other units are passed over.

    PET has none here, since its unit and its conversion to SUV are stated for the rescaled values. Neither
    has a CT that is rescaled to Hounsfield units.
    """
    value_maps = frame.get("RealWorldValueMappingSequence")
    modality = frame.get("Modality")
    if not value_maps or modality == "PT":
        return []
    if modality == "CT" and frame.get("RescaleIntercept") and frame.get("RescaleType") in (None, "HU"):
        return []

    first = value_maps[0]
    parts = [first]
    for part in value_maps[1:]:
        same_unit = part.get("MeasurementUnitsCodeSequence") == first.get("MeasurementUnitsCodeSequence")
        if same_unit and _mapped_range(part) != _mapped_range(first):
            parts.append(part)
    return parts


def _mapped_range(part: Dataset) -> tuple[float, float]:
    first = part.get("RealWorldValueFirstValueMapped", part.get("DoubleFloatRealWorldValueFirstValueMapped"))
    last = part.get("RealWorldValueLastValueMapped", part.get("DoubleFloatRealWorldValueLastValueMapped"))
    return first, last


def _apply_value_maps(stored: np.ndarray, parts: list[Dataset]) -> np.ndarray:
    """Map each range of stored values by its line or its table. A value in no range becomes NaN."""
    values = np.full(stored.shape, np.nan, np.float32)
    for part in parts:
        first, last = _mapped_range(part)
        is_mapped = (stored >= first) & (stored <= last)
        if "RealWorldValueSlope" in part:
            values[is_mapped] = stored[is_mapped] * part.RealWorldValueSlope + part.RealWorldValueIntercept
        else:
            table = np.atleast_1d(part.RealWorldValueLUTData)
            values[is_mapped] = table[stored[is_mapped].astype(int) - first]
    return values


def find_padding(stored: np.ndarray, frame: Frame) -> np.ndarray | None:
    """Tell which pixels only fill the slice out to a rectangle. Give None if the header declares no padding.

    Many MRI and PET scanners declare 0, which is also their true value for no signal. That is no padding.
    """
    declared = frame.get(*_PADDING_KEYWORDS)
    if declared is None:
        return None
    limit = frame.get(*_PADDING_LIMIT_KEYWORDS)
    if limit is None:
        limit = declared
    # Some writers give -2000 as the unsigned 63536. Casting to the pixels' type undoes that.
    low, high = np.sort(np.array([declared, limit]).astype(stored.dtype)).tolist()
    if low == high == 0 and frame.get("Modality") != "CT":
        return None

    is_padding = (stored >= low) & (stored <= high)
    if is_padding.any() and (stored == high + 1).any():
        # The scanner measures values right down to the padding's, so air in the body may have that value too.
        return _connected_to_border(is_padding)
    return is_padding


def _connected_to_border(pixels: np.ndarray) -> np.ndarray:
    framed = np.pad(pixels, 1, constant_values=True)
    parts, _ = ndimage.label(framed)
    return parts[1:-1, 1:-1] == parts[0, 0]
