from radnest.app.widgets.picker import Picker


def test_clicking_opens_folders_and_marks_files(tmp_path):
    (tmp_path / "scans").mkdir()
    for name in ("a.csv", ".hidden", "scans/P1.nii"):
        (tmp_path / name).touch()
    picked = []
    picker = Picker(picked.append, tmp_path)
    assert [label for label, _ in picker.entries.options] == ["(this whole folder)", "▸ scans/", "a.csv"]
    picker.entries.value = tmp_path / "scans"
    picker.use.click()
    picker.entries.label = "P1.nii"
    assert picker.use.description == "Use this file"
    picker.use.click()
    picker.up.click()
    picker.use.click()
    assert picked == [tmp_path / "scans", tmp_path / "scans/P1.nii", tmp_path]


def test_a_pasted_path_reaches_a_file_beyond_the_list(tmp_path):
    for number in range(510):
        (tmp_path / f"{number:03}.dcm").touch()
    picked = []
    picker = Picker(picked.append, tmp_path)
    assert "10 more are not listed" in picker.message.value
    picker.address.value = f' "{tmp_path / "509.dcm"}" '
    picker.use.click()
    assert picked == [tmp_path / "509.dcm"]


def test_a_mistyped_path_is_named_and_the_folder_is_not_picked_in_its_place(tmp_path):
    picked = []
    picker = Picker(picked.append, tmp_path)
    picker.address.value = "<nowhere>"
    assert "There is nothing at" in picker.message.value
    assert "&lt;nowhere&gt;" in picker.message.value
    assert picker.use.disabled
    picker.up.click()
    assert not picker.use.disabled
