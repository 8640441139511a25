import io
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from radnest.study.sharing.bundle import write_bundle
from tests.app.clicking import AppPage, new_study
from tests.studies import every_file, feature_table, opened
from tests.study.small_scans import IDS, write_patients

PDF = b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog, /Pages 2 0 R >>\nendobj\nxref, 0, 1\ntrailer, 2, 3\n%%EOF\n"


@pytest.fixture
def sheet():
    pd.DataFrame({"id": IDS, "age": [50, 61, 72, 43], "y": [0, 1, 0, 1]}).to_csv("sheet.csv", index=False)
    return Path("sheet.csv")


def batch(name, ids):
    return write_patients(Path(name), ids, ["T1"], ["GTV"])


def uploaded(page):
    return sorted(path.name for path in (page.folder / "uploads").glob("upload-*/*"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("paper.pdf", PDF),
        ("paper.csv", PDF),
        ("paper.xlsx", PDF),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + random.Random(0).randbytes(2000)),
        ("notes.txt", b"Ask about the doses.\nAnd the dates.\n"),
        ("empty.csv", b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_sheet_is_refused_and_deleted(name, content):
    Path(name).write_bytes(content)
    page = new_study(name)
    assert page.tone_of(name) == "problem"
    assert page.study.inputs.table is None and uploaded(page) == []
    page.press("Continue")
    assert "Add the sheet of patients first" in page.text() and page.steps()["Files"] == "open"


def test_a_refused_file_leaves_the_sheet_that_it_was_to_replace(sheet):
    Path("paper.pdf").write_bytes(PDF)
    page = new_study(sheet)
    page.press("Replace")
    page.drop("sheet", "paper.pdf")
    assert page.tone_of("sheet.csv 4 rows and 3 columns") == "good" and uploaded(page) == ["sheet.csv"]


def test_a_corrected_sheet_replaces_the_first_and_keeps_the_choices(sheet):
    page = new_study(sheet, outcome="y")
    pd.read_csv(sheet).assign(age=[1, 2, 3, 4]).to_csv("corrected.csv", index=False)
    page.press("Replace")
    page.drop("sheet", "corrected.csv")
    assert uploaded(page) == ["corrected.csv"] and page.study.protocol.table.outcome == "y"
    assert page.study.draft().predictors["age"].tolist() == [1, 2, 3, 4]


def test_the_sheet_is_taken_out_only_after_a_question(sheet):
    page = new_study(sheet)
    page.press("Take out")
    assert "Your choices of columns and outcome go with it" in page.text()
    page.press("Cancel")
    assert page.study.inputs.table
    page.press("Take out")
    page.press("Take the sheet out")
    assert page.study.inputs.table is None and uploaded(page) == [] and sheet.is_file()


def test_a_wrong_file_of_volumes_is_not_green_and_can_be_taken_out(sheet):
    Path("rota.csv").write_text("Day,Doctor\nMonday,A\nTuesday,B\n")
    page = new_study(sheet)
    page.press("More options")
    page.drop("volumes", "rota.csv")
    assert page.tone_of("rota.csv") != "good"
    page.press("Take out", 1)
    page.press("Take the sheet out")
    assert page.study.inputs.volumes is None and uploaded(page) == ["sheet.csv"]


def test_the_template_can_be_downloaded():
    page = new_study()
    page.press("No sheet yet?")
    assert "id" in pd.read_excel(io.BytesIO(page.downloaded()[1])).columns


def test_two_batches_of_one_name_are_told_apart_and_taken_out_after_a_question(sheet):
    page = new_study(sheet, batch("first/scans", IDS[:3]), outcome="y")
    page.drop("scans", batch("second/scans", IDS[3:]))
    for line in ("Batch 1: scans 3 patients", "Batch 2: scans 1 patient"):
        assert re.search(rf"{line} with a scan and an outline · added on \d+ \w+ 20\d\d at", page.text())
    assert "4 of them have a scan and an outline" in page.text()

    page.press("Take out", 1)
    assert "Take “Batch 1: scans” out of the study?" in page.text() and "copy is deleted" in page.text()
    assert len(page.study.inputs.scans) == 2
    page.press("Take the batch out")
    assert [path.name for path in page.folder.glob("uploads/*/scans/*")] == ["P4"]
    assert "Batch 1: scans 1 patient" in page.text() and "Batch 2" not in page.text()


def test_a_batch_replaces_a_patients_files_only_if_the_user_says_so(sheet):
    page = new_study(sheet, batch("first", IDS), outcome="y")
    again = write_patients(Path("again"), ["P2"], ["T1"], ["redrawn", "core"])
    page.drop("scans", again)
    assert "has scans of 1 patient in this batch already: P2" in page.text()
    page.press("Cancel")
    assert len(page.study.inputs.scans) == 1 and "again Uploaded, but not in the study" in page.text()
    page.press("Add as scans")
    page.press("Use the new files")
    assert "redrawn" in page.study.patients().joined.files["P2"].structures


def test_a_folder_without_scans_is_refused(sheet):
    Path("letters").mkdir()
    Path("letters/paper.pdf").write_bytes(PDF)
    page = new_study(sheet, "letters")
    assert page.tone_of("No scans were found in paper.pdf") == "problem"
    assert not page.study.inputs.scans and uploaded(page) == ["sheet.csv"]


def test_files_that_were_picked_where_they_lie_are_never_changed(sheet):
    scans = batch("scans", IDS)
    before = every_file(scans)
    page = new_study(sheet, outcome="y")
    page.press("Or pick from this computer")
    page.pick("Open a folder", "▸ scans")
    page.press("Use this whole folder")
    page.press("Take out", 1)
    assert "deleted" not in page.text()
    page.press("Take the batch out")
    assert not page.study.inputs.scans and every_file(scans) == before


def test_a_colleagues_bundle_gives_their_settings_after_a_question(reported):
    theirs, _ = opened(reported)
    feature_table(seed=1).to_csv("mine.csv", index=False)
    page = new_study("mine.csv")
    page.press("More options")
    page.drop("protocol", write_bundle(theirs))
    assert page.study.protocol.table.outcome is None
    page.press("Use their settings")
    assert page.study.protocol == theirs.protocol.changed({"table.proposed": {}})


def test_a_batch_that_was_taken_out_does_not_come_back_with_another_of_its_name(sheet):
    page = new_study(sheet, batch("wrong/scans", IDS[:2]), outcome="y")
    page.press("Take out", 1)
    page.press("Take the batch out")
    page.drop("scans", batch("right/scans", IDS[2:]))
    assert list(page.study.patients().joined.files) == list(IDS[2:])


def test_an_upload_that_was_not_added_is_kept_until_it_is_deleted(sheet):
    page = new_study(sheet, batch("first", IDS), outcome="y")
    page.drop("scans", write_patients(Path("again"), IDS, ["T1"], ["redrawn", "core"]))
    page.press("More options")
    assert uploaded(page) == ["again", "first", "sheet.csv"]
    page.press("Delete")
    page.press("Delete it")
    assert uploaded(page) == ["first", "sheet.csv"]


def test_a_study_whose_sheet_is_lost_opens_and_takes_it_again(sheet):
    folder = new_study(sheet, outcome="y").folder
    shutil.rmtree(folder / "uploads")
    shutil.rmtree(folder / "work/sheets")
    page = AppPage()
    assert "is no longer there" in page.text() and page.steps()["Files"] == "attention"
    page.press("Replace")
    page.drop("sheet", sheet)
    assert page.steps()["Files"] == "done" and page.study.protocol.table.outcome == "y"


def test_confirming_shifted_ids_holds_for_that_sheet_alone(trained_copy, small_cohort):
    table = pd.read_csv(small_cohort.table, dtype=str)
    page = AppPage(study_folder=trained_copy)
    for shift in (1, 2):
        table.assign(id=np.roll(table["id"], shift)).to_csv("shifted.csv", index=False)
        page.go("Files")
        page.press("Replace")
        page.drop("sheet", "shifted.csv")
        page.go("Outlines")
        page.press("The IDs are right as they are now")
        assert "The IDs are right as they are now" not in page.labels()


def test_one_of_the_things_dropped_together_is_taken_out_and_later_batches_keep_their_say(sheet):
    batch("first", IDS[:3])
    Path("letter.pdf").write_bytes(PDF)
    page = new_study(sheet, outcome="y")
    page.drop("scans", *Path("first").iterdir(), "letter.pdf")
    assert "not used, being neither scan nor outline: letter.pdf" in page.text()
    page.drop("scans", write_patients(Path("corrected"), IDS[:1], ["T1"], ["GTV", "core"]))
    assert "series: T1; structures: GTV and core" in page.text()
    page.press("Use the new files")
    page.press("The files of batch 1")
    page.press("Take out", nth=3)
    assert f"Take {IDS[1]} out of batch 1?" in page.text()
    page.press("Take it out")

    study = page.study
    files = study.patients_of(study.draft()).joined.files
    assert sorted(files) == [IDS[0], IDS[2]] and "corrected" in str(files[IDS[0]].sources[0].path)
    assert not list(page.folder.rglob(IDS[1])) and "Uploaded, but not in the study" not in page.text()
    assert page.text().count("added on") == 2


@pytest.mark.parametrize("ids", [["A1", "A2", "A3", "A4"], [IDS[0], "A2", "A3", "A4"]])
def test_the_wrong_sheet_is_suspected_when_few_ids_match(ids):
    pd.DataFrame({"id": ids, "age": [50, 61, 72, 43], "y": [0, 1, 0, 1]}).to_csv("other.csv", index=False)
    page = new_study("other.csv", batch("scans", IDS), outcome="y")
    assert page.tone_of("Is this the sheet for these scans?") == "doubt"


def test_another_column_for_the_id_is_chosen_where_no_id_matches():
    pd.DataFrame({"id": ["X1", "X2", "X3", "X4"], "Code": IDS, "y": [0, 1, 0, 1]}).to_csv(
        "sheet.csv", index=False
    )
    page = new_study("sheet.csv", batch("scans", IDS), outcome="y")
    assert "No ID in the sheet matches a scan" in page.text()
    page.pick("Patient ID", "Code")
    assert "4 of them have a scan and an outline" in page.text()


def test_a_patients_earlier_files_can_be_kept_and_the_choice_changed(sheet):
    def folder_of_the_first():
        study = page.study
        files = study.patients_of(study.draft()).joined.files
        assert sorted(files) == IDS[:3]
        return files[IDS[0]].sources[0].path.name

    page = new_study(sheet, batch("planning", IDS[:2]), outcome="y")
    page.drop("scans", write_patients(Path("later"), [IDS[0], IDS[2]], ["T1", "T2"], ["GTV"]))
    page.press("Keep the earlier files")
    assert folder_of_the_first() == "planning"
    assert f"another batch's files are used for {IDS[0]}" in page.text()
    page.press("Use this batch's files")
    assert folder_of_the_first() == "later"


def test_a_row_that_was_pasted_twice_and_a_copy_of_a_patients_files_raise_no_alarm(sheet):
    pd.read_csv(sheet).iloc[[0, 1, 2, 3, 1]].to_csv(sheet, index=False)
    page = new_study(sheet, batch("first", IDS[:3]), outcome="y")
    page.drop("scans", batch("second", IDS[2:]))
    assert len(page.study.inputs.scans) == 2 and "without a scan" not in page.text()
    assert page.tone_of(f"In the sheet twice, and counted once: {IDS[1]}.") == "good"
