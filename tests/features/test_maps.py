"""Feature maps against PyRadiomics' voxel-based extraction, and against the formulas for whole regions."""

import copy
import logging
import tracemalloc

import numpy as np
import pytest
import SimpleITK as sitk
import yaml
from radiomics import featureextractor
from scipy.spatial.transform import Rotation

import radnest
from radnest.features.extraction import region_features
from radnest.features.firstorder import INTENSITY_FORMULAS
from radnest.features.maps.mapping import FEATURES_WITH_MAPS, MapRecipe, values_of_kernels
from radnest.measuring.local_features import LocalFeature
from radnest.measuring.maps import map_region
from radnest.measuring.scan import prepare
from radnest.protocol.maps import MapSettings
from radnest.protocol.measuring import ExtractionSettings
from radnest.protocol.pyradiomics import from_parameters
from radnest.region import Region
from tests.features.cases import case_of, head

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::RuntimeWarning:radiomics", "ignore:Applying `local_binary_pattern`"
)
TOLERANCE = 1e-6
"""This is an absolute difference, even for an Energy of millions."""


def small_case(shape="lumpy", direction=None):
    voxels, mask, spacing = head(3, shape=(14, 30, 28), spacing=(1.5, 0.9, 1.1), radius=4)
    if shape == "box":  # Every kernel then has a pair of voxels in every direction.
        mask = np.zeros_like(mask)
        mask[5:10, 9:15, 11:18] = True
    if shape == "at the edge":
        voxels, mask = voxels[6:, :15, 14:], mask[6:, :15, 14:]
    if shape == "with a stray voxel":
        mask[3, 20, 9] = True
    return case_of(voxels, mask, spacing, direction)


def their_maps(case, parameters):
    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    extractor = featureextractor.RadiomicsFeatureExtractor(copy.deepcopy(parameters), additionalInfo=False)
    return extractor.execute(case.image, case.mask, voxelBased=True)


def both_maps(case, setting, voxel_setting, classes=FEATURES_WITH_MAPS):
    """Yield each feature's name with radnest's map and PyRadiomics', as arrays."""
    parameters = {"setting": {"binWidth": 25, **setting}, "featureClass": classes}
    protocol = from_parameters(parameters)
    region = prepare(case, protocol).regions["tumour"]
    settings = MapSettings(voxel_setting.get("kernelRadius", 1), voxel_setting.get("maskedKernel", True), 0.0)
    expected = their_maps(case, parameters | {"voxelSetting": {"kernelRadius": 1, **voxel_setting}})
    assert len(expected) == sum(map(len, classes.values()))
    for name, image in expected.items():
        ours = map_region(LocalFeature.named(name), region, protocol, settings).values
        yield name, ours, sitk.GetArrayFromImage(image)


def differing(maps):
    return {
        name for name, ours, theirs in maps if not np.allclose(ours, theirs, 0, TOLERANCE, equal_nan=True)
    }


@pytest.mark.parametrize(
    ("setting", "voxel_setting"),
    [
        ({}, {}),
        ({"binWidth": 40}, {"kernelRadius": 2}),
        ({"binWidth": 60}, {"maskedKernel": False}),
        ({"force2D": True}, {"kernelRadius": 2}),
        ({"force2D": True, "force2Ddimension": 2, "binCount": 9}, {"maskedKernel": False}),
        ({"weightingNorm": "euclidean", "gldm_a": 1, "voxelArrayShift": 30}, {}),
        ({"weightingNorm": "no_weighting", "distances": [1, 2]}, {}),
    ],
    ids=str,
)
def test_every_feature_equals_pyradiomics(setting, voxel_setting):
    maps = list(both_maps(small_case("box"), setting, voxel_setting))
    assert len(maps) == 94
    assert not differing(maps)


@pytest.mark.parametrize("shape", ["lumpy", "at the edge", "with a stray voxel"])
def test_on_an_uneven_outline_only_the_known_artefacts_differ(shape):
    found = differing(both_maps(small_case(shape), {"binWidth": 80}, {}))
    assert found == {"original_glcm_JointAverage", "original_glcm_MCC"}


def test_pyradiomics_agrees_on_those_two_if_it_takes_one_voxel_at_a_time():
    classes = {"glcm": ["JointAverage", "MCC"]}
    assert not differing(both_maps(small_case(), {"binWidth": 40}, {"voxelBatch": 1}, classes))


def test_where_a_direction_has_no_pair_pyradiomics_loses_joint_average_and_all_of_mcc():
    classes = {"glcm": ["JointAverage", "MCC", "SumAverage"]}
    found = {name.split("_")[-1]: pair for name, *pair in both_maps(small_case(), {}, {}, classes)}
    ours, theirs = found["JointAverage"]
    assert np.isnan(theirs).any()
    assert ours[~np.isnan(theirs)] == pytest.approx(theirs[~np.isnan(theirs)])
    assert ours == pytest.approx(found["SumAverage"][1] / 2)  # That is what it is by definition.
    ours, theirs = found["MCC"]
    assert not theirs.any()
    assert 0.9 < ours.max() < 1 + 1e-9


def test_where_busyness_divides_by_zero_pyradiomics_may_divide_by_a_rounding_error():
    ((_, ours, theirs),) = both_maps(small_case(), {"binWidth": 40}, {}, {"ngtdm": ["Busyness"]})
    differs = np.abs(ours - theirs) > TOLERANCE
    assert ours[differs].tolist() == [0]
    assert theirs[differs] > 1e12


def test_with_one_way_pairs_only_pyradiomics_rounding_errors_differ():
    classes = {"glcm": FEATURES_WITH_MAPS["glcm"]}
    maps = list(both_maps(small_case("box"), {"symmetricalGLCM": False, "binWidth": 60}, {}, classes))
    assert differing(maps) <= {"original_glcm_Correlation", "original_glcm_Imc2"}
    for name, ours, theirs in maps:
        differs = np.abs(ours - theirs) > TOLERANCE
        assert differs.sum() < 0.05 * 210, name
        if name.endswith("_Correlation"):
            # A direction without variation counts as 1 by its own rule, but as 0 if rounding hides that.
            directions = 13 * (ours - theirs)[differs]
        else:
            # A direction whose Imc2 is 0 is left out of the mean, if rounding puts it just below.
            directions = 13 * ours[differs] / theirs[differs]
        assert directions == pytest.approx(directions.round(), abs=1e-4), name


@pytest.mark.parametrize(
    "setting",
    [
        {},
        {"normalize": True, "normalizeScale": 100, "resampledPixelSpacing": [1.3, 1.3, 1.3]},
        {"force2D": True},
    ],
    ids=["as stored", "resampled", "in slices"],
)
def test_files_give_pyradiomics_images_for_every_filter(setting, tmp_path):
    case = small_case(direction=Rotation.from_rotvec([0.3, -2.0, 0.5]).as_matrix())
    image_types = [
        "Original",
        "Wavelet",
        "Square",
        "SquareRoot",
        "Logarithm",
        "Exponential",
        "Gradient",
        "LBP2D",
    ]
    parameters = {
        "setting": {"binCount": 12, **setting},
        "imageType": {name: {} for name in image_types} | {"LoG": {"sigma": [1.5]}},
        "featureClass": {"firstorder": ["Variance"], "gldm": ["DependenceEntropy"]},
        "voxelSetting": {"kernelRadius": 2, "initValue": -7.0, "voxelBatch": 500},
    }
    paths = [tmp_path / "scan.nrrd", tmp_path / "mask.nrrd"]
    sitk.WriteImage(case.image, paths[0])
    sitk.WriteImage(case.mask, paths[1])
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(parameters))

    expected = their_maps(case, parameters)
    assert len(expected) >= 24
    for name, theirs in expected.items():
        ours = radnest.feature_map(*paths, feature=name, params=tmp_path / "params.yaml")
        for geometry in ("GetOrigin", "GetSpacing", "GetDirection"):
            assert getattr(ours, geometry)() == pytest.approx(getattr(theirs, geometry)(), abs=1e-6), name
        np.testing.assert_allclose(
            sitk.GetArrayFromImage(ours), sitk.GetArrayFromImage(theirs), 0, 1e-4, err_msg=name
        )


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"symmetric_glcm": False},
        {"bin_width": 0.5},
        {"bin_width": 1e5},
        {"direction_weights": "manhattan"},
    ],
    ids=str,
)
def test_a_kernel_that_covers_the_region_gives_the_regions_own_features(changes):
    """This holds for the features in which PyRadiomics' maps have artefacts too."""
    random = np.random.default_rng(0)
    image = random.normal(500.1, 50, (3, 4, 4))
    mask = random.random(image.shape) < 0.4
    centre = np.zeros_like(mask)
    centre[1, 1, 1] = mask[1, 1, 1] = True
    settings = ExtractionSettings(classes=tuple(FEATURES_WITH_MAPS), only=FEATURES_WITH_MAPS, **changes)
    for name, expected in region_features(Region(image, mask, mask, (2, 1, 1)), settings).items():
        _, feature_class, feature = name.split("_")
        (found,) = values_of_kernels(
            image, mask, centre, MapRecipe(feature_class, feature, 2, (2, 1, 1), settings)
        )
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-7), name


def test_a_changed_formula_changes_both_the_region_and_the_map(monkeypatch):
    monkeypatch.setitem(INTENSITY_FORMULAS, "Mean", lambda sample: 0 * sample.mean + 42)
    image, mask = np.arange(27.0).reshape(3, 3, 3), np.ones((3, 3, 3), bool)
    settings = ExtractionSettings(classes=("firstorder",))
    assert region_features(Region(image, mask, mask, (1, 1, 1)), settings)["original_firstorder_Mean"] == 42
    assert set(
        values_of_kernels(image, mask, mask, MapRecipe("firstorder", "Mean", 1, (1, 1, 1), settings))
    ) == {42}


def test_a_uniform_kernel_has_no_skewness_whatever_rounding_does_to_its_mean():
    image, mask = np.full((4, 4, 4), 0.1), np.ones((4, 4, 4), bool)
    recipe = MapRecipe("firstorder", "Skewness", 1, (1, 1, 1), ExtractionSettings())
    assert not values_of_kernels(image, mask, mask, recipe).any()


@pytest.mark.parametrize(
    "name", ["firstorder_Median", "glcm_Contrast", "glszm_ZoneEntropy", "ngtdm_Strength"]
)
def test_memory_does_not_grow_with_kernels_times_voxels(name):
    image = np.random.default_rng(0).normal(0, 3000, (50, 50, 50))
    mask = np.ones(image.shape, bool)
    tracemalloc.start()
    values_of_kernels(image, mask, mask, MapRecipe(*name.split("_"), 1, (1, 1, 1), ExtractionSettings()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.6 * 27 * image.nbytes
