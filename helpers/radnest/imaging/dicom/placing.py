"""This module lays a regular grid through the slices of one volume, by the positions that they state.

Most stacks are regular already. In the others the spacing changes, or a tilted gantry has shifted each slice
against the one before. Each slice of the grid then shows the nearest acquired slice, moved by whole pixels.
No value is interpolated, so none is smoothed, and no pixel lies more than half a pixel aside of its place.
"""

from statistics import median_low

import numpy as np

from radnest.errors import InputError, counted
from radnest.imaging.dicom.frames import Frame, heights_of
from radnest.imaging.files import limits
from radnest.imaging.volumes import grids
from radnest.imaging.volumes.slice_placement import SlicePlacement

_MISSING_SLICE_GAP = 1.5
"""A gap of more than this many times the spacing around it means that a slice is missing."""
_MAX_UNEVENNESS = 0.2
"""How far a slice may lie from its place in an even stack, as a fraction of the usual gap."""
_SAME_GAP = 0.1
"""Two gaps are the same if they differ by no more than this fraction."""
_GAPS_IN_A_SECTION = 3
"""This many equal gaps in a row are a spacing that was meant. At an end of the stack, one fewer will do."""
_TIE_MARGIN = 1e-3
"""Keeps rounding from deciding what is nearest to a point midway between two slices or pixels."""


def place_slices(frames: list[Frame], name: str) -> SlicePlacement:
    """Place distinct slices, given in rising order. A stack from which slices are missing is refused."""
    first = frames[0]
    heights = heights_of(frames)
    is_uneven = not _is_even(heights)
    if is_uneven:
        spacing, grid_heights = _finest_grid(frames, name)
        sources = np.searchsorted(_borders_between(frames), grid_heights - _TIE_MARGIN * spacing)
    else:
        spacing = first.stated_spacing_mm
        if len(frames) > 1:
            spacing = np.diff(heights).mean()
        grid_heights = heights
        sources = np.arange(len(frames))

    positions = np.array([frames[source].position for source in sources])
    columns_and_rows = grids.transform_points(positions, np.linalg.inv(first.affine))[:, :2]
    shifts = np.round(columns_and_rows + _TIE_MARGIN).astype(int)
    corners = shifts - shifts.min(axis=0)
    extra_columns, extra_rows = corners.max(axis=0).tolist()
    shape = (len(sources), first.header.Rows + extra_rows, first.header.Columns + extra_columns)
    limits.check_voxels(shape, f"The series {name}")

    affine = first.affine.copy()
    origin = np.array([*shifts.min(axis=0), grid_heights[0] - heights[0]])
    affine[:3, 3] = grids.transform_points(origin, first.affine)
    affine[:3, 2] *= spacing
    shown_at = grids.transform_points(np.column_stack([corners, np.arange(len(sources))]), affine)
    acquired_shape = (len(frames), first.header.Rows, first.header.Columns)
    return SlicePlacement(affine, shape, acquired_shape, sources, corners, positions - shown_at, is_uneven)


def _borders_between(frames: list[Frame]) -> np.ndarray:
    """Give the height at which each slice gives way to the next: where they touch, or else midway."""
    heights = heights_of(frames)
    gaps = np.diff(heights)
    half_thicknesses = _thicknesses(frames) / 2
    touch = np.isclose(half_thicknesses[:-1] + half_thicknesses[1:], gaps, rtol=_SAME_GAP)
    return heights[:-1] + np.where(touch, half_thicknesses[:-1], gaps / 2)


def _thicknesses(frames: list[Frame]) -> np.ndarray:
    """Give the stated thickness of each slice in millimetres, or NaN."""
    return np.array([float(frame.get("SliceThickness") or np.nan) for frame in frames])


def _is_even(heights: np.ndarray) -> bool:
    gaps = np.diff(heights)
    if len(gaps) == 0:
        return True
    usual_gap = median_low(gaps)
    unevenness_mm = np.abs(heights - np.linspace(heights[0], heights[-1], len(heights))).max()
    return bool(unevenness_mm <= _MAX_UNEVENNESS * usual_gap and gaps.max() <= _MISSING_SLICE_GAP * usual_gap)


def _finest_grid(frames: list[Frame], name: str) -> tuple[float, np.ndarray]:
    """Give the spacing and the heights of a grid that continues an uneven stack's finest section."""
    heights = heights_of(frames)
    gaps = np.diff(heights)
    sections = _even_sections(frames, gaps)
    _refuse_missing_slices(frames, gaps, sections, name)
    gaps_in_sections = sum(len(section) for section in sections)
    if gaps_in_sections < len(gaps) / 2:
        raise InputError(
            f"The slices of {name} are unevenly spaced, from {gaps.min():.3g} to {gaps.max():.3g} mm apart, "
            "as when two scans are mixed or many slices are missing. Export the one whole series again."
        )

    finest_gap = min(gaps[section].mean() for section in sections)
    fine_sections = [section for section in sections if _are_alike(gaps[section].mean(), finest_gap)]
    longest = max(fine_sections, key=len)
    spacing = float(gaps[longest].mean())
    anchor = heights[longest.start]
    first_step, last_step = np.round((heights[[0, -1]] - anchor) / spacing)
    return spacing, anchor + spacing * np.arange(first_step, last_step + 1)


def _even_sections(frames: list[Frame], gaps: np.ndarray) -> list[range]:
    """Give the runs of equal gaps that were meant, and were not left by missing slices.

    Such a run is long, or else the slices' thickness changes within the series and equals its gaps.
    """
    starts = [0]
    for number, gap in enumerate(gaps):
        if not _are_alike(gap, gaps[starts[-1]]):
            starts.append(number)
    stops = [*starts[1:], len(gaps)]
    thicknesses = _thicknesses(frames)
    thickness_changes = np.ptp(thicknesses) > 0

    sections = []
    for start, stop in zip(starts, stops, strict=True):
        gaps_needed = _GAPS_IN_A_SECTION
        if start == 0 or stop == len(gaps):
            gaps_needed -= 1
        is_stated = thickness_changes and _are_alike(gaps[start], thicknesses[start : stop + 1].max())
        if stop - start >= gaps_needed or is_stated:
            sections.append(range(start, stop))
    return sections


def _are_alike(gap: float, other_gap: float) -> bool:
    return bool(abs(gap - other_gap) <= _SAME_GAP * other_gap)


def _refuse_missing_slices(frames: list[Frame], gaps: np.ndarray, sections: list[range], name: str) -> None:
    """Refuse a gap that belongs to no even section, and is much wider than the spacing beside it."""
    for below, gap in enumerate(gaps):
        if any(below in section for section in sections):
            continue
        spacings_below = [gaps[section[-1]] for section in sections if section.start < below]
        spacings_above = [gaps[section[0]] for section in sections if section.start > below]
        beside = spacings_below[-1:] + spacings_above[:1] or [median_low(gaps)]
        if _are_alike(min(beside), max(beside)):
            is_missing = gap >= (_MISSING_SLICE_GAP - _SAME_GAP) * max(beside)
        else:
            is_missing = not _joins_sections(gap, beside, frames[below : below + 2])
        if not is_missing:
            continue
        above = below + 1
        heights = heights_of(frames)
        missing = counted(max(round(gap / max(beside)) - 1, 1), "slice")
        raise InputError(
            f"The series {name} is missing {missing} after slice {below + 1}, between positions "
            f"{heights[below]:.1f} and {heights[above]:.1f} mm "
            f"({frames[below].file} and {frames[above].file}). Export the whole series again."
        )


def _joins_sections(gap: float, spacings: list[float], ends: list[Frame]) -> bool:
    """Tell whether a gap between sections of two spacings can be their join, with no slice lost in it.

    It can if its two slices touch. Otherwise it must be no wider than the coarse spacing, and no multiple of
    the fine one.
    """
    thicknesses = _thicknesses(ends)
    if thicknesses[0] != thicknesses[1] and _are_alike(gap, sum(thicknesses) / 2):
        return True
    fine_steps = gap / min(spacings)
    is_multiple = round(fine_steps) > 1 and abs(fine_steps - round(fine_steps)) <= _SAME_GAP
    return gap <= (1 + _SAME_GAP) * max(spacings) and not is_multiple
