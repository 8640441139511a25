import numpy as np
import pytest

from radnest.report.figures.slices import to_grey


@pytest.mark.parametrize(
    ("modality", "values", "greys"),
    [
        ("ct", [40, -160, 1000], [127, 0, 255]),
        ("ct", [-600, -1000, 300], [127, 59, 255]),
        ("pet", [8, 4, 30], [255, 127, 255]),
        ("pet", [2.5, 0, 5], [127, 0, 255]),
    ],
)
def test_ct_and_pet_have_windows_in_their_units(modality, values, greys):
    tumour = np.array([True, False, False])
    assert to_grey(np.array(values), tumour, modality).tolist() == greys
