import os
import sys
from importlib import import_module, metadata
from pathlib import Path

import pytest

from radnest.app.hosts import colab as glue
from radnest.errors import InputError
from radnest.extras import OptionalPackage
from radnest.protocol import load_preset
from tests.app.wheels import offline_pip, write_wheel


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


def test_download_uses_colabs_own(colab, tmp_path):
    with pytest.raises(InputError, match="nothing to download yet"):
        glue.download(tmp_path / "study.zip")
    (tmp_path / "study.zip").write_bytes(b"zip")
    glue.download(tmp_path / "study.zip")
    assert colab.downloads == [str(tmp_path / "study.zip")]


@pytest.fixture
def shelf(monkeypatch, tmp_path):
    """The only place where pip finds packages. It installs them apart from this environment."""
    (tmp_path / "shelf").mkdir()
    places = {"PIP_FIND_LINKS": str(tmp_path / "shelf"), "PIP_TARGET": str(tmp_path / "site")}
    environment = offline_pip() | places
    for name in os.environ.keys() - environment.keys():
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setitem(glue.EXTRAS, "booster", OptionalPackage("made_up_booster", "made-up-booster"))
    yield tmp_path / "shelf"
    sys.modules.pop("made_up_booster", None)


def test_off_colab_a_missing_extra_is_named_with_its_command(shelf):
    with pytest.raises(InputError, match='pip install "made-up-booster"'):
        glue.ensure_extra("booster")
    with pytest.raises(InputError, match="no optional package called left-pad"):
        glue.ensure_extra("left-pad")


def test_on_colab_a_missing_extra_is_installed_once(colab, shelf, capsys):
    write_wheel(shelf, "made_up_booster", "1", {"made_up_booster.py": "ANSWER = 42"})
    for _ in range(2):
        glue.ensure_extra("booster")
    assert import_module("made_up_booster").ANSWER == 42
    assert capsys.readouterr().out.count("Installing") == 1


def test_an_extra_may_not_replace_a_package_that_is_in_use(colab, shelf, tmp_path):
    write_wheel(shelf, "made_up_booster", "1", {"made_up_booster.py": ""}, requires=["pytest>=999"])
    write_wheel(shelf, "pytest", "999", {})
    with pytest.raises(InputError, match="booster could not be installed"):
        glue.ensure_extra("booster")
    assert not list(metadata.distributions(path=[str(tmp_path / "site")]))


def test_training_on_colab_installs_its_classifiers_and_can_do_without_tabpfn(colab, monkeypatch, capsys):
    asked = []

    def install(name):
        asked.append(name)
        if name == "tabpfn":
            raise InputError("tabpfn could not be installed.")

    monkeypatch.setattr(glue, "ensure_extra", install)
    for preset in ("recommended", "cyberknife-sfs"):
        glue.equip_for_training(load_preset(preset))
    assert asked == ["catboost", "tabpfn", "xgboost"]
    assert "could not be installed" in capsys.readouterr().out
