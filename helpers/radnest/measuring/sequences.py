"""Measuring each of a patient's sequences, and joining them into one row."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from radnest.errors import InputError, listing
from radnest.imaging.choosing import plain
from radnest.imaging.files.filenames import volume_suffix
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import contents
from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.scan import Measurement, extract, prepare_files
from radnest.protocol.scans import label_of
from radnest.protocol.whole import Protocol

_Value = TypeVar("_Value")


def with_sequences_named(protocol: Protocol, held: Collection[Sequence[str]]) -> Protocol:
    """`all` becomes the series that more than half of the patients have. `held` has each patient's."""
    if not protocol.scans.wants_all:
        return protocol
    if all(len(names) < 2 for names in held):
        return protocol.changed({"scans.sequence": []})
    spelling = {plain(name): name for name in sorted(name for names in held for name in names)}
    counts = Counter(key for names in held for key in set(map(plain, names)))
    common = sorted(spelling[key] for key, count in counts.items() if 2 * count > len(held))
    if not common:
        raise InputError(
            "All sequences were asked for, but no series has the same name in most patients. The commonest "
            f"are {listing((spelling[key] for key, _ in counts.most_common()), 12)}. Name each sequence with "
            "its spellings, as in --sequence 'T1C=t1_mpr|Ax T1 post'."
        )
    return protocol.changed({"scans.sequence": _labelled(common)})


def _labelled(names: list[str]) -> list[str]:
    """Signs that a label would lose, as in T1 and T1+, are made up for by a number."""
    labels = [label_of(name).casefold() for name in names]
    return [
        name if label and labels.count(label) == 1 else f"{label_of(name)}n{number}={name}"
        for number, (name, label) in enumerate(zip(names, labels, strict=True), 1)
    ]


def for_sequence(protocol: Protocol, label: str) -> Protocol:
    return protocol.model_copy(update={"scans": protocol.scans.of_sequence(label)})


def prepare_sequences(scan: Source, mask: Source, protocol: Protocol) -> dict[str, Prepared]:
    """By label."""
    if protocol.scans.wants_all:
        protocol = with_sequences_named(protocol, [contents(scan, mask).sequences])
    if len(protocol.scans.labels) > 1 and volume_suffix(scan.path.name):
        raise InputError(
            f"The sequences {listing(protocol.scans.labels)} are needed, but {scan.label} is a single scan. "
            "Give the patient's folder or ZIP with all of them."
        )
    prepared = {}
    for label in protocol.scans.labels:
        try:
            prepared[label] = prepare_files(scan, mask, for_sequence(protocol, label))
        except InputError as error:
            raise InputError(about(label, str(error))) from None
    if problem := one_series_twice({label: one.acquisition for label, one in prepared.items()}):
        raise InputError(problem)
    return prepared


def extract_sequences(prepared: Mapping[str, Prepared], protocol: Protocol) -> Measurement:
    """Measure each prepared sequence, and join the results into one row."""
    return join_sequences({label: extract(one, protocol) for label, one in prepared.items()})


def join_sequences(measurements: Mapping[str, Measurement]) -> Measurement:
    """Join the measurements of a patient's sequences, which are given by label, into one row.

    Each column's name begins with its sequence's label. A note or flag that holds for every sequence is
    said once. The volume and the number of grey levels are the first sequence's.
    """
    first = next(iter(measurements.values()))
    return replace(
        first,
        features=columns_of({label: one.features for label, one in measurements.items()}),
        notes=remarks_of({label: one.notes for label, one in measurements.items()}),
        flags=remarks_of({label: one.flags for label, one in measurements.items()}),
    )


def one_series_twice(acquisitions: Mapping[str, Mapping[str, object]]) -> str:
    """A patient who lacks a sequence may have another whose name also fits."""
    names = {label: found.get("sequence", "") for label, found in acquisitions.items()}
    for name in names.values():
        if len(alike := [label for label in names if names[label] == name]) > 1:
            return (
                f"{listing(alike)} would be measured on one and the same series{f' ({name})' * bool(name)}. "
                "Give a folder or ZIP with every sequence, or spell each so that it fits only its own series."
            )
    return ""


def column(label: str, name: str) -> str:
    return f"{label}_{name}" if label else name


def columns_of(by_label: Mapping[str, Mapping[str, _Value]]) -> dict[str, _Value]:
    return {column(label, name): value for label, row in by_label.items() for name, value in row.items()}


def about(label: str, remark: str) -> str:
    return f"{label}: {remark}" if label else remark


def sequence_prefixes(protocol: Protocol) -> dict[str, str]:
    """What cohort.csv's facts about each sequence begin with. The first sequence's have their plain names."""
    return {label: about(label, "") * bool(place) for place, label in enumerate(protocol.scans.labels)}


def remarks_of(by_label: Mapping[str, Iterable[str]]) -> list[str]:
    """What holds for every sequence is said once."""
    said = {label: list(remarks) for label, remarks in by_label.items()}
    return list(
        dict.fromkeys(
            remark if all(remark in others for others in said.values()) else about(label, remark)
            for label, remarks in said.items()
            for remark in remarks
        )
    )
