import sys

import pytest

from radnest.app.hosts import colab as glue
from tests.app.colab_stand_in import Colab


@pytest.fixture
def colab(monkeypatch, tmp_path):
    """As on Colab, with ``tmp_path/content`` as the working folder."""
    stand_in = Colab()
    for name, module in stand_in.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr("IPython.display.display", stand_in.display)
    (tmp_path / "content").mkdir()
    monkeypatch.chdir(tmp_path / "content")
    monkeypatch.setattr(glue, "MOUNT_POINT", tmp_path / "content" / "drive")
    return stand_in
