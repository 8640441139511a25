"""Values published by PyRadiomics and by the Image Biomarker Standardisation Initiative."""

import ast
import csv

import pandas as pd
import pytest
import SimpleITK as sitk

from radnest.measuring.scan import measure
from radnest.protocol.files import load_preset
from radnest.protocol.pyradiomics import from_parameter_file, from_parameters
from tests.features.cases import assert_same_features, read_case


def pyradiomics_case(shared, name):
    folder = shared / "data" / "pyradiomics"
    return read_case(folder / f"{name}_image.nrrd", folder / f"{name}_label.nrrd")


def reference(shared, name):
    path = shared / "reference" / "pyradiomics" / f"brain1_{name}.csv"
    return pd.read_csv(path, index_col="feature", float_precision="round_trip")["value"].to_dict()


@pytest.mark.parametrize("name", ["original", "bincount_linear", "log_wavelet", "all_filters"])
def test_parameter_files_give_pyradiomics_values(shared, name):
    protocol = from_parameter_file(shared / "reference" / "pyradiomics" / f"{name}.yaml")
    found = measure(pyradiomics_case(shared, "brain1"), protocol).features
    assert_same_features(found, reference(shared, name))


def test_the_main_papers_preset_is_pyradiomics_apart_from_orientation(shared):
    protocol = load_preset("gamma-knife-consensus").changed({"preparation.orientation": "stored"})
    found = measure(pyradiomics_case(shared, "brain1"), protocol).features
    assert_same_features(dict(list(found.items())[:107]), reference(shared, "original"))


@pytest.mark.parametrize("scan", ["brain1", "breast1"])
@pytest.mark.parametrize(
    "group", ["firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm", "shape", "shape2D"]
)
def test_every_baseline(shared, group, scan):
    table = pd.read_csv(shared / "data/pyradiomics/baseline" / f"baseline_{group}.csv", index_col=0)
    columns = [column for column in table if column.startswith(scan)]
    assert columns
    for column in columns:
        baseline = table[column]
        setting = ast.literal_eval(baseline["diagnostics_Configuration_Settings"])
        case = pyradiomics_case(shared, scan)
        if group == "shape2D":
            case.mask = largest_slice_only(case.mask)
        protocol = from_parameters({"setting": setting, "featureClass": {group: []}})
        expected = baseline[baseline.index.str.startswith("original_")].astype(float).sort_index().to_dict()
        assert_same_features(dict(sorted(measure(case, protocol).features.items())), expected)


def largest_slice_only(mask):
    voxels = sitk.GetArrayFromImage(mask)
    areas = voxels.sum(axis=(1, 2))
    voxels[[index != areas.argmax() for index in range(len(areas))]] = 0
    result = sitk.GetImageFromArray(voxels)
    result.CopyInformation(mask)
    return result


def pairs(text):
    return dict(pair.split("=") for pair in text.split())


IBSI_MORPHOLOGY = pairs("""
    volume=MeshVolume vol_approx=VoxelVolume area_mesh=SurfaceArea av=SurfaceVolumeRatio sphericity=Sphericity
    diam=Maximum3DDiameter pca_elongation=Elongation pca_flatness=Flatness
""")
IBSI_STATISTICS = pairs("""
    mean=Mean var=Variance skew=Skewness median=Median min=Minimum p10=10Percentile p90=90Percentile
    max=Maximum iqr=InterquartileRange range=Range mad=MeanAbsoluteDeviation rmad=RobustMeanAbsoluteDeviation
    energy=Energy rms=RootMeanSquared
""")
IBSI_COOCCURRENCE = pairs("""
    joint_max=MaximumProbability joint_avg=JointAverage joint_var=SumSquares joint_entr=JointEntropy
    diff_avg=DifferenceAverage diff_var=DifferenceVariance diff_entr=DifferenceEntropy sum_avg=SumAverage
    sum_var=ClusterTendency sum_entr=SumEntropy energy=JointEnergy contrast=Contrast inv_diff=Id
    dissimilarity=DifferenceAverage inv_diff_norm=Idn inv_diff_mom=Idm inv_diff_mom_norm=Idmn
    inv_var=InverseVariance corr=Correlation auto_corr=Autocorrelation clust_tend=ClusterTendency
    clust_shade=ClusterShade clust_prom=ClusterProminence info_corr1=Imc1 info_corr2=Imc2
""")
IBSI_RUNS = pairs("""
    sre=ShortRunEmphasis lre=LongRunEmphasis lgre=LowGrayLevelRunEmphasis hgre=HighGrayLevelRunEmphasis
    srlge=ShortRunLowGrayLevelEmphasis srhge=ShortRunHighGrayLevelEmphasis lrlge=LongRunLowGrayLevelEmphasis
    lrhge=LongRunHighGrayLevelEmphasis glnu=GrayLevelNonUniformity glnu_norm=GrayLevelNonUniformityNormalized
    rlnu=RunLengthNonUniformity rlnu_norm=RunLengthNonUniformityNormalized r_perc=RunPercentage
    gl_var=GrayLevelVariance rl_var=RunVariance rl_entr=RunEntropy
""")
IBSI_ZONES = pairs("""
    sze=SmallAreaEmphasis lze=LargeAreaEmphasis lgze=LowGrayLevelZoneEmphasis hgze=HighGrayLevelZoneEmphasis
    szlge=SmallAreaLowGrayLevelEmphasis szhge=SmallAreaHighGrayLevelEmphasis glnu=GrayLevelNonUniformity
    lzlge=LargeAreaLowGrayLevelEmphasis lzhge=LargeAreaHighGrayLevelEmphasis zsnu=SizeZoneNonUniformity
    glnu_norm=GrayLevelNonUniformityNormalized zsnu_norm=SizeZoneNonUniformityNormalized
    z_perc=ZonePercentage gl_var=GrayLevelVariance zs_var=ZoneVariance zs_entr=ZoneEntropy
""")
IBSI_DEPENDENCE = pairs("""
    lde=SmallDependenceEmphasis hde=LargeDependenceEmphasis lgce=LowGrayLevelEmphasis
    hgce=HighGrayLevelEmphasis ldlge=SmallDependenceLowGrayLevelEmphasis glnu=GrayLevelNonUniformity
    ldhge=SmallDependenceHighGrayLevelEmphasis hdlge=LargeDependenceLowGrayLevelEmphasis
    hdhge=LargeDependenceHighGrayLevelEmphasis dcnu=DependenceNonUniformity gl_var=GrayLevelVariance
    dcnu_norm=DependenceNonUniformityNormalized dc_var=DependenceVariance dc_entr=DependenceEntropy
""")
IBSI_TONES = {name.lower(): name for name in ("Coarseness", "Contrast", "Busyness", "Complexity", "Strength")}
MERGED, IN_SLICES = {"weightingNorm": "no_weighting"}, {"force2D": True}


@pytest.fixture
def phantom(shared):
    """A check of the phantom's features, given by their IBSI tags, against the published tolerances."""
    folder = shared / "data" / "ibsi_digital_phantom" / "nifti"
    case = read_case(folder / "image" / "phantom.nii.gz", folder / "mask" / "mask.nii.gz")
    with (shared / "data/ibsi_reference_values/ibsi_1_dig_phantom.csv").open(encoding="utf-8-sig") as file:
        rows = {row["tag"]: row for row in csv.DictReader(file, delimiter=";")}

    def measured(group, setting):
        protocol = from_parameters({"setting": {"binWidth": 1, **setting}, "featureClass": {group: []}})
        return {name.split("_")[-1]: value for name, value in measure(case, protocol).features.items()}

    def check(values):
        for tag, value in values.items():
            # The table gives three significant digits, also where its tolerance is 0.
            tolerance = float(rows[tag]["tolerance"] or 0)
            assert float(f"{value:.3g}") == pytest.approx(
                float(rows[tag]["reference value"]), abs=tolerance
            ), tag

    return measured, check


@pytest.mark.parametrize(
    ("tag", "group", "names", "setting"),
    [
        ("morph_{}", "shape", IBSI_MORPHOLOGY, {}),
        ("stat_{}", "firstorder", IBSI_STATISTICS, {}),
        ("ih_{}", "firstorder", {"entropy": "Entropy", "uniformity": "Uniformity"}, {}),
        ("cm_{}_3D_avg", "glcm", IBSI_COOCCURRENCE, {}),
        ("cm_{}_3D_comb", "glcm", IBSI_COOCCURRENCE, MERGED),
        ("cm_{}_2_5D_avg", "glcm", IBSI_COOCCURRENCE, IN_SLICES),
        ("rlm_{}_3D_avg", "glrlm", IBSI_RUNS, {}),
        ("rlm_{}_3D_comb", "glrlm", IBSI_RUNS, MERGED),
        ("rlm_{}_2_5D_avg", "glrlm", IBSI_RUNS, IN_SLICES),
        ("szm_{}_3D", "glszm", IBSI_ZONES, {}),
        ("szm_{}_2_5D", "glszm", IBSI_ZONES, IN_SLICES),
        ("ngl_{}_3D", "gldm", IBSI_DEPENDENCE, {}),
        ("ngt_{}_3D", "ngtdm", IBSI_TONES, {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ibsi_digital_phantom(phantom, tag, group, names, setting):
    measured, check = phantom
    found = measured(group, setting)
    check({tag.format(theirs): found[ours] for theirs, ours in names.items()})


def test_ibsi_where_the_definitions_differ_by_a_known_term(phantom):
    measured, check = phantom
    shape, sample = measured("shape", {}), (74 / 73) ** 0.5
    check(
        {
            "stat_kurt": measured("firstorder", {})["Kurtosis"] - 3,
            "morph_pca_maj_axis": shape["MajorAxisLength"] * sample,
            "morph_pca_min_axis": shape["MinorAxisLength"] * sample,
            "morph_pca_least_axis": shape["LeastAxisLength"] * sample,
        }
    )
