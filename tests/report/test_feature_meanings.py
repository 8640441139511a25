from typing import get_args

import numpy as np
import pytest

from radnest.cohort.columns.derived import DERIVATIONS
from radnest.cohort.columns.template import BEFORE_TREATMENT
from radnest.columns import CLINICAL, feature_parts
from radnest.features.extraction import _ONLY_ON_REQUEST, region_features, settings_for_one_slice
from radnest.features.uptake import uptake_features
from radnest.protocol.measuring import ExtractionSettings, FeatureClass, Filter
from radnest.region import Region
from radnest.report.feature_meanings import _read_words, meaning_of, unit_of


@pytest.fixture(scope="module")
def columns():
    """The name of every feature of every class, and of one class under every filter."""
    z, y, x = np.ogrid[-8:9, -8:9, -8:9]
    ball = z**2 + y**2 + x**2 < 40
    image = np.random.default_rng(0).normal(300, 60, ball.shape)
    region = Region(image, ball, ball, (1.0, 1.0, 1.0))
    one_slice = Region(image[8:9], ball[8:9], ball[8:9], (1.0, 1.0, 1.0))
    classes = [name for name in get_args(FeatureClass) if name != "shape2D"]
    unfiltered = ExtractionSettings(classes=classes, filters=["original"])
    filtered = ExtractionSettings(classes=["firstorder"], filters=get_args(Filter), wavelet_levels=2)
    names = [*region_features(region, unfiltered), *region_features(region, filtered)]
    names += region_features(one_slice, settings_for_one_slice(unfiltered))
    return names + list(uptake_features(image, ball, np.ones(3)))


def test_every_feature_has_a_sentence_of_its_own(columns):
    listed = _read_words()["classes"]
    assert len(set(columns)) > 500
    for column in columns:
        parts = feature_parts(column)
        assert parts.feature in listed[parts.feature_class], column
        assert ("filtered copy" in meaning_of(column)) == (parts.prefix not in ("", "original")), column
    assert {*listed["shape"], *listed["firstorder"]} >= _ONLY_ON_REQUEST


def test_every_sentence_is_whole_and_short_and_has_no_technical_name(columns):
    for column in [*columns, *CLINICAL]:
        meaning = meaning_of(column)
        assert meaning[0].isupper() and meaning.endswith(".") and len(meaning) < 260, column
        assert not set(meaning) & set("_{}"), column


def test_every_clinical_and_derived_predictor_has_a_sentence_of_its_own():
    assert {*CLINICAL, *DERIVATIONS, *BEFORE_TREATMENT} <= set(_read_words()["clinical"])


@pytest.mark.parametrize(
    ("column", "meaning"),
    [
        ("original_firstorder_Mean", "The average brightness of the tumour."),
        ("2d_original_firstorder_Mean", "The average brightness of the tumour's largest slice."),
        (
            "T2_rim_log-sigma-1-5-mm-3D_firstorder_Mean",
            "The average brightness of the rim. The rim is the tissue just outside the outline. Measured on "
            "T2. Here “brightness” is that of a filtered copy of the scan, which brings out edges and spots "
            "at a scale of 1.5 mm.",
        ),
        (
            "wavelet_HHH_firstorder_Maximum",
            "The brightest point in the tumour. Here “brightness” is that of a filtered copy of the scan, "
            "which keeps only fine detail and noise.",
        ),
        ("T1_shape3D_volume_mm3", "The volume of the tumour. Measured on T1."),
        ("original_shape_SurfaceArea_t1c", "The area of the surface of the tumour."),
        ("original_glcm_Unheard", "A measure of the pattern of bright and dark within the tumour."),
        ("Ki-67 {%}", "A value from the study's own sheet."),
    ],
)
def test_the_region_the_sequence_and_the_filter_are_told(column, meaning):
    assert meaning_of(column) == meaning


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        ("CT_original_firstorder_Mean", "HU"),
        ("T1_original_firstorder_Mean", ""),
        ("CT_wavelet-LLL_firstorder_Mean", ""),
        ("CT_original_firstorder_Variance", ""),
        ("T1_original_shape_MeshVolume", "mm³"),
        ("bed_gy", "Gy"),
    ],
)
def test_a_value_has_the_scans_unit_only_if_unfiltered(column, unit):
    assert unit_of(column, {"CT": "HU"}) == unit
