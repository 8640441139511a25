"""What a model has seen, summarised so that no patient shows, and whether a new patient lies within it."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from radnest.columns import readable_name
from radnest.errors import listing
from radnest.fitted.privacy import FEWEST_PATIENTS

_MOSTLY_UNUSUAL = 0.5
_VOXEL_FACTOR = 1.5


class Range(BaseModel, frozen=True):
    """From the mean of the lowest tenth of patients to the mean of the highest tenth."""

    low: float
    high: float
    lower_third: float
    upper_third: float
    """Where the middle third begins and ends, as the means of the patients nearest there."""
    skewed: bool = False
    """Whether a long upper tail makes ratios the fair measure of distance."""

    @classmethod
    def of(cls, values: np.ndarray) -> Self | None:
        known = np.sort(values[np.isfinite(values)])
        if len(known) < 2 * FEWEST_PATIENTS:
            return None
        tail = max(FEWEST_PATIENTS, len(known) // 10)
        low, high, middle = known[:tail].mean(), known[-tail:].mean(), np.median(known)
        skewed = bool(low > 0 and high - middle > 1.5 * (middle - low))
        starts = [(len(known) - FEWEST_PATIENTS) * third // 3 for third in (1, 2)]
        lower, upper = (known[start : start + FEWEST_PATIENTS].mean() for start in starts)
        low, high, lower, upper = (float(f"{value:.6g}") for value in (low, high, lower, upper))
        return cls(low=low, high=high, lower_third=lower, upper_third=upper, skewed=skewed)

    @property
    def limits(self) -> tuple[float, float]:
        """The range widened by its own length at each end: about 5 SD for a bell-shaped feature."""
        span = max(self.high - self.low, 0.05 * abs(self.high))
        if self.skewed:
            factor = (self.low + span) / self.low
            return self.low / factor, self.high * factor
        return self.low - span, self.high + span


class Applicability(BaseModel, frozen=True):
    ranges: dict[str, Range]
    categories: dict[str, list[str]]
    """For each categorical column, the values that enough patients had."""
    often_missing: list[str]
    key_columns: list[str]
    """One of these far out of range is enough for doubt."""
    strays_allowed: int
    """How many columns may lie far out. Among hundreds of long-tailed features a few always do."""
    voxel_mm: dict[str, list[Range]] = {}
    """For each sequence's label, the voxel's sides, shortest first."""

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        patients: np.ndarray,
        key_columns: Sequence[str],
        voxels: Mapping[str, Sequence[Sequence[float]]] | None = None,
    ) -> Self:
        """`patients` numbers each row's patient, who counts once. `voxels` has one entry a patient."""
        numbers = rows.select_dtypes("number").groupby(patients).first()
        ranges = {str(name): Range.of(column.to_numpy(float)) for name, column in numbers.items()}
        known = {name: found for name, found in ranges.items() if found}
        counts = {
            name: pd.Series(patients).groupby(rows[name].to_numpy(object)).nunique()
            for name in rows
            if name not in ranges
        }
        sides = {label: np.sort(own, axis=1).T for label, own in (voxels or {}).items() if len(own)}
        return cls(
            ranges=known,
            categories={name: sorted(seen.index[seen >= FEWEST_PATIENTS]) for name, seen in counts.items()},
            often_missing=list(rows.columns[rows.isna().groupby(patients).any().sum() >= FEWEST_PATIENTS]),
            key_columns=list(key_columns),
            strays_allowed=max(int(np.quantile(_far_out(rows, known).sum(axis=1), 0.975)), len(known) // 20),
            voxel_mm={label: list(filter(None, map(Range.of, own))) for label, own in sides.items()},
        )

    def doubts(self, rows: pd.DataFrame) -> list[list[str]]:
        """For each row, why it lies outside the model's experience; nothing if it lies within."""
        far_out = _far_out(rows, self.ranges)
        return [
            self._about_numbers(row, list(far_out.columns[far])) + self._about_gaps(row)
            for row, far in zip(rows.to_dict("records"), far_out.to_numpy(), strict=True)
        ]

    def voxel_doubts(self, voxel_mm: Sequence[float], label: str = "") -> list[str]:
        ranges = self.voxel_mm.get(label, [])
        pairs = zip(sorted(voxel_mm), ranges, strict=False)
        if all(seen.low / _VOXEL_FACTOR <= side <= seen.high * _VOXEL_FACTOR for side, seen in pairs):
            return []
        usual = " × ".join(_in_words(seen) for seen in ranges)
        found = " × ".join(f"{side:.2g}" for side in sorted(voxel_mm))
        return [f"The scan's voxels measure {found} mm, but the model learnt from voxels of {usual} mm."]

    def _about_numbers(self, row: Mapping[str, float], far: list[str]) -> list[str]:
        if len(far) > self.strays_allowed and not set(far) <= set(self.key_columns):
            return [f"{len(far)} values are far from those the model learnt from: {_named(far)}."]
        unusual = sum(row[name] < seen.low or row[name] > seen.high for name, seen in self.ranges.items())
        if len(self.ranges) >= 20 and unusual > _MOSTLY_UNUSUAL * len(self.ranges):
            return ["Most features are unusual for the patients that the model learnt from."]
        return [
            f"{readable_name(name)} is {row[name]:.4g}, far from the usual {_in_words(self.ranges[name], 3)}."
            for name in far
            if name in self.key_columns
        ]

    def _about_gaps(self, row: Mapping[str, object]) -> list[str]:
        missing = [name for name, value in row.items() if pd.isna(value) and name not in self.often_missing]
        unseen = [
            f"The model has seen too few patients whose {readable_name(name)} is {row[name]}."
            for name, seen in self.categories.items()
            if not pd.isna(row[name]) and row[name] not in seen
        ]
        return [f"Missing, and filled in with a typical value: {_named(missing)}."] * bool(missing) + unseen


def _far_out(rows: pd.DataFrame, ranges: Mapping[str, Range]) -> pd.DataFrame:
    values = rows[list(ranges)].to_numpy(float)
    low, high = np.array([seen.limits for seen in ranges.values()]).reshape(-1, 2).T
    return pd.DataFrame((values < low) | (values > high), columns=list(ranges))


def _in_words(seen: Range, digits: int = 2) -> str:
    return " to ".join(dict.fromkeys(f"{float(f'{end:.{digits}g}'):g}" for end in (seen.low, seen.high)))


def _named(columns: Sequence[str]) -> str:
    return listing(map(readable_name, columns), most=5)
