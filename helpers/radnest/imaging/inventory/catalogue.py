"""This module remembers what a patient's files offer, so that a choice can be worked out without them.

A catalogue is an inventory as plain data. The very functions that choose among the real series and
structures are run on it. A study uses that to tell whether other settings would choose anything else.

An alias or a UID may identify the patient, so a catalogue holds only their hashes. That is enough, because
choosing never asks more of an alias than whether it equals another, equals a spelling, or has a spelling's
words.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any, NoReturn

from pydantic import BaseModel

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.candidates import Inventory, Series, Structure
from radnest.imaging.inventory.choosing import normalise_name, structures_called, words_of
from radnest.imaging.inventory.inspection import open_inventory
from radnest.imaging.inventory.visits import structures_of_the_visit
from radnest.imaging.loading import NamesInFiles, choose_outlined_series, choose_tumours, names_to_offer
from radnest.imaging.modality import peek_at_modality
from radnest.imaging.volumes.scan import Scan
from radnest.protocol.scans import ScanSettings

_HEX_DIGITS = 12


class HashedAlias(BaseModel, frozen=True):
    """These are the hashes of an alias as it is written, of its plain form, and of each of its words."""

    exact: str
    whole: str
    words: list[str]


class ListedSeries(BaseModel, frozen=True):
    """This is a `Series` without its voxels."""

    name: str
    aliases: list[HashedAlias]
    uid: str
    modality: str | None = None
    """What is found of its modality. It is None if that was not looked at."""
    day: date | None = None


class ListedStructure(BaseModel, frozen=True):
    """This is a `Structure` without its voxels."""

    name: str
    file: str
    aliases: list[HashedAlias]
    has_name: bool
    drawn_on: list[str]


class Catalogue(BaseModel, frozen=True):
    """A catalogue lists the series and the structures in one patient's files."""

    salt: str
    """Text that goes into every hash, so that the same word has another hash for each patient."""
    series: list[ListedSeries]
    structures: list[ListedStructure]
    identified: bool
    """Whether any DICOM header still names the patient."""


@dataclass(frozen=True)
class ScanChoice:
    """This is what some settings choose from a patient's files."""

    names: dict[str, Any] | None
    """The chosen `sequence`, `structure`, `brain` and `rim`, by name, and any `drawings` by their checksums.

    It is None if the choice is refused.
    """
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    refusal: str = ""


def take_catalogue(scan: Source, mask: Source, salt: str) -> Catalogue:
    """List the series in `scan` and the structures in `mask`."""
    with open_inventory(scan, mask) as inventory:
        series = []
        for one in inventory.series:
            aliases = _hash_aliases(one.aliases, salt)
            uid = _hash(one.uid, salt)
            series.append(
                ListedSeries(
                    name=one.name,
                    aliases=aliases,
                    uid=uid,
                    modality=peek_at_modality(one),
                    day=one.day,
                )
            )

        structures = []
        for structure in inventory.structures:
            listed = ListedStructure(
                name=structure.name,
                file=structure.file,
                aliases=_hash_aliases(structure.aliases, salt),
                has_name=structure.has_name,
                drawn_on=sorted(_hash(uid, salt) for uid in structure.drawn_on),
            )
            structures.append(listed)
        return Catalogue(salt=salt, series=series, structures=structures, identified=inventory.identified)


def choose_from(catalogue: Catalogue, settings: ScanSettings, scan: Source, mask: Source) -> ScanChoice:
    """Work out what `load_case` would choose with these settings, and what it would say about its choice.

    The sources only lend their names to the messages. No file is read.
    """
    inventory = _stand_in_inventory(catalogue, settings)
    remarks = Scan(image=None)
    try:
        series, series_flags = choose_outlined_series(inventory, settings, scan)
        structures = structures_of_the_visit(inventory, series)
        tumours = choose_tumours(structures, settings, series, remarks, mask)
    except InputError as error:
        return ScanChoice(names=None, refusal=str(error))

    # A brain that is asked for and not found is flagged, which sets it apart from one that is not asked for.
    brains = None
    if settings.brain:
        brains = _distinct_names(structures_called(structures, settings.brain, series), structures)
    names: dict[str, Any] = {
        "sequence": _distinct_names([series], inventory.series),
        "structure": _distinct_names(tumours, structures),
        "brain": brains,
        "rim": _distinct_names(structures_called(structures, settings.rim, series), structures),
    }
    drawings = [tumour.drawing.checksum for tumour in tumours if tumour.drawing]
    if drawings:
        names["drawings"] = drawings
    return ScanChoice(names, remarks.notes, series_flags + remarks.flags)


def chosen_modality(catalogue: Catalogue, settings: ScanSettings, scan: Source) -> str | None:
    """Give what is found of the modality of the series that the settings choose, if that is known."""
    inventory = _stand_in_inventory(catalogue, settings)
    try:
        series, _ = choose_outlined_series(inventory, settings, scan)
    except InputError:
        return None
    return catalogue.series[inventory.series.index(series)].modality


def names_in_catalogue(catalogue: Catalogue) -> NamesInFiles:
    """Give what `list_contents` gives for the files themselves."""
    return names_to_offer(_stand_in_inventory(catalogue, ScanSettings()))


def _distinct_names(chosen: Sequence[Series | Structure], among: Sequence[Series | Structure]) -> list[Any]:
    """Give each chosen name with the number of its occurrence, since two structures may share a name."""
    occurrences: Counter[str] = Counter()
    names = []
    for candidate in among:
        occurrences[candidate.name] += 1
        if candidate in chosen:
            names.append([candidate.name, occurrences[candidate.name]])
    return sorted(names)


def _hash(text: str, salt: str) -> str:
    """Give a short hash of the text. Empty text stays empty."""
    if not text:
        return ""
    salted = (salt + text).encode(errors="replace")
    return hashlib.sha256(salted).hexdigest()[:_HEX_DIGITS]


def _hash_aliases(aliases: Sequence[str], salt: str) -> list[HashedAlias]:
    hashed = []
    for alias in aliases:
        words = sorted(_hash(word, salt) for word in words_of(alias))
        hashed.append(
            HashedAlias(exact=_hash(alias, salt), whole=_hash(normalise_name(alias), salt), words=words)
        )
    return hashed


def _stand_in_inventory(catalogue: Catalogue, settings: ScanSettings) -> Inventory:
    """Rebuild an inventory that answers to these settings' spellings just as the real one would."""
    series_spellings = []
    if settings.spellings:
        series_spellings = [settings.spellings, *settings.spellings.split("|")]
    whole_spellings = {}
    for spelling in (*series_spellings, *settings.structure, *settings.brain, *settings.rim):
        whole_spellings[_hash(normalise_name(spelling), catalogue.salt)] = normalise_name(spelling)
    spelt_words = {}
    for word in words_of(settings.spellings or ""):
        spelt_words[_hash(word, catalogue.salt)] = word

    def readable(aliases: list[HashedAlias]) -> tuple[str, ...]:
        """Give the aliases as far as the spellings reveal them. Hashes stand in for the rest."""
        texts = []
        for alias in aliases:
            words = [spelt_words.get(word, word) for word in alias.words]
            texts.append(" ".join([alias.exact, *words]))
            if alias.whole in whole_spellings:
                texts.append(whole_spellings[alias.whole])
        return tuple(texts)

    # Each gets a reader of its own, which keeps two of the same name from comparing as equal.
    inventory = Inventory(identified=catalogue.identified)
    for series in catalogue.series:
        aliases = readable(series.aliases)
        modality = series.modality or ""
        inventory.series.append(
            Series(
                series.name,
                partial(_no_voxels),
                aliases,
                series.uid,
                modality=modality,
                day=series.day,
            )
        )
    for listed in catalogue.structures:
        aliases = readable(listed.aliases)
        drawn_on = frozenset(listed.drawn_on)
        structure = Structure(
            listed.name, listed.file, partial(_no_voxels), aliases, listed.has_name, drawn_on
        )
        inventory.structures.append(structure)
    return inventory


def _no_voxels(*_: object) -> NoReturn:
    raise NotImplementedError("A catalogue holds no voxels.")
