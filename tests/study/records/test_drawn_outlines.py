"""Outlines that were made in the app, as a study keeps and measures them."""

import shutil

import numpy as np
import pandas as pd
import pytest

import radnest
from radnest.imaging.drawing.opening import open_scan
from radnest.imaging.files.drawings import Drawing
from radnest.imaging.volumes.grids import affine_of
from tests.imaging.dicom_files import FRAME, write_export, write_registration, write_series
from tests.imaging.scan_files import blob, grey, placed, save
from tests.studies import opened
from tests.study.small_scans import IDS, rerun, scan_study, write_patients

VOXEL_CM3 = 1.6 / 1000


def cube():
    mask = np.zeros_like(blob())
    mask[2:5, 3:7, 3:8] = 1
    return mask


def draw(study, name, mask, origin="edited"):
    """Do as the viewer does when an outline is accepted."""
    patients = study.patients()
    files = patients.joined.files[name]
    files = files.lone_scan or files
    settings = patients.protocol.scans
    shown = open_scan(
        *files.sources, settings.of_sequence(settings.labels[0]), files.lesion.name if files.lesion else ""
    )
    affine = affine_of(shown.scan.image)
    drawing = Drawing.of_mask(mask, affine, origin, shown.purpose)
    study.take_back_drawings(shown.drawings, files)
    study.use_drawing(drawing, files, name)
    study.save()
    return drawing


def cohort(study):
    return pd.read_csv(study.folder.path / "cohort.csv", index_col="id")


@pytest.fixture
def study(tmp_path):
    study = scan_study(tmp_path / "study", write_patients(tmp_path / "scans", IDS))
    study.run("extract")
    return study


def test_an_edit_gives_the_features_of_its_mask_and_nobody_else_is_measured_again(study, tmp_path):
    before = study.features().set_index("id")
    draw(study, "P1", cube())
    assert study.is_out_of_date("extract") and set(rerun(study).values()) == {1}
    after = study.features().set_index("id")

    save(cube(), tmp_path / "scans/P1/mask_GTV.nii.gz")
    from_the_file = scan_study(tmp_path / "other", tmp_path / "scans")
    from_the_file.run("extract")
    assert after.equals(from_the_file.features().set_index("id"))
    assert after.drop("P1").equals(before.drop("P1")) and not after.loc["P1"].equals(before.loc["P1"])


def test_an_edit_of_one_structure_does_not_stand_in_for_another(study):
    draw(study, "P1", cube())
    rerun(study, {"scans.structure": ["core"]})
    assert "outline" not in cohort(study) and "is not used" in cohort(study).at["P1", "flags"]
    assert cohort(study).at["P1", "volume_cm3"] == pytest.approx(blob().sum() * VOXEL_CM3)
    rerun(study, {"scans.structure": ["GTV"]})
    assert cohort(study).at["P1", "volume_cm3"] == pytest.approx(60 * VOXEL_CM3)


def test_an_edit_follows_its_files_to_another_name_and_lapses_with_them(study, tmp_path):
    draw(study, "P1", cube())
    scans = tmp_path / "scans"
    for old, new in [("P1", "spare"), ("P2", "P1"), ("spare", "P2")]:
        (scans / old).rename(scans / new)
    study.confirm_ids()
    study.run("prepare")
    assert cohort(study).loc[["P1", "P2"], "outline"].tolist() == ["given", "edited"]

    draw(study, "P2", cube())
    save(np.roll(blob(), 1, axis=1), scans / "P2/mask_GTV.nii.gz")
    study.run("prepare")
    assert "outline" not in cohort(study)
    assert "P2 have changed since an outline was drawn" in " ".join(study.patients().joined.notes)


def test_an_edit_outlasts_a_series_that_is_deleted_or_added_and_a_later_edit_replaces_it(study, tmp_path):
    draw(study, "P1", cube())
    other_series = tmp_path / "scans/P1/T2.nii.gz"
    for change in (lambda: save(grey(99), other_series.with_name("FLAIR.nii.gz")), other_series.unlink):
        change()
        study.run("prepare")
        assert cohort(study).at["P1", "volume_cm3"] == pytest.approx(60 * VOXEL_CM3)
    draw(study, "P1", cube() & np.roll(cube(), 1, axis=2))
    study.run("prepare")
    assert cohort(study).at["P1", "volume_cm3"] == pytest.approx(48 * VOXEL_CM3)


@pytest.mark.parametrize("fault", ["no mask", "an empty mask", "a mask elsewhere", "another structure"])
def test_a_patient_whose_outline_is_unusable_can_be_drawn_and_outlasts_their_files(tmp_path, fault):
    scans = write_patients(tmp_path / "scans", IDS, structures=["GTV"])
    mask = scans / "P1/mask_GTV.nii.gz"
    mask.unlink()
    if fault == "an empty mask":
        save(0 * blob(), mask)
    if fault == "a mask elsewhere":
        save(placed(blob(), origin=(500.0, 0.0, 0.0)), mask)
    if fault == "another structure":
        for name in ("eye", "lens"):
            save(blob(), scans / f"P1/mask_{name}.nii.gz")
    study = scan_study(tmp_path / "study", scans)
    study.run("extract")
    assert cohort(study).at["P1", "status"] == "excluded"

    draw(study, "P1", cube(), "drawn")
    study.run("extract")
    assert cohort(study).loc["P1", ["status", "outline"]].tolist() == ["included", "drawn"]
    features = study.features()
    for gone in (scans / "P1", scans):
        shutil.rmtree(gone)
        assert rerun(study) == {} and study.features().equals(features)


def test_an_edit_stays_when_a_further_mask_gives_its_structure_another_name(tmp_path):
    scans = write_patients(tmp_path / "scans", IDS, structures=[])
    for name in IDS:
        save(blob(), scans / name / "T1_mask.nii.gz")
    study = scan_study(tmp_path / "study", scans, {"scans.structure": []})
    draw(study, "P1", cube())
    save(blob(), scans / "P1/T2_mask.nii.gz")
    for sequence, voxels in [("T1", 60), ("T2", blob().sum())]:
        rerun(study, {"scans.sequence": sequence})
        assert cohort(study).at["P1", "volume_cm3"] == pytest.approx(voxels * VOXEL_CM3)


def test_what_was_drawn_from_nothing_is_of_one_structure_and_outlasts_a_deleted_series(tmp_path):
    scans = write_patients(tmp_path / "scans", IDS)
    for mask in scans.glob("P1/mask*"):
        mask.unlink()
    study = scan_study(tmp_path / "study", scans)
    draw(study, "P1", cube(), "drawn")
    rerun(study, {"scans.structure": ["core"]})
    assert "drawn as GTV, but core is to be measured" in cohort(study).at["P1", "reason"]
    draw(study, "P1", blob(), "drawn")
    (scans / "P1/T2.nii.gz").unlink()
    for structures, voxels in [(["core"], blob().sum()), (["GTV", "TV"], 60)]:
        rerun(study, {"scans.structure": structures})
        assert cohort(study).at["P1", "volume_cm3"] == pytest.approx(voxels * VOXEL_CM3)


def test_a_drawing_comes_from_its_spare_copy_if_its_file_is_cut_short_or_overwritten(study):
    drawing = draw(study, "P1", cube())
    (path,) = study.folder.path.glob("outlines/*.nii.gz")
    for content in (drawing.content[:30], save(blob(), path.with_name("other.nii.gz")).read_bytes()):
        path.write_bytes(content)
        assert study.patients().joined.files["P1"].drawings == (drawing,)
    shutil.rmtree(study.folder.path / "work/spare/outlines")
    study.run("prepare")
    assert "made in radnest is damaged or gone" in cohort(study).at["P1", "reason"]


def test_a_downloaded_outline_still_says_how_it_was_made(study, tmp_path):
    (tmp_path / "scans/P2/mask_GTV.nii.gz").write_bytes(draw(study, "P1", cube(), "assisted").content)
    study.run("prepare")
    assert cohort(study)["outline"].tolist() == ["assisted", "assisted", "given", "given"]


def test_of_several_named_lesions_only_the_edited_one_changes(tmp_path):
    scans = write_patients(tmp_path / "scans", IDS, structures=[])
    for name in IDS:
        save(cube(), scans / name / "mask_A.nii.gz")
        save(np.roll(cube(), 5, axis=1), scans / name / "mask_B.nii.gz")
    study = scan_study(tmp_path / "study", scans, {"scans.structure": ["A", "B"], "scans.lesions": "each"})
    study.run("prepare")
    settings = study.protocol.scans
    shown = open_scan(*study.patients().joined.files["P1_A"].sources, settings)  # As for a new patient.
    assert shown.lesion_names == ("A", "B") and np.array_equal(shown.mask, cube())
    thinner = cube()
    thinner[2] = 0
    draw(study, "P1_A", thinner)
    study.run("prepare")
    rows = cohort(study).loc[["P1_A", "P1_B"]]
    assert rows["outline"].tolist() == ["edited", "given"]
    assert rows["volume_cm3"].tolist() == pytest.approx([40 * VOXEL_CM3, 60 * VOXEL_CM3])


def test_an_edit_reaches_a_sequence_in_another_frame_by_the_exports_registration(tmp_path):
    for name in ("P1", "P2"):
        folder = tmp_path / "scans" / name
        write_export(folder, SeriesDescription="T1")
        moved = placed(grey(IDS.index(name)), origin=(-11.0 + 100, 7.0, 30.0))
        write_series(folder / "T2", moved, SeriesDescription="T2", FrameOfReferenceUID="1.2.9")
        shift = np.eye(4)
        shift[0, 3] = 100
        write_registration(folder / "reg.dcm", FRAME, "1.2.9", shift)
    study, _ = opened(tmp_path / "study", {"table.outcome": "y", "scans.sequence": ["T1", "T2"]})
    study.use_table(pd.DataFrame({"id": ["P1", "P2"], "y": [0, 1]}))
    study.add_scans(tmp_path / "scans")
    draw(study, "P1", cube())
    study.run("prepare")
    patch = radnest.Study(study.folder.path).patients().images("P1", "T2").patch
    assert sorted(patch.scan[patch.tumour]) == sorted(grey(0)[cube() > 0])
