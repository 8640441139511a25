import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from radnest.errors import InputError
from tests.cohort.builders import FEATURES, load, load_frame, noise_table

Y = np.arange(80) % 3 == 0
NOISE = np.random.default_rng(0).normal(size=80)


@pytest.mark.parametrize(
    "column",
    [
        Y ^ (np.arange(80) == 1),
        NOISE / 10 - Y,
        np.where(Y, "gone", np.where(NOISE > 0, "stable", "larger")),
        np.where(Y, NOISE, np.nan),
    ],
    ids=["copy with a slip", "measurement", "category", "filled only for events"],
)
def test_a_stand_in_for_the_outcome_stops_the_run_until_the_user_decides(tmp_path, column):
    path = tmp_path / "a.csv"
    pd.DataFrame({"id": range(80), "y": Y, "age": NOISE, "Status": column}).to_csv(path, index=False)
    with pytest.raises(
        InputError, match=r"'Status' (all but equals|is empty mostly).*leave_out.*known_before_treatment"
    ):
        load(path, outcome="y", predictors="all")
    assert "Status" not in load(path, outcome="y").predictors
    assert "Status" not in load(path, outcome="y", predictors="all", leave_out=["Status"]).predictors
    kept = load(path, outcome="y", predictors="all", known_before_treatment=["status"])
    assert "Status" in kept.predictors and "'Status'" in kept.leakage.warnings[0]


@pytest.mark.parametrize(("patients", "shift"), [(10, 0), (16, 0), (30, 0), (200, 2)])
def test_chance_and_honestly_strong_predictors_pass(tmp_path, patients, shift):
    outcome = np.arange(patients) % 2
    features = np.random.default_rng(1).normal(size=(patients, 500)) + shift * outcome[:, None]
    cohort = load_frame(tmp_path, pd.DataFrame(features).add_prefix("x").assign(y=outcome), predictors="all")
    assert cohort.leakage.warnings == []


def test_gaps_by_chance_raise_no_question(tmp_path):
    for seed in range(30):
        table = noise_table(seed=seed)
        table[FEATURES] = table[FEATURES].mask(np.random.default_rng(seed).random((100, 6)) < 0.3)
        assert load_frame(tmp_path, table).leakage.warnings == []


def test_one_answer_settles_a_column_with_gaps_and_what_is_derived_from_it(tmp_path):
    table = noise_table()
    is_empty = np.random.default_rng(0).random(100) < np.where(table["y"], 0.6, 0.1)
    table = table.assign(Coverage=np.where(is_empty, np.nan, 0.97), selectivity=0.8)
    with pytest.raises(InputError, match=r"^In sheet.csv, 'Coverage' is empty mostly for one outcome"):
        load_frame(tmp_path, table)
    without = load_frame(tmp_path, table, dictionary={"Coverage": {"role": "unused"}})
    assert list(without.predictors) == ["selectivity", *FEATURES]
    (warning,) = load_frame(
        tmp_path, table, dictionary={"Coverage": {"role": "before-treatment"}}
    ).leakage.warnings
    assert "'coverage' and 'paddick_index'" in warning


@pytest.mark.parametrize(
    "header",
    ["tp2_original_shape_MeshVolume", "original_shape_MeshVolume_B", "t2_original_shape_Flatness", "Vol B"],
)
def test_a_marked_measurement_that_far_outdoes_the_rest_is_asked_about(tmp_path, header):
    table = noise_table()
    noise = np.random.default_rng(0).normal(size=100)
    assert header in load_frame(tmp_path, table.assign(**{header: noise}), predictors="all").predictors
    with pytest.raises(InputError, match=f"'{header}' alone has an AUC"):
        load_frame(tmp_path, table.assign(**{header: noise + 1.5 * table["y"]}), predictors="all")


def test_a_strong_feature_of_a_usual_sequence_raises_no_question(tmp_path):
    table = noise_table().join(noise_table(seed=1)[FEATURES].add_prefix("FLAIR_"))
    table[f"FLAIR_{FEATURES[0]}"] += 3 * table["y"]
    assert load_frame(tmp_path, table).leakage.warnings == []


@pytest.mark.parametrize(
    ("header", "sites", "settings"),
    [("Sairaala", "AB", {"site": "Sairaala"}), ("Klinik", "12", {}), ("Laite", ["Siemens", "GE"], {})],
)
def test_a_site_that_is_the_outcome_is_found_named_or_not(tmp_path, header, sites, settings):
    table = noise_table()
    site = table["y"].to_numpy() ^ (np.arange(100) < 4)
    leakage = load_frame(tmp_path, table.assign(**{header: [sites[one] for one in site]}), **settings).leakage
    assert leakage.site.value == pytest.approx(roc_auc_score(table["y"], site))
    assert "Site and outcome cannot be told apart" in leakage.warnings[0]
    unrelated = table.assign(**{header: [sites[row % 2] for row in range(100)]})
    assert load_frame(tmp_path, unrelated, **settings).leakage.site is None


@pytest.mark.parametrize(
    "header", ["Fracture site", "Hospital acquired", "Prostate volume", "ADC_original_glcm_Id"]
)
def test_an_honest_strong_predictor_is_neither_a_site_nor_a_later_scan(tmp_path, header):
    table = noise_table()
    values = table["y"].to_numpy() ^ (np.arange(100) < 15)
    assert load_frame(tmp_path, table.assign(**{header: values}), predictors="all").leakage.warnings == []
