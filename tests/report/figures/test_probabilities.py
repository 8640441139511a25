import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix

from radnest.report.figures.probabilities import calibration_groups, confusion_counts, confusion_figure
from radnest.report.figures.style import as_png, mark_if_synthetic

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


RANDOM = np.random.default_rng(0)
PROBABILITY = RANDOM.random(90)
Y = (RANDOM.random(90) < PROBABILITY).astype(int)


def test_calibration_groups_match_scikit_learn():
    observed, predicted = calibration_curve(Y, PROBABILITY, n_bins=6, strategy="quantile")
    groups = calibration_groups(Y, PROBABILITY)
    assert pytest.approx(np.array([observed, predicted])) == groups[["observed", "predicted"]].to_numpy().T


def test_one_probability_for_everyone_is_one_group():
    assert list(calibration_groups(Y, np.full(90, 0.3)).n) == [90]


def test_the_confusion_matrix_has_observed_rows_and_predicted_columns():
    (axes,) = confusion_figure({"a": (Y, PROBABILITY > 0.3)}, ("no", "yes")).axes
    drawn = {}
    for text in axes.texts:
        x, y = text.get_position()
        drawn[int(y), int(x)] = int(text.get_text().split()[0])
    assert axes.yaxis_inverted()
    assert drawn == dict(np.ndenumerate(confusion_matrix(Y, PROBABILITY > 0.3)))


def test_over_repeats_the_matrix_gives_the_tables_sensitivity():
    calls = np.array([PROBABILITY > 0.3, PROBABILITY > 0.6])
    _, (missed, found) = confusion_counts(Y, calls)
    assert missed + found == Y.sum() and found / Y.sum() == pytest.approx(calls[:, Y == 1].mean())


def test_no_words_of_confusion_matrices_overlap():
    panels = dict.fromkeys("abcde", (Y, PROBABILITY > 0.3))
    figure = mark_if_synthetic(
        confusion_figure(panels, ("brain_invasion: no", "brain_invasion: yes")), synthetic=True
    )
    as_png(figure, dpi=figure.dpi)
    words = [*figure.texts]
    for axes in figure.axes:
        words += [axes.xaxis.label, axes.yaxis.label, *axes.get_xticklabels(), *axes.get_yticklabels()]
    boxes = [one.get_window_extent() for one in (*words, *figure.axes)]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
