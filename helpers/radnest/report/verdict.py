"""What the results mean, in plain sentences. They are shown after training, and again in the report."""

from collections.abc import Sequence

import pandas as pd

from radnest.columns import DOSE_CAVEAT, is_dose, readable_category, readable_name
from radnest.errors import counted
from radnest.learning.dataset import Dataset
from radnest.learning.validation.reruns import permutation_p
from radnest.model.frozen import FrozenModel
from radnest.model.steadiness import Steadiness
from radnest.model.validation import Validation
from radnest.outcomes.kind import OutcomeKind
from radnest.protocol.modalities import intensity_units
from radnest.report.tables.characteristics import RARE, as_categories, is_quantity
from radnest.report.verdict_card import BASELINE_WORDS, deciding_row
from radnest.report.words import estimate, rounded, with_interval

_CLEAR_DIRECTION = 0.5
"""A feature has a direction if its values and its SHAP values have at least this rank correlation."""
_FEATURES_NAMED = 3


def verdict(
    validation: Validation,
    comparisons: pd.DataFrame,
    synthetic: bool,
    kind: OutcomeKind,
    small_model: pd.DataFrame | None = None,
) -> list[str]:
    """Say whether the final model beat chance and the simpler models, and whether it is steady.

    The two tables are comparisons.csv and small_model.csv.
    The first sentence is the headline, unless the warning about synthetic data comes before it.
    """
    deciding = validation.deciding
    sentences = []
    if synthetic:
        sentences.append("These results come from SYNTHETIC data, and say nothing about real patients.")
    if validation.beats_chance:
        sentences.append(f"The model predicts the outcome better than chance: {deciding}.")
    else:
        sentences.append(
            f"The model was {validation.shortfall}, as far as these patients can show: {deciding}. "
            "Its predictions are marked as unreliable."
        )

    for other in validation.estimates:
        if other is deciding:
            continue
        sentence = f"It had {other}."
        if other.split == "test":
            sentence += (
                f" With fewer than {kind.enough_for_a_verdict} {kind.too_few_words} there, "
                "the verdict rests on the nested estimate."
            )
        sentences.append(sentence)

    for _, comparison in comparisons[comparisons["split"] == deciding.split].iterrows():
        sentences.append(_describe_comparison(comparison, deciding.low > deciding.chance, kind))
    if small_model is not None:
        sentences.append(_describe_small_model(deciding_row(small_model, validation), kind))
    if validation.steadiness:
        sentences.append(describe_steadiness(validation.steadiness, kind))
    return sentences + validation.warnings + validation.outcome_cautions


def _describe_small_model(small: pd.Series, kind: OutcomeKind) -> str:
    """Say how the final model did against the small one, from a row of small_model.csv."""
    rival = f"the small model of {counted(small['predictors'], 'predictor')}"
    its_result = f"{kind.measure_name} {rounded(small[kind.measure])}"
    figures = f"({its_result}): the difference was {estimate(small, 'difference')}"
    if small["difference_low"] > 0:
        return f"It was better than {rival} {figures}."
    if small["difference_high"] < 0:
        return f"It was worse than {rival} {figures}."
    return f"It was not shown to be better than {rival} {figures}."


def describe_steadiness(steadiness: Steadiness, kind: OutcomeKind) -> str:
    """Say in one sentence whether the predictions of unseen patients held under other outlines."""
    finding = "held" if steadiness.is_steady else "did not hold"
    source = "a second reader's outlines" if steadiness.by_reader else "slightly different outlines"
    agreement = with_interval(steadiness.icc, steadiness.icc_low, steadiness.icc_high)
    return (
        f"Its predictions for unseen patients {finding} under {source}: their agreement (ICC) was "
        f"{agreement}, and {steadiness.changed} of {counted(steadiness.outlines, 'outline')} "
        f"{kind.marked_change}."
    )


def _describe_comparison(comparison: pd.Series, beats_chance: bool, kind: OutcomeKind) -> str:
    """Say how the final model did against a simpler one. Beating one that is below chance is no boast."""
    baseline = BASELINE_WORDS.get(comparison["against"], comparison["against"])
    baseline_value = comparison[f"{kind.measure}_other"]
    its_result = f"{kind.measure_name} {rounded(baseline_value)}"
    figures = f"({its_result}): the difference was {estimate(comparison, 'difference')}"
    if comparison["difference_high"] < 0:
        return f"It was worse than {baseline} {figures}."
    if baseline_value <= kind.chance:
        return (
            f"A model of {baseline} did no better than chance ({its_result}), "
            "so the yardstick there is chance itself."
        )
    if comparison["difference_low"] > 0 and beats_chance:
        return f"It was better than {baseline} {figures}."
    return f"It was not shown to be better than {baseline} {figures}."


def describe_permutation_test(permutations: pd.DataFrame | None, kind: OutcomeKind) -> list[str]:
    """Give the result of the permutation test in one sentence, or no sentence if there was no such test.

    The first row of permutations.csv is the run with the real outcomes.
    """
    if permutations is None:
        return []
    values = permutations[kind.measure]
    p = permutation_p(values)
    shuffled_runs = counted(len(values) - 1, "run")
    reached = round(p * len(values)) - 1  # p counts the real outcomes' own run too.
    return [
        f"With the outcomes shuffled, {reached} of {shuffled_runs} reached the real outcomes' "
        f"{kind.measure_name} of {rounded(values.iloc[0])} (permutation test, p = {p:.2g})."
    ]


def describe_direction(direction: float, pointing_to: str, categories: Sequence[str] = ()) -> str:
    """Say which values of a feature point to high predictions, which `OutcomeKind.pointing_to` words.

    `direction` is the rank correlation of the feature's values, or of its categories in alphabetical order,
    with its SHAP values. It is NaN for a feature whose values have no order.
    """
    if len(categories) > 2 or RARE in categories:  # Several categories have no order.
        return "its categories differ in what they point to"
    if pd.isna(direction) or abs(direction) < _CLEAR_DIRECTION:
        return "no simple direction"
    if len(categories) == 2:
        first, second = map(readable_category, sorted(categories))
        if direction > 0:
            return f"“{second}” points to {pointing_to}"
        return f"“{first}” points to {pointing_to}"
    if direction > 0:
        return f"higher values point to {pointing_to}"
    return f"lower values point to {pointing_to}"


def describe_leading_features(final_importance: pd.DataFrame, model: FrozenModel, data: Dataset) -> list[str]:
    """Name the features that the final model leans on most, from delivered_importance.csv."""
    card = model.card
    units = intensity_units(model.protocol)
    leading = final_importance.head(_FEATURES_NAMED)
    directions = []
    for feature, direction in zip(leading["feature"], leading["direction"], strict=True):
        words = describe_direction(direction, card.outcome_kind.pointing_to, categories_of(data, feature))
        directions.append(f"{readable_name(feature, units)}: {words}")
    sentences = [f"The model leans most on these features. {'. '.join(directions)}."]
    if any(is_dose(feature) for feature in leading["feature"]):
        sentences.append(DOSE_CAVEAT)
    if not card.validation.beats_chance:
        sentences.append(
            f"Since the model was {card.validation.shortfall}, these may well be accidents of this sample."
        )
    return sentences


def categories_of(data: Dataset, name: str) -> list[str]:
    """Give a predictor's categories, with 0 and 1 as no and yes. Any other numbers are a scale: no list."""
    column = data.features[name]
    is_yes_or_no = set(column.dropna()) <= {0, 1} and not is_quantity(name)
    if pd.api.types.is_numeric_dtype(column) and not is_yes_or_no:
        return []
    categories = as_categories(column, pd.Series(data.patients, column.index))
    if categories is None:
        return []
    return list(categories.dropna().unique())
