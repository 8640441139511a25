"""The committed notebooks, run from end to end by papermill."""

import re
import zipfile
from pathlib import Path

import pandas as pd
import papermill
import pytest

import radnest
from radnest.notebook.building import notebooks
from tests.studies import QUICK, feature_table

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(radnest.__file__).parents[1]))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))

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


def test_they_are_in_step_with_their_sources():
    committed = {path.name: path.read_text(encoding="utf-8") for path in NOTEBOOKS.glob("*.ipynb")}
    assert committed == notebooks(), "run: make notebooks"


@pytest.mark.parametrize("name", notebooks())
def test_each_has_one_form_for_papermill(name):
    assert notebooks()[name].count('"parameters"') == 1
    assert papermill.inspect_notebook(NOTEBOOKS / name)


@pytest.mark.slow
def test_each_hands_the_synthetic_study_to_the_next(run, tmp_path):
    assert "Run 01_preprocess first" in run("03_train")
    assert "patients can be used" in run("01_preprocess", settings=QUICK)
    assert "151 features" in run("02_extract")
    assert "Delivered model" in run("03_train")
    assert "Stability" in run("04_explain")
    predicted = run("05_predict")
    assert "probability of “Responder”" in predicted and "SYNTHETIC" in predicted
    assert "The study is complete" in run("06_report")
    study = tmp_path / "studies/synthetic_example"
    assert pd.read_csv(study / "results/performance.csv")["auc"][0] > 0.65
    assert zipfile.is_zipfile(study / "report.docx") and zipfile.is_zipfile(study / "bundle.zip")


@pytest.mark.slow
def test_the_whole_study_runs_from_parameters_and_bad_ones_fail_it(run, tmp_path):
    feature_table().to_csv(tmp_path / "features.csv", index=False)
    with pytest.raises(papermill.PapermillExecutionError, match="grade"):
        run("00_whole_study", table="features.csv", outcome="grade")
    assert "better than chance" in run("00_whole_study", table="features.csv", outcome="y", settings=QUICK)
    with zipfile.ZipFile(tmp_path / "studies/my_study/work/my_study_results.zip") as results:
        assert {"report.html", "model.radnest", "results/performance.csv"} <= set(results.namelist())
