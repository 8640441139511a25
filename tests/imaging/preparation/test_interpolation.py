import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from radnest.imaging.preparation.interpolation import interpolate


@given(st.integers(0, 2**16), st.tuples(*[st.integers(1, 9)] * 3), st.booleans())
def test_equals_scipys_splines(seed, shape, cubic):
    rng = np.random.default_rng(seed)
    voxels = rng.normal(size=shape)
    positions = [rng.uniform(-0.5, side - 0.5, 4) for side in shape]
    points = np.meshgrid(*positions, indexing="ij")
    expected = ndimage.map_coordinates(
        voxels, points, order=3 if cubic else 1, mode="mirror" if cubic else "nearest"
    )
    np.testing.assert_allclose(interpolate(voxels, positions, cubic), expected, atol=1e-10)
