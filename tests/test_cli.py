"""The commands, each in a process of its own."""

import io
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
import typer.main

from radnest.cli import app
from tests.studies import QUICK_OPTIONS, opened, radnest, result


def printed(run):
    assert run.returncode == 0, run.stderr
    return pd.read_csv(io.StringIO(run.stdout), float_precision="round_trip")


@pytest.mark.parametrize(
    ("command", "documented"),
    [
        (
            "demo",
            "preset example patients outcome sequence* test-share repeats seed until redraw-split jobs "
            "scheduler set*",
        ),
        (
            "run",
            "table* column* keep-rows* outcome scans* volumes id positive date group site predictors "
            "structure* sequence* brain rim second-masks no-second-masks exclude* include* preset protocol "
            "test-share repeats seed until redraw-split jobs scheduler set*",
        ),
        ("measure", "structure* sequence* brain rim preset params set*"),
        (
            "predict",
            "scan mask scans table* column* keep-rows* patient structure* sequence* brain rim perturbations "
            "jobs scheduler",
        ),
        (
            "validate",
            "table* column* keep-rows* scans outcome positive volumes id group structure* sequence* brain "
            "rim set* jobs scheduler",
        ),
    ],
)
def test_a_command_keeps_its_options(command, documented):
    """A star marks an option that can be repeated."""
    offered = set()
    for parameter in typer.main.get_command(app).commands[command].params:
        if parameter.param_type_name == "option":
            offered.add(parameter.opts[0].removeprefix("--") + ("*" if parameter.multiple else ""))
    assert offered >= set(documented.split())


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "radnest", "run", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "--test-share" in run.stdout
    assert "typer" in imported and not imported & {"numpy", "pandas", "radnest.protocol", "yaml"}


def test_a_test_patient_predicted_from_raw_files_gets_the_studys_probability(trained_folder, small_cohort):
    predictions = result(opened(trained_folder)[0], "results/predictions.csv")
    patient = predictions[predictions["split"] == "test"].iloc[0]
    files = small_cohort.scans / patient["id"]
    words = ["predict", trained_folder / "model.radnest", "--table", small_cohort.table]
    words += ["--scan", files / "T1C.nii.gz", "--mask", files / "mask.nii.gz"]
    command = [sys.executable, "-X", "importtime", "-m", "radnest", *words]
    run = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    (row,) = printed(run).to_dict("records")
    assert list(row) == ["id", "probability", "predicted", "reliable", "note"]
    assert (row["id"], row["predicted"]) == (patient["id"], patient["predicted"])
    assert row["probability"] == pytest.approx(patient["probability"], abs=1e-9, rel=0)
    assert "SYNTHETIC" in row["note"] and "research" in row["note"]
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"sklearn", "numba", "shap", "matplotlib"}


def test_measure_prints_pyradiomics_values(shared):
    data, reference = shared / "data/pyradiomics", shared / "reference/pyradiomics"
    files = (data / "brain1_image.nrrd", data / "brain1_label.nrrd")
    found = printed(radnest("measure", *files, "--params", reference / "original.yaml"))
    expected = pd.read_csv(reference / "brain1_original.csv")
    assert list(found["feature"]) == list(expected.iloc[:, 0])
    assert list(found["value"]) == pytest.approx(list(expected.iloc[:, 1]), rel=0.01)


def test_measure_takes_a_gammaplan_export_as_it_is(shared):
    files = [
        shared / "data/vs_seg_gammaplan" / f"VS-SEG-001_{end}" for end in ("T1_dicom.zip", "RTSTRUCT.dcm")
    ]
    features = printed(radnest("measure", *files, "--structure", "TV")).set_index("feature")["value"]
    assert features["original_shape_VoxelVolume"] == pytest.approx(3360, rel=0.05)
    refusal = radnest("measure", *files)
    assert refusal.returncode == 2 and "4 structures" in refusal.stderr and "TV" in refusal.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "study", "--table", "absent.csv", "--outcome", "y"], "no sheet at"),
        (["run", "study", "--table", "junk.xlsx", "--outcome", "y"], "junk.xlsx"),
        (["run", "junk.xlsx", "--table", "junk.xlsx"], "is a file"),
        (["demo", "study", "--preset", "best"], "The presets are"),
        (["measure", "junk.xlsx", "absent.nii"], "junk.xlsx|absent.nii"),
        (["measure", "a.nii", "--preset", "recommended", "--params", "b.yaml"], "either --preset or"),
        (["predict", "model", "--mask", "mask.nii"], "together with its --mask"),
        (["predict", "model", "--scan", "scan.nii"], "together with its --mask"),
        (["predict", "model", "--scan", "folder", "--scans", "folder"], "together with its --mask"),
        (["predict", "junk.xlsx", "--table", "junk.xlsx"], "not a radnest model"),
    ],
)
def test_bad_input_gives_one_plain_message(tmp_path, words, message):
    (tmp_path / "junk.xlsx").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    run = radnest(*words, cwd=tmp_path)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1), run.stderr
    assert pd.Series([run.stderr]).str.contains(message).item()


@pytest.mark.slow
def test_a_real_feature_table_runs_to_the_end(shared, tmp_path):
    table = shared / "data/radmlbench/Ahn2021.csv.gz"
    run = radnest(
        "run",
        tmp_path,
        "--table",
        table,
        "--outcome",
        "Target",
        "--test-share",
        0,
        "--jobs",
        1,
        *QUICK_OPTIONS,
    )
    assert run.returncode == 0 and "no better than chance" in run.stderr and "Warning" not in run.stderr
    assert (tmp_path / "results/stability.png").is_file()
    assert set(pd.read_csv(tmp_path / "results/predictions.csv")["split"]) == {"nested"}


def test_notebooks_are_copied_out_and_never_overwritten(tmp_path):
    (tmp_path / "03_train.ipynb").write_text("mine")
    assert "03_train.ipynb" in radnest("notebooks", tmp_path).stderr
    assert (tmp_path / "03_train.ipynb").read_text() == "mine"
    nbformat.validate(nbformat.read(tmp_path / "01_preprocess.ipynb", 4))
    nbformat.validate(nbformat.read(tmp_path / "09_python.ipynb", 4))
    assert (tmp_path / "data_templates/clinical_sheet.xlsx").is_file()


def test_a_model_alone_says_what_it_needs(trained_folder):
    run = radnest("predict", trained_folder / "model.radnest")
    assert run.returncode == 2 and "a scan and its outline" in run.stderr
    assert "columns id, age, sex, fractions" in run.stderr and "bed_gy" not in run.stderr
