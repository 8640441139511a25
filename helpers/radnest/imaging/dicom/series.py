"""Sorting DICOM slices into the volumes that they make up, and naming those."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np

from radnest.imaging.candidates import Series
from radnest.imaging.dicom.frames import Frame, heights
from radnest.imaging.dicom.headers import patient_of, without_identifiers
from radnest.imaging.dicom.stacking import read_stack

_LOCALISER = re.compile(r"locali[sz]er|scout|survey|topogram", re.IGNORECASE)
_REPEATS = {
    "echo {} ms": ("EffectiveEchoTime", "EchoTime"),
    "echo {}": ("EchoNumbers",),
    "b {}": ("DiffusionBValue",),
    "{}": ("FrameType", "ImageType"),
    "time point {}": ("TemporalPositionIndex", "TemporalPositionIdentifier"),
    "acquisition {}": ("AcquisitionNumber",),
}
"""What tells apart volumes that share a series and its slice positions, and the words for each."""


def series_from(frames: Iterable[Frame]) -> list[Series]:
    """Localisers and stray single slices count only where there is nothing else."""
    volumes = [volume for stack in _stacks(frames) for volume in _split_repeats(stack, "")]
    volumes = [volume for volume in volumes if not _is_localiser(volume[0])] or volumes
    names = [_name(stack[0], detail) for stack, detail in volumes]
    series = []
    for n, (name, (stack, detail)) in enumerate(zip(names, volumes, strict=True)):
        first = stack[0]
        aliases = (name, f"{first.get('Modality')} {_description(first)} {detail}", _description(first))
        if names.count(name) > 1:
            name = f"{name} #{names[: n + 1].count(name)}"
        series.append(Series(name, partial(read_stack, stack, name), aliases, _uid(first)))
    return series


def _uid(frame: Frame) -> str:
    return str(frame.get("SeriesInstanceUID") or "unknown")


def _description(frame: Frame) -> str:
    return str(frame.get("SeriesDescription", "ProtocolName", "Modality"))


def _name(frame: Frame, detail: str) -> str:
    return without_identifiers(_description(frame) + (f" ({detail})" if detail else ""), frame.header)


def _stacks(frames: Iterable[Frame]) -> list[list[Frame]]:
    """Slices of one series with one size and orientation, in the order of the series' numbers."""
    series: dict[tuple, list[list[Frame]]] = defaultdict(list)
    for frame in frames:
        size = frame.header.Rows, frame.header.Columns
        stacks = series[int(frame.get("SeriesNumber") or 0), _uid(frame), patient_of(frame.header), size]
        for stack in stacks:
            if np.abs(stack[0].affine[:3, :3] - frame.affine[:3, :3]).max() < 2e-3:
                stack.append(frame)
                break
        else:
            stacks.append([frame])
    return [stack for key in sorted(series) for stack in series[key]]


def _split_repeats(stack: list[Frame], detail: str) -> list[tuple[list[Frame], str]]:
    repeats = max(Counter(np.round(heights(stack), 2)).values())
    for wording, keywords in _REPEATS.items() if repeats > 1 else ():
        parts = defaultdict(list)
        for frame in stack:
            parts[_in_words(frame.get(*keywords))].append(frame)
        if 1 < len(parts) <= repeats:
            return [
                volume
                for value in sorted(parts, key=lambda value: (len(value), value))
                for volume in _split_repeats(parts[value], f"{detail} {wording.format(value)}".strip())
            ]
    return [(stack, detail)]


def _in_words(value: object) -> str:
    if isinstance(value, float | int):
        return f"{value:g}"
    return " ".join(re.findall(r"\w+", str(value)))


def _is_localiser(stack: list[Frame]) -> bool:
    return len(stack) < 2 or bool(_LOCALISER.search(f"{stack[0].get('ImageType')} {_description(stack[0])}"))
