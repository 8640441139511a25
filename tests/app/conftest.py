import sys

import pytest

from radnest.app.hosts import colab as glue
from tests.app.colab_stand_in import Colab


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
