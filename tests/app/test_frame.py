"""Rules that hold on every screen."""

import os
import random
import shutil
from pathlib import Path

import ipywidgets as widgets
import numpy as np
import pandas as pd
import pytest

from radnest.app import frame
from tests.app.clicking import AppPage, label_of, new_study
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.studies import QUICK, feature_table

TAG = "<u x=1>"
SEEDS = range(int(os.environ.get("RADNEST_CLICKING_SEEDS", 3)))
"""Set that variable to try more."""
CLICKS = 60
NEVER_PRESSED = ("Try the", "↑ Up one folder", "Go there")
"""These would download an example, take long, or leave the test's folder."""


def test_every_screen_has_one_heading_one_main_button_and_a_label_for_each_control(reported):
    page = AppPage(study_folder=reported)
    for step in page.steps():
        page.go(step)
        assert page.markup().count("<h2>") == 1
        assert sum("rn-main" in part.classes for part in page.parts()) == 1 and "Back" in page.labels()
        assert all(part.label for part in page.parts() if part.kind not in ("box", "html"))
        assert all(button.tooltip for button in page.all(widgets.Button) if "rn-step" in button._dom_classes)


def test_an_error_stands_right_under_its_control_and_goes_with_the_next_click():
    page = AppPage()
    page.press("Start a study")
    after_the_button = [part for part in page.parts() if part.kind != "box"]
    place = [part.label for part in after_the_button].index("Start a study")
    assert "Give the study a name first" in after_the_button[place + 1].value
    page.type("Name of the study", "A")
    assert "name first" not in page.text()


def test_a_fault_of_radnests_own_is_put_plainly_and_its_details_can_be_sent(monkeypatch):
    page = AppPage()
    monkeypatch.setitem(frame._SCREENS, "start", lambda app: 1 / 0)
    page.panel.draw()
    assert "through no mistake of yours" in page.text() and "ZeroDivisionError" not in page.text()
    page.press("Download the details", wait=False)
    assert b"ZeroDivisionError" in page.downloaded()[1]


def assert_stays_text(page):
    assert TAG not in page.markup() and "&lt;" not in page.text(), page.title


@pytest.mark.slow
def test_a_header_a_value_an_id_and_the_names_of_a_study_and_a_file_stay_text():
    table = feature_table()
    table["id"] = TAG + table["id"]
    table[f"{TAG}Side"] = np.where(table.pop("original_glcm_F0") > 0.7, f"{TAG}left", "right")
    table[f"{TAG}Result"] = table.pop("y").map({0: "poor", 1: f"{TAG}good"})
    table.to_csv(f"{TAG}.csv", index=False)
    page = new_study(f"{TAG}.csv", study_folder=f"{TAG}study", settings=QUICK)
    assert f"{TAG}.csv" in page.text()
    actions = [
        (page.press, "Take out"),
        (page.go, "Columns"),
        (page.tick, f"{TAG}Side"),
        (page.unfold, f"{TAG}Side"),
        (page.press, "More options: rows"),
        (page.go, "Outcome"),
        (page.pick, "The outcome's column", f"{TAG}Result"),
        (page.pick, "The event to predict", f"{TAG}good"),
        (page.go, "Train"),
        (page.press, "Start training"),
        (page.go, "Share"),
        (page.press, "Predict for a new patient"),
        (page.press, "One patient"),
        (page.type, "A label", TAG),
        (page.press, "Predict"),
        (page.press, "Predict without"),
        (page.go, "Model"),
        (page.press, "Several patients"),
        (page.drop, "several sheet", f"{TAG}.csv"),
        (page.press, "Continue"),
        (page.press, "Predict for all"),
        (page.press, "Start page"),
        (page.press, "Delete"),
    ]
    for act, *arguments in actions:
        act(*arguments)
        assert_stays_text(page)


def test_so_do_the_names_of_a_patients_folder_and_of_a_structure():
    names = [f"{TAG}A", f"{TAG}B"]
    for name in names:
        write_series(Path("scans", name, "MR"), PatientID=name)
        outlines = {f"{TAG}GTV": ball(CENTRE, 7, 2.0), "Cochlea": ball(CENTRE, 3, 2.0)}
        write_rtstruct(Path("scans", name, "RS.dcm"), outlines, PatientID=name)
    pd.DataFrame({"id": names, "y": [0, 1]}).to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv", "scans", outcome="y")
    assert_stays_text(page)
    page.go("Outlines")
    page.tick(f"{TAG}GTV")
    for button in ("Prepare the scans", "Leave out", "Look closer"):
        page.press(button)
        assert_stays_text(page)
    assert page.title == f"The outline of {TAG}A"


def untidy_sheet():
    chance = np.random.default_rng(0)
    table = feature_table(features=3)
    rows = len(table)
    return table.assign(
        age=["72 yrs", *chance.integers(30, 85, rows - 1)],
        Grade=chance.choice(["I", "II", "ii", "n/a"], rows),
        Dose=chance.choice([12, 13, 14, 999], rows),
        Treated=pd.date_range("2015-01-13", periods=rows, freq="17D").strftime("%d/%m/%Y"),
        Hospital=chance.choice(["North", "South"], rows),
    )


def use_at_random(page, chance):
    """Use one control or file box, and give its label. Buttons count double, to walk the steps."""
    boxes = [box for box in page.panel.transfers.drop_targets if f'data-box="{box}"' in page.markup()]
    buttons = [one for one in page.all(widgets.Button) if not one.description.startswith(NEVER_PRESSED)]
    others = page.all((widgets.Dropdown, widgets.Checkbox, widgets.FloatSlider, widgets.Text))
    control = chance.choice([one for one in buttons * 2 + others if not one.disabled] + boxes * 3)
    if isinstance(control, str):
        page.drop(control, "sheet.csv")
        return f"the box {control}"
    label = label_of(control)
    if isinstance(control, widgets.Button):
        control.click()
    elif isinstance(control, widgets.Dropdown):
        control.index = chance.randrange(len(control.options))
        label += f": {control.label}"
    elif isinstance(control, widgets.Checkbox):
        control.value = not control.value
    elif isinstance(control, widgets.FloatSlider):
        control.value = chance.randint(int(control.min), int(control.max))
    elif label != "Or paste an address":
        control.value = chance.choice(["", "55", "old", TAG])
    return label


def scorings():
    return {path: path.read_bytes() for path in Path("studies").glob("*/test_log.csv")}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_random_clicks_meet_no_fault_and_only_start_training_scores_the_test_set(seed, reported):
    """`AppPage.wait` fails at an internal fault, and at the name of an option or a setting."""
    chance = random.Random(seed)
    untidy_sheet().to_csv("sheet.csv", index=False)
    if seed % 3:
        shutil.rmtree(reported)
        page = AppPage(table="sheet.csv", outcome="y", test_share=0.2, settings=QUICK)
    else:
        page = AppPage(study_folder=reported)
    is_training_asked_for = False
    for _ in range(CLICKS):
        before = scorings()
        label = use_at_random(page, chance)
        print(label)
        is_confirmed = is_training_asked_for and label in ("Train again", "Draw a new test set")
        is_training_asked_for = label == "Start training"
        may_train = is_training_asked_for or is_confirmed
        if may_train and page.panel.is_at_work and page.study.protocol.preset != "recommended":
            page.press("Stop")  # The other workflows are slow.
        page.wait()
        assert_stays_text(page)
        assert may_train or scorings().items() <= before.items()
