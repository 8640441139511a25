import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from radnest.stats.icc import icc

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(("form", "key"), [("agreement", "ICC2"), ("consistency", "ICC3")])
def test_it_matches_r(shared, form, key):
    folder = shared / "reference" / "statistics"
    expected = json.loads((folder / "reference.json").read_text())["icc"][key]
    found = icc(pd.read_csv(folder / "raters.csv").to_numpy().T, form)
    assert [found.value, found.low, found.high] == pytest.approx(
        [expected["icc"], *expected["ci95"]], abs=1e-9
    )


def test_real_repeated_scans_match_an_analysis_of_variance(shared):
    frame = pd.read_csv(shared / "data" / "qin_prostate_retest" / "T2AX_3D_bin20.csv", sep=";")
    frame = frame[frame["segmentedStructure"] == "WholeGland"].sort_values("study")
    patient = frame["study"].str.split("_").str[0]
    design = pd.DataFrame({"patient": patient, "visit": frame.groupby(patient).cumcount()})
    features = frame.filter(regex="^(original|log|wavelet)")
    found = icc(np.stack([features[design["visit"] == visit] for visit in (0, 1)]))
    n = patient.nunique()
    for column in range(0, features.shape[1], 100):
        fit = ols("value ~ C(patient) + C(visit)", design.assign(value=features.iloc[:, column])).fit()
        between, visits, error = anova_lm(fit)["mean_sq"]
        assert found.value[column] == pytest.approx(
            (between - error) / (between + error + 2 * (visits - error) / n)
        )
    assert found.value[features.columns.get_loc("original_shape_Volume")] > 0.9


def test_each_feature_uses_the_subjects_that_all_readers_measured():
    values = np.random.default_rng(0).normal(size=(3, 12, 2)) + np.arange(12)[:, None]
    gapped = values.copy()
    gapped[1, :4, 0] = np.nan
    found = icc(gapped * 1e-9 + 1e-3)
    assert found.subjects.tolist() == [8, 12]
    assert found.value == pytest.approx([icc(values[:, 4:, 0]).value, icc(values[:, :, 1]).value])
    assert found.low == pytest.approx([icc(values[:, 4:, 0]).low, icc(values[:, :, 1]).low])


def test_identical_constant_and_absent_measurements():
    reading = np.column_stack([np.arange(7.0), np.full(7, 0.1), np.full(7, np.nan)])
    found = icc(np.stack([reading, reading]))
    for figures in found.value, found.low, found.high:
        assert figures == pytest.approx([1, np.nan, np.nan], nan_ok=True)


def test_one_reader_is_refused():
    with pytest.raises(ValueError, match="two readers"):
        icc(np.ones((1, 5)))
