"""Where a map lies, and that a part of it is the same as in the whole."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from radnest.imaging.preparation.prepared import Prepared
from radnest.imaging.volumes.grids import affine_of, make_image, transform_points
from radnest.measuring.local_features import LocalFeature
from radnest.measuring.maps import MappableScan
from radnest.measuring.scan import prepare
from radnest.packing import pack, unpack
from radnest.protocol import Protocol
from radnest.region import bounding_box
from tests.features.cases import case_of, head

REGIONS = ["tumour", "rim", "2d"]
TURNED = Rotation.from_rotvec([1.4, 0.3, -2.2]).as_matrix() * [1, 1, -1]
SLOPES = np.array([3.0, -5.0, 7.0])


def positions(shape, affine):
    return transform_points(np.moveaxis(np.indices(shape)[::-1], 0, -1), affine)


def stored(prepared, with_positions=True):
    state = unpack(pack(prepared.to_state()))
    if not with_positions:
        for part in (state["patch"], state["picture"], *state["regions"].values()):
            del part["affine"]
    return Prepared.from_state(state)


@pytest.mark.parametrize(
    "changes", [{}, {"orientation": "stored", "grid_anchor": "scan"}, {"spacing_mm": None}]
)
def test_each_region_lies_where_its_voxels_came_from(changes):
    """The scan's intensity is a linear function of the position, within a blank border."""
    _, mask, spacing = head(radius=6)
    affine = affine_of(case_of(mask * 1.0, mask, spacing, TURNED).image)
    ramp = positions(mask.shape, affine) @ SLOPES + 2000
    ramp[:, :3] = 0
    settings = {"regions": REGIONS, "normalisation": "none", "interpolator": "linear", **changes}
    protocol = Protocol.from_settings({"preparation": settings})
    prepared = stored(prepare(case_of(ramp, mask, spacing, TURNED), protocol))
    for name, region in prepared.regions.items():
        placed = affine_of(make_image(region.image, region.affine))
        expected = positions(region.mask.shape, placed) @ SLOPES + 2000
        assert region.image[region.mask] == pytest.approx(expected[region.mask], abs=1e-2), name


@pytest.mark.parametrize("with_positions", [True, False], ids=["now", "stored by an earlier release"])
@pytest.mark.parametrize("start", ["original", "rim_wavelet-HLL", "2d_original"])
def test_one_slice_has_the_values_of_the_whole_map(start, with_positions):
    protocol = Protocol().changed({"preparation.regions": REGIONS, "preparation.spacing_mm": [1.13] * 3})
    feature = LocalFeature.named(f"{start}_glcm_Idmn")
    prepared = prepare(case_of(*head(radius=6), TURNED), protocol)
    scan = MappableScan.of(feature, stored(prepared, with_positions), protocol)

    whole_map = MappableScan.of(feature, prepared, protocol).whole_map()
    patch = make_image(prepared.patch.scan, prepared.patch.affine)
    on_patch = sitk.Resample(whole_map, patch, sitk.Transform(), sitk.sitkNearestNeighbor, np.nan)
    box = list(bounding_box(prepared.patch.tumour))
    axis, index = 0, (box[0].start + box[0].stop) // 2
    if feature.region == "2d":
        axis, index = scan.place_of_measured_slice()
        assert prepared.patch.spacing[axis] == 2.5
    box[axis] = slice(index, index + 1)
    found = scan.map_within(tuple(box))
    assert np.isfinite(found).sum() > 10
    np.testing.assert_allclose(found, sitk.GetArrayFromImage(on_patch)[tuple(box)], rtol=1e-12)
