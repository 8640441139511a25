"""Reading a row of metrics as it is typed or pasted from a paper."""

import re

from radnest.cohort.reading.cells import number as cell_number
from radnest.errors import InputError
from radnest.lessons.published.printed_numbers import NUMBER, PrintedNumber, first_number, read_numbers
from radnest.lessons.published.reading.asides import CONFIDENCE_LEVEL, without_asides
from radnest.lessons.published.reading.sentences import read_sentence
from radnest.lessons.published.reading.tables import is_table, read_table
from radnest.lessons.published.reading.terms import (
    FIELDS,
    ONE_ROW,
    Reading,
    find_names,
    find_numbers,
    find_sets_of_patients,
    in_plain_type,
)

__all__ = ["FIELDS", "read_count", "read_metric", "read_pasted", "unused_numbers"]

_MAY_BE_NEGATIVE = ("mcc", "youden")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]")


def read_pasted(text: str) -> dict[str, str]:
    """Give the text of each field, from a sentence of results or from a line of headings over a row.

    Text that could be read in more than one way is refused, with the reason. Intervals, p values and the
    like are passed over, and `unused_numbers` lists them.
    """
    return {key: number.text for key, number in _read(in_plain_type(text))}


def unused_numbers(text: str) -> list[str]:
    """List the numbers of a text that `read_pasted` puts in no field, in their order.

    The level of an interval, as in "95% CI", is not listed. What `read_pasted` refuses is refused here too.
    """
    text = in_plain_type(text)
    used = {number.start for _, number in _read(text)}
    unused = []
    for number in find_numbers(text):
        is_level = CONFIDENCE_LEVEL.match(text, number.start)
        if number.start not in used and not is_level:
            unused.append(number.text)
    return unused


def _read(text: str) -> list[Reading]:
    """Pair each field with its number, and make sure that all of them are about one set of patients."""
    if not find_names(text):
        raise InputError("No metric is named. Paste the table's headings too, such as AUC or Sensitivity.")
    sets = find_sets_of_patients(text)
    if len(sets) > 1:
        raise InputError(
            f"The text speaks of “{sets[0]}” and of “{sets[1]}”, so its numbers may belong to different "
            f"patients. {ONE_ROW}"
        )

    if is_table(text):
        readings = read_table(text)
    else:
        readings = read_sentence(text)
    if not readings:
        raise InputError(f"No metric's name has a number of its own. {ONE_ROW}")

    first_by_key: dict[str, str] = {}
    for key, number in readings:
        if key in first_by_key:
            raise InputError(
                f"{FIELDS[key]} is there more than once ({first_by_key[key]} and {number.text}), perhaps for "
                f"two models or two sets of patients. {ONE_ROW}"
            )
        first_by_key[key] = number.text
    return readings


def read_metric(key: str, text: str) -> PrintedNumber:
    """Read one metric. A value over 1 is a percentage, and a bare 0 or 1 counts as having two decimals."""
    unreadable = InputError(f"{FIELDS[key]}: “{text}” is not a value such as 0.833 or 83.3%.")
    plain = without_asides(in_plain_type(text))
    plain = _IN_BRACKETS.sub("", plain).strip().replace(",", ".")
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
