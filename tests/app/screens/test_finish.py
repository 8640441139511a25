import io
import zipfile

import pytest

from tests.app.clicking import run_cell
from tests.studies import QUICK, feature_table


@pytest.fixture
def page(colab):
    """The first notebook on Colab, with a sheet uploaded to a study on Drive."""
    feature_table().to_csv("features.csv", index=False)
    page = run_cell(colab, "01_preprocess", data="my own files", outcome="y", settings=QUICK)
    page.drop("sheet", "features.csv")
    return page


@pytest.mark.slow
def test_the_study_is_safe_on_drive_before_the_user_is_told_to_leave(colab, page):
    for _ in range(4):
        page.press("Continue")
    assert colab.flushes == 0 and "You can close this tab" not in page.text()
    page.press("Save to Drive and finish")
    assert colab.flushes == 1 and "You can close this tab" in page.text() and "02_extract" in page.text()
    assert page.labels() == []

    colab.lose_machine()
    page = run_cell(colab, "03_train")
    page.press("Start training")
    page.press("Save and leave")
    colab.lose_machine()
    page = run_cell(colab, "06_report")
    page.press("Download", 8)
    name, content = page.downloaded()
    assert name == "my_study_results.zip" and "report.html" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert (colab.cloud / "radnest/my_study/model.radnest").is_file()


def test_a_flush_that_fails_is_not_called_safe(page, monkeypatch):
    def fail():
        raise TimeoutError

    monkeypatch.setattr("google.colab.drive.flush_and_unmount", fail)
    page.press("Save and leave")
    assert page.tone_of("Drive did not confirm") == "problem" and "safe" not in page.text()


def test_a_study_that_is_not_on_drive_says_so(colab):
    page = run_cell(colab, "00_whole_study", data="my own files", use_drive=False)
    assert "Not on Drive: download before you leave" in page.text() and "Save and leave" not in page.labels()
