import errno
from pathlib import Path

import pytest

from radnest.errors import InputError
from radnest.study.store.folder import Folder


def test_a_record_that_is_cut_or_lost_comes_back_but_an_edit_stands(tmp_path):
    folder = Folder(tmp_path)
    folder.write_record("note", b"seed: 12\n")
    for content, expected in [
        (b"seed: 1", b"seed: 12\n"),
        (b"", b"seed: 12\n"),
        (b"seed: 1\n", b"seed: 1\n"),
    ]:
        (tmp_path / "note").write_bytes(content)
        assert folder.read_record("note") == expected
    (tmp_path / "note").unlink()
    assert folder.read_record("note") == b"seed: 12\n"


@pytest.mark.parametrize(("number", "words"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch, number, words):
    folder = Folder(tmp_path)
    folder.write("file", b"old")

    def fail_midway(path, content):
        path.write_text("ne")
        raise OSError(number, "no")

    monkeypatch.setattr(Path, "write_bytes", fail_midway)
    with pytest.raises(InputError, match=words):
        folder.write("file", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"old")]


def test_a_second_run_is_turned_away(tmp_path):
    with Folder(tmp_path).lock(), pytest.raises(InputError, match="Another run"), Folder(tmp_path).lock():
        pass
