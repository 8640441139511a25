"""The lesson's point, and each of its sentences, at every position of its controls."""

import numpy as np
import pytest

from radnest.lessons.experiments.censoring import (
    CURED,
    KAPLAN_MEIER,
    LEFT_OUT,
    TRUTH,
    WAYS,
    CensoringExperiment,
)
from radnest.stats.survival import ALL_PATIENTS, kaplan_meier

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CLOSING = "when the study closes"
LEAVING = "also just before progression"


@pytest.fixture(scope="module")
def lessons():
    """The lesson at every position, by how follow-up ends."""
    found = {CLOSING: [], LEAVING: []}
    for ending, positions in found.items():
        for years in range(1, 9):
            for seed in range(1, 21):
                positions.append(CensoringExperiment(years=years, ending=ending, seed=seed))
    return found


def error_of(lesson, way):
    return lesson.percent[way] - lesson.percent[TRUTH]


def test_a_cure_is_too_low_leaving_out_too_high_and_kaplan_meier_close(lessons):
    for lesson in lessons[CLOSING]:
        risks = lesson.risks_by(60)
        assert risks[CURED] < risks[TRUTH] < risks[LEFT_OUT]
        assert abs(error_of(lesson, KAPLAN_MEIER)) <= 4
        if lesson.years <= 4:
            assert error_of(lesson, CURED) <= -10 and error_of(lesson, LEFT_OUT) >= 10
        if lesson.years == 8:
            assert error_of(lesson, CURED) >= -1 and error_of(lesson, LEFT_OUT) <= 3


def test_kaplan_meier_is_too_low_if_those_who_are_about_to_progress_leave(lessons):
    for lesson in lessons[LEAVING]:
        assert error_of(lesson, KAPLAN_MEIER) <= -14
    errors = [error_of(lesson, LEFT_OUT) for lesson in lessons[LEAVING]]
    assert min(errors) < 0 < max(errors) and 0 in errors


def test_the_length_of_follow_up_gets_an_auc_but_no_c(lessons):
    for lesson in lessons[CLOSING] + lessons[LEAVING]:
        assert lesson.feature_c == pytest.approx(0.5, abs=0.06)
        assert lesson.feature_auc > lesson.feature_c + 0.03
        if lesson.years <= 3 and lesson.ending == CLOSING:
            assert lesson.feature_auc > 0.72


def test_every_sentence_says_what_the_patients_show(lessons):
    for lesson in lessons[CLOSING] + lessons[LEAVING]:
        patients = lesson.patients
        progressed = np.sum((patients.status == 1) & (patients.months <= 60))
        censored = np.sum((patients.status == 0) & (patients.months < 60))
        truth = round(100 * np.mean(patients.true_months <= 60))
        assert lesson.percent[CURED] == round(100 * (progressed / 2000))
        assert lesson.percent[LEFT_OUT] == round(100 * (progressed / (2000 - censored)))

        words = " ".join(lesson.sentences())
        assert f"2,000 patients, {truth}% truly progress" in words and f"last saw {censored:,} " in words
        for way, sentence in zip(WAYS, lesson.sentences()[1].rstrip(".").split(". "), strict=True):
            error = lesson.percent[way] - truth
            assert sentence.startswith(f"{way} gives {lesson.percent[way]}%, ")
            assert sentence.endswith(("which is right", "too high", "too low")[np.sign(error)])
            assert error == 0 or f", {abs(error)} point" in sentence
        assert ("another hospital" in words) == (lesson.ending == LEAVING)
        assert f"AUC of {lesson.feature_auc:.2f} " in words and f"C is {lesson.feature_c:.2f}." in words


def test_the_start_has_the_numbers_of_the_guide_and_an_ordinary_kaplan_meier_estimate():
    lesson = CensoringExperiment()
    assert lesson.percent == {TRUTH: 40, CURED: 25, LEFT_OUT: 56, KAPLAN_MEIER: 41}
    assert (round(lesson.feature_auc, 2), round(lesson.feature_c, 2)) == (0.77, 0.5)
    curve = kaplan_meier(lesson.patients.months, lesson.patients.status).curves[ALL_PATIENTS]
    assert lesson.risks_by(60)[KAPLAN_MEIER] == pytest.approx(1 - curve.at([60])["survival"].item())


def test_the_highest_curve_lies_inside_the_picture_and_each_ends_where_its_label_says(lessons):
    lesson = max(lessons[CLOSING] + lessons[LEAVING], key=lambda one: one.percent[LEFT_OUT])
    (figure,) = lesson.figures().values()
    risks, scores = figure.axes
    assert risks.dataLim.y1 < risks.get_ylim()[1]
    for line in risks.lines:
        assert line.get_label().endswith(f": {line.get_ydata()[-1]:.0f}%")
    assert [bar.get_height() for bar in scores.patches] == [lesson.feature_auc, lesson.feature_c]
