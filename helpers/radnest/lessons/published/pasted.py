"""Reading a row of metrics as it is typed or pasted from a paper."""

import re

from radnest.cohort.cells import number as cell_number
from radnest.errors import InputError, counted
from radnest.lessons.published.checks import NUMBER, Printed, numbers
from radnest.lessons.published.matrices import METRICS

COUNTS = {"patients": "Patients", "events": "Patients with the outcome"}
FIELDS = COUNTS | {"auc": "AUC"} | METRICS

_SPELLINGS = {
    "balanced_accuracy": r"bal(anced|\.)?[ _-]*acc(uracy)?|bacc",
    "accuracy": r"acc(uracy)?",
    "sensitivity": r"sen(s|sitivity)?|se|recall|tpr",
    "specificity": r"spe(c|cificity)?|sp|tnr",
    "ppv": r"ppv|precision|positive predictive value",
    "npv": r"npv|negative predictive value",
    "mcc": r"mcc|matthews( correlation( coefficient)?)?",
    "youden": r"youden(['’]s)?( index| j)?",
    "f1": r"f-?1([ -]score)?|f[ -](score|measure)",
    "auc": r"au(ro)?c|c[ -](index|statistic)",
    "events": r"events|positives|responders",
    "patients": r"n|patients",
}
_NAME = re.compile(
    "|".join(rf"(?P<{key}>\b(?:{words})\b)" for key, words in _SPELLINGS.items()), re.IGNORECASE
)
_VALUE = re.compile(r"(?<![\w.])[-−]?(\d+(?:[.,]\d+)?|\.\d+)(?: ?%)?(?!\w)")
_LINK = re.compile(r"[\s.:=]*?(?:(?:of|was|is)\s+)?(?=[-−]?\.?\d)")
_SHORT_FORM = re.compile(r"\((n\s*=\s*[\d,]+)\)", re.IGNORECASE)
_ASIDE = re.compile(
    r"\([^()]*\)|\[[^][]*\]|(±|\+/-) *[\d.,]*\d%?|95 ?% ?CI[: ]*([\d.%]+ *(-|–|to) *[\d.%]+)?"
)
_ONE_ROW = "Paste one row at a time, or type the numbers into the boxes."


def read_pasted(text: str) -> dict[str, str]:
    """The text of each field, from ``sensitivity 0.83, n = 30`` or from a line of headings over a row."""
    text = _ASIDE.sub(" ", _SHORT_FORM.sub(r"\1", text))
    lines = [line for line in text.splitlines() if line.strip()]
    if not _NAME.search(text):
        raise InputError("No metric is named. Paste the table's headings too, such as AUC or Sensitivity.")
    headed = len(lines) > 1 and len(_names(lines[0])) > 1 and not _VALUE.search(lines[0])
    pairs = _under_headings(lines) if headed else _labelled(text)
    keys = [key for key, _ in pairs]
    if not pairs or (not headed and set(_names(text)) - {*keys, *COUNTS}):
        raise InputError(f"Each metric's name must be followed by its own number. {_ONE_ROW}")
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise InputError(
            f"{FIELDS[twice]} is there more than once, perhaps for two sets of patients. {_ONE_ROW}"
        )
    return dict(pairs)


def read_metric(key: str, text: str) -> Printed:
    """A value over 1 is a percentage. A bare 0 or 1 counts as printed to two decimals."""
    plain = _ASIDE.sub("", text).strip().replace(",", ".")
    if NUMBER.fullmatch(plain):
        plain += ".00" if plain in ("0", "1") else ""
        found = numbers(plain, percent=abs(numbers(plain)[0].value) > 1)[0]
        if not found.below and (-1 if key in ("mcc", "youden") else 0) <= found.value <= 1:
            return found
    raise InputError(f"{FIELDS[key]}: “{text}” is not a value such as 0.833 or 83.3%.")


def read_count(key: str, text: str) -> int:
    count = cell_number(text, "point")
    if count is None or "%" in text or "." in text or count < 1 or not count.is_integer():
        raise InputError(f"{FIELDS[key]}: “{text}” is not a whole number of patients, such as 30.")
    return int(count)


def _names(text: str) -> list[str]:
    return [str(match.lastgroup) for match in _NAME.finditer(text)]


def _labelled(text: str) -> list[tuple[str, str]]:
    pairs = []
    for name in _NAME.finditer(text):
        if (link := _LINK.match(text, name.end())) and (value := _VALUE.match(text, link.end())):
            pairs.append((str(name.lastgroup), value[0]))
    return pairs


def _under_headings(lines: list[str]) -> list[tuple[str, str]]:
    if len(lines) > 2:
        raise InputError(f"There are {len(lines) - 1} lines under the headings. {_ONE_ROW}")
    headings, cells = (re.split(r"[\t|;]", line) for line in lines)
    if len(headings) == len(cells) > 1:
        columns = zip(map(_names, headings), map(_VALUE.search, cells), strict=True)
        return [(names[0], value[0]) for names, value in columns if names and value]
    names, values = _names(lines[0]), [value[0] for value in _VALUE.finditer(lines[1])]
    if len(names) != len(values):
        raise InputError(
            f"The headings name {counted(len(names), 'metric')} but the row has "
            f"{counted(len(values), 'number')}, so they cannot be paired. Type them into the boxes."
        )
    return list(zip(names, values, strict=True))
