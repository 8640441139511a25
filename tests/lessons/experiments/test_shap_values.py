"""The lesson's point, as its text in the notebook makes it."""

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
