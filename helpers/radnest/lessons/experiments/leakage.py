"""Leakage: the same steps before cross-validation, and inside it.

The wrong pipelines are wrong on purpose. They exist only here, where no protocol can reach them.
"""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.errors import InputError, counted
from radnest.learning.dataset import Dataset
from radnest.learning.transforms.encoding import fit_encoder
from radnest.learning.transforms.smote import smote
from radnest.learning.validation.limits import refuse_unworkable
from radnest.lessons.experiments.cohorts import cohort
from radnest.lessons.experiments.experiment import Experiment, another_draw, dial
from radnest.lessons.experiments.miniature import MiniaturePipeline, Round, best_features, nested, nested_auc
from radnest.protocol import Protocol
from radnest.report.figures.style import BLUE, GREY, RED, styled

HONEST, SELECTED, OVERSAMPLED, BOTH = (
    "Right: everything inside the folds",
    "Wrong: features chosen first",
    "Wrong: SMOTE first",
    "Wrong: both first",
)
MOST_PATIENTS, MOST_FEATURES = 300, 1000
_INNER_FOLDS = 3
_PENALTIES = 0.03, 1


class _Comparison(Experiment, frozen=True):
    keep: int = dial("Features kept", 20, 2, 50)

    @abstractmethod
    def draw(self) -> tuple[Dataset, int]:
        """The patients, and the seed of their folds."""

    @cached_property
    def rounds(self) -> dict[str, list[Round]]:
        data, seed = self.draw()
        selected = _selected_first(data, self.keep)
        pipelines = {
            HONEST: data,
            SELECTED: selected,
            OVERSAMPLED: _oversampled_first(data, seed),
            BOTH: _oversampled_first(selected, seed),
        }
        recipes = [MiniaturePipeline(self.keep, oversample=True, c=c) for c in _PENALTIES]
        return {name: nested(rows, recipes, seed, _INNER_FOLDS) for name, rows in pipelines.items()}

    @property
    def aucs(self) -> dict[str, float]:
        return {name: nested_auc(rounds) for name, rounds in self.rounds.items()}

    def _result(self) -> str:
        aucs = self.aucs
        return (
            f"Done right, the AUC is {aucs[HONEST]:.2f}. With the features chosen before cross-validation "
            f"it is {aucs[SELECTED]:.2f}, and with SMOTE before it {aucs[OVERSAMPLED]:.2f}."
        )

    @styled()
    def figures(self) -> dict[str, Figure]:
        figure = Figure(figsize=(7, 2.7))
        axes = figure.subplots()
        axes.axvline(0.5, color=GREY, linestyle=":", label="A coin toss")
        for place, (name, rounds) in enumerate(self.rounds.items()):
            colour, mean = BLUE if name == HONEST else RED, nested_auc(rounds)
            folds = [one.held_out_auc for one in rounds]
            label = "_" if place else ""
            axes.plot(
                folds, [place] * len(folds), "o", color=colour, ms=4, alpha=0.4, label=f"{label}One fold"
            )
            axes.plot(mean, place, "D", color=colour, ms=8, label=f"{label}Their mean", clip_on=False)
            axes.text(mean, place - 0.22, f"{mean:.2f}", ha="center", fontweight="bold")
        axes.set_yticks(range(len(self.rounds)), list(self.rounds))
        axes.set(xlabel="Cross-validated AUC", xlim=(min(axes.get_xlim()[0], 0.3), 1.01), ylim=(3.4, -0.6))
        figure.legend(loc="outside upper right", ncols=3)
        return {"The AUC of the right pipeline and of three wrong ones": figure}


class Leakage(_Comparison, frozen=True):
    patients: int = dial("Patients", 120, 60, MOST_PATIENTS)
    features: int = dial("Features of pure noise", 1000, 50, MOST_FEATURES)
    seed: int = another_draw()

    def draw(self) -> tuple[Dataset, int]:
        return cohort(self.patients, self.features, self.seed), self.seed

    def sentences(self) -> list[str]:
        return [
            f"{self.patients} patients, a quarter of them responders, have {self.features:,} random numbers "
            "each. Nothing can be predicted: the true AUC is 0.50.",
            self._result(),
        ]


class LeakageInTable(_Comparison, frozen=True):
    data: Dataset
    invented: bool = False
    seed: int = dial("Another draw of the folds", 1, 1, 20)

    @property
    def synthetic(self) -> bool:
        return self.invented

    def draw(self) -> tuple[Dataset, int]:
        """A large table is sampled without a look at its values, so that the answer comes in seconds."""
        data, random = self.data, np.random.default_rng(0)
        rows, columns = (
            np.sort(random.permutation(size)[:most])
            for size, most in zip(data.features.shape, (MOST_PATIENTS, MOST_FEATURES), strict=True)
        )
        data = replace(data, features=data.features.iloc[:, columns]).subset(data.features.index[rows])
        refuse_unworkable(data, Protocol())
        return data, self.seed

    def sentences(self) -> list[str]:
        whole, (rows, columns) = self.data.features.shape, self.draw()[0].features.shape
        sampled = "" if whole == (rows, columns) else f", taken at random from {whole[0]:,} and {whole[1]:,}"
        found = [f"Your data: {counted(rows, 'row')} and {counted(columns, 'feature')}{sampled}."]
        if columns <= self.keep:
            found.append("All of them are kept, so choosing features first cannot leak here.")
        return [*found, self._result(), "This is a quick model for teaching. Report your study's own result."]


def _scaled(data: Dataset) -> np.ndarray:
    encoder, expanded = fit_encoder(data.features, data.patients)
    if not encoder.terms:
        raise InputError("No column of this table differs enough between patients to learn from.")
    return encoder.scaled(expanded)


def _selected_first(data: Dataset, keep: int) -> Dataset:
    """The leak: patients who will be held out help to choose the features."""
    x = _scaled(data)
    return replace(
        data,
        features=pd.DataFrame(x[:, best_features(x, data.y, keep)], data.features.index).rename(columns=str),
    )


def _oversampled_first(data: Dataset, seed: int) -> Dataset:
    """The leak: blends of patients who will be held out count as new patients, and are learnt from."""
    x, y, _ = smote(_scaled(data), data.y, seed)
    patients = np.concatenate([data.patients, np.arange(len(data), len(y))])
    return Dataset(pd.DataFrame(x).rename(columns=str), pd.Series(y), {}, pd.Series(patients))
