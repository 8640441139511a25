"""Whether a new patient is like those that a model learnt from. They are summarised so that no one shows."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from radnest.columns import image_group, readable_category, readable_name
from radnest.errors import listing
from radnest.fitted.privacy import FEWEST_PATIENTS

_LONG_TAIL = 1.5
"""A feature is skewed if its upper half is this many times as long as its lower half."""
_VOXEL_FACTOR = 1.5
"""A voxel's side may be this many times shorter or longer than the usual ones."""
_MANY_FEATURES = 20
"""With at least this many features, it is a cause for doubt if most lie outside their usual range."""
_TIMES_SMALLER = 5
_TIMES_SMALLER_BESIDE_ZEROS = 30
"""A value is out of scale if it is this many times smaller than the usual positive ones."""
_OTHER_SCALES = {
    1000: "such as mm³ and cm³",
    100: "such as a percentage and a fraction",
    12: "such as months and years",
    10: "such as mm and cm",
}
_MONTHS_A_YEAR = 12
_PERCENT = 100
_UNITS_OF_A_QUANTITY = [
    (r"%|percent\b|coverage|selectivity|paddick", _PERCENT, _OTHER_SCALES[_PERCENT]),
    (r"\bc?gy\b|\bdose\b(?!.*\()", 100, "such as cGy and Gy"),
    (r"(?<!/)[mc]m[3³]|\((cc|ml)\)|volume", 1000, _OTHER_SCALES[1000]),
    (r"\b(age|months?|years?)\b", _MONTHS_A_YEAR, _OTHER_SCALES[_MONTHS_A_YEAR]),
    (r"\b[mc]m\b|diameter|length", 10, _OTHER_SCALES[10]),
]
"""What shows a quantity in a column's name, the ratio between its two usual units, and those units."""


class Range(BaseModel, frozen=True):
    """A column's usual values: from the mean of the lowest tenth of patients to that of the highest tenth."""

    low: float
    high: float
    lower_third: float
    upper_third: float
    """With `lower_third`, where the middle third begins and ends, as means of the patients nearest there."""
    skewed: bool = False
    """Whether a long upper tail makes ratios the fair measure of distance."""

    @classmethod
    def of(cls, values: np.ndarray) -> Self | None:
        """Summarise one value for each patient. Give None if so few are known that a patient would show."""
        known = np.sort(values[np.isfinite(values)])
        if len(known) < 2 * FEWEST_PATIENTS:
            return None
        tail = max(FEWEST_PATIENTS, len(known) // 10)
        low = known[:tail].mean()
        high = known[-tail:].mean()
        median = np.median(known)
        last_start = len(known) - FEWEST_PATIENTS
        around_lower_third = known[last_start // 3 :][:FEWEST_PATIENTS]
        around_upper_third = known[2 * last_start // 3 :][:FEWEST_PATIENTS]
        return cls(
            low=_significant(low, 6),
            high=_significant(high, 6),
            lower_third=_significant(around_lower_third.mean(), 6),
            upper_third=_significant(around_upper_third.mean(), 6),
            skewed=bool(low > 0 and high - median > _LONG_TAIL * (median - low)),
        )

    @property
    def limits(self) -> tuple[float, float]:
        """The range widened by its own length at each end, which is about 5 SD for a bell-shaped feature."""
        length = max(self.high - self.low, 0.05 * abs(self.high))
        if self.skewed:
            factor = (self.low + length) / self.low
            return self.low / factor, self.high * factor
        return self.low - length, self.high + length

    def is_far(self, values: np.ndarray) -> np.ndarray:
        """Tell which values lie beyond the limits, or are many times smaller than the usual positive ones."""
        lowest, highest = self.limits
        if self.low == 0:
            lowest = 0  # So many patients have exactly 0 that it must be the least there can be.
        is_far = (values < lowest) | (values > highest) | self._is_too_small(values)
        zero_is_near = 0 <= self.low < self.high / _TIMES_SMALLER_BESIDE_ZEROS
        return is_far & ~(zero_is_near & (values == 0))

    def other_scale(self, value: float) -> tuple[float, str] | None:
        """Give the factor that would bring a far value among the usual ones, and units that differ so."""
        factor = self.fitting_factor(value, _OTHER_SCALES)
        if factor is None:
            return None
        return factor, _OTHER_SCALES[_as_ratio(factor)]

    def fitting_factor(self, value: float, ratios: Iterable[int]) -> float | None:
        """Give the ratio, or its inverse, that best brings a far value among the usual ones, if any does."""
        middle = abs(self.lower_third + self.upper_third) / 2 or abs(self.high)
        if not value or not middle:
            return None
        factors: list[float] = []
        for ratio in ratios:
            factors += [ratio, 1 / ratio]
        best = min(factors, key=lambda factor: abs(np.log(abs(value) * factor / middle)))
        if self.is_far(np.array(value * best)):
            return None
        return best

    def _is_too_small(self, values: np.ndarray) -> np.ndarray:
        positive = [value for value in (self.low, self.lower_third, self.upper_third, self.high) if value > 0]
        if self.low < 0 or not positive:
            return np.zeros_like(values, bool)
        smallest = positive[0]
        times = _TIMES_SMALLER if self.low > 0 else _TIMES_SMALLER_BESIDE_ZEROS
        is_tiny = values < smallest / max(times, self.high / smallest)
        zero_is_usual = self.low < 1  # As for a count, or for a no among many a yes.
        return is_tiny & (values > 0 if zero_is_usual else values >= 0)

    def in_words(self, digits: int) -> str:
        """Give "0.5 to 1.2", or one number if both ends round to it."""
        low = _significant(self.low, digits)
        high = _significant(self.high, digits)
        if low == high:
            return f"{low:g}"
        return f"{low:g} to {high:g}"


class Applicability(BaseModel, frozen=True):
    """What the training patients were like."""

    ranges: dict[str, Range]
    categories: dict[str, list[str]]
    """For each categorical column, the values that enough patients had."""
    often_missing: list[str]
    key_columns: list[str]
    """One of these columns far out of range is enough for doubt."""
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
        """Summarise the training rows, counting each patient once.

        `patients` numbers each row's patient. `voxels` has, for each sequence, each patient's three sides.
        """
        numbers = rows.select_dtypes("number").groupby(patients).first()
        ranges = {}
        categories = {}
        for name in rows:
            if name not in numbers:
                patients_with = pd.Series(patients).groupby(rows[name].to_numpy(object)).nunique()
                categories[name] = sorted(patients_with.index[patients_with >= FEWEST_PATIENTS])
                continue
            usual = Range.of(numbers[name].to_numpy(float))
            if usual:
                ranges[name] = usual
        patients_lacking = rows.isna().groupby(patients).any().sum()
        strays_in_each_row = _is_far_out(rows, ranges).sum(axis=1)
        # Allow as many strays as all but 2.5% of the training rows had, and at least 5% of the columns.
        strays_allowed = max(int(np.quantile(strays_in_each_row, 0.975)), len(ranges) // 20)
        return cls(
            ranges=ranges,
            categories=categories,
            often_missing=list(rows.columns[patients_lacking >= FEWEST_PATIENTS]),
            key_columns=list(key_columns),
            strays_allowed=strays_allowed,
            voxel_mm=_voxel_ranges(voxels or {}),
        )

    @property
    def usual(self) -> dict[str, tuple[float, float]]:
        """The two ends of each column's usual values."""
        return {name: (usual.low, usual.high) for name, usual in self.ranges.items()}

    def doubts(self, rows: pd.DataFrame, measured: Collection[str] = ()) -> list[list[str]]:
        """Give, for each row, the reasons why it is unlike the training patients. The list may be empty.

        `measured` names the columns that radnest measured itself, which cannot be in another unit.
        """
        far_out = _is_far_out(rows, self.ranges)
        doubts = []
        for (_, values), is_far in zip(rows.astype(object).iterrows(), far_out.to_numpy(bool), strict=True):
            row = values.to_dict()
            far_columns = list(far_out.columns[is_far])
            doubts.append(
                self._doubts_about_numbers(row, far_columns, measured) + self._doubts_about_gaps(row)
            )
        return doubts

    def doubts_about_columns(self, rows: pd.DataFrame) -> list[list[str]]:
        """Give what `doubts` gives, for rows that hold only some of the model's columns, as a sheet does."""
        ranges = {name: usual for name, usual in self.ranges.items() if name in rows}
        categories = {name: known for name, known in self.categories.items() if name in rows}
        return self.model_copy(update={"ranges": ranges, "categories": categories}).doubts(rows)

    def voxel_doubts(self, voxel_mm: Sequence[float], label: str = "") -> list[str]:
        """Give a sentence if a scan's voxels are much smaller or larger than the training scans'."""
        ranges = self.voxel_mm.get(label, [])
        sides = sorted(voxel_mm)
        for side, usual in zip(sides, ranges, strict=False):
            if not usual.low / _VOXEL_FACTOR <= side <= usual.high * _VOXEL_FACTOR:
                found = " × ".join(f"{side:.2g}" for side in sides)
                learnt = " × ".join(usual.in_words(2) for usual in ranges)
                return [
                    f"The scan's voxels measure {found} mm, but the model learnt from voxels of {learnt} mm."
                ]
        return []

    def _doubts_about_numbers(
        self, row: Mapping[str, float], far_columns: list[str], measured: Collection[str]
    ) -> list[str]:
        """Give the doubts about numbers. Clinical values come first, as their slips can be mended."""
        far_key_columns = [name for name in far_columns if name in self.key_columns]
        far_key_columns.sort(key=lambda name: bool(image_group(name)))
        all_are_key_columns = len(far_columns) == len(far_key_columns)  # Those get a sentence each.
        if len(far_columns) > self.strays_allowed and not all_are_key_columns:
            clinical = [name for name in far_columns if not image_group(name)]
            features = [name for name in far_columns if image_group(name)]
            groups = [group for group in (clinical, features) if group]
            return [self._far_values(group, row, measured) for group in groups]
        unusual = [
            name for name, usual in self.ranges.items() if row[name] < usual.low or row[name] > usual.high
        ]
        if len(self.ranges) >= _MANY_FEATURES and len(unusual) > len(self.ranges) / 2:
            doubts = [
                self._far_values([name], row, measured) for name in far_key_columns if not image_group(name)
            ]
            doubts.append(
                f"Most features are unusual for the patients that the model learnt from: {len(unusual)} of "
                f"{len(self.ranges)} lie outside the usual range. That happens with a tumour of an unusual "
                "size, another kind of scan, or a misplaced outline."
            )
            return doubts
        return [self._far_values([name], row, measured) for name in far_key_columns]

    def _far_values(self, columns: list[str], row: Mapping[str, float], measured: Collection[str]) -> str:
        """Say that these values are far from the usual ones, and what slip would explain a typed one."""
        typed = [name for name in columns if name not in measured]
        if len(columns) == 1:
            (name,) = columns
            usual_values = self.ranges[name].in_words(3)
            sentence = f"{readable_name(name)} is {row[name]:.4g}, far from the usual {usual_values}."
            if typed:
                sentence += self._likely_cause(name, row, "It")
            return sentence
        sentence = (
            f"{len(columns)} values are far from those the model learnt from: {_list_readably(columns)}."
        )
        if typed:
            sentence += self._likely_cause(typed[0], row, readable_name(typed[0]))
        return sentence

    def _likely_cause(self, name: str, row: Mapping[str, float], subject: str) -> str:
        """Say what slip would explain a far value. Units are named only if they suit the quantity."""
        usual = self.ranges[name]
        units = _units_that_suit(name, usual)
        factor = usual.fitting_factor(row[name], [*units, 10, 100, 1000])
        if factor is None:
            return ""
        cause = "have a misplaced decimal point, or be on another scale"
        if _as_ratio(factor) in units:
            cause = f"be on another scale or in another unit, {units[_as_ratio(factor)]}"
        return f" {subject} may {cause}: {_significant(row[name] * factor, 4):g} would fit."

    def _doubts_about_gaps(self, row: Mapping[str, object]) -> list[str]:
        doubts = []
        missing = [name for name, value in row.items() if pd.isna(value) and name not in self.often_missing]
        if missing:
            doubts.append(f"Missing, and filled in with a typical value: {_list_readably(missing)}.")
        for name, known in self.categories.items():
            if not pd.isna(row[name]) and row[name] not in known:
                category = readable_category(str(row[name]))
                doubts.append(
                    f"The model has seen too few patients whose {readable_name(name)} is {category}."
                )
        return doubts


def _as_ratio(factor: float) -> int:
    """Give 100 for a factor of 100 or of 0.01."""
    return round(max(factor, 1 / factor))


def _units_that_suit(name: str, usual: Range) -> dict[int, str]:
    """Give, by their ratio, the two units in which a column's quantity is commonly written."""
    words = readable_name(name).lower().replace("_", " ")
    for pattern, ratio, example in _UNITS_OF_A_QUANTITY:
        if re.search(pattern, words):
            return {ratio: example}
    could_be_a_percentage = "(" not in words and usual.low >= 0 and usual.high <= _PERCENT
    if could_be_a_percentage:
        return {_PERCENT: _OTHER_SCALES[_PERCENT]}
    return {}


def _voxel_ranges(voxels: Mapping[str, Sequence[Sequence[float]]]) -> dict[str, list[Range]]:
    ranges = {}
    for label, sides_of_each_patient in voxels.items():
        if len(sides_of_each_patient):
            shortest_first = np.sort(sides_of_each_patient, axis=1)
            found = [Range.of(side) for side in shortest_first.T]
            ranges[label] = [usual for usual in found if usual]
    return ranges


def _is_far_out(rows: pd.DataFrame, ranges: Mapping[str, Range]) -> pd.DataFrame:
    """Tell, for each row and each column that has a range, whether the value lies beyond its limits."""
    values = rows[list(ranges)].to_numpy(float)
    is_far = np.zeros(values.shape, bool)
    for place, usual in enumerate(ranges.values()):
        is_far[:, place] = usual.is_far(values[:, place])
    return pd.DataFrame(is_far, columns=list(ranges))


def _significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _list_readably(columns: Sequence[str]) -> str:
    names = [readable_name(column) for column in columns]
    if any("," in name for name in names):
        names = [f"“{name}”" for name in names]
    return listing(names, most=5)
