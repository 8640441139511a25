"""Synthetic feature tables whose truth is known, for the benchmarks of the learning engine."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from radnest.columns import record_columns
from radnest.learning.dataset import Dataset
from radnest.learning.validation.nested import plan_tasks, run_task
from radnest.packing import State
from radnest.protocol import Protocol

CLINICAL = 6
THEMES = 12


@dataclass(frozen=True)
class Scenario:
    """Image features are skewed, and come in correlated families, as radiomic ones do."""

    signal: str
    """few: three features; spread: what the families share; bent: a step and a product; clinical; none."""
    strength: float
    """Log-odds per standard deviation of the signal."""
    patients: int = 170
    width: int = 100
    baseline: float = -1.2

    def draw(self, random: np.random.Generator, patients: int | None = None) -> Dataset:
        return self.draw_with_signal(random, patients)[0]

    def draw_with_signal(
        self, random: np.random.Generator, patients: int | None
    ) -> tuple[Dataset, np.ndarray]:
        """Give a table with a yes/no outcome, and the part of each row's log-odds that its features tell."""
        rows, place = patients or self.patients, np.arange(self.width)
        themes, clinical = random.normal(size=(rows, THEMES)), random.normal(size=(rows, CLINICAL))
        loading = np.array([0.9, 0.7, 0.5, 0.8, 0.3])[place % 5]
        image = themes[:, place % THEMES] * loading + random.normal(size=(rows, self.width)) * np.sqrt(
            1 - loading**2
        )
        signal = {
            "few": (image[:, 2] - image[:, 4] + image[:, 9]) / 3**0.5,
            "spread": (themes[:, :6].sum(axis=1) + clinical[:, 0]) / 7**0.5,
            "bent": (np.sign(image[:, 0] - 0.3) + themes[:, 1] * themes[:, 2] + clinical[:, 0]) / 3**0.5,
            "clinical": (clinical[:, 0] + clinical[:, 1]) / 2**0.5,
            "none": np.zeros(rows),
        }[self.signal]
        outcome = random.random(rows) < expit(self.baseline + self.strength * signal)
        kinds = {f"image{at}": "radiomics" for at in place} | {
            f"clinical{at}": "clinical" for at in range(CLINICAL)
        }
        skewed = np.where(place % 3 == 0, np.exp(image), image)
        features = pd.DataFrame(np.hstack([skewed, clinical]), map(str, range(rows)), list(kinds))
        data = Dataset(features, pd.Series(outcome, features.index, float), record_columns(kinds))
        return data, self.strength * signal


def train(development: Dataset, protocol: Protocol) -> dict[str, State]:
    return {task.name: run_task(task, development, protocol) for task in plan_tasks(development, protocol)}
