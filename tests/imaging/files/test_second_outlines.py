import pytest

from radnest.cohort.patients.matching import id_finder
from radnest.errors import InputError
from radnest.imaging.files.second_outlines import find_outlines
from tests.imaging.scan_files import zipped

IDS = id_finder(["P1", "P10", "P1_2", "7"])


def holding(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"volume")
    return folder


@pytest.mark.parametrize(
    "layout", ["{}/mask.nii.gz", "{}.nii.gz", "{}_reader2.nrrd", "Dr B/{}_T1_seg.nii", "mask_{}.mha"]
)
def test_the_usual_names(tmp_path, layout):
    names = {"P1": "P1", "P10": "p10", "P1_2": "P1_2", "7": "007"}
    folder = holding(tmp_path / "second", *map(layout.format, names.values()))
    for place in (folder, zipped(folder, tmp_path / "second.zip")):
        found, notes = find_outlines(place, IDS)
        assert {id_: found[id_].members for id_ in found} == {
            id_: (layout.format(name),) for id_, name in names.items()
        }
        assert not notes


def test_scans_are_passed_over_and_strangers_named(tmp_path):
    found, notes = find_outlines(holding(tmp_path, "P1/T1.nii", "P1/mask.nii", "P10_3_mask.nii"), IDS)
    assert {id_: source.members for id_, source in found.items()} == {"P1": ("P1/mask.nii",)}
    assert "P10_3_mask.nii" in notes[0]


def test_outlines_of_nobody_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"It holds Q5\.nii\. Name each file"):
        find_outlines(holding(tmp_path, "Q5.nii"), IDS)
