import ipywidgets as widgets
import pytest

from tests.app.clicking import AppPage
from tests.studies import result
from tests.study.records.test_lesion_rows import LARGE, SMALL, lesion_sheet, lesion_study, two_lesions


def test_proposed_matches_are_corrected_and_confirmed_by_mouse(tmp_path):
    lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet()).save()
    page = AppPage(study_folder=tmp_path / "study")
    assert "proposed from the volumes or the order" in page.text()
    page.press("Prepare the scans")
    assert "Answer the question above first" in page.text()

    larger, smaller = [label for label in page.labels(widgets.Dropdown) if "piece" in label][:2]
    assert [page.picked(larger), page.picked(smaller)] == ["The sheet's lesion 1", "The sheet's lesion 2"]
    page.pick(larger, "The sheet's lesion 2")
    assert page.picked(smaller) == "The sheet's lesion 1"
    page.press("All these matches are right")
    page.press("Prepare the scans")
    assert "4 cases from 2 patients can be used" in page.text()
    volumes = result(page.study, "cohort.csv").set_index("id")["volume_cm3"].to_dict()
    assert volumes == pytest.approx({"P1_1": SMALL, "P1_2": LARGE, "P2_1": LARGE, "P2_2": SMALL})


def test_patients_are_counted_once_and_the_column_that_names_the_lesions_is_asked_for(tmp_path):
    sheet = lesion_sheet(["GTV1", "GTV2"]).rename(columns={"lesion": "Target"})
    masks = {"mask_GTV1": two_lesions(large=0), "mask_GTV2": two_lesions(small=0)}
    lesion_study(tmp_path, masks, sheet, {"scans.structure": ["GTV*"]}).save()
    page = AppPage(study_folder=tmp_path / "study")
    page.go("Outlines")
    assert "GTV1 (2 patients)" in page.labels(widgets.Checkbox)
    page.pick("Lesion's name or number", "Target")
    page.press("Prepare the scans")
    volumes = result(page.study, "cohort.csv").set_index("id")["volume_cm3"]
    assert volumes[["P1_GTV1", "P1_GTV2"]].tolist() == pytest.approx([SMALL, LARGE])
