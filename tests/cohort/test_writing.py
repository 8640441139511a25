import csv
import io

import numpy as np
import openpyxl
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from radnest.cohort.writing import csv_text, read_csv_text, workbook_bytes

TEXTS = ["=1+1", "+A1", "@SUM(A1)", "-A1", "<b>x</b>", "007", "#N/A"]
FRAME = pd.DataFrame(
    {"id": TEXTS, "=x": [-0.1 - 0.2, 1 / 3, np.nan, 5e-324, 2, 3, 4], "n": range(7), "ok": True}
)


def test_a_csv_quotes_what_excel_would_run_and_leaves_numbers():
    rows = list(csv.reader(io.StringIO(csv_text(FRAME))))
    assert [row[0] for row in rows[1:]] == ["'=1+1", "'+A1", "'@SUM(A1)", "'-A1", "<b>x</b>", "007", "#N/A"]
    assert (rows[0][1], rows[1][1]) == ("'=x", "-0.30000000000000004")


def test_types_come_back_and_a_carriage_return_splits_no_row():
    pd.testing.assert_frame_equal(
        read_csv_text(csv_text(FRAME)), FRAME.astype({"id": object}), check_exact=True
    )
    assert read_csv_text(csv_text(pd.DataFrame({"id": ["a\rb"]})))["id"].tolist() == ["a\nb"]


def test_a_workbook_stores_text_as_text_and_floats_exactly():
    book = openpyxl.load_workbook(
        io.BytesIO(workbook_bytes({"Table 2: AUC": FRAME, "Empty": pd.DataFrame()}))
    )
    ids, values, counts, flags = book["Table 2  AUC"].columns
    assert [(cell.value, cell.data_type) for cell in (*ids[1:], values[0])] == [
        (text, "s") for text in (*TEXTS, "=x")
    ]
    assert [cell.value for cell in values[1:5]] == [-0.1 - 0.2, 1 / 3, None, 5e-324]
    assert (counts[2].value, flags[1].value) == (1, True)


@given(st.lists(st.tuples(st.text("='+-@07 ,\"\nNAé", max_size=4), st.floats()), min_size=1))
def test_our_csvs_come_back_exactly(rows):
    back = read_csv_text(csv_text(pd.DataFrame(rows, columns=["id", "@x"])))
    assert back["id"].tolist() == [text for text, _ in rows]
    np.testing.assert_array_equal(back["@x"], [value for _, value in rows])
