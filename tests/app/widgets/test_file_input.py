from pathlib import Path

import pytest
from radnest.app.widgets.file_input import FileInput

from radnest.app.hosts.colab import study_root
from radnest.errors import InputError
from tests.app.colab_stand_in import MessageError
from tests.app.widgets.sending import requests_for, send


@pytest.mark.parametrize(
    ("names", "value"),
    [
        (["scan.nii"], "upload-1/scan.nii"),
        (["a.dcm", "b.dcm"], "upload-1"),
        (["P1/T1/a.dcm", "P1/T1/b.dcm"], "upload-1/P1"),
        (["P1/scan.nii", "P2/scan.nii"], "upload-1"),
    ],
)
def test_the_value_is_what_was_dropped(tmp_path, names, value):
    changes = []
    field = FileInput("Scan", tmp_path, changes.append)
    send(field.upload, requests_for(dict.fromkeys(names, b"x")))
    assert changes == [field.value] == [tmp_path / value]


def test_the_next_patients_slices_do_not_mix_with_the_last_ones(tmp_path):
    for names in (["1.dcm", "2.dcm", "3.dcm"], ["1.dcm", "2.dcm"]):
        field = FileInput("Scan", tmp_path)
        send(field.upload, requests_for(dict.fromkeys(names, b"x")))
        assert sorted(path.name for path in field.value.iterdir()) == names


def test_an_unfinished_upload_does_not_leave_the_previous_file_in_use(tmp_path):
    field = FileInput("Scan", tmp_path, value=tmp_path / "earlier.nii")
    send(field.upload, requests_for({"scan.nii": b"x"})[:-1])
    assert (field.value, field.message.value) == (None, "")


def test_a_refused_file_does_not_leave_the_previous_one_in_use(tmp_path):
    def refuse(path):
        raise InputError(f"{path.name} is not a scan.")

    field = FileInput("Scan", tmp_path, refuse, value=tmp_path / "earlier.nii")
    assert "earlier.nii" in field.message.value
    field.choose(tmp_path / "<b>.png")
    assert field.value is None
    assert "&lt;b&gt;.png is not a scan" in field.message.value


def test_colabs_own_upload_keeps_names_and_survives_cancelling_and_failing(colab, tmp_path):
    field = FileInput("Scan", tmp_path / "inputs")
    for content in (b"first", b"second"):
        colab.chosen = {"scan.nii.gz": content}
        field.plain_upload.click()
        assert (field.value.name, field.value.read_bytes()) == ("scan.nii.gz", content)
    colab.chosen = {}
    field.plain_upload.click()
    assert field.value.read_bytes() == b"second"
    colab.chosen = MessageError("google.colab._files is undefined")
    field.plain_upload.click()
    assert field.value is None
    assert "did not finish" in field.message.value
    assert Path.cwd() == tmp_path / "content"


def test_on_colab_the_picker_starts_on_drive(colab, tmp_path):
    drive = study_root(use_drive=True).parent
    field = FileInput("Scans", tmp_path / "inputs")
    assert "Google Drive" in field.browse.description
    (drive / "added since.zip").touch()
    field.browse.value = True
    field.picker.entries.label = "added since.zip"
    field.picker.use.click()
    assert field.value == drive / "added since.zip"
