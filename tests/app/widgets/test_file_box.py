import ipywidgets as widgets

from radnest.app.hosts.colab import study_root

LIST = "Open a folder, or choose a file"


def test_clicking_opens_folders_and_marks_files(box_for, tmp_path):
    (tmp_path / "scans").mkdir()
    for name in ("a.csv", ".hidden", "scans/P1.nii"):
        (tmp_path / name).touch()
    page = box_for(tmp_path / "uploads")
    page.press("Or pick from this computer")
    assert [label for label, _ in page.control(widgets.Dropdown, LIST).options] == [
        "(choose)",
        "▸ scans",
        "a.csv",
    ]
    page.pick(LIST, "▸ scans")
    page.press("Use this whole folder")

    page.press("Or pick")
    page.pick(LIST, "▸ scans")
    page.pick(LIST, "P1.nii")
    page.press("Use this file")

    page.press("Or pick")
    page.pick(LIST, "▸ scans")
    page.press("↑ Up one folder")
    page.press("Use this whole folder")
    assert page.taken == [tmp_path / "scans", tmp_path / "scans/P1.nii", tmp_path]


def test_a_pasted_path_reaches_a_file_beyond_the_list(box_for, tmp_path):
    for number in range(510):
        (tmp_path / f"{number:03}.dcm").touch()
    page = box_for(tmp_path / "uploads")
    page.press("Or pick")
    assert "10 more are not listed" in page.text()
    page.type("Or paste an address", f' "{tmp_path / "509.dcm"}" ')
    page.press("Go there")
    page.press("Use this file")
    assert page.taken == [tmp_path / "509.dcm"]


def test_the_folder_is_not_picked_in_place_of_a_mistyped_path(box_for, tmp_path):
    page = box_for(tmp_path / "uploads")
    page.press("Or pick")
    page.type("Or paste an address", "<nowhere>")
    page.press("Go there")
    assert page.tone_of("There is no file or folder at that address") == "problem"
    assert page.control(widgets.Button, "Use this").disabled
    page.press("↑ Up one folder")
    assert not page.control(widgets.Button, "Use this").disabled


def test_on_colab_the_picker_starts_on_drive(box_for, colab, tmp_path):
    with colab.cell():
        drive = study_root(use_drive=True).parent
    page = box_for(tmp_path / "uploads")
    (drive / "added since.zip").touch()
    page.press("Or pick from Google Drive")
    page.pick(LIST, "added since.zip")
    page.press("Use this file")
    assert page.taken == [drive / "added since.zip"]
