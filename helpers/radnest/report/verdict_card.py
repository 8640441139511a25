"""This module holds a model to a few tests, and lets the weakest of them colour the verdict.

They are: better than chance, better than the simpler models, enough patients, and steady under another
outline. The app's card, the report's verdict and the manuscript's conclusion all follow from here.
"""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from radnest.errors import counted
from radnest.model.frozen import FrozenModel
from radnest.model.steadiness import Steadiness
from radnest.model.validation import Validation, unbeaten_rivals
from radnest.report.plain_words import plain_sentences
from radnest.report.words import rounded

BASELINE_WORDS = {"volume": "tumour volume alone", "clinical": "the clinical predictors alone"}

Grade = Literal["problem", "doubt", "good", "note"]
"""A note is worth knowing, and speaks neither for the model nor against it."""
Finding = Literal["chance", "suspect", "outdone", "narrow", "unproven", "better"]
_WEAKEST_FIRST: tuple[Grade, ...] = ("problem", "doubt", "good", "note")
_HEADLINES: dict[Finding, str] = {
    "chance": "In these patients, the model was {shortfall} at predicting {target}.",
    "suspect": "The model seems to predict {target}, but a suspect predictor may be the reason.",
    "outdone": "The model predicts {target} better than chance, but a simpler model does as well or better.",
    "narrow": "The model predicts {target} better than chance, but only just.",
    "unproven": "The model predicts {target} better than chance, but is not shown to beat a simpler one.",
    "better": "The model predicts {target} better than chance.",
}
_MOST_CAUTIONS = 3
_NARROW_MARGIN = 0.02
"""An interval that clears chance by less than this might not have, had the folds been drawn otherwise."""


@dataclass(frozen=True)
class CardCheck:
    """This is how the model did in one of the tests."""

    title: str
    grade: Grade
    answer: str = "yes"
    caution: str = ""


@dataclass(frozen=True)
class VerdictCard:
    """This is the verdict at a glance."""

    headline: str
    checks: list[CardCheck]
    """A test that the study gives no means for is absent."""
    finding: Finding | None = None
    """For a study's own model, which of the headlines it got."""

    @property
    def grade(self) -> Grade:
        """The weakest of the tests' grades."""
        return min((check.grade for check in self.checks), key=_WEAKEST_FIRST.index)

    @property
    def cautions(self) -> list[str]:
        """The gravest cautions, three at most."""
        gravest_first = sorted(self.checks, key=lambda check: _WEAKEST_FIRST.index(check.grade))
        return [check.caution for check in gravest_first if check.caution][:_MOST_CAUTIONS]


def verdict_card(
    model: FrozenModel,
    comparisons: pd.DataFrame,
    sample_sizes: pd.DataFrame | None,
    small_model: pd.DataFrame | None,
) -> VerdictCard:
    """Judge a model by comparisons.csv, numbers/sample_size.csv and small_model.csv, if there are such."""
    validation = model.card.validation
    against_chance = _against_chance(validation)
    checks = [against_chance]
    if validation.caveats:
        checks.append(CardCheck("Free of suspect predictors", "doubt", "no", " ".join(validation.caveats)))
    if validation.outcome_cautions:
        caution = " ".join(plain_sentences(validation.outcome_cautions))
        checks.append(CardCheck("Follow-up is counted soundly", "doubt", "no", caution))
    deciding = comparisons[comparisons["split"] == validation.deciding.split]
    against_simpler = None
    if len(deciding):
        against_simpler = _against_simpler_models(deciding, model)
        checks.append(against_simpler)
    if small_model is not None and validation.beats_chance:
        checks.append(_against_the_small_model(deciding_row(small_model, validation), model))
    if sample_sizes is not None:
        checks.append(_enough_patients(sample_sizes))
    if validation.steadiness:
        checks.append(_steadiness(validation.steadiness, model))

    finding: Finding = "better"
    if against_chance.grade == "problem":
        finding = "chance"
    elif validation.caveats:
        finding = "suspect"
    elif against_simpler and against_simpler.grade == "problem":
        finding = "outdone"
    elif against_chance.grade == "doubt":
        finding = "narrow"
    elif against_simpler and against_simpler.grade == "doubt":
        finding = "unproven"
    target = f"“{model.card.outcome_kind.target}”"
    return VerdictCard(
        _HEADLINES[finding].format(shortfall=validation.shortfall, target=target), checks, finding
    )


def deciding_row(table: pd.DataFrame, validation: Validation) -> pd.Series:
    """Give the row of a table with one for each split that belongs to the estimate behind the verdict."""
    return table[table["split"] == validation.deciding.split].iloc[0]


def _against_chance(validation: Validation) -> CardCheck:
    title = "Better than chance"
    deciding = validation.deciding
    if not validation.beats_chance:
        caution = "Every prediction is marked as unreliable. A poor result is still a result to report."
        if deciding.low <= deciding.chance < deciding.value:
            caution = f"The interval includes chance, so the lead over it may be luck. {caution}"
        return CardCheck(title, "problem", "no", caution)
    if deciding.low - deciding.chance < _NARROW_MARGIN:
        caution = f"The interval reaches down to {rounded(deciding.low)}, which is all but chance."
        return CardCheck(title, "doubt", "only just", caution)
    return CardCheck(title, "good")


def _against_simpler_models(comparisons: pd.DataFrame, model: FrozenModel) -> CardCheck:
    """Judge by the simpler model that came closest."""
    kind = model.card.outcome_kind
    title = "Better than volume or clinical data alone"
    value_column = f"{kind.measure}_other"
    unbeaten = unbeaten_rivals(comparisons, kind)
    if unbeaten.empty:
        if model.card.validation.beats_chance and (comparisons[value_column] <= kind.chance).all():
            return CardCheck(title, "good", "yes (they did no better than chance)")
        if model.card.validation.beats_chance:
            return CardCheck(title, "good")
        return CardCheck(title, "doubt", "not proven")
    closest = unbeaten.loc[unbeaten["difference"].idxmin()]
    rival = f"{BASELINE_WORDS[closest['against']]} ({kind.measure_name} {rounded(closest[value_column])})"
    if closest["difference"] <= 0:
        return CardCheck(title, "problem", "no", f"A model of {rival} did as well or better.")
    return CardCheck(
        title, "doubt", "not proven", f"It is not shown to be better than {rival}: the lead may be luck."
    )


def _enough_patients(sizes: pd.DataFrame) -> CardCheck:
    """Ask for enough to tell a modest effect from chance, and to fit a model of ten predictors steadily."""
    title = "Enough patients"
    least_demanding = sizes.drop_duplicates("standard")
    short = least_demanding[least_demanding["patients"] < least_demanding["needed"]]
    if short.empty:
        return CardCheck(title, "good")
    gravest = short.loc[short["needed"].idxmax()]
    caution = (
        f"It rests on {int(gravest['patients']):,} patients, where at least {int(gravest['needed']):,} are "
        "needed. Expect the figures to move in another sample."
    )
    return CardCheck(title, "doubt", "no", caution)


def _against_the_small_model(small: pd.Series, model: FrozenModel) -> CardCheck:
    """Judge by a row of small_model.csv. That few predictors do about as well is no fault of the study."""
    kind = model.card.outcome_kind
    title = f"Better than the small model of {counted(small['predictors'], 'predictor')}"
    if small["difference_low"] > 0:
        return CardCheck(title, "good")
    its_result = f"{kind.measure_name} {rounded(small[kind.measure])}"
    if small["difference_high"] < 0:
        caution = f"The small model ({its_result}), which can be worked by hand, did better."
        return CardCheck(title, "doubt", "no", caution)
    return CardCheck(title, "note", f"not proven (that has {its_result}; the difference may be luck)")


def _steadiness(steadiness: Steadiness, model: FrozenModel) -> CardCheck:
    title = (
        "Steady under a second reader's outlines"
        if steadiness.by_reader
        else "Steady under simulated outlines"
    )
    changes = f"{model.card.outcome_kind.marked_change} in {steadiness.fraction_changed:.0%} of the tries"
    figures = f"(agreement {rounded(steadiness.icc)}; it {changes})"
    if steadiness.is_steady:
        return CardCheck(title, "good", f"{'mostly' if steadiness.changed else 'yes'} {figures}")
    caution = f"The predictions depend on who draws the outline: another one {changes}."
    return CardCheck(title, "doubt", f"no {figures}", caution)
