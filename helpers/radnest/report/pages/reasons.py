"""The features behind one prediction: the patient's value of each, and where that lies in the study."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.columns import CLINICAL, feature_parts, readable_category, readable_name
from radnest.model.applicability import Range
from radnest.model.frozen import FrozenModel
from radnest.protocol.modalities import intensity_units
from radnest.report.feature_meanings import meaning_of, unit_of
from radnest.report.words import with_true_minus

_MOST_REASONS = 6
_MOST_VALUES_LISTED = 30
_NOT_KNOWN = "not known"
_PLACES_OF_THE_RANGE = (0.05, 1 / 3, 2 / 3, 0.95)
"""About which fraction of the study's patients lie below each of the four values of a `Range`."""
_UNIT_SPELLINGS = {"cm3": "cm³", "mm3": "mm³"}


@dataclass(frozen=True)
class Standing:
    """Where a value lies among those of the study's patients."""

    words: str
    place: float | None = None
    """From 0 for the lowest to 1 for the highest. Only a measured number has one."""
    usual: str = ""
    """The study's usual values, such as "41 to 78"."""


@dataclass(frozen=True)
class Reason:
    """One of the features that weigh most in this patient's prediction."""

    column: str
    name: str
    meaning: str
    value: str
    """The patient's value, with its unit."""
    standing: Standing
    towards: int
    """This is 1 if the feature raises the prediction, and 0 if it lowers it."""
    weight: float
    """Its |SHAP value|, as a fraction of the largest."""


def main_reasons(model: FrozenModel, row: pd.DataFrame) -> list[Reason]:
    """Give the features with the largest SHAP values in one row, in that order. None that is 0 is given."""
    shap_values = model.predictor.shap_values(row).iloc[0]
    sizes = shap_values.abs()
    reasons = []
    for column, size in sizes[sizes > 0].nlargest(_MOST_REASONS).items():
        value = row[column].iloc[0]
        reason = Reason(
            column=column,
            name=_name_without_unit(model, column),
            meaning=meaning_of(column),
            value=_describe_value(model, column, value),
            standing=_standing(model, column, value),
            towards=int(shap_values[column] > 0),
            weight=size / sizes.max(),
        )
        reasons.append(reason)
    return reasons


def values_given(model: FrozenModel, row: pd.DataFrame) -> list[str]:
    """List the clinical values that the model was given, so that a reader can check them.

    A model of a ready-made table may have hundreds of columns. Then only the template's are listed.
    """
    columns = [column for column in model.predictor.columns if feature_parts(column) is None]
    if len(columns) > _MOST_VALUES_LISTED:
        columns = [column for column in columns if column in CLINICAL]
    listed = []
    for column in columns:
        value = _describe_value(model, column, row[column].iloc[0])
        listed.append(f"{_name_without_unit(model, column)}: {value}")
    return listed


def standing_in(usual: Range, value: float) -> Standing:
    """Say where a number lies among the study's. The model knows only four points of their distribution."""
    points = [usual.low, usual.lower_third, usual.upper_third, usual.high]
    span = f"{_number(usual.low)} to {_number(usual.high)}"
    if usual.low == usual.high:
        span = _number(usual.low)
    is_far = bool(usual.is_far(np.array(value)))

    if value < usual.low:
        return Standing("Far below the others" if is_far else "Very low", 0, span)
    if value > usual.high:
        return Standing("Far above the others" if is_far else "Very high", 1, span)

    # Where many patients share a value, it lies in the middle of their places.
    tied_places = [place for place, point in zip(_PLACES_OF_THE_RANGE, points, strict=True) if point == value]
    place = float(np.mean(tied_places or np.interp(value, points, _PLACES_OF_THE_RANGE)))
    if value < usual.lower_third:
        return Standing("Low", place, span)
    if value > usual.upper_third:
        return Standing("High", place, span)
    return Standing("Typical", float(np.clip(place, *_PLACES_OF_THE_RANGE[1:3])), span)


def _standing(model: FrozenModel, column: str, value: float | str) -> Standing:
    applicability = model.card.applicability
    if pd.isna(value):
        return Standing("A typical value was filled in")
    if isinstance(value, str):
        if value in applicability.categories.get(column, []):
            return Standing("Seen in the study")
        return Standing("Rare or never seen")
    usual = applicability.ranges.get(column)
    if usual is None:
        return Standing("Too few to compare with")
    if not _is_yes_or_no(model, column):
        return standing_in(usual, value)
    if usual.lower_third != usual.upper_third:
        return Standing("Both answers occur")
    if value == usual.lower_third:
        return Standing("Like most")
    return Standing("Unlike most")


def _describe_value(model: FrozenModel, column: str, value: float | str) -> str:
    if pd.isna(value):
        return _NOT_KNOWN
    if isinstance(value, str):
        return readable_category(value)
    if _is_yes_or_no(model, column):
        return "yes" if value else "no"
    return f"{_number(value)} {_unit(model, column)}".strip()


def _is_yes_or_no(model: FrozenModel, column: str) -> bool:
    return column == "hypofractionated" or model.recipe.meaning(column).kind == "yes/no"


def _unit(model: FrozenModel, column: str) -> str:
    """Give a value's unit. The template's columns are converted, so the sheet's unit is not theirs."""
    if column in CLINICAL or feature_parts(column):
        return unit_of(column, intensity_units(model.protocol))
    unit = model.recipe.meaning(column).unit or ""
    return _UNIT_SPELLINGS.get(unit, unit)


def _name_without_unit(model: FrozenModel, column: str) -> str:
    return readable_name(column).replace(f" ({_unit(model, column)})", "")


def _number(value: float) -> str:
    """Write three significant digits, and never a power of ten."""
    shortened = float(f"{value:.3g}")
    if abs(shortened) >= 1000:
        return with_true_minus(f"{shortened:,.0f}")
    return with_true_minus(np.format_float_positional(shortened + 0.0, trim="-"))
