import pandas as pd

from radnest.study.sharing.study_ids import needs_study_ids, study_ids
from tests.studies import feature_table, table_study


def patients_of(folder, table):
    return table_study(folder, table, {"table.group": "person"})[0].patients()


def test_study_ids_outlast_new_rows_lost_rows_and_other_spellings(tmp_path):
    table = feature_table(30).assign(person=[f"Q{number // 2}" for number in range(30)])
    patients = patients_of(tmp_path / "study", table.iloc[:21])
    assert not needs_study_ids(patients)
    first = study_ids(patients.cohort.rows.index, patients)
    assert len(set(first.values())) == 21
    assert sorted([first["P000"], first["P001"]]) == [first["P000"][:5], first["P000"][:5] + "_2"]

    key = tmp_path / "study/study_ids.csv"
    pd.read_csv(key).to_csv(key, sep=";", index=False, encoding="utf-8-sig")
    patients = patients_of(tmp_path / "study", table.iloc[:1:-1].replace({"P004": "p4"}))
    second = study_ids(patients.cohort.rows.index, patients)
    assert needs_study_ids(patients)
    assert second["p4"] == first["P004"] and second["P010"] == first["P010"]
    assert second["P021"] == first["P020"] + "_2"
    assert len(set(second.values())) == 28 and first["P000"] not in second.values()


def test_study_ids_follow_their_rows_through_a_second_lesion_and_renumbering(tmp_path):
    def codes(table):
        patients = table_study(tmp_path / "study", table)[0].patients()
        return list(study_ids(patients.cohort.rows.index, patients).values())

    table = feature_table(30).assign(lesion=1)
    first = codes(table)
    second_lesion = feature_table(1, seed=1).assign(lesion=2)
    assert codes(pd.concat([table, second_lesion])) == [*first, f"{first[0]}_2"]
    assert codes(table[1:].assign(id=table["id"].to_numpy()[:-1])) == first[1:]
    assert codes(table) == first
