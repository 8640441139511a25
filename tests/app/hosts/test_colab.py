from pathlib import Path

from radnest.app.hosts import colab as glue
from tests.app.clicking import run_cell
from tests.app.colab_stand_in import MessageError


def test_off_colab_studies_lie_in_the_working_folder(capsys):
    assert not glue.on_colab()
    assert glue.study_root(use_drive=True) == Path.cwd() / "studies"
    assert capsys.readouterr().out == ""


def test_drive_is_mounted_once_and_only_when_wanted(colab, capsys):
    assert glue.study_root(use_drive=False) == Path.cwd() / "studies"
    assert colab.mounts == 0
    for _ in range(2):
        with colab.cell():
            assert glue.study_root(use_drive=True) == Path.cwd() / "drive/MyDrive/radnest"
    assert colab.mounts == 1
    assert capsys.readouterr().out == ""


def test_a_refused_mount_warns_and_leaves_the_mount_point_free_for_another_try(colab, capsys):
    colab.allow_drive = False
    with colab.cell():
        root = glue.study_root(use_drive=True)
    assert root == Path.cwd() / "studies"
    assert "wiped when you leave" in capsys.readouterr().out
    root.mkdir()
    colab.allow_drive = True
    with colab.cell():
        assert "MyDrive" in glue.study_root(use_drive=True).parts


def test_colabs_own_upload_is_asked_for_by_the_cell_and_its_files_can_be_picked(colab):
    colab.chosen = {"sheet.csv": b"id,y\nA,0\nB,1\n"}
    page = run_cell(colab, "01_preprocess", data="my own files", use_drive=False, upload_first=True)
    page.press("Or pick from Colab's disk")
    page.pick("Open a folder, or choose a file", "sheet.csv")
    page.press("Use this file")
    assert "sheet.csv 2 rows and 2 columns" in page.text()


def test_the_app_still_opens_if_colabs_own_upload_fails(colab, capsys):
    colab.chosen = MessageError("google.colab._files is undefined")
    page = run_cell(colab, "01_preprocess", data="my own files", use_drive=False, upload_first=True)
    assert "Add your files" in page.text()
    assert "did not finish" in capsys.readouterr().out
