"""What the results mean, in plain sentences."""

from collections.abc import Sequence

import pandas as pd

from radnest.columns import DOSE_CAVEAT, is_dose, readable_name
from radnest.errors import counted, listing
from radnest.learning.validation.reruns import permutation_p
from radnest.model.frozen import ModelCard
from radnest.model.validation import ENOUGH_FOR_A_VERDICT, Validation
from radnest.report.words import estimate, rounded

_BASELINES = {"volume": "tumour volume alone", "clinical": "the clinical predictors alone"}
_CLEAR_DIRECTION = 0.5
_WIDE_SLOPE_INTERVAL = 1


def verdict(validation: Validation, comparisons: pd.DataFrame, synthetic: bool) -> list[str]:
    deciding = validation.deciding
    sentences = ["These results come from SYNTHETIC data, and say nothing about real patients."] * synthetic
    if validation.beats_chance:
        sentences.append(f"The model predicts the outcome better than chance: {deciding}.")
    else:
        sentences.append(
            f"The model was no better than chance, as far as these patients can show: {deciding}. "
            "Its predictions are marked as unreliable."
        )
    for other in validation.estimates:
        if other is not deciding:
            sentences.append(f"It had {other}.")
            if other.split == "test":
                sentences[-1] += (
                    f" With fewer than {ENOUGH_FOR_A_VERDICT} patients of an outcome there, "
                    "the verdict rests on the nested estimate."
                )
    compared = comparisons[comparisons["split"] == deciding.split]
    return sentences + [_against(row, validation.beats_chance) for _, row in compared.iterrows()]


def against_shuffles(permutations: pd.DataFrame | None) -> list[str]:
    """The permutation test, if there was one."""
    if permutations is None:
        return []
    p, count = permutation_p(permutations["auc"]), len(permutations) - 1
    reached = round(p * (count + 1)) - 1
    return [
        f"With the outcomes shuffled, {reached} of {counted(count, 'run')} reached the real outcomes' AUC of "
        f"{rounded(permutations['auc'].iloc[0])} (permutation test, p = {p:.2g})."
    ]


def _against(row: pd.Series, beats_chance: bool) -> str:
    name, theirs = _BASELINES.get(row.against, row.against), f"AUC {rounded(row.auc_other)}"
    figures = f"({theirs}): the difference was {estimate(row, 'difference')}"
    if row.difference_high < 0:
        return f"It was worse than {name} {figures}."
    if row.auc_other <= 0.5:
        return (
            f"A model of {name} did not predict the outcome at all ({theirs}), "
            "so the yardstick there is chance itself."
        )
    if row.difference_low > 0 and beats_chance:
        return f"It was better than {name} {figures}."
    return f"It was not shown to be better than {name} {figures}."


def calibration_in_words(row: pd.Series) -> str:
    """From a row of the performance table."""
    if pd.isna(row.calibration_slope):
        return "Calibration could not be estimated from these patients."
    faults = {
        "too extreme": row.calibration_slope_high < 1,
        "too cautious": row.calibration_slope_low > 1,
        "too high on average": row.calibration_intercept_high < 0,
        "too low on average": row.calibration_intercept_low > 0,
    }
    figures = (
        f"slope {estimate(row, 'calibration_slope')}, intercept {estimate(row, 'calibration_intercept')}"
    )
    if found := [fault for fault, is_found in faults.items() if is_found]:
        return f"Its probabilities were {listing(found)}: calibration {figures}."
    if row.calibration_slope_high - row.calibration_slope_low > _WIDE_SLOPE_INTERVAL:
        return f"There were too few patients to judge its probabilities: calibration {figures}."
    return f"Its probabilities showed no clear miscalibration: {figures}."


def direction_in_words(direction: float, event: str, categories: Sequence[str] = ()) -> str:
    """`direction` is the rank correlation of a feature's values or categories with its SHAP values."""
    if not abs(direction) >= _CLEAR_DIRECTION:
        return "no simple direction"
    if len(categories) == 2:
        return f"“{sorted(categories)[int(direction > 0)]}” points to “{event}”"
    return f"{'higher' if direction > 0 else 'lower'} values point to “{event}”"


def drivers(delivered: pd.DataFrame, importance: pd.DataFrame, card: ModelCard, most: int = 3) -> list[str]:
    top = delivered.head(most)
    parts = [
        f"{readable_name(row.feature)}: "
        + direction_in_words(
            row.direction, card.outcome_kind.target, card.applicability.categories.get(row.feature, ())
        )
        for row in top.itertuples()
    ]
    sentences = [f"The model leans most on these features. {'. '.join(parts)}."]
    steady = importance[importance["stability"] > 0].nlargest(most, "stability")["feature"]
    if len(steady):
        sentences.append(f"Selected most steadily: {'; '.join(map(readable_name, steady))}.")
    if any(map(is_dose, [*top["feature"], *steady])):
        sentences.append(DOSE_CAVEAT)
    if not card.validation.beats_chance:
        sentences.append(
            "Since the model was no better than chance, these may well be accidents of this sample."
        )
    return sentences
