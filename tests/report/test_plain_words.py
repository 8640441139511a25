import pytest

from radnest.report.plain_words import plain, plain_reason, settings_named


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "Rows are one patient's. If that is wrong, set table.find_patients to false.",
            "Rows are one patient's.",
        ),
        ("Save it as .xlsx, or set table.header_row if need be.", "Save it as .xlsx."),
        ("table.csv has no column 'y' (asked for by table.outcome).", "table.csv has no column 'y'."),
        (
            "'No. Of mets' is odd. Say --column \"No. Of mets: unused\". Or not.",
            "'No. Of mets' is odd. Or not.",
        ),
        ("No values under last_volume_cm3.", "No values under “Last volume”."),
        (
            "In row 3, column 'bed_gy': '--a' is 0.5 too high.",
            "In row 3, column 'bed_gy': '--a' is 0.5 too high.",
        ),
    ],
)
def test_a_message_keeps_its_finding_and_loses_its_options(message, shown):
    assert plain(message) == shown


def test_reasons_and_the_settings_that_a_message_advises():
    assert plain_reason("not chosen; tick it or name it in --predictors") == "not chosen"
    assert plain_reason("listed in table.leave_out") == "you left it out"
    assert settings_named("In table.csv, set table.decimal, or --keep-rows, or --column.") == [
        "decimal",
        "keep_rows",
    ]


def test_advice_on_series_and_structures_names_the_apps_control():
    message = "P7 holds 2 series: t1 and t2. The series to measure has to be chosen (--sequence)."
    shown = "P7 holds 2 series: t1 and t2. The series has to be chosen: tick it under "
    shown += "“Which series is to be measured?”"
    assert plain(message) == plain(shown) == shown


def test_a_studys_file_is_not_named_but_a_users_of_the_same_name_is():
    assert plain("Not used as predictors: name. See columns.csv.") == "Not used as predictors: name."
    assert plain("cohort.csv has no column 'y'.") == "cohort.csv has no column 'y'."
