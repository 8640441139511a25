import numpy as np
import pytest
from sklearn import metrics

from radnest.stats.classification import classification_metrics
from radnest.stats.intervals import exact_interval


def test_values_match_scikit_learn(binary):
    y, probability, predicted = binary["y"], binary["prob"], binary["prob"] > 0.3
    found = classification_metrics(y, probability, predicted, np.arange(160))
    assert {name: estimate.value for name, estimate in found.items()} == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
            "mcc": metrics.matthews_corrcoef(y, predicted),
            "youden": metrics.balanced_accuracy_score(y, predicted, adjusted=True),
            "f1": metrics.f1_score(y, predicted),
            "sensitivity": metrics.recall_score(y, predicted),
            "specificity": metrics.recall_score(y, predicted, pos_label=0),
            "ppv": metrics.precision_score(y, predicted),
            "npv": metrics.precision_score(y, predicted, pos_label=0),
            "brier": metrics.brier_score_loss(y, probability),
        }
    )
    assert found["sensitivity"] == exact_interval(predicted[y == 1].sum(), y.sum())


def test_patients_are_resampled_not_rows(binary):
    rows = binary["y"], binary["prob"], binary["prob"] > 0.3, np.arange(160)
    once, copied = classification_metrics(*rows), classification_metrics(*(part.repeat(5) for part in rows))
    for name, estimate in once.items():
        assert copied[name] == pytest.approx(estimate, abs=0.025)


def test_a_perfect_small_sample_is_not_certain():
    y = np.arange(12) % 2
    found = classification_metrics(y, y * 0.8 + 0.1, y == 1, np.arange(12))
    assert all(found[name].low < 0.85 for name in found)


def test_intervals_cover_on_a_test_set_of_six_events():
    random, y = np.random.default_rng(0), (np.arange(30) < 6).astype(int)
    truth = {"youden": 0.6, "f1": 0.32 / 0.52, "mcc": 0.096 / np.sqrt(0.32 * 0.68 * 0.16)}
    studies = [
        classification_metrics(y, y / 2, (random.random(30) < 0.8) == y, np.arange(30)) for _ in range(200)
    ]
    for name, value in truth.items():
        assert np.mean([study[name].low <= value <= study[name].high for study in studies]) > 0.9
