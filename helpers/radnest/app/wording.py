"""This module words the intake's messages for someone who has a mouse, and no command line.

A message says what was found, and then which option or setting mends it. A panel shows the first part, and
puts a control in place of the second.
"""

import re

from radnest.cohort.columns.template import EVERY_COLUMN
from radnest.columns import CLINICAL
from radnest.protocol.cohort import TableSettings

_LABELS = CLINICAL | {
    "id": "Patient ID",
    "lesion": "Lesion's name or number",
    "treatment_date": "Treatment date",
    "last_volume_cm3": "Last volume",
    "last_follow_up_date": "Date of the last scan",
    "follow_up_months": "Months of follow-up",
    "volume_cm3": "Volume",
    "total_max_dose_gy": "Total maximum dose (Gy)",
    "scan": "File of the scan",
    "mask": "File of the outline",
}
_SETTING = re.compile(rf"(?<![\w.])table\.({'|'.join(TableSettings.model_fields)})\b")
_OPTION = re.compile(r"(?<![\w'-])--([a-z][a-z-]+)")
_ASIDE = re.compile(r" \((asked for by )?(--[a-z]|table\.[a-z])[^()]*\)")
_SENTENCE = re.compile(r"""(?:(?<!\w)'.*?'(?!\w)|"[^"]*"|.)+?(?:[.?!](?= |$)|$)""")
"""A full stop within quotes, as in 'No. of lesions', ends no sentence."""
_TEMPLATE_NAME = re.compile(r"(?<![\w'.])[a-z0-9]+(_[a-z0-9]+)+(?![\w']|\.\w)")


def label_of(name: str) -> str:
    """Give the words for one of the template's columns. Any other name stays as it is."""
    if name not in EVERY_COLUMN:
        return name
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def settings_named(message: str) -> list[str]:
    """Give the settings of the sheet that a message advises, by their own name or by their option's."""
    names = _SETTING.findall(message)
    for option in _OPTION.findall(message):
        names.append(option.replace("-", "_"))
    return [name for name in dict.fromkeys(names) if name in TableSettings.model_fields]


def plain(message: str) -> str:
    """Give a message without its advice on options and settings, and with labels for the template's names."""
    kept = []
    for sentence in _SENTENCE.findall(_ASIDE.sub(_without_option, " ".join(message.split()))):
        first_remedy, _, _ = sentence.partition(", or ")
        if not _is_advice(sentence):
            kept.append(sentence.strip())
        elif not _is_advice(first_remedy):
            kept.append(f"{first_remedy.strip()}.")
    return _TEMPLATE_NAME.sub(_quoted_label, " ".join(kept))


def plain_reason(reason: str) -> str:
    """Give the dictionary's reason for a column's role, likewise."""
    if reason.startswith("the template's "):
        name = reason.removeprefix("the template's ")
        return f"understood as “{label_of(name)}”"
    clauses = [clause for clause in reason.split("; ") if not _is_advice(clause)]
    return _TEMPLATE_NAME.sub(_quoted_label, "; ".join(clauses)) or "you left it out"


def _is_advice(words: str) -> bool:
    return bool(_SETTING.search(words) or _OPTION.search(words))


def _without_option(aside: re.Match[str]) -> str:
    """Drop a bracket that only names an option. A file's name in brackets stays."""
    if _is_advice(aside[0]):
        return ""
    return aside[0]


def _quoted_label(name: re.Match[str]) -> str:
    if name[0] in EVERY_COLUMN:
        return f"“{label_of(name[0])}”"
    return name[0]
