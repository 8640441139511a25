"""This module picks the series and the structures that the settings name.

Nothing is guessed in silence. Where a choice is open, the message lists what the files hold, and a choice
that is made for the user leaves a note or a flag. `label` is always what messages call the files.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase
from typing import TypeVar

from radnest.errors import InputError, counted, listing
from radnest.imaging.files import filenames
from radnest.imaging.inventory.candidates import Series, Structure
from radnest.imaging.inventory.visits import choose_visit, describe_other_visits
from radnest.imaging.volumes.scan import Scan

_Candidate = TypeVar("_Candidate", Series, Structure)
_MOST_NAMES_LISTED = 40
_DEFAULT_LABEL = "1"


# Comparing names


def normalise_name(name: str) -> str:
    """Give a name without its letter case, spaces, hyphens and underscores: `gtv1` for `GTV 1`."""
    lower_case = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_-]+", "", lower_case)


def _match_name(candidates: Sequence[_Candidate], wanted: str) -> list[_Candidate]:
    """Give the candidates that have the wanted name, or else that alias, or else fit it as a pattern.

    An exact name comes first, so that GammaPlan's `*Skull` is no wildcard where it exists.
    """
    wanted = normalise_name(wanted)
    by_name = [candidate for candidate in candidates if normalise_name(candidate.name) == wanted]
    if by_name:
        return by_name
    by_alias = [candidate for candidate in candidates if wanted in map(normalise_name, candidate.aliases)]
    if by_alias:
        return by_alias
    pattern = wanted.replace("[", "[[]")  # A square bracket stands for itself.
    return [candidate for candidate in candidates if fnmatchcase(normalise_name(candidate.name), pattern)]


def words_of(name: str) -> set[str]:
    """Give the words of a name in lower case. T1w and T2w count as T1 and T2."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return {re.sub(r"^(t[12])w$", r"\1", word) for word in words}


def _sequences_in(name: str) -> set[str]:
    """Give only those words of a name that stand for a sequence."""
    return words_of(" ".join(filenames.sequence_words(name)))


def _list_names(candidates: Sequence[_Candidate]) -> str:
    return listing([candidate.name for candidate in candidates], _MOST_NAMES_LISTED)


# Choosing the series


def choose_series(
    series: Sequence[Series],
    wanted: str | None,
    outlined_uids: Collection[str],
    label: str,
    treated: date | None = None,
    latest: bool = False,
) -> tuple[Series, list[str]]:
    """Give the series to measure, and any flags about the choice.

    `wanted` holds spellings separated by `|`, or is None if the user has not chosen. Where one sequence was
    scanned several times, the repeat whose UID is among `outlined_uids` is taken, and of several such the
    one that `choose_visit` gives.
    """
    matches = list(series)
    if wanted:
        matches = _match_series(series, wanted)
    if len(matches) == 1:
        return matches[0], describe_other_visits(matches[0], series)
    if wanted and len(series) == 1 and _can_stand_for(series[0], wanted):
        return series[0], []
    if not matches:
        raise InputError(
            f"{label} has no series called {_either(wanted)}. It holds {_list_names(series)}. "
            "Export that series, or add this spelling to the choice of series (--sequence 'A|B')."
        )

    outlined = [match for match in matches if match.uid in outlined_uids]
    are_repeats = len({match.aliases for match in matches}) == 1
    repeat = choose_visit(matches, outlined_uids, treated, latest)
    if are_repeats and repeat:
        flag = f"Of {len(matches)} series with one name, the outlined one is measured: {repeat.name}."
        return repeat, describe_other_visits(repeat, series) or [flag]

    held = f"{len(matches)} series"
    if wanted:
        held += f" that match {_either(wanted)}"
    # Taking each patient's outlined series would silently mix T1 and T2 in one cohort, so it is only named.
    sentences = [f"{label} holds {held}: {_list_names(matches)}."]
    dated = sorted((match.day, match.name) for match in matches[:_MOST_NAMES_LISTED] if match.day)
    for day, name in dated:
        first_day, first_name = dated[0]
        if day > first_day:
            sentences.append(f"{name} was taken {counted((day - first_day).days, 'day')} after {first_name}.")
    if len(outlined) == 1:
        sentences.append(f"The outline was drawn on {outlined[0].name}.")
    sentences.append("The series to measure has to be chosen (--sequence).")
    raise InputError(" ".join(sentences))


def _either(spellings: str | None) -> str:
    return (spellings or "").replace("|", " or ")


def _match_series(series: Sequence[Series], wanted: str) -> list[Series]:
    """Give the series that fit, by name or else by whole words. The first spelling that fits any decides."""
    for spelling in [wanted, *wanted.split("|")]:
        matches = _match_name(series, spelling) or _match_words(series, words_of(spelling))
        if matches:
            return matches
    return []


def _match_words(series: Sequence[Series], words: set[str]) -> list[Series]:
    """Give the series that have all these words. DICOM writes PT, so the word PET finds a PET of any name."""
    matches = [candidate for candidate in series if words and _has_all_words(candidate, words)]
    if "pet" not in words:
        return matches
    pets = [candidate for candidate in series if candidate.modality == "pet"]
    pets_called_so = [candidate for candidate in pets if candidate in matches]
    other_pets = [candidate for candidate in pets if _has_all_words(candidate, words - {"pet"})]
    return pets_called_so or other_pets or matches


def _has_all_words(series: Series, words: set[str]) -> bool:
    return any(words <= words_of(name) for name in (series.name, *series.aliases))


def _can_stand_for(lone_series: Series, wanted: str) -> bool:
    """Tell whether a patient's only series can be the wanted one, although it does not match.

    A DICOM series cannot, because it states its own name. A file can, unless it is named for one sequence
    and another is wanted.
    """
    if lone_series.uid:
        return False
    return words_of(lone_series.name) <= words_of(wanted) or not filenames.sequence_words(wanted)


# Choosing the structures


def prefix_repeated_names(structures: Sequence[Structure]) -> list[Structure]:
    """Put its file's name in front of a name that occurs in several files: `old: TV` and `new: TV`.

    Such a structure still answers to its own name.
    """
    names_in_files = {(normalise_name(structure.name), structure.file) for structure in structures}
    file_counts = Counter(name for name, _ in names_in_files)
    distinct = []
    for structure in structures:
        if file_counts[normalise_name(structure.name)] == 1:
            distinct.append(structure)
            continue
        long_name = f"{filenames.stem(structure.file)}: {structure.name}"
        distinct.append(replace(structure, name=long_name, aliases=(structure.name, *structure.aliases)))
    return distinct


def choose_structures(
    structures: Sequence[Structure],
    wanted: Sequence[str],
    series: Series,
    scan: Scan,
    label: str,
    joined: bool = True,
) -> list[Structure]:
    """Give the structures to join into the outline. Notes and flags about the choice are added to the scan.

    Every structure that fits any wanted name is taken. If no name is wanted, there must be just one
    structure, or just one version of it for this series. `joined` is False if each is measured on its own.
    """
    if not wanted:
        versions = _versions_for_series(structures, series)
        if len(versions) > 1 or not _are_versions_of_one(structures):
            raise _must_choose_error(structures, label, joined)
        return versions

    chosen: list[Structure] = []
    for name in wanted:
        matches = _match_name(structures, name)
        if _count_files(matches) > 1 and _are_versions_of_one(matches):
            matches = _versions_for_series(matches, series)
            if _count_files(matches) > 1:
                raise _must_choose_error(matches, label, joined)
        if joined and len(matches) > 1:
            match_names = listing(match.name for match in matches)
            scan.flags.append(f"{name} matches {match_names}, which were joined.")
        chosen += [match for match in matches if match not in chosen]

    if not chosen:
        return [_take_unnamed_mask(structures, wanted, scan, label, joined)]
    if joined and len(chosen) > 1:
        scan.notes.append(f"The outline joins {listing(structure.name for structure in chosen)}.")
    return chosen


def structures_called(
    structures: Sequence[Structure], names: Sequence[str], series: Series | None = None
) -> list[Structure]:
    """Give the structures that fit any of the names. With a series, its own versions are preferred."""
    matches: list[Structure] = []
    for name in names:
        matches += _match_name(structures, name)
    each_once = list(dict.fromkeys(matches))
    if series is None:
        return each_once
    return _versions_for_series(each_once, series)


def _count_files(structures: Sequence[Structure]) -> int:
    return len({structure.file for structure in structures})


def _are_versions_of_one(structures: Sequence[Structure]) -> bool:
    """Tell whether these are one structure in several files, such as T1_mask and T2_mask."""
    names = set()
    for structure in structures:
        without_file_prefix = structure.name.rpartition(": ")[2]
        names.add(normalise_name(filenames.without_sequence_words(without_file_prefix)))
    return len(names) == 1


def _versions_for_series(structures: Sequence[Structure], series: Series) -> list[Structure]:
    """Give the structures that were drawn on the series or are named for it, or all if there are none."""
    sequence = _sequences_in(series.name)
    own = []
    for structure in structures:
        is_named_for_it = bool(sequence) and _sequences_in(structure.name) == sequence
        if is_named_for_it or series.uid in structure.drawn_on:
            own.append(structure)
    return own or list(structures)


def _must_choose_error(structures: Sequence[Structure], label: str, joined: bool) -> InputError:
    advice = "Choose those that are lesions (--structure), and each is measured on its own."
    if joined:
        advice = "Choose the one to measure, or several to join (--structure)."
    return InputError(f"{label} holds {len(structures)} structures: {_list_names(structures)}. {advice}")


def _take_unnamed_mask(
    structures: Sequence[Structure], wanted: Sequence[str], scan: Scan, label: str, joined: bool
) -> Structure:
    """Let a patient's only mask stand for the wanted structure, since a binary mask has no names inside.

    This is noted, or flagged if the file's own name gives another structure. It is refused if label values
    are wanted, because the mask does have those. The label 1, which is pyradiomics' default, also stands for
    a lone structure that has a name instead of a value, as in an RTSTRUCT.
    """
    mask = structures[0]
    if list(wanted) == [_DEFAULT_LABEL] and mask.has_name:
        if len(structures) > 1:
            raise _must_choose_error(structures, label, joined)
        return mask
    wanted_names = " or ".join(wanted)
    wants_label_values = all(name.strip().isdigit() for name in wanted)
    if len(structures) > 1 or mask.has_name or wants_label_values:
        raise InputError(
            f"{label} has no structure called {wanted_names}. It holds {_list_names(structures)}. "
            "Add this patient's spelling to the choice of structure (--structure)."
        )

    remark = f"{mask.file} holds one unnamed outline, which was taken to be {wanted_names}."
    structure_in_file_name = normalise_name(filenames.structure_in_name(filenames.stem(mask.file)))
    if structure_in_file_name and structure_in_file_name not in map(normalise_name, wanted):
        scan.flags.append(remark)
    else:
        scan.notes.append(remark)
    return mask
