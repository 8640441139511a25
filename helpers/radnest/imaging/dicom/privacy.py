"""This module notices what identifies a patient in a DICOM header, and keeps it out of everything shown.

Files from an upload box have lost these fields in the browser. Those from Drive or a disk still have them.
"""

import re

from pydicom import Dataset

IDENTIFYING_KEYWORDS = (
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
CONTACT_KEYWORDS = ("PatientAddress", "PatientTelephoneNumbers")
"""These are hidden only as a whole, since a word of an address, such as Lower, may be one of anatomy too."""
_PLACEHOLDER_NAME = re.compile(r"anon|unknown|removed|de-?id|redacted|^(none|patient|x+)$", re.IGNORECASE)
_FIRST_OF_JANUARY = "0101"  # Anonymising often keeps only the year of birth.
_BETWEEN_PARTS_OF_VALUE = re.compile(r"[\s^=,'\[\]]+")
_LETTER = r"[^\W\d_]"
SHORTEST_HIDDEN_WORD = 3
SHORTEST_WORD_HIDDEN_WITHIN_OTHERS = 5


def is_identified(header: Dataset) -> bool:
    """Tell whether a header has what looks like a real name or birth date, rather than a study code."""
    name = str(header.get("PatientName") or "").strip("^ ")
    birth_date = str(header.get("PatientBirthDate") or "")

    has_several_parts = "^" in name  # DICOM writes Family^Given.
    is_code = not has_several_parts and (name == header.get("PatientID") or re.search(r"\d", name))
    if name and not is_code and not _PLACEHOLDER_NAME.search(name):
        return True
    if not birth_date or birth_date.endswith(_FIRST_OF_JANUARY):
        return False
    return header.get("PatientIdentityRemoved") != "YES"


def without_identifiers(text: object, header: Dataset) -> str:
    """Give free text with `*` wherever someone typed a name, number or birth date of the header into it."""
    patterns = _identifier_patterns(header) + _birth_date_patterns(header)
    shown = str(text or "").strip()
    if not patterns:
        return shown
    return re.sub("|".join(patterns), "*", shown, flags=re.IGNORECASE)


def _identifier_patterns(header: Dataset) -> list[str]:
    """Give a pattern for each identifying value and for each of its words, the longest first.

    A short word is hidden only where it stands alone, so that a patient called Ell leaves "cerebellum" whole.
    """
    words = {str(header.get(keyword) or "") for keyword in CONTACT_KEYWORDS}
    for keyword in IDENTIFYING_KEYWORDS:
        value = str(header.get(keyword) or "")
        words.add(value)
        for word in _BETWEEN_PARTS_OF_VALUE.split(value):
            words.add(word)
            if not re.search(r"\d", word):  # It may be a double name.
                words.update(word.split("-"))

    patterns = []
    for word in sorted(words, key=len, reverse=True):
        if len(word) >= SHORTEST_WORD_HIDDEN_WITHIN_OTHERS:
            patterns.append(re.escape(word))
        elif len(word) >= SHORTEST_HIDDEN_WORD:
            patterns.append(f"(?<!{_LETTER}){re.escape(word)}(?!{_LETTER})")
    return patterns


def _birth_date_patterns(header: Dataset) -> list[str]:
    """Give patterns for the birth date in the three usual orders, with or without separators."""
    birth_date = re.fullmatch(r"(\d{4})(\d\d)(\d\d)", str(header.get("PatientBirthDate") or ""))
    if birth_date is None:
        return []
    year, month, day = birth_date.groups()
    orders = [(year, month, day), (day, month, year), (month, day, year)]
    return [r"\W?".join(order) for order in orders]
