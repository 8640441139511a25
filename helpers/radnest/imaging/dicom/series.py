"""This module sorts DICOM slices into the volumes that they make up, and names those.

One DICOM series may hold several volumes, such as echoes or time points. Each is offered as a series of its
own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from radnest.imaging.dicom.frames import Frame, group_by_position
from radnest.imaging.dicom.headers import patient_number
from radnest.imaging.dicom.modality import modality_of
from radnest.imaging.dicom.privacy import without_identifiers
from radnest.imaging.dicom.stacking import day_taken, read_stack
from radnest.imaging.dicom.suv import read_suv
from radnest.imaging.inventory.candidates import Series

_LOCALISER = re.compile(r"locali[sz]er|scout|survey|topogram", re.IGNORECASE)
_SAME_AXES_TOLERANCE = 2e-3
_KINDS_OF_REPEAT = {
    "echo {} ms": ("EffectiveEchoTime", "EchoTime"),
    "echo {}": ("EchoNumbers",),
    "b {}": ("DiffusionBValue",),
    "{}": ("FrameType", "ImageType"),
    "inversion {} ms": ("InversionTime",),
    "flip angle {}": ("FlipAngle",),
    "time point {}": ("TemporalPositionIndex", "TemporalPositionIdentifier"),
    "acquisition {}": ("AcquisitionNumber",),
}
"""The wording and the attributes of whatever tells apart volumes with one series and the same positions."""
_CLOCKS = (
    ("FrameAcquisitionDateTime",),
    ("FrameReferenceDateTime",),
    ("AcquisitionDateTime",),
    ("AcquisitionDate", "AcquisitionTime"),
    ("FrameReferenceTime",),
    ("TriggerTime",),
    ("NominalCardiacTriggerDelayTime",),
    ("ContentDate", "ContentTime"),
)
"""The attributes that may say when a slice was taken, the most trustworthy first."""


@dataclass(frozen=True)
class _SliceStack:
    """A stack holds parallel slices of one size from one series."""

    frames: list[Frame]
    detail: str = ""
    """What tells it from other volumes of its series, such as `echo 12 ms`."""


def sort_into_series(frames: Iterable[Frame]) -> list[Series]:
    """Give a series for each volume that the frames make up, in the order of the series' numbers.

    Localisers and stray single slices count only where there is nothing else. Series with the same name are
    numbered: `t1 #1` and `t1 #2`.
    """
    volumes = []
    for stack in _sort_into_stacks(frames):
        volumes += _split_repeats(stack)
    full_volumes = [volume for volume in volumes if not _is_localiser(volume)]
    if full_volumes:
        volumes = full_volumes

    names = [_name_of(volume) for volume in volumes]
    counts_so_far: Counter[str] = Counter()
    series = []
    for name, volume in zip(names, volumes, strict=True):
        first = volume.frames[0]
        description = _description(first)
        aliases = (name, f"{first.get('Modality')} {description} {volume.detail}", description)
        counts_so_far[name] += 1
        unique_name = name
        if names.count(name) > 1:
            unique_name = f"{name} #{counts_so_far[name]}"
        read = partial(read_stack, volume.frames, unique_name)
        one = Series(unique_name, read, aliases, uid=_series_uid(first), modality=modality_of(first))
        one = replace(one, read_with_padding=partial(read, heed_padding=False), day=day_taken(first))
        if one.modality == "pet":
            one = replace(one, read_suv=partial(read_suv, volume.frames, unique_name))
        series.append(one)
    return series


def _series_uid(frame: Frame) -> str:
    return str(frame.get("SeriesInstanceUID") or "unknown")


def _description(frame: Frame) -> str:
    return str(frame.get("SeriesDescription", "ProtocolName", "Modality"))


def _name_of(volume: _SliceStack) -> str:
    first = volume.frames[0]
    name = _description(first)
    if volume.detail:
        name += f" ({volume.detail})"
    return without_identifiers(name, first.header)


def _is_localiser(volume: _SliceStack) -> bool:
    if len(volume.frames) == 1:
        return True
    first = volume.frames[0]
    return bool(_LOCALISER.search(f"{first.get('ImageType')} {_description(first)}"))


def _sort_into_stacks(frames: Iterable[Frame]) -> list[_SliceStack]:
    """Collect the slices that have one series, patient, size and orientation."""
    stacks_by_series: dict[tuple, list[_SliceStack]] = defaultdict(list)
    for frame in frames:
        size = (frame.header.Rows, frame.header.Columns)
        series_number = int(frame.get("SeriesNumber") or 0)
        key = (series_number, _series_uid(frame), patient_number(frame.header), size)
        _add_to_parallel_stack(frame, stacks_by_series[key])

    stacks = []
    for key in sorted(stacks_by_series):
        stacks += stacks_by_series[key]
    return stacks


def _add_to_parallel_stack(frame: Frame, stacks: list[_SliceStack]) -> None:
    """Add a frame to the stack that has its orientation and pixel size, or else start a new stack."""
    for stack in stacks:
        difference = stack.frames[0].affine[:3, :3] - frame.affine[:3, :3]
        if np.abs(difference).max() < _SAME_AXES_TOLERANCE:
            stack.frames.append(frame)
            return
    stacks.append(_SliceStack([frame]))


def _split_repeats(stack: _SliceStack) -> list[_SliceStack]:
    """Split a stack that has several slices at one position into its echoes, time points or the like.

    An attribute splits it only if it has no more values than there are repeats. One with more varies from
    slice to slice, and not from volume to volume. It must also differ between slices at one position.
    """
    frames_by_position = group_by_position(stack.frames)
    repeats = max(len(frames) for frames in frames_by_position)
    if repeats == 1:
        return [stack]

    for wording, keywords in _KINDS_OF_REPEAT.items():
        frames_by_value = defaultdict(list)
        for frame in stack.frames:
            frames_by_value[_in_words(frame.get(*keywords))].append(frame)
        if not 1 < len(frames_by_value) <= repeats:
            continue
        if not any(_differ_in(frames, keywords) for frames in frames_by_position):
            continue
        volumes = []
        # Shorter values go first, so that 9 comes before 10.
        for value in sorted(frames_by_value, key=lambda value: (len(value), value)):
            detail = f"{stack.detail} {wording.format(value)}".strip()
            volumes += _split_repeats(_SliceStack(frames_by_value[value], detail))
        return volumes
    return _split_by_time(stack, frames_by_position)


def _differ_in(frames: list[Frame], keywords: tuple[str, ...]) -> bool:
    return len({_in_words(frame.get(*keywords)) for frame in frames}) > 1


def _split_by_time(stack: _SliceStack, frames_by_position: list[list[Frame]]) -> list[_SliceStack]:
    """Split a stack into phases by the first clock that tells them apart, or else leave it whole.

    The phases are numbered and not named by their times, which could help to identify the patient.
    """
    for keywords in _CLOCKS:
        phases = _phases_by_clock(frames_by_position, keywords)
        if len(phases) > 1:
            details = [f"{stack.detail} time point {number + 1}".strip() for number in range(len(phases))]
            return [_SliceStack(frames, detail) for frames, detail in zip(phases, details, strict=True)]
    return [stack]


def _phases_by_clock(frames_by_position: list[list[Frame]], keywords: tuple[str, ...]) -> list[list[Frame]]:
    """Give the frames of each phase, the earliest first. Give none if this clock cannot sort them.

    Either a phase has one time throughout, or each slice has its own. Then the first phase is the earliest
    slice at every position, and so on, which is certain only if all positions were scanned equally often.
    """
    times_by_position = []
    for frames in frames_by_position:
        times_by_position.append(sorted({_time_of(frame, keywords) for frame in frames}))
    all_times = sorted(set().union(*times_by_position))
    counts = {len(times) for times in times_by_position}
    if len(all_times) == max(counts):
        times_by_position = [all_times] * len(frames_by_position)
    elif len(counts) > 1:
        return []

    phases: list[list[Frame]] = [[] for _ in range(max(counts))]
    for frames, times in zip(frames_by_position, times_by_position, strict=True):
        for frame in frames:
            phases[times.index(_time_of(frame, keywords))].append(frame)
    return phases


def _time_of(frame: Frame, keywords: tuple[str, ...]) -> tuple[tuple[float, str], ...]:
    """Give a value that sorts as the frame's time does. DICOM's dates and times of day sort as text."""
    parts = []
    for keyword in keywords:
        value = frame.get(keyword)
        if isinstance(value, float):
            parts.append((float(value), ""))
        else:
            parts.append((0.0, str(value or "")))
    return tuple(parts)


def _in_words(value: object) -> str:
    """Write an attribute's value for a name: `12` for 12.0, and `ORIGINAL PRIMARY` for a list of the two."""
    if isinstance(value, float | int):
        return f"{value:g}"
    return " ".join(re.findall(r"\w+", str(value)))
