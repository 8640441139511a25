import os
import sys
from dataclasses import replace
from importlib import import_module, metadata

import pytest

from radnest.app.hosts import installing
from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import InputError
from radnest.extras import OptionalPackage
from radnest.protocol import Protocol, load_preset
from tests.app.clicking import AppPage
from tests.app.wheels import offline_pip, write_wheel

WITH_A_BOOSTER = Protocol().changed({"model.classifiers": ["xgboost"]})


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
    package = OptionalPackage("made_up_booster", "made-up-booster")
    monkeypatch.setitem(CLASSIFIERS, "xgboost", replace(CLASSIFIERS["xgboost"], package=package))
    yield tmp_path / "shelf"
    sys.modules.pop("made_up_booster", None)


@pytest.mark.slow
def test_a_missing_package_is_installed_once(shelf):
    write_wheel(shelf, "made_up_booster", "1", {"made_up_booster.py": "ANSWER = 42"})
    said = []
    for _ in range(2):
        installing.equip_for_training(WITH_A_BOOSTER, said.append)
    assert import_module("made_up_booster").ANSWER == 42
    assert len(said) == 1 and said[0].startswith("Installing")


@pytest.mark.slow
def test_it_may_not_replace_a_package_that_is_in_use(shelf, tmp_path):
    write_wheel(shelf, "made_up_booster", "1", {"made_up_booster.py": ""}, requires=["pytest>=999"])
    write_wheel(shelf, "pytest", "999", {})
    with pytest.raises(InputError, match="could not be installed"):
        installing.equip_for_training(WITH_A_BOOSTER, print)
    assert not list(metadata.distributions(path=[str(tmp_path / "site")]))


def test_a_workflows_classifiers_are_installed_and_it_can_do_without_tabpfn(monkeypatch):
    asked = []

    def install(requirement):
        asked.append(requirement)
        return "There is no such package." if "tabpfn" in requirement else ""

    monkeypatch.setattr(installing, "_install", install)
    monkeypatch.setattr(installing, "is_installed", lambda _: False)
    for preset in ("recommended", "cyberknife-sfs"):
        installing.equip_for_training(load_preset(preset), print)
    assert asked == [CLASSIFIERS[name].package.requirement for name in ("catboost", "tabpfn", "xgboost")]


def test_off_colab_nothing_is_installed(untrained, monkeypatch):
    page = AppPage("03_train", study_folder=untrained)
    started = []
    monkeypatch.setattr(page.panel, "start", lambda doing, job, *arguments, **_: started.append(arguments))
    page.press("Start training")
    [(_, _, _, may_install)] = started
    assert may_install is False
