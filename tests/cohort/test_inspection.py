from radnest.cohort.columns.template import COLUMNS, VOLUME_COLUMNS
from radnest.cohort.inspection import inspect_study, suggest_columns
from radnest.protocol.whole import Protocol
from tests.cohort.builders import FILLED, PATIENTS, filled_template, write_csv


def inspected(*paths, volumes=None, **table):
    protocol = Protocol().changed({f"table.{name}": value for name, value in table.items()})
    return inspect_study(paths, protocol, with_scans=False, volumes=volumes)


def test_sheets_and_top_rows(tmp_path):
    path = filled_template(tmp_path, Patients=PATIENTS)
    assert inspected(path).sheet_names == ["Patients", "Volumes", "Notes"]
    assert inspected(write_csv(tmp_path / "a.csv", FILLED)).sheet_names == []
    assert inspected(path, sheet="Volumes").top_rows(3).loc[1].tolist() == ["id", "scan_date", "volume_cm3"]


def test_columns_are_described_without_any_setting(tmp_path):
    rows = [["id", "Age", "Side", "Relapse", "MRI", "Nothing"]]
    rows += [[f"P{n}", 50 + n, ("L", "L", "R", "?")[n], n % 2, f"1{n}/03/2020", ""] for n in range(4)]
    found = inspected(write_csv(tmp_path / "a.csv", rows))
    assert [(meaning.kind, meaning.entry) for meaning in found.dictionary] == [
        ("text", "never"),
        ("number", "automatic"),
        ("category", "optional"),
        ("yes/no", "doubtful"),
        ("date", "never"),
        ("empty", "never"),
    ]
    assert (found.columns["Side"].filled, found.dictionary[1].name) == (["L", "L", "R"], "age")
    assert "No outcome can be derived" in found.questions[0].text


def test_suggestions_leave_dose_and_unit_open_and_end_once_confirmed(tmp_path):
    path = write_csv(
        tmp_path / "a.csv", [["id", "Age at SRS", "Prescription dose", "Max dose (Gy)"], ["A", 1, 2, 3]]
    )
    found = suggest_columns(inspected(path).sheet, COLUMNS)
    assert [(one.header, one.names, one.lacks_a_unit) for one in found] == [
        ("Age at SRS", ("age",), False),
        ("Prescription dose", ("margin_dose_per_fraction_gy", "total_margin_dose_gy"), True),
        ("Max dose (Gy)", ("max_dose_per_fraction_gy", "total_max_dose_gy"), False),
    ]
    assert suggest_columns(inspected(path, columns={"age": "Age at SRS"}).sheet, COLUMNS) == found[1:]
    volumes = write_csv(tmp_path / "v.csv", [["id", "MRI date", "volume_cm3"], ["A", "2020-01-01", 3]])
    serial = inspected(path, volumes=volumes).serial_volumes
    assert suggest_columns(serial, VOLUME_COLUMNS)[0].names == ("scan_date",)


def test_the_numbers_behind_the_endpoint(tmp_path):
    table = inspected(write_csv(tmp_path / "a.csv", FILLED)).cohort.follow_up
    shown = table.loc["P10", ["baseline_cm3", "last_cm3", "salvaged_for_growth", "outcome"]]
    assert shown.tolist() == [0.8, 1.6, True, 0]


def test_what_stops_the_reading_is_a_question_beside_what_was_read(tmp_path):
    found = inspected(write_csv(tmp_path / "a.csv", FILLED), keep_rows={"Structure": ["GTV"]})
    assert found.sheet is None and "id" in found.columns
    assert [question.column for question in found.questions] == [""]
    assert "no column 'Structure'" in found.questions[0].text


def test_a_value_from_before_treatment_is_not_suggested_as_a_retreatment(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["id", "pretreat_hb", "Retreated"], ["A", 7.1, "no"]])
    assert [one.header for one in suggest_columns(inspected(path).sheet, COLUMNS)] == ["Retreated"]
