"""The one error that users are meant to see, and helpers for the wording of its messages."""

from collections.abc import Iterable


class InputError(Exception):
    """The input cannot be used. The message says what was found and what to do, in plain words."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Name items in a sentence: ``a, b and c``. If there are more than `most`: ``a, b, c and 4 more``."""
    names = [str(item) for item in items]
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    if names:
        return names[0]
    return ""


def counted(number: int, noun: str) -> str:
    """Give a number with its noun, in the plural if need be: ``1 patient``, ``1,200 patients``."""
    if number == 1:
        return f"{number:,} {noun}"
    return f"{number:,} {noun}s"


def with_article(measure: str) -> str:
    """Put "a" or "an" before a measure's name, whose first letter is spoken as such: "an R²", "a C-index"."""
    return f"{'an' if measure[0] in 'AEFHILMNORSX' else 'a'} {measure}"
