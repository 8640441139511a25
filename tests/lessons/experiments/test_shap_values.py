"""The lesson's point, as its text in the notebook makes it."""

import re

import numpy as np
import pytest
from scipy.special import expit

from radnest.lessons.experiments.shap_values import DOSE, VOLUME, ShapExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_shap_values_add_up_to_the_prediction_and_credit_a_dose_that_does_nothing():
    apart, linked = ShapExperiment(), ShapExperiment(confounding=95, patient=7)
    start = np.log(linked.running_probability.iloc[0] / (1 - linked.running_probability.iloc[0]))
    assert expit(start + linked.shap_values.sum(axis=1)).to_numpy() == pytest.approx(
        linked.model.predict(linked.features)
    )
    assert apart.shap_values[VOLUME].corr(apart.features[VOLUME]) < -0.9
    assert apart.credit[DOSE] < 0.08 and linked.credit[DOSE] > 0.2
    assert linked.shap_values[DOSE].corr(linked.features[DOSE]) > 0.9


def test_the_doses_credit_grows_with_its_link_to_size_and_volume_keeps_the_top_row():
    credits = [ShapExperiment(confounding=link).credit for link in (20, 40, 60, 80, 95, 99)]
    assert all(credit.index[0] == VOLUME for credit in credits)
    assert np.all(np.diff([credit[DOSE] for credit in credits]) > 0)


@pytest.mark.parametrize("patient", [1, 7, 22, 41, 60])
def test_the_steps_in_the_picture_add_up_to_the_percentages_in_the_sentence(patient):
    lesson = ShapExperiment(patient=patient, confounding=95)
    average, own = map(int, re.findall(r"(\d+)%", lesson.sentences()[0]))
    labels = lesson.figures()["One patient's prediction, step by step"].axes[0].texts
    assert average + sum(int(label.get_text().replace("−", "-")) for label in labels) == own
