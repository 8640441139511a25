import numpy as np
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.preparation.bias import correct_bias_field
from radnest.measuring.scan import measure
from radnest.protocol.files import load_preset
from tests.features.cases import case_of, distances

SHAPE, SPACING = (40, 60, 60), np.array([3.0, 2.0, 2.0])


def planted_field(shape):
    z, y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in shape), indexing="ij")
    return np.exp(0.25 * x - 0.15 * y + 0.2 * z**2)


def tissues():
    radius = distances(SHAPE, SPACING)
    layers = np.select([radius < 12, radius < 35, radius < 55], [900, 600, 400], 0)
    return layers + np.abs(np.random.default_rng(0).normal(0, 8, SHAPE)), radius


def test_recovers_a_planted_field():
    clean, radius = tissues()
    field, body = planted_field(SHAPE), radius < 55
    found = np.log(clean * field / correct_bias_field(clean * field, SPACING, 6))[body]
    assert np.corrcoef(found, np.log(field[body]))[0, 1] > 0.99
    assert np.std(found - np.log(field[body])) < 0.1 * np.log(field[body]).std()


@pytest.mark.slow
def test_removes_most_of_a_field_planted_in_a_real_scan(shared):
    image = sitk.ReadImage(shared / "data" / "pyradiomics" / "brain1_image.nrrd")
    scan, spacing = sitk.GetArrayFromImage(image), np.array(image.GetSpacing()[::-1])
    field, body = planted_field(scan.shape), scan > scan.mean()
    left = np.log(
        correct_bias_field(scan * field, spacing, 6)[body] / correct_bias_field(scan, spacing, 6)[body]
    )
    assert left.std() < 0.25 * np.log(field[body]).std()


def test_features_recover_and_depend_on_neither_threads_nor_padding():
    clean, radius = tissues()
    biased, mask = clean * planted_field(SHAPE), radius < 10
    plain = load_preset("recommended").changed({"extraction.classes": ["firstorder"]})
    with_n4 = plain.changed({"preparation.bias_correction": True})

    def variance(voxels, protocol, padding=0):
        case = case_of(np.pad(voxels, padding), np.pad(mask, padding), SPACING)
        return measure(case, protocol).features["original_firstorder_Variance"]

    found = variance(biased, with_n4)
    assert variance(biased, plain) > 1.5 * variance(clean, plain)
    assert found == pytest.approx(variance(clean, plain), rel=0.1)
    threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads + 3)
    try:
        assert variance(biased, with_n4, padding=4) == pytest.approx(found, rel=1e-5)
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)


def test_a_scan_without_positive_intensities_is_refused():
    with pytest.raises(InputError, match="positive, varying"):
        correct_bias_field(-tissues()[0], SPACING, 6)
