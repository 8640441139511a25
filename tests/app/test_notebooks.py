"""The committed notebooks, run from end to end by papermill."""

import json
import re
import zipfile
from pathlib import Path

import pandas as pd
import papermill
import pytest

import radnest
from radnest.app.form import Form
from tests.studies import QUICK, feature_table, opened
from tools.make_notebooks import notebooks

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def kernel_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(radnest.__file__).parents[1]))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))


@pytest.fixture
def run(tmp_path, kernel_environment):
    def run(name, **parameters):
        """All that the notebook showed, as text."""
        done = papermill.execute_notebook(
            NOTEBOOKS / f"{name}.ipynb", None, parameters, cwd=tmp_path, progress_bar=False
        )
        outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
        assert [output for output in outputs if output.get("name") == "stderr"] == []
        shown = " ".join(output.get("data", {}).get("text/html", "") for output in outputs)
        return " ".join(re.sub(r"<style>.*?</style>|<[^>]*>", " ", shown, flags=re.DOTALL).split())

    return run


@pytest.mark.parametrize("name", notebooks())
def test_each_has_one_form_for_papermill(name):
    assert notebooks()[name].count('"parameters"') == 1
    assert papermill.inspect_notebook(NOTEBOOKS / name)


STARTING = (
    "data study_folder use_drive preset protocol table scans second_masks volumes id outcome positive date "
    "group site predictors structure sequence brain rim exclude settings jobs"
)
RELEASED_PARAMETERS = {
    "00_whole_study": f"{STARTING} test_share repeats seed",
    "01_preprocess": STARTING,
    "02_extract": "study_folder use_drive settings jobs",
    "03_train": "study_folder use_drive test_share repeats seed redraw_split settings jobs",
    "04_explain": "study_folder use_drive jobs",
    "05_predict": "study_folder use_drive model scan mask scans table patient structure sequence brain rim",
    "06_report": "study_folder use_drive settings jobs",
}
"""The fields of each form in release 0.2.0."""


@pytest.mark.parametrize("name", RELEASED_PARAMETERS)
def test_each_keeps_its_released_parameters_and_is_a_form_a_set_up_and_one_call(name):
    parameters = papermill.inspect_notebook(NOTEBOOKS / f"{name}.ipynb")
    assert set(RELEASED_PARAMETERS[name].split()) <= set(parameters) <= set(Form.model_fields)
    cells = json.loads(notebooks()[f"{name}.ipynb"])["cells"]
    _, set_up, _ = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    assert len(set_up) < 45


@pytest.mark.slow
def test_each_hands_the_synthetic_study_to_the_next(run, tmp_path):
    assert "patients can be used" in run("01_preprocess", settings=QUICK)
    assert "151 features" in run("02_extract")
    assert "Final model" in run("03_train")
    assert "Stability" in run("04_explain")
    predicted = run("05_predict")
    assert "probability of “Responder”" in predicted and "SYNTHETIC" in predicted
    assert "The study is complete" in run("06_report")
    study = tmp_path / "studies/synthetic_example"
    assert pd.read_csv(study / "results/performance.csv")["auc"][0] > 0.65
    assert zipfile.is_zipfile(study / "report.docx") and zipfile.is_zipfile(study / "bundle.zip")


@pytest.mark.slow
@pytest.mark.usefixtures("kernel_environment")
def test_the_python_notebook_runs_a_study_a_prediction_and_the_selector(tmp_path):
    parameters = {"patients": 60, "settings": QUICK}
    done = papermill.execute_notebook(
        NOTEBOOKS / "09_python.ipynb", None, parameters, cwd=tmp_path, progress_bar=False
    )
    outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
    shown = " ".join(output.get("text") or output["data"]["text/plain"] for output in outputs)
    assert "Warning" not in shown
    for expected in ("better than chance", "auc_low", "trained on SYNTHETIC data", "AUC in each fold"):
        assert expected in shown
    assert (tmp_path / "studies/python_example/report.html").is_file()


def test_only_the_python_notebook_shows_its_code():
    for name, content in notebooks().items():
        cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
        folded = [cell for cell in cells if cell["metadata"].get("cellView") == "form"]
        if name == "09_python.ipynb":
            assert ["Set up radnest" in cell["source"][0] for cell in folded] == [True]
        else:
            assert folded == cells


@pytest.mark.slow
def test_the_whole_study_runs_from_parameters_and_bad_ones_fail_it(run, tmp_path):
    feature_table().to_csv(tmp_path / "features.csv", index=False)
    with pytest.raises(papermill.PapermillExecutionError, match="grade"):
        run("00_whole_study", table="features.csv", outcome="grade")
    assert "better than chance" in run("00_whole_study", table="features.csv", outcome="y", settings=QUICK)
    with zipfile.ZipFile(tmp_path / "studies/my_study/work/my_study_results.zip") as results:
        assert {"report.html", "model.radnest", "results/performance.csv"} <= set(results.namelist())

    opened(tmp_path / "studies/my_study", {"validation.repeats": 2})[0].save()
    with pytest.raises(papermill.PapermillExecutionError, match="Nothing was trained or scored"):
        run("04_explain")
