"""Measuring a new patient's scan as the model's own patients were measured."""

from dataclasses import dataclass
from pathlib import Path

from radnest.errors import listing
from radnest.imaging import filenames
from radnest.imaging.sources import Source
from radnest.measure import Measurement, extract, prepare_files
from radnest.model.frozen import FrozenModel
from radnest.region import Region


@dataclass(frozen=True)
class Scanned:
    measurement: Measurement
    picture: Region
    structure: str
    doubts: list[str]
    """Why this scan lies outside the model's experience."""


def read_scan(model: FrozenModel, scan: Source, mask: Source) -> Scanned:
    prepared = prepare_files(scan, mask, model.protocol)
    doubts = [
        *model.installation_doubts,
        *model.card.experience.voxel_doubts(prepared.picture.spacing),
        *_sequence_doubts(str(prepared.acquisition.get("sequence", "")), model.card.sequences),
    ]
    return Scanned(extract(prepared, model.protocol), prepared.picture, prepared.structure, doubts)


def names_of(scan: Path) -> list[str]:
    """What the patient may be called, going by the scan's path: the likeliest first."""
    path = scan.absolute()
    stem = filenames.stem(path.name)
    names = [filenames.owner(stem), path.parent.name, stem, path.parent.parent.name]
    return [name for name in dict.fromkeys(names) if name]


def _sequence_doubts(name: str, usual: list[str]) -> list[str]:
    """Series are named freely, so only the words for a kind of sequence are compared."""

    def kinds(text: str) -> set[str]:
        return {word.casefold()[:2] for word in filenames.sequence_words(text)}

    known = set().union(*map(kinds, usual))
    if known and kinds(name) and not kinds(name) & known:
        return [f"The scan is called {name}, but the model learnt from {listing(usual, 3)}."]
    return []
