import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import radnest
from radnest.app.jobs.maps import SceneGrid, map_for_viewer
from radnest.app.jobs.viewing import load_scene
from radnest.app.viewer.scene import Crop
from radnest.extras import can_suggest_outlines
from radnest.study.feature_maps import map_of, mappable_features
from tests.app.clicking import AppPage
from tests.app.viewing import Viewing
from tests.imaging.scan_files import array, blob, dice, grey, placed, save
from tests.study.small_scans import IDS, scan_study, write_patients


def viewer_on(folder, patient="P1"):
    page = AppPage(study_folder=folder)
    page.go("Outlines")
    page.press("Look")
    page.pick("Patient", patient)
    return page


@pytest.fixture
def page(tmp_path):
    scans = write_patients(tmp_path / "scans", IDS)
    save(np.roll(blob(), 1, axis=0), scans / "P2/mask_GTV.nii.gz")
    (scans / "P4/mask_GTV.nii.gz").unlink()
    (scans / "P4/mask_core.nii.gz").unlink()
    scan_study(tmp_path / "study", scans).run("prepare")
    return viewer_on(tmp_path / "study")


def smaller():
    mask = blob()
    mask[np.flatnonzero(mask.any(axis=(1, 2)))[0]] = 0
    return mask


def cohort(page):
    return pd.read_csv(page.folder / "cohort.csv", index_col="id")


def test_each_patient_opens_on_their_own_tumour_with_the_scans_very_values(page):
    for name, mask in [("P1", blob()), ("P2", np.roll(blob(), 1, axis=0))]:
        page.pick("Patient", name)
        viewing = Viewing(page)
        assert page.title == f"The outline of {name}"
        assert np.array_equal(viewing.crop(), mask) and mask[tuple(viewing.scene["start"])]
        for axis in range(3):
            assert np.array_equal(viewing.values(axis=axis), grey(10 * IDS.index(name)))


def test_an_edit_counts_only_once_it_is_accepted_and_can_be_taken_back(page, tmp_path):
    given = {path: path.read_bytes() for path in (tmp_path / "scans").rglob("*.gz")}
    before = cohort(page)
    Viewing(page).draw(smaller())
    page.press("Back to all outlines")
    assert "You have not accepted your changes" in page.text() and not page.study.inputs.drawn
    page.press("Cancel")
    assert np.array_equal(Viewing(page).crop("draft"), smaller())

    Viewing(page).ask("accept")
    assert "This outline was edited by hand in radnest" in page.text()
    assert cohort(page).loc[["P1", "P2"], "outline"].tolist() == ["edited", "given"]
    assert cohort(page).at["P1", "volume_cm3"] == pytest.approx(smaller().sum() * 1.6 / 1000)
    page.press("Download this outline")
    name, content = page.downloaded()
    (tmp_path / name).write_bytes(content)
    assert np.array_equal(array(sitk.ReadImage(tmp_path / name)), smaller())

    page.press("Take it back")
    page.press("Yes, take it back")
    assert np.array_equal(Viewing(page).crop(), blob()) and cohort(page).equals(before)
    assert all(path.read_bytes() == content for path, content in given.items())


def test_a_patient_without_an_outline_takes_part_once_one_is_drawn(page):
    page.pick("Patient", "P4")
    viewing = Viewing(page)
    assert not viewing.crop().any() and cohort(page).at["P4", "status"] == "excluded"
    viewing.accept(blob(), "drawn")
    assert cohort(page).loc["P4", ["status", "outline"]].tolist() == ["included", "drawn"]
    page.press("Back to all outlines")
    assert "4 patients can be used" in page.text() and "drawn outline" in page.text()


def test_what_could_not_be_measured_is_not_accepted_and_the_draft_stays(page):
    viewing = Viewing(page)
    mask = np.zeros_like(blob())
    viewing.accept(mask)
    assert page.tone_of("fewer than 8 voxels") == "problem"
    mask[2, 2:8, 2:8] = 1
    viewing.accept(mask)
    assert page.tone_of("lies in one slice") == "problem"
    mask[5, 2:8, 2:8] = 1
    viewing.accept(mask)
    assert "empty slices between" in page.text() and not page.study.inputs.drawn
    viewing.ask("fill", axis=0)
    assert viewing.crop("result").sum() == 4 * 36


def test_one_stray_click_is_asked_about(page):
    mask = blob()
    mask[-1, -1, -1] = 1
    Viewing(page).accept(mask)
    assert f"1 stray voxel. The smallest piece begins at axial slice {len(mask)}," in page.text()
    assert not page.study.inputs.drawn
    page.press("Accept it in pieces")
    assert cohort(page).at["P1", "outline"] == "edited"


def test_an_edit_cannot_pass_an_exclusion_on_to_another_piece(tmp_path):
    two = np.zeros_like(blob())
    two[2:6, 1:4, 2:8] = two[2:5, 7:10, 2:8] = 1
    scans = write_patients(tmp_path / "scans", IDS, structures=["GTV"])
    save(two, scans / "P1/mask_GTV.nii.gz")
    study = scan_study(tmp_path / "study", scans, {"scans.lesions": "each"})
    study.exclude("P1_2", "not a metastasis")
    study.run("prepare")
    page = AppPage(study_folder=tmp_path / "study")
    page.go("Outlines")
    page.press("Look")
    page.pick("Patient", "P1_1")
    two[4:, :5] = 0
    Viewing(page).accept(two)
    assert page.tone_of("you have left out P1_2") == "problem" and not page.study.inputs.drawn


@pytest.mark.skipif(can_suggest_outlines(), reason="the extra outline is installed")
def test_without_the_extra_no_suggestion_is_offered(page):
    assert "Suggest the outline" not in page.text() and "Brush" in page.text()


def test_once_the_scans_are_deleted_the_prepared_image_is_shown_and_cannot_be_edited(page, tmp_path):
    page.press("Back to all outlines")
    shutil.rmtree(tmp_path / "scans")
    page = viewer_on(page.folder)
    assert "The scans are no longer there" in page.text() and "Edit the outline" not in page.text()
    assert Viewing(page).crop().sum() == blob().sum()
    for path in page.folder.glob("prepared/*.zip"):
        path.write_bytes(b"damaged")
    page.pick("Patient", "P3")
    assert page.tone_of("prepared scan is damaged or gone") == "problem"


def test_a_second_sequence_is_shown_on_the_first_ones_grid_however_it_is_stored(tmp_path):
    scans = write_patients(tmp_path / "scans", IDS)
    save(sitk.DICOMOrient(placed(grey(1).astype(np.float32) / 7), "SAR"), scans / "P1/T2.nii.gz")
    scan_study(tmp_path / "study", scans, {"scans.sequence": ["T1", "T2"]}).run("prepare")
    page = viewer_on(tmp_path / "study")
    for first, other in [("T1", 1), ("T2", 0)]:
        page.pick("Sequence", first)
        viewing = Viewing(page)
        assert viewing.values(other, axis=1) == pytest.approx(grey(1) / 7, abs=0.01)
        assert np.array_equal(viewing.crop(1), blob())


@pytest.mark.slow
def test_a_leading_features_map_lies_on_the_tumour_with_or_without_the_scan(trained_copy):
    page = AppPage(study_folder=trained_copy)
    page.go("Results")
    page.press("Make the figures and the report")
    page.press("See where in a tumour these are high")
    patient = page.picked("Patient")
    feature, words = next(iter(mappable_features(page.study).items()))
    assert page.picked("Map of a leading feature") == words
    viewing = Viewing(page)
    levels = viewing.crop("map")
    assert dice(levels, viewing.crop()) > 0.9

    scan = sitk.ReadImage(
        page.study.patients().joined.files[patient].sources[0].path / patient / "T1C.nii.gz"
    )
    on_scan = array(
        sitk.Resample(
            map_of(page.study, patient, feature).image,
            sitk.DICOMOrient(scan, "LPS"),
            interpolator=sitk.sitkNearestNeighbor,
        )
    )
    assert pd.Series(on_scan[levels > 0]).corr(pd.Series(levels[levels > 0]), "spearman") > 0.99

    files = page.app.workspace.overview().outlines.to_view[patient]
    small = load_scene(None, replace(files, are_gone=True), page.study.protocol.scans, "")
    grid = SceneGrid(small.shape, small.spacing, small.outline, None)
    on_small = map_for_viewer(page.study.workers, trained_copy, patient, feature, grid).levels
    assert np.mean(on_small.voxels == Crop.of(levels).voxels) > 0.95
    page.press("Back to the results")
    assert page.title == "The results"


@pytest.mark.slow
def test_the_methods_say_which_outlines_were_made_here_and_that_it_was_after_training(
    trained_folder, tmp_path
):
    folder = shutil.copytree(trained_folder, tmp_path / "study")
    sides = pd.read_csv(folder / "split.csv")
    page = viewer_on(folder, sides["id"][0])
    assert "Changing an outline now puts its results out of date" in page.text()
    for name, origin in zip(sides["id"], ["edited", "assisted"], strict=False):
        page.pick("Patient", name)
        viewing = Viewing(page)
        viewing.accept(np.roll(viewing.crop(), 1, axis=2), origin)
    study = radnest.Study(folder)
    assert study.is_out_of_date("train")
    study.run()
    methods = " ".join((folder / "report.html").read_text(encoding="utf-8").split())
    assert "A supplied outline was edited by hand in radnest for 1 patient." in methods
    assert "took the place of a supplied one for 1 patient" in methods
    assert "For 1 patient, SAM 2.1" in methods and "segment anything in images" in methods
    assert "For 2 patients, the outline was changed or added after a model had first been trained" in methods
    assert pd.read_csv(folder / "split.csv").equals(sides)
