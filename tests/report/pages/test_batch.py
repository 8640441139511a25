from pathlib import Path

import numpy as np

from radnest.model.frozen import load_quietly
from radnest.model.prediction import LEFT_OUT, Prediction, Spread
from radnest.report.pages.batch import batch_table
from radnest.report.words import DASH

MODEL = next((Path(__file__).parents[2] / "formats/v2").rglob("*.radnest"))


def test_each_row_warns_as_the_patients_own_page_does():
    model = load_quietly(MODEL)
    steady = Spread(np.full(6, 0.8), 0.78, 0.83, 0, 0.9)
    swaying = Spread(np.full(6, 0.5), 0.41, 0.62, 2, 0.9)
    predictions = [
        Prediction("A", 0.8, 1, spread=steady),
        Prediction("B", 0.55, 1, spread=swaying),
        Prediction("C", 0.8, 1, doubts=["The age is unusual."], spread=steady),
        Prediction("D", doubts=["No scan has this ID."]),
        Prediction("E", doubts=[LEFT_OUT + "Motion"]),
    ]
    table = batch_table(model, predictions).set_index("Patient")
    warnings = ["no warning", "depends on the outline", "DO NOT RELY ON IT", "no prediction", "left out"]
    assert table["Warning"].tolist() == warnings
    assert table.loc["B", "With other outlines"] == "41% to 62%"
    assert "changes with 2 of 6" in table.loc["B", "Why, and notes"]
    assert table.loc["C", "Predicted class"] == DASH
    assert "With other outlines" not in batch_table(model, [Prediction("A", 0.8, 1)])
