import shutil

import ipywidgets as widgets
import pandas as pd
import pytest

from tests.app.clicking import AppPage
from tests.studies import result
from tests.study.records.test_lesion_rows import LARGE, SMALL, lesion_sheet, lesion_study, two_lesions

LARGER = f"A lesion of {LARGE:.3g} cm³"
SMALLER = f"A lesion of {SMALL:.3g} cm³"


def test_proposed_matches_are_corrected_and_confirmed_by_mouse(tmp_path):
    lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet()).save()
    page = AppPage(study_folder=tmp_path / "study")
    assert "only a guess" in page.text()
    page.press("Prepare the scans")
    assert "Answer the question above first" in page.text()

    assert "piece" not in page.everything_shown()
    assert page.markup().count('aria-label="Axial slice') == 4
    assert [page.picked(LARGER), page.picked(SMALLER)] == ["P1_1", "P1_2"]
    page.pick(LARGER, "P1_2")
    assert page.picked(SMALLER) == "P1_1"
    page.press("These matches are right: P1")
    assert accepted(page) == ["P1"]
    page.press("I have checked the guess for P2")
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


def accepted(page):
    return [match.patient for match in page.study.patients().joined.lesion_matches if match.is_accepted]


def test_only_the_patients_on_the_screen_are_confirmed_and_a_match_can_be_changed_later(tmp_path):
    names = [f"P{number}" for number in range(1, 7)]
    sheet = pd.DataFrame({"id": sorted(names * 2), "lesion": [1, 2] * 6, "y": [0, 1] * 6})
    lesion_study(
        tmp_path, {"mask": two_lesions()}, sheet.assign(initial_volume_cm3=[LARGE, SMALL] * 6)
    ).save()
    page = AppPage(study_folder=tmp_path / "study")
    page.press("These matches are right")
    assert accepted(page) == names[:4]
    page.press("These matches are right: P5 and P6")
    assert accepted(page) == names and "Which lesion is which row?" not in page.text()

    page.press("Check the matches again")
    assert accepted(page) == names
    page.pick(LARGER, "P2_2", nth=1)
    assert "P2" not in accepted(page)
    page.press("These matches are right: P2")
    page.press("Close")
    page.press("Prepare the scans")
    volumes = result(page.study, "cohort.csv").set_index("id")["volume_cm3"]
    assert volumes[["P1_1", "P2_1"]].tolist() == pytest.approx([LARGE, SMALL])

    shutil.rmtree(tmp_path / "scans")
    page = AppPage(study_folder=tmp_path / "study")
    page.go("Outlines")
    page.press("Check the matches again")
    assert "there are no pictures" in page.text() and page.picked(LARGER, nth=1).startswith("P2_2")


def test_a_correction_is_not_lost_if_confirm_is_pressed_before_the_screen_has_caught_up(tmp_path):
    lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet()).save()
    page = AppPage(study_folder=tmp_path / "study")
    confirm = next(part for part in page.parts() if part.label.startswith("I have checked"))
    page.pick(LARGER, "P1_2")
    confirm.act()
    first, _ = page.study.patients().joined.lesion_matches
    assert first.is_accepted and list(first.labels.values()) == ["2", "1"]


def test_a_row_is_offered_with_its_volume_and_place_and_a_misfit_is_pointed_out(tmp_path):
    sheet = lesion_sheet(volumes=[SMALL, LARGE]).assign(Location=["Left frontal", "Pons"] * 2)
    lesion_study(tmp_path, {"mask": two_lesions()}, sheet).save()
    page = AppPage(study_folder=tmp_path / "study")
    assert page.picked(LARGER) == f"P1_2 (sheet: {LARGE:.3g} cm³, Pons)"
    assert "far from this outline's" not in page.text() and "much the same size" not in page.text()
    page.pick(LARGER, "P1_1")
    assert page.text().count("far from this outline's") == 2


def test_volumes_that_fit_either_way_are_said_not_to_settle_it(tmp_path):
    mask = two_lesions(large=0)
    mask[3:7, 12:16, 10:15] = 1
    lesion_study(tmp_path, {"mask": mask}, lesion_sheet(volumes=[SMALL, 1.2 * SMALL])).save()
    assert "much the same size" in AppPage(study_folder=tmp_path / "study").text()


def test_rows_that_nothing_tells_apart_get_no_number_that_could_pass_for_a_lesions(tmp_path):
    sheet = pd.DataFrame({"id": ["P1", "P1", "P2", "P3"], "age": [50, 51, 60, 70], "y": [0, 1, 1, 0]})
    lesion_study(tmp_path, {"mask": two_lesions()}, sheet, {"scans.lesions": "together"}).save()
    page = AppPage(study_folder=tmp_path / "study")
    page.go("Outlines")
    assert "without a scan: P1 (2 rows)." in page.text()
    assert page.app.workspace.overview().pairs["ID"].tolist().count("P1") >= 2


def named_by_place(tmp_path, changes=None):
    sheet = lesion_sheet().assign(Site=["L parietal", "R frontal"] * 2, **{"Max diam (mm)": [9, 6] * 2})
    masks = {"mask_GTV Rt frontal": two_lesions(small=0), "mask_GTV Left parietal": two_lesions(large=0)}
    masks["mask_Brainstem"] = two_lesions()
    lesion_study(tmp_path, masks, sheet, changes).save()
    return AppPage(study_folder=tmp_path / "study")


def test_lesions_that_are_named_by_their_place_are_ticked_at_once_and_matched_by_it(tmp_path):
    page = named_by_place(tmp_path, {"scans.structure": []})
    assert "Files were found for 4 of the sheet's 4 rows" in page.text() and "0 of them" not in page.text()
    page.tick("GTV Rt frontal")
    assert "Named like a lesion, but not ticked: GTV Left parietal." in page.text()
    page.press("Tick all 2 that begin with GTV")
    assert not page.is_ticked("Brainstem") and "Matched by the places" in page.text()
    assert page.picked("GTV Rt frontal") == "P1_2 (sheet: R frontal, Max diam (mm) 6)"


def test_a_tick_is_not_lost_to_the_next_before_the_screen_has_caught_up(tmp_path):
    page = named_by_place(tmp_path, {"scans.structure": []})
    for part in [part for part in page.parts() if part.kind == "tick" and part.label.startswith("GTV")]:
        part.act(True)
    assert sorted(page.study.protocol.scans.structure) == ["GTV Left parietal", "GTV Rt frontal"]


def test_corrected_matches_are_not_taken_for_ids_that_have_slipped(tmp_path):
    names = [f"P{number}" for number in range(1, 9)]
    sheet = pd.DataFrame({"id": sorted(names * 2), "lesion": [1, 2] * 8, "y": [0, 1] * 8})
    sheet = sheet.assign(
        age=[40 + 5 * (row // 2) for row in range(16)], dose=[15 + row / 3 for row in range(16)]
    )
    lesion_study(tmp_path, {"mask": two_lesions()}, sheet, {"table.predictors": ["dose"]}).save()
    page = AppPage(study_folder=tmp_path / "study")
    for name in names:
        page.press(f"I have checked the guess for {name}")
    page.press("Prepare the scans")
    page.press("Check the matches again")
    for nth, name in enumerate(names[:4]):
        page.pick(LARGER, f"{name}_2", nth)
    page.press("These matches are right")
    assert accepted(page) == names and "another ID had" not in page.text()
