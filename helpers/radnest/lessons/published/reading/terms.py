"""The names and the numbers in a pasted text, and where each of them stands."""

import re
from dataclasses import dataclass

from radnest.lessons.published.matrices import METRIC_LABELS

COUNT_LABELS = {"patients": "Patients", "events": "Patients with the outcome"}
FIELDS = COUNT_LABELS | {"auc": "AUC"} | METRIC_LABELS
"""The label of everything that a row may give, by its key."""
ONE_ROW = (
    "Paste one row at a time, for one model and one set of patients, or type the numbers into the boxes."
)
"""What every refusal advises."""

_ROC = r"roc|receiver[ -]operat\w+[ -]characteristics?( \(roc\))?"
_NOT_OTHERS = r"(?<!non[ -])(?<!true[ -])(?<!false[ -])(?<!adverse )"
# Where one spelling begins with another, the longer comes first.
_SPELLINGS = {
    "balanced_accuracy": r"bal(anced|\.)?[ _-]*acc(uracy)?|bacc",
    "accuracy": r"acc(uracy|uracies)?",
    "sensitivity": r"sen(s|sitivity|sitivities)?|se|sn|recall|tpr|true[ -]positive rate",
    "specificity": r"spe(c|cificity|cificities)?|sp|tnr|true[ -]negative rate",
    "ppv": r"ppvs?|precision|positive[ -]predictive values?",
    "npv": r"npvs?|negative[ -]predictive values?",
    "mcc": r"mcc|matthews'?( correlation( coefficient)?)?",
    "youden": r"youden('s)?( index| j( statistic)?)?",
    "f1": r"f-?1([ -]scores?)?|f[ -](score|measure)",
    "auc": rf"(roc[ -])?au(ro)?cs?([ -]roc)?|c[ -](index|statistic)|areas? under (the )?(({_ROC}) )?curve",
    "events": rf"patients with the outcome|{_NOT_OTHERS}(events|positives|responders)",
    "patients": r"n(?! +(of +)?features)|patients(?! +(with|without|who))",
}
_NAME_PATTERNS = [rf"(?P<{key}>\b(?:{spellings})\b)" for key, spellings in _SPELLINGS.items()]
_NAME = re.compile("|".join(_NAME_PATTERNS), re.IGNORECASE)
"""The name of any field. The group that matches is named by the field's key."""
_BEFORE_ABBREVIATION = re.compile(r" *[(\[] *")
_AFTER_ABBREVIATION = re.compile(r" *[)\]]")

UNSIGNED = r"(?<![\w.])(?:\d+[.,]\d+(?!\d|\.\d)|\.\d+|\d+(?!\w|\.\d))(?: ?%)?"
"""A number that is not part of a word, as the 1 of T1 is. It may have a decimal comma."""
_NUMBER = re.compile(rf"(?:(?<![\w%.)])[-−])?{UNSIGNED}")
_WHOLE = re.compile(r"\d+|[1-9]\d{0,2},\d{3}")

_PLAIN_TYPE = {
    r"(?<=\d)[·•∙⋅](?=\d)": ".",  # The Lancet's decimal point.
    r"[^\S\t\r\n]": " ",
    r"(?<![\w%.)])–(?=\.?\d)": "−",  # A dash that is set as a minus.
    r"[‐‑]": "-",
    r"(?<=\d) ?(per ?cent\b|％)": "%",
    "ﬁ": "fi",
    "ﬃ": "ffi",
    "’": "'",
}
_SETS_OF_PATIENTS = (
    r"train(ing|ed)?|development|derivation|discovery",
    r"(?<!cross-)(?<!cross )validat(ion|ed)",
    r"(?<!delong )(?<!'s )(?<!rank )(?<!-)test(ing|ed)?",
)
_PLACES = ("internal(ly)?", "external(ly)?")


@dataclass(frozen=True)
class Term:
    """A name or a number, from `start` up to `end` in the text."""

    text: str
    start: int
    end: int
    key: str = ""
    """The field that a name stands for. A number has none."""

    @property
    def is_whole(self) -> bool:
        """Whether this is a whole number without a percent sign, as a count is."""
        return bool(_WHOLE.fullmatch(self.text))


Reading = tuple[str, Term]
"""A field's key, and the number that was read for it."""


def in_plain_type(text: str) -> str:
    """Replace a typesetter's decimal points, spaces, dashes and ligatures with those of a keyboard."""
    for pattern, plain in _PLAIN_TYPE.items():
        text = re.sub(pattern, plain, text)
    return text


def find_names(text: str) -> list[Term]:
    """Find the names of fields. A name with its abbreviation, as in "sensitivity (Se)", is one name."""
    names: list[Term] = []
    for match in _NAME.finditer(text):
        name = Term(match[0], match.start(), match.end(), str(match.lastgroup))
        if names and names[-1].key == name.key:
            opening = _BEFORE_ABBREVIATION.fullmatch(text, names[-1].end, name.start)
            closing = _AFTER_ABBREVIATION.match(text, name.end)
            if opening and closing:
                start = names.pop().start
                name = Term(text[start : closing.end()], start, closing.end(), name.key)
        names.append(name)
    return names


def find_numbers(text: str) -> list[Term]:
    """Find the numbers. The 1 of "F-1" belongs to that name, and is none."""
    text = _NAME.sub(blank, text)
    return [Term(match[0], match.start(), match.end()) for match in _NUMBER.finditer(text)]


def find_sets_of_patients(text: str) -> list[str]:
    """Give a word for each of several sets of patients that a text names, or nothing if it names no two."""
    for alternatives in (_SETS_OF_PATIENTS, _PLACES):
        words = []
        for spellings in alternatives:
            match = re.search(rf"\b(?:{spellings})\b", text, re.IGNORECASE)
            if match:
                words.append(match[0])
        if len(words) > 1:
            return words
    return []


def blank(match: re.Match[str]) -> str:
    """Give as many spaces as a match is long, so that the rest of the text keeps its place."""
    return " " * len(match[0])
