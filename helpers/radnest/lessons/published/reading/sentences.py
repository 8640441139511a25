"""Pairing names and numbers in running text. A number that could be another metric is never passed over."""

import re
from itertools import pairwise

from radnest.errors import InputError, counted, listing
from radnest.lessons.published.reading.asides import without_asides
from radnest.lessons.published.reading.terms import (
    COUNT_LABELS,
    ONE_ROW,
    Reading,
    Term,
    find_names,
    find_numbers,
)


def _pattern(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.IGNORECASE)


_VERBS = r"(?:of|was|were|is|are|reached)"
_PLAIN_LINK = _pattern(rf"\.? *(?:[:=]|{_VERBS})? *")
"""What may stand between a name and any number: "n = 30", "Sens. 80", "an AUC of 0.83"."""
_NOUN = r"(?: +(?:values?|scores?|rate))?"
_QUALIFIER = r"(?: +(?:of|for|in|on|at|across)\b(?:(?!\b(?:was|were|is|are|than|which|but)\b)[\w '-])*)?"
_WORDY_LINK = _pattern(rf"{_NOUN}(?:{_QUALIFIER} *(?:\b{_VERBS}|[:=]))? *[(\[]? *")
"""What may stand before a number that looks like a metric: "the AUC of the model was 0.83", "AUC (0.83)"."""
_COMMA = _pattern(r" *, *")
_NO_WORD_FOLLOWS = _pattern(r" *(?:$|[^\w -]|and\b)")
_IN_A_LIST = _pattern(r" *[,/]? *(?:and +)?(?:(?:the|an?) +)?")
_A_CHANGE = _pattern(r"(?:\b(?:differ|increas|decreas|improv|reduc|gain|loss|drop|change|delta)\w*|[Δ∆])")
_A_CHANGE_BEFORE = _pattern(rf"{_A_CHANGE.pattern} *(?:(?:in|of) +(?:the +)?)?$")
_ABOUT_THE_METRIC = _pattern(
    r"\b(?:(?:sd|deviation|error|variance|limit|bound|width|p[ -]value) +(?:of|for) +(?:the +)?"
    r"|(?:threshold|cut-?off) +\w+ +(?:the +)?(?:best|highest|maximum) +)$"
)
_A_BOUND_OR_CHANGE_AFTER = _pattern(
    r" *(?:or +(?:more|less|above|below)|(?:or +)?(?:higher|lower|better|greater|worse)"
    r"|(?:percentage )?points)"
)
_ANOTHER_MODEL = _pattern(r"\b(?:whereas|versus|vs|compared|models?|classifiers?|nomogram|best|highest)\b")
_ITS_OWN_SUBJECT = _pattern(r" +(for|in|on) ")

_SIZE_OF_A_GROUP = _pattern(r" *[(\[,]? *")
_A_SUBGROUP_BEFORE = _pattern(r"\b(?:with|without|who)\b[\w -]*[(\[] *$")
_END_OF_A_COUNT = _pattern(r" *(?:$|[^\w ]|(?:in|of|from|the|and)\b(?! each))")
_BEFORE_ITS_PERCENTAGE = _pattern(r"[a-z ]*[(\[,] *")


def read_sentence(text: str) -> list[Reading]:
    """Give each field of a sentence, or of a list such as "n = 30, AUC 0.83", with its number."""
    text = without_asides(re.sub(r"\s", " ", text))
    terms = sorted(find_names(text) + find_numbers(text), key=lambda term: term.start)
    counts = _read_counts(text, terms)
    number_by_name = _read_lists(text, terms)
    taken = {number for _, number in counts} | set(number_by_name.values())
    number_by_name |= _read_neighbours(text, terms, set(number_by_name), taken)

    _refuse_names_without_number(terms, number_by_name)
    _refuse_changes(text, number_by_name)
    metrics = [(name.key, number) for name, number in number_by_name.items()]
    readings = sorted(counts + metrics, key=lambda reading: reading[1].start)
    _refuse_numbers_without_name(text, terms, readings)
    _refuse_several_models(text, metrics)
    return readings


def _is_metric(term: Term) -> bool:
    return bool(term.key) and term.key not in COUNT_LABELS


def _is_number(term: Term) -> bool:
    return not term.key


def _read_counts(text: str, terms: list[Term]) -> list[Reading]:
    """Read "n = 30", "30 patients", "12 responders" and "responders (n = 12)"."""
    counts: list[Reading] = []
    for place, name in enumerate(terms):
        if name.key not in COUNT_LABELS:
            continue
        before = terms[max(place - 1, 0)]
        after = terms[min(place + 1, len(terms) - 1)]
        key = name.key
        if name.text.lower() == "n":
            if before.key == "events" and _SIZE_OF_A_GROUP.fullmatch(text, before.end, name.start):
                key = "events"
            elif _A_SUBGROUP_BEFORE.search(text, 0, name.start):
                continue

        before_is_taken = any(number == before for _, number in counts)
        if after.is_whole and _PLAIN_LINK.fullmatch(text, name.end, after.start):
            counts.append((key, after))
        elif before.is_whole and not before_is_taken and text[before.end : name.start].isspace():
            # In "12 patients relapsed", they are not the whole sample.
            may_be_a_subgroup = key == "patients" and not _END_OF_A_COUNT.match(text, name.end)
            if not may_be_a_subgroup:
                counts.append((key, before))
    return counts


def _read_lists(text: str, terms: list[Term]) -> dict[Term, Term]:
    """Read "sensitivity and specificity were 80% and 90%, respectively", and the same with slashes."""
    lists: list[list[Term]] = []
    for term in terms:
        if lists and _continues_list(text, lists[-1][-1], term):
            lists[-1].append(term)
        else:
            lists.append([term])

    number_by_name: dict[Term, Term] = {}
    for names, numbers in pairwise(lists):
        if not (len(names) > 1 and _is_metric(names[0]) and _is_number(numbers[0])):
            continue
        link = text[names[-1].end : numbers[0].start]
        has_slashes = "/" in text[names[0].end : names[1].start]
        says_respectively = "respectively" in text[names[0].start :].lower()
        if not (_WORDY_LINK.fullmatch(link) and (has_slashes or says_respectively)):
            continue
        if len(names) != len(numbers):
            raise InputError(
                f"{counted(len(names), 'metric')} ({listing(name.text for name in names)}) are followed by "
                f"{counted(len(numbers), 'number')}, so they cannot be paired. {ONE_ROW}"
            )
        number_by_name |= dict(zip(names, numbers, strict=True))
    return number_by_name


def _continues_list(text: str, last: Term, term: Term) -> bool:
    both_metrics = _is_metric(last) and _is_metric(term)
    both_numbers = _is_number(last) and _is_number(term)
    return (both_metrics or both_numbers) and bool(_IN_A_LIST.fullmatch(text, last.end, term.start))


def _read_neighbours(text: str, terms: list[Term], done: set[Term], taken: set[Term]) -> dict[Term, Term]:
    """Read "sensitivity 80%" and "80% sensitivity".

    A name may stand between two numbers. So those with one possible number take it first, until all is
    settled.
    """
    candidates: dict[Term, list[Term]] = {term: [] for term in terms if _is_metric(term) and term not in done}
    for first, second in pairwise(terms):
        if first in candidates and _is_number(second) and _may_follow(text, first, second):
            candidates[first].append(second)
        directly_before = text[first.end : second.start].isspace()
        if second in candidates and _is_number(first) and directly_before and not first.is_whole:
            candidates[second].append(first)

    number_by_name: dict[Term, Term] = {}
    while candidates:
        for name, numbers in candidates.items():
            candidates[name] = [number for number in numbers if number not in taken]
        name = min(candidates, key=lambda name: len(candidates[name]))
        numbers = candidates.pop(name)
        if len(numbers) > 1:
            raise InputError(
                f"“{name.text}” stands between {numbers[0].text} and {numbers[1].text}, and either could be "
                f"its value. {ONE_ROW}"
            )
        if numbers:
            number_by_name[name] = numbers[0]
            taken = taken | {numbers[0]}
    return number_by_name


def _may_follow(text: str, name: Term, number: Term) -> bool:
    """Say whether the words between a name and the next number make that its value."""
    link = text[name.end : number.start]
    stands_alone = bool(_NO_WORD_FOLLOWS.match(text, number.end))
    if number.is_whole:
        before_a_name = any(found.start == 0 for found in find_names(text[number.end :].lstrip()))
        return bool(_PLAIN_LINK.fullmatch(link)) and (stands_alone or before_a_name)
    if _COMMA.fullmatch(link):
        return stands_alone
    return bool(_PLAIN_LINK.fullmatch(link) or _WORDY_LINK.fullmatch(link))


def _refuse_names_without_number(terms: list[Term], number_by_name: dict[Term, Term]) -> None:
    keys_read = {name.key for name in number_by_name}
    for term in terms:
        if _is_metric(term) and term.key not in keys_read:
            raise InputError(
                f"“{term.text}” has no single number that is clearly its own. A range, a limit such as “over "
                f"0.8”, and a list without “respectively” are not read. {ONE_ROW}"
            )


def _refuse_changes(text: str, number_by_name: dict[Term, Term]) -> None:
    """Refuse "an increase in AUC of 0.05", "sensitivity was 10% higher" and "the SD of the AUC was 0.04"."""
    for name, number in number_by_name.items():
        about = _ABOUT_THE_METRIC.search(text, 0, name.start)
        if about:
            raise InputError(
                f"{number.text} seems to be the “{about[0]}{name.text}”, and not the metric itself. {ONE_ROW}"
            )
        if (
            _A_CHANGE_BEFORE.search(text, 0, name.start)
            or _A_CHANGE.search(text, name.end, number.start)
            or _A_BOUND_OR_CHANGE_AFTER.match(text, number.end)
        ):
            raise InputError(
                f"{number.text} may be a difference or a limit, and not the value of “{name.text}”. {ONE_ROW}"
            )


def _refuse_numbers_without_name(text: str, terms: list[Term], readings: list[Reading]) -> None:
    """Refuse a number that is left over, if it could stand in the place of one that was read."""
    used = {number for _, number in readings}
    counts = [number for key, number in readings if key in COUNT_LABELS]
    sizes = [number for key, number in readings if key == "patients"]
    metrics_are_whole = any(number.is_whole for number in used.difference(counts))
    for term in terms:
        if not _is_number(term) or term in used:
            continue
        if term.is_whole and sizes:
            raise InputError(
                f"The text gives both {sizes[0].text} and {term.text}, and it is not clear which is the "
                f"number of patients behind the metrics. {ONE_ROW}"
            )
        if term.is_whole and not metrics_are_whole:
            continue
        follows_a_count = any(
            _BEFORE_ITS_PERCENTAGE.fullmatch(text, count.end, term.start) for count in counts
        )
        if not (follows_a_count and term.text.endswith("%")):
            raise InputError(
                f"{term.text} has no metric's name of its own. It may be the result of another model or "
                f"another set of patients. {ONE_ROW}"
            )


def _refuse_several_models(text: str, metrics: list[Reading]) -> None:
    """Refuse "the forest had the best sensitivity (80%), and the SVM the best specificity (90%)"."""
    if len({key for key, _ in metrics}) < len(metrics):
        return  # A metric that is there twice has a plainer message of its own.
    starts = sorted(number.start for _, number in metrics)
    for start, next_start in pairwise(starts):
        word = _ANOTHER_MODEL.search(text, start, next_start)
        if word:
            raise InputError(
                f"The word “{word[0]}” stands between two results, so they may belong to different models. "
                f"{ONE_ROW}"
            )

    number_by_preposition: dict[str, Term] = {}
    for _, number in metrics:
        subject = _ITS_OWN_SUBJECT.match(text, number.end)
        if subject is None:
            continue
        first = number_by_preposition.setdefault(subject[1], number)
        if first != number:
            raise InputError(
                f"{first.text} and {number.text} are each given “{subject[1]}” something of their own, so "
                f"they may belong to different models or patients. {ONE_ROW}"
            )
