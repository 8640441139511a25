"""Seeded differential tests against PyRadiomics itself, through parameter files.

They use only synthetic scans, so that every feature class and filter is checked without the public data.
"""

import copy
import logging
from typing import get_args

import numpy as np
import pytest
import scipy.special
from radiomics import featureextractor
from scipy.spatial.transform import Rotation

from radnest.errors import InputError
from radnest.measuring.scan import measure
from radnest.protocol.files import load_preset
from radnest.protocol.measuring import FeatureClass, Filter
from radnest.protocol.pyradiomics import IMAGE_TYPES, from_parameters
from tests.features.cases import assert_same_features, case_of, distances, head

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore:Applying `local_binary_pattern`"
)

RESAMPLED = {"normalize": True, "normalizeScale": 100, "resampledPixelSpacing": [1, 1, 1], "binWidth": 10}
CLASSES = {name: [] for name in ("shape", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")}
POINTWISE = {name: {} for name in ("Square", "SquareRoot", "Logarithm", "Exponential")}
FILTERS = {"Original": {}, "LoG": {"sigma": [1.0, 2.5]}, "Wavelet": {}, "Gradient": {}, **POINTWISE}


def geometry(kind, seed):
    rng = np.random.default_rng(seed)
    spacing = (rng.uniform(2, 4), rng.uniform(0.6, 1.1), rng.uniform(0.6, 1.1))
    spacing = {"ties": (3, 0.5, 0.8), "already 1 mm": (1, 1, 1)}.get(kind, spacing)
    voxels, mask, spacing = head(seed, spacing=spacing, radius=7)
    direction = Rotation.from_rotvec(rng.normal(size=3)).as_matrix() if kind == "oblique" else None
    if kind == "one slice":
        mask[np.arange(len(mask)) != 12] = False
    if kind == "several lesions":
        mask |= distances(mask.shape, spacing, (8, 44, 18)) < 4
    if kind == "at the edge":
        voxels, mask = voxels[11:, :31, 30:], mask[11:, :31, 30:]
    return case_of(voxels, mask, spacing, direction)


def compare(case, parameters):
    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    extractor = featureextractor.RadiomicsFeatureExtractor(copy.deepcopy(parameters), additionalInfo=False)
    expected = {name: float(value) for name, value in extractor.execute(case.image, case.mask).items()}
    assert_same_features(measure(case, from_parameters(parameters)).features, expected)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    "kind", ["anisotropic", "oblique", "one slice", "several lesions", "at the edge", "ties", "already 1 mm"]
)
def test_awkward_geometry(kind, seed):
    compare(geometry(kind, seed), {"setting": RESAMPLED, "imageType": FILTERS})


@pytest.mark.parametrize(
    "setting",
    [
        {"binWidth": 25},
        {"binWidth": 2.5, "voxelArrayShift": 300},
        {"binCount": 16},
        {"resampledPixelSpacing": [1, 1, 1]},
        {"resampledPixelSpacing": [2, 1.5, 0], "interpolator": "sitkLinear"},
        RESAMPLED | {"interpolator": "sitkNearestNeighbor"},
        RESAMPLED | {"interpolator": 9, "resampledPixelSpacing": [2, 2, 2]},
        RESAMPLED | {"removeOutliers": 2.5},
        {"distances": [1, 3]},
        {"distances": [2], "gldm_a": 2},
        {"symmetricalGLCM": False},
        {"weightingNorm": "manhattan"},
        {"weightingNorm": "euclidean"},
        {"weightingNorm": "infinity"},
        {"force2D": True, "force2Ddimension": 1},
        {"force2D": True, "force2Ddimension": 2, "weightingNorm": "no_weighting"},
        {"resegmentRange": [600, 700], "binWidth": 5},
        {"resegmentRange": [0.8], "resegmentMode": "relative"},
        {"resegmentRange": [-2.5, 2.5], "resegmentMode": "sigma", "resegmentShape": True},
    ],
    ids=str,
)
def test_settings(setting):
    compare(geometry("anisotropic", 3), {"setting": setting, "featureClass": CLASSES})


@pytest.mark.parametrize(
    ("setting", "images"),
    [
        ({"binWidth": 25}, FILTERS),
        ({"preCrop": True, "padDistance": 3}, FILTERS),
        (RESAMPLED | {"padDistance": 10}, POINTWISE),
        (RESAMPLED, {"Wavelet": {"level": 2, "start_level": 1, "wavelet": "db2", "binWidth": 200}}),
        (RESAMPLED | {"force2D": True}, {"Wavelet": {}, "LBP2D": {"binWidth": 1}}),
        ({"force2D": True, "force2Ddimension": 2}, {"LBP2D": {"lbp2DMethod": "ror", "lbp2DRadius": 2}}),
        ({"binCount": 20}, {"Gradient": {"gradientUseSpacing": False}, "LoG": {"sigma": [2]}}),
    ],
    ids=lambda value: ",".join(value),
)
def test_filters(setting, images):
    compare(geometry("anisotropic", 4), {"setting": setting, "imageType": images, "featureClass": CLASSES})


@pytest.mark.parametrize(
    "pattern", [{}, {"lbp3DLevels": 3, "lbp3DIcosphereRadius": 2, "lbp3DIcosphereSubdivision": 2}], ids=str
)
def test_the_3d_local_binary_pattern(pattern, monkeypatch):
    pytest.importorskip("trimesh", reason="PyRadiomics needs trimesh for this filter")
    if not hasattr(scipy.special, "sph_harm"):
        # PyRadiomics calls this function, which newer releases of SciPy have replaced.
        def sph_harm(order, degree, azimuth, polar):
            return scipy.special.sph_harm_y(degree, order, np.abs(polar), azimuth)

        monkeypatch.setattr(scipy.special, "sph_harm", sph_harm, raising=False)
    images = {"LBP3D": pattern | {"binWidth": 0.7}}
    compare(geometry("anisotropic", 4), {"setting": RESAMPLED, "imageType": images, "featureClass": CLASSES})


def test_no_class_or_filter_is_left_out_of_these_tests():
    assert {*CLASSES, "shape2D"} == set(get_args(FeatureClass)) - {"fractal", "shape3D"}
    assert {IMAGE_TYPES[name] for name in [*FILTERS, "LBP2D", "LBP3D"]} == set(get_args(Filter))


def test_chosen_features_come_in_the_order_of_the_file():
    classes = {"glcm": ["Idm", "Contrast"], "firstorder": ["StandardDeviation"], "shape": ["Flatness"]}
    compare(geometry("oblique", 5), {"featureClass": classes})


@pytest.mark.parametrize("seed", range(6))
def test_scattered_voxels(seed):
    """Voxels without neighbours, directions without pairs, and gaps among the grey levels."""
    rng = np.random.default_rng(seed)
    voxels = rng.choice([10, 40, 90, 200, 230], (4, 6, 7)).astype(np.int16)
    mask = rng.random(voxels.shape) < [0.12, 0.3, 0.6][seed % 3]
    classes = {name: [] for name in CLASSES if name != "shape"}
    compare(case_of(voxels, mask), {"featureClass": classes})


@pytest.mark.parametrize("seed", range(3))
def test_2d_shape_of_a_ragged_slice(seed):
    rng = np.random.default_rng(seed)
    mask = np.zeros((12, 12, 12), bool)
    mask[4] = rng.random((12, 12)) < 0.6
    case = case_of(rng.normal(size=mask.shape), mask, (2, 0.7, 1.1))
    compare(case, {"setting": {"force2D": True}, "featureClass": {"shape2D": []}})


def test_the_engine_can_be_pyradiomics():
    protocol = (
        load_preset("recommended")
        .changed(
            {
                "preparation.regions": ["tumour", "rim", "2d"],
                "extraction.filters": ["original", "log", "wavelet"],
            }
        )
        .changed({"extraction.log_sigmas_mm": [2]})
    )
    case = case_of(*head(radius=6))
    theirs = measure(case, protocol.changed({"extraction.engine": "pyradiomics"})).features
    ours = measure(case, protocol).features
    assert_same_features(ours, theirs)
    assert ours != theirs


def test_a_filter_that_pyradiomics_drops_is_named(monkeypatch):
    monkeypatch.setattr("radiomics.imageoperations.getLBP3DImage", lambda *args, **kwargs: iter(()))
    protocol = load_preset("recommended").changed(
        {"extraction.engine": "pyradiomics", "extraction.filters": ["lbp3d"]}
    )
    with pytest.raises(InputError, match="no features for the filter LBP3D"):
        measure(case_of(*head()), protocol)
