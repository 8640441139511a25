"""The one error that users are meant to see, and the wording that its messages share."""

from collections.abc import Iterable


class InputError(Exception):
    """The input cannot be used. The message says what was found and what to do, in plain words."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Name items in a message: ``a, b, c and 4 more``."""
    names = [str(item) for item in items]
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return "".join(names)


def counted(number: int, noun: str) -> str:
    """``1 patient``, ``3 patients``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
