from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from radnest.app.widgets.download import DownloadButton
from sklearn.metrics import roc_auc_score

from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from tests.app.clicking import Page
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
    return [one.probability for one in predict_table(load_model(model_file), Path("as_in_the_study.csv"))]


def match_the_columns(page, stage):
    assert "--" not in page.everything_shown(stage)
    page.beside("Initial volume").label = "Groesse"
    page.beside("Side").label = "Seite"
    assert "--" not in page.everything_shown(stage)
    page.press("Multiply them by 100")
    page.press("“links” counts as left")
    page.press("“rechts” counts as right")
    page.press("Match my headers")
    page.press("Unit")
    page.pick("Its unit is", "mm³")
    assert "to answer" not in page.text(stage)


def test_a_batch_in_a_colleagues_headers_units_and_codes_is_matched_with_clicks(model_file, expected):
    page = Page("predict", model=model_file)
    page.cells.model(), page.cells.several_patients()
    page.give("batch", 0, Path("mine.csv").resolve())
    match_the_columns(page, "batch")
    page.press("Predict for all")
    found = pd.read_csv(page.all(DownloadButton, "batch")[-1]._path)
    assert found["probability"].tolist() == pytest.approx(expected, abs=1e-3)

    page.give("batch", 0, Path("as_in_the_study.csv").resolve())
    assert "to answer" not in page.text("batch") and "Predicted class" not in page.text("batch")


def test_so_is_a_cohort_for_a_validation(model_file, expected):
    page = Page("predict", model=model_file)
    page.cells.model(), page.cells.validation()
    page.press("Test the model on my patients")
    page.give("validation", 0, Path("mine.csv").resolve())
    page.pick("Outcome", "Ergebnis")
    page.pick("The event to predict", "Rezidiv")
    page.press("Test the model")
    assert "Answer the questions above first" in page.text("validation")
    match_the_columns(page, "validation")
    page.press("Test the model")
    assert f"AUC {roc_auc_score(cohort(1)['y'], expected):.2f}" in page.text("validation")
