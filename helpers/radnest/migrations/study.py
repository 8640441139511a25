"""This module lets a study of an earlier format go on under the present one.

Only study.json is upgraded, as it is read. Finished work is never rewritten or moved: it stays under the key
that it was stored with, and the functions here find that key. So nothing can be lost if a run is killed, and
work is found even for settings that the user returns to long after the upgrade.

Format 1 differs from format 2 in three ways:

- study.json named neither the release that wrote it, nor the folder in which the study lay.
- A prepared scan's key held the user's spellings of the structure and the sequence, where it now holds what
  those spellings choose from the patient's files.
- Training had the algorithm number 2 only where a patient had several rows, and 1 elsewhere. Its key held
  a recipe of headers, units and categories, where it now holds the dictionary of columns.
"""

import typing
from collections.abc import Callable, Container, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import combinations, islice
from pathlib import Path, PureWindowsPath

from radnest.cohort.loading import Cohort
from radnest.imaging.inventory.choosing import normalise_name
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.scans import ScanSettings

STUDY_FORMAT = 2

_MOST_SUBSETS_TRIED = 1000
_FOLDERS_SEARCHED_ABOVE_A_STUDY = 2


class KnownFiles(typing.Protocol):
    """This is what a study of any format knows of one patient's files."""

    @property
    def structures(self) -> list[str]:
        """The names of the structures in the files."""

    @property
    def sequences(self) -> list[str]:
        """The names of the series in the files."""

    def are_there(self) -> bool:
        """Tell whether the files can still be read."""


def upgrade_study(state: State) -> None:
    """Bring the contents of study.json to the present format, one version at a time."""
    for version in range(state["format_version"], STUDY_FORMAT):
        _UPGRADES[version](state)
    state["format_version"] = STUDY_FORMAT


def _from_1_to_2(state: State) -> None:
    state["made_with"] = "0.2.0"


_UPGRADES = {1: _from_1_to_2}


def guess_earlier_folder(places: Sequence[str], here: Path) -> str:
    """Give the folder in which a study that is now `here` seems to have lain, or "" if nothing shows it.

    `places` are the full paths of its files, the sheet first. The nearest folder above the study that holds
    the end of such a path is taken for the one that was moved or copied. The longest such end counts.
    """
    for text in places:
        place = PureWindowsPath(text)  # This reads the paths of any system.
        for holder in here.parents[:_FOLDERS_SEARCHED_ABOVE_A_STUDY]:
            for earlier_holder in reversed(place.parents):
                end = place.relative_to(earlier_holder).parts
                if holder.joinpath(*end).exists():
                    return (earlier_holder / here.relative_to(holder)).as_posix()
    return ""


def training_key_in_use(
    key: str,
    key_for: Callable[[int, object], str],
    cohort: Cohort,
    protocol: Protocol,
    stored_key: str | None,
) -> str:
    """Give the key of the training step: the stored one if format 1 gave it to this very training.

    `key_for` gives the key for an algorithm number and a reading of the sheet. A verdict of format 1 has no
    warnings, so it does not stand where there is something to warn of.
    """
    if stored_key in (None, key) or cohort.leakage.warnings:
        return key
    algorithms = [2]
    if len(set(cohort.patients)) == len(cohort.patients):
        algorithms.append(1)
    recipe = _recipe_in_format_1(cohort, protocol)
    for algorithm in algorithms:
        if stored_key == key_for(algorithm, recipe):
            return str(stored_key)
    return key


def _recipe_in_format_1(cohort: Cohort, protocol: Protocol) -> State:
    recipe = cohort.recipe
    headers = {}
    for meaning in recipe.columns:
        if meaning.name in ("id", "lesion", *recipe.given):
            headers[meaning.name] = meaning.header
    categories = {}
    yes_no = []
    for name, column in cohort.predictors.items():
        if column.dtype == object:
            categories[name] = list(recipe.meaning(name).categories)
        elif set(column.dropna()) == {0, 1}:
            yes_no.append(name)
    return {
        "headers": headers,
        "units": protocol.table.units,
        "alpha_beta_gy": recipe.alpha_beta_gy,
        "given": list(recipe.given),
        "from_mask": recipe.from_mask,
        "categories": categories,
        "yes_no": yes_no,
    }


def preparation_key_in_use(
    key: str,
    key_by_spellings: Callable[[ScanSettings], str],
    settings: ScanSettings,
    files: KnownFiles,
    prepared: Container[str],
) -> str:
    """Give the key under which format 1 stored this prepared scan, or else its present `key`.

    `key_by_spellings` gives the key that holds the spellings themselves.
    """
    earlier_key = key_by_spellings(settings)
    if earlier_key in prepared:
        return earlier_key
    if key in prepared or files.are_there():
        return key

    # The scan may have been prepared before spellings were added for a later batch of patients.
    for fewer in _with_fewer_spellings(settings, files):
        earlier_key = key_by_spellings(fewer)
        if f"{earlier_key}-images" in prepared:
            return earlier_key
    return key


def _with_fewer_spellings(settings: ScanSettings, files: KnownFiles) -> Iterator[ScanSettings]:
    """Yield the settings without some of the spellings that cannot matter to this patient."""
    needed = []
    spare = []
    for spelling in settings.structure:
        if len(files.structures) > 1 and _may_match(spelling, files.structures):
            needed.append(spelling)
        else:
            spare.append(spelling)

    sequences = _shorter_sequences(settings, files)
    for kept in islice(_subsets(spare), _MOST_SUBSETS_TRIED):
        for sequence in sequences:
            yield settings.model_copy(update={"structure": (*needed, *kept), "sequence": sequence})


def _subsets(spellings: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(len(spellings) + 1):
        yield from combinations(spellings, size)


def _shorter_sequences(settings: ScanSettings, files: KnownFiles) -> list[tuple[str, ...]]:
    """Give the setting `sequence` with its first spelling alone, with its first two, and so on.

    The first spelling that matches decides, so later ones never displace it. A lone series needs none.
    """
    sequences: list[tuple[str, ...]] = []
    if len(files.sequences) <= 1 or not settings.spellings:
        sequences.append(())
    if settings.spellings:
        spellings = settings.spellings.split("|")
        for count in range(1, len(spellings) + 1):
            sequences.append(("|".join(spellings[:count]),))
    return sequences


def _may_match(spelling: str, names: Sequence[str]) -> bool:
    """Tell whether a spelling could choose a structure with one of these names. A number always could."""
    pattern = normalise_name(spelling)
    if pattern.isdigit():
        return True
    for name in names:
        without_file_prefix = name.rpartition(": ")[2]
        for form in (normalise_name(name), normalise_name(without_file_prefix)):
            if pattern == form or fnmatchcase(form, pattern):
                return True
    return False
