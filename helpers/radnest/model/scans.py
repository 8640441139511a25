"""Measuring a new patient's scan as the model's own patients were measured."""

from dataclasses import dataclass
from pathlib import Path

from radnest.errors import listing
from radnest.imaging.case import VOXEL_COLUMNS
from radnest.imaging.files import filenames
from radnest.imaging.files.sources import Source
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.scan import Measurement, doubts_about_brain
from radnest.measuring.sequences import extract_sequences, prepare_sequences, remarks_of
from radnest.model.frozen import FrozenModel
from radnest.region import Region


@dataclass(frozen=True)
class Scanned:
    measurement: Measurement
    pictures: dict[str, Region]
    patches: dict[str, Patch]
    """Both by the sequence's label."""
    doubts: list[str]
    """Why this scan lies outside the model's experience."""


def read_scan(model: FrozenModel, scan: Source, mask: Source) -> Scanned:
    prepared = prepare_sequences(scan, mask, model.protocol)
    doubts = remarks_of({label: _doubts(model, label, one) for label, one in prepared.items()})
    return Scanned(
        extract_sequences(prepared, model.protocol),
        {label: one.picture for label, one in prepared.items()},
        {label: one.patch for label, one in prepared.items()},
        model.installation_doubts + doubts,
    )


def _doubts(model: FrozenModel, label: str, prepared: Prepared) -> list[str]:
    voxel_mm = [float(prepared.acquisition[side]) for side in VOXEL_COLUMNS]
    return [
        *model.card.experience.voxel_doubts(voxel_mm, label),
        *_sequence_doubts(str(prepared.acquisition.get("sequence", "")), model.card.sequences[label]),
        *doubts_about_brain(prepared, model.protocol),
    ]


def names_of(scan: Path) -> list[str]:
    """What the patient may be called, going by the scan's path: the likeliest first."""
    path = scan.absolute()
    stem = filenames.stem(path.name)
    names = [filenames.scan_owner(stem), path.parent.name, stem, path.parent.parent.name]
    return [name for name in dict.fromkeys(names) if name]


def _sequence_doubts(name: str, usual: list[str]) -> list[str]:
    """Series are named freely, so only the words for a kind of sequence are compared."""

    def kinds(text: str) -> set[str]:
        return {word.casefold()[:2] for word in filenames.sequence_words(text)}

    known = set().union(*map(kinds, usual))
    if known and kinds(name) and not kinds(name) & known:
        return [f"The scan is called {name}, but the model learnt from {listing(usual, 3)}."]
    return []
