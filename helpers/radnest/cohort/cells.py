"""What the text of a single cell means."""

import re
import unicodedata
from typing import Literal

Decimal = Literal["point", "comma"]

# "None" is absent: it is a real answer to questions such as "previous treatment".
_MISSING = {
    *("", "-", "--", "–", "—", "?", "??", ".", "n/a", "na", "n.a.", "nan", "nat", "<na>", "null", "n/d"),
    *("unknown", "missing", "not available", "not known", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"),
    *("inf", "-inf"),
}
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "1", "true", "ja", "oui", "si", "sí", "sì", "wahr", "vrai"), 1.0),
    **dict.fromkeys(("no", "n", "0", "false", "nein", "non", "falsch", "faux"), 0.0),
}
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = {
    "point": re.compile(r"[+-]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),
    "comma": re.compile(r"[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),
}


def folded(text: str) -> str:
    """Text without the differences that people do not mean: case, spacing, and 1.0 for 1."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", plain)


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def answer(text: str) -> float | None:
    """1 for a yes, 0 for a no, None for anything else."""
    return _ANSWERS.get(folded(text))


def number(text: str, decimal: Decimal) -> float | None:
    """The number under that decimal mark, or None. ``96%`` is 0.96."""
    text = " ".join(text.replace("−", "-").split())
    digits = text.removesuffix("%").rstrip()
    if grouped := _GROUPED[decimal].fullmatch(digits):
        digits = digits.replace(grouped[1][0], "")
    if decimal == "comma":
        digits = "" if "." in digits else digits.replace(",", ".")
    if not _PLAIN.fullmatch(digits):
        return None
    return hundredth(float(digits)) if text.endswith("%") else float(digits)


def hundredth(value: float) -> float:
    """Divide by 100 so that 96.1 gives the very float that 0.961 does."""
    return float(f"{value / 100:.15g}")


def decimal_shown_by(texts: list[str]) -> Decimal | None:
    """The decimal mark, if some of the texts can be read with only one and none with only the other."""
    readable = {(number(text, "point") is not None, number(text, "comma") is not None) for text in texts}
    point, comma = (True, False) in readable, (False, True) in readable
    return None if point == comma else "point" if point else "comma"
