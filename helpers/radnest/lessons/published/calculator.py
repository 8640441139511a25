"""The printed clinical model of the paper on brain metastasis velocity.

The paper's combined model is left out on purpose: it needs scores from two models that were not published.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from radnest.lessons.published.checks import number
from radnest.lessons.published.papers import papers
from radnest.stats.nomogram import Nomogram

METASTASES, OEDEMA, PROGRESSION = "Brain metastases", "Perilesional oedema", "Extracranial progression"
OUTCOME = "Probability of high velocity"
CHOICES: dict[str, list[Any]] = {METASTASES: [1, 2, 3, 4], OEDEMA: ["No", "Yes"], PROGRESSION: ["No", "Yes"]}
"""The paper excluded patients with five or more metastases."""


@dataclass(frozen=True, eq=False)
class ClinicalModel:
    nomogram: Nomogram
    cut_off: float
    formula: str
    tested: str

    @classmethod
    def printed(cls) -> Self:
        paper = papers()["metastasis-velocity"]
        text, column = paper.text["clinical model"], paper.tables[2].set_index("Measure")["Test: C Model"]
        weights = {METASTASES: text["metastases"], OEDEMA: text["oedema"], PROGRESSION: text["progression"]}
        effects = {
            name: pd.Series(float(weights[name]) * np.array(marks if name == METASTASES else [0, 1]), marks)
            for name, marks in CHOICES.items()
        }
        terms = " + ".join(f"{weight} × {name.lower()}" for name, weight in weights.items())
        return cls(
            Nomogram.of(float(text["intercept"]), effects),
            number(column["Cutoff value"]).value,
            f"Log odds = {text['intercept'].replace('-', '−')} + {terms}",
            f"In the paper's test set, {column['PPV']} of those called high risk had high velocity, and "
            f"{column['NPV']} of those called low risk did not (C-index {column['C-index']}).",
        )

    def probability(self, patient: dict[str, Any]) -> float:
        return float(self.nomogram.risk(sum(self.nomogram.points(patient).values())))

    def is_high_risk(self, patient: dict[str, Any]) -> bool:
        return self.probability(patient) >= self.cut_off
