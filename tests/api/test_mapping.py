"""`radnest.feature_map` and the command `map`."""

import numpy as np
import pytest
import SimpleITK as sitk
from typer.testing import CliRunner

import radnest
from radnest.cli import app
from tests.features.cases import case_of, head
from tests.studies import every_file
from tests.studies import radnest as command

CONTRAST = "original_glcm_Contrast"


@pytest.fixture
def files(tmp_path):
    case = case_of(*head(radius=6))
    (tmp_path / "patient").mkdir()
    paths = tmp_path / "patient/T1.nii.gz", tmp_path / "patient/mask.nii.gz"
    sitk.WriteImage(case.image, paths[0])
    sitk.WriteImage(case.mask, paths[1])
    return paths


def values(image):
    return sitk.GetArrayFromImage(image)


def refusal(*words):
    error = CliRunner().invoke(app, ["map", *map(str, words)]).exception
    assert isinstance(error, radnest.InputError)
    return str(error)


def test_the_command_writes_what_the_function_gives(files, tmp_path):
    name = "rim_wavelet-LLH_glrlm_RunEntropy"
    options = ["--kernel-radius", 2, "--structure", 1, "--set", "extraction.bin_width=7"]
    run = command("map", *files, "--feature", name, "--out", tmp_path / "map.nrrd", *options)
    assert run.returncode == 0, run.stderr
    assert "kernel of 5 × 5 × 5" in run.stderr
    expected = radnest.feature_map(
        *files, feature=name, kernel_radius=2, settings={"extraction.bin_width": 7}
    )
    written = sitk.ReadImage(tmp_path / "map.nrrd")
    np.testing.assert_array_equal(values(written), values(expected))
    assert written.GetOrigin() == pytest.approx(expected.GetOrigin())
    assert np.isnan(values(written)[0, 0, 0])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["map.nrrd", "patient"]


@pytest.mark.parametrize(
    "image", ["original", "2d_original", "edge_original", "log-sigma-2-mm-3D", "lbp-3D-k"]
)
def test_a_map_is_made_from_the_voxels_that_are_measured(files, image):
    settings = {
        "preparation.regions": ["tumour", "2d", "edge"],
        "extraction.classes": ["firstorder"],
        "extraction.filters": ["original", "log", "lbp3d"] if "-" in image else ["original"],
        "extraction.log_sigmas_mm": [2],
    }
    name = f"{image}_firstorder_Maximum"
    assert np.nanmax(values(radnest.feature_map(*files, feature=name))) == pytest.approx(
        radnest.measure(*files, settings=settings)[name]
    )


@pytest.mark.parametrize(
    ("section", "outside"), [("{}", 0), ("{initValue: nan}", np.nan), ("{initValue: 3}", 3)]
)
def test_a_parameter_file_says_what_lies_outside(files, tmp_path, section, outside):
    (tmp_path / "p.yaml").write_text(f"voxelSetting: {section}\nsetting: {{binWidth: 5}}")
    mapped = values(radnest.feature_map(*files, feature=CONTRAST, params=tmp_path / "p.yaml"))
    np.testing.assert_equal(mapped[0, 0, 0], outside)
    assert CONTRAST in radnest.measure(*files, params=tmp_path / "p.yaml")


def test_a_name_picks_one_of_several_sequences(files):
    folder = files[0].parent
    sitk.WriteImage(sitk.ReadImage(files[0]) * -1, folder / "T2.nii.gz")
    options = {"sequence": "all", "modality": "map"}
    first = radnest.feature_map(folder, feature="T1_original_firstorder_Mean", **options)
    second = radnest.feature_map(folder, feature="T2_original_firstorder_Mean", **options)
    np.testing.assert_allclose(values(first), -values(second), rtol=1e-5)
    with pytest.raises(radnest.InputError, match="The sequences are T1 and T2"):
        radnest.feature_map(folder, feature=CONTRAST, **options)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("original_shape_Sphericity", "has no map, because it describes the tumour as a whole"),
        ("binROI3D_Db_D", "has no map"),
        ("original_glcm_Contrats", "Did you mean original_glcm_Contrast?"),
        ("wavelet-LLH_GLCM_contrast", "Did you mean wavelet-LLH_glcm_Contrast?"),
        ("age", "There is no feature called age. A name has the form"),
        ("glcm_Contrast", "does not name an image"),
        ("orignal_glcm_Contrast", "does not name an image"),
        ("wavelet2-LLH_glcm_Contrast", "make no image called wavelet2-LLH"),
        ("log-sigma-0-mm-3D_glcm_Contrast", "no width"),
        ("T2_original_glcm_Contrast", "only one is measured"),
    ],
)
def test_a_name_without_a_map_is_explained(files, tmp_path, name, said):
    assert said in refusal(*files, "--feature", name, "--out", tmp_path / "map.nrrd")
    assert not (tmp_path / "map.nrrd").exists()


def test_settings_that_cannot_be_followed_are_refused(files, tmp_path):
    (tmp_path / "p.yaml").write_text("setting: {binWidth: 5}")
    words = [*files, "--out", tmp_path / "map.nrrd", "--feature"]
    assert "Add Wavelet under" in refusal(*words, "wavelet-LLH_glcm_Id", "--params", tmp_path / "p.yaml")
    assert "radius cannot be 0" in refusal(*words, CONTRAST, "--kernel-radius", 0)


def test_no_input_is_overwritten(files, tmp_path):
    scan, mask = files
    (tmp_path / "link.nii.gz").symlink_to(mask)
    (tmp_path / "same").symlink_to(scan.parent)
    before = every_file(scan.parent)
    for out in (scan, mask, tmp_path / "link.nii.gz", tmp_path / "same/../patient/T1.nii.gz"):
        assert "never changed" in refusal(scan, mask, "--feature", CONTRAST, "--out", out)
    for out in (scan, tmp_path / "same/map.nrrd"):
        assert "among the input files" in refusal(scan.parent, "--feature", CONTRAST, "--out", out)
    assert every_file(scan.parent) == before


def test_a_place_that_cannot_be_written_is_refused(files, tmp_path):
    assert "ends in .nii.gz" in refusal(*files, "--feature", CONTRAST, "--out", tmp_path / "map.mhd")
    assert "no folder" in refusal(*files, "--feature", CONTRAST, "--out", tmp_path / "absent/map.nii")
