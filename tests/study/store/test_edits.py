"""Damage is told from an edit."""

import io
import zipfile

import pytest
from PIL import Image

from radnest.study.store.edits import is_damaged

TABLE = b"id,auc\nP1,0.5\nP2,0.6\n"


def word_file(text):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("word/document.xml", text * 100)
    return stream.getvalue()


def picture(colour):
    stream = io.BytesIO()
    Image.new("RGB", (20, 20), colour).save(stream, "png")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "original", "edited"),
    [
        ("a.csv", TABLE, TABLE.replace(b"0.5", b"0.9")),
        ("a.csv", TABLE, b"id,auc\nP1,0.5\n"),
        ("a.csv", TABLE, TABLE.decode().encode("utf-16")),
        ("a.docx", word_file("Results"), word_file("My results")),
        ("a.png", picture("red"), picture("blue")),
    ],
    ids=["a cell", "the last row", "another encoding", "a report", "a figure"],
)
def test_an_edit_is_no_damage_but_a_cut_or_a_hole_is(name, original, edited):
    assert not is_damaged(name, edited, original)
    middle = len(original) // 2
    hole = original[:middle] + bytes(8) + original[middle + 8 :]
    for damaged in (b"", original[:middle], original[:middle] + bytes(50), hole):
        assert is_damaged(name, damaged, original)
