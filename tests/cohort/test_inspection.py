from radnest.cohort import inspection
from radnest.protocol.cohort import TableSettings
from radnest.protocol.whole import Protocol
from tests.cohort.builders import FILLED, PATIENTS, filled_template, write_csv


def test_sheets_and_top_rows(tmp_path):
    path = filled_template(tmp_path, Patients=PATIENTS)
    assert inspection.sheet_names(path) == ["Patients", "Volumes", "Notes"]
    assert inspection.sheet_names(write_csv(tmp_path / "a.csv", FILLED)) == []
    assert inspection.top_rows(path, "Volumes").loc[1].tolist() == ["id", "scan_date", "volume_cm3"]


def test_columns_are_described_without_any_setting(tmp_path):
    rows = [["id", "Age", "Side", "Relapse", "MRI", "Nothing"]]
    rows += [[f"P{n}", 50 + n, ("L", "L", "R", "?")[n], n % 2, f"1{n}/03/2020", ""] for n in range(4)]
    found = inspection.describe_columns(write_csv(tmp_path / "a.csv", rows), TableSettings())
    assert [(column.type, column.use) for column in found] == [
        ("text", "never"),
        ("number", "automatic"),
        ("category", "optional"),
        ("yes/no", "doubtful"),
        ("date", "never"),
        ("empty", "never"),
    ]
    assert (found[2].values, found[2].missing, found[1].read_as) == (("L", "R"), 1, "age")


def test_suggestions_leave_dose_and_unit_open_and_end_once_confirmed(tmp_path):
    path = write_csv(
        tmp_path / "a.csv", [["id", "Age at SRS", "Prescription dose", "Max dose (Gy)"], ["A", 1, 2, 3]]
    )
    found = inspection.suggest_columns(path, TableSettings())
    assert [(one.header, one.names, one.units) for one in found] == [
        ("Age at SRS", ("age",), ()),
        ("Prescription dose", ("margin_dose_per_fraction_gy", "total_margin_dose_gy"), ("Gy", "cGy")),
        ("Max dose (Gy)", ("max_dose_per_fraction_gy", "total_max_dose_gy"), ()),
    ]
    assert inspection.suggest_columns(path, TableSettings(columns={"age": "Age at SRS"})) == found[1:]
    volumes = write_csv(tmp_path / "v.csv", [["id", "MRI date", "volume_cm3"], ["A", "2020-01-01", 3]])
    assert inspection.suggest_volumes_columns(path, TableSettings(), volumes)[0].names == ("scan_date",)


def test_the_numbers_behind_the_endpoint(tmp_path):
    table = inspection.endpoint_table(write_csv(tmp_path / "a.csv", FILLED), Protocol())
    shown = table.loc["P10", ["baseline_cm3", "last_cm3", "salvaged_for_growth", "outcome"]]
    assert shown.tolist() == [0.8, 1.6, True, 0]
