import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from radnest.errors import InputError
from radnest.stats.survival import ALL_PATIENTS, kaplan_meier

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def table(shared):
    return pd.read_csv(shared / "reference/statistics/survival.csv")


def test_curves_medians_and_log_rank_match_r(table, from_r):
    result = kaplan_meier(table["time"], table["event"], table["group"])
    expected = from_r["kaplan_meier"]["log-log"]
    medians = list(zip(expected["median"], expected["lo95"], expected["hi95"], strict=True))
    assert [curve.median for curve in result.curves.values()] == medians
    for row in expected["at"]:
        found = result.curves[row["group"][-1]].at([row["time"]]).iloc[0]
        assert list(found[:3]) == pytest.approx([row["surv"], row["lo95"], row["hi95"]])
    assert {"chi2": result.statistic, "p": result.p} == pytest.approx(from_r["logrank"])


def test_numbers_at_risk_and_the_end_of_follow_up():
    result = kaplan_meier([0, 2, 2, 5, np.nan], [1, 1, 0, 0, 1])
    rows = result.curves[ALL_PATIENTS].at([0, 2, 3, 6])
    assert list(rows["at_risk"]) == [4, 3, 1, 0]
    assert list(rows["survival"]) == pytest.approx([0.75, 0.5, 0.5, np.nan], nan_ok=True)
    assert np.isnan(result.p)


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans(), st.sampled_from("abc")), min_size=1, max_size=12))
def test_small_awkward_samples_agree_with_scipy(rows):
    time, event, group = map(np.array, zip(*rows, strict=True))
    result = kaplan_meier(time, event, group)
    for name, curve in result.curves.items():
        own = group == name
        expected = stats.ecdf(stats.CensoredData.right_censored(time[own], ~event[own])).sf
        assert list(curve.at(time[own])["survival"]) == pytest.approx(expected.evaluate(time[own]))
    assert np.isnan(result.p) or 0 <= result.p <= 1


@pytest.mark.parametrize(
    ("time", "event", "words"),
    [([-1, 2], [1, 0], "negative"), ([1, 2], [1, 2], "holds 2"), ([np.nan], [1], "No patient")],
)
def test_impossible_follow_up_is_refused(time, event, words):
    with pytest.raises(InputError, match=words):
        kaplan_meier(time, event)


def test_real_gliomas_without_an_idh_mutation_die_sooner(shared):
    sheet = pd.read_csv(shared / "data/tcga_lgg_survival/TCGA_clinical_INFO.csv")
    time, event = sheet["daystolastordeath"], sheet["death01"]
    wild = sheet["IDH/1p19q Subtype.1"].map({"IDHwt": "yes", "IDHmut-codel": "no", "IDHmut-non-codel": "no"})
    grade_3 = (sheet["neoplasm_histologic_grade"] == "G3") & time.notna() & event.notna()
    arms = [grade_3 & (wild == arm) for arm in ("yes", "no")]
    samples = [stats.CensoredData.right_censored(time[arm], event[arm] == 0) for arm in arms]
    found = kaplan_meier(time.where(grade_3), event, wild)
    assert found.p == pytest.approx(stats.logrank(*samples).pvalue) and found.p < 0.05
