"""The log of scorings stays whole and right, whatever a spreadsheet does to test_log.csv."""

import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.study.records.scorings import log_scoring, read_scorings
from tests.studies import feature_table, table_study

KEYS = ["001234567890", "123456789012", "12345678e012", "abcdef012345"]
KEYS_AFTER_EXCEL = ["1234567890", "1,23457E+11", "1,23E+19", "abcdef012345"]


@pytest.fixture
def study(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table(), {"preset": "Zürich"})
    for key in KEYS:
        log_scoring(study.patients(), ["P001", "P002"], key, 0.75)
    return study


def save_in_excel(study, encoding, rows=4):
    log = read_scorings(study.patients()).assign(data=KEYS_AFTER_EXCEL, time="02.01.2025 09:15").head(rows)
    text = log.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n") + ";;;;;;\r\n"
    (study.folder.path / "test_log.csv").write_bytes(text.encode(encoding))


def test_deleted_rows_still_count_and_the_edited_file_is_kept(study):
    before = read_scorings(study.patients())
    original = (study.folder.path / "test_log.csv").read_bytes()
    save_in_excel(study, "cp1252", rows=1)
    pd.testing.assert_frame_equal(read_scorings(study.patients()), before)
    study.run("extract")
    assert (study.folder.path / "test_log.csv").read_bytes() == original
    assert len(list(study.folder.path.glob("test_log_edited_*.csv"))) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_without_its_spare_copy_the_resaved_log_is_read_and_nothing_counts_twice(study, encoding):
    save_in_excel(study, encoding)
    (study.folder.path / "work/spare/test_log.csv.zip").unlink()
    for key in KEYS:
        log_scoring(study.patients(), ["P001", "P002"], key, 0.75)
    log = read_scorings(study.patients())
    assert log["data"].tolist() == KEYS
    assert log[["preset", "n", "auc"]].to_numpy().tolist() == [["Zürich", 2, 0.75]] * 4


def test_a_log_that_is_beyond_reading_is_refused_in_plain_words(study):
    (study.folder.path / "test_log.csv").write_text("My notes\n")
    (study.folder.path / "work/spare/test_log.csv.zip").unlink()
    with pytest.raises(InputError, match="a row for each scoring"):
        read_scorings(study.patients())
