import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.cohort.log import ReadingLog
from radnest.cohort.reading.dates import read_dates
from radnest.cohort.reading.numbers import NumberStyle
from radnest.cohort.reading.tables import SheetColumn, SourceFile
from radnest.errors import InputError
from radnest.protocol.cohort import TableSettings
from tests.cohort.builders import load, load_text, says, write_xlsx


def read_all(texts, log=None, **settings):
    source = SourceFile("a.csv", NumberStyle())
    column = SheetColumn("d", np.array(texts, object), np.arange(len(texts)) + 2, source)
    return read_dates(column, [], TableSettings(**settings), log or ReadingLog()).tolist()


def read(text, **settings):
    return read_all([text], **settings)[0]


@pytest.mark.parametrize(
    "text",
    [
        *("2020-03-25", "2020/3/25", "20200325", "25/03/2020", "3/25/20", "25.3.2020", "25-Mar-20"),
        *("March 25th, 2020", "2020-03-25T23:30:00+02:00", "25/03/2020 14:05", "43915", "43915.5"),
        *("25. März 2020", "25 mars 2020", "25 de marzo de 2020", "2020年3月25日", "２０２０/０３/２５"),
    ],
)
def test_usual_spellings(text):
    assert read(text) == datetime.date(2020, 3, 25)


@given(
    st.dates(datetime.date(1990, 1, 1), datetime.date(2025, 1, 1)),
    st.sampled_from([("%d/%m/%Y", "day-first"), ("%m-%d-%y", "month-first"), ("%Y-%m-%d", "day-first")]),
)
def test_a_stated_order_gives_the_date_back(date, spelling):
    assert read(date.strftime(spelling[0]), date_order=spelling[1]) == date


@pytest.mark.parametrize("text", ["March 2020", "2020", "31/02/2020", "soon", "781", "200325"])
def test_what_is_not_a_whole_date_is_unknown_and_a_column_of_them_is_asked_about(text):
    log = ReadingLog()
    assert read_all([text, "2020-03-25"], log) == [None, datetime.date(2020, 3, 25)]
    assert not log.questions and "is not a whole date" in log.describe_odd_cells()[0]
    read_all([text] * 3, log)
    assert "is not a whole date" in log.questions[0].text


def test_a_date_against_the_stated_order_is_not_swapped():
    assert read("3/25/2020", date_order="day-first") is None


@pytest.mark.parametrize("placeholder", ["2099-12-31", "31/12/9999", "1900-01-01", "73050"])
def test_a_date_that_stands_for_never_is_unknown(placeholder):
    assert read_all(["2020-03-25", placeholder, placeholder]) == [datetime.date(2020, 3, 25), None, None]


def test_a_calendar_that_was_shifted_to_hide_the_dates_is_kept():
    assert None not in read_all(["2141-03-25", "2150-07-13", "2188-01-30"])


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y"])
@pytest.mark.parametrize("seed", range(5))
def test_dates_that_excel_half_converted_are_put_right(tmp_path, spelling, seed):
    """Excel swaps day and month where it can, and leaves the other dates as text."""
    offsets = np.random.default_rng(seed).integers(0, 3000, 20)
    dates = [datetime.date(2012, 1, 1) + datetime.timedelta(int(days)) for days in offsets]
    cells = [
        date.strftime(spelling) if date.day > 12 else date.replace(month=date.day, day=date.month)
        for date in dates
    ]
    rows = [
        ["id", "y", "age", "treatment_date"],
        *([f"P{n}", n % 2, 50, cell] for n, cell in enumerate(cells)),
    ]
    cohort = load(write_xlsx(tmp_path / "a.xlsx", S=rows), outcome="y")
    assert cohort.rows["date"].dt.date.tolist() == dates
    assert says(cohort, "swapped by Excel")


def test_true_dates_beside_typed_ones_are_not_swapped_and_too_few_are_asked_about():
    assert read_all(["2020-03-04", "2020-03-25", "26/03/2020"])[0] == datetime.date(2020, 3, 4)
    log = ReadingLog()
    read_all(["2020-03-04", "26/03/2020"], log)
    assert "may have had its day and month swapped" in log.questions[0].text


def test_day_numbers_follow_the_workbooks_date_system(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    for row in (
        ["id", "y", "age", "treatment_date"],
        ["A", 1, 50, 42453],
        ["B", 0, 60, datetime.date(2020, 3, 25)],
    ):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert set(load(tmp_path / "a.xlsx", outcome="y").rows["date"]) == {pd.Timestamp("2020-03-25")}


def test_day_and_month_are_asked_about_unless_another_date_settles_it(tmp_path):
    sheet = "id,y,age,treatment_date,salvage_date\nA,1,50,03/04/2020,{}\n"
    with pytest.raises(
        InputError, match=r"'03/04/2020' could have the day or the month first.*table.date_order"
    ):
        load_text(tmp_path, sheet.format(""), outcome="y")
    for other, meant in (("25/04/2021", "2020-04-03"), ("04/25/2021", "2020-03-04")):
        assert load_text(tmp_path, sheet.format(other), outcome="y").rows.at["A", "date"] == pd.Timestamp(
            meant
        )


def test_mixed_orders_are_refused(tmp_path):
    with pytest.raises(InputError, match="both day and month first"):
        load_text(tmp_path, "id,y,age,When\nA,1,50,13/04/2020\nB,0,50,04/13/2020\n", outcome="y", date="When")


def test_days_are_counted_from_day_zero():
    assert read("-31", day_zero="2000-02-01") == datetime.date(2000, 1, 1)


def test_a_short_year_that_comes_first_is_known_by_the_dates_that_would_lie_in_the_future():
    dates = [datetime.date(2012, 10, 31), datetime.date(2015, 1, 30), datetime.date(2019, 3, 4)]
    if datetime.date.today().year < 2030:
        assert read_all([date.strftime("%y.%m.%d") for date in dates]) == dates
    assert read("19/03/04", date_order="year-first") == dates[2]
    assert read_all([date.strftime("%d.%m.%y") for date in dates]) == dates
