import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.cohort.reading.dates import read_dates
from radnest.cohort.reading.tables import Table
from radnest.errors import InputError
from radnest.protocol.cohort import TableSettings
from tests.cohort.builders import load_text


def read(text, **settings):
    return read_dates(Table.of_one({"d": text}), "d", TableSettings(**settings))[0].item()


@pytest.mark.parametrize(
    "text",
    [
        *("2020-03-25", "2020/3/25", "20200325", "25/03/2020", "3/25/20", "25.3.2020", "25-Mar-20"),
        *("March 25th, 2020", "2020-03-25T23:30:00+02:00", "25/03/2020 14:05", "43915", "43915.5"),
    ],
)
def test_usual_spellings(text):
    assert read(text) == datetime.date(2020, 3, 25)


@given(
    st.dates(datetime.date(1990, 1, 1), datetime.date(2040, 1, 1)),
    st.sampled_from([("%d/%m/%Y", "day-first"), ("%m-%d-%y", "month-first"), ("%Y-%m-%d", "day-first")]),
)
def test_a_stated_order_gives_the_date_back(date, spelling):
    assert read(date.strftime(spelling[0]), date_order=spelling[1]) == date


@pytest.mark.parametrize("text", ["March 2020", "2020", "31/02/2020", "soon", "781", "200325"])
def test_what_is_not_a_whole_date_is_refused(text):
    with pytest.raises(InputError, match="is not a whole date"):
        read(text)


def test_a_date_against_the_stated_order_is_not_swapped():
    with pytest.raises(InputError, match="is not a whole date"):
        read("3/25/2020", date_order="day-first")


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
