"""This module reads the fields that SUV depends on, and words the refusal if one is missing or implausible.

No message quotes a weight, a dose or a time, since messages reach the report.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from pydicom import Dataset
from pydicom.tag import Tag

from radnest.errors import InputError
from radnest.imaging.dicom.frames import Frame
from radnest.imaging.dicom.kept_fields import PrivateField

_FIRST_PRIVATE_BLOCK = 0x10


@dataclass(repr=False)
class PetHeader:
    """This is the header of one PET slice, with the remarks that gather while it is interpreted."""

    frame: Frame
    series_name: str
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def get(self, *keywords: str) -> Any:
        """Give the first of these fields that has a value, whether it describes the slice or the tracer."""
        holders: list[Frame | Dataset] = [self.frame]
        holders += self.frame.get("RadiopharmaceuticalInformationSequence") or []
        for keyword in keywords:
            for holder in holders:
                value = holder.get(keyword)
                if value not in (None, "", []):
                    return value
        return None

    def positive(self, *keywords: str) -> float:
        """Give the first of these fields as a positive number. Scanners write 0 for an unknown value."""
        number = as_number(self.get(*keywords))
        if number is None or number <= 0:
            raise self.missing(keywords[0])
        return number

    def private_text(self, private: PrivateField) -> str:
        """Give a manufacturer's field as text, which is empty if the field is absent.

        Anonymisers may keep a field and drop the name of its creator. It is then looked for in its usual
        place, unless another creator has claimed that.
        """
        header = self.frame.header
        if private.creator in header.private_creators(private.group):
            tag = header.private_block(private.group, private.creator).get_tag(private.offset)
        elif Tag(private.group, _FIRST_PRIVATE_BLOCK) not in header:
            tag = Tag(private.group, _FIRST_PRIVATE_BLOCK * 0x100 + private.offset)
        else:
            return ""
        if tag not in header:
            return ""
        value = header[tag].value or ""
        if isinstance(value, bytes):
            value = value.decode("ascii", errors="replace")
        return str(value).strip(" \0")

    def note(self, remark: str) -> None:
        """Record something harmless that was done to read the header."""
        self.notes.append(f"In the PET series {self.series_name}, {remark}.")

    def flag(self, doubt: str) -> None:
        """Record a doubt that a person should look at."""
        self.flags.append(f"In the PET series {self.series_name}, {doubt}. Check its SUV on the scanner.")

    def missing(self, keyword: str) -> InputError:
        """Give the error for a field that has no usable value."""
        return self.refusal(f"{field_name(keyword)} is missing")

    def refusal(self, cause: str) -> InputError:
        """Give the error that says why there is no SUV."""
        return InputError(
            f"The PET series {self.series_name} cannot be converted to SUV: {cause}. Export the "
            "attenuation-corrected series again with complete and correct headers, or export it as SUV."
        )


def field_name(keyword: str) -> str:
    """Name a field as a DICOM viewer shows it, such as `PatientWeight (0010,1030)`."""
    return f"{keyword} {Tag(keyword)}"


def as_number(value: Any) -> float | None:
    """Give a field's value as a finite number, or None if it is not one."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    if not math.isfinite(number):
        return None
    return number
