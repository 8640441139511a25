"""Picking the series and the structures that the settings name. Nothing is guessed in silence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TypeVar

from radnest.errors import InputError, listing
from radnest.imaging.candidates import Series, Structure
from radnest.imaging.files import filenames
from radnest.imaging.outlines.canvas import Scan

_Candidate = TypeVar("_Candidate", Series, Structure)
_SHOWN = 40


def plain(name: str) -> str:
    """A name without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _matching(candidates: Sequence[_Candidate], wanted: str) -> list[_Candidate]:
    """An exact name comes first, so GammaPlan's *Skull is no wildcard where it exists."""
    text = plain(wanted)
    pattern = text.replace("[", "[[]")
    return (
        [item for item in candidates if plain(item.name) == text]
        or [item for item in candidates if text in map(plain, item.aliases)]
        or [item for item in candidates if fnmatchcase(plain(item.name), pattern)]
    )


def _words(name: str) -> set[str]:
    return {re.sub(r"^(t[12])w$", r"\1", word) for word in re.findall(r"[^\W_]+", name.casefold())}


def _matching_series(series: Sequence[Series], wanted: str) -> list[Series]:
    """The first spelling that matches anything decides."""
    for spelling in [wanted, *wanted.split("|")]:
        words = _words(spelling)
        found = _matching(series, spelling) or [
            item for item in series if words and any(words <= _words(n) for n in (item.name, *item.aliases))
        ]
        if found:
            return found
    return []


def choose_series(
    series: Sequence[Series], wanted: str | None, drawn_on: frozenset[str], label: str
) -> tuple[Series, list[str]]:
    """The series to measure, and flags. `drawn_on` tells repeats of one sequence apart."""
    found = _matching_series(series, wanted) if wanted else list(series)
    if len(found) == 1:
        return found[0], []
    if wanted and len(series) == 1 and not series[0].uid and _may_be(series[0].name, wanted):
        return series[0], []
    outlined = [item for item in found if item.uid in drawn_on]
    if len(outlined) == 1 and len({item.aliases for item in found}) == 1:
        flag = f"Of {len(found)} series with one name, the outlined one is measured: {outlined[0].name}."
        return outlined[0], [flag]
    names = listing((item.name for item in found or series), _SHOWN)
    if not found:
        raise InputError(
            f"{label} has no series called {wanted}. It holds {names}. "
            "Export that sequence, or add this spelling to the choice of sequence (--sequence 'A|B')."
        )
    matching = f" that match {wanted}" if wanted else ""
    raise InputError(
        f"{label} holds {len(found)} series{matching}: {names}. Choose one as the sequence (--sequence)."
    )


def _may_be(name: str, wanted: str) -> bool:
    """Whether a lone file, named for this sequence or for none, can be the one wanted."""
    return _words(name) <= _words(wanted) or not filenames.sequence_words(wanted)


def told_apart(structures: Sequence[Structure]) -> list[Structure]:
    """A name that occurs in several files gets its file's name in front, and still answers to its own."""
    files = Counter(name for name, _ in {(plain(item.name), item.file) for item in structures})
    return [
        replace(item, name=f"{filenames.stem(item.file)}: {item.name}", aliases=(item.name, *item.aliases))
        if files[plain(item.name)] > 1
        else item
        for item in structures
    ]


def choose_structures(
    structures: Sequence[Structure], wanted: Sequence[str], series: Series, scan: Scan, label: str
) -> list[Structure]:
    """The structures to join. Notes and flags go to the scan."""
    if not wanted:
        found = _for_series(structures, series)
        if len(found) > 1 or not _are_versions(structures):
            raise _must_choose(structures, label)
        return found
    chosen: list[Structure] = []
    for name in wanted:
        found = _matching(structures, name)
        if len({item.file for item in found}) > 1 and _are_versions(found):
            found = _for_series(found, series)
            if len({item.file for item in found}) > 1:
                raise _must_choose(found, label)
        if len(found) > 1:
            scan.flags.append(f"{name} matches {listing(item.name for item in found)}, which were joined.")
        chosen += [item for item in found if item not in chosen]
    if not chosen:
        return [_lone_mask(structures, wanted, scan, label)]
    if len(chosen) > 1:
        scan.notes.append(f"The outline joins {listing(item.name for item in chosen)}.")
    return chosen


def structures_called(
    structures: Sequence[Structure], names: Sequence[str], series: Series | None = None
) -> list[Structure]:
    """All that have any of the names; with a series, only its own where there are versions."""
    found = list(dict.fromkeys(item for name in names for item in _matching(structures, name)))
    return _for_series(found, series) if series else found


def _are_versions(structures: Sequence[Structure]) -> bool:
    """Whether these are one structure in several files, such as T1_mask and T2_mask."""
    names = {filenames.without_sequence_words(item.name.rpartition(": ")[2]) for item in structures}
    return len(set(map(plain, names))) == 1


def _for_series(structures: Sequence[Structure], series: Series) -> list[Structure]:
    """Those that belong to the series, if any can be told to."""
    sequence = _words(" ".join(filenames.sequence_words(series.name)))
    return [
        item
        for item in structures
        if series.uid in item.drawn_on
        or (sequence and sequence == _words(" ".join(filenames.sequence_words(item.name))))
    ] or list(structures)


def _must_choose(structures: Sequence[Structure], label: str) -> InputError:
    names = listing((item.name for item in structures), _SHOWN)
    return InputError(
        f"{label} holds {len(structures)} structures: {names}. "
        "Choose the one to measure, or several to join (--structure)."
    )


def _lone_mask(structures: Sequence[Structure], wanted: Sequence[str], scan: Scan, label: str) -> Structure:
    """A plain mask has no names inside, so it stands for the structure that the study names."""
    only, names = structures[0], " or ".join(wanted)
    if len(structures) > 1 or only.named or all(name.strip().isdigit() for name in wanted):
        raise InputError(
            f"{label} has no structure called {names}. It holds "
            f"{listing((item.name for item in structures), _SHOWN)}. "
            "Add this patient's spelling to the choice of structure (--structure)."
        )
    subject = plain(filenames.subject(filenames.stem(only.file)))
    remarks = scan.flags if subject and subject not in map(plain, wanted) else scan.notes
    remarks.append(f"{only.file} holds one unnamed outline, which was taken to be {names}.")
    return only
