import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from radnest.errors import InputError
from radnest.stats.collinearity import variance_inflation
from radnest.stats.odds import REDUNDANT, REFERENCE, SEPARATES, fit_odds_ratios, univariate_odds_ratios

pytestmark = pytest.mark.filterwarnings("error")


def test_odds_ratios_and_both_vifs_match_r(frame, binary, from_r):
    fit, expected = fit_odds_ratios(frame, binary["y"]), from_r["logistic"]
    assert fit.intercept == pytest.approx(expected["coef"][0])
    columns = {"coefficient": "coef", "error": "se", "p": "p", "ratio": "odds_ratio", "low": "or_lo95"}
    for ours, theirs in (columns | {"high": "or_hi95"}).items():
        assert list(fit.table[ours]) == pytest.approx(expected[theirs][1:], rel=1e-5)
    for kind in ("vif_glm", "vif_ols"):
        assert variance_inflation(fit)[kind].to_dict() == pytest.approx(expected[kind])


def test_units_change_only_the_coefficient(frame, binary):
    plain, scaled = (fit_odds_ratios(frame * by, binary["y"]).table for by in (1, [1e9, 1e-9, 1, 1]))
    assert list(scaled["p"]) == pytest.approx(list(plain["p"]))


@given(st.lists(st.integers(1, 40), min_size=4, max_size=4))
def test_a_two_by_two_table_gives_the_cross_product_and_woolfs_error(cells):
    a, b, c, d = cells
    frame = pd.DataFrame({"sign": np.repeat(["no", "no", "yes", "yes"], cells)})
    table = fit_odds_ratios(frame, np.repeat([0, 1, 0, 1], cells), {"sign": "no"}).table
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
    table = fit_odds_ratios(frame[["x1"]].assign(site=site), y, {"site": "a"}).table.set_index("level")
    expected = sm.Logit(y[~rare], sm.add_constant(frame[["x1", "sex"]][~rare])).fit(disp=0)
    assert list(table.loc[["", "b"], "coefficient"]) == pytest.approx(list(expected.params[1:]))
    assert list(table.loc[["", "b"], "error"]) == pytest.approx(list(expected.bse[1:]))
    assert table.loc["rare", "note"] == SEPARATES
    assert table.loc["rare", ["ratio", "low", "high", "p"]].isna().all()


def test_complete_separation_gives_no_figures(frame, binary):
    fit = fit_odds_ratios(frame.assign(x1=binary["y"] + frame["x1"] / 100), binary["y"])
    assert fit.table["ratio"].isna().all()
    assert variance_inflation(fit)["vif_glm"].isna().all()


def test_repeated_and_constant_predictors_are_named(frame, binary, from_r):
    fit = fit_odds_ratios(frame.assign(months=12 * frame["age"], dose=0.1, site="a"), binary["y"])
    assert list(fit.table["note"]) == ["", "", "", REDUNDANT, REDUNDANT, REDUNDANT, REFERENCE]
    assert list(fit.table["coefficient"][:3]) == pytest.approx(from_r["logistic"]["coef"][1:4])
    vif = variance_inflation(fit)["vif_ols"]
    assert (vif["age"], vif["x1"]) == (np.inf, pytest.approx(from_r["logistic"]["vif_ols"]["x1"]))


def test_the_generalised_vif_does_not_depend_on_the_reference(frame, binary):
    frame = frame.assign(x2=pd.qcut(frame["x2"], 3, labels=["low", "mid", "high"]))
    low, high = (
        variance_inflation(fit_odds_ratios(frame, binary["y"], {"x2": at})) for at in ("low", "high")
    )
    pd.testing.assert_frame_equal(low, high)
    assert low.loc["x2", "freedom"] == 2
    assert low.loc["x2", "vif_ols"] > 1.3


def test_each_predictor_alone_keeps_all_its_patients(frame, binary):
    frame.loc[:9, "x1"] = np.nan
    assert list(univariate_odds_ratios(frame, binary["y"])["patients"]) == [150, 160, 160, 160]
    assert set(fit_odds_ratios(frame, binary["y"]).table["patients"]) == {150}


def test_an_unknown_reference_lists_the_levels():
    with pytest.raises(InputError, match="a and b"):
        fit_odds_ratios(pd.DataFrame({"site": list("abab")}), [0, 0, 1, 1], {"site": "c"})


@pytest.fixture
def lesions():
    """Patients with one to four lesions each, whose outcomes go together."""
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(70), random.integers(1, 5, 70))
    table = pd.DataFrame(
        {"age": random.normal(60, 10, 70)[patient], "size": random.normal(size=len(patient))}
    )
    log_odds = table["size"] + random.normal(0, 2, 70)[patient]
    y = (random.logistic(size=len(patient)) < log_odds).to_numpy(int)
    return table, y, pd.Series([f"P{number}" for number in patient])


def test_clustered_errors_match_a_statsmodels_fit_and_the_sandwich_formula(lesions):
    table, y, patients = lesions
    table.loc[:4, "size"] = np.nan
    found = fit_odds_ratios(table, y, patients=patients).table

    x, y, groups = sm.add_constant(table[5:]).to_numpy(), y[5:], pd.factorize(patients[5:])[0]
    expected = sm.Logit(y, x).fit(disp=0, cov_type="cluster", cov_kwds={"groups": groups})
    assert list(found["p"]) == pytest.approx(expected.pvalues[1:], rel=1e-5)
    assert found[["low", "high"]].to_numpy() == pytest.approx(np.exp(expected.conf_int()[1:]))

    p, count = expected.predict(), groups.max() + 1
    bread = np.linalg.inv(x.T @ np.diag(p * (1 - p)) @ x)
    sums = np.array([(y - p)[groups == one] @ x[groups == one] for one in range(count)])
    sandwich = bread @ sums.T @ sums @ bread * count / (count - 1) * (len(y) - 1) / (len(y) - 3)
    assert list(found["error"]) == pytest.approx(np.sqrt(np.diag(sandwich))[1:])


def test_clustering_changes_neither_the_ratios_nor_the_vifs(lesions):
    table, y, patients = lesions
    plain, clustered = fit_odds_ratios(table, y), fit_odds_ratios(table, y, patients=patients)
    assert list(clustered.table["ratio"]) == list(plain.table["ratio"])
    pd.testing.assert_frame_equal(variance_inflation(clustered), variance_inflation(plain))


def test_one_row_a_patient_is_not_clustered(lesions):
    table, y, _ = lesions
    found = univariate_odds_ratios(table, y, patients=np.arange(len(y)))
    pd.testing.assert_frame_equal(found, univariate_odds_ratios(table, y), check_exact=True)


def test_copied_rows_do_not_narrow_the_interval(lesions):
    table, y, patients = lesions
    once = univariate_odds_ratios(table, y, patients=patients)
    copied = univariate_odds_ratios(pd.concat([table] * 4), np.tile(y, 4), patients=np.tile(patients, 4))
    assert list(copied["error"]) == pytest.approx(list(once["error"]), rel=0.01)


def test_too_few_patients_give_a_ratio_without_an_interval():
    sites = pd.DataFrame({"site": list("aaabbb")})
    row = fit_odds_ratios(sites, [0, 0, 1, 0, 1, 1], patients=[1, 1, 1, 2, 2, 2]).table.iloc[1]
    assert row["ratio"] == pytest.approx(4)
    assert row[["low", "high", "p"]].isna().all()
