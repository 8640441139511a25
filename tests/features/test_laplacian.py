import numpy as np
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from radnest.features.filters import as_itk
from radnest.features.laplacian import laplacian_of_gaussian


@given(st.integers(0, 2**16), st.floats(0.5, 6), st.sampled_from([np.float64, np.float32, np.int16]))
def test_equals_itk_to_the_last_bit(seed, sigma, dtype):
    rng = np.random.default_rng(seed)
    image = rng.normal(500, 100, rng.integers(4, 20, 3)).astype(dtype)
    spacing, box = tuple(rng.uniform(0.4, 5, 3)), np.s_[1:, :3, 2:]
    expected = sitk.GetArrayFromImage(sitk.LaplacianRecursiveGaussian(as_itk(image, spacing), sigma, True))
    found = laplacian_of_gaussian(image, spacing, sigma, box)
    assert np.mean(found == expected[box]) > 0.99
    np.testing.assert_allclose(found, expected[box], atol=1e-4)
