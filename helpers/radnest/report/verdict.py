"""What the results mean, in plain sentences."""

import pandas as pd

from radnest.errors import listing
from radnest.model.frozen import Card
from radnest.model.validation import ENOUGH_FOR_A_VERDICT, Validation
from radnest.names import DOSE_CAVEAT, is_dose, readable

_BASELINES = {"volume": "tumour volume alone", "clinical": "the clinical predictors alone"}
_CLEAR_DIRECTION = 0.5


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
    for row in comparisons[comparisons["split"] == deciding.split].itertuples():
        finding = (
            "better than" if row.difference_low > 0 else "worse than" if row.difference_high < 0 else None
        )
        sentences.append(
            f"It was {finding or 'not shown to be better than'} {_BASELINES.get(row.against, row.against)} "
            f"(AUC {row.auc_other:.2f}; difference {row.difference:+z.2f}, "
            f"{row.difference_low:+z.2f} to {row.difference_high:+z.2f})."
        )
    return sentences


def direction_in_words(direction: float, event: str) -> str:
    """`direction` is the rank correlation of a feature's values with its SHAP values."""
    if not abs(direction) >= _CLEAR_DIRECTION:
        return "no simple direction"
    return f"{'higher' if direction > 0 else 'lower'} values point to “{event}”"


def drivers(delivered: pd.DataFrame, importance: pd.DataFrame, card: Card, most: int = 3) -> list[str]:
    top = delivered.head(most)
    parts = [
        f"{readable(row.feature)}: {direction_in_words(row.direction, card.labels[1])}"
        for row in top.itertuples()
    ]
    sentences = [f"The model leans most on these features. {'. '.join(parts)}."]
    steady = importance[importance["stability"] > 0].nlargest(most, "stability")["feature"]
    if len(steady):
        sentences.append(f"Selected most steadily: {listing(map(readable, steady))}.")
    if any(map(is_dose, [*top["feature"], *steady])):
        sentences.append(DOSE_CAVEAT)
    if not card.validation.beats_chance:
        sentences.append(
            "Since the model was no better than chance, these may well be accidents of this sample."
        )
    return sentences
