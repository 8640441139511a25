import pytest

from radnest.names import family, image_kind, is_dose, readable


@pytest.mark.parametrize(
    ("column", "kind", "group", "words"),
    [
        ("original_glcm_ClusterShade", "radiomics", "Texture", "Cluster shade (co-occurrence texture)"),
        ("T2_wavelet-HHL_firstorder_Mean", "radiomics", "Intensity", "Mean (intensity, T2, wavelet-HHL)"),
        ("original_shape_Maximum3DDiameter", "radiomics", "Shape", "Maximum 3D diameter (shape)"),
        ("gray3D_lac_nonoverlap_r2", "fractal", "Lacunarity", "Lacunarity, R² of the fit"),
        ("shape3D_radius_min_mm", "fractal", "Shape", "Shortest radius (mm)"),
        ("bed_gy", None, "Clinical", "Biologically effective dose (Gy)"),
        ("My own column", None, "Clinical", "My own column"),
    ],
)
def test_what_a_name_says(column, kind, group, words):
    assert (image_kind(column), family(column), readable(column)) == (kind, group, words)


def test_energy_is_no_dose():
    assert is_dose("sfed_gy") and is_dose("Margin Dose") and not is_dose("original_firstorder_Energy")
