import errno
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.app.widgets.bridge import CHUNK
from tests.app.clicking import from_the_browser, requests_for

SCAN = random.Random(0).randbytes(3 * CHUNK + 1)


def send(page, requests):
    """Give the first problem that Python answers with, if any. The browser then says that it has failed."""
    for request in requests:
        answer = from_the_browser(page.panel.bridge, request)
        if "problem" in answer:
            from_the_browser(page.panel.bridge, {"ask": "failed", "box": "scan", **answer})
            return answer["problem"]
    return None


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@given(st.sampled_from([0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK]), st.randoms(use_true_random=False))
def test_any_order_and_any_repeats_give_the_file_once(box_for, tmp_path_factory, size, chance):
    folder = tmp_path_factory.mktemp("upload")
    page = box_for(folder)
    send(page, requests_for("scan", {"P1/scan.nii": SCAN[::-1]}, "abandoned")[:-2])
    begin, *chunks, seal, finish = requests_for("scan", {"P1/scan.nii": SCAN[:size]})
    chance.shuffle(chunks)
    repeated = [request for request in (begin, *chunks, seal, finish) for _ in range(chance.randint(1, 2))]
    assert send(page, repeated) is None
    assert page.taken == files_in(folder) == list(folder.glob("upload-*/P1/scan.nii")) != []
    assert page.taken[0].read_bytes() == SCAN[:size]


@pytest.mark.parametrize(
    ("names", "taken"),
    [
        (["scan.nii"], "scan.nii"),
        (["a.dcm", "b.dcm"], "your upload"),
        (["P1/T1/a.dcm", "P1/T1/b.dcm"], "P1"),
        (["P1/scan.nii", "P2/scan.nii"], "your upload"),
    ],
)
def test_what_was_dropped_is_handed_on(box_for, tmp_path, names, taken):
    page = box_for(tmp_path)
    send(page, requests_for("scan", dict.fromkeys(names, b"x")))
    (upload,) = tmp_path.glob("upload-*")
    assert page.taken == [upload / taken]


def test_a_last_message_that_comes_twice_is_no_failure(box_for, tmp_path):
    page = box_for(tmp_path)
    *requests, finish = requests_for("scan", {"scan.nii": b"x"})
    assert send(page, [*requests, finish, finish]) is None
    assert len(page.taken) == 1


def test_the_next_patients_slices_do_not_mix_with_the_last_ones(box_for, tmp_path):
    page = box_for(tmp_path)
    for names in (["1.dcm", "2.dcm", "3.dcm"], ["1.dcm", "2.dcm"]):
        send(page, requests_for("scan", dict.fromkeys(names, b"x")))
        assert sorted(path.name for path in page.taken[-1].iterdir()) == names


def test_nothing_appears_before_the_whole_batch_is_there(box_for, tmp_path):
    page = box_for(tmp_path)
    requests = requests_for("scan", {"a.dcm": b"new", "b.dcm": SCAN})
    del requests[4]
    assert "b.dcm did not arrive whole" in send(page, requests)
    assert page.tone_of("b.dcm did not arrive whole") == "problem"
    assert page.taken == [] and not list(tmp_path.rglob("*.dcm"))


def test_a_stopped_upload_goes_on_from_what_has_arrived(box_for, tmp_path):
    page = box_for(tmp_path)
    begin, *chunks, _, _ = requests_for("scan", {"scan.nii": SCAN})
    send(page, [begin, *chunks[:2]])
    assert "Uploading" in page.text()
    page.press("Stop")
    assert "Give the same files again" in send(page, chunks[2:])
    assert page.taken == [] and "Stop" not in page.labels()

    begin, *chunks, seal, finish = requests_for("scan", {"scan.nii": SCAN})
    assert from_the_browser(page.panel.bridge, begin)["resuming"]
    held = from_the_browser(page.panel.bridge, {"ask": "held", "path": "scan.nii", "batch": begin["batch"]})
    assert held["crcs"] == [chunk["crc"] for chunk in chunks[:2]]
    assert send(page, [*chunks[2:], seal, finish]) is None
    assert page.taken[0].read_bytes() == SCAN


def test_a_damaged_chunk_is_asked_for_again(box_for, tmp_path):
    page = box_for(tmp_path)
    begin, chunk, *_ = requests_for("scan", {"scan.nii": b"whole"})
    send(page, [begin])
    assert not from_the_browser(page.panel.bridge, chunk | {"crc": chunk["crc"] + 1})["stored"]


@pytest.mark.parametrize("name", ["../out", "a/../../out", "{tmp}/out", "..\\out", "C:out", "", ".", "a\0b"])
def test_names_cannot_climb_out(box_for, tmp_path, name):
    problem = send(box_for(tmp_path / "box"), requests_for("scan", {name.format(tmp=tmp_path): b"x"}))
    assert "cannot be saved under the name" in problem
    assert files_in(tmp_path) == []


def test_two_files_of_one_name_are_refused(box_for, tmp_path):
    first, second = (requests_for("scan", {"scan.nii": content}, "one") for content in (b"one", b"two"))
    requests = [*first[:-1], *second[1:-1], second[-1] | {"count": 2}]
    assert "same name" in send(box_for(tmp_path), requests)


def test_a_disk_that_is_too_full_is_said_at_the_start(box_for, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5e6))
    begin = requests_for("scan", {"scan.nii": b""})[0] | {"size": 200e6}
    assert "needs 200 MB, and 5 MB are free" in send(box_for(tmp_path), [begin])


def test_a_disk_that_fills_during_the_last_copy_leaves_no_half_file(box_for, tmp_path, monkeypatch):
    def fill_up(source, target):
        Path(target).write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "move", fill_up)
    assert send(box_for(tmp_path), requests_for("scan", {"scan.nii": SCAN})).startswith("The disk is full.")
    assert list(tmp_path.glob("upload-*/*")) == []


def test_only_on_colab_the_box_says_where_files_go_and_pieces_stay_off_drive(box_for, tmp_path, request):
    assert "Google" not in box_for(tmp_path).text()
    request.getfixturevalue("colab")
    page = box_for(tmp_path / "on Drive")
    assert "go to Google" in page.text() and "on your own computer" in page.text()
    *most, finish = requests_for("scan", {"scan.nii": SCAN})
    send(page, most)
    assert not (tmp_path / "on Drive").exists()
    send(page, [finish])
    assert next(tmp_path.glob("on Drive/upload-*/scan.nii")).read_bytes() == SCAN
