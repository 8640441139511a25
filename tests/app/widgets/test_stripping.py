"""What the app says about stripping. The stripping itself is tested in tests/browser."""

from tests.app.clicking import requests_for

LOCKED = {"password": {"count": 7, "paths": ["P1.zip", "P2.zip"]}}


def upload(page, files, **report):
    *requests, finish = requests_for("scan", files)
    for request in [*requests, finish | {"report": finish["report"] | report}]:
        page.panel.answer(request)


def test_the_box_says_what_remains_and_on_colab_where_it_goes(box_for, colab, tmp_path):
    said = box_for(tmp_path).text()
    for words in ("go to Google", "The patient ID", "A head scan can show a face", "goes as it is"):
        assert words in said


def test_the_report_stays_until_a_control_is_used(box_for, tmp_path):
    page = box_for(tmp_path)
    upload(page, {"a": b"1", "b": b"2"}, stripped=2, unchanged=0, notSent=LOCKED)
    page.panel.draw()
    assert "stripped from 2 DICOM files" in page.text()
    assert "Not sent: P1.zip, P2.zip and 5 more. A ZIP with a password" in page.text()
    page.press("Or pick from this computer, without copying")
    assert "Not sent" not in page.text()


def test_nothing_is_handed_on_if_every_file_stayed_behind(box_for, tmp_path):
    page = box_for(tmp_path)
    upload(page, {}, notSent=LOCKED)
    assert "Not sent: P1.zip" in page.text()
    assert page.taken == []
    assert not page.panel.transfers.is_uploading


def test_progress_counts_the_dropped_files_and_not_what_is_sent_of_them(box_for, tmp_path):
    page = box_for(tmp_path)
    page.panel.answer({"ask": "begin", "box": "scan", "batch": "one", "size": 8_000_000})
    page.panel.answer({"ask": "progress", "batch": "one", "done": 6_000_000})
    page.panel.draw()
    assert "Uploading: 6 of 8 MB" in page.text()
