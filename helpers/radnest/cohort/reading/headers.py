"""This module takes a header apart into its words and its unit."""

import re
import unicodedata
from functools import lru_cache

from radnest.cohort.reading.units import UNITS, unit_spelt

_START_OF_A_CAPITALISED_WORD = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_HINT_ON_TYPING = re.compile(r"[(\[](y/n|yes/no|m/f|f/m|0/1|0-1|n|[ymd/.-]{8,10})[)\]]", re.IGNORECASE)


@lru_cache(maxsize=65536)
def header_words(header: str) -> tuple[str, ...]:
    """Give a header's words in lower case: ``LastVolume (cm³)`` has last, volume and cm3."""
    plain = unicodedata.normalize("NFKC", header).replace("^", "")
    spaced = _START_OF_A_CAPITALISED_WORD.sub(" ", plain)
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))


def header_key(header: str) -> str:
    """Give one key for all spellings of a header that differ in case, spacing or punctuation."""
    return "".join(header_words(header)) or header


def header_stem(header: str) -> str:
    """Give the key of a header without its unit, and without a hint such as ``(Y/N)``."""
    words = header_words(_HINT_ON_TYPING.sub("", header))
    if len(words) > 1 and unit_spelt(words[-1]):
        words = words[:-1]
        if len(words) > 1 and words[-1] == "in":
            words = words[:-1]
    return "".join(words)


def stated_unit(header: str, quantity: str) -> str | None:
    """Give the unit of this quantity that a header names in any of its words, or None."""
    for word in header_words(header):
        unit = unit_spelt(word)
        if unit and UNITS[unit].quantity == quantity:
            return unit
    return None


def closing_unit(header: str) -> str | None:
    """Give the unit with which a header ends, for a column whose quantity is not known."""
    if "%" in header:
        return "%"
    words = header_words(header)
    if len(words) < 2 or words[-1] == "y":  # That may as well be a coordinate.
        return None
    return unit_spelt(words[-1])


def bracketed_unit(header: str) -> str:
    """Give a unit in brackets that we cannot convert, such as ``mg/l`` for ``CRP (mg/L)``, or else ""."""
    match = re.search(r"[(\[]\s*([^\s()\[\]=]+/[^\s()\[\]=]+|[mµμnpk]?g|lbs?|in|m)\s*[)\]]\s*$", header)
    if match is None or _HINT_ON_TYPING.search(header) or re.fullmatch(r"[^\W\d]{2,}/[^\W\d]{4,}", match[1]):
        return ""
    return unicodedata.normalize("NFKC", match[1]).casefold()
