"""An exclusion stays with its patient, and passes to nobody else."""

import os
import shutil

import pandas as pd

from radnest.study.records import exclusions
from tests.studies import feature_table, opened, table_study


def left_out(study):
    return opened(study.folder.path)[0].exclusions().reasons


def test_an_exclusion_does_not_pass_to_whoever_takes_the_deleted_rows_number(tmp_path):
    table = feature_table()
    study, _ = table_study(tmp_path / "study", table)
    study.exclude("P005", "motion")
    study.save()
    table.drop(5).assign(id=table["id"].to_numpy()[:-1]).to_csv(study.table_path, index=False)
    study.run("extract")
    assert left_out(study) == {}
    table.assign(id=table["id"].to_numpy()[::-1]).to_csv(study.table_path, index=False)
    assert left_out(study) == {"P064": "motion"}


def test_one_name_that_two_notebooks_gave_to_two_patients_leaves_both_out(tmp_path):
    table = feature_table().drop(columns="id")
    one, _ = table_study(tmp_path / "study", table)
    one.save()
    other, _ = opened(one.folder.path)
    one.exclude("row-5", "motion")
    table[1:].to_csv(one.table_path, index=False)
    other.exclude("row-5", "withdrew")
    other.save()
    one.save()
    assert left_out(one) == {"row-4": "motion", "row-5": "withdrew"}


def test_a_patient_who_was_entered_twice_stays_out_when_the_other_id_comes_to_count(tmp_path):
    table = feature_table()
    table = pd.concat([table, table[5:6].assign(id="P099")])
    study, _ = table_study(tmp_path / "study", table)
    study.exclude("P005", "withdrew")
    table.replace({"P005": "P105"}).to_csv(study.table_path, index=False)
    assert not {"P099", "P105"} & set(study.patients().included())


def test_taking_one_lesion_back_leaves_out_the_patients_others_even_those_that_are_away(tmp_path):
    table = feature_table(72).assign(id=[f"P{number // 3}" for number in range(72)], lesion=[1, 2, 3] * 24)
    study, _ = table_study(tmp_path / "study", table)
    study.exclude("P0", "withdrew")
    table[1:].to_csv(study.table_path, index=False)
    study.include("P0_2")
    table.to_csv(study.table_path, index=False)
    assert study.exclusions().reasons == {"P0_1": "withdrew", "P0_3": "withdrew"}


def test_without_the_list_of_the_earlier_rows_an_exclusion_is_found_by_its_own_marks(tmp_path):
    table = feature_table().drop(columns="id")
    study, _ = table_study(tmp_path / "study", table)
    study.exclude("row-5", "motion")
    study.save()
    shutil.rmtree(study.folder.path / "work/rows")
    table[2:].to_csv(study.table_path, index=False)
    assert left_out(study) == {"row-3": "motion"}


def test_old_lists_of_rows_are_removed_once_no_exclusion_names_them(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table())
    study.exclude("P005", "motion")
    (first,) = study.folder.path.glob("work/rows/*")
    os.utime(first, (0, 0))
    study.run("extract")
    assert first.exists()
    feature_table()[1:].to_csv(study.table_path, index=False)
    study.run("extract")
    assert not first.exists() and len(list(study.folder.path.glob("work/rows/*"))) == 1


def test_many_exclusions_read_the_sheet_once_and_an_edit_is_seen_at_once(tmp_path, monkeypatch):
    readings = []
    draft_cohort = exclusions.draft_cohort
    monkeypatch.setattr(exclusions, "draft_cohort", lambda *given: readings.append(1) or draft_cohort(*given))
    table = feature_table()
    study, _ = table_study(tmp_path / "study", table)
    for name in table["id"][:30]:
        study.exclude(name, "motion")
    assert len(study.exclusions().reasons) == 30 and len(readings) == 1
    table[10:].to_csv(study.table_path, index=False)
    assert len(study.exclusions().reasons) == 20 and len(readings) == 2
