from pathlib import Path

import numpy as np
import pytest

from radnest.study.store.batches import Store


def filled(folder):
    store = Store(folder)
    with store.filling():
        store.add({"a": {"values": np.arange(100.0)}})
    (batch,) = folder.glob("batch-*")
    return batch


def test_a_piece_is_there_when_the_store_is_next_opened(tmp_path):
    filled(tmp_path)
    assert Store(tmp_path)["a"]["values"][99] == 99


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b[:90] + bytes([b[90] ^ 1]) + b[91:], lambda b: b""]
)
def test_a_damaged_batch_counts_as_not_done(tmp_path, damage):
    batch = filled(tmp_path)
    batch.write_bytes(damage(batch.read_bytes()))
    assert "a" not in Store(tmp_path)


def test_the_stop_button_keeps_finished_pieces(tmp_path):
    store = Store(tmp_path)
    with pytest.raises(KeyboardInterrupt), store.filling():
        store.add({"a": {}})
        raise KeyboardInterrupt
    assert "a" in Store(tmp_path)


def with_three_pieces(folder):
    store = Store(folder)
    with store.filling():
        store.add({"a": {"n": 1}, "b": {"n": 2}, "c": {"n": 3}})
    return store


def test_only_the_wanted_pieces_are_kept_and_an_open_store_still_finds_them(tmp_path):
    store = with_three_pieces(tmp_path)
    opened_earlier = Store(tmp_path)
    store.keep_only({"a", "c"})
    assert list(store) == list(Store(tmp_path)) == ["a", "c"]
    assert store["c"] == opened_earlier["c"] == {"n": 3}
    store.keep_only(set())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("dying", ["write_bytes", "replace", "unlink"])
@pytest.mark.parametrize("wanted", ["a", "b", "c", "ab", "bc"])
def test_being_killed_while_removing_pieces_loses_none(tmp_path, monkeypatch, dying, wanted):
    def die(*_, **__):
        raise KeyboardInterrupt

    store = with_three_pieces(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, dying, die)
        store.keep_only(set(wanted))
    assert set(wanted) <= set(Store(tmp_path))
    Store(tmp_path).keep_only(set(wanted))
    assert set(Store(tmp_path)) == set(wanted) and len(list(tmp_path.glob("batch-*"))) == 1
