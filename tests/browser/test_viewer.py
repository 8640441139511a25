"""The viewer in Chromium. What to paint is found in screenshots, so no test relies on its geometry."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from playwright.sync_api import expect
from scipy import ndimage
from scipy.spatial.transform import Rotation

import radnest
from radnest.extras import can_suggest_outlines
from radnest.model.frozen import load_model
from radnest.model.predict import predict_one
from radnest.study.study import Study
from tests.browser.viewing import BLUE, ORANGE, Looking
from tests.browser.working import User
from tests.imaging.scan_files import array, dice, placed, save
from tests.studies import FIELDS, opened

pytestmark = [pytest.mark.browser, pytest.mark.slow]

NOTEBOOKS = Path(radnest.__file__).parent / "app/notebooks"
SHAPE = (9, 14, 11)
BRIGHT = 1000
# The stored x runs to the feet, y to the right and z to the back, and the whole is tilted about each axis.
DIRECTION = Rotation.from_euler("xyz", [17, -12, 21], degrees=True).as_matrix() @ np.array(
    [[0, -1, 0], [0, 0, 1], [-1, 0, 0]]
)


def oblique(voxels):
    image = placed(voxels, spacing=(2.6, 1.5, 2.1), origin=(40.0, -25.0, 12.0))
    image.SetDirection(DIRECTION.ravel())
    return image


def study_of(folder, scans, changes=None):
    """A study in which the first patient has these files. The second is there to be turned to."""
    for name, image in scans.items():
        save(image, folder / "scans/P1" / name)
        save(image if "mask" in name else image + 1, folder / "scans/P2" / name)
    study, _ = opened(folder / "study", {"table.outcome": "y"} | (changes or {}))
    study.use_table(pd.DataFrame({"id": ["P1", "P2"], "y": [0, 1]}))
    study.add_scans(folder / "scans")
    study.save()
    return study


def app_for(jupyter, study, notebook="01_preprocess", init_script=""):
    form = {"study_folder": str(study.folder.path), "use_drive": False, "jobs": 1}
    path = jupyter.write("viewer.ipynb", f"from radnest.app.cell import show\nshow({notebook!r}, {form!r})")
    return jupyter.open(path, init_script)


def bright_spots(looking, least_grey=140):
    """The box of pixels around each bright thing in the large picture, as its two corners on the page."""
    pixels, corner = looking.pixels()
    is_bright = ndimage.binary_opening(
        pixels.min(axis=2) > least_grey, np.ones((7, 7))
    )  # No letter is so thick.
    boxes = ndimage.find_objects(ndimage.label(is_bright)[0])
    return [corner + np.array([[x.start, y.start], [x.stop, y.stop]]) for y, x in boxes]


def show_bright_as_white(looking):
    looking.stage.get_by_label("Window").fill(str(BRIGHT))
    looking.stage.get_by_label("Level").fill(str(BRIGHT // 2))
    looking.wait()


def accepted_mask(user, looking, origin="drawn by hand", in_pieces=False):
    looking.press("Accept this outline")
    if in_pieces:
        user.press("Accept it in pieces")
    user.sees(f"This outline was {origin}")
    user.wait()
    _, path = user.download(user.button("Download this outline"))
    return sitk.ReadImage(shutil.copy(path, path.with_suffix(".nii.gz")))


def test_a_mask_lands_on_the_voxels_that_were_painted_in_each_plane(jupyter, tmp_path):
    voxels = np.zeros(SHAPE, np.int16)
    spots = [
        (1, 2, 1),
        (2, 9, 3),
        (4, 5, 2),
        (7, 11, 4),
        (3, 3, 6),
        (6, 7, 5),
        (5, 12, 9),
        (7, 1, 8),
        (2, 6, 9),
    ]
    voxels[tuple(np.transpose(spots))] = BRIGHT
    scan = oblique(voxels)
    study = study_of(tmp_path, {"T1.nii.gz": scan})
    given = (tmp_path / "scans/P1/T1.nii.gz").read_bytes()

    with app_for(jupyter, study) as notebook:
        notebook.run_all()
        user = User(notebook.page)
        user.press("Outlines")
        user.press("Draw the missing outlines")
        looking = Looking(user)
        show_bright_as_white(looking)
        looking.press("Brush")
        looking.stage.get_by_label("Size").fill("0.2")
        voxel_cm3 = np.prod(scan.GetSpacing()) / 1000
        for plane, wanted in [("Axial", 3), ("Coronal", 6), ("Sagittal", 9)]:
            looking.press(plane)
            number = 0
            while round(looking.volume_cm3() / voxel_cm3) < wanted:
                number += 1
                looking.go_to_slice(number)
                for box in bright_spots(looking):
                    looking.drag(box.mean(axis=0))
        mask = accepted_mask(user, looking, in_pieces=True)
        assert notebook.errors() == []

    assert np.array_equal(array(mask), voxels == BRIGHT)
    for side in ("GetOrigin", "GetSpacing", "GetDirection"):
        assert getattr(mask, side)() == pytest.approx(getattr(scan, side)(), abs=1e-4)
    assert (tmp_path / "scans/P1/T1.nii.gz").read_bytes() == given
    measured = Study(study.folder.path).patients().images("P1").patch
    assert measured.scan[measured.tumour].tolist() == [BRIGHT] * len(spots)


def test_tracing_filling_erasing_and_undoing_and_the_patients_sides(jupyter, tmp_path):
    voxels = np.zeros(SHAPE, np.int16)
    voxels[1:4, 1:6, 1:6] = BRIGHT
    scan = oblique(voxels)
    block = np.array(scan.TransformContinuousIndexToPhysicalPoint((3, 3, 2)))
    to_left, to_back, to_head = block - scan.TransformContinuousIndexToPhysicalPoint((5, 6.5, 4))
    assert to_left > 0 and to_back < 0 and to_head > 0

    with app_for(jupyter, study_of(tmp_path, {"T1.nii.gz": scan})) as notebook:
        notebook.run_all()
        user = User(notebook.page)
        user.press("Outlines")
        user.press("Draw the missing outlines")
        looking = Looking(user)
        show_bright_as_white(looking)
        looking.press("Axial")
        looking.press("Trace")
        for number in (6, 10):  # The slices are counted from the feet.
            looking.go_to_slice(number)
            ((first, last),) = bright_spots(looking)
            looking.drag(first, (last[0], first[1]), last, (first[0], last[1]))
        tile = looking.tile()
        across, down = (first + last) / 2 - [tile["x"] + tile["width"] / 2, tile["y"] + tile["height"] / 2]
        assert across > 0 and down < 0  # The left is on the right, and the front at the top.

        looking.press("Accept this outline")
        user.sees("The outline has empty slices")
        expect(user.button("Cancel")).to_be_in_viewport()
        user.press("Cancel")
        looking.press("Fill between slices")
        user.sees("Filled: 3 slices")
        whole = looking.volume_cm3()
        looking.press("Eraser")
        looking.drag((first + last) / 2, last)
        assert looking.volume_cm3() < whole
        notebook.page.keyboard.press("Control+z")
        looking.wait()
        assert looking.volume_cm3() == whole

        user.press("Next →", then="You have not accepted your changes")
        user.press("Cancel")
        user.press("Files")
        user.press("Outlines")
        looking = Looking(user)
        assert looking.volume_cm3() == whole
        assert np.array_equal(array(accepted_mask(user, looking)), voxels == BRIGHT)


@pytest.mark.skipif(
    not (can_suggest_outlines() or os.environ.get("NEEDS_OUTLINE_EXTRA")), reason="needs the extra outline"
)
def test_a_suggestion_counts_only_once_every_slice_is_seen_and_it_is_accepted(jupyter, tmp_path):
    shape = (40, 60, 16)
    z, y, x = np.indices(shape)
    tumour = ((z - 17) / 9) ** 2 + ((y - 24) / 15) ** 2 + ((x - 7.5) / 4) ** 2 < 1
    noise = np.random.default_rng(0).integers(0, 100, shape)
    study = study_of(tmp_path, {"T1.nii.gz": oblique((BRIGHT * tumour + noise).astype(np.int16))})

    with app_for(jupyter, study) as notebook:
        notebook.run_all()
        user = User(notebook.page)
        user.press("Outlines")
        user.press("Draw the missing outlines")
        looking = Looking(user)
        show_bright_as_white(looking)
        for number in (5, 8, 12):
            looking.go_to_slice(number)
            (box,) = bright_spots(looking)
            looking.drag(*box)
        looking.press("Suggest the outline")
        user.sees("Slices not yet seen: 7")
        looking.press("Accept this outline")
        user.sees("Look at every slice of the suggestion first")
        assert not Study(study.folder.path).inputs.drawn
        looking.scroll(6)
        user.sees("You have seen every slice")
        assert dice(array(accepted_mask(user, looking, "suggested by SAM 2.1")), tumour) > 0.9


@pytest.fixture
def two_sequences(tmp_path):
    """T2 shows the block on a finer grid of its own, and a second reader has drawn it smaller."""
    block = np.zeros((20, 40, 40), np.uint8)
    block[6:14, 8:20, 22:34] = 1
    noise = np.random.default_rng(0).integers(0, 20, block.shape)
    first = placed((BRIGHT * block.astype(int) + noise).astype(np.int16))
    finer = placed(np.zeros((44, 70, 60), np.int16), spacing=(0.5, 0.5, 0.9), origin=(-9.0, 8.0, 29.0))
    files = {"T1.nii.gz": first, "T2.nii.gz": sitk.Resample(first, finer), "mask.nii.gz": placed(block)}
    study = study_of(tmp_path, files, {"scans.sequence": ["T1", "T2"]})
    block[:, 14:] = 0
    study.use_second_masks(save(placed(block), tmp_path / "second/P1_mask.nii.gz").parent)
    study.run("prepare")
    return study


def span_of(points):
    return np.array([points.min(axis=0), points.max(axis=0)])


def test_looking_zoom_contrast_a_second_reader_and_sequences_side_by_side(jupyter, two_sequences):
    with app_for(jupyter, two_sequences) as notebook:
        notebook.run_all()
        user = User(notebook.page)
        user.press("Outlines")
        user.app.locator(".rn-case", has_text="P1").get_by_role("button", name="Look closer").click()
        looking = Looking(user)
        looking.stage.get_by_label("Crosshair").uncheck()
        show_bright_as_white(looking)
        second = span_of(looking.points_in(BLUE))
        looking.stage.get_by_label("Second reader").uncheck()
        looking.wait()
        (block,) = bright_spots(looking)
        assert span_of(looking.points_in(ORANGE)) == pytest.approx(block, abs=4)
        assert np.ptp(second, axis=0) == pytest.approx(np.ptp(block, axis=0) * [1, 0.5], abs=6)

        number = looking.slice_number()
        looking.scroll(2)
        assert looking.slice_number() == number + 2
        looking.press("Zoom in")
        (larger,) = bright_spots(looking)
        assert np.ptp(larger, axis=0) / np.ptp(block, axis=0) == pytest.approx(1.4, abs=0.05)
        looking.press("Move")
        looking.drag(larger[0], larger[0] + [-50, 30])
        assert bright_spots(looking)[0] - larger == pytest.approx(np.array([[-50, 30]] * 2), abs=2)
        looking.drag(larger[0], larger[0] + [0, 300], button="right")
        assert bright_spots(looking) == []

        looking.press("Reset")
        looking.press("Whole scan")
        looking.stage.get_by_label("Sequences side by side").check()
        looking.wait()
        assert [caption.split()[0] for caption in looking.captions()] == ["T1", "T2"]
        first, second = (looking.pixels(tile)[0].min(axis=2) > 128 for tile in (0, 1))
        assert (first & second).sum() > 0.9 * (first | second).sum()
        assert notebook.errors() == []


def test_without_webgl_the_pictures_and_a_sentence_remain(jupyter, two_sequences):
    no_webgl = """const original = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
            return kind.startsWith('webgl') ? null : original.call(this, kind, ...rest);
        };"""
    with app_for(jupyter, two_sequences, init_script=no_webgl) as notebook:
        notebook.run_all()
        user = User(notebook.page)
        user.press("Outlines")
        user.press("Look closer", then="This browser cannot show the viewer")
        expect(user.app.get_by_role("img", name="Axial slice")).to_have_count(2)
        expect(user.button("Zoom in")).to_be_hidden()


def test_a_prediction_from_a_scan_with_no_outline_as_on_colab(
    jupyter, trained_folder, small_cohort, tmp_path
):
    row = pd.read_csv(small_cohort.new_table, dtype=str).iloc[0]
    scan = small_cohort.new_scans / row["id"] / "T1C.nii.gz"
    with (
        jupyter.as_colab(tmp_path / "cloud") as violations,
        app_for(
            jupyter, Study(shutil.copytree(trained_folder, tmp_path / "study")), "05_predict"
        ) as notebook,
    ):
        notebook.run_all()
        user = User(notebook.page)
        user.press("One patient", then="Predict for one patient")
        user.choose("scan", "Choose files", scan)
        user.press("Draw the outline here")
        looking = Looking(user)
        looking.press("Trace")
        tile = looking.tile()
        middle = np.array([tile["x"] + tile["width"] / 2, tile["y"] + tile["height"] / 2])
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        for step, radius in [(-3, 50), (6, 70)]:
            looking.go_to_slice(looking.slice_number() + step)
            looking.drag(*(middle + radius * np.column_stack([np.cos(angles), np.sin(angles)])))
        looking.press("Fill between slices")
        user.sees("Filled: 5 slices")
        user.button("Accept this outline").click()
        user.sees("It was drawn by hand in radnest")

        _, path = user.download(user.button("Download"))
        values = row.drop(["id", "treatment_date"])
        for label, value in zip(FIELDS[:-1], values, strict=False):  # The volume is the outline's.
            user.pick(label, value) if label == "Sex" else user.type(label, value)
        user.wait()
        mask = Path(shutil.copy(path, tmp_path / "mask.nii.gz"))
        expected = predict_one(load_model(trained_folder), scan, mask, values.iloc[:-1].to_dict())
        user.press("Predict", then=f"{expected.value:.0%}")
        _, page = user.download(user.button("Download a page to print"))
        printed = " ".join(page.read_text(encoding="utf-8").split())
        assert f"{expected.scanned.measurement.volume_cm3:.2f} cm³, drawn by hand in radnest" in printed
        assert expected.scanned.outline_origin == "drawn"
        assert notebook.errors() == [] and violations() == []
