import numpy as np
import pytest

from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_lesions
from radnest.protocol.scans import ScanSettings
from tests.imaging.scan_files import array, blob, grey, load_images


@pytest.fixture
def pieces():
    small, stray = blob() * 0, blob() * 0
    small[1:4, 20:24, 22:27] = 1
    stray[12, 2, 2:4] = 1
    return blob(), small, stray


def test_together_is_the_default_and_the_pieces_are_counted(tmp_path, pieces):
    case = load_images(tmp_path, grey(), sum(pieces))
    assert np.array_equal(array(case.mask), sum(pieces))
    assert case.flags == [
        "The outline has 2 separate lesions (1.13 and 0.096 cm³) and 2 stray voxels, measured together."
    ]


def test_largest(tmp_path, pieces):
    case = load_images(tmp_path, grey(), sum(pieces), lesions="largest")
    assert np.array_equal(array(case.mask), pieces[0])
    assert "the largest is measured" in case.flags[0]


def test_each(tmp_path, pieces):
    load_images(tmp_path, grey(), sum(pieces))
    cases = load_lesions(Source.at(tmp_path), Source.at(tmp_path), ScanSettings())
    assert [case.structure for case in cases] == ["1, lesion 1", "1, lesion 2"]
    assert np.array_equal([array(case.mask) for case in cases], pieces[:2])
    assert "left out" in cases[1].flags[0]
