"""Maps in a study, for the viewer and for the manuscript's figure."""

import shutil

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import radnest
from radnest.imaging.volumes.grids import affine_of, transform_points
from radnest.measuring import maps
from radnest.report.sections.feature_map import feature_map
from radnest.study.feature_maps import map_of, mappable_features
from radnest.study.steps.report import gather_evidence
from radnest.study.steps.train import StudyTraining
from radnest.study.store import measurements
from tests.features.cases import case_of, head
from tests.report.studies import QUICK, words_of
from tests.studies import feature_table, opened, result, table_study

pytestmark = pytest.mark.slow
IDS = [f"Zq{number}" for number in range(30)]
OUTCOMES = {
    "yes or no": {"table.outcome": "y"},
    "time": {"table.outcome": "y", "table.time": "months"},
    "measurement": {"table.outcome": "growth"},
}
SETTINGS = {key: value for key, value in QUICK.items() if key != "model.blend"} | {
    "scans.sequence": "all",
    "preparation.regions": ["tumour", "rim"],
    "extraction.classes": ["shape", "firstorder"],
    "robustness.perturbations": 0,
    "split.test_share": 0,
    "model.baselines": False,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A measured study whose scans are gone, except for a copy of the first patient's."""
    folder = tmp_path_factory.mktemp("maps")
    for number, name in enumerate(IDS):
        voxels, mask, spacing = head(number, (20, 36, 36), (1.5, 1, 1), 5)
        (folder / "scans" / name).mkdir(parents=True)
        for sequence, brighter in {"T1": 0, "T2": 10 * number + 1}.items():
            case = case_of(voxels + np.int16(brighter) * mask, mask, spacing, np.diag([-1, -1, 1]))
            sitk.WriteImage(case.image, folder / "scans" / name / f"{sequence}.nii.gz")
        sitk.WriteImage(case.mask, folder / "scans" / name / "mask.nii.gz")
    noisy = np.arange(30) + np.random.default_rng(0).normal(0, 4, 30)
    sheet = {"id": IDS, "y": (noisy > 12).astype(int), "months": 60 - noisy, "growth": noisy}
    pd.DataFrame(sheet).round(1).to_csv(folder / "sheet.csv", index=False)
    study, _ = opened(folder / "study", SETTINGS | OUTCOMES["yes or no"])
    study.use_table(folder / "sheet.csv")
    study.add_scans(folder / "scans")
    study.run("extract")
    assert mappable_features(study) == {}
    shutil.move(folder / "scans" / IDS[0], folder / "kept")
    shutil.rmtree(folder / "scans")
    return folder


@pytest.fixture(scope="module")
def study(folder):
    study, _ = opened(folder / "study", OUTCOMES["yes or no"])
    study.run("explain")
    return study


def test_the_leading_features_with_maps_come_in_their_order(study):
    offered = mappable_features(study)
    ranked = result(study, "results/delivered_importance.csv")["feature"]
    assert list(offered) == [name for name in ranked if "_shape_" not in name][:6]
    assert all("(intensity, T" in words for words in offered.values())


def test_a_study_of_ready_made_features_has_no_maps(tmp_path):
    table = feature_table().rename(columns={"original_glcm_F0": "original_glcm_Contrast"})
    study, _ = table_study(tmp_path / "study", table)
    study.run("explain")
    assert mappable_features(study) == {}
    with pytest.raises(radnest.InputError, match="no prepared scan"):
        map_of(study, "P000", "original_glcm_Contrast")


@pytest.mark.parametrize("name", ["T2_original_firstorder_Mean", "T1_rim_original_firstorder_Entropy"])
def test_a_stored_patients_map_is_that_of_their_files(study, folder, name):
    found = map_of(study, IDS[0], name)
    expected = radnest.feature_map(folder / "kept", feature=name, sequence="all")
    assert (found.label, found.is_placed, found.kernel_mm) == (name[:2], True, (3, 3, 3))
    np.testing.assert_array_equal(sitk.GetArrayFromImage(found.image), sitk.GetArrayFromImage(expected))
    assert affine_of(found.image) == pytest.approx(affine_of(expected))
    mask = sitk.ReadImage(folder / "kept/mask.nii.gz")
    centre = np.argwhere(sitk.GetArrayFromImage(mask)).mean(axis=0)[::-1]
    assert found.outline_centre_mm == pytest.approx(transform_points(centre, affine_of(mask)))


def test_images_stored_without_a_position_are_placed_by_their_outline(study, monkeypatch):
    name = "T2_rim_original_firstorder_Mean"
    placed = map_of(study, IDS[0], name)
    unpack = measurements.unpack

    def as_stored_earlier(packed):
        state = unpack(packed)
        for part in (state["patch"], *state["regions"].values()):
            del part["affine"]
        return state

    monkeypatch.setattr(measurements, "unpack", as_stored_earlier)
    unplaced = map_of(study, IDS[0], name)
    assert not unplaced.is_placed
    assert unplaced.image.GetOrigin() - unplaced.outline_centre_mm == pytest.approx(
        placed.image.GetOrigin() - placed.outline_centre_mm
    )


@pytest.mark.parametrize(
    ("row_id", "name", "said"),
    [
        ("nobody", "T1_original_firstorder_Mean", "no prepared scan of nobody"),
        (IDS[0], "FLAIR_original_firstorder_Mean", "any of this study's sequences"),
        (IDS[0], "T1_edge_original_firstorder_Mean", "does not measure the edge"),
    ],
)
def test_what_the_study_lacks_is_refused(study, row_id, name, said):
    with pytest.raises(radnest.InputError, match=said):
        map_of(study, row_id, name)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_figure_maps_six_slices_and_names_nobody(folder, tmp_path, kind, monkeypatch):
    study, _ = opened(shutil.copytree(folder / "study", tmp_path / "study"), OUTCOMES[kind])
    study.run("explain")
    evidence = gather_evidence(StudyTraining(study.patients()), study.workers)
    slices_computed = []
    values_of_kernels = maps.values_of_kernels

    def watched(image, counted, centres, recipe):
        slices_computed.append(centres.any(axis=(1, 2)).sum())
        return values_of_kernels(image, counted, centres, recipe)

    monkeypatch.setattr(maps, "values_of_kernels", watched)
    section = feature_map(evidence)
    assert slices_computed == [1] * 6

    (picture,) = section.blocks
    leading = next(iter(mappable_features(study).values()))
    for words in (leading, "3 highest and the 3 lowest", "3 × 3 × 3 voxels", "illustration", "slice of T2"):
        assert words in picture.caption
    assert b" mm" in picture.svg
    assert "Zq" not in words_of(section)
    assert b"<!-- Zq" not in picture.svg
