import numpy as np
import pytest

from radnest.errors import InputError
from tests.imaging.dicom_files import edit, move_slices, write_rtstruct, write_series
from tests.imaging.scan_files import array, centroid, grey, load, placed, volume

SQUARE = np.array([[4.5, 4.5, 0], [14.5, 4.5, 0], [14.5, 14.5, 0], [4.5, 14.5, 0]])


def export(folder, heights, outlined, slant=(0, 0)):
    """A square of 10 mm is drawn on the outlined slices. This gives the voxels within it."""
    voxels = grey(shape=(len(heights), 26, 30))
    positions = np.outer(heights, [*slant, 1])
    move_slices(write_series(folder / "CT", placed(voxels, spacing=(1, 1, 2))), positions)
    write_rtstruct(folder / "RS", {"GTV": [SQUARE + position for position in positions[outlined]]})
    return voxels[outlined, 5:15, 5:15]


def outlined_values(case):
    return array(case.image)[array(case.mask) > 0]


@pytest.mark.parametrize("slant", [(0, 0.27), (0, -0.25), (0.1, 0.58)])
def test_a_tilted_gantry_keeps_every_value_and_its_place(tmp_path, slant):
    drawn = export(tmp_path, np.arange(14) * 2, slice(3, 11), slant)
    case = load(tmp_path, tmp_path)
    assert np.array_equal(outlined_values(case), drawn.ravel())
    assert volume(case.mask) == pytest.approx(1600)
    assert centroid(case.mask) == pytest.approx(np.array([9.5, 9.5, 0]) + 13 * np.array([*slant, 1]), abs=0.3)
    assert np.count_nonzero(array(case.padding) == 0) == 14 * 26 * 30
    assert "tilted gantry" in case.notes[0]
    assert case.flags == []


@pytest.mark.parametrize(
    ("outlined", "length_mm"), [(slice(6, 10), 8), (slice(1, 4), 18), (slice(2, 9), 24)], ids=str
)
def test_a_change_of_spacing_keeps_the_volume_and_one_lesion(tmp_path, outlined, length_mm):
    heights = np.array([0, 6, 12, 18, 24, 26, 28, 30, 32, 34, 36, 38])
    drawn = export(tmp_path, heights, outlined)
    case = load(tmp_path, tmp_path)
    mean = np.average(drawn.mean(axis=(1, 2)), weights=np.gradient(heights)[outlined])
    assert volume(case.mask) == pytest.approx(100 * length_mm)
    assert outlined_values(case).mean() == pytest.approx(mean)
    assert len(case.flags) == 1
    assert "from 2 to 6 mm" in case.flags[0]


@pytest.mark.parametrize(
    ("gaps", "cause"),
    [
        ([6, 6, 6, 2, 2, 2, 4, 2, 2, 2], "missing 1 slice after slice 7"),
        ([6, 6, 12, 6, 6, 6, 2, 2, 2], "missing 1 slice after slice 3"),
        ([2, 2, 2, 4, 4, 2, 2, 2], "missing 1 slice after slice 4"),
        ([6, 6, 6, 8, 2, 2, 2], "missing 1 slice after slice 4"),
        ([6, 6, 6, 4, 2, 2, 2], "missing 1 slice after slice 4"),
        ([6, 2, 2, 2, 2, 2], "missing 2 slices after slice 1"),
        ([1.5, 0.5] * 5 + [1.5], "unevenly spaced"),
    ],
)
def test_missing_slices_are_no_change_of_spacing(tmp_path, gaps, cause):
    export(tmp_path, np.cumsum([0, *gaps]), slice(2, 5))
    with pytest.raises(InputError, match=cause):
        load(tmp_path, tmp_path)


def test_one_wide_gap_is_meant_if_the_slice_is_that_thick(tmp_path):
    export(tmp_path, np.array([0, 6, 8, 10, 12, 14, 16]), slice(2, 5))
    edit([tmp_path / "CT/IM007"], lambda dataset: dataset.update({"SliceThickness": 6}))
    assert volume(load(tmp_path, tmp_path).mask) == pytest.approx(600)


def test_sections_whose_slices_touch_have_lost_none(tmp_path):
    export(tmp_path, np.array([0, 6, 12, 16, 18, 20, 22, 24]), slice(1, 5))
    thick = [tmp_path / f"CT/IM00{number}" for number in (8, 7, 6)]
    edit(thick, lambda dataset: dataset.update({"SliceThickness": 6}))
    assert volume(load(tmp_path, tmp_path).mask) == pytest.approx(100 * (6 + 6 + 2 + 2))
