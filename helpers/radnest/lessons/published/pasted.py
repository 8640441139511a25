"""Reading a row of metrics as it is typed or pasted from a paper."""

import re

from radnest.cohort.reading.cells import number as cell_number
from radnest.errors import InputError, counted
from radnest.lessons.published.matrices import METRIC_LABELS
from radnest.lessons.published.printed_numbers import NUMBER, PrintedNumber, first_number, read_numbers

_COUNT_LABELS = {"patients": "Patients", "events": "Patients with the outcome"}
FIELDS = _COUNT_LABELS | {"auc": "AUC"} | METRIC_LABELS
"""The label of everything that a row may give, by its key."""

_MAY_BE_NEGATIVE = ("mcc", "youden")
# Balanced accuracy comes first, so that it is not taken for accuracy.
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
_NAME_PATTERNS = [rf"(?P<{key}>\b(?:{spellings})\b)" for key, spellings in _SPELLINGS.items()]
_NAME = re.compile("|".join(_NAME_PATTERNS), re.IGNORECASE)
"""The name of any field. The group that matches is named by the field's key."""
_VALUE = re.compile(r"(?<![\w.])[-−]?(\d+(?:[.,]\d+)?|\.\d+)(?: ?%)?(?!\w)")
"""A number that is not part of a word, as the 1 of T1 is. It may have a decimal comma."""
_BETWEEN_NAME_AND_VALUE = re.compile(r"[\s.:=]*?(?:(?:of|was|is)\s+)?(?=[-−]?\.?\d)")
_SIZE_IN_BRACKETS = re.compile(r"\((n\s*=\s*[\d,]+)\)", re.IGNORECASE)
_ASIDE = re.compile(
    r"""
      \( [^()]* \)                                          # Anything in round brackets,
    | \[ [^][]* \]                                          # or in square ones,
    | (±|\+/-) [ ]* [\d.,]*\d %?                            # a standard deviation,
    | 95[ ]?%[ ]?CI[: ]* ([\d.%]+ [ ]* (-|–|to) [ ]* [\d.%]+)?  # or a confidence interval.
    """,
    re.VERBOSE,
)
_CELL_SEPARATOR = re.compile(r"[\t|;]")
_ONE_ROW = "Paste one row at a time, or type the numbers into the boxes."


def read_pasted(text: str) -> dict[str, str]:
    """Give the text of each field, from ``sensitivity 0.83, n = 30`` or from a line of headings over a row.

    Intervals and whatever else is in brackets are ignored, except for ``(n = 30)``. Text that could be read
    in more than one way is refused.
    """
    text = _SIZE_IN_BRACKETS.sub(r"\1", text)
    text = _ASIDE.sub(" ", text)
    if not _NAME.search(text):
        raise InputError("No metric is named. Paste the table's headings too, such as AUC or Sensitivity.")

    lines = [line for line in text.splitlines() if line.strip()]
    starts_with_headings = len(_keys_named(lines[0])) > 1 and not _VALUE.search(lines[0])
    if starts_with_headings and len(lines) > 1:
        pairs = _pair_by_headings(lines)
        metrics_without_value = set()
    else:
        pairs = _pair_by_labels(text)
        # A word such as "patients" also occurs in a sentence without being a label.
        metrics_without_value = set(_keys_named(text)) - set(dict(pairs)) - set(_COUNT_LABELS)
    if not pairs or metrics_without_value:
        raise InputError(f"Each metric's name must be followed by its own number. {_ONE_ROW}")

    keys = [key for key, _ in pairs]
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(
                f"{FIELDS[key]} is there more than once, perhaps for two sets of patients. {_ONE_ROW}"
            )
    return dict(pairs)


def read_metric(key: str, text: str) -> PrintedNumber:
    """Read one metric. A value over 1 is a percentage, and a bare 0 or 1 counts as having two decimals."""
    unreadable = InputError(f"{FIELDS[key]}: “{text}” is not a value such as 0.833 or 83.3%.")
    plain = _ASIDE.sub("", text).strip().replace(",", ".")
    if not NUMBER.fullmatch(plain):
        raise unreadable
    if plain in ("0", "1"):
        plain += ".00"
    number = first_number(plain)
    if abs(number.value) > 1:
        number = read_numbers(plain, as_percentages=True)[0]

    lowest = 0
    if key in _MAY_BE_NEGATIVE:
        lowest = -1
    if number.is_upper_bound or not lowest <= number.value <= 1:
        raise unreadable
    return number


def read_count(key: str, text: str) -> int:
    """Read a number of patients, which is a whole number from 1."""
    count = cell_number(text, "point")
    if count is None or "%" in text or "." in text or count < 1 or not count.is_integer():
        raise InputError(f"{FIELDS[key]}: “{text}” is not a whole number of patients, such as 30.")
    return int(count)


def _keys_named(text: str) -> list[str]:
    """Give the keys of the fields that a text names, in their order."""
    return [str(match.lastgroup) for match in _NAME.finditer(text)]


def _pair_by_labels(text: str) -> list[tuple[str, str]]:
    """Give the key and the value of each name that is directly followed by a number."""
    pairs = []
    for name in _NAME.finditer(text):
        between = _BETWEEN_NAME_AND_VALUE.match(text, name.end())
        if between is None:
            continue
        value = _VALUE.match(text, between.end())
        if value is not None:
            pairs.append((str(name.lastgroup), value[0]))
    return pairs


def _pair_by_headings(lines: list[str]) -> list[tuple[str, str]]:
    """Give the key and the value of each column, from a line of headings and one row.

    If tabs, bars or semicolons part both lines into as many cells, other columns may lie among the metrics.
    Otherwise names and numbers can only be paired in their order.
    """
    if len(lines) > 2:
        raise InputError(f"There are {len(lines) - 1} lines under the headings. {_ONE_ROW}")
    heading_line, row_line = lines
    headings = _CELL_SEPARATOR.split(heading_line)
    cells = _CELL_SEPARATOR.split(row_line)
    if len(headings) == len(cells) and len(cells) > 1:
        pairs = []
        for heading, cell in zip(headings, cells, strict=True):
            keys = _keys_named(heading)
            value = _VALUE.search(cell)
            if keys and value:
                pairs.append((keys[0], value[0]))
        return pairs

    keys = _keys_named(heading_line)
    values = [match[0] for match in _VALUE.finditer(row_line)]
    if len(keys) != len(values):
        raise InputError(
            f"The headings name {counted(len(keys), 'metric')} but the row has "
            f"{counted(len(values), 'number')}, so they cannot be paired. Type them into the boxes."
        )
    return list(zip(keys, values, strict=True))
