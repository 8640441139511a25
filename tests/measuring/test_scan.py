import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st

from radnest.columns import image_group
from radnest.errors import InputError
from radnest.imaging.case import Case
from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.local_features import LocalFeature
from radnest.measuring.maps import image_of, region_of
from radnest.measuring.scan import extract, measure, prepare
from radnest.packing import pack, unpack
from radnest.protocol.files import load_preset
from radnest.region import whole
from tests.features.cases import assert_same_features, case_of, head, read_case

RECOMMENDED = load_preset("recommended")
PRESETS = pytest.mark.parametrize("preset", ["recommended", "gamma-knife-consensus"])
EVERYTHING = RECOMMENDED.changed(
    {
        "preparation.regions": ["tumour", "rim", "2d"],
        "extraction.filters": ["original", "log", "wavelet", "square", "squareroot", "logarithm", "lbp3d"],
        "extraction.log_sigmas_mm": [1.5],
        "extraction.classes": ["firstorder", "fractal"],
    }
)


def each(case, change):
    return Case(change(case.image), change(case.mask))


@PRESETS
def test_the_137_features(preset):
    voxels, mask, spacing = head()
    found = measure(case_of(voxels, mask, spacing), load_preset(preset))
    assert Counter(map(image_group, found.features)) == {"radiomics": 107, "fractal": 30}
    assert np.isfinite(list(found.features.values())).all()
    assert found.volume_cm3 == pytest.approx(mask.sum() * np.prod(spacing) / 1000)
    lowest, highest = (found.features[f"original_firstorder_{end}"] for end in ("Minimum", "Maximum"))
    assert found.grey_levels == highest // 25 - lowest // 25 + 1
    assert found.notes == found.flags == []


@pytest.mark.parametrize("protocol", [RECOMMENDED, EVERYTHING], ids=["recommended", "everything"])
def test_storing_the_prepared_case_changes_nothing(protocol):
    case = case_of(*head())
    case.notes, case.flags = ["a note"], ["a flag"]
    stored = Prepared.from_state(unpack(pack(prepare(case, protocol).to_state())))
    found = extract(stored, protocol)
    assert found == measure(case, protocol)
    assert (found.notes[0], found.flags[0]) == ("a note", "a flag")


@PRESETS
@settings(max_examples=6)
@given(order=st.permutations(range(3)), flips=st.tuples(*[st.booleans()] * 3))
def test_the_order_of_storage_does_not_matter(preset, order, flips):
    protocol = load_preset(preset).changed({"extraction.filters": ["original", "wavelet"]})
    protocol = protocol.changed({"extraction.per_filter": {"wavelet": {"bin_width": 100}}})
    case = case_of(*head(radius=6))
    turned = each(case, lambda image: sitk.Flip(sitk.PermuteAxes(image, order), flips))
    assert_same_features(measure(turned, protocol).features, measure(case, protocol).features, mesh=1e-9)


@settings(max_examples=8)
@given(
    before=st.tuples(*[st.integers(0, 40)] * 3),
    after=st.tuples(*[st.integers(0, 40)] * 3),
    air=st.sampled_from([0, 3, -1000]),
)
def test_padding_with_air_does_not_matter(before, after, air):
    voxels, mask, spacing = head()
    case = case_of(voxels[11:], mask[11:], spacing)
    padded = Case(
        sitk.ConstantPad(case.image, before, after, air), sitk.ConstantPad(case.mask, before, after)
    )
    assert_same_features(measure(padded, RECOMMENDED).features, measure(case, RECOMMENDED).features, 1e-9)


@pytest.mark.parametrize(
    "files",
    [
        ("pyradiomics/brain1_image.nrrd", "pyradiomics/brain1_label.nrrd"),
        ("sts_mr_cohort/STS_026/MR_T1_image.nii.gz", "sts_mr_cohort/STS_026/MR_T1_mask.nii.gz"),
    ],
    ids=["brain", "sarcoma"],
)
def test_a_real_scan_padded_and_flipped(shared, files):
    case = read_case(*(shared / "data" / file for file in files))
    changed = each(
        case, lambda image: sitk.Flip(sitk.ConstantPad(image, (37, 11, 3), (5, 60, 2)), [True] * 3)
    )
    assert_same_features(measure(changed, RECOMMENDED).features, measure(case, RECOMMENDED).features, 1e-9)


def test_a_voxel_size_rounded_by_the_file_format_moves_no_voxel():
    voxels, mask, _ = head()
    exact, rounded = (
        measure(case_of(voxels, mask, spacing), RECOMMENDED).features
        for spacing in ((2.5, 0.7, 0.7), np.float32([2.5, 0.7, 0.7]))
    )
    assert rounded == pytest.approx(exact, rel=1e-3)
    assert rounded["original_shape_VoxelVolume"] == exact["original_shape_VoxelVolume"]


def test_the_scanners_units_do_not_matter():
    voxels, mask, spacing = head()
    found = measure(case_of(voxels * 3.7 - 120, mask, spacing), RECOMMENDED).features
    assert_same_features(found, measure(case_of(voxels, mask, spacing), RECOMMENDED).features)


@pytest.mark.parametrize("orientation", ["lps", "stored"])
def test_the_view_has_lps_axes(orientation):
    case = case_of(*head())
    turned = each(case, lambda image: sitk.DICOMOrient(image, "IRA"))
    image, mask, spacing = prepare(
        turned, RECOMMENDED.changed({"preparation.orientation": orientation})
    ).view()
    assert spacing == (2.5, 0.8, 0.8)
    np.testing.assert_array_equal(image[mask], head()[0][head()[1]])


def test_a_constant_region_is_flagged():
    voxels, mask, spacing = head()
    voxels[mask] = 700
    assert "same value (700)" in measure(case_of(voxels, mask, spacing), RECOMMENDED).flags[0]


@pytest.mark.parametrize(("width", "words"), [(1000, "too few"), (0.5, "too many")])
def test_too_few_or_too_many_grey_levels_are_flagged(width, words):
    protocol = RECOMMENDED.changed({"extraction.bin_width": width, "extraction.classes": ["firstorder"]})
    found = measure(case_of(*head()), protocol)
    assert f"{found.grey_levels:,} grey levels, {words}" in found.flags[0]


def test_grey_levels_beyond_memory_are_refused():
    with pytest.raises(InputError, match="grey levels, far too many"):
        measure(case_of(*head(radius=12)), RECOMMENDED.changed({"extraction.bin_width": 1e-6}))


def test_a_small_tumour_lacks_fractal_features_and_is_told_why():
    found = measure(case_of(*head(radius=1.8, spacing=(1, 1, 1))), load_preset("gamma-knife-consensus"))
    assert sum(np.isnan(value) for value in found.features.values()) == 17
    assert "17 features" in found.notes[0] and "three box sizes" in found.notes[0]


@pytest.mark.parametrize("voxels", [0, 2])
def test_a_tiny_outline_is_refused_with_its_voxel_count(voxels):
    scan, mask, spacing = head()
    mask[:] = False
    mask[10, 30, 30 : 30 + voxels] = True
    with pytest.raises(InputError, match=f"has {voxels} voxels"):
        measure(case_of(scan, mask, spacing), RECOMMENDED)


def test_a_voxel_size_in_micrometres_is_refused():
    voxels, mask, spacing = head()
    with pytest.raises(InputError, match="voxel size is in millimetres"):
        measure(case_of(voxels, mask, np.multiply(spacing, 1000)), RECOMMENDED)


def test_each_features_image_has_that_features_mean():
    prepared = prepare(case_of(*head(radius=5)), EVERYTHING)
    features = extract(prepared, EVERYTHING).features
    for column in [name for name in features if name.endswith("_firstorder_Mean")]:
        feature = LocalFeature.named(column)
        region = region_of(feature, prepared)
        image = image_of(feature, region, EVERYTHING, whole(region.image))
        assert image[region.mask].mean(dtype=float) == pytest.approx(features[column], abs=1e-9), column


def test_the_pyradiomics_engine_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "radiomics.featureextractor", None)
    with pytest.raises(InputError, match="pip install pyradiomics-bhklab"):
        measure(case_of(*head()), RECOMMENDED.changed({"extraction.engine": "pyradiomics"}))


@pytest.mark.slow
def test_measuring_imports_nothing_heavy(request):
    script = (
        "import sys; from tests.features.cases import case_of, head;"
        "from radnest.measuring.scan import measure;"
        "from radnest.protocol.whole import Protocol; measure(case_of(*head()), Protocol());"
        "print({'sklearn', 'numba', 'shap', 'matplotlib', 'scipy.stats', 'pandas'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        check=True,
        cwd=request.config.rootpath,
    )
    assert (run.stdout.strip(), run.stderr) == ("set()", "")
