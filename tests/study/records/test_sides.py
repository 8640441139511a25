"""Nobody changes sides, whatever is done to the sheet, and wherever a run is killed."""

import numpy as np
import pandas as pd
import pytest

from radnest.lessons.published.rerun import copy_under_preset
from radnest.study.records.scorings import read_scorings
from radnest.study.records.split import split_for
from radnest.study.store import folder as folder_module
from tests.studies import feature_table, table_study

ASKED_FOR = {"split.test_share": 0.25}


def place(study):
    """Give each row a side as a run does, and give those of the rows that take part."""
    study.save()
    patients = study.patients()
    split = split_for(patients)
    split.save(patients)
    return split.assignment[patients.included()].tolist()


def resave(study, table, **options):
    table.to_csv(study.table_path, index=False, **options)


def with_lesions():
    table = feature_table(80).assign(id=[f"{number // 2 + 1:03}" for number in range(80)])
    return table.assign(lesion=[1, 2] * 40)


@pytest.mark.parametrize(
    "table", [feature_table(80).assign(id=np.char.zfill(np.arange(80).astype(str), 3)), with_lesions()]
)
def test_saving_005_as_5_makes_no_second_test_set_and_no_second_scoring(tmp_path, table):
    study, _ = table_study(tmp_path / "study", table, ASKED_FOR)
    study.run("train")
    before = study.predictions().assign(id=lambda rows: rows["id"].str.replace(r"^0+(?=\d)", "", regex=True))
    resave(study, table.assign(id=table["id"].astype(int))[::-1], sep=";", decimal=",")
    study.run("train")
    assert study.predictions().set_index("id").to_dict() == before.set_index("id").to_dict()
    assert len(read_scorings(study.patients())) == 1

    resave(study, table, float_format="%.2f")  # These are other data, but the test set is the same.
    study.run("train")
    log = read_scorings(study.patients())
    assert (len(log), log["test_set"].nunique()) == (2, 1)


def test_without_ids_deleting_the_first_row_moves_nobody(tmp_path):
    table = feature_table().drop(columns="id")
    study, _ = table_study(tmp_path / "study", table)
    sides = place(study)
    resave(study, table[1:], float_format="%.2f")
    assert place(study) == sides[1:]
    resave(study, table)
    assert place(study) == sides


def test_without_ids_features_that_were_all_measured_again_keep_their_places(tmp_path):
    table = feature_table().drop(columns="id")
    study, _ = table_study(tmp_path / "study", table)
    sides = place(study)
    study.set({"seed": 99})
    resave(study, feature_table(seed=1).drop(columns="id").assign(y=table["y"]))
    assert place(study) == sides


def test_equal_rows_without_ids_keep_their_sides_by_their_order_and_outcome(tmp_path):
    table = pd.DataFrame({"grade": np.arange(80) % 3, "smoker": np.arange(80) // 40, "y": np.arange(80) % 2})
    study, _ = table_study(tmp_path / "study", table, {"table.predictors": "all"})
    sides = place(study)
    resave(study, table.sort_values("y", kind="stable"))
    assert place(study) == sides[::2] + sides[1::2]


def test_a_patient_who_is_moved_by_hand_takes_along_a_lesion_that_is_away(tmp_path):
    table = with_lesions()
    study, _ = table_study(tmp_path / "study", table, ASKED_FOR)
    side = place(study)[0]
    other_side = {"test": "development", "development": "test"}[side]
    resave(study, table[1:])
    place(study)
    path = study.folder.path / "split.csv"
    path.write_text(path.read_text().replace(f"001_2,{side}", f"001_2,{other_side}"))
    resave(study, table)
    assert place(study)[:2] == [other_side, other_side]


def test_a_split_outlasts_a_run_on_the_wrong_sheet(tmp_path):
    table = feature_table()
    study, _ = table_study(tmp_path / "study", table[:60], ASKED_FOR)
    sides = place(study)
    resave(study, feature_table(seed=1).assign(id=[f"Q{number}" for number in range(70)]))
    place(study)
    resave(study, table[3:])
    assert place(study)[:57] == sides[3:]


@pytest.mark.parametrize("is_the_first_split", [True, False])
@pytest.mark.parametrize("writes", range(8))
def test_a_kill_between_the_writes_of_the_split_moves_nobody(
    tmp_path, monkeypatch, writes, is_the_first_split
):
    table = feature_table().drop(columns="id")
    sides = place(table_study(tmp_path / "undisturbed", table)[0])
    study, _ = table_study(tmp_path / "study", table)
    if not is_the_first_split:
        place(study)
        resave(study, table[1:])
    patients = study.patients()
    write_whole = folder_module.write_whole
    written = []

    def write_until_killed(path, content):
        if len(written) == writes:
            raise KeyboardInterrupt
        written.append(path)
        write_whole(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder_module, "write_whole", write_until_killed)
        split_for(patients).save(patients)
    if is_the_first_split and not written:
        place(study)
    resave(study, table[2:])
    assert place(study) == sides[2:]


def test_another_workflow_spares_the_test_patients_under_their_new_names(tmp_path):
    table = feature_table().drop(columns="id")
    study, _ = table_study(tmp_path / "study", table)
    sides = place(study)
    excluded = sides.index("development", 5)
    study.exclude(f"row-{excluded + 1}", "motion")
    resave(study, table[3:])
    spared = [row for row in range(3, 70) if sides[row] == "development" and row != excluded]
    copy = copy_under_preset(study, "recommended")
    assert copy.patients().included() == [f"row-{row - 2}" for row in spared]
