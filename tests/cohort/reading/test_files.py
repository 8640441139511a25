import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from radnest.cohort.reading import files
from radnest.errors import InputError
from tests.cohort.builders import FILLED, PATIENTS, filled_template, load, write_csv, write_xlsx


def with_commas(rows):
    return [
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows
    ]


def as_xls(path):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    sheet = book.add_sheet("Patients")
    for line, row in enumerate(FILLED):
        for column, value in enumerate(row):
            sheet.write(line, column, value, *([dated] if hasattr(value, "year") else []))
    book.save(path)


def as_ods(path):
    pd.DataFrame(PATIENTS, columns=FILLED[0]).to_excel(path, index=False, engine="odf")


SAVERS = {
    "a.xlsx": lambda path: write_xlsx(path, Sheet1=FILLED),
    "clinical_sheet.xlsx": lambda path: filled_template(path.parent, Patients=PATIENTS),
    "text.XLSX": lambda path: write_xlsx(path, Sheet1=with_commas(FILLED), Empty=[]),
    "a.xls": as_xls,
    "a.ods": as_ods,
    "a.tsv": lambda path: write_csv(path, FILLED, delimiter="\t"),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(write_csv(path, FILLED).read_bytes())),
    "bom.csv": lambda path: write_csv(path, FILLED, "utf-8-sig"),
    "unicode.txt": lambda path: write_csv(path, with_commas(FILLED), "utf-16", delimiter="\t"),
    "windows.csv": lambda path: write_csv(path, with_commas(FILLED), "cp1252", delimiter=";"),
    "quoted.csv": lambda path: write_csv(path, with_commas(FILLED)),
    "mac.csv": lambda path: write_csv(path, FILLED, lineterminator="\r"),
    "misnamed.xlsx": lambda path: write_csv(path, FILLED),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_way_of_saving_gives_the_same_cohort(tmp_path, name):
    SAVERS[name](tmp_path / name)
    saved, clean = load(tmp_path / name), load(write_csv(tmp_path / "clean.csv", FILLED))
    pd.testing.assert_frame_equal(saved.rows, clean.rows, check_exact=True)
    pd.testing.assert_frame_equal(saved.predictors, clean.predictors, check_exact=True)


def test_a_cell_merged_over_rows_holds_for_each(tmp_path):
    rows = [["id", "age", "lesion", "y"], ["A", 50, 1, 1], [None, None, 2, 0]]
    book = openpyxl.load_workbook(write_xlsx(tmp_path / "a.xlsx", S=rows))
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx", outcome="y").predictors["age"].to_dict() == {"A_1": 50, "A_2": 50}


@pytest.mark.parametrize(
    "content",
    [
        b"PK\x03\x04 cut short",
        b"\xd0\xcf\x11\xe0 cut short",
        gzip.compress(b"id,y\n" * 99, mtime=0)[:20],
        b"\x89PNG\r\n\x1a\n\0\0\0\r",
        b'id,y\nA,"1\nB,0\nC,1\n',
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, content):
    (tmp_path / "a.xlsx").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.xlsx cannot be read"):
        load(tmp_path / "a.xlsx")


def test_an_absent_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        load(tmp_path / "a.csv")
    with pytest.raises(InputError, match="cannot be read"):
        load(tmp_path)


def test_limits_hold_after_unpacking(tmp_path, monkeypatch):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1,2\n" * 1000, mtime=0))
    monkeypatch.setattr(files, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="limit of 1,000 cells"):
        load(tmp_path / "a.gz")
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="MB once unpacked"):
        load(tmp_path / "a.gz")


def test_a_stray_value_in_the_last_cell_is_refused_before_memory_is_taken(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        load(tmp_path / "a.xlsx")


def zipped(member):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(member, bytes(2000))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("scans.zip", zipped("P7/T1.nii.gz"), "a ZIP of other files"),
        ("report.docx", zipped("word/document.xml"), "a Word document"),
        ("T1.nii.gz", gzip.compress(bytes(344) + b"n+1\0", mtime=0), "a scan or a mask"),
        ("T1.nrrd", b"NRRD0004\n# Complete NRRD file format specification", "a scan or a mask"),
        ("IM001", bytes(128) + b"DICM\x02\x00", "a DICOM file"),
        ("report.html", b"<!doctype html>", "a web page"),
        ("data.bin", bytes(99), "another kind of file"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("max_bytes", [1000, files.MAX_BYTES])
def test_another_kind_of_file_is_called_no_spreadsheet(tmp_path, monkeypatch, name, content, kind, max_bytes):
    monkeypatch.setattr(files, "MAX_BYTES", max_bytes)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"it is {kind}, not a spreadsheet. Give an Excel or a CSV file.$"):
        files.read_grids(tmp_path / name)


def test_a_damaged_workbook_keeps_its_advice(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(zipped("xl/workbook.xml"))
    with pytest.raises(InputError, match=r"\(it is damaged, or has a password\)\. Open it in your"):
        files.read_grids(tmp_path / "a.xlsx")


def test_a_sheet_is_named_only_if_the_workbook_has_several(tmp_path):
    book = openpyxl.Workbook()
    book.save(tmp_path / "a.xlsx")
    assert files.read_grids(tmp_path / "a.xlsx")["Sheet"].label == "a.xlsx"
    book.create_sheet("Volumes")
    book.save(tmp_path / "a.xlsx")
    assert files.read_grids(tmp_path / "a.xlsx")["Sheet"].label == "a.xlsx (sheet Sheet)"
