"""The template's columns, and the headers that can only mean them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from radnest.columns import CLINICAL

Holds = Literal["text", "date", "number", "count", "dose", "volume", "share", "yes/no", "category", "months"]


@dataclass(frozen=True)
class Column:
    holds: Holds
    meaning: str
    also: tuple[str, ...] = ()
    """Other headers that are accepted without asking."""
    hint: str = ""
    """A pattern for headers that may mean this column. They are suggested, never applied."""


_MARGIN, _MAX = r"(margin|prescri|periph|^dos[ei])", r"max.*dos|dos.*max"
_BEFORE, _AFTER = r"(initial|baseline|pre|tumou?r|target|gtv)", r"(last|final|follow|post|fu)"

COLUMNS = {
    "id": Column(
        "text",
        "The patient's study code, the same as in the names of the scans. Never a name or hospital number.",
        (
            *("patient", "patient id", "patient no", "patient number", "patient code", "pat id", "pid"),
            *("subject", "subject id", "participant id", "case", "case id", "study id", "record id", "mrn"),
        ),
        r"^pa[tc]ient|^case|^subject|^code|^hospitaln",
    ),
    "lesion": Column(
        "text",
        "Only where a patient has several rows: the lesion's number.",
        ("lesion id", "lesion no", "lesion number"),
        r"^lesion",
    ),
    "treatment_date": Column(
        "date",
        "The day of (the first) treatment.",
        ("date of treatment",),
        r"(srs|gk|treat|surg|therap).*(date|begin|start)|date.*(srs|gk|treat|surg|therap)|^date$",
    ),
    "age": Column("number", "Age at treatment, in years.", ("age at treatment",), r"^(age|alter|edad)"),
    "sex": Column("category", "Female or male.", ("gender",), r"^(sex|gender|geschlecht|mf$|fm$)"),
    "size_class": Column("category", "Your own size class at treatment.", hint=r"size(class|group|cat)"),
    "hypofractionated": Column("yes/no", "Whether there was more than one fraction.", hint=r"hypofrac"),
    "fractions": Column(
        "count",
        "The number of fractions; 1 for a single session.",
        hint=r"^(no?|number)?(of)?(fx|fractions)|nfrac",
    ),
    "margin_dose_per_fraction_gy": Column(
        "dose",
        "The prescription dose of one fraction, in Gy.",
        hint=rf"{_MARGIN}.*dos|^dos[ei]|dos[ei]s?frac",
    ),
    "total_margin_dose_gy": Column(
        "dose",
        "The prescription dose of all fractions together, in Gy.",
        hint=rf"{_MARGIN}.*dos|^(total)?dos[ei]",
    ),
    "max_dose_per_fraction_gy": Column("dose", "The maximum dose of one fraction, in Gy.", hint=_MAX),
    "total_max_dose_gy": Column("dose", "The maximum dose of all fractions together, in Gy.", hint=_MAX),
    "bed_gy": Column("dose", "The biologically effective dose, in Gy.", hint=r"^bed"),
    "sfed_gy": Column("dose", "The single-fraction equivalent dose, in Gy.", hint=r"^sfed"),
    "coverage": Column(
        "share", "The fraction of the tumour inside the prescription isodose.", hint=r"coverage"
    ),
    "selectivity": Column(
        "share", "The fraction of the prescription isodose that is tumour.", hint=r"selectiv"
    ),
    "paddick_index": Column("share", "Coverage times selectivity.", hint=r"paddick|^pci$"),
    "initial_volume_cm3": Column(
        "volume", "The tumour's volume before treatment, in cm³.", hint=rf"{_BEFORE}.*vol|^vol"
    ),
    "last_volume_cm3": Column(
        "volume",
        "The volume at the last scan before any salvage, in cm³.",
        hint=rf"{_AFTER}.*vol|vol.*{_AFTER}",
    ),
    "last_follow_up_date": Column(
        "date", "The day of that scan.", hint=rf"{_AFTER}.*date|date.*{_AFTER}|^last(mri?|scan|fu|followup)$"
    ),
    "follow_up_months": Column("months", "Months from treatment to that scan.", hint=rf"{_AFTER}.*month"),
    "salvage_date": Column("date", "The day of further treatment, if any.", hint=r"(salvage|retreat).*date"),
    "salvage_for_growth": Column("yes/no", "Whether that treatment was for growth.", hint=r"salvage|retreat"),
    "new_lesions": Column("count", "The number of new metastases since treatment.", hint=r"new(les|met)"),
    "new_lesions_date": Column("date", "The day by which they were counted.", hint=r"(dbf|distant).*date"),
    "leptomeningeal_disease": Column("yes/no", "Whether it appeared after treatment.", hint=r"lepto|^lmd"),
    "scan": Column("text", "The scan's file or folder.", ("scan path", "image path"), r"^image$|^scanfile"),
    "mask": Column("text", "The outline's file.", ("mask path",), r"^(mask|seg|outline)"),
}

VOLUME_COLUMNS = {
    "id": COLUMNS["id"],
    "lesion": COLUMNS["lesion"],
    "scan_date": Column("date", "The day of the scan.", ("date",), r"date|timepoint"),
    "volume_cm3": Column("volume", "The tumour's volume on that scan, in cm³.", hint=r"vol"),
}

BEFORE_TREATMENT = (*CLINICAL, "total_max_dose_gy")

UNITS: dict[str, dict[str, float]] = {
    "dose": {"Gy": 1, "cGy": 100},
    "volume": {"cm3": 1, "mm3": 1000},
    "months": {"months": 1, "days": 365.25 / 12, "years": 1 / 12},
}
"""For each kind of quantity, how many of a unit make the template's, which comes first."""

UNIT_SPELLINGS = {
    "cGy": ("cgy",),
    "Gy": ("gy", "gray"),
    "cm3": ("cm3", "cm³", "ccm", "cc", "ml"),
    "mm3": ("mm3", "mm³"),
    "days": ("days", "day"),
    "months": ("months", "month", "mo"),
    "years": ("years", "year", "yrs", "y"),
}
_UNIT_OF = {spelling: unit for unit, spellings in UNIT_SPELLINGS.items() for spelling in spellings}


def header_words(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header).replace("^", ""))
    return re.findall(r"[^\W_]+", spaced.casefold())


@lru_cache(maxsize=65536)
def header_key(header: str) -> str:
    return "".join(header_words(header)) or header


def stated_unit(header: str, holds: str) -> str | None:
    """The unit that a header names, if it is one for that kind of quantity."""
    units = (_UNIT_OF.get(word) for word in header_words(header))
    return next((unit for unit in units if unit in UNITS.get(holds, {})), None)


def _stem(header: str) -> str:
    words = header_words(
        re.sub(r"[(\[](y/n|yes/no|m/f|f/m|0/1|0-1|n|[ymd/.-]{8,10})[)\]]", "", header.lower())
    )
    if len(words) > 1 and words[-1] in _UNIT_OF:
        words = words[: -2 if words[-2] == "in" else -1]
    return "".join(words)


_STEMS = {
    (_stem(spelling), name)
    for name, column in (COLUMNS | VOLUME_COLUMNS).items()
    for spelling in (name, CLINICAL.get(name, name), *column.also)
}
_NAME_OF = dict(_STEMS)


def recognised(header: str) -> str | None:
    """The template's column that a header can only mean. A dose, volume or time must state its unit."""
    name = _NAME_OF.get(_stem(header)) or _NAME_OF.get(_stem(" ".join(header_words(header))))
    if name is None:
        return None
    holds = (COLUMNS | VOLUME_COLUMNS)[name].holds
    if name == "age" and stated_unit(header, "months") not in (None, "years"):
        return None
    return None if holds in UNITS and not stated_unit(header, holds) else name


def names_patients(header: str) -> bool:
    """Whether a header is for IDs of people, where others may be of lesions or scans."""
    return recognised(header) == "id" and header_key(header).startswith(("pat", "subj", "partic"))


def suggestions(header: str, columns: dict[str, Column] = COLUMNS) -> list[str]:
    """The template's columns that a header might mean."""
    key = header_key(header)
    found = [name for name, column in columns.items() if re.search(column.hint, key)]
    if any("max" in name for name in found):
        found = [name for name in found if "margin" not in name]
    if "last_volume_cm3" in found:
        found = [name for name in found if name != "initial_volume_cm3"]
    return found
