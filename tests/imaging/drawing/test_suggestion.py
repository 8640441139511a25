"""What a suggestion does before it needs the network. `test_sam.py` has the rest."""

import subprocess
import sys

import pytest
import SimpleITK as sitk

import radnest
from radnest.errors import InputError
from radnest.extras import can_suggest_outlines
from radnest.imaging.drawing.boxes import box_on_every_slice
from radnest.imaging.drawing.suggestion import MOST_LOOKS, plan_looks

BOX = (2, 2, 6, 6)


def lobe(first, last):
    return box_on_every_slice({first: BOX, last: BOX}, (last + 1, 10, 10))


def test_asking_whether_it_is_installed_imports_no_heavy_library():
    code = (
        "import sys, radnest; radnest.suggest_outline; "
        "from radnest.extras import can_suggest_outlines; can_suggest_outlines(); "
        "print(sorted({'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout.strip() == "[]", run.stderr


def test_a_missing_extra_is_named_with_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert not can_suggest_outlines()
    with pytest.raises(InputError, match=r'drawn by hand.*pip install "torch.*"transformers'):
        radnest.suggest_outline(sitk.Image([10, 10, 4], sitk.sitkInt16), {1: BOX})


@pytest.mark.parametrize(
    ("image", "axis", "words"),
    [
        (sitk.Image([10, 10], sitk.sitkInt16), 2, "3D scan"),
        (sitk.Image([10, 10, 9], sitk.sitkVectorUInt8, 3), 2, "one grey value"),
        (sitk.Image([10, 10, 9], sitk.sitkComplexFloat32), 2, "one grey value"),
        (sitk.Image([10, 10, 9], sitk.sitkInt16), 3, "0, 1 or 2"),
        (sitk.Image([4, 10, 9], sitk.sitkInt16), 0, "from 0 to 3"),
        ([[[0]]], 2, "SimpleITK image"),
        ("no_such_scan.nii.gz", 2, "no_such_scan"),
    ],
)
def test_what_cannot_be_outlined_is_refused(image, axis, words):
    with pytest.raises(InputError, match=words):
        radnest.suggest_outline(image, {5: BOX}, axis)


def test_a_path_stands_for_its_image(tmp_path):
    image = sitk.GaussianSource(sitk.sitkFloat32, [12, 10, 4], [3, 3, 3], [5, 5, 2])
    sitk.WriteImage(image, tmp_path / "scan.nii.gz")
    with pytest.raises(InputError, match="x runs from 0 to 11 and y from 0 to 9"):
        radnest.suggest_outline(tmp_path / "scan.nii.gz", {1: (40, 40, 50, 50)})


def test_few_slices_are_seen_both_ways_up():
    assert plan_looks([lobe(3, 4)]) == [(0, 3, False), (0, 3, True), (0, 4, False), (0, 4, True)]


def test_the_work_is_bounded_for_very_many_slices_and_leaves_out_no_lobe():
    looks = plan_looks([lobe(0, 900), lobe(901, 902)])
    assert len(looks) == MOST_LOOKS
    assert {0, 900, 901} <= {look.slice_index for look in looks}
