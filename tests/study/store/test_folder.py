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


def test_results_under_the_same_key_replace_the_earlier_ones_but_not_the_users(tmp_path):
    folder = Folder(tmp_path)
    folder.publish("validate", "key", {"a.csv": b"1\n", "b.csv": b"1\n", "c.csv": b"1\n"}, [])
    (tmp_path / "a.csv").write_bytes(b"Edited\n")
    (tmp_path / "d.csv").write_bytes(b"Mine\n")
    findings = folder.publish(
        "validate", "key", {"a.csv": b"2\n", "c.csv": b"2\n", "d.csv": b"2\n"}, ["Fine."]
    )
    contents = [path.read_bytes() for path in sorted(tmp_path.glob("*.csv"))]
    assert contents == [b"2\n", b"Edited\n", b"2\n", b"2\n", b"Mine\n"]
    assert [sentence.split()[0] for sentence in findings] == ["Fine.", "a.csv", "d.csv"]
    assert folder.published("validate") == ["Fine."]


def test_an_edited_table_among_the_records_is_kept_when_it_is_written_anew(tmp_path):
    folder = Folder(tmp_path)
    folder.write_record("split.csv", b"id\nP1\n")
    folder.write_record("split.csv", b"id\nP2\n")
    (tmp_path / "split.csv").write_bytes(b"id;note\nP2;Mine\n")
    folder.write_record("split.csv", b"id\nP2\n")
    assert [path.read_bytes() for path in sorted(tmp_path.glob("*.csv"))] == [
        b"id\nP2\n",
        b"id;note\nP2;Mine\n",
    ]


@pytest.mark.parametrize(
    ("left", "read"),
    [(b"a: 1\n", b"a: 1\n"), (b"a: 1", b"a: 1"), (b"a: 1\nb: 2", b"a: 1\nb: 23\n"), (b"", b"a: 1\nb: 23\n")],
)
def test_settings_without_their_last_lines_are_edited_and_not_cut(tmp_path, left, read):
    folder = Folder(tmp_path)
    folder.write_record("protocol.yaml", b"a: 1\nb: 23\n")
    (tmp_path / "protocol.yaml").write_bytes(left)
    assert folder.read_record("protocol.yaml") == read
