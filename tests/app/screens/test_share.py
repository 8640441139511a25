import io
import re
import zipfile

import pytest

from radnest.model.frozen import load_model
from tests.app.clicking import AppPage, words_in
from tests.studies import feature_table, table_study


def all_bytes(content):
    """A file's content, with that of every archive within it unpacked."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b" ".join(all_bytes(archive.read(name)) for name in archive.namelist())


@pytest.mark.slow
def test_each_download_names_patients_only_if_its_line_says_so(tmp_path):
    table = feature_table().drop(columns="id").assign(MRN=range(7_654_300, 7_654_370))
    table_study(tmp_path / "study", table, {"table.id": "MRN"})[0].run()
    page = AppPage("06_report", study_folder=tmp_path / "study")
    naming = []
    for nth in range(9):
        page.press("Download", nth)
        name, content = page.downloaded()
        (tmp_path / name).write_bytes(content)
        if re.search(rb"(?<![\d.])7654317\b", all_bytes(content)):
            naming.append(name)
    assert naming == []
    assert load_model(tmp_path / "study_model.radnest").card == load_model(tmp_path / "study_bundle.zip").card
    assert len(load_model(tmp_path / "study_small_model.radnest").predictor.columns) <= 5
    assert "small_model.radnest" in zipfile.ZipFile(tmp_path / "study_bundle.zip").namelist()
    assert {"performance.png", "roc.svg"} <= set(zipfile.ZipFile(tmp_path / "study_figures.zip").namelist())
    assert (tmp_path / "study_supplement.docx").is_file()
    assert "better than chance" in words_in((tmp_path / "study_report.html").read_text("utf-8"))

    assert "NAMES PATIENTS" in page.text()
    page.press("Download", -1)
    assert b"7654317" in page.downloaded()[1]
    page.press("Finish")
    assert "Next, open the notebook 05_predict" in page.text()
