from types import SimpleNamespace

from radnest.app.widgets import bridge
from radnest.app.widgets.bridge import CHUNK, Bridge
from tests.app.clicking import from_the_browser


def test_a_bridge_whose_answers_do_not_arrive_is_replaced(box_for, tmp_path, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(bridge, "time", clock)
    page = box_for(tmp_path)
    deaf = page.panel.bridge
    assert from_the_browser(deaf, {"ask": "hello", "page": "slow"}) == {"id": 1}

    clock.monotonic = lambda: 60
    assert from_the_browser(deaf, {"ask": "hello", "page": "opened later"}) == {"id": 1}
    assert page.all(Bridge) == [deaf]
    assert from_the_browser(deaf, {"ask": "hello", "page": "slow"}) is None
    [fresh] = page.all(Bridge)
    assert fresh is not deaf and fresh.root_class == deaf.root_class

    assert from_the_browser(fresh, {"ask": "hello", "page": "slow"}) == {"id": 1}
    (tmp_path / "scan.nii").write_bytes(b"x")
    page.drop("scan", tmp_path / "scan.nii")
    assert [path.name for path in page.taken] == ["scan.nii"]


def test_a_download_comes_in_chunks_and_never_mixes_with_the_next(box_for, tmp_path):
    page = box_for(tmp_path)
    content = bytes(range(256)) * (CHUNK // 100)
    page.panel.download("first.zip", content)
    ticket = page.panel.bridge.download["ticket"]
    assert page.downloaded() == ("first.zip", content)
    page.panel.download("second.zip", b"other")
    assert "problem" in from_the_browser(page.panel.bridge, {"ask": "read", "ticket": ticket, "offset": 0})
