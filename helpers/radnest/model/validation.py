"""How well the delivered model did, and which estimate the verdict rests on."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel

ENOUGH_FOR_A_VERDICT = 20
"""Test patients of each class from which the test set, not nested validation, gives the verdict."""


def fewest_with_an_outcome(outcome: ArrayLike, patients: ArrayLike) -> int:
    """Patients with the rarer outcome. Several rows of one patient count once."""
    return min(len(np.unique(np.asarray(patients)[np.asarray(outcome) == value])) for value in (0, 1))


class ValidationEstimate(BaseModel, frozen=True):
    split: Literal["nested", "test"]
    patients: int
    events: int
    auc: float
    auc_low: float
    auc_high: float
    sensitivity: float
    specificity: float
    distinct_patients: int | None = None
    """`patients` and `events` count rows, of which one patient may have several."""
    fewest_with_an_outcome: int | None = None
    """Distinct patients. A model that does not say is judged by its rows."""

    @property
    def name(self) -> str:
        return "nested cross-validation" if self.split == "nested" else "the held-out test set"

    def __str__(self) -> str:
        return (
            f"AUC {self.auc:.2f} (95% interval {self.auc_low:.2f} to {self.auc_high:.2f}) "
            f"in {self.name} of {self.size}"
        )

    @property
    def size(self) -> str:
        if self.distinct_patients in (None, self.patients):
            return f"{self.patients} patients"
        return f"{self.patients} cases from {self.distinct_patients} patients"


class Validation(BaseModel, frozen=True):
    estimates: list[ValidationEstimate]
    """Nested first, then the test set's where it has both outcomes."""
    quartiles: list[list[float]]
    """For outcome 0 and 1: the quartiles of the out-of-fold probabilities, rounded."""

    @classmethod
    def of(cls, performance: pd.DataFrame, predictions: pd.DataFrame, patients: pd.Series) -> Self:
        """`patients` says whose each ID is."""
        delivered = performance[performance["classifier"] == "delivered"].dropna(subset="auc")
        outcomes = dict(iter(predictions.set_index("id").groupby("split")["outcome"]))
        fewest = {split: fewest_with_an_outcome(own, patients[own.index]) for split, own in outcomes.items()}
        estimates = [
            ValidationEstimate(
                **row | {"patients": row["n"], "events": outcomes[row["split"]].sum()},
                distinct_patients=row.get("patients"),
                fewest_with_an_outcome=fewest[row["split"]],
            )
            for row in delivered.sort_values("split").to_dict("records")
        ]
        nested = predictions[predictions["split"] == "nested"].groupby("outcome")["probability"]
        quartiles = [np.quantile(scores, [0.25, 0.5, 0.75]).round(2).tolist() for _, scores in nested]
        return cls(estimates=estimates, quartiles=quartiles)

    @property
    def deciding(self) -> ValidationEstimate:
        last = self.estimates[-1]
        fewest = last.fewest_with_an_outcome or min(last.events, last.patients - last.events)
        return last if fewest >= ENOUGH_FOR_A_VERDICT else self.estimates[0]

    @property
    def beats_chance(self) -> bool:
        return self.deciding.auc_low > 0.5
