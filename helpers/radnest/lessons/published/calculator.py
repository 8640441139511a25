"""The printed clinical model of the paper on brain metastasis velocity.

The paper's combined model is left out on purpose: it needs scores from two models that were not published.
"""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from radnest.lessons.published.papers import papers
from radnest.lessons.published.printed_numbers import first_number
from radnest.stats.nomogram import Nomogram

METASTASES = "Brain metastases"
OEDEMA = "Perilesional oedema"
PROGRESSION = "Extracranial progression"
OUTCOME = "Probability of high velocity"

_CODES: dict[str, pd.Series] = {
    METASTASES: pd.Series({1: 1, 2: 2, 3: 3, 4: 4}),  # The paper excluded patients with five or more.
    OEDEMA: pd.Series({"No": 0, "Yes": 1}),
    PROGRESSION: pd.Series({"No": 0, "Yes": 1}),
}
"""For each predictor, the number by which each answer enters the formula."""
CHOICES: dict[str, list[Any]] = {name: codes.index.tolist() for name, codes in _CODES.items()}
"""For each predictor, the answers that can be given."""


@dataclass(frozen=True, eq=False)
class ClinicalModel:
    """A published logistic regression. A patient is one of the `CHOICES` for each predictor."""

    nomogram: Nomogram
    cut_off: float
    """The probability from which the paper counts a patient as being at high risk."""
    formula: str
    test_performance: str
    """A sentence on how the model did in the paper's test set."""

    @classmethod
    def from_paper(cls) -> Self:
        """Build the model from the coefficients in the paper's text, and the cut-off in its Table 2."""
        paper = papers()["metastasis-velocity"]
        printed = paper.text["clinical model"]
        intercept = printed["intercept"]
        coefficients = {
            METASTASES: printed["metastases"],
            OEDEMA: printed["oedema"],
            PROGRESSION: printed["progression"],
        }
        log_odds_by_answer = {}
        terms = [intercept.replace("-", "−")]
        for name, coefficient in coefficients.items():
            log_odds_by_answer[name] = float(coefficient) * _CODES[name]
            terms.append(f"{coefficient} × {name.lower()}")

        test = paper.tables[2].set_index("Measure")["Test: C Model"]
        return cls(
            nomogram=Nomogram.of(float(intercept), log_odds_by_answer),
            cut_off=first_number(test["Cutoff value"]).value,
            formula=f"Log odds = {' + '.join(terms)}",
            test_performance=(
                f"In the paper's test set, {test['PPV']} of those predicted to be at high risk had high "
                f"velocity, and {test['NPV']} of those predicted to be at low risk did not "
                f"(C-index {test['C-index']})."
            ),
        )

    def probability(self, patient: dict[str, Any]) -> float:
        """Give the probability of high velocity, as it is read from the nomogram."""
        total_points = sum(self.nomogram.points(patient).values())
        return float(self.nomogram.prediction(total_points))

    def is_high_risk(self, patient: dict[str, Any]) -> bool:
        """Say whether the patient's probability reaches the paper's cut-off."""
        return self.probability(patient) >= self.cut_off
