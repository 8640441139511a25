"""This module says what the text of a single cell means."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Decimal = Literal["point", "comma"]

# "None" is not here, since it is a real answer to questions such as "previous treatment".
_MISSING = {
    *("", "-", "--", "---", "–", "—", "?", "??", "???", ".", "nan", "nat", "<na>", "null", "inf", "-inf"),
    *("n/a", "na", "n.a.", "n/d", "n/k", "n.k.", "unknown", "missing", "not available", "not known"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#nv", "#wert!", "#valeur!", "#¡valor!", "#n/d"),
    *("unbekannt", "k.a.", "k. a.", "fehlt", "inconnu", "inconnue", "desconocido", "desconocida"),
    *("desconhecido", "sconosciuto", "onbekend", "nieznany", "okänd", "ukjent", "ukendt", "bilinmiyor"),
    *("неизвестно", "нет данных", "不明", "未知", "不详", "미상"),
}
_YES = "yes y 1 true ja j oui si sí sì sim tak evet kyllä wahr vrai verdadero vero да 是 有 はい あり 예 ναι"
_NO = (
    "no n 0 false nein non não nao nee nej nei nie hayır ei falsch faux falso "
    "нет 否 无 無 いいえ なし 아니오 όχι"
)
_ANSWERS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)

_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_WITH_THOUSANDS = {
    "point": re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[, '’])\d{3}([, '’]\d{3})*(\.\d*)?"),
    "comma": re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[. '’])\d{3}([. '’]\d{3})*(,\d*)?"),
}
_SIGNS_OF_OTHER_SCRIPTS = str.maketrans({"−": "-", "٫": ".", "٬": ",", "٪": "%"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W\d_])")


def with_plain_digits(text: str) -> str:
    """Write full-width digits and signs, and those of other scripts, as the usual ones."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS_OF_OTHER_SCRIPTS)
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def without_accents(text: str) -> str:
    """Give ``hopital`` for ``hôpital``."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


@lru_cache(maxsize=65536)
def folded(text: str) -> str:
    """Give a text without the differences that people do not mean: case, spacing, and 1.0 for 1."""
    words = with_plain_digits(text).casefold().split()
    plain = " ".join(words).removesuffix(".")
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", plain)


def value_key(text: str) -> str:
    """Give one key for all spellings of a value, such as ``Skull-base`` and ``skull base``.

    Signs that may carry meaning stay, so ``ER+`` is not ``ER-``, and ``1-2`` is not ``12``.
    """
    return _BETWEEN_LETTERS.sub("", without_accents(folded(text)))


def is_missing(text: str) -> bool:
    """Tell whether a cell is empty, or says in some way that its value is not known."""
    return text.casefold() in _MISSING


def answer(text: str) -> float | None:
    """Give 1 for a yes, 0 for a no, and None for anything else."""
    return _ANSWERS.get(folded(text))


def number(text: str, decimal: Decimal) -> float | None:
    """Give the number that a text spells under this decimal mark, or None. ``96%`` is 0.96."""
    text = " ".join(with_plain_digits(text).split())
    digits = text.removesuffix("%").rstrip()
    with_thousands = _WITH_THOUSANDS[decimal].fullmatch(digits)
    if with_thousands:
        digits = digits.replace(with_thousands["mark"], "")
    if decimal == "comma":
        if "." in digits:
            return None
        digits = digits.replace(",", ".")
    if not _PLAIN_NUMBER.fullmatch(digits):
        return None
    if text.endswith("%"):
        return hundredth(float(digits))
    return float(digits)


def hundredth(value: float) -> float:
    """Divide by 100, such that 96.1 gives the very float that 0.961 does."""
    return float(f"{value / 100:.15g}")


def decimal_shown_by(texts: list[str]) -> Decimal | None:
    """Give the decimal mark, if some of the texts can be read with only one and none with only the other."""
    needed: set[Decimal] = set()
    for text in texts:
        has_point_reading = number(text, "point") is not None
        has_comma_reading = number(text, "comma") is not None
        if has_point_reading and not has_comma_reading:
            needed.add("point")
        if has_comma_reading and not has_point_reading:
            needed.add("comma")
    if len(needed) == 1:
        return needed.pop()
    return None
