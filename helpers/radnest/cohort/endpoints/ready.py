"""This module reads a ready column of outcomes, and says what each of its values counts as."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from radnest.cohort.columns.dictionary import UNKNOWN
from radnest.cohort.columns.values import CODES_FOR_UNKNOWN
from radnest.cohort.reading import cells
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, listing

_NOT_KNOWN = re.compile(
    r"^lost( to| f|$)|ltfu|\blfu\b|\bunk|uncertain|unclear|unsure|indeterm|equivocal|pending"
    r"|await|too early|maybe"
    r"|\bno (follow|fu\b|data|info|imag|mri|scan|record)|drop ?out|withdr|transfer|\bmoved|\?"
    r"|\b(not|non|un|in) ?(assess|evalu|done|known|record|follow|report|determ|applic|avail|yet)"
    r"|^(ne|nk|tbd|u)$"
    r"|unbekannt|unklar|verzogen|ausstehend|keine (angabe|daten|nachsorge)|nicht (bekannt|beurteil|erhoben)"
    r"|\bperd|\bpers[oa]\b|inconnu|desconoc|desconhec|sconosc|non noto|(sin|sem) (da[td]o|segui)|"
    r"no consta|no show|kein mrt|pendiente"
    r"|onbekend|verloren|okand|ukjent|ukendt|nieznan|brak dan|bilinm"
    r"|неизвест|выбыл|потерян|失访|失訪|不明|未知|미상"
)
_KNOWN_STATE = re.compile(
    r"stab|estab|regre|remiss|progre|respon|respu|ansprech|shr[aiu]n|gr[eo]w|larger|smaller|increase|decrease"
    r"|unchanged|control|fail|recur|recidiv|rezidiv|relap|necro|metasta|local|distant|alive|dead|died|free"
    r"|partial|complete|minor|good|poor|fair|low|high|intermed|mild|moder|severe|benign|malign|atypi|anaplas"
    r"|\bno (change|evidence|event)|^(none|neg|pos)$|negativ|positiv|^(cr|pr|mr|sd|pd|ned|censored)$"
    r"|^(who |grade? ?|g|stage |class )*([ivx]{1,4}|\d\d?)[abc]?$"
)
"""These words describe something that was seen, so a patient who has one is not merely unknown."""
_NEGATION = re.compile(r"\b(no|non|not|none|without|kein\w*|ohne|sin|sans|sem|senza|geen|un)\b|free|frei|^un")
_NEAR_SYNONYMS = (
    re.compile(r"recur|relap|re[cz]idiv|rechute|recaida|progre|fail|gr[eo]w|larger|increase"),
    re.compile(r"dead|died|death|decease|verstorb|\btot\b|exitus|deces|fallec|muert|mort"),
    re.compile(r"respon|respu|ansprech|shr[aiu]n|regre|remiss|smaller|decrease|^(cr|pr)$"),
)
_WORDS_OF_A_SCALE = {"grade", "stage", "class", "disease", "tumour", "tumor", "score"}
_LETTERS_OF_A_STEM = 5
_SIGNS = {"pos": "yes", "positive": "yes", "positiv": "yes", "neg": "no", "negative": "no", "negativ": "no"}
_LARGEST_CLASS = 8


@dataclass(frozen=True)
class ReadyOutcomes:
    """These are the outcomes that a column states."""

    outcome: np.ndarray
    labels: tuple[str, str]
    counts_as: dict[str, str]
    """For each value as it was typed: "event", "no event", "a competing event" or "unknown"."""


def read_ready_outcomes(sheet: Sheet, header: str, competing: Container[str] = ()) -> ReadyOutcomes:
    """Give 1 for the event, 0 for its absence, and NaN wherever the column does not say which it was.

    `competing` has the values that stand for a competing event, which the sheet already counts as no.
    """
    column = sheet.table[header]
    where = f"The outcome column '{header}' in {column.source.label}"
    spelling = {_key(text): text for text in reversed(column.filled)}
    if not spelling:
        raise InputError(f"{where} is empty. Fill in each patient's outcome.")

    positive = sheet.settings.positive
    event = "yes"
    if positive is not None:
        event = _key(column.counts_as.get(cells.value_key(positive), positive))
    elif sorted(_SIGNS.get(key, key) for key in spelling) == ["no", "yes"]:
        event = next(key for key in spelling if _SIGNS.get(key, key) == "yes")
        positive = spelling[event]
    known = [key for key, text in spelling.items() if key == event or not _says_not_known(text, spelling)]
    found = listing(sorted(spelling.values()))
    if positive is None and not set(known) <= {"yes", "no"}:
        classes = ""
        if len(known) > 2:
            classes = (
                f" Those are {len(known)} classes, and a model here tells only two apart, so merge them."
            )
        raise InputError(
            f"{where} holds {found}.{classes} Name the value that counts as the event in table.positive "
            f'(--positive), or say what each counts as, as in --column "{header}: VALUE=yes" (or no, or '
            f"unknown).{_other_readings(sheet, header, len(known))}"
        )
    if positive is not None and event not in spelling:
        raise InputError(f"{where} never holds '{positive}' (table.positive). It holds {found}.")

    others = [key for key in known if key != event]
    if not others and len(spelling) == 2 and positive is not None:
        (other,) = (text for key, text in spelling.items() if key != event)
        raise InputError(
            f"{where} holds only {found}, and '{other}' seems to mean that the outcome is not known. "
            f'If it means that there was no event, say --column "{header}: {other}=no".'
        )
    if not others and len(column.filled) < len(sheet) / 1.25:
        raise InputError(
            f"{where} holds only {found} and empty cells. If an empty cell means no, say "
            f'--column "{header}: empty=no". Otherwise fill in who did not have the event.'
        )
    _ask_about_unclear_words(
        sheet, header, {key: spelling[key] for key in others}, spelling.get(event, event)
    )
    value_of = dict.fromkeys(others, 0.0) | {event: 1.0}
    outcome = np.array([value_of.get(_key(text), np.nan) for text in column.texts])

    counts_as = {}
    for typed, value in sorted(dict(zip(column.typed, outcome, strict=True)).items()):
        if typed in competing:
            counts_as[typed] = "a competing event"
        elif typed:
            counts_as[typed] = {1: "event", 0: "no event"}.get(value, UNKNOWN)
    if len(spelling) > 2 or column.counts_as:
        rows_with = Counter(column.typed)
        parts = [f"'{typed}' ({rows_with[typed]}) as {meaning}" for typed, meaning in counts_as.items()]
        sheet.log.notes.append(f"In the outcome '{header}', these count: {listing(parts, 20)}.")

    if set(known) <= {"yes", "no"}:
        spelling = {"yes": "yes", "no": "no"}
        others = [key for key in spelling if key != event]
    without_event = spelling[others[0]] if len(others) == 1 else f"not {spelling[event]}"
    return ReadyOutcomes(outcome, (f"{header}: {without_event}", f"{header}: {spelling[event]}"), counts_as)


def _other_readings(sheet: Sheet, header: str, classes: int) -> str:
    """Give advice for several values that may be no classes at all."""
    if classes <= 2:
        return ""
    if sheet.settings.time:
        return " If one is a competing event, name it with --competing."
    if sheet.table[header].numbers.are_plain:
        return f' If they are a measurement, say --column "{header}: number".'
    return ""


def reasons_for_no_outcome(column: SheetColumn) -> np.ndarray:
    """Give each row the reason that would apply if it had no outcome: an empty cell, or an unclear one."""
    is_typed = [not cells.is_missing(typed) for typed in column.typed]
    return np.where(is_typed, "the outcome, as typed, is unclear or unknown", "no outcome")


def speaks_of_not_knowing(text: str) -> bool:
    """Tell whether some words say that the outcome is not known, as "lost to follow-up" does."""
    return bool(_NOT_KNOWN.search(_plain(text)))


def _key(text: str) -> str:
    """Give one key for all spellings of a value, and "yes" or "no" for any way of saying those."""
    answer = cells.answer(text)
    if answer is None:
        return cells.value_key(text)
    return "yes" if answer else "no"


def _plain(text: str) -> str:
    """Give a value in lower case, without accents or punctuation: ``N/E`` becomes ``ne``."""
    lower_case = cells.without_accents(cells.folded(text))
    return re.sub(r"[_-]+", " ", re.sub(r"[/.]", "", lower_case))


def _says_not_known(text: str, spelling: dict[str, str]) -> bool:
    """Tell whether a value says that the outcome is not known: in words, or by a code such as 9 or 99."""
    number = cells.number(text, "point")
    if number is None:
        return speaks_of_not_knowing(text)
    if number == -1:  # Beside 1 alone, this is how some programs write "no".
        return "no" in spelling and "yes" in spelling
    others = [cells.number(other, "point") or 0 for other in spelling.values() if other != text]
    return _is_a_code(number) and all(other < _LARGEST_CLASS or _is_a_code(other) for other in others)


def _is_a_code(number: float) -> bool:
    return number in CODES_FOR_UNKNOWN or number in (9, 77, 88, 97, 98)


def _is_clearly_no_event(text: str, event: str) -> bool:
    """Tell whether a value denies the event, or names another state. A near synonym of it does neither."""
    value = _plain(text)
    event = _plain(event)
    stems = [word[:_LETTERS_OF_A_STEM] for word in event.split() if word not in _WORDS_OF_A_SCALE]
    shares_a_stem = any(len(stem) == _LETTERS_OF_A_STEM and stem in value for stem in stems)
    is_a_synonym = any(words.search(value) and words.search(event) for words in _NEAR_SYNONYMS)
    if shares_a_stem or is_a_synonym:
        return bool(_NEGATION.search(value)) != bool(_NEGATION.search(event))
    return bool(_KNOWN_STATE.search(value))


def _ask_about_unclear_words(sheet: Sheet, header: str, others: dict[str, str], event: str) -> None:
    """Ask about words that may mean the event or "not known" as well as "no", if there are several."""
    if len(others) < 2:
        return
    stated = {_key(value) for value in sheet.table[header].counts_as.values()}
    unclear = []
    for key, text in others.items():
        # Beside a plain yes and no, a third word such as "progression" is as likely to be a kind of yes.
        is_a_third_word = "no" in others and _key(event) == "yes" and cells.number(text, "point") is None
        is_clear = _is_clearly_no_event(text, event) and not is_a_third_word
        if key not in ("yes", "no", *stated) and not is_clear:
            unclear.append(text)
    if unclear:
        answers = [f"{unclear[0]}={meaning}" for meaning in ("no", UNKNOWN, event)]
        sheet.log.ask(
            header,
            f"In the outcome column '{header}', '{event}' is the event, but it is not clear what "
            f"{listing(repr(text) for text in sorted(unclear))} should count as. Say it for each, with "
            f'--column "{header}: {answers[0]}", "{header}: {answers[1]}" or "{header}: {answers[2]}".',
            answers,
        )
