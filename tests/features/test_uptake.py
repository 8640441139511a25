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

    # A sphere of 1 cm³ holds 19 of these voxels, and the tumour has 125 of 0.064 cm³.
    assert {readable_name(name): value for name, value in features.items()} == pytest.approx(
        {
            "SUV max (PET uptake)": 23,
            "SUV mean (PET uptake)": 4.152,
            "SUV median (PET uptake)": 4,
            "SUV peak (PET uptake)": 5,
            "Total lesion glycolysis, TLG (PET uptake)": 4.152 * 8,
        }
    )
    assert {image_group(name) for name in features} == {"radiomics"}
