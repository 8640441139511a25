import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from radnest.app.widgets.viewer import SliceViewer

from radnest.errors import InputError
from radnest.report.figures.slices import to_grey


def load(patient):
    """One bright voxel towards the patient's left, front and top."""
    if patient == "broken":
        raise InputError("The scan of <broken> cannot be read.")
    image = np.zeros((10, 30, 20) if patient == "A" else (40, 8, 20))
    image[-2, 3, 17] = 100
    return image, image > 0, (3.0, 1.0, 0.5)


@pytest.mark.parametrize(
    ("plane", "sides", "voxel_shape"), [(0, {"L", "A"}, 2), (1, {"L", "S"}, 6), (2, {"A", "S"}, 3)]
)
def test_the_labels_name_the_sides_where_the_tumour_is(plane, sides, voxel_shape):
    svg = ElementTree.fromstring(SliceViewer(load, ["A"]).pictures[plane].value)
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(svg.find("g/image").get("href").split(",")[1]))))
    [(row, column)] = np.argwhere(pixels == 255)
    across, _, _, down, left, top = map(float, svg.find("g").get("transform")[7:-1].split())
    assert down / across == pytest.approx(voxel_shape, rel=1e-4)
    spot = np.array([left + (column + 0.5) * across, top + (row + 0.5) * down]) - 50
    places = {text.text: np.array([float(text.get(a)) - 50 for a in "xy"]) for text in svg.iter("text")}
    assert {side for side, place in places.items() if place @ spot > 0} == sides
    edges = set(re.findall(r"M(\d+) (\d+)([hv])", svg.find("g/path").get("d")))
    around = [(column, row, "h"), (column, row + 1, "h"), (column, row, "v"), (column + 1, row, "v")]
    assert edges == {tuple(map(str, edge)) for edge in around}


def test_each_patient_opens_on_the_tumour_and_a_bad_one_is_explained():
    viewer = SliceViewer(load, ["A", "B", "broken"])
    viewer.next.click()
    assert [(slider.value, slider.max) for slider in viewer.sliders] == [(39, 40), (4, 8), (18, 20)]
    viewer.next.click()
    assert "&lt;broken&gt; cannot be read" in viewer.message.value
    assert {picture.layout.visibility for picture in viewer.pictures} == {"hidden"}
    viewer.next.click()
    assert [slider.value for slider in viewer.sliders] == [9, 4, 18]
    assert "no scan" in SliceViewer(load, []).message.value


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [7.0, np.nan])
def test_a_blank_scan_without_an_outline_is_black(value):
    assert not to_grey(np.full((2, 2, 2), value), np.zeros((2, 2, 2), bool)).any()
