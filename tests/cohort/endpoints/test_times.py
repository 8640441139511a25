"""A time to an event is read to the same months and statuses, however the sheet gives it."""

import re
from datetime import date

import numpy as np
import pytest

from radnest.errors import InputError
from tests.cohort.builders import load_text, says

DAYS_A_MONTH = 30.4375


def times(cohort):
    return list(cohort.rows["outcome"]), list(cohort.rows["months"].round(6))


@pytest.mark.parametrize(
    ("header", "unit", "a_year"),
    [
        ("Follow-up (months)", None, 12),
        ("daystodeath", None, 365.25),
        ("FU years", None, 1),
        ("Time", "days", 365.25),
    ],
)
def test_every_unit_gives_months(tmp_path, header, unit, a_year):
    text = f"id,age,Relapse,{header}\nA,50,yes,{a_year}\nB,60,no,{3 * a_year}\n"
    cohort = load_text(tmp_path, text, outcome="Relapse", time=header, time_unit=unit)
    assert times(cohort) == ([1, 0], [12, 36])
    assert list(cohort.predictors) == ["age"]


@pytest.mark.parametrize(
    ("header", "unit", "message"),
    [
        ("Time", None, "days, months or years"),
        ("Time (days)", "months", "another unit than months"),
        ("Time", "years", "too long for a time in years"),
    ],
)
def test_a_unit_is_never_guessed(tmp_path, header, unit, message):
    text = f"id,age,Relapse,{header}\nA,50,yes,400\nB,60,no,900\nC,55,no,700\n"
    with pytest.raises(InputError, match=message):
        load_text(tmp_path, text, outcome="Relapse", time=header, time_unit=unit)


DATED = """id,age,SRS,Recurred on,Last seen,Died on
A,50,2020-01-01,2020-07-01,2022-01-01,
B,51,2020-01-01,,2021-01-01,
C,52,2020-01-01,no,2021-01-01,2021-03-01
D,53,2020-01-01,2020-07-01,2021-01-01,2021-03-01
E,54,2020-01-01,lost to follow-up,2021-01-01,
F,55,2020-01-01,2019-07-01,2021-01-01,
G,56,2020-01-01,,2019-01-01,
H,57,2020-01-01,2021-01-01,2021-01-01,2020-07-01
"""
DATES = {"outcome": "Recurred on", "time": "Last seen", "date": "SRS"}


def test_dates_give_the_earliest_of_the_event_the_competing_one_and_the_last_contact(tmp_path):
    cohort = load_text(tmp_path, DATED, competing="Died on", **DATES)
    known = cohort.rows.loc[list("ABCDH")]
    assert list(known["outcome"]) == [1, 0, 2, 1, 2]
    assert list(known["months"] * DAYS_A_MONTH) == pytest.approx([182, 366, 425, 182, 182])
    assert list(cohort.rows.loc[list("EFG"), "reason"]) == [
        "the outcome, as typed, is unclear or unknown",
        "the event is dated before the treatment",
        "the last contact is dated before the treatment",
    ]
    assert says(cohort, "For 1 patient, the event is dated before the treatment")
    assert list(cohort.predictors) == ["age"]


def test_dates_that_lost_their_format_in_excel_are_read_alike(tmp_path):
    def as_excels_day(match):
        return str((date.fromisoformat(match[0]) - date(1899, 12, 30)).days)

    expected = load_text(tmp_path, DATED, competing="Died on", **DATES).rows
    found = load_text(
        tmp_path, re.sub(r"\d{4}-..-..", as_excels_day, DATED), competing="Died on", **DATES
    ).rows
    assert found[["outcome", "months", "reason"]].equals(expected[["outcome", "months", "reason"]])


def test_dates_need_the_day_of_treatment_and_the_last_contact(tmp_path):
    with pytest.raises(InputError, match="how long each patient was followed"):
        load_text(tmp_path, DATED.replace("Last seen", "Other"), outcome="Recurred on", date="SRS")
    undated = "id,age,Relapse,Last seen\nA,50,yes,2021-01-01\nB,60,no,2022-01-01\n"
    with pytest.raises(InputError, match="counted from the day of treatment"):
        load_text(tmp_path, undated, outcome="Relapse", time="Last seen")


def test_a_negative_or_missing_time_leaves_out_only_that_patient(tmp_path):
    text = "id,age,Relapse,months\nA,50,yes,-3\nB,51,no,\nC,52,yes,0\nD,53,no,8\n"
    cohort = load_text(tmp_path, text, outcome="Relapse", time="months")
    assert list(cohort.rows["reason"]) == ["the time is negative", "no time of follow-up", "", ""]
    assert says(cohort, "For 1 patient, the time is negative")


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        (["State", "relapse", "well", "Died"], {"positive": "relapse", "competing": "died"}),
        (["State", "1", "0", "2"], {"competing": "2"}),
        (["State,Death", "yes,yes", "no,no", "no,yes"], {"competing": "Death"}),
    ],
)
def test_a_competing_event_is_a_value_or_a_column(tmp_path, columns, settings):
    starts = ["id,age,months", "A,50,5", "B,51,6", "C,52,7"]
    text = "\n".join(map(",".join, zip(starts, columns, strict=True)))
    dictionary = {"State": {"values": {"well": "no"}}} if "well" in columns else {}
    cohort = load_text(tmp_path, text, outcome="State", time="months", dictionary=dictionary, **settings)
    assert times(cohort) == ([1, 0, 2], [5, 6, 7])
    assert list(cohort.predictors) == ["age"]


def test_a_header_whose_yes_may_mean_no_event_is_asked_about(tmp_path):
    text = "id,age,Censored,months\nA,50,1,5\nB,51,0,6\n"
    with pytest.raises(InputError, match="may mean that there was no event"):
        load_text(tmp_path, text, outcome="Censored", time="months")
    assert times(load_text(tmp_path, text, outcome="Censored", time="months", positive="0"))[0] == [0, 1]


def test_the_event_by_a_fixed_time_leaves_out_only_those_followed_for_less_without_it(tmp_path):
    rows = ["A,yes,5", "B,yes,24", "C,yes,25", "D,no,23", "E,no,24", "F,died,5"]
    text = "\n".join(["id,Relapse,months,age", *(f"{row},{50 + n}" for n, row in enumerate(rows))])
    settings = {"outcome": "Relapse", "time": "months", "competing": "died"}
    cohort = load_text(tmp_path, text, endpoint={"event_by_months": 24}, **settings)
    np.testing.assert_equal(cohort.rows["outcome"].to_numpy(), [1, 1, 0, np.nan, 0, 0])
    assert cohort.outcome_kind.labels == ("No Relapse by 24 months", "Relapse by 24 months")
    assert cohort.outcome_cautions[0].startswith("Of 6 patients, 1 ")


@pytest.mark.parametrize(
    ("header", "shortest", "is_cautioned"),
    [
        ("Relapse", 3, True),
        ("Relapse", 50, False),
        ("Relapse at 2 years", 3, False),
        ("High grade", 3, False),
    ],
)
def test_a_yes_or_no_with_uneven_follow_up_is_pointed_to_a_time(tmp_path, header, shortest, is_cautioned):
    months = np.linspace(shortest, 70, 40).round()
    rows = [f"P{n},{40 + n * 7 % 31},{'no' if n % 3 else 'yes'},{months[n]}" for n in range(40)]
    cohort = load_text(tmp_path, "\n".join([f"id,age,{header},Follow-up (months)", *rows]), outcome=header)
    assert any("26 patients without the event" in one for one in cohort.outcome_cautions) == is_cautioned


def test_columns_that_do_not_belong_together_are_pointed_out(tmp_path):
    lines = ["id,age,event_relapse,relapse_in_days,survival_in_days,days to death,Seen"]
    for n in range(30):
        lines.append(
            f"P{n},{40 + n * 7 % 31},{n % 2},{100 + 9 * n},{400 + 7 * n},{300 + n if n % 2 else ''},yes"
        )

    def cautions(time, **settings):
        cohort = load_text(tmp_path, "\n".join(lines), outcome="event_relapse", time=time, **settings)
        return " ".join(cohort.outcome_cautions)

    assert cautions("relapse_in_days") == ""
    assert "also has 'relapse_in_days'" in cautions("survival_in_days")
    assert "Of 30 patients, 15 are left out for lack of a time" in cautions("days to death")
    assert "None of the 30 patients" in cautions("relapse_in_days", competing="Seen")


def test_an_event_is_not_called_by_its_date_and_a_mistyped_date_is_told_from_a_missing_one(tmp_path):
    text = DATED.replace("Recurred on", "Date of relapse").replace("Died on", "Death date")
    text += "I,58,2020-01-01,,2021-02-31,\nJ,59,2020-01-01,,,\n"
    cohort = load_text(tmp_path, text, competing="Death date", **DATES | {"outcome": "Date of relapse"})
    assert (cohort.outcome_kind.target, cohort.outcome_kind.competing) == ("Relapse", "Death")
    assert "cannot be right" in cohort.rows.loc["I", "reason"]
    assert cohort.rows.loc["J", "reason"] == "no time of follow-up"


BOTH = """id,age,SRS,Recurred,Date of recurrence,Last seen,Date of death,Status,RFS (days)
A,50,2020-01-01,Yes,2020-07-01,2022-01-01,,Alive,182
B,51,2020-01-01,No,,2021-01-01,,alive with disease,366
C,52,2020-01-01,no,,2021-01-01,2021-01-01,Dead,366
D,53,2020-01-01,Yes,2020-07-01,2021-01-01,2021-01-01,Dead,182
E,54,2020-01-01,no,,2021-01-01,,Dead,366
F,55,2020-01-01,Yes,,2021-01-01,,Alive,100
G,56,2020-01-01,No,2020-07-01,2021-01-01,,Alive,366
"""


@pytest.mark.parametrize("outcome", ["Recurred", "Date of recurrence"])
@pytest.mark.parametrize("competing", ["Status", "Date of death"])
def test_a_yes_or_no_and_its_date_are_read_together_whichever_is_named(tmp_path, outcome, competing):
    cohort = load_text(tmp_path, BOTH, outcome=outcome, competing=competing, time="Last seen", date="SRS")
    known = cohort.rows.loc[list("ABCDE")]
    assert list(known["outcome"]) == [1, 0, 2, 1, 2]
    assert list(known["months"] * DAYS_A_MONTH) == pytest.approx([182, 366, 366, 182, 366])
    assert list(cohort.rows.loc[list("FG"), "reason"]) == [
        "the event happened, but has no date",
        "the event has a date, but is said not to have happened",
    ]
    assert cohort.outcome_kind.competing == "Death"


def test_a_time_that_already_ends_at_the_event_needs_no_date(tmp_path):
    cohort = load_text(tmp_path, BOTH, outcome="Recurred", time="RFS (days)", date="SRS")
    assert list(cohort.rows["months"] * DAYS_A_MONTH) == pytest.approx([182, 366, 366, 182, 366, 100, 366])


def test_dates_that_cannot_be_held_against_the_time_are_asked_about(tmp_path):
    settings = {"outcome": "Recurred", "time": "RFS (days)"}
    with pytest.raises(InputError, match="may run on after it"):
        load_text(tmp_path, BOTH, **settings)
    cohort = load_text(tmp_path, BOTH, dictionary={"Date of recurrence": {"role": "unused"}}, **settings)
    assert list(cohort.rows["outcome"]) == [1, 0, 0, 1, 0, 1, 0]


def test_a_death_is_timed_by_its_date_and_not_by_the_last_visit(tmp_path):
    text = BOTH.replace("2021-01-01,Dead", "2021-03-01,Dead").replace("alive with disease", "Alive")
    cohort = load_text(tmp_path, text, outcome="Status", positive="Dead", time="Last seen", date="SRS")
    assert list(cohort.rows.loc[list("BCD"), "months"] * DAYS_A_MONTH) == pytest.approx([366, 425, 425])


def test_an_undated_event_that_is_timed_by_the_last_contact_is_pointed_out(tmp_path):
    text = BOTH.replace("Date of recurrence", "Other")
    cohort = load_text(tmp_path, text, outcome="Recurred", time="Last seen", date="SRS")
    assert "is taken to have happened at 'Last seen'" in cohort.outcome_cautions[0]


def test_being_alive_is_no_predictor_under_any_header(tmp_path):
    cohort = load_text(tmp_path, BOTH, outcome="Recurred", time="RFS (days)", date="SRS", predictors="all")
    assert list(cohort.predictors) == ["age"]


def test_a_column_in_which_1_means_no_does_not_contradict_the_dates(tmp_path):
    text = re.sub(",[Nn]o,", ",1,", BOTH).replace(",Yes,", ",2,")
    cohort = load_text(tmp_path, text, outcome="Date of recurrence", time="Last seen", date="SRS")
    assert list(cohort.rows["outcome"]) == [1, 0, 0, 1, 0, 0, 1]


CAUSES = """id,age,SRS,Status,Date of death,Last seen
A,50,2020-01-01,DOD,2020-07-01,2020-03-01
B,51,2020-01-01,DOC,2021-01-01,2021-01-01
C,52,2020-01-01,NED,,2021-01-01
D,53,2020-01-01,NED,,2021-01-01
E,54,2020-01-01,DOD,2020-07-01,2020-07-01
"""


@pytest.mark.parametrize(("competing", "status"), [("DOC", 2), (None, 0)])
def test_a_death_from_another_cause_has_a_date_and_stays_in(tmp_path, competing, status):
    settings = {"outcome": "Status", "positive": "DOD", "time": "Last seen", "date": "SRS"}
    dictionary = {"Status": {"values": {"DOC": "no"}}}
    cohort = load_text(tmp_path, CAUSES, competing=competing, dictionary=dictionary, **settings)
    assert list(cohort.rows["outcome"]) == [1, status, 0, 0, 1]
    assert list(cohort.rows["months"] * DAYS_A_MONTH) == pytest.approx([182, 366, 366, 366, 182])
    assert says(cohort, "'DOC' (1) as a competing event") == bool(competing)


def test_an_events_date_may_bear_its_initials(tmp_path):
    text = BOTH.replace("Recurred", "Local failure?").replace("Date of recurrence", "Date of LF")
    cohort = load_text(tmp_path, text, outcome="Local failure?", time="Last seen", date="SRS")
    assert cohort.rows.loc["A", "months"] * DAYS_A_MONTH == pytest.approx(182)


@pytest.mark.parametrize(
    ("header", "alive", "dead"),
    [("State", "Alive", "Dead"), ("Died", "0", "1"), ("Died on", "", "2024-01-0")],
)
def test_deaths_that_pass_for_censoring_are_pointed_out(tmp_path, header, alive, dead):
    text = f"id,age,Relapse,RFS months,{header}\n"
    for n, (relapse, has_died) in enumerate([(1, 1), (1, 0), (0, 1), (0, 1), (0, 1), (0, 0), (0, 0)], 1):
        day = n if header == "Died on" else ""
        text += f"P{n},{50 + 3 * n},{relapse},{7 * n},{f'{dead}{day}' if has_died else alive}\n"
    cohort = load_text(tmp_path, text, outcome="Relapse", time="RFS months")
    assert f"By '{header}', 3 of 7 patients died without the event" in cohort.outcome_cautions[0]
    if header != "Died on":
        cohort = load_text(tmp_path, text, outcome="Relapse", time="RFS months", competing=header)
        assert not cohort.outcome_cautions
        assert not load_text(
            tmp_path, text, outcome=header, positive=dead, time="RFS months"
        ).outcome_cautions


AGREEING = "".join(line for line in BOTH.splitlines(keepends=True) if not line.startswith(("F,", "G,")))


def test_an_events_date_may_name_it_in_fewer_words(tmp_path):
    text = AGREEING.replace("Recurred", "Local recurrence")
    cohort = load_text(tmp_path, text, outcome="Local recurrence", time="Last seen", date="SRS")
    assert list(cohort.rows.loc[list("AD"), "months"] * DAYS_A_MONTH) == pytest.approx([182, 182])


def test_dates_in_other_words_are_asked_about_if_the_time_runs_on_after_them(tmp_path):
    text = AGREEING.replace("Date of recurrence", "Date of progression")
    settings = {"outcome": "Recurred", "date": "SRS"}
    with pytest.raises(InputError, match="'Last seen' runs on after it"):
        load_text(tmp_path, text, time="Last seen", **settings)
    unused = {"Date of progression": {"role": "unused"}}
    assert load_text(tmp_path, text, time="Last seen", dictionary=unused, **settings).outcome_cautions
    cohort = load_text(tmp_path, text, time="RFS (days)", **settings)
    assert list(cohort.rows.loc[list("AD"), "months"] * DAYS_A_MONTH) == pytest.approx([182, 182])


def test_a_study_cannot_pass_over_many_deaths_unasked(tmp_path):
    text = "id,age,Relapse,RFS months,State\n"
    for n in range(30):
        text += f"P{n},{40 + n},{int(n % 3 == 0)},{5 + 7 * n % 31},{'Dead' if n % 2 else 'Alive'}\n"
    settings = {"outcome": "Relapse", "time": "RFS months"}
    with pytest.raises(InputError, match="10 of 30 patients died without the event"):
        load_text(tmp_path, text, **settings)
    assert (load_text(tmp_path, text, competing="State", **settings).rows["outcome"] == 2).sum() == 10
    cohort = load_text(tmp_path, text, dictionary={"State": {"role": "unused"}}, **settings)
    assert "overstates its risk" in cohort.outcome_cautions[0]
