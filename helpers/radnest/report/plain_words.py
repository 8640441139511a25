"""This module words the engine's messages for someone who has a mouse, and no command line.

A message says what was found, and then which option or setting mends it. The app shows the first part, and
puts a control, or the control's name, in place of the second.
"""

import re
from collections.abc import Iterable

from radnest.cohort.columns.template import EVERY_COLUMN
from radnest.columns import CLINICAL
from radnest.protocol.cohort import TableSettings
from radnest.protocol.whole import Protocol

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
_DOTTED_NAMES = [re.escape(name) for name in Protocol().flat() if "." in name]
_ANY_SETTING = re.compile(rf"(?<![\w./'])({'|'.join(_DOTTED_NAMES)})\b")
_STUDY_FILE = re.compile(r"(?<![\w'])((cohort|columns|split|lesions)\.csv|(prepared|results)/\w+\.\w+)")
_FOLDERS_OF_A_PATH = re.compile(r"(?<![^\s(])([A-Za-z]:\\|/)([^/\\\s]+( [^/\\\s.]+){0,3}[/\\])+")
_WHICH_SERIES = "“Which series is to be measured?”"
_WHICH_STRUCTURE = "“Which structure is the tumour?”"
_IN_THE_APP = {
    "has to be chosen (--sequence)": f"The series has to be chosen: tick it under {_WHICH_SERIES}",
    "choice of series (--sequence": f"If one of those is the right series, tick it too under {_WHICH_SERIES}",
    "name its series (--sequence)": f"Give the right scan, or tick its series under {_WHICH_SERIES}",
    "--sequence 'T1C=": f"Tick the series under {_WHICH_SERIES}",
    "several to join (--structure)": f"Tick the one to measure, or several to join, under {_WHICH_STRUCTURE}",
    "spelling to the choice of structure": f"Tick this patient's spelling too under {_WHICH_STRUCTURE}",
    "add that to the choice of structure": f"If it has another name, tick that too under {_WHICH_STRUCTURE}",
    "Add it to --structure": f"Tick it under {_WHICH_STRUCTURE}",
    "say so, as in --modality": "If that is wrong, change “Kind of scan”.",
    "is one, say so (--modality": "Give the right scan or, if this is one, say so under “Kind of scan”.",
    "For CT, say --modality": "For CT, change “Kind of scan”.",
    "share protocol.yaml alone": "Train a model that holds no rows.",
    "A match is proposed in lesions.csv": "A match is proposed.",
    "correct its column lesion where": "Check it, and correct it where it is wrong.",
    "write each lesion's name": "To check the matches by their pictures, use “Several patients”.",
    "See lesions.csv.": "",
    "See columns.csv.": "",
    "Each patient's is in cohort.csv.": "",
    "The split is the one stored in split.csv.": "",
    "Its tables are in results/tables.xlsx.": "",
    "name the column of times with --time": "To predict one, choose “The time until an event” in the step "
    "Outcome.",
    "scans.lesions=each": "To measure each lesion, choose “A row for each” under “Separate lesions in one "
    "outline”.",
    "change extraction.bin_width": "Check the scan. If most patients are flagged, check the kind of scan, "
    "and the width of a grey level under "
    "“More options” in the step Outlines.",
    'HEADER: lesion"': "If another column holds them, choose it as “Lesion's name or number”.",
    ': lesion"': "If each row is one lesion, choose the column that says which as “Lesion's name or number”.",
}
"""What is said in place of a sentence that holds one of these.

A study's file is known by the words around it, since a user's own sheet may be called cohort.csv too.
"""
_OPTION = re.compile(r"(?<![\w'-])--([a-z][a-z-]+)")
_ASIDE = re.compile(r" \((asked for by )?(--[a-z]|[a-z]+[./][a-z])[^()]*\)")
_SENTENCE = re.compile(r"""(?:(?<!\w)'.*?'(?!\w)|"[^"]*"|.)+?(?:(?:[.?!]|\?”)(?= |$)|$)""")
"""A full stop within quotes, as in 'No. of lesions', ends no sentence."""
_A_FORMS_FIELD = re.compile(r"under '(\w+_(?:gy|cm3))'")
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
    message = _FOLDERS_OF_A_PATH.sub("", " ".join(message.split()))
    reworded = map(_plain_sentence, sentences_of(message))
    text = _A_FORMS_FIELD.sub(lambda field: f"under “{label_of(field[1])}”", " ".join(filter(None, reworded)))
    return _TEMPLATE_NAME.sub(_quoted_label, text)


def sentences_of(message: str) -> list[str]:
    """Divide a message into its sentences."""
    return [sentence.strip() for sentence in _SENTENCE.findall(message)]


def _plain_sentence(sentence: str) -> str:
    """Give a sentence as the app says it. That is nothing if it is only advice on an option."""
    for advice, in_the_app in _IN_THE_APP.items():
        if advice in sentence:
            return in_the_app
    sentence = _ASIDE.sub(_without_option, sentence)
    if not _is_advice(sentence):
        return sentence
    first_remedy, _, _ = sentence.partition(", or ")
    if _is_advice(first_remedy):
        return ""
    return f"{first_remedy}."


def plain_sentences(messages: Iterable[str]) -> list[str]:
    """Give each message as `plain` does, once. One that is nothing but advice is left out."""
    reworded = dict.fromkeys(plain(message) for message in messages)
    return [message for message in reworded if message]


def plain_reason(reason: str) -> str:
    """Give the dictionary's reason for a column's role, likewise."""
    if reason.startswith("the template's "):
        name = reason.removeprefix("the template's ")
        return f"understood as “{label_of(name)}”"
    clauses = [clause for clause in reason.split("; ") if not _is_advice(clause)]
    return _TEMPLATE_NAME.sub(_quoted_label, "; ".join(clauses)) or "you left it out"


def _is_advice(words: str) -> bool:
    return bool(_ANY_SETTING.search(words) or _OPTION.search(words))


def _without_option(aside: re.Match[str]) -> str:
    """Drop a bracket that only names an option or a study's file. A user's file's name in brackets stays."""
    if _is_advice(aside[0]) or _STUDY_FILE.search(aside[0]):
        return ""
    return aside[0]


def _quoted_label(name: re.Match[str]) -> str:
    if name[0] in EVERY_COLUMN:
        return f"“{label_of(name[0])}”"
    return name[0]
