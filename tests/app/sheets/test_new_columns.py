import io
from pathlib import Path

import ipywidgets as widgets
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from radnest.study.sharing.external import validate_externally
from tests.app.clicking import AppPage
from tests.studies import table_study

ROWS = 80


def cohort(seed):
    random = np.random.default_rng(seed)
    volume = random.uniform(1, 12, ROWS).round(2)
    side = random.choice(["left", "right"], ROWS)
    score = random.normal(50, 8, ROWS).round(1)
    risk = volume / 3 + 2 * (side == "left") + score / 6 + random.normal(0, 1, ROWS)
    ids = [f"S{seed}P{row:03}" for row in range(ROWS)]
    outcome = (risk > np.median(risk)).astype(int)
    return pd.DataFrame({"id": ids, "initial_volume_cm3": volume, "Side": side, "Score": score, "y": outcome})


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    study, _ = table_study(tmp_path_factory.mktemp("theirs"), cohort(0), {"table.predictors": "all"})
    study.run("train")
    return study.folder.path / "model.radnest"


@pytest.fixture
def expected(model_file):
    """The probabilities of a colleague's patients, who are written to mine.csv in the colleague's own way."""
    mine = cohort(1)
    mine.to_csv("as_in_the_study.csv", index=False)
    own_way = {
        "id": mine["id"],
        "Groesse": mine["initial_volume_cm3"] * 1000,
        "Seite": mine["Side"].map({"left": "links", "right": "rechts"}),
        "Score": mine["Score"] / 100,
        "Ergebnis": mine["y"].map({1: "Rezidiv", 0: "stabil"}),
    }
    pd.DataFrame(own_way).to_csv("mine.csv", index=False)
    return [one.value for one in predict_table(load_model(model_file), Path("as_in_the_study.csv"))]


def match_the_columns(page):
    page.pick("Initial volume", "Groesse")
    page.pick("Side", "Seite")
    page.press("Multiply them by 100")
    page.press("“links” counts as left")
    page.press("“rechts” counts as right")
    if "Its unit is" not in page.labels(widgets.Dropdown):
        page.press("Unit")
    page.pick("Its unit is", "mm³")
    assert "to answer" not in page.text()


def test_a_batch_in_a_colleagues_headers_units_and_codes_is_matched_with_clicks(model_file, expected):
    page = AppPage("05_predict", model=model_file)
    page.press("Several patients")
    page.drop("several sheet", "mine.csv")
    page.press("Continue")
    match_the_columns(page)
    page.press("Predict for all")
    page.press("Download as CSV")
    found = pd.read_csv(io.BytesIO(page.downloaded()[1]))
    assert found["probability"].tolist() == pytest.approx(expected, abs=1e-3)

    page.go("Files")
    page.press("Take out")
    page.press("Take it out")
    page.drop("several sheet", "as_in_the_study.csv")
    page.press("Continue")
    assert "to answer" not in page.text()
    page.go("Results")
    assert "There is a prediction" not in page.text()


def test_so_is_a_cohort_for_a_validation(model_file, expected):
    page = AppPage("05_predict", model=model_file)
    page.press("Test the model")
    page.drop("test sheet", "mine.csv")
    page.press("Continue")
    page.pick("The outcome's column", "Ergebnis")
    page.pick("The event to predict", "Rezidiv")
    page.press("Test the model")
    assert "Answer the questions at the top first" in page.text()
    page.go("Results")
    page.press("Test the model")
    assert "There are open questions in the step Columns" in page.text()
    page.go("Columns")
    match_the_columns(page)
    page.press("Test the model")
    assert f"AUC {roc_auc_score(cohort(1)['y'], expected):.2f}" in page.text()


def test_a_model_is_not_tested_against_the_opposite_of_its_event(tmp_path):
    words = {0: "Controlled", 1: "Progressed"}
    theirs = cohort(0).assign(y=cohort(0)["y"].map(words))
    study, _ = table_study(
        tmp_path / "theirs", theirs, {"table.predictors": "all", "table.positive": "Progressed"}
    )
    study.run("train")
    mine = cohort(1).assign(Status=cohort(1)["y"].map(words)).drop(columns="y")
    mine.to_csv("mine.csv", index=False)
    page = AppPage("05_predict", model=study.folder.path / "model.radnest")
    page.press("Test the model")
    page.drop("test sheet", "mine.csv")
    page.press("Continue")
    page.pick("The outcome's column", "Status")
    assert page.picked("The event to predict is") == "Progressed"
    page.press("Undo my last change")
    assert "has no column 'y'" in page.text()
    page.pick("The outcome's column", "Status")
    page.pick("The event to predict is", "Controlled")
    page.press("Test the model")
    assert "upside down" in page.text() and page.title == "Match the columns"
    with pytest.raises(InputError, match="upside down"):
        changes = {"table.outcome": "Status", "table.positive": "Controlled"}
        validate_externally(study.folder.path, "tested", "mine.csv", changes=changes)
