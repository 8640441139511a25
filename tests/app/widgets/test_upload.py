import errno
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from radnest.app.widgets.channel import CHUNK
from radnest.app.widgets.upload import Upload

from tests.app.widgets.sending import requests_for, send

SCAN = random.Random(0).randbytes(3 * CHUNK + 1)


@given(st.sampled_from([0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK]), st.randoms(use_true_random=False))
def test_any_order_and_any_repeats_give_the_file_once(tmp_path_factory, size, chance):
    folder, calls = tmp_path_factory.mktemp("upload"), []
    box = Upload(folder, "Scan", calls.append)
    send(box, requests_for({"P1/scan.nii": SCAN[::-1]}, "abandoned")[:-2])
    begin, *chunks, seal, finish = requests_for({"P1/scan.nii": SCAN[:size]})
    chance.shuffle(chunks)
    repeated = [request for request in (begin, *chunks, seal, finish) for _ in range(chance.randint(1, 2))]
    assert send(box, repeated) is None
    assert calls == [[folder / "P1/scan.nii"]]
    assert (folder / "P1/scan.nii").read_bytes() == SCAN[:size]
    assert [path.name for path in folder.iterdir()] == ["P1"]


def test_nothing_appears_or_is_replaced_before_the_whole_batch_is_there(tmp_path):
    (tmp_path / "a.dcm").write_bytes(b"old")
    requests = requests_for({"a.dcm": b"new", "b.dcm": SCAN})
    del requests[4]
    assert "b.dcm did not arrive whole" in send(Upload(tmp_path, "Scan"), requests)
    assert (tmp_path / "a.dcm").read_bytes() == b"old"
    assert not (tmp_path / "b.dcm").exists()


@pytest.mark.parametrize("name", ["../out", "a/../../out", "{tmp}/out", "..\\out", "C:out", "", ".", "a\0b"])
def test_names_cannot_climb_out(tmp_path, name):
    problem = send(Upload(tmp_path / "box", "Scan"), requests_for({name.format(tmp=tmp_path): b"x"}))
    assert "cannot be saved under the name" in problem
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_two_files_of_one_name_are_refused(tmp_path):
    first, second = requests_for({"scan.nii": b"one"}), requests_for({"scan.nii": b"two"})
    requests = [*first[:-1], *second[1:-1], second[-1] | {"count": 2}]
    assert "same name" in send(Upload(tmp_path, "Scans"), requests)


def test_a_disk_that_is_too_full_is_said_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5e6))
    begin = requests_for({"scan.nii": b""})[0] | {"size": 200e6}
    assert "needs 200 MB, and 5 MB are free" in send(Upload(tmp_path, "Scan"), [begin])


def test_a_disk_that_fills_during_the_last_copy_leaves_no_half_file(tmp_path, monkeypatch):
    def fill_up(source, target):
        Path(target).write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "move", fill_up)
    assert send(Upload(tmp_path, "Scan"), requests_for({"scan.nii": SCAN})).startswith("The disk is full.")
    assert [path for path in tmp_path.iterdir() if path.is_file()] == []


def test_only_on_colab_the_box_says_where_files_go(tmp_path, request):
    assert Upload(tmp_path, "Scan").notice == ""
    request.getfixturevalue("colab")
    box = Upload(tmp_path / "on Drive", "Scan")
    assert "go to Google" in box.notice
    assert "Jupyter on your own computer" in box.notice
    *most, finish = requests_for({"scan.nii": SCAN})
    send(box, most)
    assert not (tmp_path / "on Drive").exists()
    send(box, [finish])
    assert (tmp_path / "on Drive" / "scan.nii").read_bytes() == SCAN
