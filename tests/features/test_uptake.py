import numpy as np
import pytest

from radnest.columns import image_group, readable_name
from radnest.features.uptake import uptake_features


def test_uptake_of_a_cube_with_one_hot_voxel():
    suv = np.zeros((15, 15, 15))
    suv[5:10, 5:10, 5:10] = 4
    tumour = suv > 0
    suv[7, 7, 7] = 23
    features = uptake_features(suv, tumour, np.array([4.0, 4.0, 4.0]))

    # The tumour has 125 voxels of 0.064 cm³, and the hot one lies wholly within the sphere of 1 cm³.
    assert {readable_name(name): value for name, value in features.items()} == pytest.approx(
        {
            "SUV max (PET uptake)": 23,
            "SUV mean (PET uptake)": 4.152,
            "SUV median (PET uptake)": 4,
            "SUV peak (PET uptake)": 4 + 19 * 0.064,
            "Total lesion glycolysis, TLG (PET uptake)": 4.152 * 8,
        },
        rel=1e-3,
    )
    assert {image_group(name) for name in features} == {"radiomics"}


@pytest.mark.parametrize("spacing", [(3.27, 5.47, 5.47), (2, 2, 2), (5, 4.07, 4.07), (1, 0.9, 0.9)])
def test_the_peak_spreads_a_hot_voxel_over_one_cubic_centimetre_on_every_grid(spacing):
    suv = np.zeros((21, 21, 21))
    suv[10, 10, 10] = 1000
    features = uptake_features(suv, suv > 0, np.array(spacing, float))
    assert features["original_uptake3D_SUVpeak"] == pytest.approx(np.prod(spacing), rel=0.005)
