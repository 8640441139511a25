"""These jobs look through the scans of several new patients, draw their outlines, and list their lesions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from radnest.app.jobs.lesion_pictures import LesionFiles
from radnest.cohort.new_patients import NewSheets
from radnest.cohort.patients.identity import lesion_order
from radnest.cohort.patients.lesion_matching import SheetLesion, can_be_told_apart
from radnest.errors import InputError
from radnest.imaging.files.pairing import ScanOutlinePair, find_patients
from radnest.imaging.loading import NamesInFiles, list_contents
from radnest.imaging.outlines.edges import edge_agreement
from radnest.lesion import Lesion
from radnest.measuring.sequences import doubts_about_placement, prepare_sequences
from radnest.model.frozen import FrozenModel
from radnest.model.lesions import as_named_in
from radnest.model.new_values import read_for_model
from radnest.model.predict import find_new_scans, ids_in_the_sheet, lesion_rows_by_scan, match_scans_to_rows
from radnest.model.scans import doubts_about_sequence, lesions_in, settings_for_files
from radnest.report.pages.gallery import GalleryCard, by_sequence, three_planes
from radnest.report.words import capital
from radnest.study.parallel import Crashed, Workers, guarded


@dataclass(frozen=True)
class LesionsAndRows:
    """These are one patient's outlined lesions, and the rows of the sheet that must be matched to them."""

    patient: str
    """What the sheet calls the patient."""
    lesions: list[Lesion]
    rows: list[SheetLesion]
    files: LesionFiles


@dataclass(frozen=True)
class _SeenOutline:
    """This is what one outline looks like. The pictures and the agreements with the edges are by sequence."""

    pictures: dict[str, str]
    edge_agreements: dict[str, float]
    volume_cm3: float
    flags: list[str]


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
    in_the_sheet = {}
    if patients:
        in_the_sheet = ids_in_the_sheet(model, patients, [*pairs, *found.problems])
        if not in_the_sheet:
            match_scans_to_rows(patients, [*pairs, *found.problems])  # This says that it is the wrong sheet.
    cards = {name: GalleryCard(name, "", None, problem, "", "") for name, problem in found.problems.items()}
    agreements = {}
    for name, drawn in workers.run(
        "Drawing", pairs, lambda name: partial(guarded, _card, model, pairs[name])
    ):
        if isinstance(drawn, tuple):
            cards[name], agreements[name] = drawn
        else:
            problem = drawn.reason if isinstance(drawn, Crashed) else drawn["refusal"]
            cards[name] = GalleryCard(name, "", None, problem, "", "")
    misplaced = doubts_about_placement(agreements, model.protocol.scans.labels)
    for name, doubts in misplaced.items():
        cards[name] = replace(cards[name], doubts=" ".join([*doubts, cards[name].doubts]).strip())
    for name, own_id in in_the_sheet.items():
        cards[name] = replace(cards[name], id=own_id)

    def place(name: str) -> tuple[bool, bool, bool, tuple[int, str]]:
        card = cards[name]
        return not card.problem, name not in misplaced, not card.doubts, lesion_order(card.id)

    return {name: cards[name] for name in sorted(cards, key=place)}


def list_new_lesions(
    workers: Workers, model: FrozenModel, scans: Path, sheets: NewSheets
) -> dict[str, LesionsAndRows]:
    """Give the lesions and the rows, by the scan's ID, of each patient whose rows name lesions.

    A patient whose outline cannot be read is not among them. Their card and their prediction say why.
    """
    patients = read_for_model(model, sheets, with_scans=True)
    found = find_new_scans(scans, patients)
    pairs = {pair.id: pair for pair in found.pairs}
    scan_ids = [*pairs, *found.problems]
    in_the_sheet = ids_in_the_sheet(model, patients, scan_ids)
    to_match = {}
    for scan, rows in lesion_rows_by_scan(patients, scan_ids).items():
        if scan in pairs and rows[0].label and can_be_told_apart(rows):
            to_match[scan] = rows

    def job_for(scan: str) -> Callable[[], object]:
        return partial(guarded, _lesions_and_files, model, pairs[scan])

    listed = {}
    for scan, outlined in workers.run("Finding the lesions", to_match, job_for):
        if isinstance(outlined, tuple):
            lesions, files = outlined
            rows = to_match[scan]
            listed[scan] = LesionsAndRows(
                in_the_sheet.get(scan, scan), as_named_in(rows, lesions), rows, files
            )
    return {scan: listed[scan] for scan in to_match if scan in listed}


def _lesions_and_files(model: FrozenModel, pair: ScanOutlinePair) -> tuple[list[Lesion], LesionFiles]:
    settings = settings_for_files(model, pair.scan, pair.mask)
    return list(lesions_in(model, pair.scan, pair.mask)), LesionFiles(pair.scan, pair.mask, settings)


def _card(model: FrozenModel, pair: ScanOutlinePair) -> tuple[GalleryCard, dict[str, float]]:
    """Give a patient's card, and for each sequence the edge agreement of their least convincing outline."""
    if model.protocol.scans.lesions != "each":
        seen = _look_at(model, pair, None)
        card = GalleryCard(pair.id, by_sequence(seen.pictures), seen.volume_cm3, "", " ".join(seen.flags), "")
        return card, seen.edge_agreements

    pictures = {}
    lowest: dict[str, float] = {}
    flags = []
    for lesion, place in lesions_in(model, pair.scan, pair.mask).items():
        try:
            seen = _look_at(model, pair, lesion)
        except InputError as error:  # The patient's other lesions still get their predictions.
            flags.append(str(error))
            continue
        flags += seen.flags
        for label, agreement in seen.edge_agreements.items():
            lowest[label] = min(agreement, lowest.get(label, agreement))
        for label, planes in seen.pictures.items():
            title = " · ".join(filter(None, [f"{capital(lesion.describe())} {place}", label]))
            while title in pictures:
                title += " "  # Two small lesions may agree in volume and in place.
            pictures[title] = planes
    remarks = " ".join(dict.fromkeys(flags))
    if not pictures:
        raise InputError(remarks)
    return GalleryCard(pair.id, by_sequence(pictures), None, "", remarks, ""), lowest


def _look_at(model: FrozenModel, pair: ScanOutlinePair, lesion: Lesion | None) -> _SeenOutline:
    # The pictures show the scan as it was taken, so the slowest step of preparing it can be spared.
    protocol = model.measuring_protocol.changed({"preparation.bias_correction": False})
    sequences = prepare_sequences(pair.scan, pair.mask, protocol, lesion)
    pictures = {}
    agreements = {}
    doubts = []
    for label, prepared in sequences.items():
        series_name = str(prepared.acquisition.get("sequence", ""))
        doubts += doubts_about_sequence(series_name, model.card.sequences[label])
        agreement = edge_agreement(prepared.picture)
        if agreement is not None:
            agreements[label] = agreement
        pictures[label] = three_planes(*prepared.view(), protocol.scans.modality_of(label))
    first = next(iter(sequences.values()))
    return _SeenOutline(pictures, agreements, first.volume_cm3, [*doubts, *first.flags])
