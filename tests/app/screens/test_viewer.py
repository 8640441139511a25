import re

import ipywidgets as widgets
import numpy as np
import pytest

from tests.app.clicking import AppPage
from tests.imaging.scan_files import blob, save
from tests.study.small_scans import IDS, scan_study, write_patients


@pytest.fixture
def page(tmp_path):
    scans = write_patients(tmp_path / "scans", IDS)
    save(np.roll(blob(), 1, axis=0), scans / "P2/mask_GTV.nii.gz")
    scan_study(tmp_path / "study", scans).run("prepare")
    page = AppPage(study_folder=tmp_path / "study")
    page.press("Look closer")
    return page


def slices(page):
    """The markup of each plane's picture, with the sentence under it."""
    return [widget.value for widget in page.all(widgets.HTML) if re.search(r"Slice \d+ of", widget.value)]


def test_each_patient_opens_on_the_tumour(page):
    seen = []
    for _ in IDS:
        seen.append(page.picked("Patient"))
        assert page.title == f"The outline of {seen[-1]}"
        assert [bool(re.search(r'<path[^>]* d="M', markup)) for markup in slices(page)] == [True] * 3
        page.press("Next →")
    assert sorted(seen) == IDS and page.picked("Patient") == seen[0]


def test_the_slice_that_is_stated_is_the_sliders_and_is_sent_as_it_moves(page):
    slider = page.all(widgets.FloatSlider)[0]
    before = slices(page)
    assert slider.continuous_update
    slider.value = 1.999  # That is how Colab's slider may report 2.
    assert f"Slice 2 of {slider.max:.0f}" in slices(page)[0]
    assert slices(page)[0].split("<p ")[0] != before[0].split("<p ")[0] and slices(page)[1:] == before[1:]


def test_a_scan_that_can_no_longer_be_read_is_explained(page):
    for path in page.folder.glob("prepared/*.zip"):
        path.write_bytes(b"damaged")
    page.press("Next →")
    assert slices(page) == [] and page.tone_of("prepared scan is damaged or gone") == "problem"
    page.go("Files")
    page.press("More options")
    page.press("Read the files again")
    page.go("Outlines")
    page.press("Prepare the scans")
    assert len(slices(page)) == 3
