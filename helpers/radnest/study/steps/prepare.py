"""The first step reads each patient's files once, and keeps a small prepared image of the tumour."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd

from radnest.errors import InputError, counted, listing
from radnest.imaging.files.sources import Source
from radnest.imaging.outlines.edges import edge_agreement
from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.scan import prepare_files, prepare_second_outline
from radnest.measuring.sequences import doubts_about_placement
from radnest.packing import State, pack
from radnest.protocol import Protocol
from radnest.report.pages.gallery import GalleryCard, by_sequence, gallery_page, three_planes
from radnest.study.parallel import Job, Workers
from radnest.study.records.patient_files import PatientFiles
from radnest.study.records.patients import ExclusionStage, Patients
from radnest.study.steps.cohort_table import cohort_table
from radnest.study.store.measurements import ReaderResults
from radnest.study.store.tables import table_file

GALLERY = "prepared/check.html"
_SECONDS_A_SCAN = 0.8
_SECONDS_FOR_BIAS_CORRECTION = 3
_MOST_SEQUENCES_LISTED = 20

_Preparer = Callable[[Protocol], State]
"""Prepares the sequence of one patient that the protocol names."""


# Checks


def refuse_if_files_are_gone(patients: Patients) -> None:
    """Raise InputError if someone is still to be prepared, but their files are gone.

    Going on without them would quietly change the cohort.
    """
    half_replaced = [name for name in patients.included() if _is_half_replaced(patients, name)]
    if half_replaced:
        raise InputError(
            f"For {listing(half_replaced)} there is a new scan without its outline, or a new outline without "
            "its scan. The other file is needed again: put both in one folder. To go on with the images that "
            "were prepared earlier, take the new file away."
        )
    without_scans = []
    without_second_outlines = []
    for name in patients.included():
        if patients.first_reader.unprepared(name) and not _has_files(patients, name):
            without_scans.append(name)
        if patients.second_reader.unprepared(name) and not _has_both_outlines(patients, name):
            without_second_outlines.append(name)
    if without_scans:
        raise InputError(
            f"The scans of {listing(without_scans)} must be read again, because the image settings changed "
            "or their prepared images were lost, but the files are no longer there. Add those scans again, "
            "go back to the earlier settings, or leave these patients out."
        )
    if without_second_outlines:
        raise InputError(
            f"The second reader's outlines of {listing(without_second_outlines)} are still to be prepared, "
            "but they or their scans are no longer there. Add those files again, or go on without a second "
            "reader (--no-second-masks)."
        )


def refuse_if_nobody_is_left(patients: Patients) -> None:
    """Raise InputError if no patient takes part. Its example is an unusable scan, if there is one."""
    if patients.included():
        return
    excluded = patients.exclusions()
    unusable = [name for name, exclusion in excluded.items() if exclusion.stage is ExclusionStage.UNUSABLE]
    example = (unusable or list(excluded))[0]
    raise InputError(f"None of the patients can be used. For instance {example}: {excluded[example].reason}")


def _is_half_replaced(patients: Patients, name: str) -> bool:
    return patients.with_scans and patients.joined.files[name].is_half_replaced


def _has_files(patients: Patients, name: str) -> bool:
    return patients.joined.files[name].are_there()


def _has_both_outlines(patients: Patients, name: str) -> bool:
    return _has_files(patients, name) and patients.joined.second_outlines[name].source.exists()


# Preparing


def prepare_scans(patients: Patients, workers: Workers) -> None:
    """Prepare every scan, and then every second outline, that is not yet prepared.

    Patients who are left out for now are prepared too, so that they can return after their files are gone.
    """
    files = patients.joined.files
    scans: dict[str, _Preparer] = {}
    for name in files:
        if patients.first_reader.unprepared(name) and _has_files(patients, name):
            scans[name] = partial(_prepare_scan, files[name])
    _prepare_and_store(scans, "scan", patients.first_reader, patients, workers)
    patients.link_same_scans()

    outlines: dict[str, _Preparer] = {}
    for name, outline in patients.joined.second_outlines.items():
        is_waiting = patients.first_reader.has_images(name) and patients.second_reader.unprepared(name)
        if is_waiting and _has_both_outlines(patients, name):
            outlines[name] = partial(_prepare_with_second_outline, files[name], outline.source)
    _prepare_and_store(outlines, "second outline", patients.second_reader, patients, workers)


def seconds_a_scan(protocol: Protocol) -> float:
    """Give a rough time for preparing one scan on one core."""
    if protocol.preparation.bias_correction:
        return _SECONDS_A_SCAN + _SECONDS_FOR_BIAS_CORRECTION
    return _SECONDS_A_SCAN


def _prepare_and_store(
    preparers: Mapping[str, _Preparer], noun: str, reader: ReaderResults, patients: Patients, workers: Workers
) -> None:
    """Run each patient's preparer on those of their sequences that are not yet prepared."""
    if not preparers:
        return
    waiting_labels = {name: list(reader.unprepared(name)) for name in preparers}

    def jobs_for(name: str) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        for label in waiting_labels[name]:
            jobs[label] = partial(preparers[name], patients.sequence_protocols[label])
        return jobs

    count = sum(len(labels) for labels in waiting_labels.values())
    workers.announce("Preparing", count, noun, seconds_a_scan(patients.protocol))
    with patients.prepared.filling():
        for name, label, result in reader.run_jobs("Preparing", preparers, jobs_for, workers):
            reader.add_prepared(name, label, result)


def _prepare_scan(files: PatientFiles, protocol: Protocol) -> State:
    scan, mask = files.sources
    prepared = prepare_files(scan, mask, protocol, files.lesion)
    first_region = next(iter(prepared.regions.values()))
    intensities = first_region.image[first_region.mask]
    return _images_and_summary(prepared) | {
        "brain_mask": prepared.patch.brain is not None,
        "edited_rim": prepared.patch.rim is not None,
        "outline_origin": prepared.outline_origin,
        "day": prepared.day and prepared.day.isoformat(),
        "fingerprint": prepared.fingerprint,
        "picture": three_planes(*prepared.view(), protocol.scans.modality_of("")),
        "intensities": [float(intensities.min()), float(intensities.max())],
        "edge_agreement": edge_agreement(prepared.picture),
    }


def _prepare_with_second_outline(files: PatientFiles, outline: Source, protocol: Protocol) -> State:
    scan, mask = files.sources
    prepared, dice = prepare_second_outline(scan, mask, outline, protocol, files.lesion)
    return _images_and_summary(prepared) | {"dice": dice}


def _images_and_summary(prepared: Prepared) -> State:
    return {
        "images": pack(prepared.to_state()),
        "volume_cm3": prepared.volume_cm3,
        "structure": prepared.structure,
        "acquisition": prepared.acquisition,
        "notes": list(prepared.notes),
        "flags": list(prepared.flags),
    }


# Results


def publish(patients: Patients) -> list[str]:
    """Write cohort.csv and the check gallery. That is quick enough to do on every run, so it needs no key."""
    table = cohort_table(patients)
    files = {"cohort.csv": table_file(table.reset_index(), patients.synthetic)}
    cards = gallery_cards(patients, table)
    if cards:
        files[GALLERY] = gallery_page(cards, table, patients.synthetic).encode()
    return patients.folder.publish("prepare", "", files, _findings(patients, cards))


def gallery_cards(patients: Patients, table: pd.DataFrame) -> list[GalleryCard]:
    """Give a card for each patient with files: first those who failed, then the doubtful, then the rest.

    `table` is what `cohort_table` gives. Of the doubtful, those whose outline may lie beside the tumour come
    first, since a lesser doubt such as thick slices can apply to a whole cohort.
    """
    flags = {}
    if "flags" in table:
        flags = table["flags"].fillna("").to_dict()
    misplaced = doubts_about_placement(_edge_agreements(patients), patients.protocol.scans.labels)
    cards = []
    for name in patients.joined.files:
        summary = patients.summary(name)
        pictures = {label: own["picture"] for label, own in summary.get("sequences", {}).items()}
        doubts = [*misplaced.get(name, []), flags.get(name, "")]
        card = GalleryCard(
            id=name,
            picture=by_sequence(pictures),
            volume_cm3=summary.get("volume_cm3"),
            problem=patients.scan_problem(name),
            doubts=" ".join(doubts).strip(),
            left_out=table.at[name, "reason"],
            origin=summary.get("outline_origin", ""),
        )
        cards.append(card)
    return sorted(cards, key=lambda card: (not card.problem, card.id not in misplaced, not card.doubts))


def _edge_agreements(patients: Patients) -> dict[str, dict[str, float]]:
    """Give each outline's agreement with the edges in its scan, by ID and then by sequence."""
    agreements: dict[str, dict[str, float]] = {}
    for name in patients.joined.files:
        for label, own in patients.summary(name).get("sequences", {}).items():
            if own.get("edge_agreement") is not None:
                agreements.setdefault(name, {})[label] = own["edge_agreement"]
    return agreements


def _findings(patients: Patients, cards: list[GalleryCard]) -> list[str]:
    included = patients.included()
    kind = patients.cohort.outcome_kind
    outcomes = kind.describe_outcomes(kind.y_of(patients.cohort.rows.loc[included]))
    sentences = [f"{patients.count(included)} can be used: {outcomes}."]
    sentences += _describe_exclusions(patients) + patients.link_same_scans()

    labels = patients.protocol.scans.labels
    if len(labels) > 1:
        sequences = listing(labels, _MOST_SEQUENCES_LISTED)
        sentences.append(f"Each is measured on {len(labels)} sequences: {sequences}.")
    sentences += dict.fromkeys(patients.modalities.remarks)
    sentences += describe_second_reader(patients.second_reader)

    doubtful = [card.id for card in cards if card.doubts and card.id in included]
    if doubtful:
        sentences.append(f"Worth a second look in the check gallery ({GALLERY}): {listing(doubtful)}.")
    identified = patients.joined.identified_count
    if identified:
        sentences.append(
            f"The DICOM headers of {counted(identified, 'patient')} still identify them. Nothing from those "
            "headers reaches the results, but the original files are not fit to share."
        )
    return sentences


def _describe_exclusions(patients: Patients) -> list[str]:
    """Give a sentence for each stage. Each unusable scan gets its own, since its reason says what to mend."""
    excluded = patients.exclusions()
    sentences = []
    for stage in ExclusionStage:
        names = [name for name, exclusion in excluded.items() if exclusion.stage is stage]
        if stage is ExclusionStage.UNUSABLE:
            sentences += [f"Left out, {name}: {excluded[name].reason}" for name in names]
        elif names:
            sentences.append(f"Left out, {stage}: {listing(names)}.")
    return sentences


def describe_second_reader(second_reader: ReaderResults) -> list[str]:
    """Say how well the two readers' outlines overlap, and which second outlines cannot be used."""
    sentences = []
    dice_by_patient = {}
    for name in second_reader.preparation_keys:
        problem = second_reader.problem(name)
        if problem:
            sentences.append(f"Second outline not used, {name}: {problem}")
        dice_by_patient[name] = second_reader.summary(name).get("dice")

    dice = pd.Series(dice_by_patient, dtype=float).dropna()
    if len(dice):
        sentences.append(
            f"The two readers' outlines overlap with a median Dice of {dice.median():.2f}; the lowest is "
            f"{dice.min():.2f} ({dice.idxmin()}). Each patient's is in cohort.csv."
        )
    return sentences
