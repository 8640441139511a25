"""This module lists the template's columns, and the headers that can only mean them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from radnest.cohort.reading.cells import without_accents
from radnest.cohort.reading.headers import header_key, header_stem, stated_unit
from radnest.columns import CLINICAL

Holds = Literal["text", "date", "age", "count", "dose", "volume", "share", "yes/no", "category", "time"]

TEMPLATE_UNITS = {"dose": "Gy", "volume": "cm3", "time": "months", "age": "years"}
"""The unit into which a column is converted, by what it holds."""


@dataclass(frozen=True)
class TemplateColumn:
    """This is one of the columns whose meaning radnest knows."""

    holds: Holds
    meaning: str
    also: tuple[str, ...] = ()
    """Other headers that are accepted without asking."""
    hint: str = ""
    """A pattern for headers that may mean this column."""

    @property
    def quantity(self) -> str:
        """The quantity whose units the column may come in."""
        return "time" if self.holds == "age" else self.holds


_MARGIN_DOSE = r"(margin|prescri|periph|rand|^dos[ei]).*dos"
_MAXIMUM_DOSE = r"max.*dos|dos.*max"
_BEFORE = r"(initial|baseline|pre|tumou?r|target|gtv)"
_AFTER = r"(last|final|follow|post|fu)"
_TREATMENT = r"(srs|gk|treat|surg|therap)"

COLUMNS = {
    "id": TemplateColumn(
        "text",
        "The patient's study code, the same as in the names of the scans. Never a name or hospital number.",
        (
            *("patient", "patient id", "patient no", "patient number", "patient code", "pat id", "pid"),
            *("subject", "subject id", "participant id", "case", "case id", "study id", "record id", "mrn"),
        ),
        r"^pa[tc]ient|^case|^subject|^code|^hospitaln",
    ),
    "lesion": TemplateColumn(
        "text",
        "Only where a patient has several rows: the lesion's number.",
        ("lesion id", "lesion no", "lesion number"),
        r"^lesion|^met(astasis)?(no|nr|number|id)?$",
    ),
    "treatment_date": TemplateColumn(
        "date",
        "The day of (the first) treatment.",
        ("date of treatment",),
        rf"({_TREATMENT}|^(sb)?rt).*(date|begin|start)|date.*{_TREATMENT}|^date$",
    ),
    "age": TemplateColumn(
        "age",
        "Age at treatment, in years.",
        ("age at treatment",),
        r"^(patient)?(age|alter|edad|idade|eta$|leeftijd|alder|wiek|возраст|年龄|年齢|나이)",
    ),
    "sex": TemplateColumn(
        "category",
        "Female or male.",
        ("gender",),
        r"^(patient|biological)?(sex|gender|geschlecht|sesso|genero|geslacht|пол$|性别|性別|성별|mf$|fm$)",
    ),
    "size_class": TemplateColumn(
        "category", "Your own size class at treatment.", hint=r"size(class|group|cat)"
    ),
    "hypofractionated": TemplateColumn(
        "yes/no", "Whether there was more than one fraction.", hint=r"hypofrac"
    ),
    "fractions": TemplateColumn(
        "count",
        "The number of fractions; 1 for a single session.",
        hint=r"^(no?|number)?(of)?(fx|fractions|fraktionen)|nfrac",
    ),
    "margin_dose_per_fraction_gy": TemplateColumn(
        "dose",
        "The prescription dose of one fraction, in Gy.",
        hint=rf"{_MARGIN_DOSE}|^dos[ei]|dos[ei]s?frac",
    ),
    "total_margin_dose_gy": TemplateColumn(
        "dose",
        "The prescription dose of all fractions together, in Gy.",
        hint=rf"{_MARGIN_DOSE}|^(total)?dos[ei]",
    ),
    "max_dose_per_fraction_gy": TemplateColumn(
        "dose", "The maximum dose of one fraction, in Gy.", hint=_MAXIMUM_DOSE
    ),
    "total_max_dose_gy": TemplateColumn(
        "dose", "The maximum dose of all fractions together, in Gy.", hint=_MAXIMUM_DOSE
    ),
    "bed_gy": TemplateColumn("dose", "The biologically effective dose, in Gy.", hint=r"^bed"),
    "sfed_gy": TemplateColumn("dose", "The single-fraction equivalent dose, in Gy.", hint=r"^sfed"),
    "coverage": TemplateColumn(
        "share", "The fraction of the tumour inside the prescription isodose.", hint=r"coverage"
    ),
    "selectivity": TemplateColumn(
        "share", "The fraction of the prescription isodose that is tumour.", hint=r"selectiv"
    ),
    "paddick_index": TemplateColumn("share", "Coverage times selectivity.", hint=r"paddick|^pci$"),
    "initial_volume_cm3": TemplateColumn(
        "volume", "The tumour's volume before treatment, in cm³.", hint=rf"{_BEFORE}.*vol|^vol"
    ),
    "last_volume_cm3": TemplateColumn(
        "volume",
        "The volume at the last scan before any salvage, in cm³.",
        hint=rf"{_AFTER}.*vol|vol.*{_AFTER}",
    ),
    "last_follow_up_date": TemplateColumn(
        "date", "The day of that scan.", hint=rf"{_AFTER}.*date|date.*{_AFTER}|^last(mri?|scan|fu|followup)$"
    ),
    "follow_up_months": TemplateColumn(
        "time", "Months from treatment to that scan.", hint=rf"{_AFTER}.*month"
    ),
    "salvage_date": TemplateColumn(
        "date", "The day of further treatment, if any.", hint=r"(salvage|(?<!p)retreat).*date"
    ),
    "salvage_for_growth": TemplateColumn(
        "yes/no", "Whether that treatment was for growth.", hint=r"salvage|(?<!p)retreat"
    ),
    "new_lesions": TemplateColumn(
        "count", "The number of new metastases since treatment.", hint=r"new(les|met)"
    ),
    "new_lesions_date": TemplateColumn(
        "date", "The day by which they were counted.", hint=r"(dbf|distant).*date"
    ),
    "leptomeningeal_disease": TemplateColumn(
        "yes/no", "Whether it appeared after treatment.", hint=r"lepto|^lmd"
    ),
    "scan": TemplateColumn(
        "text", "The scan's file or folder.", ("scan path", "image path"), r"^image$|^scanfile"
    ),
    "mask": TemplateColumn("text", "The outline's file.", ("mask path",), r"^(mask|seg|outline)"),
}

VOLUME_COLUMNS = {
    "id": COLUMNS["id"],
    "lesion": COLUMNS["lesion"],
    "scan_date": TemplateColumn("date", "The day of the scan.", ("date",), r"date|timepoint"),
    "volume_cm3": TemplateColumn("volume", "The tumour's volume on that scan, in cm³.", hint=r"vol"),
}
"""The columns of the sheet of serial volumes."""

EVERY_COLUMN = COLUMNS | VOLUME_COLUMNS
BEFORE_TREATMENT = (*CLINICAL, "total_max_dose_gy")

_NAME_BY_STEM = {}
for _name, _column in EVERY_COLUMN.items():
    for _header in (_name, CLINICAL.get(_name, _name), *_column.also):
        _NAME_BY_STEM[header_stem(_header)] = _name


@lru_cache(maxsize=65536)
def recognised(header: str) -> str | None:
    """Give the template's column that a header can only mean. A dose, volume or time must state its unit."""
    name = _NAME_BY_STEM.get(header_stem(header)) or _NAME_BY_STEM.get(header_stem(header.lower()))
    if name is None:
        return None
    column = EVERY_COLUMN[name]
    unit = stated_unit(header, column.quantity)
    if column.holds == "age":
        return name if unit in (None, "years") else None
    if column.holds in TEMPLATE_UNITS and unit is None:
        return None
    return name


def suggestions(header: str, columns: dict[str, TemplateColumn] = COLUMNS) -> list[str]:
    """Give the template's columns that a header might mean."""
    key = without_accents(header_key(header))
    names = [name for name, column in columns.items() if re.search(column.hint, key)]
    if any("max" in name for name in names):
        names = [name for name in names if "margin" not in name]
    if "last_volume_cm3" in names:
        names = [name for name in names if name != "initial_volume_cm3"]
    return names
