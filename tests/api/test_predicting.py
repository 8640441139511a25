import io

import pandas as pd
import pytest

import radnest
from radnest.model.predict import predict_table
from tests.studies import feature_table, table_study
from tests.studies import radnest as command


@pytest.fixture(scope="module")
def table_model(tmp_path_factory):
    study, _ = table_study(tmp_path_factory.mktemp("table") / "study", feature_table())
    study.run("train")
    return radnest.load_model(str(study.folder.path))


def test_a_data_frame_loses_no_digit_and_keeps_its_ids(table_model):
    new = feature_table(patients=4, seed=1).drop(columns=["id", "y"])
    new.index = pd.Index(["007", "008", "B", "A"], name="Patient ID")
    found = radnest.predict_table(table_model, new)
    assert list(found.columns) == ["id", "probability", "predicted", "reliable", "note"]
    assert list(found["id"]) == list(new.index)
    assert list(found["probability"]) == list(table_model.predictor.predict(new))


def test_reliable_holds_real_booleans(table_model, tmp_path):
    new = feature_table().head(2).drop(columns="y")
    new.iloc[0, :8] = 0.5
    new.iloc[1, :8] = 1000.0
    new.to_csv(tmp_path / "new.csv", index=False)
    found = radnest.predict_table(table_model, str(tmp_path / "new.csv"))
    assert found["reliable"].dtype == bool and list(found["reliable"]) == [True, False]
    assert [one.reliable for one in predict_table(table_model, tmp_path / "new.csv")] == [True, False]


def test_a_message_names_the_data_frame_and_no_temporary_file(table_model):
    with pytest.raises(radnest.InputError, match=r"^the data frame has no column 'Code'"):
        radnest.predict_table(table_model, feature_table().head(2), settings={"table.id": "Code"})


def test_scans_give_the_table_that_the_command_prints(trained_folder, small_cohort):
    scans, sheet = small_cohort.new_scans, small_cohort.new_table
    found = radnest.predict_scans(str(trained_folder), str(scans), pd.read_csv(sheet), perturbations=2)
    run = command("predict", trained_folder, "--scans", scans, "--table", sheet, "--perturbations", 2)
    printed = pd.read_csv(io.StringIO(run.stdout), float_precision="round_trip")
    assert len(found) == 3 and found.to_dict("records") == printed.to_dict("records")

    own = scans / "SYNTHETIC-NEW-2"
    alone = radnest.predict_scans(
        trained_folder, own / "T1C.nii.gz", sheet, mask=own / "mask.nii.gz", perturbations=2
    )
    assert alone.to_dict("records") == found.iloc[[1]].to_dict("records")
