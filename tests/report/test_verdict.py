from types import SimpleNamespace

import pandas as pd
import pytest

from radnest.model.validation import Validation, ValidationEstimate
from radnest.outcomes.yes_no.kind import YesNo
from radnest.protocol.files import load_preset
from radnest.report.verdict import describe_direction, describe_leading_features, verdict
from tests.learning.studies import synthetic


def said(auc_low, volume_auc, difference_low, difference_high):
    nested = ValidationEstimate(
        split="nested", rows=100, patients=100, rows_by_stratum=[60, 40], fewest_in_a_stratum=40,
        measure_name="AUC", chance=0.5, value=auc_low + 0.1, low=auc_low, high=auc_low + 0.2, further={},
    )  # fmt: skip
    comparison = {
        "against": "volume", "split": "nested", "auc_other": volume_auc,
        "difference": nested.value - volume_auc,
        "difference_low": difference_low, "difference_high": difference_high,
    }  # fmt: skip
    validation = Validation(estimates=[nested], quartiles=[])
    return " ".join(verdict(validation, pd.DataFrame([comparison]), False, YesNo()))


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ((0.7, 0.6, 0.1, 0.3), "It was better than tumour volume alone"),
        ((0.7, 0.78, -0.1, 0.1), "not shown to be better than tumour volume"),
        ((0.55, 0.85, -0.3, -0.1), "It was worse than tumour volume"),
        ((0.49, 0.51, 0.01, 0.2), "not shown to be better than tumour volume"),
        ((0.45, 0.6, -0.2, 0.1), "no better than chance"),
    ],
)
def test_the_verdict_follows_the_intervals(figures, words):
    assert words in said(*figures)


@pytest.mark.parametrize("auc_low", [0.45, 0.7])
def test_beating_a_baseline_below_chance_is_no_boast(auc_low):
    assert "better than tumour volume" not in said(auc_low, 0.3, 0.1, 0.6)


def test_directions_name_the_category():
    assert describe_direction(-0.9, "“Responder”", ["male", "female"]) == "“female” points to “Responder”"
    assert describe_direction(float("nan"), "“Responder”") == "no simple direction"
    for categories in (["base", "convexity", "rarer values"], ["base", "rarer values"], ["a", "b", "c"]):
        assert describe_direction(-0.9, "“Responder”", categories).startswith("its categories differ")


@pytest.mark.parametrize(("lesions_each", "deciding"), [(1, "test"), (4, "nested")])
def test_a_test_set_needs_twenty_patients_of_each_outcome_and_not_twenty_lesions(lesions_each, deciding):
    figures = {"auc": 0.8, "auc_low": 0.6, "auc_high": 0.9, "sensitivity": 0.7, "specificity": 0.7}
    performance = pd.DataFrame({"split": ["nested", "test"], "classifier": "delivered", "n": 40, **figures})
    splits, outcomes = ["nested"] * 40 + ["test"] * 40, ([0] * 20 + [1] * 20) * 2
    rows = pd.DataFrame({"id": range(80), "split": splits, "outcome": outcomes, "probability": 0.5})
    assert Validation.of(YesNo(), performance, rows, rows["id"] // lesions_each).deciding.split == deciding


def test_a_category_is_named_even_if_only_the_outer_folds_models_used_it():
    card = SimpleNamespace(outcome_kind=YesNo(), validation=SimpleNamespace(beats_chance=True))
    table = pd.DataFrame({"feature": ["sex"], "direction": 0.9, "stability": 1.0})
    model = SimpleNamespace(card=card, protocol=load_preset("recommended"))
    assert "Sex: “male” points to" in describe_leading_features(table, model, synthetic())[0]
