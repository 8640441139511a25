"""These jobs look through the scans of several new patients, and draw their outlines."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from radnest.cohort.new_patients import NewSheets
from radnest.errors import InputError
from radnest.imaging.files.pairing import ScanOutlinePair, find_patients
from radnest.imaging.loading import NamesInFiles, list_contents
from radnest.measuring.sequences import prepare_sequences
from radnest.model.frozen import FrozenModel
from radnest.model.new_values import read_for_model
from radnest.model.predict import find_new_scans, ids_in_the_sheet
from radnest.report.pages.gallery import GalleryCard, by_sequence, three_planes
from radnest.study.parallel import Crashed, Workers, guarded


def look_at_batch(workers: Workers, scans: Path) -> dict[str, NamesInFiles]:
    """Give the names in each patient's files, for those who have a scan and an outline."""
    pairs = {pair.id: pair for pair in find_patients(scans).pairs}
    looked_at = workers.run(
        "Looking at the files", pairs, lambda name: partial(guarded, _names_in, pairs[name])
    )
    found = {name: names for name, names in looked_at if isinstance(names, NamesInFiles)}
    if not found:
        raise InputError(
            "No patient with both a scan and an outline was found there. Give a folder for each."
        )
    return dict(sorted(found.items()))


def _names_in(pair: ScanOutlinePair) -> NamesInFiles:
    return list_contents(pair.scan, pair.mask)


def draw_outlines(
    workers: Workers, model: FrozenModel, scans: Path, sheets: NewSheets | None
) -> dict[str, GalleryCard]:
    """Give each patient's card by their scan's ID, as the model would read their files.

    A card bears the sheet's ID, as the results will. Those with a problem come first.
    """
    patients = None
    if sheets:
        patients = read_for_model(model, sheets, with_scans=True)
    found = find_new_scans(scans, patients)
    pairs = {pair.id: pair for pair in found.pairs}
    cards = {name: GalleryCard(name, "", None, problem, "", "") for name, problem in found.problems.items()}
    for name, card in workers.run("Drawing", pairs, lambda name: partial(guarded, _card, model, pairs[name])):
        if not isinstance(card, GalleryCard):
            problem = card.reason if isinstance(card, Crashed) else card["refusal"]
            card = GalleryCard(name, "", None, problem, "", "")
        cards[name] = card
    if patients:
        for name, in_the_sheet in ids_in_the_sheet(model, patients, [*pairs, *found.problems]).items():
            cards[name] = replace(cards[name], id=in_the_sheet)

    def place(name: str) -> tuple[bool, bool, str]:
        return not cards[name].problem, not cards[name].doubts, cards[name].id

    return {name: cards[name] for name in sorted(cards, key=place)}


def _card(model: FrozenModel, pair: ScanOutlinePair) -> GalleryCard:
    protocol = model.measuring_protocol
    if protocol.scans.lesions == "each":  # All of a patient's lesions are shown in one picture.
        protocol = protocol.changed({"scans.lesions": "together"})
    sequences = prepare_sequences(pair.scan, pair.mask, protocol)
    pictures = {
        label: three_planes(*one.view(), protocol.scans.modality_of(label))
        for label, one in sequences.items()
    }
    first = next(iter(sequences.values()))
    return GalleryCard(pair.id, by_sequence(pictures), first.volume_cm3, "", " ".join(first.flags), "")
