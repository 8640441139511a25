import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from radnest.errors import InputError
from radnest.stats.collinearity import variance_inflation
from radnest.stats.design import REDUNDANT, REFERENCE, SEPARATES
from radnest.stats.nomogram import Nomogram, round_marks
from radnest.stats.odds import regress, univariate_odds_ratios

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def frame(binary):
    return pd.DataFrame(binary)[["x1", "x2", "sex", "age"]]


def test_odds_ratios_and_both_vifs_match_r(frame, binary, from_r):
    fit, expected = regress(frame, binary["y"]), from_r["logistic"]
    assert fit.intercept == pytest.approx(expected["coef"][0])
    columns = {"coefficient": "coef", "error": "se", "p": "p", "ratio": "odds_ratio", "low": "or_lo95"}
    for ours, theirs in (columns | {"high": "or_hi95"}).items():
        assert list(fit.table[ours]) == pytest.approx(expected[theirs][1:], rel=1e-5)
    for kind in ("vif_glm", "vif_ols"):
        assert variance_inflation(fit)[kind].to_dict() == pytest.approx(expected[kind])


def test_units_change_only_the_coefficient(frame, binary):
    plain, scaled = (regress(frame * by, binary["y"]).table for by in (1, [1e9, 1e-9, 1, 1]))
    assert list(scaled["p"]) == pytest.approx(list(plain["p"]))


@given(st.lists(st.integers(1, 40), min_size=4, max_size=4))
def test_a_two_by_two_table_gives_the_cross_product_and_woolfs_error(cells):
    a, b, c, d = cells
    frame = pd.DataFrame({"sign": np.repeat(["no", "no", "yes", "yes"], cells)})
    table = regress(frame, np.repeat([0, 1, 0, 1], cells), {"sign": "no"}).table
    assert list(table["ratio"]) == pytest.approx([1, a * d / (b * c)])
    assert table["error"][1] == pytest.approx(np.sqrt(sum(1 / cell for cell in cells)))
    assert table[["events", "patients", "note"]].to_numpy().tolist() == [
        [b, a + b, REFERENCE],
        [d, c + d, ""],
    ]


def test_a_level_without_events_spoils_only_itself(frame, binary):
    y = binary["y"]
    rare = np.isin(np.arange(len(y)), np.flatnonzero(y == 0)[:4])
    site = np.where(rare, "rare", np.where(frame["sex"], "b", "a"))
    table = regress(frame[["x1"]].assign(site=site), y, {"site": "a"}).table.set_index("level")
    expected = sm.Logit(y[~rare], sm.add_constant(frame[["x1", "sex"]][~rare])).fit(disp=0)
    assert list(table.loc[["", "b"], "coefficient"]) == pytest.approx(list(expected.params[1:]))
    assert list(table.loc[["", "b"], "error"]) == pytest.approx(list(expected.bse[1:]))
    assert table.loc["rare", "note"] == SEPARATES
    assert table.loc["rare", ["ratio", "low", "high", "p"]].isna().all()


def test_complete_separation_gives_no_figures(frame, binary):
    fit = regress(frame.assign(x1=binary["y"] + frame["x1"] / 100), binary["y"])
    assert fit.table["ratio"].isna().all()
    assert variance_inflation(fit)["vif_glm"].isna().all()


def test_repeated_and_constant_predictors_are_named(frame, binary, from_r):
    fit = regress(frame.assign(months=12 * frame["age"], dose=0.1, site="a"), binary["y"])
    assert list(fit.table["note"]) == ["", "", "", REDUNDANT, REDUNDANT, REDUNDANT, REFERENCE]
    assert list(fit.table["coefficient"][:3]) == pytest.approx(from_r["logistic"]["coef"][1:4])
    vif = variance_inflation(fit)["vif_ols"]
    assert (vif["age"], vif["x1"]) == (np.inf, pytest.approx(from_r["logistic"]["vif_ols"]["x1"]))


def test_the_generalised_vif_does_not_depend_on_the_reference(frame, binary):
    frame = frame.assign(x2=pd.qcut(frame["x2"], 3, labels=["low", "mid", "high"]))
    low, high = (variance_inflation(regress(frame, binary["y"], {"x2": at})) for at in ("low", "high"))
    pd.testing.assert_frame_equal(low, high)
    assert low.loc["x2", "freedom"] == 2
    assert low.loc["x2", "vif_ols"] > 1.3


def test_each_predictor_alone_keeps_all_its_patients(frame, binary):
    frame.loc[:9, "x1"] = np.nan
    assert list(univariate_odds_ratios(frame, binary["y"])["patients"]) == [150, 160, 160, 160]
    assert set(regress(frame, binary["y"]).table["patients"]) == {150}


def test_an_unknown_reference_lists_the_levels():
    with pytest.raises(InputError, match="a and b"):
        regress(pd.DataFrame({"site": list("abab")}), [0, 0, 1, 1], {"site": "c"})


def nomogram_of(fit, marks):
    effects = {
        name: rows.set_index("level")["coefficient"]
        if rows["level"].iloc[0]
        else pd.Series(np.multiply(marks[name], rows["coefficient"].item()), marks[name])
        for name, rows in fit.table.groupby("predictor", sort=False)
    }
    return Nomogram.of(fit.intercept, effects)


def test_the_nomogram_matches_rms(frame, binary, from_r):
    expected = from_r["nomogram"]
    marks = {name: expected[name]["value"] for name in frame}
    nomogram = nomogram_of(regress(frame, binary["y"]), marks)
    for name in frame:
        assert list(nomogram.scales[name]) == pytest.approx(expected[name]["points"])
    assert nomogram.points_per_log_odds == pytest.approx(expected["points_per_unit_lp"])
    assert nomogram.log_odds_at_zero == pytest.approx(expected["lp_at_zero_points"])
    assert nomogram.total(np.array(expected["risk"])) == pytest.approx(expected["total_points"], abs=0.01)


def test_every_patients_points_give_the_models_probability(frame, binary):
    worded = frame.assign(sex=np.where(frame["sex"], "male", "female"))
    nomogram = nomogram_of(
        regress(worded, binary["y"]), {name: round_marks(frame[name].to_numpy()) for name in frame}
    )
    risks = [nomogram.risk(sum(nomogram.points(row).values())) for row in worded.to_dict("records")]
    assert risks == pytest.approx(sm.Logit(binary["y"], sm.add_constant(frame)).fit(disp=0).predict())
    for change in ({"age": 200}, {"sex": "unknown"}):
        with pytest.raises(InputError, match=next(iter(change))):
            nomogram.points(worded.iloc[0].to_dict() | change)
