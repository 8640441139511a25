import shutil
import sys

import pytest

from radnest.app.hosts import colab as glue
from tests.app.colab_stand_in import Colab
from tests.studies import feature_table, table_study


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def reported_folder(tmp_path_factory):
    """A study of a synthetic table with a test set, run to its end. Tests must not change it."""
    folder = tmp_path_factory.mktemp("reported") / "study"
    study, _ = table_study(folder, feature_table(), {"split.test_share": 0.2})
    study.run()
    return folder


@pytest.fixture
def reported(reported_folder, tmp_path):
    """A copy of that study, among the user's own."""
    return shutil.copytree(reported_folder, tmp_path / "studies" / "Reported")


@pytest.fixture
def untrained(tmp_path):
    """The same study before anything is run."""
    (tmp_path / "studies").mkdir(exist_ok=True)
    study, _ = table_study(tmp_path / "studies" / "Untrained", feature_table(), {"split.test_share": 0.2})
    study.save()
    return study.folder.path


@pytest.fixture
def colab(monkeypatch, tmp_path):
    """As on Colab, with ``tmp_path/content`` as the working folder. A violation fails the test."""
    stand_in = Colab(tmp_path / "content" / "drive", tmp_path / "cloud")
    for name, module in stand_in.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    stand_in.watch_displays_in_process(monkeypatch.setattr)
    stand_in.watch_widgets(monkeypatch.setattr)
    stand_in.refuse_links(monkeypatch.setattr)
    (tmp_path / "content").mkdir()
    monkeypatch.chdir(tmp_path / "content")
    monkeypatch.setattr(glue, "MOUNT_POINT", stand_in.mount_point)
    yield stand_in
    stand_in.check_mount_point()
    assert stand_in.violations == []
