"""Measuring each of a patient's sequences, such as T1 and T2, and joining them into one row.

Each sequence has a label, which its columns and remarks begin with. If a protocol measures only one
sequence, its label is empty.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from radnest.errors import InputError, listing
from radnest.imaging.files.filenames import volume_suffix
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.catalogue import chosen_modality, take_catalogue
from radnest.imaging.inventory.choosing import normalise_name
from radnest.imaging.loading import list_contents
from radnest.imaging.modality import stated_by_label
from radnest.imaging.outlines.edges import OFF_THE_EDGES, off_the_edges
from radnest.imaging.preparation.prepared import Prepared
from radnest.lesion import Lesion
from radnest.measuring.scan import Measurement, extract, prepare_files, protocol_for_scan
from radnest.protocol.modalities import with_modality
from radnest.protocol.scans import label_of
from radnest.protocol.whole import Protocol

_Value = TypeVar("_Value")

_MOST_SERIES_LISTED = 12


def prepare_sequences(
    scan: Source, mask: Source, protocol: Protocol, lesion: Lesion | None = None
) -> dict[str, Prepared]:
    """Read and prepare each of one patient's sequences that the protocol names, and give them by label."""
    if protocol.scans.wants_all:
        protocol = with_sequences_named(protocol, [list_contents(scan, mask).sequences])
    labels = protocol.scans.labels
    if len(labels) > 1 and volume_suffix(scan.path.name):
        raise InputError(
            f"The sequences {listing(labels)} are needed, but {scan.label} is a single scan. "
            "Give the patient's folder or ZIP with all of them."
        )

    prepared = {}
    for label in labels:
        try:
            prepared[label] = prepare_files(scan, mask, protocol_for_sequence(protocol, label), lesion)
        except InputError as error:
            raise InputError(labelled_remark(label, str(error))) from None
    problem = repeated_series_problem({label: one.acquisition for label, one in prepared.items()})
    if problem:
        raise InputError(problem)
    return prepared


def extract_sequences(prepared: Mapping[str, Prepared], protocol: Protocol) -> Measurement:
    """Measure each prepared sequence, and join the results into one row."""
    protocols = protocols_of_prepared(prepared, protocol)
    return join_sequences({label: extract(one, protocols[label]) for label, one in prepared.items()})


def protocols_of_prepared(prepared: Mapping[str, Prepared], protocol: Protocol) -> dict[str, Protocol]:
    """Give, by label, the protocol by which each of one patient's prepared sequences is measured."""
    if protocol.scans.wants_all:
        protocol = protocol.changed({"scans.sequence": [label for label in prepared if label]})
    protocols = {}
    for label, one in prepared.items():
        protocols[label] = protocol_for_scan(protocol_for_sequence(protocol, label), one.found_modality)
    return protocols


def join_sequences(measurements: Mapping[str, Measurement]) -> Measurement:
    """Join the measurements of a patient's sequences, which are given by label, into one row.

    Each column's name begins with its sequence's label. A note or flag that holds for every sequence is
    said once. The volume and the number of grey levels are the first sequence's.
    """
    first = next(iter(measurements.values()))
    return replace(
        first,
        features=join_columns({label: one.features for label, one in measurements.items()}),
        notes=join_remarks({label: one.notes for label, one in measurements.items()}),
        flags=join_remarks({label: one.flags for label, one in measurements.items()}),
    )


def with_sequences_named(protocol: Protocol, series_by_patient: Collection[Sequence[str]]) -> Protocol:
    """Replace `scans.sequence: all` by the names of the series that more than half of the patients have.

    If nobody has more than one series, no name is needed. A protocol that does not say `all` stays as it is.
    """
    if not protocol.scans.wants_all:
        return protocol
    if all(len(names) < 2 for names in series_by_patient):
        return protocol.changed({"scans.sequence": []})

    # Names are compared in their plain form. Of several spellings, the one that sorts last is shown.
    all_names: list[str] = []
    patient_counts: Counter[str] = Counter()
    for names in series_by_patient:
        all_names += names
        patient_counts.update({normalise_name(name) for name in names})
    spellings = {normalise_name(name): name for name in sorted(all_names)}

    half = len(series_by_patient) / 2
    common = sorted(spellings[name] for name, count in patient_counts.items() if count > half)
    if not common:
        commonest = [spellings[name] for name, _ in patient_counts.most_common()]
        raise InputError(
            "All sequences were asked for, but no series has the same name in most patients. The commonest "
            f"are {listing(commonest, _MOST_SERIES_LISTED)}. Name each sequence with "
            "its spellings, as in --sequence 'T1C=t1_mpr|Ax T1 post'."
        )
    return protocol.changed({"scans.sequence": _with_distinct_labels(common)})


def with_modalities_assigned(protocol: Protocol, scan: Source, mask: Source) -> Protocol:
    """Give the protocol in which a modality without a label is assigned among one patient's sequences."""
    if not protocol.scans.modality:
        return protocol
    if protocol.scans.wants_all:
        protocol = with_sequences_named(protocol, [list_contents(scan, mask).sequences])
    settings = protocol.scans
    if len(settings.labels) == 1:
        return protocol

    catalogue = take_catalogue(scan, mask, salt="")
    found = {}
    for label in settings.labels:
        found[label] = chosen_modality(catalogue, settings.of_sequence(label), scan) or ""
    stated = {label: modality for label, modality in stated_by_label(settings, found).items() if modality}
    return protocol.model_copy(update={"scans": settings.with_modalities(stated)})


def protocol_for_sequence(protocol: Protocol, label: str) -> Protocol:
    """Give the protocol narrowed to the one sequence that has this label, with its modality's settings."""
    narrowed = protocol.model_copy(update={"scans": protocol.scans.of_sequence(label)})
    modality = protocol.scans.modality_of(label)
    if not modality:
        return narrowed
    return with_modality(narrowed, modality)


def repeated_series_problem(acquisitions: Mapping[str, Mapping[str, object]]) -> str:
    """Give a message if two sequences were found in the same series, and "" if not.

    That happens when a patient lacks a sequence, but has another whose name also fits.
    """
    labels_by_series: dict[object, list[str]] = {}
    for label, acquisition in acquisitions.items():
        labels_by_series.setdefault(acquisition.get("sequence", ""), []).append(label)

    for series, labels in labels_by_series.items():
        if len(labels) > 1:
            same_series = "one and the same series"
            if series:
                same_series += f" ({series})"
            return (
                f"{listing(labels)} would be measured on {same_series}. "
                "Give a folder or ZIP with every sequence, or spell each so that it fits only its own series."
            )
    return ""


def sequence_column(label: str, name: str) -> str:
    """Give the name of a sequence's column, such as `T2_original_firstorder_Mean`."""
    if not label:
        return name
    return f"{label}_{name}"


def join_columns(by_label: Mapping[str, Mapping[str, _Value]]) -> dict[str, _Value]:
    """Join each sequence's values into one row, under the names that `column` gives."""
    row = {}
    for label, values in by_label.items():
        for name, value in values.items():
            row[sequence_column(label, name)] = value
    return row


def labelled_remark(label: str, remark: str) -> str:
    """Put a sequence's label before a remark, as in `T2: The scan is empty.`"""
    if not label:
        return remark
    return f"{label}: {remark}"


def join_remarks(by_label: Mapping[str, Iterable[str]]) -> list[str]:
    """Join each sequence's remarks into one list. One that holds for all is said once, without a label."""
    remarks_by_label = {label: list(remarks) for label, remarks in by_label.items()}
    joined = []
    for label, remarks in remarks_by_label.items():
        for remark in remarks:
            holds_for_all = all(remark in others for others in remarks_by_label.values())
            if not holds_for_all:
                remark = labelled_remark(label, remark)
            if remark not in joined:
                joined.append(remark)
    return joined


def sequence_prefixes(protocol: Protocol) -> dict[str, str]:
    """Give, by label, what the columns of cohort.csv about each sequence begin with.

    The first sequence's columns have their plain names.
    """
    first, *others = protocol.scans.labels
    prefixes = {first: ""}
    for label in others:
        prefixes[label] = labelled_remark(label, "")
    return prefixes


def _with_distinct_labels(names: list[str]) -> list[str]:
    """Write series' names as entries of `scans.sequence`, with a numbered label where one is needed.

    A label drops signs, so T1 and T1+ would get the same one. They become `T1n1=T1` and `T1n2=T1+`.
    """
    labels = [label_of(name).casefold() for name in names]
    entries = []
    for number, name in enumerate(names, start=1):
        label = label_of(name)
        if label and labels.count(label.casefold()) == 1:
            entries.append(name)
        else:
            entries.append(f"{label}n{number}={name}")
    return entries


def doubts_about_placement(
    agreements: Mapping[str, Mapping[str, float]], labels: Sequence[str]
) -> dict[str, list[str]]:
    """Give, by ID, the sentences for a cohort's outlines that follow no edge in their scans.

    `agreements` are those of `edge_agreement`, by ID and then by sequence. Each sequence is judged on its
    own.
    """
    by_patient: dict[str, dict[str, list[str]]] = {}
    for label in labels:
        in_this_sequence = {name: own[label] for name, own in agreements.items() if label in own}
        for name in off_the_edges(in_this_sequence):
            by_label = by_patient.setdefault(name, {each: [] for each in labels})
            by_label[label].append(OFF_THE_EDGES)
    return {name: join_remarks(by_label) for name, by_label in by_patient.items()}
