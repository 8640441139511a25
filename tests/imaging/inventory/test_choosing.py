import numpy as np
import pytest

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.candidates import Series
from radnest.imaging.inventory.choosing import choose_series
from radnest.imaging.loading import list_contents
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.imaging.scan_files import array, blob, grey, load, placed, save, volume


@pytest.fixture
def export(tmp_path):
    write_series(tmp_path)
    names = ["GTV 1", "GTV_2", "Tumour [old]", "*Skull", "Inner skull"]
    structures = {name: ball(CENTRE, 4 + n, 2) for n, name in enumerate(names)}
    write_rtstruct(tmp_path / "RS", structures | {"Isocentre": [CENTRE[None]], "Empty": []})
    return tmp_path


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [
        (["gtv1"], "GTV 1"),
        ([" GTV-2 "], "GTV_2"),
        (["TV", "Meningioma", "tumo*r [old]"], "Tumour [old]"),
        (["*Skull"], "*Skull"),
        (["gtv*", "GTV 1"], "GTV 1 + GTV_2"),
    ],
)
def test_names_match_across_case_spacing_and_wildcards(export, wanted, chosen):
    case = load(export, export, structure=wanted)
    assert case.structure == chosen
    assert bool(case.flags) == ("+" in chosen)


def test_no_structure_is_guessed(export):
    with pytest.raises(InputError, match=r"6 structures: GTV 1, GTV_2, .* Inner skull and Empty"):
        load(export, export)
    with pytest.raises(InputError, match=r"no structure called GTV\. It holds GTV 1"):
        load(export, export, structure=["GTV"])
    with pytest.raises(InputError, match="0 voxels"):
        load(export, export, structure=["Empty"])


def test_one_name_in_two_files_goes_by_the_series_outlined_or_is_asked(tmp_path):
    write_series(tmp_path / "MR", SeriesInstanceUID="1.1")
    write_rtstruct(tmp_path / "old.dcm", {"TV": ball(CENTRE, 4, 2)})
    write_rtstruct(tmp_path / "new.dcm", {"TV": ball(CENTRE, 7, 2)})
    with pytest.raises(InputError, match="new: TV and old: TV"):
        load(tmp_path, tmp_path, structure=["TV"])
    assert volume(load(tmp_path, tmp_path, structure=["old: TV"]).mask) < 300
    write_rtstruct(tmp_path / "new.dcm", {"TV": ball(CENTRE, 7, 2)}, drawn_on="1.1")
    assert volume(load(tmp_path, tmp_path, structure=["TV"]).mask) > 1300


def test_sequence_among_files(tmp_path):
    for seed, name in enumerate(["T1", "T1ce", "T2w"]):
        save(grey(seed), tmp_path / f"P7_{name}.nii.gz")
    save(blob(), tmp_path / "P7_mask.nii.gz")
    assert list_contents(Source.at(tmp_path), Source.at(tmp_path)).sequences == ["T1", "T1ce", "T2w"]
    for seed, wanted in enumerate(["t1", "T1 Gd | T1 CE", "T2"]):
        assert np.array_equal(array(load(tmp_path, tmp_path, sequence=wanted).image), grey(seed))
    with pytest.raises(InputError, match="3 series: T1, T1ce and T2w"):
        load(tmp_path, tmp_path)
    with pytest.raises(InputError, match="no series called FLAIR"):
        load(tmp_path, tmp_path, sequence="FLAIR")


def test_each_sequence_gets_the_mask_named_for_it(tmp_path):
    for n, name in enumerate(["T1", "T2"]):
        save(grey(n), tmp_path / f"{name}_image.nii")
        save(np.roll(blob(), n, axis=0), tmp_path / f"{name}_mask.nii")
    assert np.array_equal(array(load(tmp_path, tmp_path, sequence="T2").mask), np.roll(blob(), 1, axis=0))


def test_lone_files_stand_for_the_choice_unless_their_names_say_otherwise(tmp_path):
    scan, mask = save(grey(), tmp_path / "P7.nii"), save(blob(), tmp_path / "P7_mask.nii")
    case = load(scan, mask, sequence="t1_mprage", structure=["TV"])
    assert (case.flags, len(case.notes)) == ([], 1)
    assert (
        "taken to be TV"
        in load(scan, save(blob(), tmp_path / "P7_oedema_mask.nii"), structure=["TV"]).flags[0]
    )
    with pytest.raises(InputError, match="no series called T1"):
        load(save(grey(), tmp_path / "P7_T2.nii"), mask, sequence="T1")


def test_repeats_of_a_sequence_go_by_the_one_outlined_but_other_sequences_do_not(tmp_path):
    write_series(tmp_path / "a", SeriesNumber=1)
    write_series(tmp_path / "b", placed(grey(1)), SeriesNumber=2, SeriesInstanceUID="1.2")
    write_rtstruct(tmp_path / "RS", drawn_on="1.2")
    case = load(tmp_path, tmp_path, sequence="T1")
    assert np.array_equal(array(case.image), grey(1))
    assert "t1_mprage #2" in case.flags[0]
    write_series(tmp_path / "a", SeriesDescription="t1_se")
    with pytest.raises(InputError, match="2 series that match T1: t1_se and t1_mprage"):
        load(tmp_path, tmp_path, sequence="T1")


def test_the_outlined_series_is_named_but_not_taken_unasked():
    series = [Series(name, list, aliases=(name,), uid=name) for name in ("t1", "t2")]
    with pytest.raises(InputError) as refusal:
        choose_series(series, None, {"t2"}, "P7")
    assert str(refusal.value) == (
        "P7 holds 2 series: t1 and t2. The outline was drawn on t2. "
        "The series to measure has to be chosen (--sequence)."
    )
