import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from tests.cohort.builders import FEATURES, load, load_frame, noise_table, says

WHOLE = noise_table(30).assign(age=np.random.default_rng(0).integers(30, 80, 30))
SCANNED = WHOLE[["id", *FEATURES]]
CLINICAL = WHOLE[["id", "age", "y"]]


def joined(folder, *tables, **settings):
    paths = []
    for number, table in enumerate(tables):
        paths.append(folder / f"{'abc'[number]}.csv")
        # The second file comes from another country.
        table.to_csv(paths[-1], index=False, **({"sep": ";", "decimal": ","} if number == 1 else {}))
    return load(paths, outcome="y", **settings)


@pytest.mark.parametrize(
    "clinical",
    [
        CLINICAL.iloc[::-1],
        CLINICAL.assign(id=[f"s-{number}" for number in range(30)]),
        CLINICAL.rename(columns={"id": "Kennung"}),
        CLINICAL.rename(columns={"id": "Tunnus"}).assign(ID=range(30)),
        CLINICAL.assign(id="Glioma-" + CLINICAL["id"]),
        CLINICAL.assign(**{FEATURES[0]: WHOLE[FEATURES[0]]}),
    ],
    ids=["order", "spelling", "header", "a running number too", "a word before", "a shared column"],
)
def test_two_files_give_what_one_would(tmp_path, clinical):
    one, two = load_frame(tmp_path, WHOLE), joined(tmp_path, SCANNED, clinical)
    pd.testing.assert_frame_equal(two.predictors, one.predictors)
    pd.testing.assert_frame_equal(two.rows, one.rows)


def test_the_unmatched_of_every_file_are_listed_and_left_out(tmp_path):
    cohort = joined(tmp_path, WHOLE[["id", "y"]][1:], SCANNED[:-2], WHOLE[["id", "age"]].drop(5))
    assert says(cohort, "Only in a.csv, and left out: S028 and S029") and says(
        cohort, "b.csv, and left out: S000"
    )
    assert sorted(cohort.rows.index[cohort.rows["outcome"].isna()]) == ["S000", "S005", "S028", "S029"]


def test_a_patients_row_goes_with_each_of_their_lesions(tmp_path):
    lesions = pd.concat([SCANNED.assign(lesion=1), noise_table(3, 1).drop(columns="y").assign(lesion=2)])
    cohort = joined(tmp_path, CLINICAL, lesions)
    assert (len(cohort.rows), len(set(cohort.patients))) == (33, 30)
    assert cohort.predictors.loc["S001_2", ["age", FEATURES[0]]].tolist() == [
        WHOLE["age"][1],
        lesions[FEATURES[0]].iloc[31],
    ]


def test_lesions_in_both_files_are_joined_by_their_numbers_or_refused(tmp_path):
    table = WHOLE.assign(id=np.arange(30) // 2, lesion=[1, 2] * 15)
    scanned, clinical = table[["id", "lesion", *FEATURES]], table[["id", "lesion", "y"]].iloc[::-1]
    assert joined(tmp_path, scanned, clinical).rows["outcome"].tolist() == table["y"].tolist()
    with pytest.raises(InputError, match="several rows for 0"):
        joined(tmp_path, scanned, clinical.drop(columns="lesion"))


def test_the_same_columns_for_other_patients_are_added_below(tmp_path):
    stacked = joined(tmp_path, WHOLE[:10], WHOLE[10:].iloc[:, ::-1])
    pd.testing.assert_frame_equal(stacked.predictors, load_frame(tmp_path, WHOLE).predictors)


def test_two_sets_of_features_under_the_same_names_are_both_kept(tmp_path):
    assert joined(tmp_path, WHOLE, noise_table(30, 1).drop(columns="y")).predictors.shape[1] == 13


@pytest.mark.parametrize(
    ("other", "settings", "words"),
    [
        (CLINICAL.assign(y=1 - CLINICAL["y"]), {}, "For S000, the column 'y' has"),
        (CLINICAL.assign(age=CLINICAL["age"] + 1), {}, "more than one column for age"),
        (CLINICAL.assign(id=range(30)), {}, "No ID in a.csv matches one in b.csv"),
        (CLINICAL.drop(columns="id"), {}, "No column of IDs was found in b.csv"),
        (CLINICAL, {"keep_rows": {"Struktur": "GTV"}}, "no column 'Struktur'"),
        (CLINICAL, {"keep_rows": {"y": "2"}}, "No row of a.csv has '2' under 'y'. It has 0 and 1"),
    ],
)
def test_what_cannot_be_joined_is_refused(tmp_path, other, settings, words):
    with pytest.raises(InputError, match=words):
        joined(tmp_path, WHOLE, other, **settings)


def test_rows_are_picked_by_whole_values(tmp_path):
    table = WHOLE.assign(ER=["ER+", "ER-", "er+ "] * 10, ROI=["GTV-1"] * 15 + ["GTV-10"] * 15)
    assert len(load_frame(tmp_path, table, keep_rows={"er": "ER+", "ROI": ["gtv1"]}).rows) == 10
