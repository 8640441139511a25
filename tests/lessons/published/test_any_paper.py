import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from radnest.errors import InputError
from radnest.lessons.published.any_paper import check_row
from radnest.lessons.published.matrices import ConfusionMatrix

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ROW = {"patients": "86", "sensitivity": "78.8", "specificity": "0,882", "ppv": "91.1 %"}


@given(st.lists(st.integers(1, 12), min_size=4, max_size=4), st.integers(2, 3))
def test_the_true_matrix_is_among_those_that_fit_scikit_learns_metrics(cells, digits):
    y, predicted = np.divmod(np.repeat(np.arange(4), cells), 2)
    scorers = {"mcc": metrics.matthews_corrcoef, "f1": metrics.f1_score, "sensitivity": metrics.recall_score}
    fields = {key: f"{scorer(y, predicted):.{digits}f}" for key, scorer in scorers.items()}
    assert ConfusionMatrix(*cells) in check_row(fields | {"patients": str(len(y))}).matrices


def test_one_matrix_gives_the_events_and_every_interval():
    finding = check_row(ROW | {"auc": "0.895"})
    assert finding.matrices == [ConfusionMatrix(tn=30, fp=4, fn=11, tp=41)]
    intervals = finding.intervals.set_index("Metric")["95% interval"]
    assert (intervals["Sensitivity"], intervals["AUC"]) == ("0.65 to 0.89", "about 0.83 to 0.96")


def test_a_row_that_cannot_be_gets_the_nearest_matrix():
    finding = check_row(ROW | {"accuracy": "0.900"})
    assert (finding.matrices, finding.tone) == ([], "doubt")
    assert finding.closest.rows[0].cells["Accuracy"].recomputed == "0.826"


def test_swapped_classes_are_pointed_out():
    assert "other 52 patients" in check_row(ROW | {"events": "34"}).sentences[1]


def test_without_a_size_the_smallest_sample_is_found():
    assert check_row(ROW | {"patients": ""}).matrices == [ConfusionMatrix(tn=30, fp=4, fn=11, tp=41)]


def test_an_auc_alone_gets_its_interval():
    finding = check_row({"patients": "30", "events": "6", "auc": "0.833"})
    assert list(finding.intervals["95% interval"]) == ["about 0.62 to 1.00"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"patients": "30"}, "at least one metric"),
        (ROW | {"events": "86"}, "fewer than"),
        (ROW | {"events": "20%"}, "whole number"),
        (ROW | {"ppv": "120"}, "PPV"),
        (ROW | {"npv": "high"}, "NPV"),
        ({"patients": "30", "auc": "0.8"}, "with the outcome"),
        ({"patients": "2,000", "f1": "0.8"}, "too many"),
    ],
)
def test_what_cannot_be_checked_says_why(fields, words):
    with pytest.raises(InputError, match=words):
        check_row(fields)
