"""Real public sheets, each against an independent reading with pandas."""

import numpy as np
import pandas as pd
import pytest

from radnest.cohort.loading import load_cohort
from radnest.errors import InputError
from radnest.examples.synthetic import write_cohort
from radnest.protocol.whole import Protocol
from tests.cohort.builders import OPENBTAI, load


@pytest.mark.parametrize(
    "name",
    ["Ahn2021", "Arita2018", "Deng2023", "Meningioma-SEG-CLASS", "WORC-Lipo", "WORC-Liver", "WORC-Melanoma"],
)
def test_feature_tables_are_read_exactly(shared, name):
    path = shared / f"data/radmlbench/{name}.csv.gz"
    table = pd.read_csv(path, dtype=object).set_index("ID").map(float)
    cohort = load(path, outcome="Target", predictors="all")
    assert cohort.rows["outcome"].to_dict() == table.pop("Target").to_dict()
    assert len(set(cohort.patients)) == len(table) and not cohort.leakage.warnings
    features = table[[column for column in table if not column.startswith("diagnostics_")]]
    assert list(cohort.predictors) == [column.strip() for column in features]
    np.testing.assert_array_equal(cohort.predictors, features)
    clinical = [column for column, kind in cohort.kinds.items() if kind != "radiomics"]
    assert clinical == (["vol_edema", "vol_mass"] if name == "Ahn2021" else [])


def test_a_table_with_no_known_column_asks_for_predictors(shared):
    with pytest.raises(InputError, match="--predictors"):
        load(shared / "data/radmlbench/Arita2018.csv.gz", outcome="Target")


def test_labels_alone_give_no_predictors(shared):
    cohort = load(shared / "data/sts_mr_cohort/labels.csv", with_scans=True, outcome="LungMets")
    assert (cohort.predictors.shape, cohort.rows["outcome"].sum()) == ((51, 0), 19)


def test_the_openbtai_sheets_join_unedited(shared):
    clinical, volumes = sorted((shared / "data/openbtai").glob("*.xlsx"))
    rows = load(clinical, volumes=volumes, **OPENBTAI).rows
    scans = pd.read_excel(volumes, engine="openpyxl")
    scans["day"] = (
        pd.to_datetime(scans["TIME POINT"].astype(str), format="%Y%m%d") - pd.Timestamp("1900-01-01")
    ).dt.days
    lesions = pd.read_excel(clinical, engine="openpyxl", header=None, skiprows=15, dtype={0: str}).dropna(
        subset=[4]
    )
    starts = lesions[[33, 37]].apply(pd.to_numeric, errors="coerce").fillna({37: np.inf})
    expected = {}
    for patient, lesion, first, second in zip(lesions[0], lesions[4], starts[33], starts[37], strict=True):
        own = scans.query(f"PATIENT == {int(patient)} and LESION == {lesion}").sort_values("day")
        before = own[own["day"].between(first - 90, first)]["TOTALVOLUME"]
        after = own[own["day"].between(first + 365, second)]["TOTALVOLUME"]
        if len(before) and len(after):
            expected[f"{patient}_{lesion:.0f}"] = after.iloc[-1] / before.iloc[-1] - 1
    usable = rows["reason"] == ""
    assert expected
    assert rows["volume_change"][usable].to_dict() == pytest.approx(expected)
    assert (rows["outcome"].notna() == usable).all()
    assert (len(rows), rows["group"].nunique()) == (len(lesions), lesions[0].nunique())
    assert rows["date"].isna().all()


def test_survival_and_site_are_carried_but_never_predictors(shared):
    path = shared / "data/tcga_lgg_survival/TCGA_clinical_INFO.csv"
    table = pd.read_csv(path)
    settings = {"id": "Tumor", "outcome": "1p_19q_co_del_status", "site": "laterality"}
    settings |= {"survival_time": "daystolastordeath", "survival_event": "death01", "predictors": "all"}
    with pytest.raises(InputError, match=r"'IDH/1p19q Subtype'.* all but equal"):
        load(path, **settings, units={"survival_time": "days"})
    with pytest.raises(InputError, match=r"table\.units\.survival_time"):
        load(path, **settings)
    settings |= {"predictors": ["tumor_location"], "units": {"survival_time": "days"}}
    cohort = load(path, **settings)
    np.testing.assert_allclose(cohort.rows["survival_months"], table["daystolastordeath"] / 30.4375)
    np.testing.assert_array_equal(cohort.rows["survival_event"], table["death01"])
    assert cohort.rows["site"].tolist() == table["laterality"].fillna("").tolist()
    with pytest.raises(InputError, match="cannot be a predictor"):
        load(path, **settings | {"predictors": ["death01"]})


def test_a_participants_file_with_volumes_in_cubic_millimetres(shared):
    cohort = load(
        shared / "data/openneuro_meningioma/ds007345_participants.tsv",
        outcome="grade",
        positive="2",
        columns={"initial_volume_cm3": "tumor_volume"},
        units={"initial_volume_cm3": "mm3"},
    )
    assert cohort.predictors.loc["sub-olf01"].tolist() == [60, "0", 3, 18.02]
    assert cohort.rows["outcome"][["sub-olf01", "sub-olf08"]].tolist() == [0, 1]


def test_the_synthetic_cohorts_sheet(tmp_path):
    made = write_cohort(tmp_path, patients=2)
    cohort = load_cohort(made.table, Protocol(), with_scans=True)
    assert cohort.predictors.shape == (2, 14)
    assert cohort.rows["date"].notna().all()


def test_the_head_and_neck_files_join_unedited(shared):
    paths = sorted((shared / "data/hn1_survival").glob("*.csv"))
    with pytest.raises(InputError, match='--keep-rows "Structure=GTV-1"'):
        load(paths, outcome="event_overall_survival")
    cohort = load(paths, outcome="event_overall_survival", keep_rows={"Structure": "GTV-1"})
    clinical, features = (pd.read_csv(path, float_precision="round_trip") for path in paths)
    features = features[features["Structure"] == "GTV-1"].set_index("id").iloc[:, 2:]
    assert cohort.rows["outcome"].to_dict() == clinical.set_index("id")["event_overall_survival"].to_dict()
    assert list(cohort.predictors) == list(features)
    everything = load(
        paths, outcome="event_overall_survival", keep_rows={"Structure": "GTV-1"}, predictors="all"
    )
    assert list(everything.predictors) == [*clinical.columns[2:18], *features]
    np.testing.assert_array_equal(cohort.predictors, features.loc[cohort.rows.index])


def test_the_glioma_files_join_although_their_ids_differ_by_a_word(shared):
    paths = sorted((shared / "data/tcga_lgg_survival").glob("*.csv"))
    features, clinical = map(pd.read_csv, paths)
    both = features.merge(clinical.assign(PatientID="Glioma-" + clinical["Tumor"]))
    cohort = load(paths, outcome="death01", predictors="all")
    assert (
        cohort.rows["outcome"].dropna().to_dict() == both.set_index("PatientID")["death01"].dropna().to_dict()
    )
    assert len(set(cohort.patients)) == len(cohort.rows)
