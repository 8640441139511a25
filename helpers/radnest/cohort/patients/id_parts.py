"""This module cuts IDs such as ``P07_L2`` into the part that may name the patient, and a rest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radnest.cohort.patients.identity import LESION_WORD
from radnest.cohort.patients.matching import loose_id

USUAL_LESIONS_A_PATIENT = 6
"""In most cohorts, at least half of the patients have no more lesions than this."""
_MOST_PARTS = 5
_SEPARATOR = re.compile(r"[\W_]+")
_NAME_OF_A_LESION = re.compile(rf"({LESION_WORD}) \d\d?\b")
_NUMBER_AND_ENDING = re.compile(
    r"([^\W\d]*[ _.-]?\d+)([^\d\s_.-]{1,6}|(l|les|lesion|m|met|t)\d\d?)", re.IGNORECASE
)

Cut = tuple[str, str]
"""The part of an ID that may name the patient, and the rest."""


@dataclass(frozen=True)
class IdStems:
    """This is one way to cut all the IDs of a sheet."""

    of_rows: list[str]
    of_distinct_ids: list[str]
    rests_name_lesions: bool
    """Whether every rest is spelt like ``L2``."""
    could_be_patients: bool
    """Whether lesions are commonly written so. If not, only a strong likeness of their rows can show it."""


def stems_of_ids(ids: list[str]) -> Iterator[IdStems]:
    """Yield each way to cut the IDs, the likeliest first."""
    distinct = list(dict.fromkeys(ids))
    for cuts, is_the_usual_form in _ways_to_cut(distinct):
        stems = [loose_id(stem) for stem, _ in cuts]
        rests = [rest for _, rest in cuts if rest]
        if not rests or not all(stems):
            continue
        name_lesions = all(_NAME_OF_A_LESION.match(loose_id(rest)) for rest in rests)
        could_be_patients = is_the_usual_form and _could_be_lesions(stems, rests)
        stem_of = dict(zip(distinct, stems, strict=True))
        yield IdStems([stem_of[name] for name in ids], stems, name_lesions, could_be_patients)


def _ways_to_cut(ids: list[str]) -> Iterator[tuple[list[Cut], bool]]:
    """Yield the cuts of all the IDs, and whether lesions are usually written in that form."""
    for nth in range(_MOST_PARTS):
        yield [_cut_at_separator(name, nth) for name in ids], True
    yield [_cut_after_the_number(name) for name in ids], True

    with_the_lesion_first = [_cut_at_separator(name, 0) for name in ids]
    yield [(rest, first) for first, rest in with_the_lesion_first], False
    if "".join(ids).isdigit():
        for digits in (1, 2):
            yield [(name[:-digits], name[-digits:]) for name in ids], False


def _could_be_lesions(stems: list[str], rests: list[str]) -> bool:
    """Tell lesions from the patients of a hospital or a year, as in ``03-017`` or ``2019-4``."""
    are_running_numbers = all(re.match(r"\d{3,5}(?!\d)", rest) for rest in rests)
    are_years = all(re.search(r"\b(19|20)\d\d$", stem) for stem in stems)
    are_few_each = np.median(list(Counter(stems).values())) <= USUAL_LESIONS_A_PATIENT
    return bool(are_few_each and not are_running_numbers and not are_years)


def _cut_at_separator(name: str, nth: int) -> Cut:
    """Cut an ID at a separator, counted from 0. One that has fewer stays whole."""
    separators = list(_SEPARATOR.finditer(name))
    if nth >= len(separators) or separators[nth].start() == 0:
        return name, ""
    return name[: separators[nth].start()], name[separators[nth].end() :]


def _cut_after_the_number(name: str) -> Cut:
    """Cut ``P07b``, ``7bis`` or ``P07L2`` after the patient's number."""
    match = _NUMBER_AND_ENDING.fullmatch(name)
    if match:
        return match[1], match[2]
    return name, ""
