"""The card's colour follows the weakest of its tests. The figures are made up."""

from dataclasses import replace

import pandas as pd
import pytest

from radnest.model.frozen import load_model
from radnest.model.steadiness import Steadiness
from radnest.report.verdict_card import verdict_card
from tests.report import studies


def card(low=0.7, volume=(0.6, 0.2, 0.1), needed=50, changed=0, warnings=(), icc=0.95, small=None):
    """`volume` is that model's AUC, the lead over it, and the lower end of the lead's interval."""
    model = load_model(studies.bare().folder.path)
    validation = model.card.validation
    estimate = validation.estimates[0].model_copy(update={"value": 0.8, "low": low, "high": 0.9})
    validation = validation.model_copy(update={"estimates": [estimate], "warnings": list(warnings)})
    model = replace(model, card=model.card.model_copy(update={"validation": validation}))
    comparisons = pd.DataFrame(
        [("nested", "volume", *volume), ("test", "volume", 0.99, -0.19, -0.3)],
        columns=["split", "against", "auc_other", "difference", "difference_low"],
    )
    sizes = pd.DataFrame({"standard": ["A", "A"], "patients": 100, "needed": [needed, 5000]})
    moves = {"icc": icc, "icc_low": 0, "icc_high": 1, "median_move": 0.01, "largest_move": 0.1}
    steadiness = Steadiness(by_reader=False, tumours=10, outlines=10, changed=changed, **moves)
    if small:
        columns = ["split", "predictors", "auc", "difference_low", "difference_high"]
        small = pd.DataFrame([("nested", 3, *small)], columns=columns)
    return verdict_card(model.with_steadiness(steadiness), comparisons, sizes, small)


def test_it_is_green_only_if_every_test_is_passed():
    passed = card()
    assert (passed.grade, passed.cautions) == ("good", [])
    assert passed.headline == "The model predicts “event: yes” better than chance."
    assert [check.title for check in passed.checks] == [
        "Better than chance",
        "Better than volume or clinical data alone",
        "Enough patients",
        "Steady under simulated outlines",
    ]


@pytest.mark.parametrize(
    ("figures", "grade", "words"),
    [
        ({"low": 0.5}, "problem", "no better than chance"),
        ({"low": 0.503}, "doubt", "reaches down to 0.50"),
        ({"volume": (0.85, -0.05, -0.1)}, "problem", "tumour volume alone (AUC 0.85) did as well or better"),
        ({"volume": (0.75, 0.05, -0.02)}, "doubt", "not shown to be better than tumour volume alone"),
        ({"volume": (0.75, 0.05, float("nan"))}, "doubt", "not shown to beat a simpler one"),
        ({"needed": 101}, "doubt", "100 patients, where at least 101 are needed"),
        ({"icc": 0.79}, "doubt", "depend on who draws the outline"),
        (
            {"small": (0.9, -0.2, -0.01)},
            "doubt",
            "The small model (AUC 0.90), which can be worked by hand, did",
        ),
        ({"changed": 3}, "doubt", "in 30% of the tries"),
        ({"warnings": ["'coverage' may be a leak."]}, "doubt", "'coverage' may be a leak."),
        ({"warnings": ["'coverage' may be a leak."]}, "doubt", "a suspect predictor may be the reason"),
    ],
)
def test_one_weak_test_colours_it_and_is_named(figures, grade, words):
    weak = card(**figures)
    assert weak.grade == grade
    assert words in " ".join([weak.headline, *weak.cautions])


@pytest.mark.parametrize("figures", [{"needed": 100}, {"changed": 2}, {"volume": (0.45, 0.35, -0.01)}])
def test_the_limits_themselves_pass_and_a_rival_below_chance_sets_no_bar(figures):
    assert card(**figures).grade == "good"


def test_a_narrow_win_over_chance_that_volume_beats_is_red_with_three_cautions_at_most():
    weak = card(low=0.503, volume=(0.85, -0.05, -0.1), needed=400, changed=5)
    assert weak.grade == "problem" and "a simpler model does as well or better" in weak.headline
    assert len(weak.cautions) == 3 and "tumour volume alone" in weak.cautions[0]


def test_a_test_that_the_study_gives_no_means_for_is_absent():
    model = load_model(studies.bare().folder.path)
    bare = verdict_card(model, pd.DataFrame(columns=["split"]), None, None)
    assert [(check.title, check.grade) for check in bare.checks] == [("Better than chance", "problem")]


def test_a_small_model_that_may_do_as_well_is_named_but_is_no_fault():
    tied = card(small=(0.78, -0.05, 0.09))
    (check,) = [check for check in tied.checks if "small model of 3 predictors" in check.title]
    assert (tied.grade, check.grade) == ("good", "note") and check.answer.startswith("not proven")
