import numpy as np
import pytest

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import list_lesions, load_case, load_lesions
from radnest.protocol.scans import ScanSettings
from tests.imaging.dicom_files import ball, write_rtstruct, write_series
from tests.imaging.scan_files import array, blob, grey, load_images, save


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


RIGHT = np.array([-5.0, 14.0, 39.0])
LEFT = np.array([5.0, 24.0, 47.0])
TWO_TARGETS = {"GTV1": ball(RIGHT, 4, 2.0), "GTV2": ball(LEFT, 5, 2.0)}
EACH_TARGET = ScanSettings(lesions="each", structure=["GTV*"])


def exported(folder, structures):
    write_series(folder)
    write_rtstruct(folder / "rs.dcm", structures)
    return Source.at(folder), Source.at(folder)


def test_each_chosen_structure_of_an_rtstruct_is_a_lesion(tmp_path):
    files = exported(tmp_path, TWO_TARGETS | {"Brain": ball((RIGHT + LEFT) / 2, 10, 2.0)})
    lesions = list_lesions(*files, EACH_TARGET)
    assert [lesion.name for lesion in lesions] == ["GTV1", "GTV2"]
    for lesion, centre, radius_cm in zip(lesions, [RIGHT, LEFT], [0.4, 0.5], strict=True):
        assert lesion.centre_mm == pytest.approx(centre, abs=0.3)
        assert lesion.volume_cm3 == pytest.approx(4 / 3 * np.pi * radius_cm**3, rel=0.1)
        alone = load_case(*files, ScanSettings(structure=[lesion.name]))
        assert np.array_equal(array(load_case(*files, EACH_TARGET, lesion=lesion).mask), array(alone.mask))


@pytest.mark.parametrize(
    ("contours", "words"),
    [
        (TWO_TARGETS["GTV1"], r"GTV1 with GTV_more \(100% of the smaller\)\."),
        (ball(LEFT, 6, 2.0), r"GTV2 with GTV_more \(100% of the smaller\)\."),
        (TWO_TARGETS["GTV1"] + TWO_TARGETS["GTV2"], "GTV1 with GTV_more .* and GTV2 with GTV_more"),
        (ball(LEFT - [4, 0, 0], 5, 2.0), r"GTV2 with GTV_more \(4\d% of the smaller\)\."),
    ],
    ids=["copy", "margin", "sum", "shifted"],
)
def test_structures_that_overlap_are_not_separate_lesions(tmp_path, contours, words):
    files = exported(tmp_path, TWO_TARGETS | {"GTV_more": contours})
    for read in (list_lesions, load_case):
        with pytest.raises(InputError, match=f"not separate lesions: {words}.*--structure"):
            read(*files, EACH_TARGET)
    assert len(list_lesions(*files, ScanSettings(structure=["GTV?"]))) == 2
    assert load_case(*files, ScanSettings(structure=["GTV*"])).structure == "GTV1 + GTV2 + GTV_more"


def test_neighbours_may_share_an_edge(tmp_path):
    files = exported(tmp_path, TWO_TARGETS | {"GTV3": ball(LEFT - [7, 0, 0], 4, 2.0)})
    _, second, third = load_lesions(*files, EACH_TARGET)
    assert (array(second.mask) & array(third.mask)).sum() > 5


def test_a_lesion_that_is_too_small_is_named_alone(tmp_path):
    files = exported(tmp_path / "P1", TWO_TARGETS | {"GTV3": ball(np.array([5.0, 12.0, 35.0]), 1.2, 2.0)})
    with pytest.raises(InputError, match=r"^The outline GTV3 in P1(/rs.dcm)? has \d voxels"):
        load_case(*files, EACH_TARGET, lesion=list_lesions(*files, EACH_TARGET)[2])


def test_a_label_that_is_too_small_is_named_after_its_file(tmp_path, pieces):
    files = [save(grey(), tmp_path / "T1.nii"), save(pieces[0] + 2 * pieces[2], tmp_path / "mask.nii")]
    files = [Source.at(file) for file in files]
    each = ScanSettings(lesions="each")
    with pytest.raises(InputError, match=r"^The outline mask.nii \(2\) has 2 voxels"):
        load_case(*files, each, lesion=list_lesions(*files, each)[1])


def test_without_a_choice_of_structures_no_joining_is_offered(tmp_path):
    with pytest.raises(InputError, match=r"GTV1 and GTV2\. Choose those that are lesions \(--structure\)"):
        list_lesions(*exported(tmp_path / "two", TWO_TARGETS), ScanSettings())
    (lone,) = list_lesions(*exported(tmp_path / "one", {"GTV": TWO_TARGETS["GTV1"]}), ScanSettings())
    assert lone.name == "GTV"
