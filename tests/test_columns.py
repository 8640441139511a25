import pytest

from radnest.columns import image_group, is_dose, readable_category, readable_name, record_columns


@pytest.mark.parametrize(
    ("column", "kind", "group", "words"),
    [
        ("original_glcm_ClusterShade", "radiomics", "Texture", "Cluster shade (co-occurrence texture)"),
        ("T2_wavelet-HHL_firstorder_Mean", "radiomics", "Intensity", "Mean (intensity, T2, wavelet-HHL)"),
        ("original_shape_Maximum3DDiameter", "radiomics", "Shape", "Maximum 3D diameter (shape)"),
        ("gray3D_lac_nonoverlap_r2", "fractal", "Lacunarity", "Lacunarity, R² of the fit"),
        ("shape3D_radius_min_mm", "fractal", "Shape", "Shortest radius (mm)"),
        ("bed_gy", None, "Clinical", "Biologically effective dose (Gy)"),
        ("tumour_shape_irregular", None, "Clinical", "tumour_shape_irregular"),
        ("shape_of_margin", None, "Clinical", "shape_of_margin"),
        ("T1_shape_Sphericity", "radiomics", "Shape", "Sphericity (shape, T1)"),
        ("My own column", None, "Clinical", "My own column"),
    ],
)
def test_what_a_name_says(column, kind, group, words):
    record = record_columns({column: kind or "clinical"})[column]
    assert (image_group(column), record.family, readable_name(column)) == (kind, group, words)


def test_a_clinical_column_is_clinical_whatever_it_is_called():
    record = record_columns({"rim_glcm_rating": "clinical"})["rim_glcm_rating"]
    assert (record.is_clinical, record.family) == (True, "Clinical")


def test_energy_is_no_dose():
    assert is_dose("sfed_gy") and is_dose("Margin Dose") and not is_dose("original_firstorder_Energy")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("original_glcm_Contrast", ("", "tumour")),
        ("rim_log-sigma-1-0-mm-3D_glcm_Idn", ("", "rim")),
        ("T2_wavelet-LLH_firstorder_Mean", ("T2", "tumour")),
        ("T1c_2d_original_shape2D_Perimeter", ("T1c", "2d")),
        ("T2_edge_binROI3D_Db_D", ("T2", "edge")),
        ("shape3D_solidity", ("", "tumour")),
        ("rim_texture 7", ("", "rim")),
        ("my_own_feature", ("", "tumour")),
    ],
)
def test_a_name_gives_the_sequence_and_the_region(column, expected):
    assert record_columns({column: "radiomics"})[column].origin == expected


def test_a_sequence_at_the_end_of_a_name_stays_one_word():
    assert readable_name("original_shape_Sphericity_t1c") == "Sphericity t1c (shape)"


@pytest.mark.parametrize(
    "shown",
    [
        "IV",
        "IIIA",
        "WHO II",
        "grade I",
        "I/II",
        "GTR",
        "NSCLC",
        "T1",
        "type B",
        "IDH-mutant",
        "L frontal",
        "Aa",
    ],
)
def test_numerals_and_abbreviations_get_their_capitals_back(shown):
    assert readable_category(shown if shown == "Aa" else shown.lower()) == shown


@pytest.mark.parametrize(
    "category", ["female", "skull base", "has a cyst", "over 3 cm", "5 y", "parkinson's", "cyst", "per unit"]
)
def test_ordinary_words_stay_in_lower_case(category):
    assert readable_category(category) == category
